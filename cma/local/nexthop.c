// SPDX-License-Identifier: GPL-2.0
/*
 * From an IP destination to a source address, a netdev and a hardware address.
 *
 * This gives the answers of ib_core's rdma_resolve_ip(), but that keeps every
 * request on one list and one thread, and retries them all whenever any
 * neighbour changes. Here a known neighbour answers at once, and an unknown one
 * wakes only the ids that wait for it, and is asked for again each second.
 */
#include <kcma/compat.h>
#include <kcma/ib_core.h>
#include <net/ip6_route.h>
#include <net/ip_fib.h>
#include <net/route.h>

#include "core/pending.h"
#include "core/restrack.h"
#include "local/attach.h"
#include "local/diagnose.h"
#include "local/nexthop.h"
#include "local/port_space.h"
#include "local/watch.h"

/* The id is not touched until the answer is complete. */
struct cma_nexthop {
	union cma_addr src;
	struct rdma_dev_addr dev_addr;
	bool local;
	bool gateway;
	bool table_full;
	union cma_addr via;		/* the gateway, or else the destination */
};

static struct dst_entry *cma_nexthop_route4(struct cma_nexthop *hop, const union cma_addr *to)
{
	struct flowi4 flow = {
		.flowi4_oif	= hop->dev_addr.bound_dev_if,
		.saddr		= hop->src.in.sin_addr.s_addr,
		.daddr		= to->in.sin_addr.s_addr,
	};
	struct rtable *route = ip_route_output_key(hop->dev_addr.net, &flow);

	if (IS_ERR(route))
		return ERR_CAST(route);

	hop->src.in.sin_addr.s_addr = flow.saddr;
	hop->dev_addr.hoplimit = ip4_dst_hoplimit(&route->dst);
	hop->local = route->rt_type == RTN_LOCAL;
	hop->gateway = route->rt_uses_gateway;
	if (route->rt_gw_family == AF_INET)
		hop->via.in.sin_addr.s_addr = route->rt_gw4;
	else if (route->rt_gw_family == AF_INET6)
		hop->via.in6 = (struct sockaddr_in6) {
			.sin6_family	= AF_INET6,
			.sin6_addr	= route->rt_gw6,
		};
	return &route->dst;
}

static struct dst_entry *cma_nexthop_route6(struct cma_nexthop *hop, const union cma_addr *to)
{
	struct flowi6 flow = {
		.flowi6_oif	= hop->dev_addr.bound_dev_if,
		.saddr		= hop->src.in6.sin6_addr,
		.daddr		= to->in6.sin6_addr,
	};
	struct dst_entry *dst;

	/* With ipv6.disable=1 there are no tables to look in. */
	if (!ipv6_mod_enabled())
		return ERR_PTR(-EAFNOSUPPORT);

	dst = ip6_dst_lookup_flow(hop->dev_addr.net, NULL, &flow, NULL);
	if (IS_ERR(dst))
		return dst;

	if (ipv6_addr_any(&hop->src.in6.sin6_addr))
		hop->src.in6.sin6_addr = flow.saddr;
	hop->dev_addr.hoplimit = ip6_dst_hoplimit(dst);
	hop->local = dst_rt6_info(dst)->rt6i_flags & RTF_LOCAL;
	hop->gateway = dst_rt6_info(dst)->rt6i_flags & RTF_GATEWAY;
	if (hop->gateway)
		hop->via.in6.sin6_addr = dst_rt6_info(dst)->rt6i_gateway;
	return dst;
}

static bool cma_nexthop_read_neigh(struct cma_nexthop *hop, struct neighbour *neigh)
{
	bool valid;

	read_lock_bh(&neigh->lock);
	valid = neigh->nud_state & NUD_VALID;
	if (valid)
		neigh_ha_snapshot(hop->dev_addr.dst_dev_addr, neigh, neigh->dev);
	read_unlock_bh(&neigh->lock);
	return valid;
}

static int cma_nexthop_neigh(struct cma_id *id, struct cma_nexthop *hop, struct dst_entry *dst)
{
	const union cma_addr *to = cma_dst(id);
	struct neighbour *neigh;
	int err = 0;

	neigh = dst_neigh_lookup(dst, to->sa.sa_family == AF_INET ? (void *)&to->in.sin_addr :
								    (void *)&to->in6.sin6_addr);
	/* The table is full, but may not stay so. */
	hop->table_full = !neigh;
	if (!neigh)
		return cma_watch_next_hop(id, NULL) ?: -EINPROGRESS;

	if (!cma_nexthop_read_neigh(hop, neigh)) {
		err = cma_watch_next_hop(id, neigh);
		if (!err) {
			neigh_event_send(neigh, NULL);
			/* It may have turned valid before we began to watch. */
			if (!cma_nexthop_read_neigh(hop, neigh))
				err = -EINPROGRESS;
		}
	}
	neigh_release(neigh);
	return err;
}

