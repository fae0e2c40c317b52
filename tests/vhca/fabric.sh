# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Sets up the virtual InfiniBand subnet in a guest. Documentation/virtual-hca.md draws it.

VHCA=/sys/kernel/debug/vhca

# vhca COMMAND...: one command to the fabric.
vhca() { echo "$*" >"$VHCA/control"; }

# vhca_load [PARAMETER...]
vhca_load() {
	[[ $(</proc/mounts) == *debugfs* ]] || busybox mount -t debugfs none /sys/kernel/debug
	# libibverbs loads every provider listed here, and each load is slow.
	[[ -e /run/providers ]] ||
		{ : >/run/providers && busybox mount -t tmpfs none /etc/libibverbs.d; }
	echo "driver ipathverbs" >/etc/libibverbs.d/ipathverbs.driver
	modprobe ib_ipoib send_queue_size=32 recv_queue_size=32 && insmod "$KMOD/vhca.ko" "$@"
}

# vhca_ipoib_batch NAME HOST: `ip` commands for an interface and its child in partition 0x8001.
vhca_ipoib_batch() {
	local ipv6="address add 2001:db8:1b::$2/64 dev $1 nodad"

	[[ -e /proc/net/if_inet6 ]] || ipv6=
	echo "link set lo up
		address add 198.51.100.$2/24 dev $1
		$ipv6
		link set $1 up
		link add link $1 name $1.8001 type ipoib pkey 0x8001
		address add 203.0.113.$2/24 dev $1.8001
		link set $1.8001 up"
}

# vhca0, with two ports. Its first is host 1, in the initial namespace.
vhca_plug_near() {
	vhca plug 0 2 && ip -batch - <<-EOF
		link set ib0 name near
		link set ib1 name near2
		$(vhca_ipoib_batch near 1)
	EOF
}

# vhca1 is host 2. It sits in the namespace "far", or the kernel would see a local address.
vhca_plug_far() {
	vhca plug 1 && { [[ -e /run/netns/far ]] || ip netns add far; } &&
		ip link set ib0 name far netns far && vhca_ipoib_batch far 2 | ip -n far -batch -
}

vhca_reachable() {
	busybox ping -q -c 1 -W 1 198.51.100.2 && busybox ping -q -c 1 -W 1 203.0.113.2
}

# vhca_fabric [PARAMETER...]: both hosts, up and in touch.
vhca_fabric() { vhca_load "$@" && vhca_plug_near && vhca_plug_far && await 30 vhca_reachable; }

# For suites that compare MADs with stock's, whose REJs give no reason. New namespaces inherit this.
vhca_mads_as_stock() {
	local reason=/proc/sys/net/rdma_cm/send_reject_reason

	[[ ! -e $reason ]] || echo 0 >$reason
}
