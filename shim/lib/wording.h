/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * What each reason means and what to do next: the one source of the library's words, the
 * command's, and Documentation/reasons.md. Whoever includes this defines the macros that it needs.
 *
 * A VARIANT replaces its REASON for a record that meets every condition: "field=value", "field"
 * or "!field". The first that fits counts, and a NULL text keeps the reason's. The command fills
 * <field> in from the record; shim/cmd/advice.c has the fields that it derives.
 */
#ifndef SECTION
#define SECTION(title)
#endif
#ifndef VARIANT
#define VARIANT(name, conditions, text, advice)
#endif

SECTION("Calls and limits")

REASON(NONE,
	"Nothing has failed.",
	"If it seems stuck, see its state in 'kcma ids'.")

REASON(BAD_COMMAND,
	"The program wrote a command of the wrong length or number to the device.",
	"See its writes with 'strace -f -e trace=write -p <pid>'.")

REASON(BAD_HANDLE,
	"The program named an id or group that does not exist, or is another channel's.",
	"Look for an id that is used after its destroy, or after it was migrated.")

REASON(BAD_POINTER,
	"The program passed memory that cannot be read or written.",
	"See its writes with 'strace -f -e trace=write -p <pid>'.")

REASON(WRONG_CREDENTIALS,
	"The channel is used with other credentials than it was opened with.",
	"Open the channel after fork(), daemon() or setuid(), not before.")

REASON(BAD_ARGUMENT,
	"A call was given a value that it cannot use.",
	"Check that step's address family, link-local scope, port space and option values.")
VARIANT(BAD_ARGUMENT, "step=connect transport=iwarp link_local",
	"The destination <dst> is link-local, and names no interface.",
	"Add one, as in <dst>%<netdev>.")

REASON(WRONG_STATE,
	"A call came when the id was in no state for it.",
	"Look for an earlier failure with 'kcma why id=<id>', or for a call made before its event came.")
VARIANT(WRONG_STATE, "!id",
	NULL,
	"Look for a call made before its event came.")

REASON(NOT_SUPPORTED,
	"This kind of device or port space cannot do that.",
	"iWARP has no datagrams, multicast or connect time-out, only InfiniBand has services and the IPoIB port space, and an id can be confined to one kind of device.")
VARIANT(NOT_SUPPORTED, "step=join transport=roce group6",
	"RoCE v2 has multicast groups only for IPv4, and <group> is not IPv4.",
	"Join an IPv4 group.")
VARIANT(NOT_SUPPORTED, "step=join transport=iwarp",
	"iWARP has no multicast.",
	"Bind to an InfiniBand or RoCE interface; 'rdma link' lists them.")
VARIANT(NOT_SUPPORTED, "step=option transport=iwarp",
	"iWARP cannot apply that option: its provider owns the timing.",
	"For siw, lower net.ipv4.tcp_syn_retries.")

REASON(NO_MEMORY,
	"The kernel could not allocate memory.",
	"Check free memory, and memory.events of the program's cgroup.")

REASON(ID_LIMIT,
	"This user has as many ids and groups as the host allows.",
	"Look for a leak in 'kcma ids uid=<uid>', or raise net.rdma_ucm.max_ids_per_user.")

REASON(EVENT_LIMIT,
	"The program has too many unread events.",
	"See whether it is stuck, or raise net.rdma_ucm.max_events_per_file.")

REASON(PRIVATE_DATA_TOO_LONG,
	"There is more private data than the message holds.",
	"Send at most 56 bytes to connect, 196 to accept and 148 to reject; datagram ids 180 and 136.")

REASON(QP_ERROR,
	"A kernel consumer's queue pair could not be created or moved.",
	"Compare its sizes and read depths with 'ibv_devinfo -v -d <dev>', and see dmesg.")

REASON(PROVIDER_ERROR,
	"The driver or ib_cm refused, and nothing on this host shows why.",
	"See the errno, and dmesg. A path that the program supplied may name a GID or P_Key that the port lacks.")
