// SPDX-License-Identifier: GPL-2.0
/*
 * A message that awaits its answer. Most are sent at once and left to ib_cm's
 * retries. We keep a copy of one that the gate holds, or whose deadline is further
 * off than those retries last.
 */
#include <linux/etherdevice.h>
#include <kcma/compat.h>

#include "common/teardown.h"
#include "core/netns.h"
#include "core/pending.h"
#include "core/stock_trace.h"
#include "ibcm/gate.h"
#include "ibcm/message.h"
#include "lib/timing.h"
#include "local/diagnose.h"

struct cma_kept_message {
	struct cma_query query;
	struct cma_gate_ticket ticket;
	bool held;
	bool has_deadline;
	bool had_qp;
	struct cma_outgoing message;
	union {
		struct ib_cm_req_param req;
		struct ib_cm_sidr_req_param sidr;
	};
	u8 data[IB_CM_SIDR_REQ_PRIVATE_DATA_SIZE];
};

static struct cma_kept_message *cma_message_kept(struct cma_id *id)
{
	lockdep_assert_held(&id->op_mutex);
	return id->message_kept ? container_of(id->query, struct cma_kept_message, query) : NULL;
}

/* Whether ib_cm has yet to hear of the message. */
bool cma_message_is_held(struct cma_id *id)
{
	return id->message_kept && cma_message_kept(id)->held;
}

static bool cma_message_is_dreq(const struct cma_outgoing *message)
{
	return !message->req && !message->sidr;
}

/* Whichever of the two fits ib_cm's state goes out; often neither does. */
void cma_message_hang_up(struct cma_id *id)
{
	if (!ib_send_cm_dreq(id->lower, NULL, 0))
		trace_cm_sent_dreq(id);
	else if (!ib_send_cm_drep(id->lower, NULL, 0))
		trace_cm_sent_drep(id);
}

static int cma_message_post(struct cma_id *id, struct ib_cm_id *lower,
			    const struct cma_outgoing *message)
{
	int err = 0;

	if (message->req) {
		trace_cm_send_req(id);
		err = ib_send_cm_req(lower, message->req);
	} else if (message->sidr) {
		trace_cm_send_sidr_req(id);
		err = ib_send_cm_sidr_req(lower, message->sidr);
	} else {
		cma_message_hang_up(id);
	}
	return err ? cma_blame(id, cma_diagnose_own_end(id, KCMA_REASON_PROVIDER_ERROR), err) : 0;
}

/* How long ib_cm goes on repeating the message. For a DREQ, what it is on stock. */
static u64 cma_message_lifetime_ms(struct cma_id *id, const struct cma_outgoing *message)
{
	const struct ib_cm_req_param *req = message->req;

	if (message->sidr)
		return (message->sidr->max_cm_retries + 1ULL) * message->sidr->timeout_ms;
	return ((req ? req->max_cm_retries : KCMA_MAX_CONNECT_RETRIES) + 1) *
	       cma_timing_interval_ms(req ? req->remote_cm_response_timeout :
					    CMA_STOCK_RESPONSE_TIMEOUT,
				      id->pub.route.path_rec->packet_life_time);
}

/* Whose silence it is, if our own end is in order. */
static enum kcma_reason cma_message_silence(struct cma_id *id, enum cma_input input,
					    enum ib_wc_status status)
{
	if (cma_message_is_held(id))
		return KCMA_REASON_REQUEST_NOT_SENT;
	if (status != IB_WC_RESP_TIMEOUT_ERR)
		return KCMA_REASON_SEND_FAILED;
	if (cma_dev_addr(id)->dev_type == ARPHRD_ETHER &&
	    is_multicast_ether_addr(cma_dev_addr(id)->dst_dev_addr))
		return KCMA_REASON_NOT_UNICAST;
	if (id->state == CMA_ST_REQUEST_ACKED)
		return KCMA_REASON_PEER_NOT_ACCEPTING;
	if (id->state == CMA_ST_REPLY_SENT)
		return id->reply_acked ? KCMA_REASON_PEER_NOT_CONFIRMING : KCMA_REASON_PEER_SILENT;
	return input == CMA_IN_DISCONNECTED ? KCMA_REASON_DISCONNECT_TIMEOUT :
					      KCMA_REASON_PEER_SILENT;
}

/* Says why the wait ends in @input. @status is ib_mad's, or a time-out for a deadline. */
void cma_message_gave_up(struct cma_id *id, enum cma_input input, enum ib_wc_status status,
			 struct cma_report *report)
{
	enum kcma_reason silence = cma_message_silence(id, input, status);

	cma_report_set(report, input, cma_diagnose_own_end(id, silence), -ETIMEDOUT);
}

static void cma_message_poll(struct cma_id *id, bool expired, struct cma_report *report)
{
	bool disconnecting = id->state == CMA_ST_DISCONNECTING;

	if (!expired)
		return;
	cma_message_gave_up(id, disconnecting ? CMA_IN_DISCONNECTED : CMA_IN_UNREACHABLE,
			    IB_WC_RESP_TIMEOUT_ERR, report);

	/* Our deadline, unlike ib_mad's own, also runs while the message is in ib_mad's queue. */
	if (id->counted_in_gate && cma_gate_is_overfull(id) &&
	    report->reason == (disconnecting ? KCMA_REASON_DISCONNECT_TIMEOUT :
					       KCMA_REASON_PEER_SILENT))
		report->reason = KCMA_REASON_PORT_CONGESTED;
}

