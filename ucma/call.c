// SPDX-License-Identifier: GPL-2.0
/* What every command does: find and lock its context, refuse, reply. */
#include <linux/uaccess.h>

#include "command.h"

/* For our own refusals; rdma_cm records those that it makes. */
int ucma_refuse(struct ucma_call *call, enum kcma_reason reason, int err)
{
	kcma_record_failure(call->locked ? call->ctx->cm_id : NULL, KCMA_STEP_COMMAND, reason, err);
	return err;
}

int ucma_find(struct ucma_call *call, u32 handle)
{
	struct ucma_context *ctx = ucma_context_get(call->file, handle);

	if (IS_ERR(ctx))
		return ucma_refuse(call, KCMA_REASON_BAD_HANDLE, PTR_ERR(ctx));
	call->ctx = ctx;
	return 0;
}

/* The context stays locked until the reply, or else until the command returns. */
int ucma_lock(struct ucma_call *call, struct ucma_file *owner, unsigned int needs)
{
	struct ucma_context *ctx = call->ctx;
	int err = ucma_context_lock(ctx, owner);

	if (err)
		return ucma_refuse(call, KCMA_REASON_BAD_HANDLE, err);
	call->locked = true;

	if (needs && !ctx->cm_id)
		return ucma_refuse(call, KCMA_REASON_DEVICE_REMOVED, -ENXIO);
	if ((needs & UCMA_NEEDS_DEVICE) && !READ_ONCE(ctx->cm_id->device))
		return ucma_refuse(call, KCMA_REASON_WRONG_STATE, -EINVAL);
	if ((needs & UCMA_RAISES_EVENT) && ucma_queue_is_full(owner))
		return ucma_refuse(call, KCMA_REASON_EVENT_LIMIT, -ENOBUFS);
	return 0;
}

int ucma_acquire(struct ucma_call *call, u32 handle, unsigned int needs)
{
	return ucma_find(call, handle) ?: ucma_lock(call, call->file, needs);
}

void ucma_unlock(struct ucma_call *call)
{
	if (call->locked)
		mutex_unlock(&call->ctx->mutex);
	call->locked = false;
}

/* Unlocks first, because the caller decides how long its pages take to arrive. */
int ucma_reply(struct ucma_call *call, u64 to, const void *reply, size_t size)
{
	ucma_unlock(call);
	if (copy_to_user(u64_to_user_ptr(to), reply, size))
		return ucma_refuse(call, KCMA_REASON_BAD_POINTER, -EFAULT);
	return 0;
}

/* For the replies that are a handle or a count and nothing else. */
int ucma_reply_u32(struct ucma_call *call, u64 to, u32 value)
{
	ucma_unlock(call);
	if (put_user(value, (u32 __user *)u64_to_user_ptr(to)))
		return ucma_refuse(call, KCMA_REASON_BAD_POINTER, -EFAULT);
	return 0;
}
