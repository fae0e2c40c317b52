// SPDX-License-Identifier: GPL-2.0
/* The subnet management agent of the adapters and of the switch. It sends no traps. */
#include "vhca.h"

#define SWITCH_GUID		cpu_to_be64(VHCA_GUID_BASE | 0xf0)
#define ONE_VIRTUAL_LANE	(1 << 4)
#define CLIENT_REREGISTER	0x80
#define SUBNET_TIMEOUT_BITS	0x1f
#define LMC_BITS		0x07
#define LOW_NIBBLE		0x0f

static __be16 get_description(const struct vhca_port *arrival, struct ib_smp *smp)
{
	strscpy_pad(smp->data, arrival->device ? arrival->device->node_desc : "vhca switch",
		    sizeof(smp->data));
	return 0;
}

static __be16 get_node_info(const struct vhca_port *arrival, struct ib_smp *smp)
{
	const struct ib_device *device = arrival->device;

	*(struct ib_node_info *)smp->data = (struct ib_node_info) {
		.base_version = IB_MGMT_BASE_VERSION,
		.class_version = 1,
		.node_type = device ? RDMA_NODE_IB_CA : RDMA_NODE_IB_SWITCH,
		.num_ports = device ? device->phys_port_cnt : VHCA_SWITCH_PORTS,
		.sys_guid = device ? device->node_guid : SWITCH_GUID,
		.node_guid = device ? device->node_guid : SWITCH_GUID,
		.port_guid = device ? arrival->gids[0].global.interface_id : SWITCH_GUID,
		.partition_cap = cpu_to_be16(VHCA_PKEYS),
		.local_port_num = arrival->num,
	};
	return 0;
}

/* A subnet manager may take a port only one step up. */
static __be16 set_port_info(struct vhca_port *port, const struct ib_port_info *info)
{
	enum ib_port_state state = info->linkspeed_portstate & LOW_NIBBLE;

	if (state && state != port->state &&
	    (state != port->state + 1 || state < IB_PORT_ARMED || state > IB_PORT_ACTIVE))
		return VHCA_SMP_INVALID;
	if (port->device && be64_to_cpu(info->gid_prefix) != VHCA_PREFIX)
		return VHCA_SMP_INVALID;

	port->settings = *info;
	port->subnet_timeout = info->clientrereg_resv_subnetto & SUBNET_TIMEOUT_BITS;
	vhca_port_set_lid(port, be16_to_cpu(info->lid), info->mkeyprot_resv_lmc & LMC_BITS);
	vhca_port_set_sm(port, be16_to_cpu(info->sm_lid), info->neighbormtu_mastersmsl & LOW_NIBBLE);
	vhca_port_set_state(port, state ?: port->state);
	if (info->clientrereg_resv_subnetto & CLIENT_REREGISTER)
		vhca_port_announce(port, IB_EVENT_CLIENT_REREGISTER);
	return 0;
}

static void get_port_info(const struct vhca_port *port, struct ib_port_info *info)
{
	u8 physical = port->state == IB_PORT_DOWN ? IB_PORT_PHYS_STATE_POLLING :
						    IB_PORT_PHYS_STATE_LINK_UP;

	*info = port->settings;
	info->gid_prefix = cpu_to_be64(VHCA_PREFIX);
	info->lid = cpu_to_be16(port->lid);
	info->sm_lid = cpu_to_be16(port->sm_lid);
	info->cap_mask = cpu_to_be32(port->capabilities);
	info->link_width_enabled = IB_WIDTH_1X | IB_WIDTH_4X;
	info->link_width_supported = IB_WIDTH_1X | IB_WIDTH_4X;
	info->link_width_active = IB_WIDTH_4X;
	info->linkspeed_portstate = IB_SPEED_SDR << 4 | port->state;
	info->portphysstate_linkdown = physical << 4 | IB_PORT_PHYS_STATE_POLLING;
	info->mkeyprot_resv_lmc = port->lmc;
	info->linkspeedactive_enabled = IB_SPEED_SDR << 4 | IB_SPEED_SDR;
	info->neighbormtu_mastersmsl = VHCA_MTU << 4 | port->sm_sl;
	info->vlcap_inittype = ONE_VIRTUAL_LANE;
	info->inittypereply_mtucap = VHCA_MTU;
	info->operationalvl_pei_peo_fpi_fpo = ONE_VIRTUAL_LANE;
	info->guid_cap = 1;
	info->clientrereg_resv_subnetto = port->subnet_timeout;
}

