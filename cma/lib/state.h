/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _CMA_STATE_H
#define _CMA_STATE_H

#include <linux/types.h>
#include <uapi/kcma.h>

/* Each state: its name, the stock state that netlink shows, and its step. */
#define CMA_STATES(X)								\
	X(IDLE,		    idle,	      IDLE,	      CREATE)		\
	X(BOUND,	    bound,	      ADDR_BOUND,     BIND)		\
	X(ADDR_QUERY,	    addr_query,	      ADDR_QUERY,     RESOLVE_ADDR)	\
	X(ADDR_RESOLVED,    addr_resolved,    ADDR_RESOLVED,  RESOLVE_ADDR)	\
	X(ROUTE_QUERY,	    route_query,      ROUTE_QUERY,    RESOLVE_ROUTE)	\
	X(ROUTE_RESOLVED,   route_resolved,   ROUTE_RESOLVED, RESOLVE_ROUTE)	\
	X(SERVICE_QUERY,    service_query,    ADDRINFO_QUERY, RESOLVE_SERVICE)	\
	X(SERVICE_RESOLVED, service_resolved, ADDRINFO_DONE,  RESOLVE_SERVICE)	\
	X(LISTEN,	    listen,	      LISTEN,	      LISTEN)		\
	X(REQUEST_SENT,	    request_sent,     CONNECT,	      CONNECT)		\
	X(REQUEST_ACKED,    request_acked,    CONNECT,	      CONNECT)		\
	X(REQUEST_RECEIVED, request_received, CONNECT,	      REQUEST)		\
	X(REPLY_SENT,	    reply_sent,	      CONNECT,	      ACCEPT)		\
	X(REPLY_RECEIVED,   reply_received,   CONNECT,	      CONNECT)		\
	X(ESTABLISHED,	    established,      CONNECT,	      CONNECTED)	\
	X(DISCONNECTING,    disconnecting,    CONNECT,	      DISCONNECT)	\
	X(DISCONNECTED,	    disconnected,     DISCONNECT,     DISCONNECT)	\
	X(CLOSED,	    closed,	      CONNECT,	      DISCONNECT)	\
	X(FAILED,	    failed,	      CONNECT,	      CONNECT)		\
	X(DEVICE_REMOVED,   device_removed,   DEVICE_REMOVAL, NONE)		\
	X(DESTROYING,	    destroying,	      DESTROYING,     NONE)

/* What can happen to an id: first the consumer's calls, then the world's news. */
#define CMA_INPUTS(X)					\
	X(NONE,		    none)			\
	X(BIND,		    bind)			\
	X(RESOLVE_ADDR,	    resolve_addr)		\
	X(RESOLVE_ROUTE,    resolve_route)		\
	X(SET_PATH,	    set_path)			\
	X(RESOLVE_SERVICE,  resolve_service)		\
	X(LISTEN,	    listen)			\
	X(CONNECT,	    connect)			\
	X(ACCEPT,	    accept)			\
	X(CONFIRM,	    confirm)			\
	X(REJECT,	    reject)			\
	X(DISCONNECT,	    disconnect)			\
	X(JOIN,		    join)			\
	X(DESTROY,	    destroy)			\
	X(ADDR_RESOLVED,    addr_resolved)		\
	X(ADDR_ERROR,	    addr_error)			\
	X(ROUTE_RESOLVED,   route_resolved)		\
	X(ROUTE_ERROR,	    route_error)		\
	X(SERVICE_RESOLVED, service_resolved)		\
	X(SERVICE_ERROR,    service_error)		\
	X(REQUEST,	    request)			\
	X(ACKED,	    acked)			\
	X(REPLY,	    reply)			\
	X(ESTABLISHED,	    established)		\
	X(CONNECT_ERROR,    connect_error)		\
	X(REJECTED,	    rejected)			\
	X(UNREACHABLE,	    unreachable)		\
	X(QKEY_ERROR,	    qkey_error)			\
	X(DISCONNECTED,	    disconnected)		\
	X(CLOSED,	    closed)			\
	X(TIMEWAIT_EXIT,    timewait_exit)		\
	X(NEIGHBOUR_CHANGE, neighbour_change)		\
	X(ADDR_CHANGE,	    addr_change)		\
	X(JOINED,	    joined)			\
	X(JOIN_ERROR,	    join_error)			\
	X(DEVICE_REMOVAL,   device_removal)

/* The RDMA_CM_EVENT_* numbers and their names in /proc and the tracepoints. */
#define CMA_EVENTS(X)			\
	X(0, addr_resolved)		\
	X(1, addr_error)		\
	X(2, route_resolved)		\
	X(3, route_error)		\
	X(4, connect_request)		\
	X(5, connect_response)		\
	X(6, connect_error)		\
	X(7, unreachable)		\
	X(8, rejected)			\
	X(9, established)		\
	X(10, disconnected)		\
	X(11, device_removal)		\
	X(12, multicast_join)		\
	X(13, multicast_error)		\
	X(14, addr_change)		\
	X(15, timewait_exit)		\
	X(16, addrinfo_resolved)	\
	X(17, addrinfo_error)

#define CMA_STATE_ENUM(upper, lower, shown, step)	CMA_ST_##upper,
#define CMA_INPUT_ENUM(upper, lower)			CMA_IN_##upper,

enum cma_state {
	CMA_STATES(CMA_STATE_ENUM)
	CMA_ST_COUNT,
	CMA_ST_REFUSED = CMA_ST_COUNT,
};

enum cma_input {
	CMA_INPUTS(CMA_INPUT_ENUM)
	CMA_IN_COUNT
};

/* The numbers that `rdma resource show cm_id` decodes. */
enum cma_shown_state {
	CMA_SHOWN_IDLE,
	CMA_SHOWN_ADDR_QUERY,
	CMA_SHOWN_ADDR_RESOLVED,
	CMA_SHOWN_ROUTE_QUERY,
	CMA_SHOWN_ROUTE_RESOLVED,
	CMA_SHOWN_CONNECT,
	CMA_SHOWN_DISCONNECT,
	CMA_SHOWN_ADDR_BOUND,
	CMA_SHOWN_LISTEN,
	CMA_SHOWN_DEVICE_REMOVAL,
	CMA_SHOWN_DESTROYING,
	CMA_SHOWN_ADDRINFO_QUERY,
	CMA_SHOWN_ADDRINFO_DONE,
};

#define CMA_NO_EVENT	(-1)
#define CMA_EVENT_COUNT	(KCMA_EVENT_ADDRINFO_ERROR + 1)

enum cma_state cma_state_next(enum cma_state state, enum cma_input input);
int cma_input_event(enum cma_input input);
bool cma_state_waits(enum cma_state state);
bool cma_state_may_yet_connect(enum cma_state state);
bool cma_state_has_wait_ahead(enum cma_state state);
bool cma_state_has_ended(enum cma_state state);
enum cma_shown_state cma_state_shown(enum cma_state state);
enum kcma_step cma_state_step(enum cma_state state);
const char *cma_state_name(enum cma_state state);
const char *cma_input_name(enum cma_input input);

#endif /* _CMA_STATE_H */
