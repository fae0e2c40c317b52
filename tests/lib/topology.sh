# SPDX-License-Identifier: GPL-2.0
#
# The network of topology.h, and the kernel test consumer, for suites.

topology() {
	soft_device && modprobe -a veth bonding || return
	echo 1 >/proc/sys/net/ipv4/conf/all/accept_local
	echo 0 >/proc/sys/net/ipv6/conf/default/accept_dad
	ip -batch - <<-EOF || return
		link add left address 02:00:00:00:01:01 type veth peer right
		link set right address 02:00:00:00:01:02
		address add 198.51.100.1/24 dev left
		address add 198.51.100.2/24 dev right
		link set left up
		link set right up
		$(neighbours left 198.51.100.1 right 198.51.100.2)
		link add plain up type dummy
		address add 203.0.113.1/28 dev plain
		link add spare up type dummy
		address add 203.0.113.17/28 dev spare
		$(bond bond 203.0.113.33/28 active)
	EOF
	soft_links left right bond
}

wider_topology() {
	topology && modprobe -a 8021q vrf || return
	ip -batch - <<-EOF && soft_links steady inred
		address add 2001:db8:1::1/64 dev left nodad
		address add 2001:db8:1::2/64 dev right nodad
		address add fe80::1/64 dev left nodad
		address add fe80::2/64 dev right nodad
		address add fe80::2/64 dev d0 nodad
		$(bond steady 203.0.113.49/28 none)
		link add left.5 link left up type vlan id 5 egress-qos-map 0:1 2:3 6:5
		link add right.5 link right up type vlan id 5
		address add 203.0.113.65/28 dev left.5
		address add 203.0.113.66/28 dev right.5
		$(neighbours left.5 203.0.113.65 right.5 203.0.113.66)
		$(neighbours left fe80::1 right fe80::2)
		$(neighbours left 2001:db8:1::1 right 2001:db8:1::2)
		link add red up type vrf table 10
		link add inred up master red type dummy
		address add 203.0.113.81/28 dev inred
		route add 203.0.113.96/28 via 198.51.100.8 dev left hoplimit 9
		route add 2001:db8:9::/64 via fe80::9 dev left hoplimit 7
		neighbour add 198.51.100.8 dev left lladdr 02:00:00:00:01:09
		neighbour add fe80::9 dev left lladdr 02:00:00:00:01:09
	EOF
}

# neighbours LEFT_NETDEV ADDRESS RIGHT_NETDEV ADDRESS: prints the commands that introduce them.
# ib_addr misses an answer that comes as fast as a veth's, and sleeps until its deadline.
neighbours() {
	echo "neighbour add $4 dev $1 lladdr 02:00:00:00:01:02
		neighbour add $2 dev $3 lladdr 02:00:00:00:01:01"
}

# bond NAME ADDRESS FAIL_OVER_MAC: prints the commands for an active-backup bond of two ports.
bond() {
	echo "link add $1 type bond mode active-backup fail_over_mac $3
		link add ${1}a master $1 type dummy
		link add ${1}b master $1 type dummy
		address add $2 dev $1
		link set $1 up"
}

# soft_links NETDEV...: gives each an RDMA device of the same name.
soft_links() {
	local netdev

	for netdev; do
		echo "link add $netdev type $DEVICE netdev $netdev"
	done | rdma -b -
}

# cmtest GROUP...: runs the kernel consumer's cases.
cmtest() {
	local group stock=0

	[[ $MODULES != stock ]] || stock=1
	if [[ ! -d /sys/module/cmtest ]]; then
		mount_debugfs
		insmod "$KMOD/cmtest.ko" "server=$ADDR4" "stock=$stock" "only=${CASE-}" \
			"wait=$((${WAIT:-30} * SLOWDOWN))" || exit
	fi
	for group; do
		[[ -d /sys/module/cmtest_$group ]] || insmod "$KMOD/cmtest_$group.ko" || exit
	done
	cat "${@/#//sys/kernel/debug/cmtest/}" || exit
}