static __be16 port_info(struct vhca_port *arrival, struct ib_smp *smp)
{
	struct ib_port_info *info = (struct ib_port_info *)smp->data;
	u8 num = be32_to_cpu(smp->attr_mod);
	struct vhca_port *port;
	__be16 status = 0;

	if (num > (arrival->device ? arrival->device->phys_port_cnt : VHCA_SWITCH_PORTS))
		return VHCA_SMP_INVALID;
	port = arrival->device ? vhca_port_of(arrival->device, num ?: arrival->num) :
				 &vhca_switch_ports[num];
	if (smp->method == IB_MGMT_METHOD_SET)
		status = set_port_info(port, info);
	get_port_info(port, info);
	info->local_port_num = arrival->num;
	return status;
}

/* The switch enforces no partitions, so only its own port 0 has a table. */
static __be16 pkey_table(struct vhca_port *arrival, struct ib_smp *smp)
{
	struct vhca_port *port = arrival->device ? arrival : vhca_switch_ports;
	__be16 *block = (__be16 *)smp->data;
	bool changed = false;
	int i;

	if (be32_to_cpu(smp->attr_mod) & (arrival->device ? U16_MAX : U32_MAX))
		return VHCA_SMP_INVALID;
	for (i = 0; i < VHCA_PKEYS && smp->method == IB_MGMT_METHOD_SET; i++) {
		changed |= port->pkeys[i] != be16_to_cpu(block[i]);
		WRITE_ONCE(port->pkeys[i], be16_to_cpu(block[i]));
	}
	if (changed)
		vhca_port_announce(port, IB_EVENT_PKEY_CHANGE);
	memset(smp->data, 0, sizeof(smp->data));
	for (i = 0; i < VHCA_PKEYS; i++)
		block[i] = cpu_to_be16(port->pkeys[i]);
	return 0;
}

static __be16 handle_attribute(struct vhca_port *arrival, struct ib_smp *smp)
{
	bool get = smp->method == IB_MGMT_METHOD_GET;

	if (smp->attr_id == IB_SMP_ATTR_NODE_DESC && get)
		return get_description(arrival, smp);
	if (smp->attr_id == IB_SMP_ATTR_NODE_INFO && get)
		return get_node_info(arrival, smp);
	if (smp->attr_id == IB_SMP_ATTR_PORT_INFO)
		return port_info(arrival, smp);
	if (smp->attr_id == IB_SMP_ATTR_PKEY_TABLE)
		return pkey_table(arrival, smp);
	return arrival->device ? VHCA_SMP_UNSUPPORTED : vhca_switch_attribute(smp);
}

/* Turns @smp into its answer, unless it is meant for a subnet manager. */
bool vhca_sma_answer(struct vhca_port *arrival, struct ib_smp *smp)
{
	lockdep_assert_held(&vhca_lock);
	if ((smp->method != IB_MGMT_METHOD_GET && smp->method != IB_MGMT_METHOD_SET) ||
	    smp->attr_id == IB_SMP_ATTR_SM_INFO)
		return false;
	smp->status = handle_attribute(arrival, smp);
	smp->method = IB_MGMT_METHOD_GET_RESP;
	if (smp->mgmt_class == IB_MGMT_CLASS_SUBN_DIRECTED_ROUTE)
		smp->status |= IB_SMP_DIRECTION;
	return true;
}

static int process_mad(struct ib_device *ib, int mad_flags, u32 port_num, const struct ib_wc *wc,
		       const struct ib_grh *grh, const struct ib_mad *in, struct ib_mad *out,
		       size_t *out_size, u16 *out_pkey_index)
{
	unsigned long flags;
	bool answered;

	if (in->mad_hdr.mgmt_class != IB_MGMT_CLASS_SUBN_LID_ROUTED &&
	    in->mad_hdr.mgmt_class != IB_MGMT_CLASS_SUBN_DIRECTED_ROUTE)
		return IB_MAD_RESULT_SUCCESS;
	*out = *in;
	spin_lock_irqsave(&vhca_lock, flags);
	answered = vhca_sma_answer(vhca_port_of(ib, port_num), (struct ib_smp *)out);
	spin_unlock_irqrestore(&vhca_lock, flags);
	return IB_MAD_RESULT_SUCCESS | (answered ? IB_MAD_RESULT_REPLY : 0);
}

const struct ib_device_ops vhca_sma_ops = {
	.process_mad = process_mad,
};
