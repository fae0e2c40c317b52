# SPDX-License-Identifier: GPL-2.0
#
# The kernel API, through our own consumer and the documented example.

# shellcheck source=tests/consumer/topology.sh
. "$TREE/tests/consumer/topology.sh"

example() {
	insmod "$KMOD/cm_example.ko" "address=$1" && rmmod cm_example &&
		[[ $(busybox dmesg | tail -n 5) == *'server got ping'*'client got pong'* ]]
}

require topology topology
check "the example" example "$ADDR4"
check "the example refuses a bad address" not example nonsense
cmtest ids connections datagrams contexts verdicts ulps hotplug
