// SPDX-License-Identifier: GPL-2.0
/* Packets, and the ports and QPs that they reach. */
#include "vhca.h"

#define PKEY_FULL_MEMBER	0x8000

DEFINE_SPINLOCK(vhca_lock);
LIST_HEAD(vhca_ports);

static size_t packet_size(u32 length)
{
	return sizeof(struct vhca_packet) + max_t(u32, length, IB_MGMT_MAD_SIZE);
}

struct vhca_packet *vhca_packet_alloc(u32 length)
{
	struct vhca_packet *packet = kzalloc(packet_size(length), GFP_ATOMIC);

	if (packet)
		packet->length = length;
	return packet;
}

struct vhca_packet *vhca_mad_alloc(u16 slid, u16 dlid, u16 pkey)
{
	struct vhca_packet *packet = vhca_packet_alloc(IB_MGMT_MAD_SIZE);

	if (packet) {
		packet->slid = slid;
		packet->dlid = dlid;
		packet->pkey = pkey;
		packet->source_qpn = 1;
		packet->dest_qpn = 1;
		packet->qkey = IB_QP1_QKEY;
	}
	return packet;
}

struct vhca_packet *vhca_packet_clone(const struct vhca_packet *packet)
{
	return kmemdup(packet, packet_size(packet->length), GFP_ATOMIC);
}

void vhca_packets_free(struct list_head *packets)
{
	struct vhca_packet *packet, *next;

	list_for_each_entry_safe(packet, next, packets, entry)
		kfree(packet);
	INIT_LIST_HEAD(packets);
}

struct vhca_port *vhca_port_by_lid(u16 lid)
{
	struct vhca_port *port;

	lockdep_assert_held(&vhca_lock);
	if (vhca_managed)
		return vhca_switch_route(lid);
	list_for_each_entry(port, &vhca_ports, on_fabric)
		if (port->state == IB_PORT_ACTIVE && port->lid == lid)
			return port;
	return NULL;
}

struct vhca_port *vhca_port_by_gid(const union ib_gid *gid)
{
	struct vhca_port *port;
	int i;

	lockdep_assert_held(&vhca_lock);
	list_for_each_entry(port, &vhca_ports, on_fabric)
		for (i = 0; i < VHCA_GIDS; i++)
			if (port->state == IB_PORT_ACTIVE &&
			    !memcmp(&port->gids[i], gid, sizeof(*gid)))
				return port;
	return NULL;
}

/* Two keys match if they name one partition and at least one of them is a full member's. */
bool vhca_pkeys_match(u16 a, u16 b)
{
	return (a & ~PKEY_FULL_MEMBER) && !((a ^ b) & ~PKEY_FULL_MEMBER) &&
	       ((a | b) & PKEY_FULL_MEMBER);
}

int vhca_pkey_index(const struct vhca_port *port, u16 pkey)
{
	int i;

	for (i = 0; i < VHCA_PKEYS; i++)
		if (vhca_pkeys_match(port->pkeys[i], pkey))
			return i;
	return -ENOENT;
}

/* Subnet management needs only a link. All else waits for the subnet manager. */
void vhca_port_receive(struct vhca_port *port, const struct vhca_packet *packet)
{
	struct vhca_qp *qp;

	lockdep_assert_held(&vhca_lock);
	if (!port || port->state < (packet->dest_qpn ? IB_PORT_ARMED : IB_PORT_INIT))
		return;
	list_for_each_entry(qp, &port->datagram_qps, on_port)
		if (qp->ib.qp_num == packet->dest_qpn)
			vhca_ud_receive(qp, packet);
}

static bool gets_multicast(const struct vhca_port *port, const struct vhca_packet *packet)
{
	if (port->state < IB_PORT_ARMED)
		return false;
	if (!vhca_managed)
		return vhca_group_receives(&packet->grh.dgid, port->lid);
	/* An adapter loops its own multicast back. */
	return port->peer->num == packet->ingress || vhca_switch_replicates(packet->dlid, port);
}

static void deliver_multicast(const struct vhca_packet *packet)
{
	struct vhca_port *port;
	struct vhca_qp *qp;

	list_for_each_entry(port, &vhca_ports, on_fabric) {
		if (!gets_multicast(port, packet))
			continue;
		list_for_each_entry(qp, &port->datagram_qps, on_port)
			if (vhca_ud_attached(qp, &packet->grh.dgid))
				vhca_ud_receive(qp, packet);
	}
}

/* Only a subnet management packet is changed on its way. */
void vhca_fabric_deliver(struct vhca_packet *packet)
{
	lockdep_assert_held(&vhca_lock);
	if (vhca_managed && !packet->dest_qpn)
		vhca_switch_smp(packet);
	else if (!vhca_managed && packet->dlid == VHCA_SM_LID)
		vhca_sa_receive(packet);
	else if (packet->dlid >= be16_to_cpu(IB_MULTICAST_LID_BASE))
		deliver_multicast(packet);
	else
		vhca_port_receive(vhca_port_by_lid(packet->dlid), packet);
}
