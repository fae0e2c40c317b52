# SPDX-License-Identifier: GPL-2.0
#
# What programs build on: batches, causes, an id's time-out, an early uid, and dual stack.
# run: kernel=6.12 icount=1 modules=kcma

# 192.0.2.99 never answers, and d1 is for a device that comes and goes.
network() {
	soft_device rxe && ip -batch - <<-EOF
		neighbour add 192.0.2.99 lladdr 02:00:00:00:00:99 dev d0
		link add d1 up type dummy
		address add 198.51.100.1/24 dev d1
	EOF
}

change_to_siw() { rdma link delete rxe0 && soft_link siw; }

require network network
DEVICE=rxe "$BIN/additions"
require "a host with only iWARP" change_to_siw
DEVICE=siw "$BIN/additions"
