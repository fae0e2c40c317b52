// SPDX-License-Identifier: GPL-2.0
/* Datagrams on SMI, GSI and UD queue pairs, with their address handles and multicast groups. */
#include "vhca.h"

/* Datagrams wait for a receive, so that only the tap loses any; this bounds a deaf QP's share. */
#define ARRIVED_MAX	16384
#define USE_OWN_QKEY	BIT(31)

struct attachment {
	struct list_head entry;
	union ib_gid mgid;
};

static void fill_receive(struct vhca_qp *qp, const struct vhca_packet *packet)
{
	struct vhca_wqe *wqe = list_first_entry(&qp->receives, struct vhca_wqe, entry);
	struct ib_grh *grh = vhca_memory(qp, wqe->sges, IB_ACCESS_LOCAL_WRITE);
	struct ib_wc *wc = &wqe->wc;

	wc->byte_len = sizeof(*grh) + packet->length;
	wc->slid = packet->slid;
	if (packet->dlid < be16_to_cpu(IB_MULTICAST_LID_BASE))
		wc->dlid_path_bits = vhca_path_bits(vhca_qp_port(qp), packet->dlid);
	wc->sl = packet->sl;
	wc->src_qp = packet->source_qpn;
	wc->pkey_index = max(vhca_pkey_index(vhca_qp_port(qp), packet->pkey), 0);
	wc->wc_flags = (packet->has_grh ? IB_WC_GRH : 0) |
		       (packet->has_immediate ? IB_WC_WITH_IMM : 0);
	wc->ex.imm_data = packet->immediate;
	if (wc->byte_len > wqe->sges->length) {
		wc->status = IB_WC_LOC_LEN_ERR;
	} else if (!grh) {
		wc->status = IB_WC_LOC_PROT_ERR;
	} else {
		*grh = packet->grh;
		memcpy(grh + 1, packet->data, packet->length);
	}
	vhca_cq_complete(qp->ib.recv_cq, wqe);
}

static bool keys_admit(const struct vhca_qp *qp, const struct vhca_packet *packet)
{
	int pkey_index = vhca_pkey_index(vhca_qp_port(qp), packet->pkey);

	if (qp->ib.qp_type == IB_QPT_SMI)
		return true;
	return packet->qkey == qp->attr.qkey && pkey_index >= 0 &&
	       (qp->ib.qp_type == IB_QPT_GSI || pkey_index == qp->attr.pkey_index);
}

void vhca_ud_receive(struct vhca_qp *qp, const struct vhca_packet *packet)
{
	struct vhca_packet *copy;

	lockdep_assert_held(&vhca_lock);
	if (!vhca_qp_can_receive(qp) || !keys_admit(qp, packet))
		return;

	if (!list_empty(&qp->receives)) {
		fill_receive(qp, packet);
	} else if (qp->arrived_count < ARRIVED_MAX) {
		copy = vhca_packet_clone(packet);
		if (copy) {
			list_add_tail(&copy->entry, &qp->arrived);
			qp->arrived_count++;
		}
	}
}

/* A receive has been posted. */
void vhca_ud_resume(struct vhca_qp *qp)
{
	struct vhca_packet *packet = list_first_entry_or_null(&qp->arrived, typeof(*packet), entry);

	lockdep_assert_held(&vhca_lock);
	if (!packet)
		return;
	fill_receive(qp, packet);
	list_del(&packet->entry);
	qp->arrived_count--;
	kfree(packet);
}

static void address_packet(struct vhca_packet *packet, const struct vhca_qp *qp,
			   const struct ib_ud_wr *wr)
{
	const struct vhca_ah *ah = container_of(wr->ah, struct vhca_ah, ib);
	const struct ib_global_route *route = &ah->attr.grh;
	u16 pkey_index = qp->ib.qp_type == IB_QPT_UD ? qp->attr.pkey_index : wr->pkey_index;
	const struct vhca_port *port = vhca_qp_port(qp);

	packet->ingress = port->peer->num;
	packet->dlid = rdma_ah_get_dlid(&ah->attr);
	if (packet->dlid == be16_to_cpu(IB_LID_PERMISSIVE))
		packet->slid = packet->dlid;
	else
		packet->slid = port->lid | vhca_path_bits(port, rdma_ah_get_path_bits(&ah->attr));
	packet->sl = ah->attr.sl;
	packet->pkey = pkey_index < VHCA_PKEYS ? port->pkeys[pkey_index] : 0;
	packet->source_qpn = qp->ib.qp_num;
	packet->dest_qpn = wr->remote_qpn;
	packet->qkey = wr->remote_qkey & USE_OWN_QKEY ? qp->attr.qkey : wr->remote_qkey;
	packet->has_grh = ah->attr.ah_flags & IB_AH_GRH;
	if (packet->has_grh) {
		packet->grh.version_tclass_flow =
			cpu_to_be32(6 << 28 | route->traffic_class << 20 | route->flow_label);
		packet->grh.hop_limit = route->hop_limit;
		packet->grh.sgid = ah->sgid;
		packet->grh.dgid = route->dgid;
	}
}

