# SPDX-License-Identifier: GPL-2.0
#
# The device ABI, command by command. It passes on the stock modules too.
# run: kernel=6.12,newest device=rxe
# run: kernel=oldest device=siw
# run-all: kernel=arm64 device=rxe timeout=600

# tests/user/abi/abi.h names these addresses.
network() {
	soft_device && ip -batch - <<-EOF
		link set d0 arp on
		address add 192.0.2.2/24 dev d0
		neighbour add 192.0.2.99 lladdr 02:00:00:00:00:99 dev d0
		link add plain0 up type dummy
		address add 198.51.100.1/24 dev plain0
		link add spare0 up type dummy
		address add 203.0.113.1/24 dev spare0
	EOF
}

require network network
"$BIN/abi"
