// SPDX-License-Identifier: GPL-2.0
/* An event as it waits in a queue, and as user space gets it. */
#include <kcma/compat.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "ucma.h"

/* Without @param, the caller fills in the @size bytes. */
struct ucma_event *ucma_event_alloc(struct ucma_context *ctx, u32 type, u32 status,
				    const void *param, size_t size, gfp_t gfp)
{
	struct ucma_event *event = kzalloc(struct_size(event, param, size), gfp);

	if (!event)
		return NULL;

	event->context = ctx;
	event->cookie = ctx->cookie;
	event->handle = ctx->handle;
	event->event = type;
	event->status = status;
	event->param_size = size;
	if (param)
		memcpy(event->param, param, size);
	return event;
}
EXPORT_SYMBOL_IF_KUNIT(ucma_event_alloc);

VISIBLE_IF_KUNIT void ucma_event_expand(const struct ucma_event *event,
					struct rdma_ucm_event_resp *resp)
{
	memset(resp, 0, sizeof(*resp));
	resp->uid = event->cookie;
	resp->id = event->handle;
	resp->event = event->event;
	resp->status = event->status;
	resp->ece = event->ece;
	memcpy(&resp->param, event->param, event->param_size);
}
EXPORT_SYMBOL_IF_KUNIT(ucma_event_expand);

/* Takes no fault, so it may be called under a spinlock. */
int ucma_event_copy_nofault(const struct ucma_event *event, void __user *to, size_t size)
{
	struct rdma_ucm_event_resp resp;

	ucma_event_expand(event, &resp);
	return copy_to_user_nofault(to, &resp, size);
}
