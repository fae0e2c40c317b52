// SPDX-License-Identifier: GPL-2.0
/*
 * The event handler of every id: it turns rdma_cm's events into queued ones.
 * Only a request can be refused, since its sender will try again. Any other
 * event has no second chance, so its small allocation is not allowed to fail.
 */
#include <linux/sched/mm.h>
#include <linux/slab.h>
#include <rdma/ib_marshall.h>

#include "ucma.h"

#define UCMA_PARAM_SIZE sizeof_field(struct rdma_ucm_event_resp, param)

static void ucma_copy_conn(struct rdma_ucm_conn_param *to, const struct rdma_conn_param *from)
{
	if (from->private_data_len)
		memcpy(to->private_data, from->private_data, from->private_data_len);
	to->private_data_len = from->private_data_len;
	to->qp_num = from->qp_num;
	to->srq = from->srq;
	to->responder_resources = from->responder_resources;
	to->initiator_depth = from->initiator_depth;
	to->flow_control = from->flow_control;
	to->retry_count = from->retry_count;
	to->rnr_retry_count = from->rnr_retry_count;
}

static void ucma_copy_ud(struct rdma_ucm_ud_param *to, struct rdma_ud_param *from,
			 struct ib_device *device)
{
	if (from->private_data_len)
		memcpy(to->private_data, from->private_data, from->private_data_len);
	to->private_data_len = from->private_data_len;
	to->qp_num = from->qp_num;
	to->qkey = from->qkey;
	ib_copy_ah_attr_to_user(device, &to->ah_attr, &from->ah_attr);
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
	if (size && ctx->cm_id->qp_type == IB_QPT_UD)
		ucma_copy_ud((void *)queued->param, &event->param.ud, cm_id->device);
	else if (size)
		ucma_copy_conn((void *)queued->param, &event->param.conn);
	return queued;
}

/* -ENOMEM makes ib_cm drop the request without an answer. */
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
	struct mem_cgroup *memcg;

	if (atomic_read(&listener->unread_requests) >= READ_ONCE(listener->backlog))
		return ucma_drop_request(cm_id, KCMA_REASON_BACKLOG_FULL);
	if (ucma_queue_is_full(listener->file))
		return ucma_drop_request(cm_id, KCMA_REASON_EVENT_LIMIT);

	queued = ucma_event_from(listener, cm_id, event, GFP_KERNEL);
	if (!queued)
		return ucma_drop_request(cm_id, KCMA_REASON_NO_MEMORY);

	memcg = set_active_memcg(listener->file->memcg);
	child = ucma_context_alloc(listener->user, 0);
	set_active_memcg(memcg);
	if (IS_ERR(child)) {
		kfree(queued);
		return ucma_drop_request(cm_id, ucma_context_alloc_reason(PTR_ERR(child)));
	}

	ucma_context_bind_id(child, cm_id);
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
	if (ctx->uid) {
		queued = ucma_event_from(ctx, cm_id, event, GFP_KERNEL | __GFP_NOFAIL);
		if (event->event == RDMA_CM_EVENT_MULTICAST_JOIN ||
		    event->event == RDMA_CM_EVENT_MULTICAST_ERROR) {
			queued->group = (struct ucma_group *)event->param.ud.private_data;
			queued->uid = queued->group->uid;
			queued->handle = queued->group->handle;
		}
		ucma_queue_add(queued);
	}
	if (event->event == RDMA_CM_EVENT_DEVICE_REMOVAL)
		ucma_close_later(ctx, cm_id->device);
	return 0;
}
