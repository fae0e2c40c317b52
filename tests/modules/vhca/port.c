// SPDX-License-Identifier: GPL-2.0
/* Ports: their attributes, and the changes that the controls or a subnet manager make to them. */
#include "vhca.h"

/* Two hexadecimal digits: the device's index plus one, then the port number. */
static u16 name_of(const struct vhca_port *port)
{
	return (u8)be64_to_cpu(port->device->node_guid) | port->num;
}

/* An alias GUID would have to come from the subnet manager. */
static int gid_count(void)
{
	return vhca_managed ? 1 : VHCA_GIDS;
}

static int query_port(struct ib_device *ib, u32 port_num, struct ib_port_attr *attr)
{
	struct vhca_port *port = vhca_port_of(ib, port_num);
	unsigned long flags;

	spin_lock_irqsave(&vhca_lock, flags);
	*attr = (struct ib_port_attr) {
		.subnet_prefix = VHCA_PREFIX,
		.state = port->state,
		.phys_state = port->state == IB_PORT_DOWN ? IB_PORT_PHYS_STATE_POLLING :
							    IB_PORT_PHYS_STATE_LINK_UP,
		.max_mtu = VHCA_MTU,
		.active_mtu = VHCA_MTU,
		.max_msg_sz = VHCA_MESSAGE_MAX,
		.gid_tbl_len = gid_count(),
		.pkey_tbl_len = VHCA_PKEYS,
		.port_cap_flags = port->capabilities,
		.lid = port->lid,
		.lmc = port->lmc,
		.sm_lid = port->sm_lid,
		.sm_sl = port->sm_sl,
		.subnet_timeout = port->subnet_timeout,
		.max_vl_num = 1,
		.active_width = IB_WIDTH_4X,
		.active_speed = IB_SPEED_SDR,
	};
	spin_unlock_irqrestore(&vhca_lock, flags);
	return 0;
}

/* Without the SMI capability ib_mad creates no QP0. */
static int get_port_immutable(struct ib_device *ib, u32 port_num, struct ib_port_immutable *port)
{
	port->gid_tbl_len = gid_count();
	port->pkey_tbl_len = VHCA_PKEYS;
	port->core_cap_flags = RDMA_CORE_PORT_IBA_IB & ~(vhca_managed ? 0 : RDMA_CORE_CAP_IB_SMI);
	port->max_mad_size = IB_MGMT_MAD_SIZE;
	if (container_of(ib, struct vhca_device, ib)->opa) {
		port->core_cap_flags |= RDMA_CORE_CAP_OPA_MAD | RDMA_CORE_CAP_OPA_AH;
		port->max_mad_size = OPA_MGMT_MAD_SIZE;
	}
	return 0;
}

