// SPDX-License-Identifier: GPL-2.0
/* Hands events to user space, for GET_EVENT and for read(). */
#include <linux/pagemap.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "ucma.h"

/* One read() or GET_EVENT. */
struct ucma_batch {
	struct ucma_file *file;
	void __user *buf;
	size_t size;		/* of an event */
	size_t done;
	u32 start;		/* the file's @reads before the first */
};

/*
 * A program may destroy an id on any of its events and free what the cookie points
 * to. So a batch ends before an id's second event, which that destroy then drops.
 */
static struct ucma_event *ucma_batch_next(struct ucma_batch *batch)
{
	struct ucma_file *file = batch->file;
	struct ucma_event *event;

	lockdep_assert_held(&file->lock);
	event = list_first_entry_or_null(&file->events, struct ucma_event, file_link);
	if (!batch->done)
		batch->start = file->reads;
	else if (event && event->context->last_read - batch->start - 1 < file->reads - batch->start)
		return NULL;
	return event;
}

/*
 * The copy is made under the lock, so an event is either read and counted or
 * still queued, whatever destroy and migrate do meanwhile. It cannot take a
 * fault there; if it needs one, that is taken outside and we start over.
 */
static int ucma_read_one(struct ucma_batch *batch)
{
	void __user *to = batch->buf + batch->done * batch->size;
	struct ucma_file *file = batch->file;
	struct ucma_event *event;
	int err;

	do {
		spin_lock(&file->lock);
		event = ucma_batch_next(batch);
		err = event ? ucma_event_copy_nofault(event, to, batch->size) : -EAGAIN;
		if (!err)
			ucma_queue_consume(file, event);
		spin_unlock(&file->lock);
		/* With memory tagging, part of a page can fault while the rest does not. */
	} while (err == -EFAULT && !fatal_signal_pending(current) &&
		 !fault_in_subpage_writeable(to, batch->size));

	if (err)
		return err;
	kfree(event);
	batch->done++;
	return 0;
}

/* Reads up to @count events of @size bytes each, waiting only for the first. */
ssize_t ucma_read_events(struct file *filp, void __user *buf, size_t size, size_t count)
{
	struct ucma_file *file = filp->private_data;
	struct ucma_batch batch = { .file = file, .buf = buf, .size = size };
	int err;

	while ((err = ucma_read_one(&batch)) == -EAGAIN && !(filp->f_flags & O_NONBLOCK))
		if (wait_event_interruptible(file->readers, READ_ONCE(file->event_count)))
			return -ERESTARTSYS;

	while (!err && batch.done < count) {
		cond_resched();
		err = ucma_read_one(&batch);
	}
	return batch.done ? batch.done * size : err;
}