VARIANT(PROVIDER_ERROR, "transport=iwarp",
	"The iWARP driver refused, and nothing on this host shows why.",
	"See the errno, and dmesg. It needs the number of a real queue pair, and read depths within 'ibv_devinfo -v -d <dev>'.")

REASON(INTERRUPTED,
	"A signal interrupted an iWARP connect while it waited for TCP.",
	"The call can be repeated. If it keeps waiting, try 'ping <dst>'.")

SECTION("This host's address, port and link")

REASON(ADDRESS_NOT_LOCAL,
	"No interface of this network namespace has that address.",
	"Look for <src> in 'ip -br address'. At boot, wait for the address or bind the wildcard.")

REASON(ADDRESS_TENTATIVE,
	"The IPv6 address is still being checked for duplicates, or has one.",
	"See 'ip -6 address show to <src>': wait while it is tentative, and change it if it is dadfailed.")

REASON(ADDRESS_MAPPED,
	"IPv4-mapped IPv6 addresses cannot be bound.",
	"Bind the IPv4 address itself, or :: to serve both versions.")

REASON(SOURCE_GONE,
	"The id's own address, or its interface, has been removed since it was chosen.",
	"Look for <src> in 'ip -br address', then start again with a new id.")

REASON(NO_RDMA_DEVICE,
	"The interface for this address has no RDMA device.",
	"Compare 'ip route get <dst>' with the netdevs in 'rdma link'. On InfiniBand it must be an IPoIB interface.")
VARIANT(NO_RDMA_DEVICE, "netdev dst",
	"The route leaves by <netdev>, which has no RDMA device.",
	"Compare 'ip route get <dst>' with the netdevs in 'rdma link'. On InfiniBand, the IPoIB interface must be up and have an address.")
VARIANT(NO_RDMA_DEVICE, "netdev",
	"The address is on <netdev>, which has no RDMA device.",
	"Use an address of one of the netdevs in 'rdma link', or on InfiniBand of an IPoIB interface.")
VARIANT(NO_RDMA_DEVICE, "!netdev",
	"This host has no RDMA device that could serve.",
	"See 'rdma link', and that the adapter's driver is loaded.")

REASON(DEVICE_HIDDEN,
	"The RDMA device belongs to another network namespace.",
	"On the host, 'rdma system show' says exclusive: move the device with 'rdma dev set <dev> netns NAME', or share the devices.")

REASON(NO_GID,
	"The RDMA device has no GID for the source address.",
	"See 'ibv_devinfo -v -d <dev>'. A new address gets its GID after a moment.")
VARIANT(NO_GID, "transport=roce",
	NULL,
	"See 'ibv_devinfo -v -d <dev>', and default_roce_mode in /sys/kernel/config/rdma_cm. A new address gets its GID after a moment, and a bond's standby port has none.")
VARIANT(NO_GID, "transport=infiniband",
	"No InfiniBand port of this host has that GID.",
	"Compare it with 'ibv_devinfo -v'. A subnet manager can change a port's prefix.")
VARIANT(NO_GID, "transport=iwarp",
	"The iWARP device does not serve <netdev>.",
	"It serves its own interface and that one's VLANs: see 'rdma link show <dev>'.")

REASON(GID_TABLE_FULL,
	"The port's GID table is full, so this address has no GID.",
	"Remove addresses from <netdev> and the interfaces above it, then add this one again. 'ibv_devinfo -v -d <dev>' shows the table.")

REASON(LINK_DOWN,
	"This host's interface for that address is down.",
	"Run 'ip link set <netdev> up'.")
VARIANT(LINK_DOWN, "transport=infiniband",
	"This host's IPoIB interface for that address, <netdev>, is down.",
	"Run 'ip link set <netdev> up'.")

REASON(PORT_DOWN,
	"This host's own port has no link, so nothing can reach the peer.",
	"Check the cable and the switch port of <netdev>: 'ip link show <netdev>'.")
