// SPDX-License-Identifier: GPL-2.0
/*
 * A file's queue of events. Each event is also on its context's list, so taking
 * one id's events out costs nothing for the others. librdmacm waits until as
 * many events have been acknowledged as we say were read, so the counts change
 * under the same lock as the lists.
 */
#include <kcma/compat.h>
#include <linux/poll.h>
#include <linux/sched/mm.h>
#include <linux/slab.h>

#include "ucma.h"

bool ucma_queue_is_full(const struct ucma_file *file)
{
	return READ_ONCE(file->event_count) >= READ_ONCE(ucma_max_events_per_file);
}

/*
 * Without @param, the caller fills in the @size bytes. The event is charged to
 * the cgroup that opened the file, whoever raises it.
 */
struct ucma_event *ucma_event_alloc(struct ucma_context *ctx, u32 type, u32 status,
				    const void *param, size_t size, gfp_t gfp)
{
	struct mem_cgroup *memcg = set_active_memcg(ctx->file->memcg);
	struct ucma_event *event;

	event = kzalloc(struct_size(event, param, size), gfp | __GFP_ACCOUNT);
	set_active_memcg(memcg);
	if (!event)
		return NULL;

	event->context = ctx;
	event->uid = ctx->uid;
	event->handle = ctx->handle;
	event->event = type;
	event->status = status;
	event->param_size = size;
	if (param)
		memcpy(event->param, param, size);
	return event;
}
EXPORT_SYMBOL_IF_KUNIT(ucma_event_alloc);

void ucma_event_expand(const struct ucma_event *event, struct rdma_ucm_event_resp *resp)
{
	memset(resp, 0, sizeof(*resp));
	resp->uid = event->uid;
	resp->id = event->handle;
	resp->event = event->event;
	resp->status = event->status;
	resp->ece = event->ece;
	memcpy(&resp->param, event->param, event->param_size);
}
EXPORT_SYMBOL_IF_KUNIT(ucma_event_expand);

static void ucma_queue_link(struct ucma_file *file, struct ucma_event *event)
{
	lockdep_assert_held(&file->lock);
	list_add_tail(&event->file_link, &file->events);
	WRITE_ONCE(file->event_count, file->event_count + 1);
}

static void ucma_queue_unlink(struct ucma_file *file, struct ucma_event *event)
{
	lockdep_assert_held(&file->lock);
	list_del(&event->file_link);
	WRITE_ONCE(file->event_count, file->event_count - 1);
}

/* The waiters put themselves on the queue before they look at the count. */
static void ucma_queue_wake(struct ucma_file *file)
{
	if (wq_has_sleeper(&file->readers))
		wake_up_interruptible_poll(&file->readers, EPOLLIN | EPOLLRDNORM);
}

/* The caller keeps the context's file still. */
void ucma_queue_add(struct ucma_event *event)
{
	struct ucma_context *ctx = event->context;
	struct ucma_file *file = ctx->file;

	spin_lock(&file->lock);
	ucma_queue_link(file, event);
	list_add_tail(&event->context_link, &ctx->events);
	if (event->child)
		atomic_inc(&ctx->unread_requests);
	spin_unlock(&file->lock);
	ucma_queue_wake(file);
}
EXPORT_SYMBOL_IF_KUNIT(ucma_queue_add);

static void ucma_queue_adopt_locked(struct ucma_file *file, struct ucma_context *ctx)
{
	lockdep_assert_held(&file->lock);
	list_add_tail(&ctx->link, &file->contexts);
	/* Pairs with ucma_context_get(): the context is complete before it is usable. */
	smp_store_release(&ctx->file, file);
}

/* Makes a new context's handle usable. */
void ucma_queue_adopt(struct ucma_file *file, struct ucma_context *ctx)
{
	spin_lock(&file->lock);
	ucma_queue_adopt_locked(file, ctx);
	spin_unlock(&file->lock);
}
EXPORT_SYMBOL_IF_KUNIT(ucma_queue_adopt);

/* User space has been given the event. The caller frees it. */
void ucma_queue_consume(struct ucma_file *file, struct ucma_event *event)
{
	ucma_queue_unlink(file, event);
	list_del(&event->context_link);
	event->context->events_reported++;
	if (event->group)
		event->group->events_reported++;
	if (event->child) {
		atomic_dec(&event->context->unread_requests);
		ucma_queue_adopt_locked(file, event->child);
	}
}
EXPORT_SYMBOL_IF_KUNIT(ucma_queue_consume);

/* Frees a group's unread events, and returns how many were read. */
u32 ucma_queue_drop_group(struct ucma_group *group)
{
	struct ucma_context *ctx = group->context;
	struct ucma_event *event, *next;
	u32 reported;

	lockdep_assert_held(&ctx->mutex);
	spin_lock(&ctx->file->lock);
	list_for_each_entry_safe(event, next, &ctx->events, context_link) {
		if (event->group != group)
			continue;
		ucma_queue_unlink(ctx->file, event);
		list_del(&event->context_link);
		kfree(event);
	}
	reported = group->events_reported;
	spin_unlock(&ctx->file->lock);
	return reported;
}
EXPORT_SYMBOL_IF_KUNIT(ucma_queue_drop_group);

/* Takes the context and its events off its file, and returns how many were read. */
static u32 ucma_queue_detach(struct ucma_context *ctx)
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
void ucma_queue_evict(struct ucma_context *ctx, struct list_head *events)
{
	if (!ctx->file)
		return;
	ucma_queue_detach(ctx);
	list_splice_init(&ctx->events, events);
	WRITE_ONCE(ctx->file, NULL);
}
EXPORT_SYMBOL_IF_KUNIT(ucma_queue_evict);

/* The caller holds the handler lock, so no event can slip in between. */
u32 ucma_queue_move(struct ucma_context *ctx, struct ucma_file *to)
{
	u32 reported = ucma_queue_detach(ctx);
	bool has_events = !list_empty(&ctx->events);
	struct ucma_event *event;

	if (ctx->cm_id)
		kcma_assert_handler_locked(ctx->cm_id);
	spin_lock(&to->lock);
	list_for_each_entry(event, &ctx->events, context_link)
		ucma_queue_link(to, event);
	ucma_queue_adopt_locked(to, ctx);
	spin_unlock(&to->lock);

	if (has_events)
		ucma_queue_wake(to);
	return reported;
}
EXPORT_SYMBOL_IF_KUNIT(ucma_queue_move);
