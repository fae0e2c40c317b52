// SPDX-License-Identifier: GPL-2.0
/* The exports that take an id as far as a listener or a route. */
#include <rdma/ib_cache.h>
#include <rdma/rdma_cm_ib.h>
#include <rdma/restrack.h>
#include <kcma/compat.h>
#include "cmtest.h"
#include "topology.h"

#define PORT 7001

static void create_stores_its_arguments_unchecked(void)
{
	struct endpoint *ep = ep_create_in(&init_net, 0x7777, 99, NULL);

	EXPECT(ep->id->context == ep && ep->id->event_handler == ep_handler);
	EXPECT_EQ(ep->id->ps, 0x7777);
	EXPECT_EQ(ep->id->qp_type, 99);
	EXPECT(ep->id->route.addr.dev_addr.net == &init_net);
	EXPECT(!ep->id->device && !ep->id->qp);
	EXPECT_EQ(rdma_bind_addr(ep->id, server_addr(0)), -EPROTONOSUPPORT);
	EXPECT(!ep->id->device);
}

static bool is_entry_of(struct rdma_restrack_entry *res, struct rdma_cm_id *id)
{
#if KCMA_HAVE_RES_TO_ID
	return rdma_res_to_id(res) == id;
#else
	/* ib_core finds it in the private part, which is smaller than the public one before it. */
	return (unsigned long)res - (unsigned long)id < 2 * sizeof(*id);
#endif
}

/* The entry stays valid for as long as the id does. */
static struct rdma_restrack_entry *tracked_entry(struct rdma_cm_id *id)
{
	for (u32 number = 0; number < SZ_1M; number++) {
		struct rdma_restrack_entry *res;
		bool found;

		res = rdma_restrack_get_byid(id->device, RDMA_RESTRACK_CM_ID, number);
		if (IS_ERR(res))
			continue;
		found = is_entry_of(res, id);
		rdma_restrack_put(res);
		if (found)
			return res;
	}
	cmtest_fail(HERE, "ib_core does not track the id");
	return NULL;
}

static void kernel_id_is_tracked_under_its_module(void)
{
	struct endpoint *ep = ep_bind(ep_create(NULL), server_addr(0));
	struct rdma_restrack_entry *res = tracked_entry(ep->id);

	EXPECT(!res->user && !res->task);
	OK(strcmp(res->kern_name, "cmtest"));
}

static int ignore_event(struct rdma_cm_id *id, struct rdma_cm_event *event)
{
	return 0;
}

static void user_id_is_tracked_under_its_task(void)
{
	struct rdma_cm_id *id = rdma_create_user_id(ignore_event, NULL, RDMA_PS_TCP, IB_QPT_RC);
	struct rdma_restrack_entry *res;

	OK(PTR_ERR_OR_ZERO(id));
	EXPECT(id->route.addr.dev_addr.net == current->nsproxy->net_ns);
	OK(rdma_bind_addr(id, server_addr(0)));
	res = tracked_entry(id);
	EXPECT(res->user && res->task == current);
	rdma_destroy_id(id);
}

static void bind_attaches_the_device(void)
{
	struct endpoint *ep = ep_bind(ep_create(NULL), server_addr(0));
	struct rdma_dev_addr *dev_addr = &ep->id->route.addr.dev_addr;
	struct net_device *netdev;

	EXPECT(ep->id->device && rdma_is_port_valid(ep->id->device, ep->id->port_num));
	EXPECT(same_ip(ep_src(ep), server_addr(0)) && port_of(ep_src(ep)));
	EXPECT_EQ(ep_dst(ep)->sa_family, ep_src(ep)->sa_family);
	EXPECT_EQ(dev_addr->transport, rdma_node_get_transport(ep->id->device->node_type));
	EXPECT(dev_addr->sgid_attr && dev_addr->sgid_attr->device == ep->id->device);

	netdev = dev_get_by_index(&init_net, dev_addr->bound_dev_if);
	EXPECT(netdev);
	dev_put(netdev);
	EXPECT_EQ(dev_addr->dev_type, netdev->type);
	OK(memcmp(dev_addr->src_dev_addr, netdev->dev_addr, netdev->addr_len));
	OK(memcmp(dev_addr->broadcast, netdev->broadcast, netdev->addr_len));
	EXPECT_EQ(rdma_bind_addr(ep->id, server_addr(0)), -EINVAL);
}

