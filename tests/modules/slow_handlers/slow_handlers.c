// SPDX-License-Identifier: GPL-2.0
/*
 * Loading this module resolves @ids kernel ids at once. Each handler sleeps,
 * as NVMe's does while it creates a queue.
 */
#include <linux/completion.h>
#include <linux/delay.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <rdma/rdma_cm.h>

#define HANDLER_US 10000

static unsigned int ids = 64;
module_param(ids, uint, 0444);
MODULE_PARM_DESC(ids, "Number of ids");

static unsigned int peer;
module_param(peer, uint, 0444);
MODULE_PARM_DESC(peer, "IPv4 address to resolve, as a number");

static unsigned long elapsed_us;
module_param(elapsed_us, ulong, 0444);
MODULE_PARM_DESC(elapsed_us, "Result: time until the last handler returned");

static DECLARE_COMPLETION(handled);
static atomic_t resolved;

static int sleep_in_handler(struct rdma_cm_id *id, struct rdma_cm_event *event)
{
	if (event->event == RDMA_CM_EVENT_ADDR_RESOLVED) {
		usleep_range(HANDLER_US, HANDLER_US + 1);
		atomic_inc(&resolved);
	}
	complete(&handled);
	return 0;
}

static int resolve_all(struct rdma_cm_id **id)
{
	struct sockaddr_storage storage = {};
	struct sockaddr_in *to = (struct sockaddr_in *)&storage;
	ktime_t started = ktime_get();
	unsigned int i;
	int err;

	to->sin_family = AF_INET;
	to->sin_addr.s_addr = htonl(peer);
	for (i = 0; i < ids; i++) {
		id[i] = rdma_create_id(&init_net, sleep_in_handler, NULL, RDMA_PS_TCP, IB_QPT_RC);
		if (IS_ERR(id[i]))
			return PTR_ERR(id[i]);
		err = rdma_resolve_addr(id[i], NULL, (struct sockaddr *)to, 2000);
		if (err)
			return err;
	}
	for (i = 0; i < ids; i++)
		wait_for_completion(&handled);
	elapsed_us = ktime_us_delta(ktime_get(), started);
	return atomic_read(&resolved) == ids ? 0 : -EHOSTUNREACH;
}

static int __init slow_handlers_init(void)
{
	struct rdma_cm_id **id = kvcalloc(ids, sizeof(*id), GFP_KERNEL);
	unsigned int i;
	int err;

	if (!id)
		return -ENOMEM;
	err = resolve_all(id);
	for (i = 0; i < ids && !IS_ERR_OR_NULL(id[i]); i++)
		rdma_destroy_id(id[i]);
	kvfree(id);
	return err;
}
module_init(slow_handlers_init);

static void __exit slow_handlers_exit(void)
{
}
module_exit(slow_handlers_exit);

MODULE_DESCRIPTION("Benchmark of RDMA CM event handlers that sleep");
MODULE_LICENSE("GPL");
