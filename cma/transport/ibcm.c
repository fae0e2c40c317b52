// SPDX-License-Identifier: GPL-2.0
/* Connections over ib_cm, which InfiniBand and RoCE share. */
#include <kcma/compat.h>
#include <kcma/sdp.h>
#include <linux/random.h>
#include <rdma/ib_cache.h>

#include "common/qkey.h"
#include "common/qp.h"
#include "lib/wire.h"
#include "transport/ibcm.h"
#include "transport/pace.h"

#define CMA_PEER_RESPONSE_TIMEOUT	20	/* for our answers: about 4 s */
#define CMA_MAX_QP_RETRIES		7

/* Returns the length of a request's private data, or an error. */
int cma_ibcm_build_request(struct cma_id *id, const struct rdma_conn_param *param, u8 *out,
			   u8 room)
{
	int len = cma_wire_build_request(out, room, id->pub.ps, cma_src(id), cma_dst(id),
					 param->private_data, param->private_data_len);

	if (len >= 0)
		return len;
	return cma_blame(id, len == -EMSGSIZE ? KCMA_REASON_PRIVATE_DATA_TOO_LONG :
						KCMA_REASON_BAD_ARGUMENT, -EINVAL);
}

int cma_ibcm_check_data(struct cma_id *id, const void *data, u8 len, u8 room)
{
	return data && len > room ? cma_blame(id, KCMA_REASON_PRIVATE_DATA_TOO_LONG, -EINVAL) : 0;
}

/* If the peer repeats its message before we have answered, ib_cm sends it an MRA. */
void cma_ibcm_ask_for_time(struct cma_id *id)
{
	ib_prepare_cm_mra(id->lower);
}

/* Drawn when it is first needed, since many ids never connect. */
static u32 cma_ibcm_psn(struct cma_id *id)
{
	lockdep_assert_held(&id->op_mutex);
	if (!id->has_psn)
		id->psn = get_random_u32() & GENMASK(23, 0);
	id->has_psn = true;
	return id->psn;
}

/* The path is read only now: RDS changes its SL after the route is resolved. */
static int cma_ibcm_send_req(struct cma_id *id, struct ib_cm_id *lower,
			     const struct rdma_conn_param *param)
{
	u8 data[IB_CM_REQ_PRIVATE_DATA_SIZE] __aligned(4);
	struct rdma_route *route = &id->pub.route;
	struct ib_cm_req_param req = {
		.primary_path		= route->path_rec,
		.primary_path_inbound	= route->path_rec_inbound,
		.primary_path_outbound	= route->path_rec_outbound,
		.alternate_path		= route->num_pri_alt_paths > 1 ? route->path_rec + 1 : NULL,
		.ppath_sgid_attr	= cma_dev_addr(id)->sgid_attr,
		.service_id		= cma_wire_service_id(id->pub.ps, cma_dst(id)),
		.qp_num			= id->qp_num,
		.qp_type		= id->pub.qp_type,
		.starting_psn		= cma_ibcm_psn(id),
		.private_data		= data,
		.responder_resources	= param->responder_resources,
		.initiator_depth	= param->initiator_depth,
		.flow_control		= param->flow_control,
		.retry_count		= min_t(u8, param->retry_count, CMA_MAX_QP_RETRIES),
		.rnr_retry_count	= min_t(u8, param->rnr_retry_count, CMA_MAX_QP_RETRIES),
		.local_cm_response_timeout = CMA_PEER_RESPONSE_TIMEOUT,
		.max_cm_retries		= cma_id_connect_retries(id),
		.srq			= id->srq,
		.ece			= id->ece,
	};
	int len = cma_ibcm_build_request(id, param, data, sizeof(data));

	if (len < 0)
		return len;
	req.private_data_len = len;
	req.remote_cm_response_timeout =
		cma_wire_response_timeout(cma_id_connect_timeout_ms(id), req.max_cm_retries,
					  route->path_rec->packet_life_time);
	return cma_pace_send(id, lower, &req);
}

static int cma_ibcm_connect(struct cma_id *id, const struct rdma_conn_param *param)
{
	struct ib_cm_id *lower;
	int err;

	if (!param)
		return cma_blame(id, KCMA_REASON_BAD_ARGUMENT, -EINVAL);
	lower = ib_create_cm_id(id->pub.device, cma_ibcm_callback, id);
	if (IS_ERR(lower))
		return PTR_ERR(lower);

	if (cma_id_is_datagram(id))
		err = cma_sidr_connect(id, lower, param);
	else
		err = cma_ibcm_send_req(id, lower, param);
	/* Having sent nothing, it has no callback that could want our locks. */
	if (err)
		ib_destroy_cm_id(lower);
	else
		cma_id_set_lower(id, lower);
	return err;
}

