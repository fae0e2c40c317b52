# SPDX-License-Identifier: GPL-2.0
#
# InfiniBand under Debian's opensm and ibacm, on the virtual HCA.
# run: kernel=6.12 device=vhca icount=1 compare=stock timeout=300

# shellcheck source=tests/vhca/opensm.sh
. "$TREE/tests/vhca/opensm.sh"
# shellcheck source=tests/vhca/lookups.sh
. "$TREE/tests/vhca/lookups.sh"

# Those cases of the ib suite that ask the SA something, and stage nothing on a port.
COMMON=(ipv4_connection ipv6_connection child_interface_selects_its_partition own_address
	gid_connection gid_in_a_partition gid_loopback messages_travel_over_a_connection
	sidr_over_ipv4 sidr_in_the_ipoib_port_space sidr_by_gid 'join_ip*' join_in_a_partition
	join_by_mgid join_to_send_only last_member_on_a_port_leaves_for_all leave_during_the_join
	'sa_assigns_*' 'tos_is_*' 'flowinfo_is_*' lost_query_is_repeated sa_error_is_reported)

unmanaged() { [[ $(ibstat vhca0 1) == *"State: Initializing"*"Base lid: 0"* ]]; }

topology() { equal "$(ibnetdiscover | grep -c '^Ca.*"vhca[013]"')" 3; }

far_listening() { [[ $(ip netns exec far rdma resource show cm_id) == *LISTEN* ]]; }

# across SERVER... -- CLIENT...: both must succeed, the server on the far host.
across() {
	local server=()

	while [[ $1 != -- ]]; do
		server+=("$1")
		shift
	done
	ip netns exec far "${server[@]}" &
	# A server that is left polling would keep the clock from ever skipping again.
	if ! await 600 far_listening || ! "${@:2}"; then
		kill -KILL $!
		return 1
	fi
	wait $!
}

programs() {
	check "rping moves data" across rping -s -C 3 -V -- rping -c -a 198.51.100.2 -C 3 -V
	check "udaddy exchanges datagrams" across udaddy -- udaddy -s 198.51.100.2
	check "kcma ping reaches kcma listen" \
		across kcma listen --count 1 7001 -- kcma ping 198.51.100.2 7001
	check "kcma check passes" kcma check
}

trap 'opensm_keep_logs; cp /run/transcript "$OUT"' EXIT
vhca_mads_as_stock
require "the subnet is cabled" opensm_cable
check "ports start in INIT without a LID" unmanaged
require "opensm brings the subnet up" opensm_start
check "ibnetdiscover finds every adapter" topology
! selected programs || programs
with_lookups 'services_of_opensm_*'
"$BIN/ib" "${COMMON[@]}" 'opensm_*' 'ibacm_*'
