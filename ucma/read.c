// SPDX-License-Identifier: GPL-2.0
/* Hands events to user space, for GET_EVENT and for read(). */
#include <linux/pagemap.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "ucma.h"

/*
 * The copy is made under the lock, so an event is either read and counted or
 * still queued, whatever destroy and migrate do meanwhile. It cannot take a
 * fault there; if it needs one, that is taken outside and we start over.
 */
static int ucma_read_one(struct ucma_file *file, void __user *buf, size_t size)
{
	struct rdma_ucm_event_resp resp __uninitialized;
	struct ucma_event *event;
	int err;

	do {
		err = -EAGAIN;
		spin_lock(&file->lock);
		event = list_first_entry_or_null(&file->events, struct ucma_event, file_link);
		if (event) {
			ucma_event_expand(event, &resp);
			err = copy_to_user_nofault(buf, &resp, size);
		}
		if (!err)
			ucma_queue_consume(file, event);
		spin_unlock(&file->lock);
	} while (err == -EFAULT && !fault_in_writeable(buf, size));

	if (!err)
		kfree(event);
	return err;
}

/* Reads up to @count events of @size bytes each, waiting only for the first. */
ssize_t ucma_read_events(struct file *filp, void __user *buf, size_t size, size_t count)
{
	struct ucma_file *file = filp->private_data;
	size_t done = 0;
	int err;

	while ((err = ucma_read_one(file, buf, size)) == -EAGAIN && !(filp->f_flags & O_NONBLOCK))
		if (wait_event_interruptible(file->readers, READ_ONCE(file->event_count)))
			return -ERESTARTSYS;

	while (!err && ++done < count) {
		cond_resched();
		err = ucma_read_one(file, buf + done * size, size);
	}
	return done ? done * size : err;
}