static int cma_ibcm_send_rep(struct cma_id *id, const struct rdma_conn_param *param)
{
	struct ib_cm_rep_param rep = {
		.qp_num			= id->qp_num,
		.starting_psn		= cma_ibcm_psn(id),
		.private_data		= param->private_data,
		.private_data_len	= param->private_data_len,
		.responder_resources	= param->responder_resources,
		.initiator_depth	= param->initiator_depth,
		.flow_control		= param->flow_control,
		.rnr_retry_count	= min_t(u8, param->rnr_retry_count, CMA_MAX_QP_RETRIES),
		.srq			= id->srq,
		.ece			= id->ece,
	};

	return cma_ibcm_check_data(id, rep.private_data, rep.private_data_len,
				   IB_CM_REP_PRIVATE_DATA_SIZE) ?:
	       ib_send_cm_rep(id->lower, &rep);
}

/* With parameters this answers a REQ; without, it confirms a REP. */
static int cma_ibcm_accept(struct cma_id *id, const struct rdma_conn_param *param)
{
	int err;

	if (cma_id_is_datagram(id))
		return cma_sidr_accept(id, param);

	err = cma_qp_to_rtr(id, param) ?: cma_qp_to_rts(id, param);
	if (err)
		return err;
	return param ? cma_ibcm_send_rep(id, param) : ib_send_cm_rtu(id->lower, NULL, 0);
}

static int cma_ibcm_reject(struct cma_id *id, const void *data, u8 len, u8 reason)
{
	if (cma_id_is_datagram(id))
		return cma_sidr_reject(id, data, len);
	/* The peer has heard nothing, so there is nothing to take back. */
	if (cma_pace_holds(id))
		return 0;
	return cma_ibcm_check_data(id, data, len, IB_CM_REJ_PRIVATE_DATA_SIZE) ?:
	       ib_send_cm_rej(id->lower, reason, NULL, 0, data, len);
}

static int cma_ibcm_disconnect(struct cma_id *id)
{
	int err = cma_qp_to_error(id);

	if (err)
		return cma_blame(id, KCMA_REASON_QP_ERROR, err);
	/* Whichever of the two fits ib_cm's state goes out; often neither does. */
	if (id->lower && ib_send_cm_dreq(id->lower, NULL, 0))
		ib_send_cm_drep(id->lower, NULL, 0);
	return 0;
}

/* An XRC target's QP is shared, so its connection outlives the id. */
static bool cma_ibcm_hang_up(struct cma_id *id)
{
	return id->pub.qp_type != IB_QPT_XRC_TGT && !ib_send_cm_dreq(id->lower, NULL, 0);
}

static int cma_ibcm_notify(void *lower, enum ib_event_type event)
{
	return ib_cm_notify(lower, event);
}

/* What can be said about a QP before there is a peer. */
static int cma_ibcm_local_qp_attr(struct cma_id *id, struct ib_qp_attr *attr, int *mask)
{
	u16 pkey = cma_transport(id)->gids_are_ip_addresses ? IB_DEFAULT_PKEY_FULL :
							      ib_addr_get_pkey(cma_dev_addr(id));
	int err = ib_find_cached_pkey(id->pub.device, id->pub.port_num, pkey, &attr->pkey_index);

	if (err)
		return err;

	attr->port_num = id->pub.port_num;
	*mask = IB_QP_STATE | IB_QP_PKEY_INDEX | IB_QP_PORT;
	if (!cma_id_is_datagram(id)) {
		attr->qp_access_flags = 0;
		*mask |= IB_QP_ACCESS_FLAGS;
		return 0;
	}
	err = cma_qkey_set_default(id);
	attr->qkey = id->qkey;
	*mask |= IB_QP_QKEY;
	return err;
}

static int cma_ibcm_init_qp_attr(struct cma_id *id, struct ib_qp_attr *attr, int *mask)
{
	int err;

	if (cma_id_is_datagram(id) || (!id->lower && !id->abandoned) ||
	    (cma_pace_holds(id) && attr->qp_state == IB_QPS_INIT))
		err = cma_ibcm_local_qp_attr(id, attr, mask);
	else if (id->abandoned || ib_cm_init_qp_attr(id->lower, attr, mask))
		err = cma_blame(id, KCMA_REASON_WRONG_STATE, -EINVAL);
	else
		err = 0;

	if (attr->qp_state == IB_QPS_RTR)
		attr->rq_psn = cma_ibcm_psn(id);
	return err;
}

