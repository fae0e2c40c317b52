# SPDX-License-Identifier: GPL-2.0
#
# Slow and distant servers, lost packets, late neighbours, and cgroups at their limit.
# run: kernel=6.12 device=rxe icount=1 timeout=600
# run-all: kernel=debug device=rxe icount=1 timeout=600

# shellcheck source=tests/lib/weather.sh
. "$TREE/tests/lib/weather.sh"

tenant_cgroup() {
	busybox mount -t cgroup2 none /sys/fs/cgroup &&
		echo +memory >/sys/fs/cgroup/cgroup.subtree_control && mkdir /sys/fs/cgroup/tenant
}

tunnel() {
	modprobe tun && ip tuntap add tunnel mode tun && ip link set tunnel up &&
		ip address add 203.0.113.129/28 dev tunnel && soft_links tunnel
}

require network weather_network
require cgroup tenant_cgroup
require tunnel tunnel
require siw modprobe siw
echo "driver siw" >/etc/libibverbs.d/siw.driver

# The mode can change only while no other namespace exists.
require "devices are exclusive" rdma system set netns exclusive
"$BIN/weather" 'exclusive_*'
require "devices are shared" await 30 rdma system set netns shared
"$BIN/weather"
require "a long cable" cable_delay 40ms
"$BIN/weather" 'distant_server_*'
