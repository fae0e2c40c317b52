// SPDX-License-Identifier: GPL-2.0
/* Each reason in plain words. Documentation/troubleshooting.md says more. */
#include "libkcma.h"

#define REASON(name, text, advice) \
	[KCMA_REASON_##name] = { text, advice }

static const struct {
	const char *text, *advice;
} reasons[KCMA_REASON_COUNT] = {
	REASON(NONE, "Nothing has failed.",
	       "If it seems stuck, see its state in 'kcma ids'."),
	REASON(BAD_COMMAND, "The program wrote a malformed command to the device.",
	       "Run it under strace and look at its writes to /dev/infiniband/rdma_cm."),
	REASON(BAD_ARGUMENT, "A call was given a value that it cannot use.",
	       "Check that step's address family, scope, port space and option values."),
	REASON(WRONG_STATE, "A call came when the id was in no state for it.",
	       "Look for an earlier failure of the id, or a call made before its event came."),
	REASON(NOT_SUPPORTED, "This kind of device cannot do that.",
	       "See its transport in 'rdma link': iWARP has no datagrams, RoCE has no SA."),
	REASON(NO_MEMORY, "The kernel could not allocate memory.",
	       "Check free memory, and memory.events of the program's cgroup."),
	REASON(ID_LIMIT, "This user has as many ids as the host allows.",
	       "Look for a leak in 'kcma ids', or raise net.rdma_ucm.max_ids_per_user."),
	REASON(EVENT_LIMIT, "The program has too many unread events.",
	       "See whether it is stuck, or raise net.rdma_ucm.max_events_per_file."),
	REASON(ADDRESS_NOT_LOCAL, "No interface of this network namespace has that address.",
	       "Compare with 'ip address'. At boot, wait for the address or bind the wildcard."),
	REASON(NO_RDMA_DEVICE, "The interface for this address has no RDMA device.",
	       "Compare 'ip route get ADDRESS' with the netdevs in 'rdma link'."),
	REASON(NO_GID, "The RDMA device has no GID for the source address.",
	       "Look for it in 'ibv_devinfo -v', with the type set in default_roce_mode."),
	REASON(PORT_HELD, "Another id holds that port.",
	       "'kcma ids :PORT' names it. A wildcard or loopback id holds every address."),
	REASON(PORT_PRIVILEGED, "Ports below 1024 need CAP_NET_BIND_SERVICE.",
	       "Use a higher port, or grant the capability."),
	REASON(PORTS_EXHAUSTED, "Every ephemeral port is taken.",
	       "Look for a leak in 'kcma ids', or widen net.ipv4.ip_local_port_range."),
	REASON(TCP_PORT_HELD, "A TCP socket of this host holds that port.",
	       "'ss -tanp sport = :PORT' names it."),
	REASON(NO_ROUTE, "There is no IP route to the destination.",
	       "Try 'ip route get DESTINATION' in the program's namespace and VRF."),
	REASON(NEIGHBOUR_TIMEOUT, "The next hop did not answer ARP or neighbour discovery.",
	       "Check the address, the cable and the VLAN; see 'ip neighbour'."),
	REASON(NO_NETDEV, "The RoCE id has no network interface to build a path on.",
	       "Use the address of an RDMA interface, not a loopback or wildcard one."),
	REASON(MTU_TOO_SMALL, "The interface's MTU is too small for a RoCE packet.",
	       "Raise it with 'ip link set DEVICE mtu 1500'."),
	REASON(SA_UNAVAILABLE, "The InfiniBand port knows no subnet administrator.",
	       "Check with 'ibstat' that the port is active and that a subnet manager runs."),
	REASON(SA_TIMEOUT, "The subnet administrator did not answer.",
	       "Check the subnet manager's load and log, or allow a longer time-out."),
	REASON(SA_ERROR, "The subnet administrator refused, or has no such record.",
	       "Check that both ports are active and in the same partition; try 'saquery'."),
	REASON(PRIVATE_DATA_TOO_LONG, "The private data does not fit in the message.",
	       "The limits are 56 bytes to connect, 196 to accept, 148 to reject (UD: 180, 136)."),
	REASON(QP_ERROR, "The queue pair could not be created or moved to its next state.",
	       "Check its sizes and RDMA read depths against 'ibv_devinfo -v', and see dmesg."),
	REASON(PROVIDER_ERROR, "The driver or the layer below the connection manager refused.",
	       "Go by the error and dmesg. On iWARP the QP number must be a real one."),
	REASON(NO_LISTENER, "Nothing listens on that port.",
	       "Run 'kcma ids :PORT' on the server. TCP listeners do not count."),
	REASON(PEER_REJECTED, "The peer refused the connection.",
	       "'kcma why' on the peer tells whether its application or its kernel did."),
	REASON(PEER_SILENT, "The peer never answered.",
	       "Run 'kcma why' there. If it saw nothing, check its RDMA device and UDP port 4791."),
	REASON(PEER_NOT_ACCEPTING, "The peer has the request, but its program has not answered.",
	       "'kcma ids state=request_received' on the peer names the program."),
	REASON(PEER_GAVE_UP, "The peer withdrew before the connection was established.",
	       "See whether it exited or timed out, and how long this end takes to answer."),
	REASON(STALE_CONNECTION, "The peer still has a connection with this queue pair number.",
	       "This is usual after a crash, and it ends the old connection: try again."),
	REASON(PROTOCOL_REJECTED, "The peer's InfiniBand CM refused the request's contents.",
	       "Look up the reject code; 12 means that GIDs or RoCE versions do not match."),
	REASON(QKEY_MISMATCH, "The Q_Key differs from the one that the id already has.",
	       "Use one Q_Key at both ends, or 0 for the default."),
	REASON(BAD_HEADER, "A request came with an address header that is not understood.",
	       "The sender is not an RDMA CM, or is an AF_IB program using the first byte."),
	REASON(ADDRESS_MISMATCH, "A request came to a port that listens on another address.",
	       "Compare 'kcma ids :PORT' with the address and family that the client used."),
	REASON(REVERSE_ROUTE, "A request came in on an interface that is not the way back.",
	       "Try 'ip route get CLIENT from SERVER oif DEVICE'; add a route for that source."),
	REASON(QP_TYPE_MISMATCH, "A request's queue pair type differs from the listener's.",
	       "Compare qp_type in 'kcma --json ids' at both ends."),
	REASON(BACKLOG_FULL, "A request was dropped because the listener's backlog is full.",
	       "See whether the program is stuck; else raise its backlog and max_backlog."),
	REASON(REJECTED_LOCALLY, "The program on this host rejected the connection.",
	       "Its own log should say why."),
	REASON(REQUEST_UNANSWERED, "The program dropped a request without accepting or rejecting.",
	       "See whether it exited, or closed its listener with requests waiting."),
	REASON(DISCONNECT_TIMEOUT, "The peer did not answer the disconnect.",
	       "It is down, or its program does not disconnect in turn. This end is closed."),
	REASON(NEIGHBOUR_CHANGED, "The peer's address moved to another hardware address.",
	       "Reconnect. If nothing failed over, look for two hosts with that address."),
	REASON(ADDRESS_CHANGED, "The local bond failed over to another hardware address.",
	       "Reconnect, and see /proc/net/bonding for the link that failed."),
	REASON(DEVICE_REMOVED, "The RDMA device was removed.",
	       "See dmesg. 'kcma ids holds_removal=1' shows what the removal waits for."),
	REASON(MULTICAST_RESET, "The multicast membership was lost when the subnet changed.",
	       "Leave the group and join it again."),
	REASON(REQUEST_NOT_SENT, "The message was held back because the host answered no probe.",
	       "Check that the peer is up; net.rdma_cm.mad_slots=0 sends without asking."),
};

const char *kcma_reason_text(uint32_t reason)
{
	return reason < KCMA_REASON_COUNT ? reasons[reason].text :
	       "The kernel gave a reason that is newer than this library.";
}

const char *kcma_reason_advice(uint32_t reason)
{
	return reason < KCMA_REASON_COUNT ? reasons[reason].advice :
	       "Install the libkcma that came with the modules.";
}
