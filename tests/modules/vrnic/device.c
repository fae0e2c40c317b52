// SPDX-License-Identifier: GPL-2.0
/* `rdma link add NAME type vrnic netdev NETDEV`, and the least verbs that ib_core will accept. */
#include <kcma/compat.h>
#include <linux/module.h>
#include <net/addrconf.h>
#include <rdma/iw_cm.h>
#include <rdma/rdma_netlink.h>

#include "vrnic.h"

struct vrnic {
	struct ib_device ib;
	u8 mac[ETH_ALEN];
};

struct vrnic_pd {
	struct ib_pd ib;
};

struct vrnic_cq {
	struct ib_cq ib;
};

struct vrnic_qp {
	struct ib_qp ib;
};

static int query_device(struct ib_device *ib, struct ib_device_attr *attr, struct ib_udata *udata)
{
	*attr = (struct ib_device_attr) {
		.kernel_cap_flags = IBK_LOCAL_DMA_LKEY | IBK_ALLOW_USER_UNREG,
	};
	return 0;
}

static int query_port(struct ib_device *ib, u32 port_num, struct ib_port_attr *attr)
{
	attr->gid_tbl_len = 1;
	return 0;
}

static int get_port_immutable(struct ib_device *ib, u32 port_num, struct ib_port_immutable *port)
{
	port->gid_tbl_len = 1;
	port->core_cap_flags = RDMA_CORE_PORT_IWARP;
	return 0;
}

static int query_gid(struct ib_device *ib, u32 port_num, int index, union ib_gid *gid)
{
	*gid = (union ib_gid){};
	memcpy(gid->raw, container_of(ib, struct vrnic, ib)->mac, ETH_ALEN);
	return 0;
}

static int alloc_or_free_pd(struct ib_pd *pd, struct ib_udata *udata)
{
	return 0;
}

static int create_cq(struct ib_cq *cq, const struct ib_cq_init_attr *attr,
		     KCMA_CREATE_CQ_ARGS *user)
{
	return 0;
}

static int destroy_cq(struct ib_cq *cq, struct ib_udata *udata)
{
	return 0;
}

static int poll_cq(struct ib_cq *cq, int count, struct ib_wc *wc)
{
	return 0;
}

static int req_notify_cq(struct ib_cq *cq, enum ib_cq_notify_flags flags)
{
	return 0;
}

static int create_qp(struct ib_qp *qp, struct ib_qp_init_attr *attr, struct ib_udata *udata)
{
	static atomic_t numbers;

	qp->qp_num = 2 + (u32)atomic_inc_return(&numbers) % 0xfffff0;
	return attr->qp_type == IB_QPT_RC ? 0 : -EOPNOTSUPP;
}

static int destroy_qp(struct ib_qp *qp, struct ib_udata *udata)
{
	return 0;
}

static int post_send(struct ib_qp *qp, const struct ib_send_wr *wr, const struct ib_send_wr **bad)
{
	return -EOPNOTSUPP;
}

static int post_recv(struct ib_qp *qp, const struct ib_recv_wr *wr, const struct ib_recv_wr **bad)
{
	return -EOPNOTSUPP;
}

static struct ib_mr *get_dma_mr(struct ib_pd *pd, int access)
{
	return ERR_PTR(-EOPNOTSUPP);
}

static struct ib_mr *reg_user_mr(struct ib_pd *pd, u64 start, u64 length, u64 iova, int access,
				 KCMA_REG_MR_ARGS *udata)
{
	return ERR_PTR(-EOPNOTSUPP);
}

static int dereg_mr(struct ib_mr *mr, struct ib_udata *udata)
{
	return -EOPNOTSUPP;
}

/* With this callback present, unregistering a device frees it too. */
static void dealloc_driver(struct ib_device *ib)
{
}

static const struct ib_device_ops device_ops = {
	.owner = THIS_MODULE,
	.driver_id = RDMA_DRIVER_UNKNOWN,

	.query_device = query_device,
	.query_port = query_port,
	.get_port_immutable = get_port_immutable,
	.query_gid = query_gid,
	.alloc_pd = alloc_or_free_pd,
	.dealloc_pd = alloc_or_free_pd,
	.create_cq = create_cq,
	.destroy_cq = destroy_cq,
	.poll_cq = poll_cq,
	.req_notify_cq = req_notify_cq,
	.create_qp = create_qp,
	.destroy_qp = destroy_qp,
	.post_send = post_send,
	.post_recv = post_recv,
	.get_dma_mr = get_dma_mr,
	.reg_user_mr = reg_user_mr,
	.dereg_mr = dereg_mr,
	.dealloc_driver = dealloc_driver,

	INIT_RDMA_OBJ_SIZE(ib_pd, vrnic_pd, ib),
	INIT_RDMA_OBJ_SIZE(ib_cq, vrnic_cq, ib),
	INIT_RDMA_OBJ_SIZE(ib_qp, vrnic_qp, ib),
};

/* Delete the link before its netdev, on which it keeps a reference. */
static int newlink(const char *name, struct net_device *netdev)
{
	struct vrnic *device = ib_alloc_device(vrnic, ib);
	int err;

	if (!device)
		return -ENOMEM;

	memcpy(device->mac, netdev->dev_addr, ETH_ALEN);
	addrconf_addr_eui48((u8 *)&device->ib.node_guid, device->mac);
	device->ib.node_type = RDMA_NODE_RNIC;
	device->ib.phys_port_cnt = 1;
	device->ib.num_comp_vectors = 1;
	device->ib.iw_driver_flags = IW_F_NO_PORT_MAP;
	strscpy(device->ib.iw_ifname, netdev->name, sizeof(device->ib.iw_ifname));
	ib_set_device_ops(&device->ib, &device_ops);
	ib_set_device_ops(&device->ib, &vrnic_cm_ops);

	err = ib_device_set_netdev(&device->ib, netdev, 1) ?:
	      ib_register_device(&device->ib, name, NULL);
	if (err)
		ib_dealloc_device(&device->ib);
	return err;
}

static struct rdma_link_ops link_ops = { .type = "vrnic", .newlink = newlink };

static int __init vrnic_init(void)
{
	vrnic_cm_init();
	rdma_link_register(&link_ops);
	return 0;
}

static void __exit vrnic_exit(void)
{
	rdma_link_unregister(&link_ops);
	vrnic_cm_exit();
}

module_init(vrnic_init);
module_exit(vrnic_exit);
MODULE_DESCRIPTION("A virtual iWARP adapter, for tests");
MODULE_LICENSE("GPL");
