// SPDX-License-Identifier: GPL-2.0
/*
 * The iWARP transport, over iw_cm. The provider does the routing and matches the
 * requests. siw opens its sockets in the calling task's namespace, so listening
 * and connecting must stay in the consumer's own call.
 *
 * iw_cm has one thread for all ids, and its disconnect and destroy wait for it.
 */
#include <rdma/ib_cache.h>
#include <rdma/iw_cm.h>

#include "common/listener.h"
#include "common/qp.h"
#include "common/request.h"
#include "core/pending.h"
#include "local/attach.h"
#include "local/diagnose.h"
#include "local/port_space.h"
#include "transport/transports.h"

/* iw_cm's thread, while it is in our callback. */
static struct task_struct *cma_iwarp_thread;

static bool cma_iwarp_gid_serves(const struct ib_gid_attr *attr, struct cma_id *id)
{
	struct net_device *own = rdma_read_gid_attr_ndev_rcu(attr), *bound;

	if (IS_ERR(own) || !net_eq(dev_net(own), cma_id_net(id)))
		return false;
	bound = dev_get_by_index_rcu(cma_id_net(id), cma_dev_addr(id)->bound_dev_if);
	return bound && (own == bound || own == rdma_vlan_dev_real_dev(bound) ||
			 bound == rdma_vlan_dev_real_dev(own));
}

static bool cma_iwarp_gid_is_own_mac(const struct ib_gid_attr *attr, struct cma_id *id)
{
	union ib_gid mac;

	rdma_addr_get_sgid(cma_dev_addr(id), &mac);
	return !memcmp(&attr->gid, &mac, sizeof(mac));
}

static const struct ib_gid_attr *cma_iwarp_find_gid(const struct cma_dev_port *port,
						    struct cma_id *id, const union cma_addr *src)
{
	const struct ib_gid_attr *attr;

	if (cma_dev_addr(id)->dev_type == ARPHRD_INFINIBAND)
		return NULL;

	attr = rdma_get_gid_attr(port->dev->ib, port->num, 0);
	if (IS_ERR(attr))
		return NULL;

	/* An older ib_core records no netdev, and the GID, a MAC address, is all there is. */
	if (rcu_access_pointer(attr->ndev) ? cma_iwarp_gid_serves(attr, id) :
					     cma_iwarp_gid_is_own_mac(attr, id))
		return attr;
	rdma_put_gid_attr(attr);
	return NULL;
}

static int cma_iwarp_resolve_route(struct cma_id *id, unsigned long timeout_ms)
{
	cma_pending_set_outcome(id, CMA_IN_ROUTE_RESOLVED, 0);
	return 0;
}

static void cma_iwarp_describe(const struct iw_cm_event *from, struct rdma_cm_event *event)
{
	event->param.conn.private_data = from->private_data;
	event->param.conn.private_data_len = from->private_data_len;
	if (!from->status || from->event == IW_CM_EVENT_ESTABLISHED) {
		event->param.conn.initiator_depth = from->ird;
		event->param.conn.responder_resources = from->ord;
	}
}

/* What a provider's error means, whether it comes from the call or later. */
static enum kcma_reason cma_iwarp_reason(struct cma_id *id, int err)
{
	switch (err) {
	case -EADDRINUSE:
		return KCMA_REASON_TCP_PORT_HELD;
	case -ECONNREFUSED:
		return KCMA_REASON_NO_LISTENER;
	case -EINVAL:
		if (cma_addr_is_link_local(cma_dst(id)) && !cma_dst(id)->in6.sin6_scope_id)
			return KCMA_REASON_BAD_ARGUMENT;
		break;
	case -EINTR:
	case -ERESTARTSYS:
		return KCMA_REASON_INTERRUPTED;
	case -ETIMEDOUT:
		return cma_diagnose_own_end(id, KCMA_REASON_PEER_SILENT);
	case -ENETUNREACH:
		return cma_diagnose_own_end(id, KCMA_REASON_NO_ROUTE);
	case -EHOSTUNREACH:
		return cma_diagnose_own_end(id, KCMA_REASON_HOST_UNREACHABLE);
	}
	return cma_diagnose_own_end(id, KCMA_REASON_PROVIDER_ERROR);
}

static void cma_iwarp_got_reply(struct cma_id *id, const struct iw_cm_event *event,
				struct cma_report *report)
{
	union cma_addr src, dst;
	enum kcma_reason reason;

	if (!cma_id_allows(id, CMA_IN_REPLY))
		return;

	/* After a reset siw no longer knows the addresses. */
	if (!cma_addr_import(&src, (struct sockaddr *)&event->local_addr) &&
	    !cma_addr_import(&dst, (struct sockaddr *)&event->remote_addr) && cma_addr_port(&dst))
		cma_id_set_addrs(id, &src, &dst);
	switch (event->status) {
	case 0:
		report->input = CMA_IN_ESTABLISHED;
		break;
	case -ECONNREFUSED:
	case -ECONNRESET:
		cma_report_set(report, CMA_IN_REJECTED, KCMA_REASON_PEER_REJECTED,
				   event->status);
		break;
	case -ETIMEDOUT:
		/* siw has connected its socket inside the call, so the peer's kernel is there. */
		reason = id->pub.device->ops.driver_id == RDMA_DRIVER_SIW ?
			 KCMA_REASON_PEER_NOT_ACCEPTING : KCMA_REASON_PEER_SILENT;
		cma_report_set(report, CMA_IN_UNREACHABLE, cma_diagnose_own_end(id, reason),
			       -ETIMEDOUT);
		break;
	default:
		cma_report_set(report, CMA_IN_CONNECT_ERROR, cma_iwarp_reason(id, event->status),
				   event->status);
	}
}