/* This is how subnet managers become known to each other. */
static int modify_port(struct ib_device *ib, u32 port_num, int mask, struct ib_port_modify *change)
{
	struct vhca_port *port = vhca_port_of(ib, port_num);

	spin_lock_irq(&vhca_lock);
	port->capabilities |= change->set_port_cap_mask;
	port->capabilities &= ~change->clr_port_cap_mask;
	spin_unlock_irq(&vhca_lock);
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

const struct ib_device_ops vhca_port_ops = {
	.query_port = query_port,
	.get_port_immutable = get_port_immutable,
	.modify_port = modify_port,
	.query_gid = query_gid,
	.query_pkey = query_pkey,
};

void vhca_port_connect(struct ib_device *ib, unsigned int index, u32 port_num)
{
	struct vhca_port *port = vhca_port_of(ib, port_num);
	int i;

	lockdep_assert_held(&vhca_lock);
	port->device = ib;
	port->num = port_num;
	port->capabilities = IB_PORT_CLIENT_REG_SUP;
	port->pkeys[0] = IB_DEFAULT_PKEY_FULL;
	for (i = 0; i < VHCA_GIDS; i++) {
		port->gids[i].global.subnet_prefix = cpu_to_be64(VHCA_PREFIX);
		port->gids[i].global.interface_id =
			cpu_to_be64(VHCA_GUID_BASE | i << 16 | name_of(port));
	}
	if (vhca_managed) {
		port->state = IB_PORT_INIT;
	} else {
		port->state = IB_PORT_ACTIVE;
		port->lid = name_of(port);
		port->sm_lid = VHCA_SM_LID;
		port->pkeys[1] = 0x8001;
		port->pkeys[2] = 0x8002;
	}
	INIT_LIST_HEAD(&port->datagram_qps);
	list_add_tail(&port->on_fabric, &vhca_ports);
	port->peer = &vhca_switch_ports[index * VHCA_PORTS + port_num];
	port->peer->peer = port;
	port->peer->state = port->state;
	vhca_switch_link_changed();
}

void vhca_port_disconnect(struct vhca_port *port)
{
	lockdep_assert_held(&vhca_lock);
	list_del(&port->on_fabric);
	vhca_groups_forget(port->lid);
	port->peer->peer = NULL;
	port->peer->state = IB_PORT_DOWN;
	vhca_switch_link_changed();
}

void vhca_port_announce(struct vhca_port *port, enum ib_event_type type)
{
	struct ib_event event = { .device = port->device, .event = type };

	lockdep_assert_held(&vhca_lock);
	event.element.port_num = port->num;
	if (port->device)
		ib_dispatch_event(&event);
}

void vhca_port_set_state(struct vhca_port *port, enum ib_port_state state)
{
	enum ib_port_state old = port->state;

	port->state = state;
	if (state != old && state == IB_PORT_ACTIVE)
		vhca_port_announce(port, IB_EVENT_PORT_ACTIVE);
	else if (state != old && (old == IB_PORT_ACTIVE || state == IB_PORT_DOWN))
		vhca_port_announce(port, IB_EVENT_PORT_ERR);
}

void vhca_port_set_lid(struct vhca_port *port, u16 lid, u8 lmc)
{
	if (port->lid == lid && port->lmc == lmc)
		return;
	vhca_groups_forget(port->lid);
	port->lid = lid;
	port->lmc = lmc;
	vhca_port_announce(port, IB_EVENT_LID_CHANGE);
}

void vhca_port_set_sm(struct vhca_port *port, u16 lid, u8 sl)
{
	if (port->sm_lid == lid && port->sm_sl == sl)
		return;
	port->sm_lid = lid;
	port->sm_sl = sl;
	vhca_port_announce(port, IB_EVENT_SM_CHANGE);
}

static void set_link_state(struct vhca_port *port, enum ib_port_state state)
{
	vhca_groups_forget(port->lid);
	vhca_port_set_state(port, state);
	vhca_port_set_state(port->peer, state);
	vhca_switch_link_changed();
}

static void bring_up(struct vhca_port *port)
{
	if (!vhca_managed) {
		vhca_port_set_lid(port, port->lid ?: name_of(port), 0);
		vhca_port_set_sm(port, VHCA_SM_LID, 0);
		vhca_port_set_state(port, IB_PORT_ACTIVE);
	} else if (port->state == IB_PORT_DOWN) {
		set_link_state(port, IB_PORT_INIT);
	}
}

int vhca_port_change(struct vhca_port *port, enum vhca_change change, const u16 *values)
{
	lockdep_assert_held(&vhca_lock);
	switch (change) {
	case VHCA_DOWN:
		set_link_state(port, IB_PORT_DOWN);
		break;
	case VHCA_INIT:
		set_link_state(port, IB_PORT_INIT);
		vhca_port_set_lid(port, 0, 0);
		vhca_port_set_sm(port, 0, 0);
		break;
	case VHCA_UP:
		bring_up(port);
		break;
	case VHCA_REREGISTER:
		vhca_groups_forget(port->lid);
		vhca_port_announce(port, IB_EVENT_CLIENT_REREGISTER);
		break;
	case VHCA_LID:
		if (values[0] <= VHCA_SM_LID || values[0] >= be16_to_cpu(IB_MULTICAST_LID_BASE))
			return -ERANGE;
		vhca_port_set_lid(port, values[0], 0);
		break;
	case VHCA_PKEY:
		if (values[0] >= VHCA_PKEYS)
			return -ERANGE;
		WRITE_ONCE(port->pkeys[values[0]], values[1]);
		vhca_port_announce(port, IB_EVENT_PKEY_CHANGE);
		break;
	}
	return 0;
}
