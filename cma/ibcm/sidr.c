// SPDX-License-Identifier: GPL-2.0
/* Service ID resolution: how a datagram id learns its peer's QP number and Q_Key. */
#include "common/qkey.h"
#include "core/stock_trace.h"
#include "ibcm/ibcm.h"
#include "ibcm/message.h"
#include "lib/timing.h"
#include "lib/wire.h"
#include "local/diagnose.h"

int cma_sidr_connect(struct cma_id *id, struct ib_cm_id *lower, const struct rdma_conn_param *param)
{
	u8 data[IB_CM_SIDR_REQ_PRIVATE_DATA_SIZE] __aligned(4);
	struct ib_cm_sidr_req_param req = {
		.path		= id->pub.route.path_rec,
		.sgid_attr	= cma_dev_addr(id)->sgid_attr,
		.service_id	= cma_wire_service_id(id->pub.ps, cma_dst(id)),
		.private_data	= data,
		.max_cm_retries	= cma_id_connect_retries(id),
	};
	int len = cma_ibcm_build_request(id, param, data, sizeof(data));

	if (len < 0)
		return len;
	req.private_data_len = len;
	req.timeout_ms = cma_timing_sidr_ms(cma_id_connect_timeout_ms(id), req.max_cm_retries);
	return cma_message_send(id, lower, &(struct cma_outgoing){ .sidr = &req });
}

static int cma_sidr_send_rep(struct cma_id *id, struct ib_cm_sidr_rep_param *rep)
{
	trace_cm_send_sidr_rep(id);
	return cma_ibcm_check_data(id, rep->private_data, rep->private_data_len,
				   IB_CM_SIDR_REP_PRIVATE_DATA_SIZE) ?:
	       ib_send_cm_sidr_rep(id->lower, rep);
}

int cma_sidr_accept(struct cma_id *id, const struct rdma_conn_param *param)
{
	struct ib_cm_sidr_rep_param rep = {
		.status		= IB_SIDR_SUCCESS,
		.qp_num		= id->qp_num,
		.ece		= id->ece,
	};
	int err = param && param->qkey ? cma_qkey_set(id, param->qkey) : cma_qkey_set_default(id);

	if (err)
		return err;

	rep.qkey = id->qkey;
	if (param) {
		rep.private_data = param->private_data;
		rep.private_data_len = param->private_data_len;
	}
	return cma_sidr_send_rep(id, &rep);
}

int cma_sidr_reject(struct cma_id *id, const void *data, u8 len)
{
	struct ib_cm_sidr_rep_param rep = {
		.status			= IB_SIDR_REJECT,
		.private_data		= data,
		.private_data_len	= len,
	};

	return cma_sidr_send_rep(id, &rep);
}

static enum kcma_reason cma_sidr_reason(enum ib_cm_sidr_status status)
{
	if (status == IB_SIDR_UNSUPPORTED)
		return KCMA_REASON_NO_LISTENER;
	return status == IB_SIDR_REJECT ? KCMA_REASON_PEER_REJECTED : KCMA_REASON_PROTOCOL_REJECTED;
}

void cma_sidr_reply(struct cma_id *id, const struct ib_cm_event *event, struct cma_report *report)
{
	const struct ib_cm_sidr_rep_event_param *rep = &event->param.sidr_rep_rcvd;
	struct rdma_ud_param *ud = &report->event.param.ud;
	int err;

	if (!cma_id_allows(id, CMA_IN_ESTABLISHED))
		return;

	ud->private_data = event->private_data;
	ud->private_data_len = IB_CM_SIDR_REP_PRIVATE_DATA_SIZE;
	if (rep->status != IB_SIDR_SUCCESS) {
		cma_report_set(report, CMA_IN_UNREACHABLE, cma_sidr_reason(rep->status),
				   rep->status);
		return;
	}

	err = cma_qkey_set(id, rep->qkey);
	if (err) {
		cma_report_set(report, CMA_IN_QKEY_ERROR, cma_take_blame(id, err), err);
		return;
	}
	err = ib_init_ah_attr_from_path(id->pub.device, id->pub.port_num, id->pub.route.path_rec,
					&ud->ah_attr, rep->sgid_attr);
	if (err) {
		cma_report_set(report, CMA_IN_CONNECT_ERROR,
			       cma_diagnose_own_end(id, KCMA_REASON_NO_GID), err);
		return;
	}
	ud->qp_num = rep->qpn;
	ud->qkey = rep->qkey;
	report->has_ah_attr = true;
	report->input = CMA_IN_ESTABLISHED;
}
