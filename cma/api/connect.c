// SPDX-License-Identifier: GPL-2.0
/* The consumer's side of making and ending a connection, on any protocol. */
#include "common/qp.h"
#include "core/op.h"
#include "core/timeline.h"
#include "local/device.h"
#include "local/diagnose.h"

/* Without a QP of ours, the parameters describe the consumer's. */
static void cma_take_params(struct cma_id *id, const struct rdma_conn_param *param,
			    const struct rdma_ucm_ece *ece)
{
	if (param && !id->pub.qp) {
		id->qp_num = param->qp_num;
		id->srq = param->srq;
	}
	if (ece)
		id->ece = *ece;
}

/* Follows the change of state, which ends the previous wait. 0 sets no deadline. */
static void cma_await_peer(struct cma_id *id, u32 timeout_ms)
{
	if (cma_protocol(id)->await_answer)
		cma_protocol(id)->await_answer(id, timeout_ms);
}

/* The handler_mutex holds back any answer until the state is right for it. */
static int cma_connect(struct cma_id *id, const struct rdma_conn_param *param,
		       const struct rdma_ucm_ece *ece)
{
	int err;

	lockdep_assert_held(&id->handler_mutex);
	cma_op_begin(id);
	err = cma_op_check(id, CMA_IN_CONNECT);
	if (!err) {
		cma_take_params(id, param, ece);
		err = cma_protocol(id)->connect(id, param);
	}
	if (!err) {
		cma_id_apply(id, CMA_IN_CONNECT);
		cma_await_peer(id, cma_id_connect_timeout_ms(id));
	}
	return cma_op_end(id, KCMA_STEP_CONNECT, err);
}

/**
 * rdma_connect_locked - rdma_connect() for a caller that has the handler lock
 * @cm_id: an id whose route is resolved
 * @conn_param: what to ask of the peer
 *
 * Context: Process context, with the handler lock held, as a handler has it.
 * Return: as rdma_connect().
 */
int rdma_connect_locked(struct rdma_cm_id *cm_id, struct rdma_conn_param *conn_param)
{
	return cma_connect(to_cma_id(cm_id), conn_param, NULL);
}
EXPORT_SYMBOL(rdma_connect_locked);

/**
 * rdma_connect_ece - rdma_connect() with enhanced connection establishment
 * @cm_id: an id whose route is resolved
 * @conn_param: what to ask of the peer
 * @ece: the vendor's options; may be NULL
 *
 * Context: Process context. Takes the handler lock, so not from the id's
 * handler.
 * Return: as rdma_connect().
 */
int rdma_connect_ece(struct rdma_cm_id *cm_id, struct rdma_conn_param *conn_param,
		     struct rdma_ucm_ece *ece)
{
	int err;

	rdma_lock_handler(cm_id);
	err = cma_connect(to_cma_id(cm_id), conn_param, ece);
	rdma_unlock_handler(cm_id);
	return err;
}
EXPORT_SYMBOL(rdma_connect_ece);

/**
 * rdma_connect - send a connection request
 * @cm_id: an id whose route is resolved
 * @conn_param: what to ask of the peer
 *
 * Context: Process context. Takes the handler lock, so not from the id's
 * handler.
 * Return: 0 if an event will tell the outcome, or an errno, after which the
 * call can be repeated.
 */
int rdma_connect(struct rdma_cm_id *cm_id, struct rdma_conn_param *conn_param)
{
	return rdma_connect_ece(cm_id, conn_param, NULL);
}
EXPORT_SYMBOL(rdma_connect);

static bool cma_owes_answer(const struct cma_id *id)
{
	return id->state == CMA_ST_REQUEST_RECEIVED || id->state == CMA_ST_REPLY_RECEIVED;
}

static int cma_reject(struct cma_id *id, const void *data, u8 len, u8 reason)
{
	int err = id->lower ? cma_protocol(id)->reject(id, data, len, reason) : -EINVAL;

	if (!err)
		cma_id_apply(id, CMA_IN_REJECT);
	else if (!cma_owes_answer(id))
		cma_blame(id, KCMA_REASON_WRONG_STATE, err);
	return err;
}

static int cma_accept(struct cma_id *id, const struct rdma_conn_param *param,
		      const struct rdma_ucm_ece *ece)
{
	/* A REP awaits the peer's RTU; an RTU or a SIDR_REP awaits nothing. */
	enum cma_input input = param && !cma_id_is_datagram(id) ? CMA_IN_ACCEPT : CMA_IN_CONFIRM;
	int err = cma_op_check(id, input);

	if (err)
		return err;

	cma_take_params(id, param, ece);
	err = id->lower ? cma_protocol(id)->accept(id, param) : -EINVAL;
	if (!err) {
		cma_id_apply(id, input);
		/* Not the sysctl: a stock client has a lost REP repeated only after 4 s. */
		if (id->state == CMA_ST_REPLY_SENT && id->connect_timeout_ms)
			cma_await_peer(id, id->connect_timeout_ms);
		return 0;
	}

	cma_blame(id, cma_owes_answer(id) ? cma_diagnose_own_end(id, KCMA_REASON_PROVIDER_ERROR) :
					    KCMA_REASON_WRONG_STATE, err);
	cma_qp_to_error(id);
	/* An iWARP provider that failed to accept has ended the request itself. */
	if (cma_reject(id, NULL, 0, IB_CM_REJ_CONSUMER_DEFINED) && cma_owes_answer(id))
		cma_id_apply(id, CMA_IN_REJECT);
	return err;
}

