# SPDX-License-Identifier: GPL-2.0
#
# Expands the tables of Documentation/state-machine.md to one line for each
# cell, in the form in which state_test.c prints the module's.

function expand(names,    name, count, i, states) {
	count = split(names, name, /, */)
	for (i = 1; i <= count; i++)
		states = states " " (name[i] in group ? group[name[i]] : name[i])
	return states
}

BEGIN { FS = " *[|] *" }
/^## / { section = $0 }
!/^[|] [`*]/ { next }
{ gsub(/[`*]/, "") }

section == "## States" { print $2, "shows", $4 }
section == "## Groups of states" { group[$2] = expand($3) }
section == "## Calls" || section == "## News" {
	count = split(expand($3), from, " ")
	for (i = 1; i <= count; i++)
		if (!seen[from[i], $2]++)
			print from[i], $2, ($4 == "stays" ? from[i] : $4), ($5 ? tolower($5) : "-")
}
