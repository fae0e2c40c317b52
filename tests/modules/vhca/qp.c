// SPDX-License-Identifier: GPL-2.0
/* Queue pairs: their lives, and their transitions, which are checked against the specification. */
#include "vhca.h"

static DEFINE_XARRAY_FLAGS(rc_qps, XA_FLAGS_LOCK_IRQ);

struct vhca_qp *vhca_qp_find(u32 qpn)
{
	lockdep_assert_held(&vhca_lock);
	return xa_load(&rc_qps, qpn);
}

static void discard_work(struct vhca_qp *qp)
{
	vhca_qp_flush(qp);
	vhca_cq_forget(qp->ib.send_cq, &qp->ib);
	if (qp->ib.recv_cq)
		vhca_cq_forget(qp->ib.recv_cq, &qp->ib);
}

static void set_port(struct vhca_qp *qp, u32 port_num)
{
	qp->attr.port_num = port_num;
	if (vhca_qp_is_datagram(qp))
		list_move_tail(&qp->on_port, &vhca_qp_port(qp)->datagram_qps);
}

static int create_qp(struct ib_qp *ib, struct ib_qp_init_attr *init, struct ib_udata *udata)
{
	/* Never reused, or a peer's ib_cm would take a new connection for a stale one. */
	static atomic_t last_qpn = ATOMIC_INIT(0xff);
	struct vhca_qp *qp = vhca_qp(ib);

	if (init->srq || init->create_flags || !init->send_cq)
		return -EOPNOTSUPP;
	/* The generic commands cannot carry inline data. */
	if (udata)
		init->cap.max_inline_data = 0;
	qp->from_user = udata;
	qp->attr.cap = init->cap;
	qp->signal_all = init->sq_sig_type == IB_SIGNAL_ALL_WR;
	INIT_LIST_HEAD(&qp->on_port);
	INIT_LIST_HEAD(&qp->receives);
	INIT_LIST_HEAD(&qp->sends);
	INIT_LIST_HEAD(&qp->arrived);
	INIT_LIST_HEAD(&qp->attachments);
	if (init->qp_type == IB_QPT_SMI || init->qp_type == IB_QPT_GSI) {
		ib->qp_num = init->qp_type == IB_QPT_GSI;
		spin_lock_irq(&vhca_lock);
		set_port(qp, init->port_num);
		spin_unlock_irq(&vhca_lock);
		return 0;
	}
	ib->qp_num = atomic_inc_return(&last_qpn);
	return init->qp_type == IB_QPT_RC ? xa_insert_irq(&rc_qps, ib->qp_num, qp, GFP_KERNEL) : 0;
}

static int destroy_qp(struct ib_qp *ib, struct ib_udata *udata)
{
	struct ib_event event = { .device = ib->device, .event = IB_EVENT_QP_FATAL, .element.qp = ib };
	struct vhca_qp *qp = vhca_qp(ib);
	bool late_event;

	spin_lock_irq(&vhca_lock);
	list_del(&qp->on_port);
	xa_erase(&rc_qps, ib->qp_num);
	discard_work(qp);
	vhca_rc_resume_peer(qp);
	late_event = ib->qp_type == IB_QPT_RC && ib->event_handler && vhca_faults.destroy_events;
	vhca_faults.destroy_events -= late_event;
	spin_unlock_irq(&vhca_lock);

	/* A real adapter's interrupt may fall anywhere before its destroy returns. */
	if (late_event)
		ib->event_handler(&event, ib->qp_context);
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
		vhca_qp_flush(qp);
	else if (next == IB_QPS_RESET)
		discard_work(qp);
	vhca_rc_resume_peer(qp);
	return 0;
}

static int modify_qp(struct ib_qp *ib, struct ib_qp_attr *attr, int mask, struct ib_udata *udata)
{
	unsigned long flags;
	int err;

	spin_lock_irqsave(&vhca_lock, flags);
	err = transition(vhca_qp(ib), attr, mask);
	spin_unlock_irqrestore(&vhca_lock, flags);
	return err;
}

static int query_qp(struct ib_qp *ib, struct ib_qp_attr *attr, int mask,
		    struct ib_qp_init_attr *init)
{
	spin_lock_irq(&vhca_lock);
	*attr = vhca_qp(ib)->attr;
	spin_unlock_irq(&vhca_lock);
	attr->cur_qp_state = attr->qp_state;
	*init = (struct ib_qp_init_attr) { .cap = attr->cap, .qp_type = ib->qp_type };
	return 0;
}

const struct ib_device_ops vhca_qp_ops = {
	.create_qp = create_qp,
	.destroy_qp = destroy_qp,
	.modify_qp = modify_qp,
	.query_qp = query_qp,

	INIT_RDMA_OBJ_SIZE(ib_qp, vhca_qp, ib),
};