VARIANT(PORT_DOWN, "transport=infiniband",
	"This host's own port, <dev>/<port>, is down, so nothing can reach the peer.",
	"Check its cable and switch port: 'ibstat <dev> <port>'.")

REASON(NO_SUBNET_MANAGER,
	"This host's InfiniBand port has a link, but no subnet manager has activated it.",
	"See 'ibstat <dev> <port>' and 'sminfo', and start opensm or the switch's manager.")

REASON(NO_PKEY,
	"This host's port is not a member of that partition.",
	"Look for <pkey> with 'grep -r . /sys/class/infiniband/<dev>/ports/<port>/pkeys', and add the port to it in the subnet manager's partitions.conf.")

REASON(NO_BROADCAST_GROUP,
	"The IPoIB interface has not joined its partition's broadcast group.",
	"See 'saquery -g'. The partition needs the ipoib flag, and a rate and MTU that this port can do.")

REASON(NO_PORT_ON_SUBNET,
	"No active InfiniBand port of this host has the destination's subnet prefix.",
	"Compare <dst> with the GIDs in 'ibv_devinfo -v'.")

REASON(NO_NETDEV,
	"A RoCE id has no interface to build a path on.",
	"Use the interface's own address in place of a wildcard, 127.0.0.1, ::1 or a GID.")

REASON(MTU_TOO_SMALL,
	"The interface cannot carry 256 bytes and RoCE's headers.",
	"Raise it: 'ip link set <netdev> mtu 1500'.")

REASON(PORT_HELD,
	"Another id has that port.",
	"See who with 'kcma ids :<src_port>'. The errno is EADDRNOTAVAIL if either address is a wildcard.")

REASON(PORT_PRIVILEGED,
	"Ports below 1024 need CAP_NET_BIND_SERVICE.",
	"Choose a higher port or grant the capability; ip_unprivileged_port_start does not apply.")

REASON(PORTS_EXHAUSTED,
	"No ephemeral port is left.",
	"Look for a leak in 'kcma ids', or widen net.ipv4.ip_local_port_range.")

REASON(TCP_PORT_HELD,
	"A TCP socket has the port that an iWARP id needs.",
	"See who with 'ss -tanp sport = :<src_port>'.")

SECTION("Finding the peer")

REASON(NO_ROUTE,
	"There is no IP route to the destination.",
	"Try 'ip route get <dst>' in the program's namespace and VRF. On InfiniBand, the IPoIB interface must be up and have an address.")
VARIANT(NO_ROUTE, "error=-13",
	"A route or a policy rule prohibits the destination.",
	"See 'ip rule' and 'ip route show table all type prohibit'.")
VARIANT(NO_ROUTE, "dst6",
	"There is no IPv6 route to the destination.",
	"Try 'ip route get <dst>' in the program's namespace and VRF. The RDMA interface needs an IPv6 address: see 'ip -6 -br address' and its disable_ipv6.")

REASON(OTHER_VRF,
	"The destination's subnet is on an interface in another VRF than the id.",
	"Bind the id to an address of <netdev>: 'ip vrf exec' does not reach RDMA ids.")

REASON(NO_ROUTE_FROM_SOURCE,
	"The source address ties the id to an interface that has no route to the destination.",
	"See 'ip route show dev <netdev>'. Add a route to <dst> there, or bind another address.")

REASON(NETDEV_ENSLAVED,
	"The route leaves by <netdev>, a port of a bridge or bond, which takes the answers to its ARP.",
	"Move its addresses and routes to the master that 'ip link show <netdev>' names.")

REASON(NEIGHBOUR_TIMEOUT,
	"The destination did not answer ARP or neighbour discovery in time.",
	"Try 'ping -I <netdev> <dst>'. The host may be down, or the address, the VLAN or the time-out wrong.")
