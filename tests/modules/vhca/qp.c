// SPDX-License-Identifier: GPL-2.0
/*
 * Queue pairs. GSI and UD ones carry datagrams. Connected ones check their transitions against
 * the specification and remember their attributes, but carry nothing.
 */
#include "vhca.h"

/* Datagrams wait for a receive, so that only the tap loses any; this bounds a deaf QP's share. */
#define ARRIVED_MAX	16384
#define USE_OWN_QKEY	BIT(31)

struct attachment {
	struct list_head entry;
	union ib_gid mgid;
};

static struct vhca_qp *to_qp(struct ib_qp *ib)
{
	return container_of(ib, struct vhca_qp, ib);
}

static bool is_datagram(const struct vhca_qp *qp)
{
	return qp->ib.qp_type == IB_QPT_GSI || qp->ib.qp_type == IB_QPT_UD;
}

static struct vhca_port *port_of(const struct vhca_qp *qp)
{
	return vhca_port_of(qp->ib.device, qp->attr.port_num);
}

static struct vhca_wqe *wqe_alloc(struct vhca_qp *qp, u64 wr_id, enum ib_wc_opcode opcode)
{
	struct vhca_wqe *wqe = kzalloc(sizeof(*wqe), GFP_ATOMIC);

	if (wqe) {
		INIT_LIST_HEAD(&wqe->entry);
		wqe->wc.qp = &qp->ib;
		wqe->wc.wr_id = wr_id;
		wqe->wc.opcode = opcode;
		wqe->wc.port_num = qp->attr.port_num;
	}
	return wqe;
}

/* The device has no DMA engine, so ib_core puts kernel pointers into its SGEs. */
static void *sge_pointer(const struct ib_sge *sge)
{
	return (void *)(uintptr_t)sge->addr;
}

static void fill_receive(struct vhca_qp *qp, const struct vhca_packet *packet)
{
	struct vhca_wqe *wqe = list_first_entry(&qp->receives, struct vhca_wqe, entry);
	struct ib_grh *grh = sge_pointer(&wqe->buffer);
	struct ib_wc *wc = &wqe->wc;

	wc->byte_len = sizeof(*grh) + packet->length;
	wc->slid = packet->slid;
	wc->sl = packet->sl;
	wc->src_qp = packet->source_qpn;
	wc->pkey_index = max(vhca_pkey_index(port_of(qp), packet->pkey), 0);
	wc->wc_flags = packet->has_grh ? IB_WC_GRH : 0;
	if (wc->byte_len > wqe->buffer.length) {
		wc->status = IB_WC_LOC_LEN_ERR;
	} else {
		*grh = packet->grh;
		memcpy(grh + 1, packet->data, packet->length);
	}
	vhca_cq_complete(qp->ib.recv_cq, wqe);
}

