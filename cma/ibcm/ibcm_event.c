// SPDX-License-Identifier: GPL-2.0
/* Turns ib_cm's events for a connection into reports. */
#include <kcma/compat.h>
#include <kcma/sdp.h>

#include "common/qp.h"
#include "ibcm/gate.h"
#include "ibcm/ibcm.h"
#include "ibcm/message.h"
#include "ibcm/refusal.h"
#include "lib/wire.h"

static void cma_ibcm_got_rep(struct cma_id *id, const struct ib_cm_event *event,
			     struct cma_report *report)
{
	const struct ib_cm_rep_event_param *rep = &event->param.rep_rcvd;
	bool valid;
	int err;

	if (!cma_id_allows(id, CMA_IN_REPLY))
		return;

	cma_ibcm_ask_for_time(id);
	WRITE_ONCE(id->peer_qp_num, rep->remote_qpn);
	report->event.ece = rep->ece;
	report->event.param.conn = (struct rdma_conn_param) {
		.private_data		= event->private_data,
		.private_data_len	= IB_CM_REP_PRIVATE_DATA_SIZE,
		.responder_resources	= rep->responder_resources,
		.initiator_depth	= rep->initiator_depth,
		.flow_control		= rep->flow_control,
		.rnr_retry_count	= rep->rnr_retry_count,
		.srq			= rep->srq,
		.qp_num			= rep->remote_qpn,
	};

	valid = cma_wire_reply_is_valid(id->pub.ps, event->private_data);
	if (valid && (!cma_id_qp(id) || id->pub.ps == RDMA_PS_SDP)) {
		report->input = CMA_IN_REPLY;
		return;
	}

	err = valid ? cma_ibcm_accept(id, NULL) : cma_blame(id, KCMA_REASON_BAD_HEADER, -EINVAL);
	if (err) {
		cma_qp_to_error(id);
		cma_ibcm_reject(id, NULL, 0, IB_CM_REJ_CONSUMER_DEFINED);
	}
	cma_report_outcome(id, report, err, CMA_IN_ESTABLISHED, CMA_IN_CONNECT_ERROR);
}

static enum kcma_reason cma_ibcm_reject_reason(struct cma_id *id, enum ib_cm_rej_reason code)
{
	switch (code) {
	case IB_CM_REJ_INVALID_SERVICE_ID:
		return KCMA_REASON_NO_LISTENER;
	case IB_CM_REJ_CONSUMER_DEFINED:
	case IB_CM_REJ_VENDOR_OPTION_NOT_SUPPORTED:
		return KCMA_REASON_PEER_REJECTED;
	case IB_CM_REJ_TIMEOUT:
		/* A client that has had our REP withdraws with another code. */
		return id->state == CMA_ST_REPLY_SENT ? KCMA_REASON_REPLY_NOT_RECEIVED :
							KCMA_REASON_PEER_GAVE_UP;
	case IB_CM_REJ_STALE_CONN:
		return KCMA_REASON_STALE_CONNECTION;
	default:
		return KCMA_REASON_PROTOCOL_REJECTED;
	}
}

static void cma_ibcm_got_rej(struct cma_id *id, const struct ib_cm_event *event,
			     struct cma_report *report)
{
	enum ib_cm_rej_reason code = event->param.rej_rcvd.reason;

	/* In any other state the consumer may have freed the QP already. */
	if (!cma_id_allows(id, CMA_IN_REJECTED))
		return;

	cma_qp_to_error(id);
	cma_report_set(report, CMA_IN_REJECTED, cma_ibcm_reject_reason(id, code), code);
	cma_refusal_note(id, &event->param.rej_rcvd);
	report->event.param.conn.private_data = event->private_data;
	report->event.param.conn.private_data_len = IB_CM_REJ_PRIVATE_DATA_SIZE;
}