/* Takes @wqe over, unless it returns an error. */
int vhca_ud_send(struct vhca_qp *qp, struct vhca_wqe *wqe, const struct ib_ud_wr *wr)
{
	enum ib_port_state needed = qp->ib.qp_type == IB_QPT_SMI ? IB_PORT_INIT : IB_PORT_ACTIVE;
	struct vhca_packet *packet;
	bool copied;

	lockdep_assert_held(&vhca_lock);
	if (wqe->opcode != IB_WR_SEND && wqe->opcode != IB_WR_SEND_WITH_IMM)
		return -EOPNOTSUPP;
	if (wqe->remote.length > ib_mtu_enum_to_int(VHCA_MTU))
		return -EMSGSIZE;
	packet = vhca_packet_alloc(wqe->remote.length);
	if (!packet)
		return -ENOMEM;

	address_packet(packet, qp, wr);
	packet->has_immediate = wqe->opcode == IB_WR_SEND_WITH_IMM;
	packet->immediate = packet->has_immediate ? wqe->immediate : 0;
	copied = vhca_copy_message(qp, wqe, packet->data);
	vhca_send_done(qp, wqe, copied ? IB_WC_SUCCESS : IB_WC_LOC_PROT_ERR);
	if (copied && vhca_qp_port(qp)->state >= needed)
		vhca_tap_send(packet);
	else
		kfree(packet);
	return 0;
}

static int create_ah(struct ib_ah *ib, struct rdma_ah_init_attr *init, struct ib_udata *udata)
{
	struct vhca_ah *ah = container_of(ib, struct vhca_ah, ib);
	unsigned long flags;
	bool fail;

	spin_lock_irqsave(&vhca_lock, flags);
	fail = vhca_faults.ah_failures;
	vhca_faults.ah_failures -= fail;
	spin_unlock_irqrestore(&vhca_lock, flags);
	if (fail)
		return -ENOMEM;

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

static struct attachment *find_attachment(const struct vhca_qp *qp, const union ib_gid *mgid)
{
	struct attachment *attachment;

	list_for_each_entry(attachment, &qp->attachments, entry)
		if (!memcmp(&attachment->mgid, mgid, sizeof(*mgid)))
			return attachment;
	return NULL;
}

bool vhca_ud_attached(const struct vhca_qp *qp, const union ib_gid *mgid)
{
	return find_attachment(qp, mgid);
}

static int attach_mcast(struct ib_qp *ib, union ib_gid *mgid, u16 mlid)
{
	struct attachment *attachment = kmalloc(sizeof(*attachment), GFP_KERNEL);

	if (!attachment)
		return -ENOMEM;
	attachment->mgid = *mgid;
	spin_lock_irq(&vhca_lock);
	list_add(&attachment->entry, &vhca_qp(ib)->attachments);
	spin_unlock_irq(&vhca_lock);
	return 0;
}

static int detach_mcast(struct ib_qp *ib, union ib_gid *mgid, u16 mlid)
{
	struct attachment *attachment;

	spin_lock_irq(&vhca_lock);
	attachment = find_attachment(vhca_qp(ib), mgid);
	if (attachment)
		list_del(&attachment->entry);
	spin_unlock_irq(&vhca_lock);
	if (!attachment)
		return -EINVAL;
	kfree(attachment);
	return 0;
}

const struct ib_device_ops vhca_ud_ops = {
	.create_ah = create_ah,
	.create_user_ah = create_ah,
	.query_ah = query_ah,
	.destroy_ah = destroy_ah,
	.attach_mcast = attach_mcast,
	.detach_mcast = detach_mcast,

	INIT_RDMA_OBJ_SIZE(ib_ah, vhca_ah, ib),
};
