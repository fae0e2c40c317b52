# SPDX-License-Identifier: GPL-2.0
#
# The kernel API, through our own consumer and the documented example.
# run: kernel=6.12 device=rxe THEN=siw
# run: kernel=newest device=rxe
# run: kernel=debug device=rxe

# shellcheck source=tests/lib/topology.sh
. "$TREE/tests/lib/topology.sh"

example() {
	insmod "$KMOD/cm_example.ko" "address=$1" && rmmod cm_example &&
		[[ $(busybox dmesg | tail -n 5) == *'server got ping'*'client got pong'* ]]
}

refuses_a_bad_address() {
	not insmod "$KMOD/cm_example.ko" address=nonsense &&
		busybox dmesg | grep 'address= must be an IP address'
}

cases() {
	check "the example on $DEVICE" example "$ADDR4"
	cmtest ids connections datagrams contexts verdicts ulps hotplug sdp
}

# One boot serves both kinds of device.
change_devices() {
	printf 'link delete %s\n' "${DEVICE}0" left right bond | rdma -b - &&
		DEVICE=$1 && soft_link && soft_links left right bond
}

require topology topology
check "the example refuses a bad address" refuses_a_bad_address
cases
[[ ! ${THEN-} ]] || { require "change to $THEN" change_devices "$THEN" && cases; }