static void cma_ibcm_translate(struct cma_id *id, const struct ib_cm_event *event,
			       struct cma_report *report)
{
	switch (event->event) {
	case IB_CM_MRA_RECEIVED:
		id->reply_acked = id->state == CMA_ST_REPLY_SENT;
		report->input = CMA_IN_ACKED;
		break;
	case IB_CM_REP_RECEIVED:
		cma_ibcm_got_rep(id, event, report);
		break;
	case IB_CM_SIDR_REP_RECEIVED:
		cma_sidr_reply(id, event, report);
		break;
	case IB_CM_RTU_RECEIVED:
	case IB_CM_USER_ESTABLISHED:
		report->input = CMA_IN_ESTABLISHED;
		break;
	case IB_CM_REJ_RECEIVED:
		cma_ibcm_got_rej(id, event, report);
		break;
	case IB_CM_DREQ_RECEIVED:
		/* The consumer has disconnected already, and will not answer this. */
		if (cma_message_is_held(id))
			cma_message_hang_up(id);
		fallthrough;
	case IB_CM_DREP_RECEIVED:
		report->input = CMA_IN_DISCONNECTED;
		break;
	case IB_CM_TIMEWAIT_EXIT:
		report->input = CMA_IN_TIMEWAIT_EXIT;
		break;
	default:
		pr_warn_ratelimited("kcma: ignoring event %d of ib_cm\n", event->event);
	}
}

static void cma_ibcm_got_news(struct cma_id *id, const struct ib_cm_event *event)
{
	struct cma_report report = {};

	cma_event_lock(id);
	if (event->event != IB_CM_TIMEWAIT_EXIT) {
		cma_gate_heard_from_peer(id);
	} else if (id->state == CMA_ST_DISCONNECTING) {
		/*
		 * ib_cm goes straight to timewait, without a word, if it cannot send a
		 * DREQ. Or else its time-out is still waiting for our worker.
		 */
		cma_message_gave_up(id, CMA_IN_DISCONNECTED,
				    READ_ONCE(id->pending) & CMA_PENDING_DEFERRED ?
				    IB_WC_RESP_TIMEOUT_ERR : IB_WC_GENERAL_ERR, &report);
		cma_event_deliver(id, &report, CMA_FROM_LOWER);
		report = (struct cma_report){};
		cma_event_lock(id);
	}
	cma_ibcm_translate(id, event, &report);
	cma_event_deliver(id, &report, CMA_FROM_LOWER);
}

/*
 * This is ib_mad's one thread for the port. Destroying any id that awaits an answer
 * waits for it, so the consumer's handler must not run here.
 */
static void cma_ibcm_got_no_answer(struct cma_id *id, enum cma_input input,
				   enum ib_wc_status status)
{
	struct cma_report report = {};

	mutex_lock(&id->op_mutex);
	if (cma_id_allows(id, input) && !cma_message_send_again(id, status)) {
		cma_message_gave_up(id, input, status, &report);
		cma_pending_defer(id, &report);
	}
	mutex_unlock(&id->op_mutex);
}

/*
 * Destroying the lower id waits for every callback except that of a time-out,
 * which ib_cm makes without a reference. Freeing both ids by RCU narrows that
 * window to ib_mad's thread being preempted for a whole grace period.
 */
int cma_ibcm_callback(struct ib_cm_id *lower, const struct ib_cm_event *event)
{
	struct cma_id *id;
	bool alive;

	rcu_read_lock();
	id = lower->context;
	alive = refcount_inc_not_zero(&id->refs);
	rcu_read_unlock();
	if (!alive)
		return 0;

	switch (event->event) {
	case IB_CM_REQ_ERROR:
	case IB_CM_REP_ERROR:
	case IB_CM_SIDR_REQ_ERROR:
		cma_ibcm_got_no_answer(id, CMA_IN_UNREACHABLE, event->param.send_status);
		break;
	case IB_CM_DREQ_ERROR:
		cma_ibcm_got_no_answer(id, CMA_IN_DISCONNECTED, event->param.send_status);
		break;
	default:
		cma_ibcm_got_news(id, event);
	}
	cma_id_put(id);
	return 0;
}
EXPORT_SYMBOL_IF_KUNIT(cma_ibcm_callback);
