# SPDX-License-Identifier: GPL-2.0
#
# A host that has IPv6 disabled, and rdma_cm's events ordered.
# run: kernel=6.12 device=vhca append=ipv6.disable=1 modules=kcma

# shellcheck source=tests/vhca/fabric.sh
. "$TREE/tests/vhca/fabric.sh"

load_ordered() { rmmod rdma_ucm rdma_cm && modprobe rdma_cm ordered_events=1 && modprobe rdma_ucm; }

consumer() {
	insmod "$KMOD/cmtest.ko" server=198.51.100.1 && insmod "$KMOD/cmtest_ordered.ko" &&
		insmod "$KMOD/cmtest_connections.ko"
}

require "IPv6 is disabled" not test -e /proc/net/if_inet6
require "the modules load with ordered events" load_ordered
require "the subnet comes up" vhca_fabric
require "the kernel consumer loads" consumer
cat /sys/kernel/debug/cmtest/{ordered,connections}
"$BIN/ib" request_with_an_ipv6_header_and_no_route || exit
