// SPDX-License-Identifier: GPL-2.0
/* The file operations of /dev/infiniband/rdma_cm. */
#include <linux/module.h>
#include <linux/poll.h>
#include <linux/slab.h>
#include <rdma/ib.h>

#include "command.h"

static int ucma_open(struct inode *inode, struct file *filp)
{
	struct ucma_file *file = kzalloc(sizeof(*file), GFP_KERNEL_ACCOUNT);

	if (!file)
		return -ENOMEM;
	file->user = ucma_user_get_current();
	if (!file->user) {
		kfree(file);
		return -ENOMEM;
	}

	spin_lock_init(&file->lock);
	INIT_LIST_HEAD(&file->events);
	INIT_LIST_HEAD(&file->contexts);
	init_waitqueue_head(&file->readers);
	filp->private_data = file;
	return stream_open(inode, filp);
}

/* Only commands and reads change the list of contexts, and none can be running. */
static int ucma_release(struct inode *inode, struct file *filp)
{
	struct ucma_file *file = filp->private_data;
	struct ucma_context *ctx, *next;

	list_for_each_entry_safe(ctx, next, &file->contexts, link) {
		mutex_lock(&ctx->mutex);
		ucma_context_destroy(ctx);
		cond_resched();
	}
	ucma_user_put(file->user);
	kfree(file);
	return 0;
}

static ssize_t ucma_write(struct file *filp, const char __user *buf, size_t len, loff_t *pos)
{
	return ucma_command(filp, buf, len);
}

static ssize_t ucma_read(struct file *filp, char __user *buf, size_t len, loff_t *pos)
{
	const size_t size = sizeof(struct rdma_ucm_event_resp);

	if (!ib_safe_file_access(filp)) {
		kcma_record_failure(NULL, KCMA_STEP_COMMAND, KCMA_REASON_WRONG_CREDENTIALS,
				    -EACCES);
		return -EACCES;
	}
	return len < size ? -EINVAL : ucma_read_events(filp, buf, size, len / size);
}

static __poll_t ucma_poll(struct file *filp, struct poll_table_struct *wait)
{
	struct ucma_file *file = filp->private_data;

	poll_wait(filp, &file->readers, wait);
	/* Pairs with wq_has_sleeper() in ucma_queue_wake(). */
	smp_mb();
	return READ_ONCE(file->event_count) ? EPOLLIN | EPOLLRDNORM : 0;
}

const struct file_operations ucma_file_ops = {
	.owner		= THIS_MODULE,
	.open		= ucma_open,
	.release	= ucma_release,
	.write		= ucma_write,
	.read		= ucma_read,
	.poll		= ucma_poll,
};
