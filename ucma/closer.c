// SPDX-License-Identifier: GPL-2.0
/*
 * Destroys the ids of a device that is going away, without help from user space.
 * A handler cannot wait for a command in progress, so workers do it.
 *
 * Over ib_cm each destroy sends a DREQ that is never repeated, and many at once
 * overrun the peer's receive queue. So a device's ids go one at a time, as those
 * of a file that is closed do. That cannot hold the removal up for long, since such
 * a destroy waits only for its own adapter. One on iWARP can wait for the peer, so
 * there each id has a worker.
 */
#include <kcma/compat.h>
#include <linux/slab.h>
#include <linux/workqueue.h>

#include "ucma.h"

struct ucma_closer {
	struct work_struct work;
	struct list_head link;		/* in ucma_closers, if it takes further ids */
	const struct ib_device *device;	/* never followed */
	struct list_head queue;
};

struct ucma_closing {
	struct list_head link;
	struct ucma_context *ctx;	/* a reference */
};

static struct workqueue_struct *ucma_closer_wq;
static DEFINE_MUTEX(ucma_closer_mutex);	/* this list, and every closer's queue */
static LIST_HEAD(ucma_closers);

/* After NULL, the closer gets no more. */
static struct ucma_closing *ucma_closer_next(struct ucma_closer *closer)
{
	struct ucma_closing *closing;

	mutex_lock(&ucma_closer_mutex);
	closing = list_first_entry_or_null(&closer->queue, struct ucma_closing, link);
	list_del(closing ? &closing->link : &closer->link);
	mutex_unlock(&ucma_closer_mutex);
	return closing;
}

static void ucma_closer_work(struct work_struct *work)
{
	struct ucma_closer *closer = container_of(work, struct ucma_closer, work);
	struct ucma_closing *closing;

	while ((closing = ucma_closer_next(closer))) {
		mutex_lock(&closing->ctx->mutex);
		ucma_context_close_id(closing->ctx);
		mutex_unlock(&closing->ctx->mutex);
		ucma_context_put(closing->ctx);
		kfree(closing);
		cond_resched();
	}
	kfree(closer);
}

/* A new closer finds its first id when the caller unlocks. */
static struct ucma_closer *ucma_closer_for(const struct rdma_cm_id *cm_id)
{
	struct ucma_closer *closer;

	lockdep_assert_held(&ucma_closer_mutex);
	list_for_each_entry(closer, &ucma_closers, link)
		if (closer->device == cm_id->device)
			return closer;

	closer = kzalloc(sizeof(*closer), GFP_KERNEL | __GFP_NOFAIL);
	INIT_WORK(&closer->work, ucma_closer_work);
	INIT_LIST_HEAD(&closer->link);
	INIT_LIST_HEAD(&closer->queue);
	closer->device = cm_id->device;
	if (rdma_cap_ib_cm(cm_id->device, cm_id->port_num))
		list_add(&closer->link, &ucma_closers);
	queue_work(ucma_closer_wq, &closer->work);
	return closer;
}

void ucma_close_later(struct ucma_context *ctx, const struct rdma_cm_id *cm_id)
{
	struct ucma_closing *closing = kmalloc(sizeof(*closing), GFP_KERNEL | __GFP_NOFAIL);

	refcount_inc(&ctx->refs);
	closing->ctx = ctx;
	mutex_lock(&ucma_closer_mutex);
	list_add_tail(&closing->link, &ucma_closer_for(cm_id)->queue);
	mutex_unlock(&ucma_closer_mutex);
}

int __init ucma_closer_init(void)
{
	/* Unbound, or a CPU that a real-time thread spins on would hold the removal up. */
	ucma_closer_wq = alloc_workqueue("rdma_ucm_close", WQ_UNBOUND, WQ_MAX_ACTIVE);
	return ucma_closer_wq ? 0 : -ENOMEM;
}

void ucma_closer_exit(void)
{
	destroy_workqueue(ucma_closer_wq);
}
