# SPDX-License-Identifier: GPL-2.0
#
# Trouble that users have reported: slow, lost and restarted peers, storms, packet loss.
# run: kernel=6.12 device=rxe icount=1 timeout=400

# shellcheck source=tests/lib/topology.sh
. "$TREE/tests/lib/topology.sh"

# NICs a, b1 and b2 on one switch, each answering ARP for its own address only.
switched_nics() {
	local nic n=0

	modprobe bridge && ip link add switch up type bridge || return
	for nic in a b1 b2; do
		echo "link add name $nic up address 02:00:00:00:02:0$n type veth peer port-$nic
			link set port-$nic up master switch
			address add 203.0.113.$((193 + n++))/28 dev $nic"
	done | ip -batch - || return
	for nic in switch a b1 b2; do
		echo 2 >"/proc/sys/net/ipv4/conf/$nic/arp_ignore"
	done
	soft_links a b1 b2
}

lossy_cable() {
	tc qdisc add dev left root netem loss 5% limit 10000 &&
		tc qdisc add dev right root netem loss 5% limit 10000
}

export TRANSCRIPT=$OUT/transcript CYCLES=${CYCLES:-500}
# Router solicitations would keep an idle guest's clock busy.
echo 0 >/proc/sys/net/ipv6/conf/default/router_solicitations
require topology topology
[[ $DEVICE == siw ]] || require switch switched_nics
WAIT=3600 cmtest timeouts
"$BIN/network" 'field_*'
if [[ $DEVICE == rxe ]]; then
	require loss lossy_cable
	"$BIN/network" 'lossy_*'
fi
