// SPDX-License-Identifier: GPL-2.0
/*
 * What the explain suite cannot do from user space. Write to the parameters:
 *
 *	hold	an address: binds an id there, which ignores DEVICE_REMOVAL; "-" destroys it
 *	bad_qp	anything: asks for an impossible QP on that id, and fails with the error
 *	disconnect  anything: disconnects that id, and fails with the error
 */
#include <linux/inet.h>
#include <linux/module.h>
#include <rdma/rdma_cm.h>

static struct rdma_cm_id *held;		/* under the lock of the parameters */

static int ignore_event(struct rdma_cm_id *id, struct rdma_cm_event *event)
{
	return 0;
}

static void release(void)
{
	if (held)
		rdma_destroy_id(held);
	held = NULL;
}

static int set_hold(const char *text, const struct kernel_param *param)
{
	struct sockaddr_storage addr = {};
	struct rdma_cm_id *id;
	int err;

	release();
	if (sysfs_streq(text, "-"))
		return 0;
	err = inet_pton_with_scope(&init_net, AF_INET, text, "0", &addr);
	if (err)
		return err;
	id = rdma_create_id(&init_net, ignore_event, NULL, RDMA_PS_TCP, IB_QPT_RC);
	if (IS_ERR(id))
		return PTR_ERR(id);
	held = id;
	return rdma_bind_addr(id, (struct sockaddr *)&addr);
}

static int set_bad_qp(const char *text, const struct kernel_param *param)
{
	struct ib_qp_init_attr attr = { .qp_type = IB_QPT_RC, .cap.max_send_wr = INT_MAX };
	struct ib_cq *cq;
	struct ib_pd *pd;
	int err;

	if (!held || !held->device)
		return -ENODEV;
	pd = ib_alloc_pd(held->device, 0);
	if (IS_ERR(pd))
		return PTR_ERR(pd);
	cq = ib_alloc_cq(held->device, NULL, 1, 0, IB_POLL_DIRECT);
	err = PTR_ERR_OR_ZERO(cq);
	if (!err) {
		attr.send_cq = cq;
		attr.recv_cq = cq;
		err = rdma_create_qp(held, pd, &attr);
		if (!err)
			rdma_destroy_qp(held);
		ib_free_cq(cq);
	}
	ib_dealloc_pd(pd);
	return err;
}

static int set_disconnect(const char *text, const struct kernel_param *param)
{
	return held ? rdma_disconnect(held) : -ENOENT;
}

module_param_call(disconnect, set_disconnect, NULL, NULL, 0200);
module_param_call(hold, set_hold, NULL, NULL, 0200);
module_param_call(bad_qp, set_bad_qp, NULL, NULL, 0200);

static void __exit provoke_exit(void)
{
	release();
}
module_exit(provoke_exit);

MODULE_DESCRIPTION("Provokes RDMA CM failures that only a kernel consumer can");
MODULE_LICENSE("GPL");
