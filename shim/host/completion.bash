# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Bash completion for kcma. The command itself names the choices when it refuses a word.

_kcma_choices() { "$@" 2>&1 >/dev/null | sed -n 's/.*The choices: //p' | tr -d ,; }

_kcma() {
	local line=${COMP_LINE:0:COMP_POINT} command='' choices='' word typed before commands

	commands=$("$1" --help | sed -n 's/^  \([a-z]\+\).*/\1/p' | tr '\n' ' ')
	typed=${line##* }
	line=${line% *}
	before=${line##* }
	for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
		[[ $command || " $commands " != *" $word "* ]] || command=$word
	done

	case $command/$before/$typed in
	*/*/-*) choices=$("$1" --help | grep -oE -- '--[a-z][a-z-]+' | sort -u) ;;
	/*) choices="$commands help" ;;
	*/--by/*) choices=$(_kcma_choices "$1" "$command" '?=') ;;
	*/--since/* | */--count/* | */-c/*) ;;
	ping/-s/* | ping/--source/*) choices=$(ls /sys/class/net) ;;
	ids/*=* | why/*=* | log/*=* | monitor/*=*)
		# "log" takes every filter of "monitor", and does not wait.
		choices=$(_kcma_choices "$1" "${command/monitor/log}" "${typed%%=*}=?")
		typed=${typed#*=}
		word=${typed%"${typed##*,}"}
		mapfile -t COMPREPLY < <(compgen -P "$word" -W "$choices" -- "${typed##*,}")
		return
		;;
	ids/* | why/* | log/* | monitor/*)
		compopt -o nospace 2>/dev/null
		choices=$(_kcma_choices "$1" "$command" '?=')
		mapfile -t COMPREPLY < <(compgen -S = -W "$choices" -- "$typed")
		return
		;;
	esac
	mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$typed")
}

complete -F _kcma kcma