static void cma_ibcm_release(void *lower)
{
	ib_destroy_cm_id(lower);
}

static void cma_ibcm_got_rep(struct cma_id *id, const struct ib_cm_event *event,
			     struct cma_report *report)
{
	const struct ib_cm_rep_event_param *rep = &event->param.rep_rcvd;
	bool valid;
	int err;

	if (!cma_id_allows(id, CMA_IN_REPLY))
		return;

	cma_ibcm_ask_for_time(id);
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
	if (valid && (!id->pub.qp || id->pub.ps == RDMA_PS_SDP)) {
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

static enum kcma_reason cma_ibcm_reject_reason(enum ib_cm_rej_reason code)
{
	switch (code) {
	case IB_CM_REJ_INVALID_SERVICE_ID:
		return KCMA_REASON_NO_LISTENER;
	case IB_CM_REJ_CONSUMER_DEFINED:
	case IB_CM_REJ_VENDOR_OPTION_NOT_SUPPORTED:
		return KCMA_REASON_PEER_REJECTED;
	case IB_CM_REJ_TIMEOUT:
		return KCMA_REASON_PEER_GAVE_UP;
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
	cma_report_set(report, CMA_IN_REJECTED, cma_ibcm_reject_reason(code), code);
	report->event.param.conn.private_data = event->private_data;
	report->event.param.conn.private_data_len = IB_CM_REJ_PRIVATE_DATA_SIZE;
}

static void cma_ibcm_translate(struct cma_id *id, const struct ib_cm_event *event,
			       struct cma_report *report)
{
	switch (event->event) {
	case IB_CM_MRA_RECEIVED:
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
	case IB_CM_REQ_ERROR:
	case IB_CM_REP_ERROR:
	case IB_CM_SIDR_REQ_ERROR:
		cma_report_no_answer(id, report);
		break;
	case IB_CM_DREQ_ERROR:
		cma_report_no_disconnect_answer(report);
		break;
	case IB_CM_DREQ_RECEIVED:
	case IB_CM_DREP_RECEIVED:
		report->input = CMA_IN_DISCONNECTED;
		break;
	case IB_CM_TIMEWAIT_EXIT:
		report->input = CMA_IN_TIMEWAIT_EXIT;
		break;
	default:
		break;
	}
}

/*
 * Destroying the lower id waits for every callback except that of a time-out,
 * which ib_cm makes without a reference. Both ids outlast it by a grace period.
 */
int cma_ibcm_callback(struct ib_cm_id *lower, const struct ib_cm_event *event)
{
	struct cma_report report = {};
	struct cma_id *id;
	bool alive;

	rcu_read_lock();
	id = lower->context;
	alive = refcount_inc_not_zero(&id->refs);
	rcu_read_unlock();
	if (!alive)
		return 0;

	cma_event_lock(id);
	/* ib_cm goes straight to timewait, without a word, if it cannot send a DREQ. */
	if (event->event == IB_CM_TIMEWAIT_EXIT && id->state == CMA_ST_DISCONNECTING) {
		cma_report_no_disconnect_answer(&report);
		cma_event_deliver(id, &report, CMA_FROM_LOWER);
		report = (struct cma_report){};
		cma_event_lock(id);
	}
	cma_ibcm_translate(id, event, &report);
	cma_event_deliver(id, &report, CMA_FROM_LOWER);
	cma_id_put(id);
	return 0;
}
EXPORT_SYMBOL_IF_KUNIT(cma_ibcm_callback);

const struct cma_protocol cma_ibcm_protocol = {
	.listen			= cma_ibcm_listen,
	.connect		= cma_ibcm_connect,
	.accept			= cma_ibcm_accept,
	.reject			= cma_ibcm_reject,
	.init_qp_attr		= cma_ibcm_init_qp_attr,
	.disconnect		= cma_ibcm_disconnect,
	.hang_up		= cma_ibcm_hang_up,
	.notify			= cma_ibcm_notify,
	.release		= cma_ibcm_release,
	.reject_msg		= ibcm_reject_msg,
	.consumer_reject_status	= IB_CM_REJ_CONSUMER_DEFINED,
	.has_af_ib		= true,
	.can_give_up		= true,
};
