/* SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR Linux-OpenIB) */
/*
 * What kcma adds to <rdma/rdma_user_cm.h>. The numbers and the names here are
 * ABI: lists only grow, at their ends.
 */
#ifndef _UAPI_KCMA_H
#define _UAPI_KCMA_H

#include <linux/types.h>

/* Why something failed. Documentation/reasons.md explains each. */
#define KCMA_REASONS(X)						\
	X(NONE,			 none)				\
	X(BAD_COMMAND,		 bad_command)			\
	X(BAD_ARGUMENT,		 bad_argument)			\
	X(WRONG_STATE,		 wrong_state)			\
	X(NOT_SUPPORTED,	 not_supported)			\
	X(NO_MEMORY,		 no_memory)			\
	X(ID_LIMIT,		 id_limit)			\
	X(EVENT_LIMIT,		 event_limit)			\
	X(ADDRESS_NOT_LOCAL,	 address_not_local)		\
	X(NO_RDMA_DEVICE,	 no_rdma_device)		\
	X(NO_GID,		 no_gid)			\
	X(PORT_HELD,		 port_held)			\
	X(PORT_PRIVILEGED,	 port_privileged)		\
	X(PORTS_EXHAUSTED,	 ports_exhausted)		\
	X(TCP_PORT_HELD,	 tcp_port_held)			\
	X(NO_ROUTE,		 no_route)			\
	X(NEIGHBOUR_TIMEOUT,	 neighbour_timeout)		\
	X(NO_NETDEV,		 no_netdev)			\
	X(MTU_TOO_SMALL,	 mtu_too_small)			\
	X(SA_UNAVAILABLE,	 sa_unavailable)		\
	X(SA_TIMEOUT,		 sa_timeout)			\
	X(SA_ERROR,		 sa_error)			\
	X(PRIVATE_DATA_TOO_LONG, private_data_too_long)		\
	X(QP_ERROR,		 qp_error)			\
	X(PROVIDER_ERROR,	 provider_error)		\
	X(NO_LISTENER,		 no_listener)			\
	X(PEER_REJECTED,	 peer_rejected)			\
	X(PEER_SILENT,		 peer_silent)			\
	X(PEER_NOT_ACCEPTING,	 peer_not_accepting)		\
	X(PEER_GAVE_UP,		 peer_gave_up)			\
	X(STALE_CONNECTION,	 stale_connection)		\
	X(PROTOCOL_REJECTED,	 protocol_rejected)		\
	X(QKEY_MISMATCH,	 qkey_mismatch)			\
	X(BAD_HEADER,		 bad_header)			\
	X(ADDRESS_MISMATCH,	 address_mismatch)		\
	X(REVERSE_ROUTE,	 reverse_route)			\
	X(QP_TYPE_MISMATCH,	 qp_type_mismatch)		\
	X(BACKLOG_FULL,		 backlog_full)			\
	X(REJECTED_LOCALLY,	 rejected_locally)		\
	X(REQUEST_UNANSWERED,	 request_unanswered)		\
	X(DISCONNECT_TIMEOUT,	 disconnect_timeout)		\
	X(NEIGHBOUR_CHANGED,	 neighbour_changed)		\
	X(ADDRESS_CHANGED,	 address_changed)		\
	X(DEVICE_REMOVED,	 device_removed)		\
	X(MULTICAST_RESET,	 multicast_reset)		\
	X(REQUEST_NOT_SENT,	 request_not_sent)		\
	X(BAD_HANDLE,		 bad_handle)			\
	X(BAD_POINTER,		 bad_pointer)			\
	X(WRONG_CREDENTIALS,	 wrong_credentials)		\
	X(ADDRESS_TENTATIVE,	 address_tentative)		\
	X(ADDRESS_MAPPED,	 address_mapped)		\
	X(SOURCE_GONE,		 source_gone)			\
	X(LINK_DOWN,		 link_down)			\
	X(PORT_DOWN,		 port_down)			\
	X(NO_SUBNET_MANAGER,	 no_subnet_manager)		\
	X(NO_PKEY,		 no_pkey)			\
	X(NO_BROADCAST_GROUP,	 no_broadcast_group)		\
	X(DEVICE_HIDDEN,	 device_hidden)			\
	X(GID_TABLE_FULL,	 gid_table_full)		\
	X(NO_PORT_ON_SUBNET,	 no_port_on_subnet)		\
	X(NO_ROUTE_FROM_SOURCE,	 no_route_from_source)		\
	X(NEIGHBOUR_TABLE_FULL,	 neighbour_table_full)		\
	X(GATEWAY_GID_UNKNOWN,	 gateway_gid_unknown)		\
	X(HOST_UNREACHABLE,	 host_unreachable)		\
	X(NO_SUCH_SERVICE,	 no_such_service)		\
	X(SEND_FAILED,		 send_failed)			\
	X(PORT_CONGESTED,	 port_congested)		\
	X(INTERRUPTED,		 interrupted)			\
	X(PEER_NOT_CONFIRMING,	 peer_not_confirming)		\
	X(REPLY_NOT_RECEIVED,	 reply_not_received)		\
	X(NO_IPOIB_INTERFACE,	 no_ipoib_interface)		\
	X(WRONG_PORT,		 wrong_port)			\
	X(MTU_MISMATCH,		 mtu_mismatch)			\
	X(OTHER_VRF,		 other_vrf)			\
	X(NETDEV_ENSLAVED,	 netdev_enslaved)		\
	X(NOT_UNICAST,		 not_unicast)

