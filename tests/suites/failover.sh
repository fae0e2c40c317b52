# SPDX-License-Identifier: GPL-2.0
#
# Debian's own targets go on listening when the bond under them fails over.

# shellcheck source=tests/consumer/topology.sh
. "$TREE/tests/consumer/topology.sh"

BOND=203.0.113.33

nvme_target() {
	local port=/sys/kernel/config/nvmet/ports/1 subsystem=/sys/kernel/config/nvmet/subsystems/test

	modprobe nvmet-rdma && mkdir $port $subsystem || return
	echo rdma >$port/addr_trtype
	echo ipv4 >$port/addr_adrfam
	echo $BOND >$port/addr_traddr
	echo 4420 >$port/addr_trsvcid
	ln -s $subsystem $port/subsystems/
}

iser_target() {
	local portal=/sys/kernel/config/target/iscsi/iqn.2026-01.test.kcma:bond/tpgt_1/np/$BOND:3260

	modprobe ib_isert && mkdir -p $portal && echo 1 >$portal/iser
}

# listener PORT: prints the number of the id that listens there.
listener() { cm_ids | sed -n "/LISTEN.*:$1 /s/.*cm-idn \([0-9]*\).*/\1/p" | grep .; }

replaced() { listener "$1" && [[ $(listener "$1") != "$2" ]]; }

mount_configfs
require topology topology
require "nvmet listens" nvme_target
require "isert listens" iser_target
nvmet=$(listener 4420) && isert=$(listener 3260) || exit
echo bondb >/sys/class/net/bond/bonding/active_slave
check "nvmet listens again" await 20 replaced 4420 "$nvmet"
if [[ $MODULES == stock ]]; then
	check "isert is left without a listener" await 20 not listener 3260
else
	check "isert listens again" await 20 replaced 3260 "$isert"
fi
