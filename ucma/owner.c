// SPDX-License-Identifier: GPL-2.0
/* Which file a context belongs to. Its unread events go wherever it goes. */
#include <kcma/compat.h>

#include "ucma.h"

void ucma_owner_adopt_locked(struct ucma_file *file, struct ucma_context *ctx)
{
	lockdep_assert_held(&file->lock);
	list_add_tail(&ctx->link, &file->contexts);
	ctx->last_read = file->reads;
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

/*
 * Takes the context off its file and its events into @events, and returns how many
 * were read. There may be a million, so the lock can be dropped on the way. The newest
 * go first: a reader that gets in then finds the rest in their order.
 */
static u32 ucma_owner_detach(struct ucma_context *ctx, struct list_head *events)
{
	struct ucma_file *file = ctx->file;
	struct ucma_event *event;

	lockdep_assert_held(&ctx->mutex);
	spin_lock(&file->lock);
	while (!list_empty(&ctx->events)) {
		event = list_last_entry(&ctx->events, struct ucma_event, context_link);
		ucma_queue_unlink(file, event);
		list_move(&event->context_link, events);
		cond_resched_lock(&file->lock);
	}
	list_del(&ctx->link);
	spin_unlock(&file->lock);
	return ctx->events_reported;
}

/* For a context that has no id any more. Its unread events move to @events. */
void ucma_owner_evict(struct ucma_context *ctx, struct list_head *events)
{
	if (!ctx->file)
		return;
	ucma_owner_detach(ctx, events);
	WRITE_ONCE(ctx->file, NULL);
}
EXPORT_SYMBOL_IF_KUNIT(ucma_owner_evict);

/* The caller holds the handler lock, so no event can slip in between. */
u32 ucma_owner_move(struct ucma_context *ctx, struct ucma_file *to)
{
	LIST_HEAD(events);
	u32 reported = ucma_owner_detach(ctx, &events);
	bool has_events = !list_empty(&events);
	struct ucma_event *event, *next;

	if (ctx->cm_id)
		kcma_assert_handler_locked(ctx->cm_id);
	spin_lock(&to->lock);
	ucma_owner_adopt_locked(to, ctx);
	list_for_each_entry_safe(event, next, &events, context_link) {
		ucma_queue_link(to, event);
		list_move_tail(&event->context_link, &ctx->events);
		cond_resched_lock(&to->lock);
	}
	spin_unlock(&to->lock);

	if (has_events)
		ucma_queue_wake(to);
	return reported;
}
EXPORT_SYMBOL_IF_KUNIT(ucma_owner_move);
