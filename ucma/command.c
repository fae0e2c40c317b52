// SPDX-License-Identifier: GPL-2.0
/* The framing of a write(), and the table of commands. */
#include <linux/nospec.h>
#include <linux/uaccess.h>
#include <rdma/ib.h>

#include "command.h"

struct ucma_command {
	int (*run)(struct ucma_call *call);
	u16 size;		/* of the body */
	/*
	 * Set if the body has grown, to its first size. Only then does the header's
	 * length count: old libraries declare some other bodies too short.
	 */
	u16 old_size;
	u16 min_out;
};

#define BODY(member)	.size = sizeof_field(union ucma_body, member)
#define GREW(member)	BODY(member), .old_size = offsetofend(struct rdma_ucm_##member, reserved)
#define REPLY(type)	.min_out = sizeof(struct type)
#define REPLY_UP_TO(type, member) .min_out = offsetof(struct type, member)
#define CMD(name)	RDMA_USER_CM_CMD_##name

static const struct ucma_command ucma_commands[] = {
	[CMD(CREATE_ID)]     = { ucma_create_id, BODY(create_id), REPLY(rdma_ucm_create_id_resp) },
	[CMD(DESTROY_ID)]    = { ucma_destroy_id, BODY(destroy_id),
				 REPLY(rdma_ucm_destroy_id_resp) },
	[CMD(BIND_IP)]       = { ucma_bind_ip, BODY(bind_ip) },
	[CMD(RESOLVE_IP)]    = { ucma_resolve_ip, BODY(resolve_ip) },
	[CMD(RESOLVE_ROUTE)] = { ucma_resolve_route, BODY(resolve_route) },
	[CMD(QUERY_ROUTE)]   = { ucma_query_route, BODY(query),
				 REPLY_UP_TO(rdma_ucm_query_route_resp, ibdev_index) },
	[CMD(CONNECT)]       = { ucma_connect, GREW(connect) },
	[CMD(LISTEN)]        = { ucma_listen, BODY(listen) },
	[CMD(ACCEPT)]        = { ucma_accept, GREW(accept) },
	[CMD(REJECT)]        = { ucma_reject, BODY(reject) },
	[CMD(DISCONNECT)]    = { ucma_disconnect, BODY(disconnect) },
	[CMD(INIT_QP_ATTR)]  = { ucma_init_qp_attr, BODY(init_qp_attr), REPLY(ib_uverbs_qp_attr) },
	[CMD(GET_EVENT)]     = { ucma_get_event, BODY(get_event),
				 REPLY_UP_TO(rdma_ucm_event_resp, reserved) },
	[CMD(SET_OPTION)]    = { ucma_set_option, BODY(set_option) },
	[CMD(NOTIFY)]        = { ucma_notify, BODY(notify) },
	[CMD(JOIN_IP_MCAST)] = { ucma_join_ip_mcast, BODY(join_ip_mcast) },
	[CMD(LEAVE_MCAST)]   = { ucma_leave_mcast, BODY(destroy_id),
				 REPLY(rdma_ucm_destroy_id_resp) },
	[CMD(MIGRATE_ID)]    = { ucma_migrate_id, BODY(migrate_id) },
	[CMD(QUERY)]         = { ucma_query, BODY(query) },
	[CMD(BIND)]          = { ucma_bind, BODY(bind) },
	[CMD(RESOLVE_ADDR)]  = { ucma_resolve_addr, BODY(resolve_addr) },
	[CMD(JOIN_MCAST)]    = { ucma_join_mcast, BODY(join_mcast),
				 REPLY(rdma_ucm_create_id_resp) },
	[KCMA_CMD_RESOLVE_IB_SERVICE]	= { ucma_resolve_ib_service, BODY(resolve_ib_service) },
	[KCMA_CMD_WRITE_CM_EVENT]	= { ucma_write_cm_event, BODY(write_cm_event) },
};

static_assert(sizeof(struct kcma_cmd_resolve_ib_service) == 88);
static_assert(sizeof(struct kcma_cmd_write_cm_event) == 320);

static const struct ucma_command *ucma_parse(struct ucma_call *call, const char __user *buf,
					     size_t len)
{
	const struct ucma_command *command;
	struct rdma_ucm_cmd_hdr header;
	size_t size;

	/* A command holds pointers, so a privileged program must not be tricked into one. */
	if (!ib_safe_file_access(call->filp))
		return ERR_PTR(-EACCES);
	if (len < sizeof(header))
		return ERR_PTR(-EINVAL);
	if (copy_from_user(&header, buf, sizeof(header)))
		return ERR_PTR(-EFAULT);
	if (header.cmd >= ARRAY_SIZE(ucma_commands) || header.in + sizeof(header) > len)
		return ERR_PTR(-EINVAL);

	command = &ucma_commands[array_index_nospec(header.cmd, ARRAY_SIZE(ucma_commands))];
	if (!command->run)
		return ERR_PTR(-ENOSYS);
	if (header.out < command->min_out)
		return ERR_PTR(-ENOSPC);
	if (header.in < command->old_size)
		return ERR_PTR(-EINVAL);

	size = command->old_size ? min(header.in, command->size) : command->size;
	/* What an old body leaves out stays zero. */
	if (copy_from_user(&call->body, buf + sizeof(header), size))
		return ERR_PTR(-EFAULT);
	call->out = header.out;
	return command;
}

static enum kcma_reason ucma_parse_reason(int err)
{
	if (err == -EACCES)
		return KCMA_REASON_WRONG_CREDENTIALS;
	return err == -EFAULT ? KCMA_REASON_BAD_POINTER : KCMA_REASON_BAD_COMMAND;
}

ssize_t ucma_command(struct file *filp, const char __user *buf, size_t len)
{
	struct ucma_call call = { .filp = filp, .file = filp->private_data };
	const struct ucma_command *command;
	int err;

	command = ucma_parse(&call, buf, len);
	if (IS_ERR(command))
		return ucma_refuse(&call, ucma_parse_reason(PTR_ERR(command)), PTR_ERR(command));

	err = command->run(&call);
	ucma_unlock(&call);
	if (call.ctx)
		ucma_context_put(call.ctx);
	return err ?: len;
}