static void cma_iwarp_got_event(struct cma_id *id, const struct iw_cm_event *event)
{
	struct cma_report report = { .event.status = event->status };

	cma_event_lock(id);
	if (event->event == IW_CM_EVENT_CONNECT_REPLY)
		cma_iwarp_got_reply(id, event, &report);
	else if (event->event == IW_CM_EVENT_ESTABLISHED)
		report.input = CMA_IN_ESTABLISHED;
	else if (event->event == IW_CM_EVENT_CLOSE)
		report.input = CMA_IN_CLOSED;

	if (event->event != IW_CM_EVENT_CLOSE)
		cma_iwarp_describe(event, &report.event);
	cma_event_deliver(id, &report, CMA_FROM_LOWER);
}

struct cma_iwarp_request {
	struct cma_request request;
	const struct iw_cm_event *event;
};

static int cma_iwarp_adopt(struct cma_request *request, struct cma_id *child,
			   struct rdma_cm_event *event)
{
	struct cma_iwarp_request *r = container_of(request, struct cma_iwarp_request, request);
	struct iw_cm_id *lower = request->lower;
	int err = cma_describe_source(child, cma_src(child)) ?:
		  cma_attach_for_source(child, cma_src(child), request->port->dev, 0);

	if (err)
		return err;
	cma_iwarp_describe(r->event, event);
	lower->context = child;
	return 0;
}

/* The endpoint is alive: destroying its lower id waits for this thread. */
static int cma_iwarp_got_request(struct iw_cm_id *lower, const struct iw_cm_event *event)
{
	struct cma_id *endpoint = lower->context;
	struct cma_iwarp_request r = {
		.request = {
			.net		= cma_id_net(endpoint),
			.port		= endpoint->dev_port,
			.endpoint	= endpoint,
			.lower		= lower,
			.ps		= RDMA_PS_TCP,
			.qp_type	= IB_QPT_RC,
			.qp_type_fits	= true,
			.adopt		= cma_iwarp_adopt,
		},
		.event	= event,
	};

	if (cma_addr_import(&r.request.local, (struct sockaddr *)&event->local_addr) ||
	    cma_addr_import(&r.request.remote, (struct sockaddr *)&event->remote_addr))
		return cma_request_refuse(&r.request, NULL, KCMA_REASON_PEER_GAVE_UP, -ECONNRESET);
	/* An IPv4 client of a dual-stack socket. On RoCE it has IPv4 addresses too. */
	cma_addr_unmap(&r.request.local);
	cma_addr_unmap(&r.request.remote);
	return cma_request_offer(&r.request, endpoint->listener->owner);
}

static int cma_iwarp_callback(struct iw_cm_id *lower, struct iw_cm_event *event)
{
	int err = 0;

	/* One variable is enough only because iw_cm has one thread. */
	WARN_ON_ONCE(xchg(&cma_iwarp_thread, current));
	if (event->event == IW_CM_EVENT_CONNECT_REQUEST)
		err = cma_iwarp_got_request(lower, event);
	else
		cma_iwarp_got_event(lower->context, event);
	WRITE_ONCE(cma_iwarp_thread, NULL);
	return err;
}

static bool cma_iwarp_in_callback(void)
{
	return READ_ONCE(cma_iwarp_thread) == current;
}

static struct iw_cm_id *cma_iwarp_create(struct cma_id *id, struct cma_id *owner)
{
	struct iw_cm_id *lower = iw_create_cm_id(id->pub.device, cma_iwarp_callback, id);

	if (IS_ERR(lower))
		return lower;

	memcpy(&lower->local_addr, cma_src(owner), sizeof(union cma_addr));
	lower->tos = owner->tos.value;
	lower->tos_set = owner->tos.set;
	/* The provider is about to bind the host's TCP port itself. */
	if (cma_dev_uses_sockets(id->dev_port->dev))
		cma_tcp_port_release(owner);
	cma_id_set_lower(id, lower);
	return lower;
}

/* For a listen or connect that the provider refused, and so will raise no event for. */
static int cma_iwarp_undo(struct cma_id *id, struct cma_id *owner, int err)
{
	struct iw_cm_id *lower = id->lower;

	cma_id_set_lower(id, NULL);
	iw_destroy_cm_id(lower);
	return cma_blame(owner, cma_iwarp_reason(owner, err), err);
}