static int cma_nexthop_blame_route(struct cma_id *id, int err)
{
	int ifindex = cma_dev_addr(id)->bound_dev_if;
	struct cma_facts facts = {};
	enum kcma_reason reason = cma_diagnose_netdev(cma_id_net(id), ifindex, &facts);

	if (!reason && cma_source_is_gone(id))
		reason = KCMA_REASON_SOURCE_GONE;
	reason = reason ?: cma_diagnose_subnet(id, &facts);
	if (!reason)
		reason = id->dev_port && ifindex ? KCMA_REASON_NO_ROUTE_FROM_SOURCE :
						   KCMA_REASON_NO_ROUTE;
	return cma_blame_with(id, reason, err, &facts);
}

/* If the interface that it is tied to has no route, IPv4 takes the destination to be on it. */
static bool cma_nexthop_is_assumed(struct cma_id *id)
{
	struct flowi4 flow = {
		.flowi4_oif	= cma_dev_addr(id)->bound_dev_if,
		.saddr		= cma_src(id)->in.sin_addr.s_addr,
		.daddr		= cma_dst(id)->in.sin_addr.s_addr,
	};
	struct fib_result result;
	bool assumed;

	if (!flow.flowi4_oif || cma_dst(id)->sa.sa_family != AF_INET)
		return false;

	rcu_read_lock();
	assumed = fib_lookup(cma_id_net(id), &flow, &result, 0);
	rcu_read_unlock();
	return assumed;
}

static int cma_nexthop_blame(struct cma_id *id, const struct cma_nexthop *hop,
			     enum kcma_reason otherwise, int err)
{
	struct cma_facts facts = { .next_hop = hop->via };
	enum kcma_reason reason;

	reason = cma_diagnose_netdev(cma_id_net(id), hop->dev_addr.bound_dev_if, &facts);
	if (!reason && !facts.transport)
		reason = cma_diagnose_subnet(id, &facts);
	if (!reason && cma_nexthop_is_assumed(id))
		reason = KCMA_REASON_NO_ROUTE_FROM_SOURCE;
	if (!reason && cma_netdev_is_enslaved(cma_id_net(id), hop->dev_addr.bound_dev_if))
		reason = KCMA_REASON_NETDEV_ENSLAVED;
	cma_addr_set_port(&facts.next_hop, 0);
	return cma_blame_with(id, reason ?: otherwise, err, &facts);
}

/*
 * Returns -EINPROGRESS while the neighbour is unknown, and -EREMOTE for a
 * destination behind an InfiniBand router.
 */
static int cma_nexthop_lookup(struct cma_id *id, struct cma_nexthop *hop)
{
	const union cma_addr *to = cma_dst(id);
	struct rdma_dev_addr *dev_addr = &hop->dev_addr;
	bool ipv4 = to->sa.sa_family == AF_INET;
	struct net_device *netdev;
	struct dst_entry *dst;
	int err;

	hop->src = *cma_src(id);
	hop->via = *to;
	hop->table_full = false;
	*dev_addr = *cma_dev_addr(id);
	dst = ipv4 ? cma_nexthop_route4(hop, to) : cma_nexthop_route6(hop, to);
	if (IS_ERR(dst))
		return cma_nexthop_blame_route(id, PTR_ERR(dst));

	/* A local route leaves through lo or a VRF device, neither of which does RDMA. */
	rcu_read_lock();
	netdev = READ_ONCE(dst->dev);
	if (KCMA_LOOPBACK_ROUTES_ARE_LOCAL && (netdev->flags & IFF_LOOPBACK))
		hop->local = true;
	if (!hop->local)
		rdma_copy_src_l2_addr(dev_addr, netdev);
	rcu_read_unlock();

	dev_addr->network = RDMA_NETWORK_IB;
	if (hop->local) {
		err = rdma_translate_ip(&to->sa, dev_addr);
		if (err)
			err = cma_blame(id, KCMA_REASON_NO_RDMA_DEVICE, -ENODEV);
		memcpy(dev_addr->dst_dev_addr, dev_addr->src_dev_addr, MAX_ADDR_LEN);
	} else if (hop->gateway && dev_addr->dev_type == ARPHRD_INFINIBAND) {
		err = -EREMOTE;
	} else {
		/* Only RoCE v2 can be routed. */
		if (hop->gateway)
			dev_addr->network = ipv4 ? RDMA_NETWORK_IPV4 : RDMA_NETWORK_IPV6;
		err = cma_nexthop_neigh(id, hop, dst);
	}
	dst_release(dst);
	return err;
}

