// SPDX-License-Identifier: GPL-2.0
/* The adapters: plugging, port attributes, and the verbs objects that need no queue. */
#include <linux/module.h>
#include <rdma/ib_cache.h>
#include <rdma/siw-abi.h>
#include <rdma/uverbs_ioctl.h>

#include "vhca.h"

#define SUBNET_PREFIX	0xfe80000000000000ULL
#define GUID_BASE	0x0200000000000000ULL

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
		.max_ah = 1 << 20,
		.max_qp_rd_atom = 16,
		.max_qp_init_rd_atom = 16,
		.max_mcast_grp = 1 << 10,
		.max_pkeys = VHCA_PKEYS,
	};
	return 0;
}

static int query_port(struct ib_device *ib, u32 port_num, struct ib_port_attr *attr)
{
	struct vhca_port *port = vhca_port_of(ib, port_num);
	bool active = READ_ONCE(port->active);

	*attr = (struct ib_port_attr) {
		.subnet_prefix = SUBNET_PREFIX,
		.state = active ? IB_PORT_ACTIVE : IB_PORT_DOWN,
		.phys_state = active ? IB_PORT_PHYS_STATE_LINK_UP : IB_PORT_PHYS_STATE_POLLING,
		.max_mtu = VHCA_MTU,
		.active_mtu = VHCA_MTU,
		.gid_tbl_len = VHCA_GIDS,
		.pkey_tbl_len = VHCA_PKEYS,
		.port_cap_flags = IB_PORT_CM_SUP | IB_PORT_CLIENT_REG_SUP,
		.lid = port->lid,
		.sm_lid = VHCA_SM_LID,
		.max_vl_num = 1,
		.active_width = IB_WIDTH_4X,
		.active_speed = IB_SPEED_SDR,
	};
	return 0;
}

/* Without the SMI capability ib_mad creates no QP0, and nobody expects a subnet manager. */
static int get_port_immutable(struct ib_device *ib, u32 port_num, struct ib_port_immutable *port)
{
	port->gid_tbl_len = VHCA_GIDS;
	port->pkey_tbl_len = VHCA_PKEYS;
	port->core_cap_flags = RDMA_CORE_PORT_IBA_IB & ~RDMA_CORE_CAP_IB_SMI;
	port->max_mad_size = IB_MGMT_MAD_SIZE;
	if (container_of(ib, struct vhca_device, ib)->opa) {
		port->core_cap_flags |= RDMA_CORE_CAP_OPA_MAD | RDMA_CORE_CAP_OPA_AH;
		port->max_mad_size = OPA_MGMT_MAD_SIZE;
	}
	return 0;
}

static int modify_port(struct ib_device *ib, u32 port_num, int mask, struct ib_port_modify *change)
{
	return 0;
}

static int query_gid(struct ib_device *ib, u32 port_num, int index, union ib_gid *gid)
{
	*gid = vhca_port_of(ib, port_num)->gids[index];
	return 0;
}

static int query_pkey(struct ib_device *ib, u32 port_num, u16 index, u16 *pkey)
{
	if (index >= VHCA_PKEYS)
		return -EINVAL;
	*pkey = READ_ONCE(vhca_port_of(ib, port_num)->pkeys[index]);
	return 0;
}

