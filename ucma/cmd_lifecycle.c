// SPDX-License-Identifier: GPL-2.0
/* Commands that create, destroy and migrate an id. */
#include <kcma/compat.h>
#include <linux/file.h>

#include "command.h"

static int ucma_choose_qp_type(const struct rdma_ucm_create_id *cmd)
{
	switch (cmd->ps) {
	case RDMA_PS_TCP:
		return IB_QPT_RC;
	case RDMA_PS_UDP:
	case RDMA_PS_IPOIB:
		return IB_QPT_UD;
	case RDMA_PS_IB:
		return cmd->qp_type;
	}
	return -EINVAL;
}

int ucma_create_id(struct ucma_call *call, const struct rdma_ucm_create_id *cmd)
{
	int qp_type = ucma_choose_qp_type(cmd);
	struct ucma_context *ctx;
	struct rdma_cm_id *cm_id;
	int err;

	if (qp_type < 0)
		return ucma_bad_argument(call);

	ctx = ucma_context_alloc(call->file->user, cmd->uid);
	err = PTR_ERR_OR_ZERO(ctx);
	if (err) {
		kcma_record_failure(NULL, KCMA_STEP_CREATE, ucma_context_alloc_reason(err), err);
		return err;
	}

	cm_id = rdma_create_user_id(ucma_handler, ctx, cmd->ps, qp_type);
	err = PTR_ERR_OR_ZERO(cm_id);
	if (!err) {
		ucma_context_set_id(ctx, cm_id);
		err = ucma_reply_u32(call, cmd->response, ctx->handle);
	}
	if (err) {
		mutex_lock(&ctx->mutex);
		ucma_context_destroy(ctx);
		return err;
	}
	ucma_owner_adopt(call->file, ctx);
	return 0;
}

int ucma_destroy_id(struct ucma_call *call, const struct rdma_ucm_destroy_id *cmd)
{
	int err = ucma_acquire(call, cmd->id, UCMA_ANY_CONTEXT);

	if (err)
		return err;
	call->locked = false;
	return ucma_reply_u32(call, cmd->response, ucma_context_destroy(call->ctx));
}

static int ucma_migrate_from(struct ucma_call *call, struct ucma_file *from, u32 handle,
			     u32 *reported)
{
	struct ucma_context *ctx = ucma_context_get(from, handle);
	int err;

	if (IS_ERR(ctx))
		return ucma_refuse(call, KCMA_REASON_BAD_HANDLE, PTR_ERR(ctx));
	call->ctx = ctx;
	err = ucma_lock(call, from, UCMA_NEEDS_ID);
	if (err)
		return err;

	rdma_lock_handler(ctx->cm_id);
	*reported = ucma_owner_move(ctx, call->file);
	rdma_unlock_handler(ctx->cm_id);
	return 0;
}

/* We hold both files, so neither can be closed under the move. */
int ucma_migrate_id(struct ucma_call *call, const struct rdma_ucm_migrate_id *cmd)
{
	struct fd from = fdget(cmd->fd);
	u32 reported = 0;
	int err;

	if (!fd_file(from))
		return ucma_refuse(call, KCMA_REASON_BAD_HANDLE, -ENOENT);
	if (fd_file(from)->f_op == call->filp->f_op)
		err = ucma_migrate_from(call, fd_file(from)->private_data, cmd->id, &reported);
	else
		err = ucma_refuse(call, KCMA_REASON_BAD_HANDLE, -EINVAL);
	fdput(from);
	return err ?: ucma_reply_u32(call, cmd->response, reported);
}
