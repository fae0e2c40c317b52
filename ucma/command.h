/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _UCMA_COMMAND_H
#define _UCMA_COMMAND_H

#include "ucma.h"

/* One write(). */
struct ucma_call {
	struct file *filp;
	struct ucma_file *file;
	u16 out;			/* the size of the caller's reply buffer */
	struct ucma_context *ctx;	/* a reference, once looked up */
	bool locked;
};

/* What ucma_acquire() demands of the context. The last two imply an id. */
enum ucma_needs {
	UCMA_ANY_CONTEXT	= 0,
	UCMA_NEEDS_ID		= BIT(0),	/* not closed by a device's removal */
	UCMA_NEEDS_DEVICE	= BIT(1),
	UCMA_RAISES_EVENT	= BIT(2),
};

ssize_t ucma_command(struct file *filp, const char __user *buf, size_t len);

/* call.c */
int ucma_refuse(struct ucma_call *call, enum kcma_reason reason, int err);
int ucma_find(struct ucma_call *call, u32 handle);
int ucma_lock(struct ucma_call *call, struct ucma_file *owner, unsigned int needs);
int ucma_acquire(struct ucma_call *call, u32 handle, unsigned int needs);
void ucma_unlock(struct ucma_call *call);
int ucma_reply(struct ucma_call *call, u64 to, const void *reply, size_t size);
int ucma_reply_u32(struct ucma_call *call, u64 to, u32 value);

static inline int ucma_bad_argument(struct ucma_call *call)
{
	return ucma_refuse(call, KCMA_REASON_BAD_ARGUMENT, -EINVAL);
}

/* cmd_lifecycle.c */
int ucma_create_id(struct ucma_call *call, const struct rdma_ucm_create_id *cmd);
int ucma_destroy_id(struct ucma_call *call, const struct rdma_ucm_destroy_id *cmd);
int ucma_migrate_id(struct ucma_call *call, const struct rdma_ucm_migrate_id *cmd);

/* cmd_event.c */
int ucma_get_event(struct ucma_call *call, const struct rdma_ucm_get_event *cmd);
int ucma_write_cm_event(struct ucma_call *call, const struct kcma_cmd_write_cm_event *cmd);

/* cmd_address.c */
int ucma_bind_ip(struct ucma_call *call, struct rdma_ucm_bind_ip *cmd);
int ucma_bind(struct ucma_call *call, struct rdma_ucm_bind *cmd);
int ucma_resolve_ip(struct ucma_call *call, struct rdma_ucm_resolve_ip *cmd);
int ucma_resolve_addr(struct ucma_call *call, struct rdma_ucm_resolve_addr *cmd);
int ucma_resolve_route(struct ucma_call *call, const struct rdma_ucm_resolve_route *cmd);
int ucma_resolve_ib_service(struct ucma_call *call, const struct kcma_cmd_resolve_ib_service *cmd);

/* cmd_connect.c */
int ucma_listen(struct ucma_call *call, const struct rdma_ucm_listen *cmd);
int ucma_connect(struct ucma_call *call, struct rdma_ucm_connect *cmd);
int ucma_accept(struct ucma_call *call, struct rdma_ucm_accept *cmd);
int ucma_reject(struct ucma_call *call, const struct rdma_ucm_reject *cmd);
int ucma_disconnect(struct ucma_call *call, const struct rdma_ucm_disconnect *cmd);
int ucma_notify(struct ucma_call *call, const struct rdma_ucm_notify *cmd);
int ucma_init_qp_attr(struct ucma_call *call, const struct rdma_ucm_init_qp_attr *cmd);

/* cmd_query.c */
int ucma_query_route(struct ucma_call *call, const struct rdma_ucm_query *cmd);
int ucma_query(struct ucma_call *call, const struct rdma_ucm_query *cmd);

/* cmd_option.c */
int ucma_set_option(struct ucma_call *call, const struct rdma_ucm_set_option *cmd);

/* cmd_mcast.c */
int ucma_join_ip_mcast(struct ucma_call *call, struct rdma_ucm_join_ip_mcast *cmd);
int ucma_join_mcast(struct ucma_call *call, struct rdma_ucm_join_mcast *cmd);
int ucma_leave_mcast(struct ucma_call *call, const struct rdma_ucm_destroy_id *cmd);

#endif /* _UCMA_COMMAND_H */
