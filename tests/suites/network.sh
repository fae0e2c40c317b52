# SPDX-License-Identifier: GPL-2.0
#
# Devices that come and go, and the network around them.
# run: kernel=6.12 device=rxe compare=stock
# run-all: device=siw compare=stock

# shellcheck source=tests/lib/topology.sh
. "$TREE/tests/lib/topology.sh"

nvmet_listener() { cm_ids | sed -n '/LISTEN.*:4420 /s/.*cm-idn \([0-9]*\).*/\1/p'; }

nvmet_listener_is_not() {
	local now

	now=$(nvmet_listener) && [[ $now && $now != "$1" ]]
}

nvmet_listens_again_after_a_failover() {
	local port=/sys/kernel/config/nvmet/ports/1 subsystem=/sys/kernel/config/nvmet/subsystems/t
	local before

	modprobe nvmet-rdma && mkdir $port $subsystem || return
	echo rdma >$port/addr_trtype
	echo ipv4 >$port/addr_adrfam
	echo 203.0.113.33 >$port/addr_traddr
	echo 4420 >$port/addr_trsvcid
	ln -s $subsystem $port/subsystems/ && before=$(nvmet_listener) && [[ $before ]] || return
	echo bondb >/sys/class/net/bond/bonding/active_slave
	await 30 nvmet_listener_is_not "$before" && rm $port/subsystems/t
}

require topology wider_topology
mount_configfs
TRANSCRIPT=$OUT/transcript "$BIN/network" 'transcript_*'
cmtest resolver
"$BIN/network"
except_on_siw check "nvmet listens again" nvmet_listens_again_after_a_failover
