// SPDX-License-Identifier: GPL-2.0
/*
 * Destroys the ids of a device that is going away, without help from user space.
 * A handler cannot wait for a command in progress, so workers do it. One that has
 * not started yet takes on further ids.
 */
#include <kcma/compat.h>
#include <linux/slab.h>
#include <linux/workqueue.h>

#include "ucma.h"

/* Few enough that destroys which wait for the wire still overlap. */
#define UCMA_CLOSER_BATCH 32

struct ucma_closer {
	struct work_struct work;
	/* Never followed. A batch has one device, so a slow id delays no other's removal. */
	const struct ib_device *device;
	unsigned int count;
	struct ucma_context *contexts[UCMA_CLOSER_BATCH];
};

static struct workqueue_struct *ucma_closer_wq;
static DEFINE_MUTEX(ucma_closer_mutex);
static struct ucma_closer *ucma_filling_closer;	/* queued, and not yet started */

static void ucma_closer_work(struct work_struct *work)
{
	struct ucma_closer *closer = container_of(work, struct ucma_closer, work);
	unsigned int i;

	mutex_lock(&ucma_closer_mutex);
	if (ucma_filling_closer == closer)
		ucma_filling_closer = NULL;
	mutex_unlock(&ucma_closer_mutex);

	for (i = 0; i < closer->count; i++) {
		struct ucma_context *ctx = closer->contexts[i];

		mutex_lock(&ctx->mutex);
		ucma_context_close_id(ctx);
		mutex_unlock(&ctx->mutex);
		ucma_context_put(ctx);
	}
	kfree(closer);
}

void ucma_close_later(struct ucma_context *ctx, const struct ib_device *device)
{
	struct ucma_closer *closer;
	bool fresh;

	refcount_inc(&ctx->refs);
	mutex_lock(&ucma_closer_mutex);
	closer = ucma_filling_closer;
	fresh = !closer || closer->device != device || closer->count == UCMA_CLOSER_BATCH;
	if (fresh) {
		closer = kzalloc(sizeof(*closer), GFP_KERNEL | __GFP_NOFAIL);
		INIT_WORK(&closer->work, ucma_closer_work);
		closer->device = device;
		ucma_filling_closer = closer;
	}
	closer->contexts[closer->count++] = ctx;
	mutex_unlock(&ucma_closer_mutex);
	if (fresh)
		queue_work(ucma_closer_wq, &closer->work);
}

int __init ucma_closer_init(void)
{
	/* Unbound, or a CPU that a real-time thread spins on would hold the removal up. */
	ucma_closer_wq = alloc_workqueue("rdma_ucm_close", WQ_UNBOUND, 0);
	return ucma_closer_wq ? 0 : -ENOMEM;
}

void ucma_closer_exit(void)
{
	destroy_workqueue(ucma_closer_wq);
}