/**
 * rdma_accept_ece - rdma_accept() with enhanced connection establishment
 * @cm_id: the id of a request, or one that has had CONNECT_RESPONSE
 * @conn_param: what to grant; NULL confirms a response
 * @ece: the vendor's options; may be NULL
 *
 * Context: Process context, with the handler lock held, as a handler has it.
 * Return: as rdma_accept().
 */
int rdma_accept_ece(struct rdma_cm_id *cm_id, struct rdma_conn_param *conn_param,
		    struct rdma_ucm_ece *ece)
{
	struct cma_id *id = to_cma_id(cm_id);

	lockdep_assert_held(&id->handler_mutex);
	cma_op_begin(id);
	return cma_op_end(id, KCMA_STEP_ACCEPT, cma_accept(id, conn_param, ece));
}
EXPORT_SYMBOL(rdma_accept_ece);

/**
 * rdma_accept - accept a request, or confirm a response
 * @cm_id: the id of a request, or one that has had CONNECT_RESPONSE
 * @conn_param: what to grant; NULL confirms a response
 *
 * Context: Process context, with the handler lock held, as a handler has it.
 * Return: 0, or an errno, after which the peer is rejected and the QP in error.
 */
int rdma_accept(struct rdma_cm_id *cm_id, struct rdma_conn_param *conn_param)
{
	return rdma_accept_ece(cm_id, conn_param, NULL);
}
EXPORT_SYMBOL(rdma_accept);

/**
 * rdma_reject - refuse a request or a response
 * @cm_id: the id
 * @private_data: for the peer; may be NULL
 * @private_data_len: its length
 * @reason: an enum ib_cm_rej_reason, which iWARP ignores
 *
 * The QP is left alone.
 *
 * Context: Process context, the id's handler included.
 * Return: 0 or a negative errno.
 */
int rdma_reject(struct rdma_cm_id *cm_id, const void *private_data, u8 private_data_len, u8 reason)
{
	struct cma_id *id = to_cma_id(cm_id);
	int err;

	cma_op_begin(id);
	err = cma_reject(id, private_data, private_data_len, reason);
	if (!err && id->state != CMA_ST_DESTROYING)
		cma_failure_record(id, KCMA_STEP_REJECT, KCMA_REASON_REJECTED_LOCALLY, reason);
	return cma_op_end(id, KCMA_STEP_REJECT, err);
}
EXPORT_SYMBOL(rdma_reject);

/**
 * rdma_disconnect - start a disconnect, or answer the peer's
 * @cm_id: the id
 *
 * Puts the QP in error. May be repeated. On iWARP it waits for the outcome of a
 * pending connect or accept. A listener's next requests wait up to a second for
 * it to be destroyed.
 *
 * Context: Process context, the id's handler included. Never waits for a
 * handler, so consumers can call it under locks that their handlers take.
 * Return: 0 or a negative errno.
 */
int rdma_disconnect(struct rdma_cm_id *cm_id)
{
	struct cma_id *id = to_cma_id(cm_id);
	int err;

	/*
	 * The NFS server closes its wildcards one by one. If we slept here, a client
	 * could reach the next one first: see cma_orphan_prevent().
	 */
	if (!id->res.user && READ_ONCE(id->state) == CMA_ST_LISTEN) {
		WRITE_ONCE(id->listener_closing, true);
		if (!READ_ONCE(id->lower))
			return -EINVAL;
	}

	cma_op_begin(id);
	/* On iWARP the end can be reported before the call returns. */
	if (id->state == CMA_ST_ESTABLISHED)
		cma_timeline_expect_end(id, CMA_END_DISCONNECT);
	/* Kernel consumers disconnect whatever they are about to destroy, listeners too. */
	if (!id->res.user && id->state != CMA_ST_ESTABLISHED)
		cma_blame(id, CMA_NEEDS_NO_RECORD, 0);

	if (id->lower || (id->abandoned && id->dev_port))
		err = cma_protocol(id)->disconnect(id);
	else
		err = cma_blame(id, KCMA_REASON_WRONG_STATE, -EINVAL);
	return cma_op_end(id, KCMA_STEP_DISCONNECT, err);
}
EXPORT_SYMBOL(rdma_disconnect);

/**
 * rdma_notify - pass on an event of the id's QP
 * @cm_id: the id
 * @event: IB_EVENT_COMM_EST establishes a connection whose RTU is late
 *
 * Context: Any, since QP events arrive in interrupts.
 * Return: 0, -EISCONN if it is established already, or -EINVAL.
 */
int rdma_notify(struct rdma_cm_id *cm_id, enum ib_event_type event)
{
	struct cma_id *id = to_cma_id(cm_id);
	const struct cma_protocol *protocol;
	unsigned long flags;
	int err = -EINVAL;
	void *lower;

	/*
	 * Timers take our lock, so ib_cm's must not nest in it. RCU keeps the lower
	 * id's memory if the connect is abandoned meanwhile.
	 */
	rcu_read_lock();
	spin_lock_irqsave(&id->lock, flags);
	lower = id->lower;
	protocol = lower ? cma_protocol(id) : NULL;
	spin_unlock_irqrestore(&id->lock, flags);
	if (lower)
		err = protocol->notify ? protocol->notify(lower, event) : 0;
	rcu_read_unlock();
	return err;
}
EXPORT_SYMBOL(rdma_notify);
