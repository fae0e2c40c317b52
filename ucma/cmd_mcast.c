// SPDX-License-Identifier: GPL-2.0
/* Commands that join and leave multicast groups. */
#include "command.h"

/* Returns how many of the group's events were read. */
static u32 ucma_leave(struct ucma_group *group)
{
	u32 reported;

	if (group->context->cm_id)
		kcma_leave_multicast(group->membership);
	reported = ucma_queue_drop_group(group);
	ucma_group_free(group);
	return reported;
}

/* The reply was sent without the lock, so the group may be gone already. */
static void ucma_undo_join(struct ucma_call *call, u32 handle)
{
	struct ucma_group *group;

	if (ucma_context_lock(call->ctx, call->file))
		return;
	call->locked = true;
	group = ucma_group_find(call->ctx, handle);
	if (group)
		ucma_leave(group);
}

static int ucma_join(struct ucma_call *call, u32 handle, void *addr, u8 join_state, u64 cookie,
		     u64 response)
{
	int err = ucma_acquire(call, handle, UCMA_NEEDS_DEVICE | UCMA_RAISES_EVENT);
	struct ucma_group *group;
	u32 group_handle;

	if (err)
		return err;
	group = ucma_group_alloc(call->ctx, cookie);
	err = PTR_ERR_OR_ZERO(group);
	if (err)
		return ucma_refuse(call, ucma_context_alloc_reason(err), err);

	err = kcma_join_multicast(call->ctx->cm_id, addr, join_state, group, &group->membership);
	if (err) {
		ucma_group_free(group);
		return err;
	}

	group_handle = group->handle;
	err = ucma_reply_u32(call, response, group_handle);
	if (err)
		ucma_undo_join(call, group_handle);
	return err;
}

int ucma_join_ip_mcast(struct ucma_call *call, struct rdma_ucm_join_ip_mcast *cmd)
{
	if (!rdma_addr_size_in6(&cmd->addr))
		return ucma_bad_argument(call);
	if (call->out < sizeof(struct rdma_ucm_create_id_resp))
		return ucma_refuse(call, KCMA_REASON_BAD_COMMAND, -ENOSPC);
	return ucma_join(call, cmd->id, &cmd->addr, BIT(FULLMEMBER_JOIN), cmd->uid, cmd->response);
}

int ucma_join_mcast(struct ucma_call *call, struct rdma_ucm_join_mcast *cmd)
{
	bool send_only = cmd->join_flags == RDMA_MC_JOIN_FLAG_SENDONLY_FULLMEMBER;

	if (!cmd->addr_size || cmd->addr_size != rdma_addr_size_kss(&cmd->addr) ||
	    cmd->join_flags >= RDMA_MC_JOIN_FLAG_RESERVED)
		return ucma_bad_argument(call);
	return ucma_join(call, cmd->id, &cmd->addr,
			 BIT(send_only ? SENDONLY_FULLMEMBER_JOIN : FULLMEMBER_JOIN), cmd->uid,
			 cmd->response);
}

int ucma_leave_mcast(struct ucma_call *call, const struct rdma_ucm_destroy_id *cmd)
{
	struct ucma_context *ctx = ucma_group_get_context(call->file, cmd->id);
	struct ucma_group *group;
	int err;

	if (IS_ERR(ctx))
		return ucma_refuse(call, KCMA_REASON_BAD_HANDLE, PTR_ERR(ctx));
	call->ctx = ctx;
	err = ucma_lock(call, call->file, UCMA_NEEDS_ID);
	if (err)
		return err;

	group = ucma_group_find(call->ctx, cmd->id);
	if (!group)
		return ucma_refuse(call, KCMA_REASON_BAD_HANDLE, -ENOENT);
	return ucma_reply_u32(call, cmd->response, ucma_leave(group));
}
