// SPDX-License-Identifier: GPL-2.0
/* Which file a context belongs to. Its unread events go wherever it goes. */
#include <kcma/compat.h>

#include "ucma.h"

void ucma_owner_adopt_locked(struct ucma_file *file, struct ucma_context *ctx)
{
	lockdep_assert_held(&file->lock);
	list_add_tail(&ctx->link, &file->contexts);
	/* Pairs with ucma_context_get(): the context is complete before it is usable. */
	smp_store_release(&ctx->file, file);
}

/* Makes a new context's handle usable. */
void ucma_owner_adopt(struct ucma_file *file, struct ucma_context *ctx)
{
	spin_lock(&file->lock);
	ucma_owner_adopt_locked(file, ctx);
	spin_unlock(&file->lock);
}
EXPORT_SYMBOL_IF_KUNIT(ucma_owner_adopt);

/* Takes the context and its events off its file, and returns how many were read. */
static u32 ucma_owner_detach(struct ucma_context *ctx)
{
	struct ucma_file *file = ctx->file;
	struct ucma_event *event;

	lockdep_assert_held(&ctx->mutex);
	spin_lock(&file->lock);
	list_for_each_entry(event, &ctx->events, context_link)
		ucma_queue_unlink(file, event);
	list_del(&ctx->link);
	spin_unlock(&file->lock);
	return ctx->events_reported;
}

/* For a context that has no id any more. Its unread events move to @events. */
void ucma_owner_evict(struct ucma_context *ctx, struct list_head *events)
{
	if (!ctx->file)
		return;
	ucma_owner_detach(ctx);
	list_splice_init(&ctx->events, events);
	WRITE_ONCE(ctx->file, NULL);
}
EXPORT_SYMBOL_IF_KUNIT(ucma_owner_evict);

/* The caller holds the handler lock, so no event can slip in between. */
u32 ucma_owner_move(struct ucma_context *ctx, struct ucma_file *to)
{
	u32 reported = ucma_owner_detach(ctx);
	bool has_events = !list_empty(&ctx->events);
	struct ucma_event *event;

	if (ctx->cm_id)
		kcma_assert_handler_locked(ctx->cm_id);
	spin_lock(&to->lock);
	list_for_each_entry(event, &ctx->events, context_link)
		ucma_queue_link(to, event);
	ucma_owner_adopt_locked(to, ctx);
	spin_unlock(&to->lock);

	if (has_events)
		ucma_queue_wake(to);
	return reported;
}
EXPORT_SYMBOL_IF_KUNIT(ucma_owner_move);
