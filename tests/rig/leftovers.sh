# SPDX-License-Identifier: GPL-2.0
#
# Runs in the guest after a suite: no network namespace may have an id left.

# Prints a handle for each namespace but this one. A name holds one, or a thread does.
other_namespaces() {
	local seen=(/proc/$$/ns/net) handle other

	for handle in /run/netns/* /proc/[0-9]*/task/*/ns/net; do
		[[ -e $handle ]] || continue
		for other in "${seen[@]}"; do
			[[ ! $handle -ef $other ]] || continue 2
		done
		seen+=("$handle")
		echo "$handle"
	done
}

ids_anywhere() {
	local handle

	all_ids || return
	for handle in $(other_namespaces); do
		nsenter --net="$handle" bash -c all_ids || return
	done
}

nothing_is_left() { left=$(ids_anywhere 2>&1) && [[ ! $left ]]; }

export -f all_ids cm_ids
if await "${ID_WAIT:-90}" nothing_is_left; then
	echo "ok - no id is left"
else
	echo "not ok - $(grep -c . <<<"$left") ids are left"
	head <<<"$left"
fi
