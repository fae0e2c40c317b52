// SPDX-License-Identifier: GPL-2.0
/* The switch: packets, and where a LID leads. */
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
	list_for_each_entry(port, &vhca_ports, on_fabric)
		if (port->active && port->lid == lid)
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
			if (port->active && !memcmp(&port->gids[i], gid, sizeof(*gid)))
				return port;
	return NULL;
}

/* Two keys match if they name one partition and at least one of them is a full member's. */
int vhca_pkey_index(const struct vhca_port *port, u16 pkey)
{
	int i;

	for (i = 0; i < VHCA_PKEYS && (pkey & ~PKEY_FULL_MEMBER); i++)
		if (!((port->pkeys[i] ^ pkey) & ~PKEY_FULL_MEMBER) &&
		    ((port->pkeys[i] | pkey) & PKEY_FULL_MEMBER))
			return i;
	return -ENOENT;
}

static void deliver_unicast(const struct vhca_packet *packet)
{
	struct vhca_port *port = vhca_port_by_lid(packet->dlid);
	struct vhca_qp *qp;

	if (!port)
		return;
	list_for_each_entry(qp, &port->datagram_qps, on_port)
		if (qp->ib.qp_num == packet->dest_qpn)
			vhca_qp_receive(qp, packet);
}

static void deliver_multicast(const struct vhca_packet *packet)
{
	const union ib_gid *mgid = &packet->grh.dgid;
	struct vhca_port *port;
	struct vhca_qp *qp;

	list_for_each_entry(port, &vhca_ports, on_fabric) {
		if (!vhca_group_receives(mgid, port->lid))
			continue;
		list_for_each_entry(qp, &port->datagram_qps, on_port)
			if (vhca_qp_attached(qp, mgid))
				vhca_qp_receive(qp, packet);
	}
}

void vhca_fabric_deliver(const struct vhca_packet *packet)
{
	lockdep_assert_held(&vhca_lock);
	if (packet->dlid == VHCA_SM_LID)
		vhca_sa_receive(packet);
	else if (packet->dlid >= be16_to_cpu(IB_MULTICAST_LID_BASE))
		deliver_multicast(packet);
	else
		deliver_unicast(packet);
}
