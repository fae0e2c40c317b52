// SPDX-License-Identifier: GPL-2.0
/* Work requests: posting them, reaching their memory, and flushing them. */
#include "vhca.h"

static struct vhca_wqe *wqe_alloc(struct vhca_qp *qp, u64 wr_id, const struct ib_sge *sges,
				  int sge_count)
{
	struct vhca_wqe *wqe = kzalloc(sizeof(*wqe), GFP_ATOMIC);

	if (wqe) {
		INIT_LIST_HEAD(&wqe->entry);
		wqe->wc.qp = &qp->ib;
		wqe->wc.wr_id = wr_id;
		wqe->wc.port_num = qp->attr.port_num;
		for (; wqe->sge_count < sge_count; wqe->sge_count++)
			wqe->sges[wqe->sge_count] = sges[wqe->sge_count];
	}
	return wqe;
}

/* Gathers a send's buffers into @message, or for an RDMA Read scatters @message over them. */
bool vhca_copy_message(const struct vhca_qp *qp, const struct vhca_wqe *wqe, void *message)
{
	bool scatter = wqe->opcode == IB_WR_RDMA_READ;
	const struct ib_sge *sge;
	void *buffer;

	for (sge = wqe->sges; sge < wqe->sges + wqe->sge_count; message += sge++->length) {
		buffer = vhca_memory(qp, sge, scatter ? IB_ACCESS_LOCAL_WRITE : 0);
		if (!buffer)
			return false;
		memmove(scatter ? buffer : message, scatter ? message : buffer, sge->length);
	}
	return true;
}

void vhca_send_done(struct vhca_qp *qp, struct vhca_wqe *wqe, enum ib_wc_status status)
{
	wqe->wc.status = status;
	if (status || wqe->signaled) {
		vhca_cq_complete(qp->ib.send_cq, wqe);
	} else {
		list_del(&wqe->entry);
		kfree(wqe);
	}
}

void vhca_qp_flush(struct vhca_qp *qp)
{
	struct vhca_wqe *wqe, *next;

	lockdep_assert_held(&vhca_lock);
	vhca_packets_free(&qp->arrived);
	qp->arrived_count = 0;
	list_for_each_entry_safe(wqe, next, &qp->sends, entry)
		vhca_send_done(qp, wqe, IB_WC_WR_FLUSH_ERR);
	list_for_each_entry_safe(wqe, next, &qp->receives, entry) {
		wqe->wc.status = IB_WC_WR_FLUSH_ERR;
		vhca_cq_complete(qp->ib.recv_cq, wqe);
	}
}

static int post_one_receive(struct vhca_qp *qp, const struct ib_recv_wr *wr)
{
	struct vhca_wqe *wqe;

	if (qp->attr.qp_state == IB_QPS_RESET || wr->num_sge > 1 || !qp->ib.recv_cq)
		return -EINVAL;
	wqe = wqe_alloc(qp, wr->wr_id, wr->sg_list, wr->num_sge);
	if (!wqe)
		return -ENOMEM;
	wqe->wc.opcode = IB_WC_RECV;
	list_add_tail(&wqe->entry, &qp->receives);

	if (qp->attr.qp_state == IB_QPS_ERR)
		vhca_qp_flush(qp);
	else if (vhca_qp_is_datagram(qp))
		vhca_ud_resume(qp);
	else
		vhca_rc_resume_peer(qp);
	return 0;
}

static int start_send(struct vhca_qp *qp, struct vhca_wqe *wqe, const struct ib_send_wr *wr)
{
	u64 length = 0;
	int i;

	if (qp->attr.qp_state == IB_QPS_ERR) {
		vhca_send_done(qp, wqe, IB_WC_WR_FLUSH_ERR);
		return 0;
	}
	for (i = 0; i < wqe->sge_count; i++)
		length += wqe->sges[i].length;
	if (qp->attr.qp_state != IB_QPS_RTS || length > VHCA_MESSAGE_MAX)
		return -EINVAL;

	wqe->remote.length = length;
	wqe->opcode = wr->opcode;
	wqe->immediate = wr->ex.imm_data;
	wqe->signaled = qp->signal_all || (wr->send_flags & IB_SEND_SIGNALED);
	if (vhca_qp_is_datagram(qp))
		return vhca_ud_send(qp, wqe, ud_wr(wr));
	return qp->ib.qp_type == IB_QPT_RC ? vhca_rc_send(qp, wqe, wr) : -EOPNOTSUPP;
}

static int post_one_send(struct vhca_qp *qp, const struct ib_send_wr *wr)
{
	struct vhca_wqe *wqe;
	int err;

	if (wr->num_sge > VHCA_SGES)
		return -EINVAL;
	wqe = wqe_alloc(qp, wr->wr_id, wr->sg_list, wr->num_sge);
	if (!wqe)
		return -ENOMEM;
	wqe->wc.opcode = IB_WC_SEND;
	err = start_send(qp, wqe, wr);
	if (err)
		kfree(wqe);
	return err;
}

static int post_send(struct ib_qp *ib, const struct ib_send_wr *wr, const struct ib_send_wr **bad)
{
	unsigned long flags;
	int err = 0;

	spin_lock_irqsave(&vhca_lock, flags);
	for (; wr && !err; wr = wr->next) {
		*bad = wr;
		err = post_one_send(vhca_qp(ib), wr);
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
		err = post_one_receive(vhca_qp(ib), wr);
	}
	spin_unlock_irqrestore(&vhca_lock, flags);
	return err;
}

const struct ib_device_ops vhca_work_ops = {
	.post_send = post_send,
	.post_recv = post_recv,
};