void vhca_qp_receive(struct vhca_qp *qp, const struct vhca_packet *packet)
{
	int pkey_index = vhca_pkey_index(port_of(qp), packet->pkey);
	struct vhca_packet *copy;

	lockdep_assert_held(&vhca_lock);
	if (qp->attr.qp_state != IB_QPS_RTR && qp->attr.qp_state != IB_QPS_RTS)
		return;
	if (packet->qkey != qp->attr.qkey || pkey_index < 0)
		return;
	if (qp->ib.qp_type != IB_QPT_GSI && pkey_index != qp->attr.pkey_index)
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

static void flush_receives(struct vhca_qp *qp)
{
	struct vhca_wqe *wqe, *next;

	vhca_packets_free(&qp->arrived);
	qp->arrived_count = 0;
	list_for_each_entry_safe(wqe, next, &qp->receives, entry) {
		wqe->wc.status = IB_WC_WR_FLUSH_ERR;
		vhca_cq_complete(qp->ib.recv_cq, wqe);
	}
}

static void discard_work(struct vhca_qp *qp)
{
	flush_receives(qp);
	vhca_cq_forget(qp->ib.send_cq, &qp->ib);
	if (qp->ib.recv_cq)
		vhca_cq_forget(qp->ib.recv_cq, &qp->ib);
}

static int post_one_receive(struct vhca_qp *qp, const struct ib_recv_wr *wr)
{
	struct vhca_packet *packet;
	struct vhca_wqe *wqe;

	if (qp->attr.qp_state == IB_QPS_RESET || wr->num_sge > 1 || !qp->ib.recv_cq)
		return -EINVAL;
	wqe = wqe_alloc(qp, wr->wr_id, IB_WC_RECV);
	if (!wqe)
		return -ENOMEM;
	if (wr->num_sge)
		wqe->buffer = wr->sg_list[0];
	list_add_tail(&wqe->entry, &qp->receives);

	if (qp->attr.qp_state == IB_QPS_ERR) {
		flush_receives(qp);
	} else if (qp->arrived_count) {
		packet = list_first_entry(&qp->arrived, struct vhca_packet, entry);
		fill_receive(qp, packet);
		list_del(&packet->entry);
		qp->arrived_count--;
		kfree(packet);
	}
	return 0;
}

static void address_packet(struct vhca_packet *packet, const struct vhca_qp *qp,
			   const struct ib_ud_wr *wr)
{
	const struct vhca_ah *ah = container_of(wr->ah, struct vhca_ah, ib);
	const struct ib_global_route *route = &ah->attr.grh;
	u16 pkey_index = qp->ib.qp_type == IB_QPT_GSI ? wr->pkey_index : qp->attr.pkey_index;

	packet->slid = port_of(qp)->lid;
	packet->dlid = rdma_ah_get_dlid(&ah->attr);
	packet->sl = ah->attr.sl;
	packet->pkey = pkey_index < VHCA_PKEYS ? port_of(qp)->pkeys[pkey_index] : 0;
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

static struct vhca_packet *build_packet(const struct vhca_qp *qp, const struct ib_send_wr *wr)
{
	struct vhca_packet *packet;
	u32 length = 0;
	int i;

	if (!is_datagram(qp) || wr->opcode != IB_WR_SEND)
		return ERR_PTR(-EOPNOTSUPP);
	if (qp->attr.qp_state != IB_QPS_RTS || wr->num_sge > VHCA_SGES)
		return ERR_PTR(-EINVAL);
	for (i = 0; i < wr->num_sge; i++)
		length += wr->sg_list[i].length;
	if (length > ib_mtu_enum_to_int(VHCA_MTU))
		return ERR_PTR(-EMSGSIZE);

	packet = vhca_packet_alloc(length);
	if (!packet)
		return ERR_PTR(-ENOMEM);
	for (i = 0, length = 0; i < wr->num_sge; length += wr->sg_list[i++].length)
		memcpy(packet->data + length, sge_pointer(&wr->sg_list[i]), wr->sg_list[i].length);
	address_packet(packet, qp, ud_wr(wr));
	return packet;
}

static int post_one_send(struct vhca_qp *qp, const struct ib_send_wr *wr)
{
	struct vhca_wqe *wqe = wqe_alloc(qp, wr->wr_id, IB_WC_SEND);
	struct vhca_packet *packet;

	if (!wqe)
		return -ENOMEM;
	if (qp->attr.qp_state == IB_QPS_ERR) {
		wqe->wc.status = IB_WC_WR_FLUSH_ERR;
		vhca_cq_complete(qp->ib.send_cq, wqe);
		return 0;
	}
	packet = build_packet(qp, wr);
	if (IS_ERR(packet)) {
		kfree(wqe);
		return PTR_ERR(packet);
	}

	if (qp->signal_all || (wr->send_flags & IB_SEND_SIGNALED))
		vhca_cq_complete(qp->ib.send_cq, wqe);
	else
		kfree(wqe);
	if (port_of(qp)->active)
		vhca_tap_send(packet);
	else
		kfree(packet);
	return 0;
}

static int post_send(struct ib_qp *ib, const struct ib_send_wr *wr, const struct ib_send_wr **bad)
{
	unsigned long flags;
	int err = 0;

	spin_lock_irqsave(&vhca_lock, flags);
	for (; wr && !err; wr = wr->next) {
		*bad = wr;
		err = post_one_send(to_qp(ib), wr);
	}
	spin_unlock_irqrestore(&vhca_lock, flags);
	return err;
}

static int post_recv(struct ib_qp *ib, const struct ib_recv_wr *wr, const struct ib_recv_wr **bad)
{
	unsigned long flags;
	int err = 0;

	spin_lock_irqsave(&vhca_lock, flags);
	for (; wr && !err; wr = wr->next) {
		*bad = wr;
		err = post_one_receive(to_qp(ib), wr);
	}
	spin_unlock_irqrestore(&vhca_lock, flags);
	return err;
}

static void set_port(struct vhca_qp *qp, u32 port_num)
{
	qp->attr.port_num = port_num;
	if (is_datagram(qp))
		list_move_tail(&qp->on_port, &port_of(qp)->datagram_qps);
}

static int create_qp(struct ib_qp *ib, struct ib_qp_init_attr *init, struct ib_udata *udata)
{
	/* Never reused, or a peer's ib_cm would take a new connection for a stale one. */
	static atomic_t last_qpn = ATOMIC_INIT(0xff);
	struct vhca_qp *qp = to_qp(ib);

	if (udata || init->srq || init->create_flags || !init->send_cq)
		return -EOPNOTSUPP;
	qp->attr.cap = init->cap;
	qp->signal_all = init->sq_sig_type == IB_SIGNAL_ALL_WR;
	INIT_LIST_HEAD(&qp->on_port);
	INIT_LIST_HEAD(&qp->receives);
	INIT_LIST_HEAD(&qp->arrived);
	INIT_LIST_HEAD(&qp->attachments);
	if (init->qp_type != IB_QPT_GSI) {
		ib->qp_num = atomic_inc_return(&last_qpn);
		return 0;
	}
	ib->qp_num = 1;
	spin_lock_irq(&vhca_lock);
	set_port(qp, init->port_num);
	spin_unlock_irq(&vhca_lock);
	return 0;
}

static int destroy_qp(struct ib_qp *ib, struct ib_udata *udata)
{
	struct vhca_qp *qp = to_qp(ib);

	spin_lock_irq(&vhca_lock);
	list_del(&qp->on_port);
	discard_work(qp);
	spin_unlock_irq(&vhca_lock);
	return 0;
}

#define ATTRIBUTE(bit, member) \
	{ bit, offsetof(struct ib_qp_attr, member), sizeof_field(struct ib_qp_attr, member) }

static const struct {
	int mask;
	size_t offset, size;
} attributes[] = {
	ATTRIBUTE(IB_QP_STATE, qp_state),
	ATTRIBUTE(IB_QP_ACCESS_FLAGS, qp_access_flags),
	ATTRIBUTE(IB_QP_PKEY_INDEX, pkey_index),
	ATTRIBUTE(IB_QP_QKEY, qkey),
	ATTRIBUTE(IB_QP_AV, ah_attr),
	ATTRIBUTE(IB_QP_PATH_MTU, path_mtu),
	ATTRIBUTE(IB_QP_TIMEOUT, timeout),
	ATTRIBUTE(IB_QP_RETRY_CNT, retry_cnt),
	ATTRIBUTE(IB_QP_RNR_RETRY, rnr_retry),
	ATTRIBUTE(IB_QP_RQ_PSN, rq_psn),
	ATTRIBUTE(IB_QP_MAX_QP_RD_ATOMIC, max_rd_atomic),
	ATTRIBUTE(IB_QP_MIN_RNR_TIMER, min_rnr_timer),
	ATTRIBUTE(IB_QP_SQ_PSN, sq_psn),
	ATTRIBUTE(IB_QP_MAX_DEST_RD_ATOMIC, max_dest_rd_atomic),
	ATTRIBUTE(IB_QP_DEST_QPN, dest_qp_num),
};

static int transition(struct vhca_qp *qp, const struct ib_qp_attr *attr, int mask)
{
	enum ib_qp_state next = mask & IB_QP_STATE ? attr->qp_state : qp->attr.qp_state;
	int i;

	if (!ib_modify_qp_is_ok(qp->attr.qp_state, next, qp->ib.qp_type, mask))
		return -EINVAL;
	if ((mask & IB_QP_PORT) && !rdma_is_port_valid(qp->ib.device, attr->port_num))
		return -EINVAL;
	if ((mask & IB_QP_PKEY_INDEX) && attr->pkey_index >= VHCA_PKEYS)
		return -EINVAL;

	for (i = 0; i < ARRAY_SIZE(attributes); i++)
		if (mask & attributes[i].mask)
			memcpy((void *)&qp->attr + attributes[i].offset,
			       (const void *)attr + attributes[i].offset, attributes[i].size);
	qp->attr.ah_attr.grh.sgid_attr = NULL;
	if (mask & IB_QP_PORT)
		set_port(qp, attr->port_num);
	if (next == IB_QPS_ERR)
		flush_receives(qp);
	else if (next == IB_QPS_RESET)
		discard_work(qp);
	return 0;
}

static int modify_qp(struct ib_qp *ib, struct ib_qp_attr *attr, int mask, struct ib_udata *udata)
{
	unsigned long flags;
	int err;

	spin_lock_irqsave(&vhca_lock, flags);
	err = transition(to_qp(ib), attr, mask);
	spin_unlock_irqrestore(&vhca_lock, flags);
	return err;
}

static int query_qp(struct ib_qp *ib, struct ib_qp_attr *attr, int mask,
		    struct ib_qp_init_attr *init)
{
	spin_lock_irq(&vhca_lock);
	*attr = to_qp(ib)->attr;
	spin_unlock_irq(&vhca_lock);
	attr->cur_qp_state = attr->qp_state;
	*init = (struct ib_qp_init_attr) { .cap = attr->cap, .qp_type = ib->qp_type };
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

bool vhca_qp_attached(const struct vhca_qp *qp, const union ib_gid *mgid)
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
	list_add(&attachment->entry, &to_qp(ib)->attachments);
	spin_unlock_irq(&vhca_lock);
	return 0;
}

static int detach_mcast(struct ib_qp *ib, union ib_gid *mgid, u16 mlid)
{
	struct attachment *attachment;

	spin_lock_irq(&vhca_lock);
	attachment = find_attachment(to_qp(ib), mgid);
	if (attachment)
		list_del(&attachment->entry);
	spin_unlock_irq(&vhca_lock);
	if (!attachment)
		return -EINVAL;
	kfree(attachment);
	return 0;
}

const struct ib_device_ops vhca_qp_ops = {
	.create_qp = create_qp,
	.destroy_qp = destroy_qp,
	.modify_qp = modify_qp,
	.query_qp = query_qp,
	.post_send = post_send,
	.post_recv = post_recv,
	.attach_mcast = attach_mcast,
	.detach_mcast = detach_mcast,

	INIT_RDMA_OBJ_SIZE(ib_qp, vhca_qp, ib),
};
