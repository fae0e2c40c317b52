# SPDX-License-Identifier: GPL-2.0
#
# The network of tests/user/weather/.

# shellcheck source=tests/lib/topology.sh
. "$TREE/tests/lib/topology.sh"

# topology.sh's network, quiet, with a cable whose ends can be made deaf one at a time.
weather_network() {
	local conf=/proc/sys/net/ipv4/conf

	# Router solicitations would keep an idle guest's clock busy.
	echo 0 >/proc/sys/net/ipv6/conf/default/router_solicitations
	topology && echo 0 >$conf/all/accept_local &&
		echo 1 >$conf/left/accept_local && echo 1 >$conf/right/accept_local
}

# cable_delay TIME: each way.
cable_delay() {
	tc -batch - <<-EOF
		qdisc replace dev left root netem delay $1 limit 100000
		qdisc replace dev right root netem delay $1 limit 100000
	EOF
}
