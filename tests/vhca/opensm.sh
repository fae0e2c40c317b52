# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The virtual InfiniBand subnet under Debian's opensm. Documentation/virtual-hca.md draws it.

# shellcheck source=tests/vhca/fabric.sh
. "$TREE/tests/vhca/fabric.sh"

# Daemons run from memory, so that their timing does not depend on the host.
opensm_install() {
	mkdir -p /run/daemons /run/opensm /etc/opensm /etc/rdma &&
		cp "$UNPACKED"/usr/sbin/{opensm,ibacm} "$UNPACKED"/usr/lib/*/ibacm/*.so \
			"$TREE/tests/vhca/start-opensm" /run/daemons &&
		cp "$TREE"/tests/vhca/opensm/*.conf /etc/opensm &&
		cp "$TREE"/tests/vhca/opensm/*.cfg /etc/rdma
}

# opensm_served_batch NAME HOST: `ip` commands for a child in the partition with limited members.
opensm_served_batch() {
	echo "link add link $1 name $1.8004 type ipoib pkey 0x8004
		address add 198.18.4.$2/24 dev $1.8004
		link set $1.8004 up"
}

# Both hosts, and vhca3 for the subnet managers. Every port is in INIT.
opensm_cable() {
	opensm_install && modprobe ib_umad && vhca_load managed=1 && vhca_plug_near &&
		vhca_plug_far && vhca plug 3 2 && opensm_served_batch near 1 | ip -batch - &&
		opensm_served_batch far 2 | ip -n far -batch -
}

opensm_start() { /run/daemons/start-opensm 41 && await 60 vhca_reachable; }

opensm_keep_logs() { tail -n +1 /run/opensm/*.log /run/opensm/*/log >"$OUT/opensm.log"; }
