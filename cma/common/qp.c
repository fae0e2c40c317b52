// SPDX-License-Identifier: GPL-2.0
/*
 * The QP that a consumer lets us drive, and the attributes for one that it
 * drives itself. Without id->pub.qp every transition succeeds and does nothing.
 */
#include "common/qp.h"
#include "core/op.h"
#include "core/stock_trace.h"
#include "local/device.h"
#include "local/diagnose.h"

static int cma_qp_attr(struct cma_id *id, struct ib_qp_attr *attr, int *mask)
{
	int err;

	lockdep_assert_held(&id->op_mutex);
	if (!id->dev_port)
		return cma_blame(id, KCMA_REASON_WRONG_STATE, -EINVAL);

	err = cma_protocol(id)->init_qp_attr(id, attr, mask);
	if (err)
		return err;
	if ((*mask & IB_QP_TIMEOUT) && id->ack_timeout.set)
		attr->timeout = id->ack_timeout.value;
	if ((*mask & IB_QP_MIN_RNR_TIMER) && id->min_rnr_timer.set)
		attr->min_rnr_timer = id->min_rnr_timer.value;
	return 0;
}

static int cma_qp_modify(struct cma_id *id, struct ib_qp *qp, struct ib_qp_attr *attr, int mask)
{
	int err = ib_modify_qp(qp, attr, mask);

	return err ? cma_blame(id, cma_diagnose_own_end(id, KCMA_REASON_QP_ERROR), err) : 0;
}

/* @param, if given, overrides the depths that the peer asked for. */
static int cma_qp_move(struct cma_id *id, struct ib_qp *qp, enum ib_qp_state state,
		       const struct rdma_conn_param *param)
{
	struct ib_qp_attr attr = { .qp_state = state };
	int mask = 0, err;

	err = cma_qp_attr(id, &attr, &mask);
	if (err)
		return err;
	if (param) {
		attr.max_dest_rd_atomic = param->responder_resources;
		attr.max_rd_atomic = param->initiator_depth;
	}
	return cma_qp_modify(id, qp, &attr, mask);
}

/* INIT comes again because only now are the access flags known. */
int cma_qp_to_rtr(struct cma_id *id, const struct rdma_conn_param *param)
{
	if (!cma_id_qp(id))
		return 0;
	return cma_qp_move(id, cma_id_qp(id), IB_QPS_INIT, NULL) ?:
	       cma_qp_move(id, cma_id_qp(id), IB_QPS_RTR, param);
}

int cma_qp_to_rts(struct cma_id *id, const struct rdma_conn_param *param)
{
	return cma_id_qp(id) ? cma_qp_move(id, cma_id_qp(id), IB_QPS_RTS, param) : 0;
}

int cma_qp_to_error(struct cma_id *id)
{
	struct ib_qp_attr attr = { .qp_state = IB_QPS_ERR };

	lockdep_assert_held(&id->op_mutex);
	return cma_id_qp(id) ? ib_modify_qp(cma_id_qp(id), &attr, IB_QP_STATE) : 0;
}

/* A datagram QP needs no peer, so it is made ready at once. */
static int cma_qp_start(struct cma_id *id, struct ib_qp *qp)
{
	struct ib_qp_attr rtr = { .qp_state = IB_QPS_RTR }, rts = { .qp_state = IB_QPS_RTS };
	int err = cma_qp_move(id, qp, IB_QPS_INIT, NULL);

	if (err || !cma_id_is_datagram(id))
		return err;
	return cma_qp_modify(id, qp, &rtr, IB_QP_STATE) ?:
	       cma_qp_modify(id, qp, &rts, IB_QP_STATE | IB_QP_SQ_PSN);
}

static int cma_qp_create(struct cma_id *id, struct ib_pd *pd, struct ib_qp_init_attr *init_attr)
{
	struct ib_qp *qp;
	int err;

	if (pd->device != id->pub.device)
		return cma_blame(id, KCMA_REASON_BAD_ARGUMENT, -EINVAL);

	init_attr->port_num = id->pub.port_num;
	qp = ib_create_qp(pd, init_attr);
	if (IS_ERR(qp))
		return cma_blame(id, KCMA_REASON_QP_ERROR, PTR_ERR(qp));

	err = cma_qp_start(id, qp);
	if (err) {
		ib_destroy_qp(qp);
		return err;
	}
	id->pub.qp = qp;
	id->qp_num = qp->qp_num;
	id->srq = qp->srq;
	return 0;
}

/**
 * rdma_create_qp - create a QP that the connection manager moves through its states
 * @cm_id: an id that has a device
 * @pd: a protection domain of that device
 * @init_attr: as for ib_create_qp()
 *
 * Context: Process context, the id's handler included.
 * Return: 0 or a negative errno.
 */
int rdma_create_qp(struct rdma_cm_id *cm_id, struct ib_pd *pd, struct ib_qp_init_attr *init_attr)
{
	struct cma_id *id = to_cma_id(cm_id);
	int err;

	cma_op_begin(id);
	err = cma_qp_create(id, pd, init_attr);
	trace_cm_qp_create(id, pd, init_attr, err);
	return cma_op_end(id, KCMA_STEP_QP, err);
}
EXPORT_SYMBOL(rdma_create_qp);

/**
 * rdma_destroy_qp - destroy what rdma_create_qp() made
 * @cm_id: the id
 *
 * Context: Process context, the id's handler included.
 */
void rdma_destroy_qp(struct rdma_cm_id *cm_id)
{
	struct cma_id *id = cma_id_get(to_cma_id(cm_id));

	mutex_lock(&id->op_mutex);
	trace_cm_qp_destroy(id);
	id->destroying_qp = true;
	mutex_unlock(&id->op_mutex);

	/* An iWARP provider waits here for iw_cm's thread, which may want the op_mutex. */
	ib_destroy_qp(cm_id->qp);

	mutex_lock(&id->op_mutex);
	cm_id->qp = NULL;
	id->destroying_qp = false;
	mutex_unlock(&id->op_mutex);
	cma_id_put(id);
}
EXPORT_SYMBOL(rdma_destroy_qp);

/**
 * rdma_init_qp_attr - get the attributes for a QP that the consumer moves itself
 * @cm_id: an id that has a device
 * @qp_attr: names the state wanted, and gets the attributes
 * @qp_attr_mask: gets the mask for ib_modify_qp()
 *
 * Context: Process context, the id's handler included.
 * Return: 0 or a negative errno.
 */
int rdma_init_qp_attr(struct rdma_cm_id *cm_id, struct ib_qp_attr *qp_attr, int *qp_attr_mask)
{
	struct cma_id *id = to_cma_id(cm_id);

	cma_op_begin(id);
	return cma_op_end(id, KCMA_STEP_QP, cma_qp_attr(id, qp_attr, qp_attr_mask));
}
EXPORT_SYMBOL(rdma_init_qp_attr);