static int alloc_ucontext(struct ib_ucontext *context, struct ib_udata *udata)
{
	struct siw_uresp_alloc_ctx response = {};

	return ib_copy_to_udata(udata, &response, min(sizeof(response), udata->outlen));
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

/* ib_core hides a device without these three from kernel clients. */
static struct ib_mr *get_dma_mr(struct ib_pd *pd, int access)
{
	return ERR_PTR(-EOPNOTSUPP);
}

static struct ib_mr *reg_user_mr(struct ib_pd *pd, u64 start, u64 length, u64 iova, int access,
				 struct ib_udata *udata)
{
	return ERR_PTR(-EOPNOTSUPP);
}

static int dereg_mr(struct ib_mr *mr, struct ib_udata *udata)
{
	return -EOPNOTSUPP;
}

static int create_ah(struct ib_ah *ib, struct rdma_ah_init_attr *init, struct ib_udata *udata)
{
	struct vhca_ah *ah = container_of(ib, struct vhca_ah, ib);

	ah->attr = *init->ah_attr;
	if (rdma_ah_get_ah_flags(&ah->attr) & IB_AH_GRH)
		ah->sgid = ah->attr.grh.sgid_attr->gid;
	ah->attr.grh.sgid_attr = NULL;
	return 0;
}

static int query_ah(struct ib_ah *ib, struct rdma_ah_attr *attr)
{
	*attr = container_of(ib, struct vhca_ah, ib)->attr;
	return 0;
}

static int destroy_ah(struct ib_ah *ib, u32 flags)
{
	return 0;
}

static const struct ib_device_ops device_ops = {
	.owner = THIS_MODULE,
	/* librdmacm wants a context and a PD, and siw's provider asks little for them. */
	.driver_id = RDMA_DRIVER_SIW,
	.uverbs_abi_ver = SIW_ABI_VERSION,

	.query_device = query_device,
	.query_port = query_port,
	.get_port_immutable = get_port_immutable,
	.modify_port = modify_port,
	.query_gid = query_gid,
	.query_pkey = query_pkey,
	.alloc_ucontext = alloc_ucontext,
	.dealloc_ucontext = dealloc_ucontext,
	.disassociate_ucontext = disassociate_ucontext,
	.alloc_pd = alloc_or_free_pd,
	.dealloc_pd = alloc_or_free_pd,
	.get_dma_mr = get_dma_mr,
	.reg_user_mr = reg_user_mr,
	.dereg_mr = dereg_mr,
	.create_ah = create_ah,
	.query_ah = query_ah,
	.destroy_ah = destroy_ah,

	INIT_RDMA_OBJ_SIZE(ib_ah, vhca_ah, ib),
	INIT_RDMA_OBJ_SIZE(ib_pd, vhca_pd, ib),
	INIT_RDMA_OBJ_SIZE(ib_ucontext, vhca_ucontext, ib),
};

/* A LID reads as two hexadecimal digits: the device's index plus one, then the port number. */
static u16 lid_of(unsigned int index, u32 port_num)
{
	return (index + 1) << 4 | port_num;
}

static void connect_port(struct vhca_port *port, u16 lid)
{
	int i;

	INIT_LIST_HEAD(&port->datagram_qps);
	port->lid = lid;
	port->active = true;
	port->pkeys[0] = IB_DEFAULT_PKEY_FULL;
	port->pkeys[1] = 0x8001;
	port->pkeys[2] = 0x8002;
	for (i = 0; i < VHCA_GIDS; i++) {
		port->gids[i].global.subnet_prefix = cpu_to_be64(SUBNET_PREFIX);
		port->gids[i].global.interface_id = cpu_to_be64(GUID_BASE | i << 16 | lid);
	}
	spin_lock_irq(&vhca_lock);
	list_add_tail(&port->on_fabric, &vhca_ports);
	spin_unlock_irq(&vhca_lock);
}

static void free_device(struct vhca_device *device)
{
	int i;

	spin_lock_irq(&vhca_lock);
	for (i = 0; i < device->ib.phys_port_cnt; i++) {
		list_del(&device->ports[i].on_fabric);
		vhca_groups_forget(device->ports[i].lid);
	}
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
	device->ib.node_guid = cpu_to_be64(GUID_BASE | lid_of(index, 0));
	device->ib.phys_port_cnt = port_count;
	device->ib.num_comp_vectors = 1;
	ib_set_device_ops(&device->ib, &device_ops);
	ib_set_device_ops(&device->ib, &vhca_cq_ops);
	ib_set_device_ops(&device->ib, &vhca_qp_ops);
	for (i = 0; i < port_count; i++)
		connect_port(&device->ports[i], lid_of(index, i + 1));

	snprintf(name, sizeof(name), "vhca%u", index);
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

/* Makes the change that @type announces, and announces it. */
int vhca_port_event(u16 lid, enum ib_event_type type, unsigned int pkey_index, u16 pkey)
{
	struct ib_event event = { .event = type, .element.port_num = lid & 0xf };
	unsigned int index = (lid >> 4) - 1;
	struct vhca_device *device;
	struct vhca_port *port;

	if (index >= VHCA_DEVICES || pkey_index >= VHCA_PKEYS)
		return -ERANGE;
	mutex_lock(&slots[index].lock);
	device = slots[index].device;
	if (!device || !rdma_is_port_valid(&device->ib, event.element.port_num)) {
		mutex_unlock(&slots[index].lock);
		return -ENODEV;
	}
	event.device = &device->ib;
	port = vhca_port_of(event.device, event.element.port_num);

	spin_lock_irq(&vhca_lock);
	if (type == IB_EVENT_PKEY_CHANGE) {
		WRITE_ONCE(port->pkeys[pkey_index], pkey);
	} else {
		WRITE_ONCE(port->active, type != IB_EVENT_PORT_ERR);
		if (type != IB_EVENT_PORT_ACTIVE)
			vhca_groups_forget(lid);
	}
	spin_unlock_irq(&vhca_lock);

	ib_dispatch_event(&event);
	mutex_unlock(&slots[index].lock);
	return 0;
}

void vhca_devices_init(void)
{
	int i;

	for (i = 0; i < VHCA_DEVICES; i++)
		mutex_init(&slots[i].lock);
}
