// SPDX-License-Identifier: GPL-2.0
/* Commands that take an event from the queue, or add one of the caller's own. */
#include "command.h"

int ucma_get_event(struct ucma_call *call, const struct rdma_ucm_get_event *cmd)
{
	ssize_t size = ucma_read_events(call->filp, u64_to_user_ptr(cmd->response),
					min_t(size_t, call->out, sizeof(struct rdma_ucm_event_resp)),
					1);

	if (size == -EFAULT)
		return ucma_refuse(call, KCMA_REASON_BAD_POINTER, -EFAULT);
	return min_t(ssize_t, size, 0);
}

int ucma_write_cm_event(struct ucma_call *call, const struct kcma_cmd_write_cm_event *cmd)
{
	struct ucma_event *event;
	int err;

	if (cmd->event != KCMA_EVENT_USER && cmd->event != KCMA_EVENT_INTERNAL)
		return ucma_bad_argument(call);
	err = ucma_acquire(call, cmd->id, UCMA_RAISES_EVENT);
	if (err)
		return err;
	if (!call->ctx->cookie)
		return ucma_refuse(call, KCMA_REASON_WRONG_STATE, -EINVAL);

	event = ucma_event_alloc(call->ctx, cmd->event, cmd->status, &cmd->arg, sizeof(cmd->arg),
				 GFP_KERNEL_ACCOUNT);
	if (!event)
		return ucma_refuse(call, KCMA_REASON_NO_MEMORY, -ENOMEM);
	ucma_queue_add(event);
	return 0;
}
