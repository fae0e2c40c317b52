# SPDX-License-Identifier: GPL-2.0
#
# net.rdma_cm.connect_timeout_ms and connect_retries, and their options, on the guest's own clock.
# run: kernel=6.12,6.1 icount=1 modules=kcma

silent_neighbour() {
	ip -batch - <<-EOF
		link set d0 arp on
		neighbour add 192.0.2.99 lladdr 02:00:00:00:00:99 dev d0
	EOF
}

require devices both_devices
require "a silent neighbour" silent_neighbour
"$BIN/timeouts"
