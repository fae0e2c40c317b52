/* SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR Linux-OpenIB) */
/*
 * The generic netlink family "kcma". Documentation/netlink.yaml describes it.
 * The numbers and the names here are ABI: lists only grow, at their ends.
 */
#ifndef _UAPI_KCMA_NETLINK_H
#define _UAPI_KCMA_NETLINK_H

#define KCMA_NL_FAMILY		"kcma"
#define KCMA_NL_VERSION		1
#define KCMA_NL_MONITOR		"monitor"
#define KCMA_NL_MONITOR_ALL	"monitor-all"

enum kcma_nl_command {
	KCMA_NL_ID_GET = 1,
	KCMA_NL_LOG_GET,
	KCMA_NL_LOG_NTF,
	KCMA_NL_STATS_GET,
};

enum kcma_field_type {
	KCMA_TYPE_PAD,
	KCMA_TYPE_FLAG,
	KCMA_TYPE_U32,
	KCMA_TYPE_HEX,		/* a __u32 that is read in hexadecimal */
	KCMA_TYPE_S32,
	KCMA_TYPE_U64,
	KCMA_TYPE_TIME,		/* a __u64 of nanoseconds since the epoch */
	KCMA_TYPE_WORD,		/* a string of ours */
	KCMA_TYPE_TEXT,		/* a string of any bytes, which a user may have chosen */
	KCMA_TYPE_ADDR,		/* a sockaddr_in, sockaddr_in6 or sockaddr_ib */
	KCMA_TYPE_HOST,		/* the same, with no use for its port */
	KCMA_TYPE_GID,		/* 16 bytes */
};

/* The attributes, which are also the keys in /proc/net/rdma_cm and in JSON. */
#define KCMA_FIELDS(X)					\
	X(PAD,		 pad,		PAD)		\
	X(ALL_NETNS,	 all_netns,	FLAG)		\
	X(KIND,		 kind,		WORD)		\
	X(SEQ,		 seq,		U64)		\
	X(TIME,		 time,		TIME)		\
	X(ID,		 id,		U64)		\
	X(STATE,	 state,		WORD)		\
	X(AGE_MS,	 age_ms,	U64)		\
	X(STATE_MS,	 state_ms,	U64)		\
	X(STEP,		 step,		WORD)		\
	X(REASON,	 reason,	WORD)		\
	X(ERROR,	 error,		S32)		\
	X(ENDED_BY,	 ended_by,	WORD)		\
	X(HOW,		 how,		WORD)		\
	X(SIGNAL,	 signal,	U32)		\
	X(LIVED_MS,	 lived_ms,	U64)		\
	X(KERNEL,	 kernel,	FLAG)		\
	X(UID,		 uid,		U32)		\
	X(PID,		 pid,		U32)		\
	X(OWNER,	 owner,		TEXT)		\
	X(PS,		 ps,		WORD)		\
	X(QP_TYPE,	 qp_type,	WORD)		\
	X(SRC,		 src,		ADDR)		\
	X(DST,		 dst,		ADDR)		\
	X(DEV,		 dev,		TEXT)		\
	X(PORT,		 port,		U32)		\
	X(QPN,		 qpn,		U32)		\
	X(BACKLOG,	 backlog,	WORD)		\
	X(UNREAD,	 unread,	U32)		\
	X(MAX_UNREAD,	 max_unread,	U32)		\
	X(HOLDS_REMOVAL, holds_removal,	FLAG)		\
	X(ROLE,		 role,		WORD)		\
	X(TRANSPORT,	 transport,	WORD)		\
	X(NETDEV,	 netdev,	TEXT)		\
	X(NEXT_HOP,	 next_hop,	HOST)		\
	X(GROUP,	 group,		HOST)		\
	X(GID,		 gid,		GID)		\
	X(PEER_GID,	 peer_gid,	GID)		\
	X(PEER_LID,	 peer_lid,	U32)		\
	X(PEER_QPN,	 peer_qpn,	U32)		\
	X(PKEY,		 pkey,		HEX)		\
	X(SA_STATUS,	 sa_status,	HEX)		\
	X(MTU,		 mtu,		U32)		\
	X(PORT_MTU,	 port_mtu,	U32)		\
	X(TOS,		 tos,		U32)		\
	X(SL,		 sl,		U32)		\
	X(ROCE_VERSION,	 roce_version,	U32)		\
	X(PEER_REASON,	 peer_reason,	WORD)		\
	X(HOLDER,	 holder,	U64)		\
	X(HOLDER_KERNEL, holder_kernel,	FLAG)		\
	X(HOLDER_UID,	 holder_uid,	U32)		\
	X(HOLDER_OWNER,	 holder_owner,	TEXT)		\
	X(STEP_MS,	 step_ms,	U32)		\
	X(COUNT,	 count,		U64)		\
	X(FIRST_SEQ,	 first_seq,	U64)		\
	X(FIRST_TIME,	 first_time,	TIME)		\
	X(NETNS,	 netns,		U32)		\
	X(NETNS_COOKIE,	 netns_cookie,	U64)		\
	X(NETNS_GONE,	 netns_gone,	FLAG)		\
	X(LOST_FAILURES, lost_failures,	U64)		\
	X(LOST_ENDS,	 lost_ends,	U64)		\
	X(COUNTER,	 counter,	WORD)		\
	X(VALUE,	 value,		U64)

#define KCMA_FIELD_ENUM(upper, lower, type) KCMA_F_##upper,

enum kcma_field {
	KCMA_F_UNSPEC,
	KCMA_FIELDS(KCMA_FIELD_ENUM)
	KCMA_FIELD_COUNT
};

/* The words of "kind", "ended_by", "how" and "role". Those of the others are in kcma.h. */
#define KCMA_KINDS(X)					\
	X(FAILURE,	  failure)			\
	X(END,		  end)				\
	X(ID,		  id)				\
	X(LOST,		  lost)

#define KCMA_ENDERS(X)					\
	X(LOCAL,	  local)			\
	X(PEER,		  peer)				\
	X(UNKNOWN,	  unknown)

#define KCMA_ENDINGS(X)					\
	X(DISCONNECT,	  disconnect)			\
	X(DESTROY,	  destroy)			\
	X(EXIT,		  exit)				\
	X(TIMEOUT,	  timeout)			\
	X(DEVICE_REMOVAL, device_removal)		\
	X(REJECT,	  reject)			\
	X(CLOSE,	  close)

#define KCMA_ROLES(X)					\
	X(NONE,		  none)				\
	X(CLIENT,	  client)			\
	X(SERVER,	  server)

#endif /* _UAPI_KCMA_NETLINK_H */