VARIANT(NEIGHBOUR_TIMEOUT, "gateway",
	"The gateway <gateway> did not answer ARP or neighbour discovery in time.",
	"Try 'ping -I <netdev> <gateway>'. It may be down, or the route or the VLAN wrong.")
VARIANT(NEIGHBOUR_TIMEOUT, "transport=infiniband",
	"The destination did not answer ARP or neighbour discovery over IPoIB in time.",
	"Try 'ping -I <netdev> <dst>'. The host may be down, not in partition <pkey>, or like this one only a limited member.")

REASON(NEIGHBOUR_TABLE_FULL,
	"This host's neighbour table is full, so the peer could not be asked.",
	"Raise gc_thresh3: see 'sysctl -ar neigh.default.gc_thresh'.")

REASON(GATEWAY_GID_UNKNOWN,
	"The destination is behind an IP gateway on InfiniBand, and nothing could name its GID.",
	"RDMA does not pass an IP router. Use an address on the subnet of <netdev> or, across an InfiniBand router, run ibacm.")

REASON(HOST_UNREACHABLE,
	"TCP found no way to the host: it did not answer ARP, or a router or firewall said so.",
	"Try 'ping <dst>'.")

REASON(SA_UNAVAILABLE,
	"The InfiniBand port is active but has no address for its subnet administrator.",
	"See 'sminfo -C <dev> -P <port>'. It passes once a new subnet manager has swept the fabric.")

REASON(SA_TIMEOUT,
	"The subnet administrator did not answer in time.",
	"See whether 'saquery -C <dev> -P <port> -c' answers, then its load and its log, and the program's time-out.")

REASON(SA_ERROR,
	"The subnet administrator refused, or has no such path. ib_sa does not pass its status on.",
	"See its log. The peer's port may be down or not in partition <pkey>, both may be limited members, or the administrator overloaded.")
VARIANT(SA_ERROR, "peer_gid step=resolve_route",
	NULL,
	"Try 'saquery -C <dev> -P <port> -p --dgid <peer_gid>'. The peer's port may be down or not in partition <pkey>, both may be limited members, or the administrator overloaded.")
VARIANT(SA_ERROR, "step=join",
	"The subnet administrator refused the join. ib_sa does not pass its status on.",
	"Its log has the status. It may be out of multicast LIDs ('saquery -g'), or <group> may have another partition, Q_Key, MTU or rate.")
VARIANT(SA_ERROR, "sa_status",
	"The subnet administrator refused, with status <sa_status>.",
	"See its log. 0x0100 is a lack of resources, and 0x0200 an invalid request.")

REASON(NO_SUCH_SERVICE,
	"The subnet administrator has no record of that service.",
	"List them with 'saquery -C <dev> -P <port> -S'.")

SECTION("Connecting")

REASON(NO_LISTENER,
	"Nothing listens on that port, on the device that the request reached.",
	"Run 'kcma ids :<dst_port>' on <dst>. TCP listeners do not count. If it listens on another device, the wrong interface may be answering ARP: see arp_ignore.")
VARIANT(NO_LISTENER, "transport=iwarp",
	"Nothing listens on that TCP port for iWARP, or a firewall refuses it.",
	"Run 'kcma ids :<dst_port>' on <dst>. A listener on a RoCE or InfiniBand device does not count.")
VARIANT(NO_LISTENER, "step=request",
	"The listener closed as the request arrived.",
	"See whether the server is being restarted.")

REASON(PEER_REJECTED,
	"The peer refused: its program or, if it runs the stock modules, perhaps its kernel.",
	"Run 'kcma why :<dst_port>' on <dst>, and see the program's log there.")
VARIANT(PEER_REJECTED, "peer_reason",
	"The peer's kernel refused, and gives the reason <peer_reason>.",
	"Run 'kcma why :<dst_port>' on <dst>.")
VARIANT(PEER_REJECTED, "transport=iwarp",
	"The peer refused or reset the connection. On iWARP that can also be a closed port, a full backlog or a TCP service.",
	"Run 'kcma why :<dst_port>' and 'kcma ids :<dst_port>' on <dst>.")