static int cma_iwarp_listen(struct cma_id *endpoint, struct cma_id *owner)
{
	struct iw_cm_id *lower = cma_iwarp_create(endpoint, owner);
	int err;

	if (IS_ERR(lower))
		return PTR_ERR(lower);

	lower->afonly = READ_ONCE(owner->afonly.value);
	err = iw_cm_listen(lower, owner->listener->iwarp_backlog);
	return err ? cma_iwarp_undo(endpoint, owner, err) : 0;
}

static struct iw_cm_conn_param cma_iwarp_param(struct cma_id *id,
					       const struct rdma_conn_param *param)
{
	struct iw_cm_conn_param iw = { .qpn = id->qp_num };

	if (param) {
		iw.ord = param->initiator_depth;
		iw.ird = param->responder_resources;
		iw.private_data = param->private_data;
		iw.private_data_len = param->private_data_len;
	}
	return iw;
}

static int cma_iwarp_connect(struct cma_id *id, const struct rdma_conn_param *param)
{
	struct iw_cm_conn_param iw = cma_iwarp_param(id, param);
	struct iw_cm_id *lower = cma_iwarp_create(id, id);
	int err;

	if (IS_ERR(lower))
		return PTR_ERR(lower);

	memcpy(&lower->remote_addr, cma_dst(id), sizeof(union cma_addr));
	err = cma_qp_to_rtr(id, param) ?: iw_cm_connect(lower, &iw);
	return err ? cma_iwarp_undo(id, id, err) : 0;
}

/*
 * iw_cm must not see an accept or a reject for anything but an open request. It
 * refuses them too, but first forgets that a connect or accept is in progress,
 * and a later destroy then hits a BUG().
 */
static int cma_iwarp_accept(struct cma_id *id, const struct rdma_conn_param *param)
{
	struct iw_cm_conn_param iw = cma_iwarp_param(id, param);
	int err;

	if (id->state != CMA_ST_REQUEST_RECEIVED)
		return -EINVAL;
	if (!param)
		return cma_blame(id, KCMA_REASON_BAD_ARGUMENT, -EINVAL);
	err = cma_qp_to_rtr(id, param) ?: iw_cm_accept(id->lower, &iw);
	/* iw_cm has no event for a client that leaves before it is answered. */
	return err == -ECONNRESET ? cma_blame(id, KCMA_REASON_PEER_GAVE_UP, err) : err;
}

static int cma_iwarp_reject(struct cma_id *id, const void *data, u8 len, u8 reason)
{
	if (id->state != CMA_ST_REQUEST_RECEIVED)
		return -EINVAL;
	return iw_cm_reject(id->lower, data, len);
}

static int cma_iwarp_disconnect(struct cma_id *id)
{
	struct iw_cm_id *lower = id->lower;
	int err;

	/* This waits for the outcome of a connect, whose delivery needs the mutex. */
	mutex_unlock(&id->op_mutex);
	err = iw_cm_disconnect(lower, 0);
	mutex_lock(&id->op_mutex);
	if (err)
		return cma_blame(id, KCMA_REASON_WRONG_STATE, err);
	if (!cma_id_is_datagram(id))
		cma_id_apply(id, CMA_IN_DISCONNECT);
	return 0;
}

static int cma_iwarp_init_qp_attr(struct cma_id *id, struct ib_qp_attr *attr, int *mask)
{
	int err = 0;

	if (id->lower) {
		err = iw_cm_init_qp_attr(id->lower, attr, mask);
	} else {
		attr->qp_access_flags = 0;
		*mask = IB_QP_STATE | IB_QP_ACCESS_FLAGS;
	}
	attr->port_num = id->pub.port_num;
	*mask |= IB_QP_PORT;
	return err ? cma_blame(id, KCMA_REASON_WRONG_STATE, err) : 0;
}

static void cma_iwarp_release(void *lower)
{
	iw_destroy_cm_id(lower);
}

static const struct cma_protocol cma_iwarp_protocol = {
	.listen			= cma_iwarp_listen,
	.connect		= cma_iwarp_connect,
	.accept			= cma_iwarp_accept,
	.reject			= cma_iwarp_reject,
	.init_qp_attr		= cma_iwarp_init_qp_attr,
	.disconnect		= cma_iwarp_disconnect,
	.release		= cma_iwarp_release,
	.in_callback		= cma_iwarp_in_callback,
	.reject_msg		= iwcm_reject_msg,
	.consumer_reject_status	= -ECONNREFUSED,
};

const struct cma_transport cma_iwarp_transport = {
	.protocol		= &cma_iwarp_protocol,
	.kind			= KCMA_TRANSPORT_IWARP,
	.uses_tcp_ports		= true,
	.find_gid		= cma_iwarp_find_gid,
	.resolve_route		= cma_iwarp_resolve_route,
};

/**
 * rdma_iw_cm_id - get the iw_cm id under an id
 * @cm_id: the id
 *
 * Context: Any.
 * Return: the iw_cm id, or NULL if there is none.
 */
struct iw_cm_id *rdma_iw_cm_id(struct rdma_cm_id *cm_id)
{
	struct cma_id *id = to_cma_id(cm_id);

	return cm_id->device && cma_transport(id) == &cma_iwarp_transport ? id->lower : NULL;
}
EXPORT_SYMBOL(rdma_iw_cm_id);