/* What the id was doing when it failed. */
#define KCMA_STEPS(X)						\
	X(NONE,			 none)				\
	X(COMMAND,		 command)			\
	X(CREATE,		 create)			\
	X(OPTION,		 option)			\
	X(BIND,			 bind)				\
	X(RESOLVE_ADDR,		 resolve_addr)			\
	X(RESOLVE_ROUTE,	 resolve_route)			\
	X(RESOLVE_SERVICE,	 resolve_service)		\
	X(LISTEN,		 listen)			\
	X(REQUEST,		 request)			\
	X(CONNECT,		 connect)			\
	X(ACCEPT,		 accept)			\
	X(REJECT,		 reject)			\
	X(CONNECTED,		 connected)			\
	X(DISCONNECT,		 disconnect)			\
	X(QP,			 qp)				\
	X(JOIN,			 join)

/* What carries an id's messages. An id without a device has none. */
#define KCMA_TRANSPORTS(X)					\
	X(NONE,			 none)				\
	X(INFINIBAND,		 infiniband)			\
	X(ROCE,			 roce)				\
	X(IWARP,		 iwarp)

#define KCMA_TRANSPORT_ENUM(upper, lower) KCMA_TRANSPORT_##upper,
#define KCMA_REASON_ENUM(upper, lower)	KCMA_REASON_##upper,
#define KCMA_STEP_ENUM(upper, lower)	KCMA_STEP_##upper,

enum kcma_reason {
	KCMA_REASONS(KCMA_REASON_ENUM)
	KCMA_REASON_COUNT
};

enum kcma_transport {
	KCMA_TRANSPORTS(KCMA_TRANSPORT_ENUM)
	KCMA_TRANSPORT_COUNT
};

enum kcma_step {
	KCMA_STEPS(KCMA_STEP_ENUM)
	KCMA_STEP_COUNT
};

/*
 * kcma's own option level and query option. They lie far from upstream's
 * numbers, and the stock modules answer both with ENOSYS.
 */
#define KCMA_OPTION_LEVEL	0x4b43
#define KCMA_QUERY_WHY		0x4b43

enum kcma_option {
	/* These take a __u32, and override the net.rdma_cm sysctl of the same name. */
	KCMA_OPTION_CONNECT_TIMEOUT_MS,
	KCMA_OPTION_CONNECT_RETRIES,
	/*
	 * Takes a __u64, the uid for the id's events, so that a request has one before
	 * it is accepted. ECONNRESET says that its client has left already.
	 */
	KCMA_OPTION_UID,
	/*
	 * Sets nothing, but writes the id's handle into the __u32. librdmacm passes any
	 * option on, so this tells a program the handle of one of its ids.
	 */
	KCMA_OPTION_HANDLE,
};

#define KCMA_MAX_CONNECT_TIMEOUT_MS	3600000
#define KCMA_MAX_CONNECT_RETRIES	15

/* The reply to KCMA_QUERY_WHY: the id's last failure, if it has had one. */
struct kcma_why {
	__aligned_u64 number;	/* of the id, as in /proc and the tracepoints */
	__u32 reason;		/* enum kcma_reason */
	__u32 step;		/* enum kcma_step */
	__s32 error;		/* a negative errno, or a positive reject code */
	__u32 reserved;
};

/* Upstream's newest commands, which the headers of 6.1 and 6.12 lack. */
#define KCMA_CMD_RESOLVE_IB_SERVICE	23
#define KCMA_CMD_WRITE_CM_EVENT		24
#define KCMA_QUERY_IB_SERVICE		3

#define KCMA_EVENT_ADDRINFO_RESOLVED	16
#define KCMA_EVENT_ADDRINFO_ERROR	17
#define KCMA_EVENT_USER			18
#define KCMA_EVENT_INTERNAL		19

#define KCMA_IB_SERVICE_BY_ID		1
#define KCMA_IB_SERVICE_BY_NAME		2

struct kcma_ib_service {
	__aligned_u64 service_id;
	__u8 service_name[64];
	__u32 flags;
	__u32 reserved;
};

struct kcma_cmd_resolve_ib_service {
	__u32 id;
	__u32 reserved;
	struct kcma_ib_service service;
};

/* An SA ServiceRecord as it is on the wire. */
struct kcma_service_rec {
	__be64 id;
	__u8 gid[16];
	__be16 pkey;
	__u8 reserved[2];
	__be32 lease;
	__u8 key[16];
	__u8 name[64];
	__u8 data8[16];
	__be16 data16[8];
	__be32 data32[4];
	__be64 data64[2];
};

struct kcma_query_ib_service_resp {
	__u32 num_service_recs;	/* all of them, however many fit below */
	__u32 reserved;
	struct kcma_service_rec recs[];
};

struct kcma_cmd_write_cm_event {
	__u32 id;
	__u32 reserved;
	__u32 event;
	__u32 status;
	__aligned_u64 arg;
	__u8 unused[296];
};

#endif /* _UAPI_KCMA_H */
