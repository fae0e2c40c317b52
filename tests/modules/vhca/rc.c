// SPDX-License-Identifier: GPL-2.0
/*
 * Reliable connections. A message is one copy between the two ends' memory, made only if both
 * were given the attributes that a real exchange would need. There are no packets and no timers:
 * a message waits for as long as its peer is not ready, and fails at once where it would time out.
 */
#include "vhca.h"

#define PSN_BITS	GENMASK(23, 0)

/* Whether @from's packets reach @to, and @to takes them for its peer's. */
static bool reaches(const struct vhca_qp *from, const struct vhca_qp *to)
{
	const struct vhca_port *source = vhca_qp_port(from), *destination = vhca_qp_port(to);
	u16 slid = source->lid | vhca_path_bits(source, rdma_ah_get_path_bits(&from->attr.ah_attr));

	return source->state == IB_PORT_ACTIVE && from->attr.dest_qp_num == to->ib.qp_num &&
	       vhca_port_by_lid(rdma_ah_get_dlid(&from->attr.ah_attr)) == destination &&
	       rdma_ah_get_dlid(&to->attr.ah_attr) == slid &&
	       vhca_pkeys_match(source->pkeys[from->attr.pkey_index],
				destination->pkeys[to->attr.pkey_index]);
}

static bool connected(const struct vhca_qp *qp, const struct vhca_qp *peer)
{
	return peer && vhca_qp_can_receive(peer) && reaches(qp, peer) && reaches(peer, qp) &&
	       !((qp->attr.sq_psn ^ peer->attr.rq_psn) & PSN_BITS);
}

static bool is_send(const struct vhca_wqe *wqe)
{
	return wqe->opcode == IB_WR_SEND || wqe->opcode == IB_WR_SEND_WITH_IMM;
}

static bool has_immediate(const struct vhca_wqe *wqe)
{
	return wqe->opcode == IB_WR_SEND_WITH_IMM || wqe->opcode == IB_WR_RDMA_WRITE_WITH_IMM;
}

static bool needs_receive(const struct vhca_wqe *wqe)
{
	return is_send(wqe) || has_immediate(wqe);
}

static enum ib_wc_status copy_to_receive(const struct vhca_qp *qp, const struct vhca_wqe *wqe,
					 struct vhca_qp *peer, struct vhca_wqe *receive)
{
	void *buffer = vhca_memory(peer, receive->sges, IB_ACCESS_LOCAL_WRITE);

	if (buffer && wqe->remote.length <= receive->sges->length)
		return vhca_copy_message(qp, wqe, buffer) ? IB_WC_SUCCESS : IB_WC_LOC_PROT_ERR;
	receive->wc.status = buffer ? IB_WC_LOC_LEN_ERR : IB_WC_LOC_PROT_ERR;
	vhca_cq_complete(peer->ib.recv_cq, receive);
	return buffer ? IB_WC_REM_INV_REQ_ERR : IB_WC_REM_OP_ERR;
}

static enum ib_wc_status copy_by_rdma(const struct vhca_qp *qp, const struct vhca_wqe *wqe,
				      const struct vhca_qp *peer)
{
	int access = wqe->opcode == IB_WR_RDMA_READ ? IB_ACCESS_REMOTE_READ : IB_ACCESS_REMOTE_WRITE;
	void *buffer = vhca_memory(peer, &wqe->remote, access);

	if (!buffer || !(peer->attr.qp_access_flags & access))
		return IB_WC_REM_ACCESS_ERR;
	return vhca_copy_message(qp, wqe, buffer) ? IB_WC_SUCCESS : IB_WC_LOC_PROT_ERR;
}

static enum ib_wc_status transfer(const struct vhca_qp *qp, const struct vhca_wqe *wqe,
				  struct vhca_qp *peer)
{
	struct vhca_wqe *receive = list_first_entry_or_null(&peer->receives, struct vhca_wqe, entry);
	enum ib_wc_status status;

	status = is_send(wqe) ? copy_to_receive(qp, wqe, peer, receive) : copy_by_rdma(qp, wqe, peer);
	if (status || !needs_receive(wqe))
		return status;
	receive->wc.opcode = is_send(wqe) ? IB_WC_RECV : IB_WC_RECV_RDMA_WITH_IMM;
	receive->wc.byte_len = wqe->remote.length;
	if (has_immediate(wqe)) {
		receive->wc.wc_flags = IB_WC_WITH_IMM;
		receive->wc.ex.imm_data = wqe->immediate;
	}
	vhca_cq_complete(peer->ib.recv_cq, receive);
	return IB_WC_SUCCESS;
}

static void send_what_can_go(struct vhca_qp *qp)
{
	struct vhca_qp *peer = vhca_qp_find(qp->attr.dest_qp_num);
	enum ib_wc_status status = IB_WC_SUCCESS;
	struct vhca_wqe *wqe;

	if (peer && peer->attr.qp_state == IB_QPS_INIT)
		return;
	while (!status && (wqe = list_first_entry_or_null(&qp->sends, struct vhca_wqe, entry))) {
		bool linked = connected(qp, peer);

		if (linked && needs_receive(wqe) && list_empty(&peer->receives))
			return;
		status = linked ? transfer(qp, wqe, peer) : IB_WC_RETRY_EXC_ERR;
		vhca_send_done(qp, wqe, status);
	}
	if (status) {
		qp->attr.qp_state = IB_QPS_ERR;
		vhca_qp_flush(qp);
		/* This recursion ends, since our own queue is empty now. */
		vhca_rc_resume_peer(qp);
	}
}

/* @qp has a new receive or a new state, or is gone: its peer may have been waiting for that. */
void vhca_rc_resume_peer(const struct vhca_qp *qp)
{
	struct vhca_qp *peer = vhca_qp_find(qp->attr.dest_qp_num);

	if (peer)
		send_what_can_go(peer);
}

/* Takes @wqe over, unless it returns an error. */
int vhca_rc_send(struct vhca_qp *qp, struct vhca_wqe *wqe, const struct ib_send_wr *wr)
{
	switch (wr->opcode) {
	case IB_WR_SEND:
	case IB_WR_SEND_WITH_IMM:
		break;
	case IB_WR_RDMA_READ:
	case IB_WR_RDMA_WRITE:
	case IB_WR_RDMA_WRITE_WITH_IMM:
		wqe->wc.opcode = wr->opcode == IB_WR_RDMA_READ ? IB_WC_RDMA_READ : IB_WC_RDMA_WRITE;
		wqe->remote.addr = rdma_wr(wr)->remote_addr;
		wqe->remote.lkey = rdma_wr(wr)->rkey;
		break;
	default:
		return -EOPNOTSUPP;
	}
	wqe->wc.byte_len = wqe->remote.length;
	list_add_tail(&wqe->entry, &qp->sends);
	send_what_can_go(qp);
	return 0;
}