/* All of its state is in the id, so one serves everybody. */
static struct cma_query cma_sent_message = {
	.poll		= cma_message_poll,
	.release	= cma_gate_leave,
};

/* A destroyed QP's number may be another's by now, whose connection the peer would end. */
static bool cma_kept_is_stale(struct cma_id *id, const struct cma_kept_message *kept)
{
	return kept->had_qp && !cma_id_qp(id) && !cma_message_is_dreq(&kept->message);
}

/* Destroying the lower id sends the DREQ once, past ib_mad's limit, but ends its timewait. */
static void cma_kept_expire_dreq(struct cma_id *id)
{
	cma_abandon(id);
	cma_pending_defer(id, &(struct cma_report){ .input = CMA_IN_TIMEWAIT_EXIT });
}

static void cma_kept_poll(struct cma_id *id, bool expired, struct cma_report *report)
{
	struct cma_kept_message *kept = cma_message_kept(id);
	int err;

	if (!kept->held) {
		cma_message_poll(id, expired && kept->has_deadline, report);
	} else if (expired) {
		cma_count(cma_id_net(id), CMA_COUNTER_GATE_EXPIRED);
		cma_message_poll(id, true, report);
		if (cma_message_is_dreq(&kept->message))
			cma_kept_expire_dreq(id);
	} else if (!cma_kept_is_stale(id, kept)) {
		kept->held = false;
		cma_gate_redeem(id, &kept->ticket);
		err = cma_message_post(id, id->lower, &kept->message);
		if (err)
			cma_report_set(report, CMA_IN_CONNECT_ERROR, cma_take_blame(id, err), err);
	}
}

static void cma_kept_release(struct cma_id *id)
{
	struct cma_kept_message *kept = cma_message_kept(id);

	if (kept->held)
		cma_gate_redeem(id, &kept->ticket);
	cma_gate_leave(id);
	id->message_kept = false;
	kfree(kept);
}

static struct cma_kept_message *cma_message_keep(struct cma_id *id,
						 const struct cma_outgoing *message)
{
	struct cma_kept_message *kept = kzalloc(sizeof(*kept), GFP_KERNEL);

	if (!kept)
		return NULL;

	kept->query.poll = cma_kept_poll;
	kept->query.release = cma_kept_release;
	kept->had_qp = cma_id_qp(id);
	if (message->req) {
		kept->req = *message->req;
		kept->req.private_data = memcpy(kept->data, kept->req.private_data,
						kept->req.private_data_len);
		kept->message.req = &kept->req;
	} else if (message->sidr) {
		kept->sidr = *message->sidr;
		kept->sidr.private_data = memcpy(kept->data, kept->sidr.private_data,
						 kept->sidr.private_data_len);
		kept->message.sidr = &kept->sidr;
	}
	return kept;
}

/*
 * Sends the message now or, if the gate holds it, later; failing then is a
 * CONNECT_ERROR. Call cma_message_await() once the state has changed.
 */
int cma_message_send(struct cma_id *id, struct ib_cm_id *lower, const struct cma_outgoing *message)
{
	u32 deadline_ms = cma_message_is_dreq(message) ? 0 : cma_id_connect_timeout_ms(id);
	bool crowded = cma_gate_is_crowded(id);
	struct cma_kept_message *kept = NULL;
	int err = 0;

	lockdep_assert_held(&id->op_mutex);
	/* Without memory for a copy, the message goes as it would on stock. */
	if (crowded || (deadline_ms && deadline_ms > cma_message_lifetime_ms(id, message)))
		kept = cma_message_keep(id, message);

	if (kept && crowded && cma_gate_hold(id, &kept->ticket))
		kept->held = true;
	else
		err = cma_message_post(id, lower, message);
	if (err) {
		kfree(kept);
		return err;
	}

	id->query = kept ? &kept->query : &cma_sent_message;
	id->message_kept = kept;
	if (!cma_message_is_held(id))
		cma_gate_enter(id);
	return 0;
}

/* A held message without a deadline waits for as long as ib_cm would have repeated it. */
void cma_message_await(struct cma_id *id, u32 timeout_ms)
{
	struct cma_kept_message *kept = cma_message_kept(id);

	/* ib_mad does not limit REPs, so they are not sent from here. */
	if (!id->query)
		id->query = &cma_sent_message;
	if (kept)
		kept->has_deadline = timeout_ms;

	if (timeout_ms)
		cma_id_set_deadline(id, timeout_ms);
	else if (kept && kept->held)
		cma_id_set_deadline(id, cma_message_lifetime_ms(id, &kept->message));
}
EXPORT_SYMBOL_IF_KUNIT(cma_message_await);

/*
 * Starts another round of retries if the deadline leaves time. The lower id is the
 * same, so a server that has the request already takes these for repeats.
 */
bool cma_message_send_again(struct cma_id *id, enum ib_wc_status status)
{
	struct cma_kept_message *kept = cma_message_kept(id);
	bool sent = kept && kept->has_deadline && timer_pending(&id->deadline) &&
		    status == IB_WC_RESP_TIMEOUT_ERR && !cma_message_is_dreq(&kept->message) &&
		    !cma_kept_is_stale(id, kept) &&
		    !cma_message_post(id, id->lower, &kept->message);

	cma_clear_blame(id);
	return sent;
}
