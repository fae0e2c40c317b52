// SPDX-License-Identifier: GPL-2.0
/* Connections over ib_cm, which InfiniBand and RoCE share: the consumer's side. */
#include <kcma/compat.h>
#include <linux/random.h>
#include <rdma/ib_cache.h>

#include "common/qkey.h"
#include "common/qp.h"
#include "core/stock_trace.h"
#include "ibcm/ibcm.h"
#include "ibcm/message.h"
#include "ibcm/refusal.h"
#include "lib/timing.h"
#include "lib/wire.h"

#define CMA_MAX_QP_RETRIES 7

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
	trace_cm_prepare_mra(id);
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
	u32 deadline_ms = cma_id_connect_timeout_ms(id);
	struct rdma_route *route = &id->pub.route;
	u8 retries = cma_id_connect_retries(id);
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
		.local_cm_response_timeout = cma_timing_reply(deadline_ms, retries),
		.remote_cm_response_timeout =
			cma_timing_request(deadline_ms, retries, route->path_rec->packet_life_time),
		.max_cm_retries		= retries,
		.srq			= id->srq,
		.ece			= id->ece,
	};
	int len = cma_ibcm_build_request(id, param, data, sizeof(data));

	if (len < 0)
		return len;
	req.private_data_len = len;
	return cma_message_send(id, lower, &(struct cma_outgoing){ .req = &req });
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

	trace_cm_send_rep(id);
	return cma_ibcm_check_data(id, rep.private_data, rep.private_data_len,
				   IB_CM_REP_PRIVATE_DATA_SIZE) ?:
	       ib_send_cm_rep(id->lower, &rep);
}

/* With parameters this answers a REQ; without, it confirms a REP. */
int cma_ibcm_accept(struct cma_id *id, const struct rdma_conn_param *param)
{
	int err;

	if (cma_id_is_datagram(id))
		return cma_sidr_accept(id, param);

	err = cma_qp_to_rtr(id, param) ?: cma_qp_to_rts(id, param);
	if (err)
		return err;
	if (param)
		return cma_ibcm_send_rep(id, param);
	trace_cm_send_rtu(id);
	return ib_send_cm_rtu(id->lower, NULL, 0);
}

int cma_ibcm_reject(struct cma_id *id, const void *data, u8 len, u8 reason)
{
	if (cma_id_is_datagram(id))
		return cma_sidr_reject(id, data, len);
	/* The peer has heard nothing, so there is nothing to take back. */
	if (id->state == CMA_ST_REQUEST_SENT && cma_message_is_held(id))
		return 0;
	trace_cm_send_rej(id);
	return cma_ibcm_check_data(id, data, len, IB_CM_REJ_PRIVATE_DATA_SIZE) ?:
	       ib_send_cm_rej(id->lower, reason, NULL, 0, data, len);
}

static int cma_ibcm_disconnect(struct cma_id *id)
{
	int err = cma_qp_to_error(id);

	if (err)
		return cma_blame(id, KCMA_REASON_QP_ERROR, err);
	if (!id->lower)
		return 0;

	trace_cm_disconnect(id);
	if (id->state == CMA_ST_ESTABLISHED && !cma_id_is_datagram(id)) {
		/* First, so that the log has this end before that of a peer on this host. */
		cma_id_apply(id, CMA_IN_DISCONNECT);
		cma_message_send(id, id->lower, &(struct cma_outgoing){});
		cma_message_await(id, cma_id_connect_timeout_ms(id));
	} else if (!cma_message_is_held(id)) {
		cma_message_hang_up(id);
	}
	return 0;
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
		return cma_blame(id, KCMA_REASON_NO_PKEY, err);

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
	    (id->state == CMA_ST_REQUEST_SENT && cma_message_is_held(id) &&
	     attr->qp_state == IB_QPS_INIT))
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

const struct cma_protocol cma_ibcm_protocol = {
	.listen			= cma_ibcm_listen,
	.connect		= cma_ibcm_connect,
	.accept			= cma_ibcm_accept,
	.reject			= cma_ibcm_reject,
	.refuse			= cma_refusal_send,
	.init_qp_attr		= cma_ibcm_init_qp_attr,
	.disconnect		= cma_ibcm_disconnect,
	.await_answer		= cma_message_await,
	.notify			= cma_ibcm_notify,
	.release		= cma_ibcm_release,
	.reject_msg		= ibcm_reject_msg,
	.consumer_reject_status	= IB_CM_REJ_CONSUMER_DEFINED,
	.has_af_ib		= true,
};
