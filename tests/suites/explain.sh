# SPDX-License-Identifier: GPL-2.0
#
# Every reason provoked and found again, the reports, the limits, and "kcma why" on real failures.
# run: kernel=6.12 modules=kcma SCALE=1

. "$TREE/tests/vhca/fabric.sh"

# tests/user/explain/explain.h names these addresses.
network() {
	soft_device rxe && modprobe bonding max_bonds=0 && ip -batch - <<-EOF &&
		link set d0 arp on
		address add 192.0.2.2/24 dev d0
		neighbour add 192.0.2.99 lladdr 02:00:00:00:00:99 dev d0
		link add d1 up type dummy
		address add 10.0.1.1/24 dev d1
		link add plain0 up type dummy
		address add 10.0.2.1/24 dev plain0
		link add bond0 type bond mode active-backup fail_over_mac active
		link add b0 master bond0 type dummy
		link add b1 master bond0 type dummy
		address add 10.0.3.1/24 dev bond0
		link set bond0 up
	EOF
		soft_link siw d1
}

infiniband_addresses() {
	ip address add 10.0.4.1/24 dev near2 && ip -n far address add 10.9.9.9/32 dev far
}

facilities() {
	busybox mount -t tracefs none /sys/kernel/tracing &&
		busybox mount -t cgroup2 none /sys/fs/cgroup &&
		echo +memory >/sys/fs/cgroup/cgroup.subtree_control && insmod "$KMOD/provoke.ko"
}

# Devices can be made exclusive only while there is no other namespace.
hidden_device() {
	rdma system set netns exclusive && ip -batch - <<-EOF &&
		netns add pod
		link add link d0 name mv0 netns pod type macvlan
	EOF
		printf '%s\n' 'address add 192.0.2.2/24 dev mv0' 'link set mv0 up' | ip -n pod -batch -
}

shared_devices() { ip netns delete pod && await 30 rdma system set netns shared; }

# nvme_fails ADDRESS STEP REASON
nvme_fails() {
	not within 60 nvme connect -t rdma -a "$1" -s 4420 -n nqn.2024-01.org.example:disk \
		-q nqn.2024-01.org.example:host &&
		kcma why owner=nvme_rdma | tee /dev/stderr | tail -n 3 | tr -d '\n' |
		grep "\[nvme_rdma\] $2 .*to $1:4420.* $3: .*Next: "
}

# The counters of "kcma stats" are those of /proc, and every reason met here has been counted.
stats_are_complete() {
	kcma --json stats | jq -r '.reason | to_entries[] | "reason.\(.key) \(.value)"' |
		diff - <(grep '^reason\.' /proc/net/rdma_cm/stats) &&
		equal "$(grep '^reason\.[a-z_]* 0$' /proc/net/rdma_cm/stats)" 'reason.device_hidden 0'
}

# Some cases run the command as nobody, who may be unable to reach the tree.
cp "$BIN/kcma" /usr/sbin && PATH=/usr/sbin:$PATH

require network network
if selected reason_device_hidden; then
	require "a namespace without devices" hidden_device
	nsenter --net=/run/netns/pod "$BIN/explain" reason_device_hidden
	require "shared devices" shared_devices
fi
require fabric vhca_fabric
require "InfiniBand addresses" infiniband_addresses
require facilities facilities
"$BIN/explain"
[[ ! ${SCALE-} ]] || "$BIN/explain" '*100000*'
if selected nvme; then
	require "nvme_rdma loads" modprobe nvme_rdma
	check "nvme connect to a closed port" nvme_fails "$ADDR4" connect no_listener
	check "nvme connect over a plain netdev" nvme_fails 10.0.2.2 resolve_addr no_rdma_device
fi
! selected stats || check "kcma stats counts every reason" stats_are_complete