/* Commits a complete answer to the id, or else changes nothing. */
static int cma_nexthop_adopt(struct cma_id *id, struct cma_nexthop *hop)
{
	int err;

	cma_unwatch_next_hop(id);
	swap(*cma_dev_addr(id), hop->dev_addr);
	err = id->dev_port ? cma_watch_netdev(id) : cma_attach_for_source(id, &hop->src, NULL, 0);
	if (err) {
		*cma_dev_addr(id) = hop->dev_addr;
		return err;
	}

	cma_id_set_addrs(id, &hop->src, NULL);
	cma_restrack_add(id);
	if (!cma_transport(id)->uses_tcp_ports)
		cma_tcp_port_release(id);
	return 0;
}

static void cma_nexthop_report(struct cma_id *id, int err, struct cma_report *report)
{
	cma_report_outcome(id, report, err, CMA_IN_ADDR_RESOLVED, CMA_IN_ADDR_ERROR);
}

/*
 * The route is looked up afresh, since it may have changed during the wait. If it
 * has gone, it may be back before the deadline.
 */
static void cma_neigh_query_poll(struct cma_id *id, bool expired, struct cma_report *report)
{
	struct cma_nexthop hop;
	bool was_full = cma_watch_lacks_neighbour(id);
	int err = cma_nexthop_lookup(id, &hop);

	if (!err) {
		cma_nexthop_report(id, cma_nexthop_adopt(id, &hop), report);
	} else if (expired) {
		/* The lookup has blamed any error of its own. */
		if (!id->blame)
			cma_nexthop_blame(id, &hop, was_full || hop.table_full ?
					  KCMA_REASON_NEIGHBOUR_TABLE_FULL :
					  KCMA_REASON_NEIGHBOUR_TIMEOUT, err);
		cma_nexthop_report(id, -ETIMEDOUT, report);
	} else {
		cma_clear_blame(id);
	}
}

static void cma_neigh_query_release(struct cma_id *id)
{
	cma_unwatch(&id->neigh_watcher);
}

/* All of its state is in the id, so one serves everybody. */
static struct cma_query cma_neigh_query = {
	.poll		= cma_neigh_query_poll,
	.release	= cma_neigh_query_release,
};

/* Only ib_core can ask user space for the GID behind an InfiniBand router. */
struct cma_router_query {
	struct cma_query query;
	struct cma_id *id;
	struct cma_nexthop route;	/* as far as our own lookup came */
	struct cma_nexthop hop;
	int status;
};

static void cma_router_query_done(int status, struct sockaddr *src, struct rdma_dev_addr *dev_addr,
				  void *context)
{
	struct cma_router_query *query = context;

	query->status = status ?: cma_addr_import(&query->hop.src, src);
	cma_pending_raise(query->id, CMA_PENDING_QUERY);
}

static void cma_router_query_poll(struct cma_id *id, bool expired, struct cma_report *report)
{
	struct cma_router_query *query = container_of(id->query, typeof(*query), query);
	int err = query->status;

	if (err)
		cma_nexthop_blame(id, &query->route, KCMA_REASON_GATEWAY_GID_UNKNOWN, err);
	cma_nexthop_report(id, err ?: cma_nexthop_adopt(id, &query->hop), report);
}

static void cma_router_query_release(struct cma_id *id)
{
	struct cma_router_query *query = container_of(id->query, typeof(*query), query);

	/* Also after the callback: ib_core keeps the request until that has returned. */
	rdma_addr_cancel(&query->hop.dev_addr);
	kfree(query);
}

static int cma_router_query_start(struct cma_id *id, const struct cma_nexthop *route,
				  unsigned long timeout_ms)
{
	struct cma_router_query *query = kzalloc(sizeof(*query), GFP_KERNEL);
	int err;

	if (!query)
		return -ENOMEM;

	query->query.poll = cma_router_query_poll;
	query->query.release = cma_router_query_release;
	query->id = id;
	query->route = *route;
	query->hop.dev_addr = *cma_dev_addr(id);
	err = rdma_resolve_ip(&cma_src(id)->sa, &cma_dst(id)->sa, &query->hop.dev_addr, timeout_ms,
			      cma_router_query_done, false, query);
	if (err) {
		kfree(query);
		return cma_nexthop_blame(id, route, KCMA_REASON_GATEWAY_GID_UNKNOWN, err);
	}
	id->query = &query->query;
	return 0;
}

/* A routing error is returned; any other outcome is an event. */
int cma_nexthop_resolve(struct cma_id *id, unsigned long timeout_ms)
{
	struct cma_nexthop hop;
	int err = cma_nexthop_lookup(id, &hop);

	switch (err) {
	case 0:
		err = cma_nexthop_adopt(id, &hop);
		cma_pending_set_outcome(id, err ? CMA_IN_ADDR_ERROR : CMA_IN_ADDR_RESOLVED, err);
		return 0;
	case -EINPROGRESS:
		id->query = &cma_neigh_query;
		cma_id_set_deadline(id, timeout_ms);
		return 0;
	case -EREMOTE:
		return cma_router_query_start(id, &hop, timeout_ms);
	}
	return err;
}
