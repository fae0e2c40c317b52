# SPDX-License-Identifier: GPL-2.0
#
# The log of failures and ends, netlink, and the commands that read them.
# run: kernel=6.12 modules=kcma
# run-all: kernel=debug modules=kcma REQUESTS=3000 timeout=900

# tests/user/explain/explain.h names these addresses.
network() {
	soft_device rxe && ip -batch - <<-EOF &&
		link set d0 arp on
		neighbour add 192.0.2.99 lladdr 02:00:00:00:00:99 dev d0
		link add d1 up type dummy
		address add 10.0.1.1/24 dev d1
		link add bond0 up type dummy
		address add 10.0.3.1/24 dev bond0
	EOF
		soft_link siw d1
}

metrics_are_accepted() {
	kcma metrics --all-netns >scrape && "$UNPACKED/usr/bin/promtool" check metrics <scrape &&
		grep -x 'kcma_loaded 1' scrape &&
		grep '^kcma_failures_total{reason="bad_argument"} [1-9]' scrape &&
		grep '^kcma_connect_duration_seconds_bucket{le="+Inf"} [1-9]' scrape &&
		grep '^kcma_gate_held_total [0-9]' scrape
}

json_is_json() {
	{ kcma -j log -A && kcma -j ids -A && kcma -j stats && kcma -j status; } |
		jq -es '.[0] | map(.time) | length > 10 and . == sort'
}

# completes LINE WORDS
completes() {
	local COMP_LINE=$1 COMP_POINT=${#1} COMP_WORDS COMP_CWORD COMPREPLY

	read -ra COMP_WORDS <<<"$1"
	COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
	_kcma kcma
	equal "${COMPREPLY[*]}" "$2"
}

bash_completes() {
	. "$TREE/shim/host/completion.bash"
	completes 'kcma mo' monitor && completes 'kcma why --si' --since &&
		completes 'kcma -j log ende' ended_by= &&
		completes 'kcma monitor how=exit,ti' exit,timeout
}

# A monitor must not go deaf unnoticed, nor keep the module loaded.
monitor_ends_with_the_module() {
	within 60 kcma monitor 2>heard &
	await 30 grep -q waiting heard && rmmod rdma_ucm rdma_cm || return
	wait $!
	equal $? 3 && modprobe rdma_ucm
}

# Some cases run the command as nobody, who may be unable to reach the tree.
cp "$BIN/kcma" /usr/sbin && PATH=/usr/sbin:$PATH

require network network
"$BIN/explain" 'log_*'
! selected metrics || check "promtool accepts the metrics" metrics_are_accepted
! selected json || check "the JSON parses, and the log is in order" json_is_json
! selected completion || check "bash completes commands, options, fields and values" bash_completes
! selected unload || check "a monitor ends with the module" monitor_ends_with_the_module
