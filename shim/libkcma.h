/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * libkcma: one function per command of /dev/infiniband/rdma_cm.
 *
 * The library keeps no state. @fd is any descriptor of the device, from kcma_open() or from a
 * librdmacm event channel, and @id is the kernel's handle. Every function returns 0, or the count
 * or descriptor that it names, on success and a negative errno on failure. Replies are rdma-core's
 * own structures, so this header can be included beside <rdma/rdma_cma.h>.
 */
#ifndef LIBKCMA_H
#define LIBKCMA_H

#include <stddef.h>
#include <stdint.h>
#include <rdma/rdma_cma.h>
#include <rdma/rdma_cma_abi.h>
#include "kcma.h"

#ifdef __cplusplus
extern "C" {
#endif

#define KCMA_DEVICE "/dev/infiniband/rdma_cm"

/* Opens an event channel, close-on-exec, and returns it. @flags is 0 or O_NONBLOCK. */
int kcma_open(int flags);

/* Ids */

/* Events of the id carry @uid, and are discarded while it is 0. @qp_type counts for RDMA_PS_IB. */
int kcma_create_id(int fd, uint64_t uid, enum rdma_port_space ps, enum ibv_qp_type qp_type,
		   uint32_t *id);
/* @events_reported, here and below, may be NULL. It receives the number of events read. */
int kcma_destroy_id(int fd, uint32_t id, uint32_t *events_reported);
/* Moves @id, with its unread events, from @old_fd to @fd. */
int kcma_migrate_id(int fd, uint32_t id, int old_fd, uint32_t *events_reported);
int kcma_set_option(int fd, uint32_t id, int level, int name, const void *value, size_t size);

/* Addresses and routes. The _ip forms take IPv4 and IPv6; the others take AF_IB too. */

int kcma_bind(int fd, uint32_t id, const struct sockaddr *addr);
int kcma_bind_ip(int fd, uint32_t id, const struct sockaddr *addr);
/* @src may be NULL. Ends in ADDR_RESOLVED or ADDR_ERROR. */
int kcma_resolve_addr(int fd, uint32_t id, const struct sockaddr *src, const struct sockaddr *dst,
		      uint32_t timeout_ms);
int kcma_resolve_ip(int fd, uint32_t id, const struct sockaddr *src, const struct sockaddr *dst,
		    uint32_t timeout_ms);
/* Ends in ROUTE_RESOLVED or ROUTE_ERROR. */
int kcma_resolve_route(int fd, uint32_t id, uint32_t timeout_ms);
/*
 * Asks the subnet administrator for a service by @service_id, @name or both; pass 0 or NULL for
 * the one not used. Ends in KCMA_EVENT_ADDRINFO_RESOLVED or KCMA_EVENT_ADDRINFO_ERROR.
 */
int kcma_resolve_ib_service(int fd, uint32_t id, uint64_t service_id, const char *name);
/* @what is UCMA_QUERY_ADDR, UCMA_QUERY_PATH, UCMA_QUERY_GID or KCMA_QUERY_IB_SERVICE. */
int kcma_query(int fd, uint32_t id, uint32_t what, void *reply, size_t size);
int kcma_query_route(int fd, uint32_t id, struct ucma_abi_query_route_resp *reply);

/* Connections. The Q_Key of a datagram id goes in the "reserved" field of @param. */

int kcma_listen(int fd, uint32_t id, uint32_t backlog);
/* @ece may be NULL. The library sets "valid" in its copy of @param. */
int kcma_connect(int fd, uint32_t id, const struct ucma_abi_conn_param *param,
		 const struct ucma_abi_ece *ece);
/* With @param, accepts a request and gives the id @uid. With NULL, answers CONNECT_RESPONSE. */
int kcma_accept(int fd, uint32_t id, uint64_t uid, const struct ucma_abi_conn_param *param,
		const struct ucma_abi_ece *ece);
/* @reason is 0 or 28 (consumer defined), or 35 (vendor option not supported). */
int kcma_reject(int fd, uint32_t id, uint8_t reason, const void *data, uint8_t size);
int kcma_disconnect(int fd, uint32_t id);
int kcma_notify(int fd, uint32_t id, enum ibv_event_type event);
/* Fetches the attributes that take the id's queue pair to @state. */
int kcma_init_qp_attr(int fd, uint32_t id, enum ibv_qp_state state, struct ib_uverbs_qp_attr *attr);

/* Multicast. Events of the group carry @uid and the handle stored in @group. */

int kcma_join_mcast(int fd, uint32_t id, uint64_t uid, const struct sockaddr *addr,
		    enum rdma_cm_mc_join_flags flags, uint32_t *group);
int kcma_join_ip_mcast(int fd, uint32_t id, uint64_t uid, const struct sockaddr *addr,
		       uint32_t *group);
int kcma_leave_mcast(int fd, uint32_t group, uint32_t *events_reported);

/* Events */

/* Waits for one event, or returns -EAGAIN if @fd is non-blocking. */
int kcma_get_event(int fd, struct ucma_abi_event_resp *event);
/* Queues KCMA_EVENT_USER or _INTERNAL on @id, with @arg in the first 8 bytes of "param". */
int kcma_write_cm_event(int fd, uint32_t id, uint32_t event, int status, uint64_t arg);
/* "ESTABLISHED" and so on; "UNKNOWN" for a number that is not an event. */
const char *kcma_event_name(uint32_t event);

/* kcma's additions. On the stock modules each returns -ENOSYS and changes nothing. */

/*
 * Waits like kcma_get_event(), then reads up to @count events in one call. Returns how many.
 * The batch ends before any id's second event, so an event's id may be destroyed and its uid
 * freed on the spot. Only -EAGAIN says that the queue is empty.
 */
int kcma_read_events(int fd, struct ucma_abi_event_resp *events, unsigned int count);
/*
 * Override net.rdma_cm.connect_timeout_ms and net.rdma_cm.connect_retries for one id. The
 * time-out bounds each connect, accept and disconnect from its call on, and a listener's requests
 * inherit it. Both give -EALREADY if they come too late, and -EOPNOTSUPP on iWARP.
 */
int kcma_set_connect_timeout(int fd, uint32_t id, uint32_t ms);
int kcma_set_connect_retries(int fd, uint32_t id, uint32_t retries);
/*
 * Gives a request its uid before the accept, so that REJECTED tells if its client leaves.
 * -ECONNRESET says that it has left already.
 */
int kcma_set_uid(int fd, uint32_t id, uint64_t uid);
/* The kernel's handle for an id that librdmacm made, to be used with cm_id->channel->fd. */
int kcma_handle_of(struct rdma_cm_id *cm_id, uint32_t *id);

/* C++ compilers remark that the function has the name of the structure, as stat() has. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wshadow"
/* Fetches the cause of the id's latest call or event: KCMA_REASON_NONE if that did not fail. */
int kcma_why(int fd, uint32_t id, struct kcma_why *why);
#pragma GCC diagnostic pop

/* The names used in /proc/net/rdma_cm, such as "no_listener"; "unknown" if there is none. */
const char *kcma_reason_name(uint32_t reason);
const char *kcma_step_name(uint32_t step);
/* A sentence each: what a reason means, and what to check next. */
const char *kcma_reason_text(uint32_t reason);
const char *kcma_reason_advice(uint32_t reason);

/* Bridges to libibverbs. They work on the stock modules too. */

/* Returns what ibv_get_device_index() does for the id's device; -ENODEV if it has none yet. */
int kcma_device_index(int fd, uint32_t id);
/* Opens a new context of the id's device. Close it with ibv_close_device(). */
int kcma_open_verbs(int fd, uint32_t id, struct ibv_context **verbs);
/* Applies kcma_init_qp_attr()'s answer to @qp. */
int kcma_modify_qp(int fd, uint32_t id, struct ibv_qp *qp, enum ibv_qp_state state);
/*
 * Takes a connection's @qp from RESET or INIT to RTS. A server passes the @param that it will
 * accept with, whose read depths the QP gets. A client passes NULL, after CONNECT_RESPONSE.
 */
int kcma_activate_qp(int fd, uint32_t id, struct ibv_qp *qp,
		     const struct ucma_abi_conn_param *param);

#ifdef __cplusplus
}
#endif

#endif
