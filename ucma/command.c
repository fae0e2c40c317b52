// SPDX-License-Identifier: GPL-2.0
/* The framing of a write(), and the table of commands. */
#include <linux/nospec.h>
#include <linux/uaccess.h>
#include <rdma/ib.h>

#include "command.h"

struct ucma_command {
	int (*run)(struct ucma_call *call, const void __user *from, size_t declared);
	u16 min_in;
	u16 min_out;
};

/*
 * Defines ucma_run_<name>(), which gives ucma_<name>() its body. With a type for each,
 * a small command does not pay for clearing the largest. What an old body leaves out
 * stays zero.
 */
#define __DEFINE_COMMAND(name, type, size)							\
static int ucma_run_##name(struct ucma_call *call, const void __user *from, size_t declared)	\
{												\
	struct type body = {};									\
												\
	if (copy_from_user(&body, from, size))							\
		return ucma_refuse(call, KCMA_REASON_BAD_POINTER, -EFAULT);			\
	return ucma_##name(call, &body);							\
}

/* The header's length counts only if the body has grown: old libraries declare others too short. */
#define DEFINE_COMMAND(name, type)	 __DEFINE_COMMAND(name, type, sizeof(body))
#define DEFINE_GROWN_COMMAND(name, type) __DEFINE_COMMAND(name, type, min(declared, sizeof(body)))

DEFINE_COMMAND(create_id, rdma_ucm_create_id)
DEFINE_COMMAND(destroy_id, rdma_ucm_destroy_id)
DEFINE_COMMAND(migrate_id, rdma_ucm_migrate_id)
DEFINE_COMMAND(get_event, rdma_ucm_get_event)
DEFINE_COMMAND(write_cm_event, kcma_cmd_write_cm_event)
DEFINE_COMMAND(bind_ip, rdma_ucm_bind_ip)
DEFINE_COMMAND(bind, rdma_ucm_bind)
DEFINE_COMMAND(resolve_ip, rdma_ucm_resolve_ip)
DEFINE_COMMAND(resolve_addr, rdma_ucm_resolve_addr)
DEFINE_COMMAND(resolve_route, rdma_ucm_resolve_route)
DEFINE_COMMAND(resolve_ib_service, kcma_cmd_resolve_ib_service)
DEFINE_COMMAND(listen, rdma_ucm_listen)
DEFINE_GROWN_COMMAND(connect, rdma_ucm_connect)
DEFINE_GROWN_COMMAND(accept, rdma_ucm_accept)
DEFINE_COMMAND(reject, rdma_ucm_reject)
DEFINE_COMMAND(disconnect, rdma_ucm_disconnect)
DEFINE_COMMAND(notify, rdma_ucm_notify)
DEFINE_COMMAND(init_qp_attr, rdma_ucm_init_qp_attr)
DEFINE_COMMAND(query_route, rdma_ucm_query)
DEFINE_COMMAND(query, rdma_ucm_query)
DEFINE_COMMAND(set_option, rdma_ucm_set_option)
DEFINE_COMMAND(join_ip_mcast, rdma_ucm_join_ip_mcast)
DEFINE_COMMAND(join_mcast, rdma_ucm_join_mcast)
DEFINE_COMMAND(leave_mcast, rdma_ucm_destroy_id)

#define FIRST_BODY(type)	.min_in = offsetofend(struct type, reserved)
#define REPLY(type)		.min_out = sizeof(struct type)
#define REPLY_UP_TO(type, member) .min_out = offsetof(struct type, member)
#define CMD(name)		RDMA_USER_CM_CMD_##name

