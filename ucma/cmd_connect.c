// SPDX-License-Identifier: GPL-2.0
/* Commands that make and end connections. The QPs are user space's own business. */
#include <rdma/ib_cm.h>
#include <rdma/ib_marshall.h>

#include "command.h"

int ucma_listen(struct ucma_call *call, const struct rdma_ucm_listen *cmd)
{
	unsigned int most = READ_ONCE(ucma_max_backlog);
	int err = ucma_acquire(call, cmd->id, UCMA_NEEDS_ID);
	u32 backlog = min(cmd->backlog ?: most, most), old;

	if (err)
		return err;

	/*
	 * Set first, since requests can arrive before the call returns. If it is set
	 * already, the id is listening, the call will fail, and it must stay as it is.
	 */
	old = call->ctx->backlog;
	if (!old)
		WRITE_ONCE(call->ctx->backlog, backlog);
	/* iw_cm allocates by the backlog, so only the administrator raises its share. */
	err = kcma_listen(call->ctx->cm_id, backlog, most == UCMA_DEFAULT_MAX_BACKLOG ?
			  min(backlog, UCMA_STOCK_MAX_BACKLOG) : backlog);
	if (err)
		WRITE_ONCE(call->ctx->backlog, old);
	return err;
}

static struct rdma_conn_param ucma_conn_param(const struct rdma_cm_id *cm_id,
					      const struct rdma_ucm_conn_param *from)
{
	return (struct rdma_conn_param) {
		.private_data		= from->private_data,
		.private_data_len	= from->private_data_len,
		.responder_resources	= from->responder_resources,
		.initiator_depth	= from->initiator_depth,
		.flow_control		= from->flow_control,
		.retry_count		= from->retry_count,
		.rnr_retry_count	= from->rnr_retry_count,
		.srq			= from->srq,
		.qp_num			= from->qp_num & GENMASK(23, 0),
		/* The field was padding before AF_IB, and may hold anything. */
		.qkey = cm_id->route.addr.src_addr.ss_family == AF_IB ? from->qkey : 0,
	};
}

int ucma_connect(struct ucma_call *call, struct rdma_ucm_connect *cmd)
{
	struct rdma_conn_param param;
	int err;

	if (!cmd->conn_param.valid)
		return ucma_bad_argument(call);
	err = ucma_acquire(call, cmd->id, UCMA_NEEDS_DEVICE | UCMA_RAISES_EVENT);
	if (err)
		return err;

	param = ucma_conn_param(call->ctx->cm_id, &cmd->conn_param);
	return rdma_connect_ece(call->ctx->cm_id, &param, &cmd->ece);
}

int ucma_accept(struct ucma_call *call, struct rdma_ucm_accept *cmd)
{
	int err = ucma_acquire(call, cmd->id, UCMA_NEEDS_DEVICE);
	struct rdma_conn_param param;
	struct rdma_cm_id *cm_id;

	if (err)
		return err;

	cm_id = call->ctx->cm_id;
	param = ucma_conn_param(cm_id, &cmd->conn_param);
	/* The lock holds ESTABLISHED back until there is a cookie to report it with. */
	rdma_lock_handler(cm_id);
	err = rdma_accept_ece(cm_id, cmd->conn_param.valid ? &param : NULL, &cmd->ece);
	if (!err && cmd->conn_param.valid)
		call->ctx->cookie = cmd->uid;
	rdma_unlock_handler(cm_id);
	return err;
}

int ucma_reject(struct ucma_call *call, const struct rdma_ucm_reject *cmd)
{
	u8 reason = cmd->reason ?: IB_CM_REJ_CONSUMER_DEFINED;

	if (reason != IB_CM_REJ_CONSUMER_DEFINED && reason != IB_CM_REJ_VENDOR_OPTION_NOT_SUPPORTED)
		return ucma_bad_argument(call);
	return ucma_acquire(call, cmd->id, UCMA_NEEDS_DEVICE) ?:
	       rdma_reject(call->ctx->cm_id, cmd->private_data, cmd->private_data_len, reason);
}

int ucma_disconnect(struct ucma_call *call, const struct rdma_ucm_disconnect *cmd)
{
	return ucma_acquire(call, cmd->id, UCMA_NEEDS_DEVICE) ?: rdma_disconnect(call->ctx->cm_id);
}

int ucma_notify(struct ucma_call *call, const struct rdma_ucm_notify *cmd)
{
	return ucma_acquire(call, cmd->id, UCMA_NEEDS_DEVICE) ?:
	       rdma_notify(call->ctx->cm_id, cmd->event);
}

int ucma_init_qp_attr(struct ucma_call *call, const struct rdma_ucm_init_qp_attr *cmd)
{
	struct ib_qp_attr attr = { .qp_state = cmd->qp_state };
	struct ib_uverbs_qp_attr resp = {};
	int mask = 0, err;

	if (cmd->qp_state > IB_QPS_ERR)
		return ucma_bad_argument(call);
	err = ucma_acquire(call, cmd->id, UCMA_NEEDS_DEVICE) ?:
	      rdma_init_qp_attr(call->ctx->cm_id, &attr, &mask);
	if (err)
		return err;

	ib_copy_qp_attr_to_user(call->ctx->cm_id->device, &resp, &attr);
	resp.qp_attr_mask = mask;
	return ucma_reply(call, cmd->response, &resp, sizeof(resp));
}