VARIANT(PEER_REJECTED, "role=server",
	"The client refused this host's reply, or exited on getting it.",
	"Run 'kcma why :<src_port>' on <dst>, and see the program's log there.")

REASON(PEER_SILENT,
	"The request was sent and nothing came back. This host cannot tell which way it was lost.",
	"Run 'kcma why :<dst_port>' on <dst>. If that has nothing, check that <dst> is on an RDMA device there and has a route back to <src>, and that the right interface answers ARP (arp_ignore).")
VARIANT(PEER_SILENT, "step=accept",
	"The reply was sent and the client never confirmed it.",
	"Run 'kcma why :<src_port>' on <dst>. It has died, or messages to it are lost.")
VARIANT(PEER_SILENT, "transport=roce",
	NULL,
	"Run 'kcma why :<dst_port>' on <dst>. If that has nothing, check that <dst> is on an RDMA device there and has a route back to <src>, that 'ip neighbour show dev <netdev>' has the right interface's MAC (arp_ignore), and that UDP port 4791 passes both ways.")
VARIANT(PEER_SILENT, "transport=infiniband",
	NULL,
	"Run 'kcma why :<dst_port>' on <dst>. If that has nothing, the path may be stale: see whether LID <peer_lid> is still the peer's with 'saquery -p --dgid <peer_gid>', and that it is in partition <pkey>.")
VARIANT(PEER_SILENT, "transport=iwarp",
	"The peer did not answer on TCP port <dst_port>.",
	"Try 'ping <dst>', and check the firewalls for that port.")

REASON(NOT_UNICAST,
	"The request went to a broadcast or multicast MAC address, and so to no one host.",
	"If <dst> is a host's, check the prefix length in 'ip address show <netdev>'.")

REASON(PEER_NOT_ACCEPTING,
	"The peer's kernel has the request, and its program did not answer in time.",
	"Run 'kcma ids :<dst_port> state=request_received' on <dst>.")
VARIANT(PEER_NOT_ACCEPTING, "transport=iwarp",
	"The peer took the TCP connection, and its program did not answer in time.",
	"Run 'kcma ids :<dst_port>' on <dst>. The server is slow, or the port is a plain TCP service's.")

REASON(REQUEST_NOT_SENT,
	"The message was never sent: the port has many unanswered ones, and this host did not answer a probe.",
	"The peer is down or cut off: try 'ping <dst>'. net.rdma_cm.mad_slots=0 sends without probing.")

REASON(PORT_CONGESTED,
	"The time ran out while the port had more unanswered messages than it may send, so this one may never have left.",
	"Find the slow peers with 'kcma ids dev=<dev> state=request_sent,request_acked', or allow more time.")

REASON(SEND_FAILED,
	"This host's device could not send the message.",
	"See QP 1 in 'rdma resource show qp link <dev>/<port>', and dmesg.")
VARIANT(SEND_FAILED, "transport=roce",
	NULL,
	"See QP 1 in 'rdma resource show qp link <dev>/<port>', and dmesg. Soft-RoCE stops for good once this host's firewall has dropped a packet to UDP port 4791: mend the rule, then delete <dev> and add it again.")

REASON(STALE_CONNECTION,
	"The peer still had a connection to this queue pair number.",
	"That is usual after a crash. The refusal ends the old connection, so try again.")

REASON(PROTOCOL_REJECTED,
	"The peer's ib_cm refused what the message said.",
	"Look the code up in enum ib_cm_rej_reason.")
VARIANT(PROTOCOL_REJECTED, "error=12",
	"The peer does not have the GID that the request names, or has no way back.",
	"The path is stale, or another host answers for <dst>: resolve the route again.")

REASON(QKEY_MISMATCH,
	"A datagram id was given a second Q_Key.",
	"Use the same at both ends, or 0 for the default.")

