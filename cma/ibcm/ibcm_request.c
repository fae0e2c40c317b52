// SPDX-License-Identifier: GPL-2.0
/*
 * Incoming REQs and SIDR_REQs. ib_cm matches only the device and the service ID,
 * with one lower id for all the listeners that share them. The addresses are in
 * the private data, and are ours to check and to match.
 */
#include <kcma/ib_core.h>
#include <rdma/ib_cache.h>

#include "common/listener.h"
#include "common/request.h"
#include "core/stock_trace.h"
#include "ibcm/ibcm.h"
#include "ibcm/reverse_route.h"
#include "lib/wire.h"
#include "local/attach.h"

struct cma_ibcm_request {
	struct cma_request request;
	const struct ib_cm_event *event;
	const struct ib_cm_req_event_param *req;	/* NULL for SIDR */
	const struct ib_gid_attr *gid;			/* ours; always known on RoCE */
	struct cma_listen_target target;
	struct rdma_dev_addr dev_addr;			/* of the netdev, if there is one */
	unsigned int netdev_mtu;
	u16 pkey;
};

static void cma_ibcm_request_name_subnet(struct cma_ibcm_request *r)
{
	struct cma_facts *facts = &r->request.facts;

	facts->pkey = r->pkey;
	if (r->req) {
		facts->peer_gid = r->req->primary_path->dgid;
		facts->peer_lid = be32_to_cpu(sa_path_get_dlid(r->req->primary_path));
	}
}

static void cma_ibcm_request_init(struct cma_ibcm_request *r, struct ib_cm_id *lower,
				  const struct ib_cm_event *event)
{
	const struct ib_cm_sidr_req_event_param *sidr = &event->param.sidr_req_rcvd;
	/* A lower listener exists only while one of our ids pins its device. */
	struct cma_dev *dev = cma_dev_of(lower->device);

	r->event = event;
	if (event->event == IB_CM_REQ_RECEIVED) {
		r->req = &event->param.req_rcvd;
		r->gid = r->req->ppath_sgid_attr;
		r->pkey = be16_to_cpu(r->req->primary_path->pkey);
		r->target.port_num = r->req->port;
		r->request.qp_type = r->req->qp_type;
		r->request.hold = cma_ibcm_ask_for_time;
	} else {
		r->gid = sidr->sgid_attr;
		r->pkey = sidr->pkey;
		r->target.port_num = sidr->port;
		r->request.qp_type = IB_QPT_UD;
	}
	r->request.port = cma_dev_port(dev, r->target.port_num);
	if (r->request.port->transport->kind == KCMA_TRANSPORT_INFINIBAND)
		cma_ibcm_request_name_subnet(r);
	r->target.device = lower->device;
	r->target.service_id = lower->service_id;
	r->request.lower = lower;
	r->request.ps = (be64_to_cpu(lower->service_id) >> 16) & U16_MAX;
}

/* Moves the request into its netdev's namespace, and checks its addresses there. */
static enum kcma_reason cma_ibcm_request_locate(struct cma_ibcm_request *r)
{
	struct cma_request *request = &r->request;
	const struct cma_transport *transport = request->port->transport;
	enum kcma_reason reason = KCMA_REASON_SOURCE_GONE;
	struct net_device *netdev;

	netdev = transport->request_netdev(request->port, r->gid, r->pkey,
					   r->req ? &r->req->primary_path->sgid : NULL,
					   &request->local);
	if (!netdev)
		return transport->gids_are_ip_addresses ? reason : KCMA_REASON_NO_IPOIB_INTERFACE;

	strscpy(request->facts.netdev, netdev->name, sizeof(request->facts.netdev));
	rcu_read_lock();
	request->net = maybe_get_net(dev_net(netdev));
	if (request->net) {
		rdma_copy_src_l2_addr(&r->dev_addr, netdev);
		r->target.ifindex = netdev->ifindex;
		r->netdev_mtu = READ_ONCE(netdev->mtu);
		reason = cma_reverse_route_check(netdev, &request->local, &request->remote);
	}
	rcu_read_unlock();
	dev_put(netdev);
	return reason;
}

/* An AF_IB listener's children have GIDs for addresses, whatever the header says. */
static void cma_ibcm_request_use_gids(struct cma_ibcm_request *r, struct cma_id *listener)
{
	struct sockaddr_ib *local = &r->request.local.ib, *remote = &r->request.remote.ib;

	*remote = (struct sockaddr_ib){ .sib_family = AF_IB };
	if (r->req) {
		const struct sa_path_rec *path = r->req->primary_path;

		remote->sib_pkey = path->pkey;
		remote->sib_flowinfo = path->flow_label;
		*local = *remote;
		memcpy(&local->sib_addr, &path->sgid, sizeof(path->sgid));
		memcpy(&remote->sib_addr, &path->dgid, sizeof(path->dgid));
	} else {
		*local = cma_src(listener)->ib;
	}
	local->sib_sid = r->target.service_id;
	local->sib_sid_mask = cpu_to_be64(U64_MAX);
}

static void cma_ibcm_request_describe(const struct cma_ibcm_request *r, struct cma_id *child,
				      struct rdma_cm_event *event)
{
	u8 offset = cma_wire_header_size(child->pub.ps, cma_src(child));
	const struct ib_cm_req_event_param *req = r->req;

