// SPDX-License-Identifier: GPL-2.0
/*
 * A file's queue of events. Each event is also on its context's list, so taking
 * one id's events out costs nothing for the others. librdmacm waits until as
 * many events have been acknowledged as we say were read, so the counts change
 * under the same lock as the lists.
 */
#include <kcma/compat.h>
#include <linux/poll.h>
#include <linux/slab.h>

#include "ucma.h"

bool ucma_queue_is_full(const struct ucma_file *file)
{
	return READ_ONCE(file->event_count) >= READ_ONCE(ucma_max_events_per_file);
}

void ucma_queue_link(struct ucma_file *file, struct ucma_event *event)
{
	lockdep_assert_held(&file->lock);
	list_add_tail(&event->file_link, &file->events);
	WRITE_ONCE(file->event_count, file->event_count + 1);
}

void ucma_queue_unlink(struct ucma_file *file, struct ucma_event *event)
{
	lockdep_assert_held(&file->lock);
	list_del(&event->file_link);
	WRITE_ONCE(file->event_count, file->event_count - 1);
}

/* The waiters put themselves on the queue before they look at the count. */
void ucma_queue_wake(struct ucma_file *file)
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
	if (event->group)
		list_add_tail(&event->group_link, &event->group->events);
	if (event->child)
		atomic_inc(&ctx->unread_requests);
	spin_unlock(&file->lock);
	ucma_queue_wake(file);
}
EXPORT_SYMBOL_IF_KUNIT(ucma_queue_add);

/* User space has been given the event. The caller frees it. */
void ucma_queue_consume(struct ucma_file *file, struct ucma_event *event)
{
	ucma_queue_unlink(file, event);
	list_del(&event->context_link);
	event->context->events_reported++;
	event->context->last_read = ++file->reads;
	if (event->group) {
		list_del(&event->group_link);
		event->group->events_reported++;
	}
	if (event->child) {
		atomic_dec(&event->context->unread_requests);
		ucma_owner_adopt_locked(file, event->child);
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
	list_for_each_entry_safe(event, next, &group->events, group_link) {
		ucma_queue_unlink(ctx->file, event);
		list_del(&event->context_link);
		kfree(event);
	}
	reported = group->events_reported;
	spin_unlock(&ctx->file->lock);
	return reported;
}
EXPORT_SYMBOL_IF_KUNIT(ucma_queue_drop_group);
