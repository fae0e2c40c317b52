// SPDX-License-Identifier: GPL-2.0
/*
 * The event handler of every id: it turns rdma_cm's events into queued ones.
 * Only a request can be refused, since its sender hears of that or tries again.
 * Any other event has no second chance, so its small allocation is not allowed to
 * fail. No cgroup is charged: its penalty would be served by ib_cm's shared worker.
 */
#include <linux/slab.h>
#include <rdma/ib_marshall.h>

#include "ucma.h"

#define UCMA_PARAM_SIZE sizeof_field(struct rdma_ucm_event_resp, param)

/* The ABI has two layouts, and the private data lies at another place in each. */
static void ucma_event_set_param(struct ucma_event *queued, struct rdma_cm_event *event,
				 struct ib_device *device, bool datagram)
{
	const struct rdma_conn_param *conn = &event->param.conn;
	struct rdma_ud_param *ud = &event->param.ud;
	struct rdma_ucm_conn_param *to_conn = (void *)queued->param;
	struct rdma_ucm_ud_param *to_ud = (void *)queued->param;

	if (datagram) {
		*to_ud = (struct rdma_ucm_ud_param) {
			.qp_num			= ud->qp_num,
			.qkey			= ud->qkey,
			.private_data_len	= ud->private_data_len,
		};
		ib_copy_ah_attr_to_user(device, &to_ud->ah_attr, &ud->ah_attr);
	} else {
		*to_conn = (struct rdma_ucm_conn_param) {
			.qp_num			= conn->qp_num,
			.private_data_len	= conn->private_data_len,
			.srq			= conn->srq,
			.responder_resources	= conn->responder_resources,
			.initiator_depth	= conn->initiator_depth,
			.flow_control		= conn->flow_control,
			.retry_count		= conn->retry_count,
			.rnr_retry_count	= conn->rnr_retry_count,
		};
	}

	/* In the kernel's two, the pointer and the length lie at the same place. */
	if (conn->private_data_len)
		memcpy(datagram ? to_ud->private_data : to_conn->private_data, conn->private_data,
		       conn->private_data_len);
}

static bool ucma_event_has_param(const struct rdma_cm_event *event)
{
	switch (event->event) {
	case RDMA_CM_EVENT_ADDR_RESOLVED:
	case RDMA_CM_EVENT_ROUTE_RESOLVED:
	case RDMA_CM_EVENT_DISCONNECTED:
	case RDMA_CM_EVENT_TIMEWAIT_EXIT:
	case RDMA_CM_EVENT_ADDR_CHANGE:
	case RDMA_CM_EVENT_DEVICE_REMOVAL:
		return false;
	default:
		return memchr_inv(&event->param, 0, sizeof(event->param));
	}
}

static struct ucma_event *ucma_event_from(struct ucma_context *ctx, struct rdma_cm_id *cm_id,
					  struct rdma_cm_event *event, gfp_t gfp)
{
	size_t size = ucma_event_has_param(event) ? UCMA_PARAM_SIZE : 0;
	struct ucma_event *queued;

	queued = ucma_event_alloc(ctx, event->event, event->status, NULL, size, gfp);
	if (!queued)
		return NULL;

	queued->ece = event->ece;
	/* For a request, librdmacm goes by the listener's type and not the child's. */
	if (size)
		ucma_event_set_param(queued, event, cm_id->device,
				     ctx->cm_id->qp_type == IB_QPT_UD);
	return queued;
}

/* -ENOMEM makes ib_cm drop a REQ without an answer. A SIDR_REQ is rejected. */
static int ucma_drop_request(struct rdma_cm_id *cm_id, enum kcma_reason reason)
{
	kcma_record_failure(cm_id, KCMA_STEP_REQUEST, reason, -ENOMEM);
	return -ENOMEM;
}

/* Runs under the listener's handler lock as well as the child's. */
static int ucma_handle_request(struct ucma_context *listener, struct rdma_cm_id *cm_id,
			       struct rdma_cm_event *event)
{
	struct ucma_context *child;
	struct ucma_event *queued;

	if (atomic_read(&listener->unread_requests) >= READ_ONCE(listener->backlog))
		return ucma_drop_request(cm_id, KCMA_REASON_BACKLOG_FULL);
	if (ucma_queue_is_full(listener->file))
		return ucma_drop_request(cm_id, KCMA_REASON_EVENT_LIMIT);

	queued = ucma_event_from(listener, cm_id, event, GFP_KERNEL);
	if (!queued)
		return ucma_drop_request(cm_id, KCMA_REASON_NO_MEMORY);

	child = ucma_context_alloc(listener->user, 0);
	if (IS_ERR(child)) {
		kfree(queued);
		return ucma_drop_request(cm_id, ucma_context_alloc_reason(PTR_ERR(child)));
	}

	ucma_context_set_id(child, cm_id);
	queued->child = child;
	queued->handle = child->handle;
	ucma_queue_add(queued);
	return 0;
}

int ucma_handler(struct rdma_cm_id *cm_id, struct rdma_cm_event *event)
{
	struct ucma_context *ctx = cm_id->context;
	struct ucma_event *queued;

	if (event->event == RDMA_CM_EVENT_CONNECT_REQUEST)
		return ucma_handle_request(ctx, cm_id, event);

	/* User space could not tell whose event it was. */
	if (ctx->cookie) {
		queued = ucma_event_from(ctx, cm_id, event, GFP_KERNEL | __GFP_NOFAIL);
		if (event->event == RDMA_CM_EVENT_MULTICAST_JOIN ||
		    event->event == RDMA_CM_EVENT_MULTICAST_ERROR) {
			queued->group = (struct ucma_group *)event->param.ud.private_data;
			queued->cookie = queued->group->cookie;
			queued->handle = queued->group->handle;
		}
		ucma_queue_add(queued);
	}
	if (event->event == RDMA_CM_EVENT_DEVICE_REMOVAL)
		ucma_close_later(ctx, cm_id);
	return 0;
}