static const struct ucma_command ucma_commands[] = {
	[CMD(CREATE_ID)]     = { ucma_run_create_id, REPLY(rdma_ucm_create_id_resp) },
	[CMD(DESTROY_ID)]    = { ucma_run_destroy_id, REPLY(rdma_ucm_destroy_id_resp) },
	[CMD(BIND_IP)]       = { ucma_run_bind_ip },
	[CMD(RESOLVE_IP)]    = { ucma_run_resolve_ip },
	[CMD(RESOLVE_ROUTE)] = { ucma_run_resolve_route },
	[CMD(QUERY_ROUTE)]   = { ucma_run_query_route,
				 REPLY_UP_TO(rdma_ucm_query_route_resp, ibdev_index) },
	[CMD(CONNECT)]       = { ucma_run_connect, FIRST_BODY(rdma_ucm_connect) },
	[CMD(LISTEN)]        = { ucma_run_listen },
	[CMD(ACCEPT)]        = { ucma_run_accept, FIRST_BODY(rdma_ucm_accept) },
	[CMD(REJECT)]        = { ucma_run_reject },
	[CMD(DISCONNECT)]    = { ucma_run_disconnect },
	[CMD(INIT_QP_ATTR)]  = { ucma_run_init_qp_attr, REPLY(ib_uverbs_qp_attr) },
	[CMD(GET_EVENT)]     = { ucma_run_get_event, REPLY_UP_TO(rdma_ucm_event_resp, reserved) },
	[CMD(SET_OPTION)]    = { ucma_run_set_option },
	[CMD(NOTIFY)]        = { ucma_run_notify },
	[CMD(JOIN_IP_MCAST)] = { ucma_run_join_ip_mcast },
	[CMD(LEAVE_MCAST)]   = { ucma_run_leave_mcast, REPLY(rdma_ucm_destroy_id_resp) },
	[CMD(MIGRATE_ID)]    = { ucma_run_migrate_id },
	[CMD(QUERY)]         = { ucma_run_query },
	[CMD(BIND)]          = { ucma_run_bind },
	[CMD(RESOLVE_ADDR)]  = { ucma_run_resolve_addr },
	[CMD(JOIN_MCAST)]    = { ucma_run_join_mcast, REPLY(rdma_ucm_create_id_resp) },
	[KCMA_CMD_RESOLVE_IB_SERVICE]	= { ucma_run_resolve_ib_service },
	[KCMA_CMD_WRITE_CM_EVENT]	= { ucma_run_write_cm_event },
};

static_assert(sizeof(struct kcma_cmd_resolve_ib_service) == 88);
static_assert(sizeof(struct kcma_cmd_write_cm_event) == 320);

static const struct ucma_command *ucma_parse(struct file *filp, const char __user *buf, size_t len,
					     struct rdma_ucm_cmd_hdr *header)
{
	const struct ucma_command *command;

	/* A command holds pointers, so a privileged program must not be tricked into one. */
	if (!ib_safe_file_access(filp))
		return ERR_PTR(-EACCES);
	if (len < sizeof(*header))
		return ERR_PTR(-EINVAL);
	if (copy_from_user(header, buf, sizeof(*header)))
		return ERR_PTR(-EFAULT);
	if (header->cmd >= ARRAY_SIZE(ucma_commands) || header->in + sizeof(*header) > len)
		return ERR_PTR(-EINVAL);

	command = &ucma_commands[array_index_nospec(header->cmd, ARRAY_SIZE(ucma_commands))];
	if (!command->run)
		return ERR_PTR(-ENOSYS);
	if (header->out < command->min_out)
		return ERR_PTR(-ENOSPC);
	if (header->in < command->min_in)
		return ERR_PTR(-EINVAL);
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
	struct rdma_ucm_cmd_hdr header;
	int err;

	command = ucma_parse(filp, buf, len, &header);
	if (IS_ERR(command))
		return ucma_refuse(&call, ucma_parse_reason(PTR_ERR(command)), PTR_ERR(command));

	call.out = header.out;
	err = command->run(&call, buf + sizeof(header), header.in);
	ucma_unlock(&call);
	if (call.ctx)
		ucma_context_put(call.ctx);
	return err ?: len;
}