static void failed_bind_can_be_retried(void)
{
	struct sockaddr unix_addr = { .sa_family = AF_UNIX };
	struct endpoint *ep = ep_create(NULL);

	ep_bind(ep_create(NULL), server_addr(PORT));
	EXPECT_EQ(rdma_bind_addr(ep->id, &unix_addr), -EAFNOSUPPORT);
	EXPECT_EQ(rdma_bind_addr(ep->id, ip_addr("fe80::1", 0)), -EINVAL);
	EXPECT_EQ(rdma_bind_addr(ep->id, ip_addr(UNROUTED, 0)), -EADDRNOTAVAIL);
	EXPECT_EQ(rdma_bind_addr(ep->id, server_addr(PORT)), -EADDRINUSE);
	EXPECT(!ep->id->device);
	OK(rdma_bind_addr(ep->id, server_addr(PORT + 1)));
	EXPECT_EQ(rdma_bind_addr(ep->id, &unix_addr), -EAFNOSUPPORT);
}

static void ipoib_space_needs_infiniband(void)
{
	struct endpoint *ep = ep_create_in(&init_net, RDMA_PS_IPOIB, IB_QPT_UD, NULL);

	EXPECT_EQ(rdma_bind_addr(ep->id, server_addr(0)), cmtest_on(ON_IB) ? 0 : -EINVAL);
}

static void reuseaddr_shares_a_port_until_listen(void)
{
	struct endpoint *a = ep_create(NULL), *b = ep_create(NULL);

	OK(rdma_set_reuseaddr(a->id, 1));
	OK(rdma_set_reuseaddr(b->id, 1));
	ep_bind(a, server_addr(PORT));
	ep_bind(b, server_addr(PORT));
	EXPECT(!can_bind(server_addr(PORT)));
	EXPECT_EQ(rdma_set_reuseaddr(a->id, 0), -EINVAL);
	EXPECT_EQ(rdma_listen(a->id, 1), -EADDRINUSE);

	ep_destroy(b);
	OK(rdma_listen(a->id, 1));
	EXPECT_EQ(rdma_set_reuseaddr(a->id, 1), -EINVAL);
	b = ep_create(NULL);
	OK(rdma_set_reuseaddr(b->id, 1));
	EXPECT_EQ(rdma_bind_addr(b->id, server_addr(PORT)), -EADDRINUSE);
}

static void afonly_separates_the_families(void)
{
	struct endpoint *v6 = ep_create(NULL);

	ep_bind(ep_create(NULL), ip_addr("0.0.0.0", PORT));
	EXPECT_EQ(rdma_bind_addr(ep_create(NULL)->id, ip_addr("::", PORT)), -EADDRNOTAVAIL);
	OK(rdma_set_afonly(v6->id, 1));
	ep_listen_on(v6, ip_addr("::", PORT));
	EXPECT_EQ(rdma_set_afonly(v6->id, 0), -EINVAL);
}

static void listen_binds_an_idle_id(void)
{
	struct endpoint *ep = ep_create(NULL);

	OK(rdma_listen(ep->id, 1));
	EXPECT(same_ip(ep_src(ep), ip_addr("0.0.0.0", 0)) && port_of(ep_src(ep)));
	EXPECT(!ep->id->device);
	EXPECT_EQ(rdma_listen(ep->id, 1), -EINVAL);

	ep_connect(ep_create(NULL), server_addr(port_of(ep_src(ep))));
	EXPECT(same_ip(ep_src(EXPECT_EVENT(ep, CONNECT_REQUEST, 0)->child), server_addr(0)));
}

static void resolve_addr_fills_in_both_ends(void)
{
	struct endpoint *ep = ep_resolve(ep_create(NULL), server_addr(PORT));

	EXPECT(ep->id->device && ep->id->route.addr.dev_addr.sgid_attr);
	EXPECT(same_ip(ep_src(ep), client_addr() ?: server_addr(0)) && port_of(ep_src(ep)));
	EXPECT(same_ip(ep_dst(ep), server_addr(0)));
	EXPECT_EQ(port_of(ep_dst(ep)), PORT);
	EXPECT_EQ(rdma_resolve_addr(ep->id, NULL, server_addr(PORT), 1000), -EINVAL);
	EXPECT_EQ(rdma_listen(ep->id, 1), -EINVAL);
}

