# SPDX-License-Identifier: GPL-2.0
#
# A real-time thread that has a CPU to itself, and polls for its events.
# run-all: kernel=6.12 device=rxe cpus=2 parallel=0
# run-all: kernel=debug device=rxe cpus=2 parallel=0

# shellcheck source=tests/lib/weather.sh
. "$TREE/tests/lib/weather.sh"

no_share_for_others() {
	local fair=/sys/kernel/debug/sched/fair_server/cpu1

	mount_debugfs
	echo -1 >/proc/sys/kernel/sched_rt_runtime_us || return
	[[ ! -d $fair || $(<$fair/runtime) == 0 ]] || echo 0 >$fair/runtime
}

require network weather_network
# A veth would answer ARP inside the call.
require "a cable with a delay" cable_delay 1ms
require "CPU 1 has no share for ordinary tasks" no_share_for_others
"$BIN/weather" 'poller_*'