	if (!req) {
		event->param.ud.private_data = r->event->private_data + offset;
		event->param.ud.private_data_len = IB_CM_SIDR_REQ_PRIVATE_DATA_SIZE - offset;
		return;
	}
	event->ece = req->ece;
	event->param.conn = (struct rdma_conn_param) {
		.private_data		= r->event->private_data + offset,
		.private_data_len	= IB_CM_REQ_PRIVATE_DATA_SIZE - offset,
		.responder_resources	= req->responder_resources,
		.initiator_depth	= req->initiator_depth,
		.flow_control		= req->flow_control,
		.retry_count		= req->retry_count,
		.rnr_retry_count	= req->rnr_retry_count,
		.srq			= req->srq,
		.qp_num			= req->remote_qpn,
	};
}

static int cma_ibcm_request_adopt(struct cma_request *request, struct cma_id *child,
				  struct rdma_cm_event *event)
{
	struct cma_ibcm_request *r = container_of(request, struct cma_ibcm_request, request);
	struct rdma_dev_addr *dev_addr = cma_dev_addr(child);
	struct ib_cm_id *lower = request->lower;
	int err = 0;

	if (r->target.ifindex) {
		r->dev_addr.net = dev_addr->net;
		*dev_addr = r->dev_addr;
	} else if (r->req || !cma_addr_is_wildcard(cma_src(child))) {
		err = cma_describe_source(child, cma_src(child));
	}
	err = err ?: cma_attach_for_source(child, cma_src(child), request->port->dev,
					   request->port->num);
	if (!err && r->req) {
		WRITE_ONCE(child->peer_qp_num, r->req->remote_qpn);
		rdma_addr_set_dgid(dev_addr, &r->req->primary_path->dgid);
		err = cma_id_set_paths(child, r->req->primary_path, r->req->alternate_path);
	}
	if (err)
		return err;

	cma_ibcm_request_describe(r, child, event);
	lower->context = child;
	lower->cm_handler = cma_ibcm_callback;
	return 0;
}

/* Nothing fails here, but the first large message will never arrive. */
static void cma_ibcm_request_check_mtu(struct cma_request *request, struct cma_id *listener)
{
	struct cma_ibcm_request *r = container_of(request, struct cma_ibcm_request, request);
	enum ib_mtu own = iboe_get_mtu(r->netdev_mtu);

	/* On InfiniBand the subnet administrator has chosen one that fits. */
	if (!r->req || !request->port->transport->gids_are_ip_addresses || !own ||
	    r->req->primary_path->mtu <= own || r->req->primary_path->mtu > IB_MTU_4096)
		return;

	request->facts.mtu = ib_mtu_enum_to_int(r->req->primary_path->mtu);
	request->facts.port_mtu = ib_mtu_enum_to_int(own);
	cma_request_record(request, listener, KCMA_REASON_MTU_MISMATCH, 0);
}

static int cma_ibcm_request_route(struct cma_ibcm_request *r)
{
	struct cma_request *request = &r->request;
	struct cma_id *listener;
	int err;

	r->target.net = request->net;
	r->target.local = request->local;
	listener = cma_listen_table_find(&r->target, &request->endpoint);
	if (!listener)
		return cma_request_refuse(request, NULL, KCMA_REASON_ADDRESS_MISMATCH, -EINVAL);

	trace_cm_req_handler(request->endpoint, r->event->event);
	if (cma_addr_is_ib(cma_src(listener)))
		cma_ibcm_request_use_gids(r, listener);
	request->ps = listener->pub.ps;
	request->qp_type_fits = !listener->pub.qp_type || listener->pub.qp_type == request->qp_type;
	request->adopt = cma_ibcm_request_adopt;
	request->inspect = cma_ibcm_request_check_mtu;
	err = cma_request_offer(request, listener);
	cma_id_put(request->endpoint);
	cma_id_put(listener);
	return err;
}

/* @lower is a new id. ib_cm rejects the request and frees it unless we return 0. */
static int cma_ibcm_request_callback(struct ib_cm_id *lower, const struct ib_cm_event *event)
{
	enum kcma_reason reason = KCMA_REASON_NONE;
	struct cma_ibcm_request r = {};
	struct cma_request *request = &r.request;
	int err;

	cma_ibcm_request_init(&r, lower, event);
	if (cma_wire_parse_request(event->private_data, lower->service_id, &request->local,
				   &request->remote))
		reason = KCMA_REASON_BAD_HEADER;
	else if (!cma_addr_is_ib(&request->local))
		reason = cma_ibcm_request_locate(&r);

	/* Without a netdev there is only the initial namespace. */
	if (!request->net)
		request->net = get_net(&init_net);
	if (reason)
		err = cma_request_refuse(request, NULL, reason, -EINVAL);
	else
		err = cma_ibcm_request_route(&r);
	put_net(request->net);
	return err;
}

int cma_ibcm_listen(struct cma_id *endpoint, struct cma_id *owner)
{
	struct ib_cm_id *lower = ib_cm_insert_listen(endpoint->pub.device,
						     cma_ibcm_request_callback,
						     endpoint->listener->key.service_id);

	if (IS_ERR(lower))
		return PTR_ERR(lower);
	cma_id_set_lower(endpoint, lower);
	return 0;
}
