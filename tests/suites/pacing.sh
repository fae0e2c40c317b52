# SPDX-License-Identifier: GPL-2.0
#
# Storms of connection requests. The guest's clock counts instructions, so which requests are
# still held back at a given line does not depend on the host.
# run: kernel=6.12 device=rxe icount=1

silent_peer() {
	ip link set d0 arp on && ip neighbour add 192.0.2.99 lladdr 02:00:00:00:00:99 dev d0
}

require device soft_device
require silent-peer silent_peer
# Under the sanitizers the storm takes so long to start that its window rightly grows.
[[ $KERNEL == debug ]] || "$BIN/pacing" a_storm_overflows_no_backlog
"$BIN/pacing"
check no-ids-left await 10 no_ids