SECTION("Serving")

REASON(BAD_HEADER,
	"The address header in the private data has an unknown version, or no addresses.",
	"See what software the peer runs. An AF_IB client must leave the header's IP version 0.")

REASON(ADDRESS_MISMATCH,
	"The port has a listener, but not for this address, IP version or device.",
	"Compare 'kcma ids :<src_port>' with <src>.")

REASON(NO_IPOIB_INTERFACE,
	"The request has an IP header, and no IPoIB interface of the port has its P_Key and address.",
	"Bring up an IPoIB interface in partition <pkey> on <dev>/<port>. An AF_IB client must leave the header's IP version 0.")

REASON(WRONG_PORT,
	"The request came in on another port than the one that has its address.",
	"The client has an old or wrong neighbour entry for <src>, such as a bond's standby: flush it there, and see arp_ignore here.")

REASON(REVERSE_ROUTE,
	"The way back to the client does not leave by the interface that the request came in on.",
	"Try 'ip route get <dst> from <src> oif <netdev>'. Several interfaces in one subnet need a route for each source, and arp_ignore.")

REASON(QP_TYPE_MISMATCH,
	"A request's queue pair type differs from the listener's.",
	"Compare qp_type in 'kcma --json ids :<src_port>' at both ends.")

REASON(MTU_MISMATCH,
	"The client asks for a larger MTU than this port has. It can connect, but its large messages will be lost.",
	"Give both hosts the same MTU: see 'ip link show <netdev>' here, and the same on <dst>.")

REASON(BACKLOG_FULL,
	"A request was turned away because the listener's backlog is full.",
	"See whether the program is stuck: 'kcma ids :<src_port>'. Else raise its backlog and net.rdma_ucm.max_backlog.")

REASON(REJECTED_LOCALLY,
	"The program on this host rejected the connection.",
	"Its own log should say why.")

REASON(REQUEST_UNANSWERED,
	"The program dropped a request without accepting or rejecting it.",
	"See whether it exited, or closed its listener with requests waiting.")

REASON(PEER_GAVE_UP,
	"The client left before this host had answered it.",
	"It exited or timed out; step_ms is how long the server had taken. Run 'kcma why :<src_port>' on <dst>.")

REASON(REPLY_NOT_RECEIVED,
	"This host had replied, and the client gave up without having had the reply.",
	"Unless step_ms is tiny, messages to <dst> are lost: check the route there and its firewall.")
VARIANT(REPLY_NOT_RECEIVED, "transport=roce",
	NULL,
	"Unless step_ms is tiny, messages to <dst> are lost: check the route there, and its firewall for UDP port 4791 coming in.")

REASON(PEER_NOT_CONFIRMING,
	"The client's kernel has the reply, and its program did not answer.",
	"Run 'kcma ids :<src_port> state=reply_received' on <dst>: that program is not reading its events.")

SECTION("Afterwards")

REASON(DISCONNECT_TIMEOUT,
	"The disconnect was sent and the peer did not answer. This end is closed.",
	"The peer is down, or its program does not disconnect in turn: run 'kcma log host=<src>' on <dst>.")

REASON(NEIGHBOUR_CHANGED,
	"The peer's address moved to another hardware address.",
	"Reconnect. If nothing failed over, look for two hosts with that address: 'arping -I <netdev> <dst>'.")

REASON(ADDRESS_CHANGED,
	"The local bond failed over to another hardware address.",
	"Reconnect. 'cat /proc/net/bonding/<netdev>' shows the link that failed.")

REASON(DEVICE_REMOVED,
	"The RDMA device was removed.",
	"See dmesg. If the removal hangs, 'kcma ids holds_removal=1' and 'rdma resource show ctx' show what it waits for.")

REASON(MULTICAST_RESET,
	"The multicast membership was lost when the subnet changed.",
	"Leave <group> and join it again.")

#undef SECTION
#undef REASON
#undef VARIANT
