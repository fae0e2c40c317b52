// SPDX-License-Identifier: GPL-2.0
/* The adapters: plugging, contexts and protection domains. */
#include <linux/module.h>

#include "vhca.h"

/* At this version libibverbs' ipathverbs provider does everything through generic commands. */
#define IPATH_ABI_VERSION	1

/* Unplugging waits for the device's users, and must hold up no other device meanwhile. */
static struct slot {
	struct mutex lock;	/* guards @device */
	struct vhca_device *device;
} slots[VHCA_DEVICES];

struct vhca_pd {
	struct ib_pd ib;
};

struct vhca_ucontext {
	struct ib_ucontext ib;
};

static int query_device(struct ib_device *ib, struct ib_device_attr *attr, struct ib_udata *udata)
{
	*attr = (struct ib_device_attr) {
		.sys_image_guid = ib->node_guid,
		.kernel_cap_flags = IBK_LOCAL_DMA_LKEY,
		.max_qp = 1 << 20,
		.max_qp_wr = 1 << 14,
		.max_send_sge = VHCA_SGES,
		.max_recv_sge = 1,
		.max_cq = 1 << 20,
		.max_cqe = 1 << 20,
		.max_pd = 1 << 20,
		.max_mr = 1 << 20,
		.max_mr_size = VHCA_MESSAGE_MAX,
		.page_size_cap = PAGE_SIZE,
		.max_ah = 1 << 20,
		.max_qp_rd_atom = 16,
		.max_qp_init_rd_atom = 16,
		.max_mcast_grp = 1 << 10,
		.max_pkeys = VHCA_PKEYS,
	};
	return 0;
}

static int alloc_ucontext(struct ib_ucontext *context, struct ib_udata *udata)
{
	return 0;
}

static void dealloc_ucontext(struct ib_ucontext *context)
{
}

/* With this callback present, ib_uverbs lets the device go while a process still has it open. */
static void disassociate_ucontext(struct ib_ucontext *context)
{
}

static int alloc_or_free_pd(struct ib_pd *pd, struct ib_udata *udata)
{
	return 0;
}

static const struct ib_device_ops device_ops = {
	.owner = THIS_MODULE,
	.driver_id = RDMA_DRIVER_QIB,
	.uverbs_abi_ver = IPATH_ABI_VERSION,

	.query_device = query_device,
	.alloc_ucontext = alloc_ucontext,
	.dealloc_ucontext = dealloc_ucontext,
	.disassociate_ucontext = disassociate_ucontext,
	.alloc_pd = alloc_or_free_pd,
	.dealloc_pd = alloc_or_free_pd,

	INIT_RDMA_OBJ_SIZE(ib_pd, vhca_pd, ib),
	INIT_RDMA_OBJ_SIZE(ib_ucontext, vhca_ucontext, ib),
};

static void free_device(struct vhca_device *device)
{
	int i;

	spin_lock_irq(&vhca_lock);
	for (i = 0; i < device->ib.phys_port_cnt; i++)
		vhca_port_disconnect(&device->ports[i]);
	spin_unlock_irq(&vhca_lock);
	ib_dealloc_device(&device->ib);
}

static int fill_slot(unsigned int index, unsigned int port_count, bool opa)
{
	struct vhca_device *device = ib_alloc_device(vhca_device, ib);
	char name[IB_DEVICE_NAME_MAX];
	int i, err;

	if (!device)
		return -ENOMEM;
	device->opa = opa;
	device->ib.node_type = RDMA_NODE_IB_CA;
	device->ib.node_guid = cpu_to_be64(VHCA_GUID_BASE | (index + 1) << 4);
	device->ib.phys_port_cnt = port_count;
	device->ib.num_comp_vectors = 1;
	device->ib.uverbs_cmd_mask |= BIT_ULL(IB_USER_VERBS_CMD_POST_SEND) |
				      BIT_ULL(IB_USER_VERBS_CMD_POST_RECV) |
				      BIT_ULL(IB_USER_VERBS_CMD_POLL_CQ) |
				      BIT_ULL(IB_USER_VERBS_CMD_REQ_NOTIFY_CQ);
	ib_set_device_ops(&device->ib, &device_ops);
	ib_set_device_ops(&device->ib, &vhca_port_ops);
	ib_set_device_ops(&device->ib, &vhca_mr_ops);
	ib_set_device_ops(&device->ib, &vhca_cq_ops);
	ib_set_device_ops(&device->ib, &vhca_qp_ops);
	ib_set_device_ops(&device->ib, &vhca_work_ops);
	ib_set_device_ops(&device->ib, &vhca_ud_ops);
	if (vhca_managed)
		ib_set_device_ops(&device->ib, &vhca_sma_ops);
	spin_lock_irq(&vhca_lock);
	for (i = 1; i <= port_count; i++)
		vhca_port_connect(&device->ib, index, i);
	spin_unlock_irq(&vhca_lock);

	snprintf(name, sizeof(name), "vhca%u", index);
	strscpy(device->ib.node_desc, name, sizeof(device->ib.node_desc));
	err = ib_register_device(&device->ib, name, NULL);
	if (err)
		free_device(device);
	else
		slots[index].device = device;
	return err;
}

int vhca_plug(unsigned int index, unsigned int port_count, bool opa)
{
	int err;

	if (index >= VHCA_DEVICES || port_count < 1 || port_count > VHCA_PORTS)
		return -ERANGE;
	if (opa && vhca_managed)
		return -EOPNOTSUPP;
	mutex_lock(&slots[index].lock);
	err = slots[index].device ? -EEXIST : fill_slot(index, port_count, opa);
	mutex_unlock(&slots[index].lock);
	return err;
}

/* The ports stay on the fabric to the end, so that the last DREQs and leaves get out. */
int vhca_unplug(unsigned int index)
{
	struct vhca_device *device;

	if (index >= VHCA_DEVICES)
		return -ERANGE;
	mutex_lock(&slots[index].lock);
	device = slots[index].device;
	if (device) {
		ib_unregister_device(&device->ib);
		free_device(device);
		slots[index].device = NULL;
	}
	mutex_unlock(&slots[index].lock);
	return device ? 0 : -ENODEV;
}

/*
 * ib_core updates its cache and tells its clients from a work item. ib_sa then has no
 * handle for the subnet manager, and refuses queries, until a second item has run.
 */
static void await_clients(void)
{
	flush_workqueue(ib_wq);
	flush_workqueue(ib_wq);
}

/* The slot's lock keeps the device registered while its port raises events. */
int vhca_change_port(u16 name, enum vhca_change change, const u16 *values)
{
	unsigned int index = (name >> 4) - 1, port_num = name & 0xf;
	struct vhca_device *device;
	int err = -ENODEV;

	if (index >= VHCA_DEVICES)
		return -ERANGE;
	mutex_lock(&slots[index].lock);
	device = slots[index].device;
	if (device && rdma_is_port_valid(&device->ib, port_num)) {
		spin_lock_irq(&vhca_lock);
		err = vhca_port_change(vhca_port_of(&device->ib, port_num), change, values);
		spin_unlock_irq(&vhca_lock);
	}
	mutex_unlock(&slots[index].lock);
	await_clients();
	return err;
}

void vhca_devices_init(void)
{
	int i;

	for (i = 0; i < VHCA_DEVICES; i++)
		mutex_init(&slots[i].lock);
}