static void routing_error_is_returned_and_keeps_the_bind(void)
{
	struct endpoint *ep = ep_create(NULL);
	u16 port;

	EXPECT_EQ(rdma_resolve_addr(ep->id, NULL, ip_addr(UNROUTED, PORT), 1000), -ENETUNREACH);
	EXPECT_QUIET(ep);
	port = port_of(ep_src(ep));
	EXPECT(port);
	EXPECT_EQ(rdma_bind_addr(ep->id, server_addr(0)), -EINVAL);
	EXPECT_EQ(rdma_resolve_addr(ep->id, NULL, ip_addr("2001:db8::1", PORT), 1000), -EINVAL);

	OK(rdma_resolve_addr(ep->id, ip_addr(PLAIN, 1), ip_addr(LEFT, PORT), 1000));
	EXPECT_EVENT(ep, ADDR_RESOLVED, 0);
	EXPECT(same_ip(ep_src(ep), ip_addr(LEFT, 0)));
	EXPECT_EQ(port_of(ep_src(ep)), port);
}

static void resolve_route_needs_an_address_and_a_timeout(void)
{
	struct endpoint *ep = ep_create(NULL);

	EXPECT_EQ(rdma_resolve_route(ep->id, 1000), -EINVAL);
	ep_resolve(ep, server_addr(PORT));
	EXPECT_EQ(rdma_resolve_route(ep->id, 0), -EINVAL);
	OK(rdma_resolve_route(ep->id, 1000));
	EXPECT_EVENT(ep, ROUTE_RESOLVED, 0);
	EXPECT_EQ(!!ep->id->route.path_rec, cmtest_on(ON_IB_CM));
	EXPECT_EQ(ep->id->route.num_pri_alt_paths, cmtest_on(ON_IB_CM));
	EXPECT_EQ(rdma_resolve_route(ep->id, 1000), -EINVAL);
}

static void roce_path_is_built_from_the_id(void)
{
	struct endpoint *ep = ep_create(NULL);
	struct sa_path_rec *path;
	union ib_gid gid;

	rdma_set_service_type(ep->id, 0x168);
	OK(rdma_set_ack_timeout(ep->id, 12));
	path = ep_route(ep, server_addr(PORT))->id->route.path_rec;

	rdma_ip2gid(ep_src(ep), &gid);
	OK(memcmp(&path->sgid, &gid, sizeof(gid)));
	rdma_ip2gid(ep_dst(ep), &gid);
	OK(memcmp(&path->dgid, &gid, sizeof(gid)));
	OK(memcmp(path->roce.dmac, ep->id->route.addr.dev_addr.dst_dev_addr, ETH_ALEN));
	EXPECT_EQ(path->rec_type, SA_PATH_REC_TYPE_ROCE_V2);
	EXPECT(path->roce.route_resolved && path->reversible);
	EXPECT_EQ(be16_to_cpu(path->pkey), 0xffff);
	EXPECT_EQ(path->hop_limit, ep->id->route.addr.dev_addr.hoplimit);
	EXPECT_EQ(path->traffic_class, 0x68);
	EXPECT_EQ(path->packet_life_time, 11);
	EXPECT_EQ(path->mtu, IB_MTU_1024);
	EXPECT_EQ(path->rate, IB_RATE_PORT_CURRENT);
	EXPECT_EQ(be32_to_cpu(path->flow_label), (port_of(ep_src(ep)) * 31 + PORT) & 0xfffff);
}

static void set_ib_path_stands_in_for_resolution(void)
{
	struct endpoint *listener = ep_listen(ep_create(NULL)), *ep = ep_create(NULL);
	struct sa_path_rec path = *ep_route(ep_create(NULL), ep_src(listener))->id->route.path_rec;

	EXPECT_EQ(rdma_set_ib_path(ep->id, &path), -EINVAL);
	ep_resolve(ep, ep_src(listener));
	path.sl = 5;
	if (cmtest_on(ON_ROCE)) {
		path.rec_type = SA_PATH_REC_TYPE_IB;
		memset(&path.roce, 0, sizeof(path.roce));
	}
	OK(rdma_set_ib_path(ep->id, &path));
	EXPECT(ep->id->route.path_rec != &path);
	EXPECT_EQ(ep->id->route.num_pri_alt_paths, 1);
	EXPECT_EQ(rdma_set_ib_path(ep->id, &path), -EINVAL);

	OK(ep_create_qp(ep));
	OK(rdma_connect(ep->id, conn_param(NULL, 0)));
	EXPECT_EVENT(listener, CONNECT_REQUEST, 0);
	ep_establish((struct pair){ listener, ep, listener->last_child });
	EXPECT_EQ(listener->last_child->id->route.path_rec->sl, 5);
}

