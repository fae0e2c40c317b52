# SPDX-License-Identifier: GPL-2.0
#
# Sets up the guest for $BIN/torture, and describes it in variables. An address
# that is listed twice is chosen twice as often. The second home can call the
# first, and the last is on the device that $UNPLUG removes.

SPARE4=198.51.100.1
export GROUP_ADDRESSES='239.1.2.3 239.1.2.3 239.1.2.4 ff0e::123'
# Wildcards, loopback, a netdev with no RDMA device, no route, no scope, and silent neighbours.
export ODD_ADDRESSES='0.0.0.0 :: 127.0.0.1 ::1 203.0.113.1 203.0.113.9 198.18.0.9 fe80::1'
ODD_ADDRESSES+=' 192.0.2.9 2001:db8::9 198.51.100.9 gid=:: gid=::1 gid=fe80::9'

# neighbour_changes NETDEV PREFIX: the silent neighbour appears, moves, and goes again.
neighbour_changes() {
	local neighbour="198.51.100.9 dev $1"

	printf 'neighbour %s\n' "replace $neighbour lladdr $2:98" \
		"replace $neighbour lladdr $2:99" "delete $neighbour" >/run/neighbour
	export CHANGE_NEIGHBOUR='ip -batch /run/neighbour'
}

# d0 resolves every neighbour at once; d1 asks, and nobody answers.
ethernet_site() {
	export HOME_ADDRESSES="$ADDR4 $ADDR4 $ADDR4 $ADDR4 $ADDR6 $ADDR6 fe80::1%d0 $SPARE4"
	export PLUG="rdma link add ${DEVICE}1 type $DEVICE netdev d1"
	export UNPLUG="rdma link delete ${DEVICE}1"
	neighbour_changes d1 02:00:00:00:00
	# Or each new namespace gets a copy of rxe's 3,000 files in sysfs, which takes seconds.
	rdma system set netns exclusive || return
	[[ $DEVICE != vrnic ]] || { modprobe iw_cm && insmod "$KMOD/vrnic.ko"; } || return
	ip -batch - <<-EOF && soft_link && $PLUG
		link add d0 address 02:00:00:00:00:10 up type dummy
		address add $ADDR4/24 dev d0
		address add $ADDR6/64 dev d0 nodad
		address add fe80::1/64 dev d0 nodad
		link add d1 address 02:00:00:00:00:11 arp on up type dummy
		address add $SPARE4/24 dev d1
	EOF
}

has_carrier() { [[ $(ip "$@") == *LOWER_UP* ]]; }

# ib1 is in a namespace of its own, or local routing would bypass the fabric.
infiniband_site() {
	local control=/sys/kernel/debug/vhca/control gid=gid=fe80::200:0:0

	export HOME_ADDRESSES="$ADDR4 $PEER4@far $ADDR4 $PEER4@far $ADDR6 $PEER6@far"
	HOME_ADDRESSES+=" $gid:11 $gid:21 $gid:21 $gid:31 $SPARE4"
	export CALLING_GID=fe80::200:0:0:21 BEYOND_ROUTER=198.19.0.1
	GROUP_ADDRESSES+=' gid=ff12:a01b:ffff::5 0.0.0.0'
	export PLUG="echo plug 2 >$control && ip address add $SPARE4/24 dev ib1 &&
		ip link set ib1 up"
	export UNPLUG="echo unplug 2 >$control"
	neighbour_changes ib1 00:00:00:09:fe:80:00:00:00:00:00:00:02:00:00:00:00:00:00
	rdma system set netns shared || return
	# Or the spare interface, which is on the same fabric, may answer for ib0's address.
	echo 1 >/proc/sys/net/ipv4/conf/all/arp_ignore
	modprobe ib_ipoib send_queue_size=32 recv_queue_size=32 &&
		insmod "$KMOD/vhca.ko" lifetime=17 &&
		echo plug 0 >$control && echo plug 1 >$control &&
		echo service 21 1 torture >$control || return
	ip -batch - <<-EOF || return
		netns add far
		link set ib1 netns far
		address add $ADDR4/24 dev ib0
		address add $ADDR6/64 dev ib0 nodad
		link set ib0 up
		route add $BEYOND_ROUTER via $PEER4
	EOF
	ip -n far -batch - <<-EOF || return
		link set lo up
		address add $PEER4/24 dev ib1
		address add $PEER6/64 dev ib1 nodad
		link set ib1 up
	EOF
	sh -c "$PLUG" && await 30 has_carrier link show ib0 &&
		await 30 has_carrier -n far link show ib1
}

site_up() {
	modprobe dummy && ip -batch - <<-EOF || return
		link set lo up
		link add plain address 02:00:00:00:00:12 up type dummy
		address add 203.0.113.1/24 dev plain
	EOF
	if [[ $DEVICE == vhca ]]; then infiniband_site; else ethernet_site; fi
}

site_down() {
	if [[ $DEVICE == vhca ]]; then
		rmmod vhca && ip netns delete far
	else
		$UNPLUG && rdma link delete "${DEVICE}0" && ip link delete d0 && ip link delete d1
	fi && ip link delete plain && { [[ $DEVICE != vrnic ]] || rmmod vrnic; }
}

# on_each_device FUNCTION: booting is slow, so DEVICE=rxe+siw takes them in turn.
on_each_device() {
	mount_debugfs
	for DEVICE in ${DEVICE//+/ }; do
		require "$DEVICE: devices come up" site_up
		"$1"
		require "$DEVICE: devices go away" site_down
	done
}

# torture CASE...: names the device in each verdict.
torture() { "$BIN/torture" "$@" | sed -uE "s/^(not )?ok [0-9]+ /&$DEVICE: /"; }
