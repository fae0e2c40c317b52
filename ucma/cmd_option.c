// SPDX-License-Identifier: GPL-2.0
/* The SET_OPTION command. */
#include <linux/slab.h>
#include <linux/string.h>
#include <rdma/rdma_cm_ib.h>

#include "command.h"

#define UCMA_USABLE_PATH (IB_PATH_GMP | IB_PATH_PRIMARY | IB_PATH_BIDIRECTIONAL)

static int ucma_unknown_option(struct ucma_call *call)
{
	return ucma_refuse(call, KCMA_REASON_NOT_SUPPORTED, -ENOSYS);
}

static int ucma_set_id_option(struct ucma_call *call, u32 name, const void *value, u32 size)
{
	struct rdma_cm_id *cm_id = call->ctx->cm_id;
	bool is_byte = name == RDMA_OPTION_ID_TOS || name == RDMA_OPTION_ID_ACK_TIMEOUT;

	if (name > RDMA_OPTION_ID_ACK_TIMEOUT)
		return ucma_unknown_option(call);
	if (size != (is_byte ? sizeof(u8) : sizeof(int)))
		return ucma_bad_argument(call);

	switch (name) {
	case RDMA_OPTION_ID_REUSEADDR:
		return rdma_set_reuseaddr(cm_id, !!*(const int *)value);
	case RDMA_OPTION_ID_AFONLY:
		return rdma_set_afonly(cm_id, !!*(const int *)value);
	case RDMA_OPTION_ID_ACK_TIMEOUT:
		return rdma_set_ack_timeout(cm_id, *(const u8 *)value);
	}
	rdma_set_service_type(cm_id, *(const u8 *)value);
	return 0;
}

static int ucma_apply_path(struct ucma_call *call, struct ib_path_rec_data *record)
{
	struct ucma_context *ctx = call->ctx;
	struct sa_path_rec ib = {}, path;
	int err;

	ib_sa_unpack_path(record->path_rec, &ib);
	path = ib;
	if (rdma_cap_opa_ah(ctx->cm_id->device, ctx->cm_id->port_num))
		sa_convert_path_ib_to_opa(&path, &ib);

	/* librdmacm waits for the event that resolving the route would have raised. */
	rdma_lock_handler(ctx->cm_id);
	err = rdma_set_ib_path(ctx->cm_id, &path);
	if (!err)
		ucma_handler(ctx->cm_id,
			     &(struct rdma_cm_event){ .event = RDMA_CM_EVENT_ROUTE_RESOLVED });
	rdma_unlock_handler(ctx->cm_id);
	return err;
}

static int ucma_set_path(struct ucma_call *call, struct ib_path_rec_data *records, u32 size)
{
	u32 i;

	if (size % sizeof(*records))
		return ucma_bad_argument(call);
	for (i = 0; i < size / sizeof(*records); i++)
		if (records[i].flags == UCMA_USABLE_PATH)
			return ucma_apply_path(call, &records[i]);
	return ucma_bad_argument(call);
}

/* The lock holds events back, so the client's leaving is either told here or queued. */
static int ucma_set_cookie(struct ucma_context *ctx, u64 cookie)
{
	bool missed;

	rdma_lock_handler(ctx->cm_id);
	missed = !ctx->cookie && kcma_has_failed(ctx->cm_id);
	ctx->cookie = cookie;
	rdma_unlock_handler(ctx->cm_id);
	return missed ? -ECONNRESET : 0;
}

static int ucma_set_own_option(struct ucma_call *call, const struct rdma_ucm_set_option *cmd,
			       const void *value)
{
	if (cmd->optlen != (cmd->optname == KCMA_OPTION_UID ? sizeof(u64) : sizeof(u32)))
		return ucma_bad_argument(call);
	if (cmd->optname == KCMA_OPTION_UID)
		return ucma_set_cookie(call->ctx, *(const u64 *)value);
	if (cmd->optname == KCMA_OPTION_HANDLE)
		return ucma_reply_u32(call, cmd->optval, call->ctx->handle);
	return kcma_set_option(call->ctx->cm_id, cmd->optname, *(const u32 *)value);
}

static int ucma_apply_option(struct ucma_call *call, const struct rdma_ucm_set_option *cmd,
			     void *value)
{
	bool is_path = cmd->level == RDMA_OPTION_IB && cmd->optname == RDMA_OPTION_IB_PATH;
	unsigned int needs = is_path ? UCMA_NEEDS_DEVICE | UCMA_RAISES_EVENT : UCMA_NEEDS_ID;
	int err;

	/* A program needs the handle to ask why its device has gone. */
	if (cmd->level == KCMA_OPTION_LEVEL && cmd->optname == KCMA_OPTION_HANDLE)
		needs = UCMA_ANY_CONTEXT;
	err = ucma_lock(call, call->file, needs);
	if (err)
		return err;
	if (is_path)
		return ucma_set_path(call, value, cmd->optlen);
	if (cmd->level == RDMA_OPTION_ID)
		return ucma_set_id_option(call, cmd->optname, value, cmd->optlen);
	if (cmd->level != KCMA_OPTION_LEVEL)
		return ucma_unknown_option(call);
	return ucma_set_own_option(call, cmd, value);
}

int ucma_set_option(struct ucma_call *call, const struct rdma_ucm_set_option *cmd)
{
	void *value;
	int err;

	if (cmd->optlen > KMALLOC_MAX_SIZE)
		return ucma_bad_argument(call);
	err = ucma_find(call, cmd->id);
	if (err)
		return err;

	value = memdup_user(u64_to_user_ptr(cmd->optval), cmd->optlen);
	err = PTR_ERR_OR_ZERO(value);
	if (err)
		return ucma_refuse(call, err == -ENOMEM ? KCMA_REASON_NO_MEMORY :
							  KCMA_REASON_BAD_POINTER, err);

	err = ucma_apply_option(call, cmd, value);
	kfree(value);
	return err;
}