static void timers_apply_to_reliable_qps_only(void)
{
	struct rdma_cm_id *rc = ep_create(NULL)->id, *ud = ep_create_ud(NULL)->id;
	struct rdma_cm_id *ini = ep_create_in(&init_net, RDMA_PS_IB, IB_QPT_XRC_INI, NULL)->id;
	struct rdma_cm_id *tgt = ep_create_in(&init_net, RDMA_PS_IB, IB_QPT_XRC_TGT, NULL)->id;

	OK(rdma_set_ack_timeout(rc, 255));
	OK(rdma_set_ack_timeout(ini, 14));
	EXPECT_EQ(rdma_set_ack_timeout(tgt, 14), -EINVAL);
	EXPECT_EQ(rdma_set_ack_timeout(ud, 14), -EINVAL);

	OK(rdma_set_min_rnr_timer(rc, 31));
	OK(rdma_set_min_rnr_timer(tgt, 0));
	EXPECT_EQ(rdma_set_min_rnr_timer(rc, 32), -EINVAL);
	/* Stock also warns. */
	if (!cmtest_stock()) {
		EXPECT_EQ(rdma_set_min_rnr_timer(ini, 1), -EINVAL);
		EXPECT_EQ(rdma_set_min_rnr_timer(ud, 1), -EINVAL);
	}
}

static void service_id_joins_space_and_port(void)
{
	struct sockaddr_ib native = { .sib_family = AF_IB, .sib_sid = cpu_to_be64(0x1122334455) };
	struct rdma_cm_id *tcp = ep_create(NULL)->id, *udp = ep_create_ud(NULL)->id;

	EXPECT_EQ(be64_to_cpu(rdma_get_service_id(tcp, ip_addr(LEFT, 0x1234))), 0x01061234);
	EXPECT_EQ(be64_to_cpu(rdma_get_service_id(udp, ip_addr("::1", 0x1234))), 0x01111234);
	EXPECT_EQ(be64_to_cpu(rdma_get_service_id(tcp, (struct sockaddr *)&native)), 0x1122334455);
}

static void gids_are_zero_until_there_is_a_device(void)
{
	struct endpoint *ep = ep_create(NULL);
	union ib_gid sgid, dgid;

	memset(&sgid, 0xff, sizeof(sgid));
	dgid = sgid;
	rdma_read_gids(ep->id, &sgid, &dgid);
	EXPECT(rdma_is_zero_gid(&sgid) && rdma_is_zero_gid(&dgid));

	ep_route(ep, server_addr(PORT));
	rdma_read_gids(ep->id, &sgid, NULL);
	rdma_read_gids(ep->id, NULL, &dgid);
	OK(memcmp(&sgid, &ep->id->route.path_rec->sgid, sizeof(sgid)));
	OK(memcmp(&dgid, &ep->id->route.path_rec->dgid, sizeof(dgid)));
}

static void events_have_stock_names(void)
{
	static const char * const names[] = {
		"address resolved", "address error", "route resolved ", "route error",
		"connect request", "connect response", "connect error", "unreachable", "rejected",
		"established", "disconnected", "device removal", "multicast join",
		"multicast error", "address change", "timewait exit", "unrecognized event",
	};

	for (int event = 0; event < ARRAY_SIZE(names); event++)
		OK(strcmp(rdma_event_msg(event), names[event]));
	OK(strcmp(rdma_event_msg(-1), "unrecognized event"));
}

static const struct cmtest_case cases[] = {
	CASE(create_stores_its_arguments_unchecked, ON_ALL),
	CASE(kernel_id_is_tracked_under_its_module, ON_ALL),
	CASE(user_id_is_tracked_under_its_task, ON_ALL),
	CASE(bind_attaches_the_device, ON_ALL),
	CASE(failed_bind_can_be_retried, ON_ALL),
	CASE(ipoib_space_needs_infiniband, ON_ALL),
	CASE(reuseaddr_shares_a_port_until_listen, ON_ALL),
	CASE(afonly_separates_the_families, ON_ALL),
	CASE(listen_binds_an_idle_id, ON_ALL),
	CASE(resolve_addr_fills_in_both_ends, ON_ALL),
	CASE(routing_error_is_returned_and_keeps_the_bind, ON_SOFT),
	CASE(resolve_route_needs_an_address_and_a_timeout, ON_ALL),
	CASE(roce_path_is_built_from_the_id, ON_ROCE),
	CASE(set_ib_path_stands_in_for_resolution, ON_IB_CM),
	CASE(timers_apply_to_reliable_qps_only, ON_ALL),
	CASE(service_id_joins_space_and_port, ON_ALL),
	CASE(gids_are_zero_until_there_is_a_device, ON_IB_CM),
	CASE(events_have_stock_names, ON_ALL),
};
CMTEST_GROUP("ids", cases);

MODULE_DESCRIPTION("Cases for binding, listening and resolving");
MODULE_LICENSE("GPL");
