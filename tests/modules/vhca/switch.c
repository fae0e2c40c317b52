// SPDX-License-Identifier: GPL-2.0
/* The switch under a subnet manager: it forwards by the tables that it was given, and by no other. */
#include "vhca.h"

#define UNICAST_LIDS		1024
#define MULTICAST_LIDS		128
#define NO_PORT			0xff
#define PORT_STATE_CHANGE	0x04

/* SwitchInfo, as on the wire. */
struct switch_info {
	__be16 unicast_capacity;
	__be16 random_capacity;
	__be16 multicast_capacity;
	__be16 unicast_top;
	u8 default_ports[3];
	u8 lifetime_change;
	u8 unused[IB_SMP_DATA_SIZE - 12];
};

struct vhca_port vhca_switch_ports[VHCA_SWITCH_PORTS + 1];

static struct switch_info info = {
	.unicast_capacity = cpu_to_be16(UNICAST_LIDS),
	.multicast_capacity = cpu_to_be16(MULTICAST_LIDS),
};

static u8 unicast_ports[UNICAST_LIDS];
static __be16 multicast_masks[MULTICAST_LIDS];

void vhca_switch_init(void)
{
	int i;

	memset(unicast_ports, NO_PORT, sizeof(unicast_ports));
	for (i = 0; i <= VHCA_SWITCH_PORTS; i++) {
		vhca_switch_ports[i].num = i;
		vhca_switch_ports[i].state = i ? IB_PORT_DOWN : IB_PORT_ACTIVE;
	}
	vhca_switch_ports->pkeys[0] = IB_DEFAULT_PKEY_FULL;
}

/* The subnet manager sees this at its next sweep. */
void vhca_switch_link_changed(void)
{
	lockdep_assert_held(&vhca_lock);
	info.lifetime_change |= PORT_STATE_CHANGE;
}

static __be16 switch_info(struct ib_smp *smp)
{
	struct switch_info *asked = (struct switch_info *)smp->data;

	if (smp->method == IB_MGMT_METHOD_SET) {
		u8 change = info.lifetime_change & ~asked->lifetime_change & PORT_STATE_CHANGE;

		info.unicast_top = asked->unicast_top;
		info.lifetime_change = (asked->lifetime_change & ~PORT_STATE_CHANGE) | change;
	}
	*asked = info;
	return 0;
}

static __be16 table_block(struct ib_smp *smp, void *table, size_t size)
{
	size_t offset = (size_t)be32_to_cpu(smp->attr_mod) * sizeof(smp->data);

	if (offset >= size)
		return VHCA_SMP_INVALID;
	if (smp->method == IB_MGMT_METHOD_SET)
		memcpy(table + offset, smp->data, sizeof(smp->data));
	memcpy(smp->data, table + offset, sizeof(smp->data));
	return 0;
}

/* The attributes that only a switch has. */
__be16 vhca_switch_attribute(struct ib_smp *smp)
{
	lockdep_assert_held(&vhca_lock);
	if (smp->attr_id == IB_SMP_ATTR_SWITCH_INFO)
		return switch_info(smp);
	if (smp->attr_id == IB_SMP_ATTR_LINEAR_FORWARD_TABLE)
		return table_block(smp, unicast_ports, sizeof(unicast_ports));
	if (smp->attr_id == IB_SMP_ATTR_MCAST_FORWARD_TABLE)
		return table_block(smp, multicast_masks, sizeof(multicast_masks));
	return VHCA_SMP_UNSUPPORTED;
}

static struct vhca_port *adapter_on(u8 num)
{
	return num <= VHCA_SWITCH_PORTS ? vhca_switch_ports[num].peer : NULL;
}

/* The port that the table leads to, if it answers to @lid. */
struct vhca_port *vhca_switch_route(u16 lid)
{
	struct vhca_port *port;

	lockdep_assert_held(&vhca_lock);
	if (lid >= UNICAST_LIDS || lid > be16_to_cpu(info.unicast_top))
		return NULL;
	port = adapter_on(unicast_ports[lid]);
	return port && lid - vhca_path_bits(port, lid) == port->lid ? port : NULL;
}

bool vhca_switch_replicates(u16 mlid, const struct vhca_port *port)
{
	u16 index = mlid - be16_to_cpu(IB_MULTICAST_LID_BASE);

	lockdep_assert_held(&vhca_lock);
	return index < MULTICAST_LIDS && (be16_to_cpu(multicast_masks[index]) & BIT(port->peer->num));
}

/* The switch is always the first hop. Returns where @smp goes next. */
static struct vhca_port *follow_directed_route(struct ib_smp *smp, u8 ingress)
{
	if (ib_get_smp_direction(smp)) {
		smp->hop_ptr--;
		return adapter_on(smp->return_path[1]);
	}
	smp->return_path[1] = ingress;
	if (smp->hop_cnt == 1)
		return vhca_sma_answer(&vhca_switch_ports[ingress], smp) ? adapter_on(ingress) : NULL;
	smp->hop_ptr++;
	return adapter_on(smp->initial_path[2]);
}

void vhca_switch_smp(struct vhca_packet *packet)
{
	struct ib_smp *smp = (struct ib_smp *)packet->data;

	lockdep_assert_held(&vhca_lock);
	if (smp->mgmt_class == IB_MGMT_CLASS_SUBN_DIRECTED_ROUTE) {
		vhca_port_receive(follow_directed_route(smp, packet->ingress), packet);
		return;
	}
	if (packet->dlid == vhca_switch_ports->lid &&
	    vhca_sma_answer(&vhca_switch_ports[packet->ingress], smp))
		swap(packet->slid, packet->dlid);
	vhca_port_receive(vhca_switch_route(packet->dlid), packet);
}
