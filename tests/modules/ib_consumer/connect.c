// SPDX-License-Identifier: GPL-2.0
/* Connections and their routes. */
#include <rdma/rdma_cm_ib.h>
#include "subnet.h"

static struct endpoint *gid_listener(u16 lid)
{
	return ep_listen_on(ep_create(NULL), TCP_GID(lid, PORT));
}

static struct endpoint *routed_by_gid(u16 from, u16 to)
{
	return route(ep_create(NULL), TCP_GID(from, 0), TCP_GID(to, PORT));
}

static void connect_to(struct endpoint *listener, struct endpoint *client, u16 dlid)
{
	whole_connection(listener, client);
	EXPECT_EQ(rdma_ah_get_dlid(&ep_query_qp(client)->ah_attr), dlid);
}

SUBNET_CASE(ipv4)
{
	connect_to(far_listener(FAR4), routed_to(FAR4), FAR_LID);
}

SUBNET_CASE(ipv6)
{
	connect_to(far_listener("::"), routed_to("2001:db8:1b::2"), FAR_LID);
}

SUBNET_CASE(partition)
{
	struct endpoint *client = routed_to("203.0.113.2");

	connect_to(far_listener("0.0.0.0"), client, FAR_LID);
	EXPECT_EQ(ep_query_qp(client)->pkey_index, 1);
}

SUBNET_CASE(own_address)
{
	connect_to(ep_listen_on(ep_create(NULL), ip_addr(NEAR4, PORT)), routed_to(NEAR4), NEAR_LID);
}

SUBNET_CASE(af_ib)
{
	connect_to(gid_listener(FAR_LID), routed_by_gid(0x12, FAR_LID), FAR_LID);
}

SUBNET_CASE(af_ib_loopback)
{
	struct sockaddr *loopback = TCP_GID(0, PORT);

	ib_addr_set(&((struct sockaddr_ib *)loopback)->sib_addr, 0, 0, 0, cpu_to_be32(1));
	connect_to(gid_listener(NEAR_LID), route(ep_create(NULL), NULL, loopback), NEAR_LID);
}

static void expect_reject(struct endpoint *listener, struct endpoint *client)
{
	struct pair pair = request(listener, client);

	OK(rdma_reject(pair.server->id, "busy", 4, IB_CM_REJ_CONSUMER_DEFINED));
	OK(memcmp(SAW(client, REJECTED, IB_CM_REJ_CONSUMER_DEFINED)->data, "busy", 4));
	EXPECT_EQ(ep_query_qp(client)->qp_state, IB_QPS_ERR);
}

SUBNET_CASE(reject_by_ip)
{
	expect_reject(far_listener(FAR4), routed_to(FAR4));
}

SUBNET_CASE(reject_by_gid)
{
	expect_reject(gid_listener(FAR_LID), routed_by_gid(NEAR_LID, FAR_LID));
}

static void connect_types(enum ib_qp_type active, enum ib_qp_type passive)
{
	struct endpoint *client = ep_create_in(&init_net, RDMA_PS_IB, active, NULL);

	connect_to(ep_listen_on(far_endpoint(RDMA_PS_IB, passive), ip_addr(FAR4, PORT)),
		   route(client, NULL, ip_addr(FAR4, PORT)), FAR_LID);
}

SUBNET_CASE(unreliable)
{
	connect_types(IB_QPT_UC, IB_QPT_UC);
}

SUBNET_CASE(xrc)
{
	connect_types(IB_QPT_XRC_INI, IB_QPT_XRC_TGT);
}

SUBNET_CASE(options_reach_the_qp)
{
	struct endpoint *client = ep_create(NULL);
	struct ib_qp_attr *qp;

	rdma_set_service_type(client->id, 0x45);
	OK(rdma_set_ack_timeout(client->id, 9));
	OK(rdma_set_min_rnr_timer(client->id, 11));
	whole_connection(far_listener(FAR4), route(client, NULL, ip_addr(FAR4, PORT)));
	qp = ep_query_qp(client);
	EXPECT_EQ(qp->ah_attr.sl, 5);
	EXPECT_EQ(qp->timeout, 9);
	EXPECT_EQ(qp->min_rnr_timer, 11);
}

SUBNET_CASE(path_from_the_caller)
{
	struct endpoint *client = ep_create(NULL);
	struct sa_path_rec path = *routed_to(FAR4)->id->route.path_rec;

	path.sl = 6;
	EXPECT_EQ(rdma_set_ib_path(client->id, &path), -EINVAL);
	OK(rdma_set_ib_path(resolve(client, NULL, ip_addr(FAR4, PORT))->id, &path));
	EXPECT_EQ(rdma_set_ib_path(client->id, &path), -EINVAL);
	memset(&path, 0, sizeof(path));
	whole_connection(far_listener(FAR4), client);
	EXPECT_EQ(ep_query_qp(client)->ah_attr.sl, 6);
	EXPECT_EQ(vhca_count("path"), 1);
}

SUBNET_CASE(opa)
{
	struct endpoint *client;

	fabric("plug-opa 2 2");
	client = routed_by_gid(SPARE_LID, 0x32);
	EXPECT_EQ(client->id->route.path_rec->rec_type, SA_PATH_REC_TYPE_OPA);
	connect_to(gid_listener(0x32), client, 0x32);
	EXPECT_EQ(ep_query_qp(client)->ah_attr.type, RDMA_AH_ATTR_TYPE_OPA);
}

SUBNET_CASE(qp_that_cannot_follow_the_reply)
{
	struct pair pair = request(far_listener(FAR4), routed_to(FAR4));

	OK(ib_modify_qp(pair.client->qp, &(struct ib_qp_attr){ .qp_state = IB_QPS_ERR },
			IB_QP_STATE));
	send_reply(pair.server);
	SAW(pair.client, CONNECT_ERROR, -EINVAL);
	SAW(pair.server, REJECTED, IB_CM_REJ_CONSUMER_DEFINED);
}

static struct endpoint *querying(ep_hook hook, unsigned long timeout_ms)
{
	struct endpoint *client = resolve(ep_create(hook), NULL, ip_addr(FAR4, PORT));

	OK(rdma_resolve_route(client->id, timeout_ms));
	return client;
}

SUBNET_CASE(sa_time_out)
{
	struct endpoint *client;

	fabric("drop path all");
	client = querying(NULL, 2000);
	SAW(client, ROUTE_ERROR, -ETIMEDOUT);
	EXPECT(!client->id->route.num_pri_alt_paths);
}

static int retry_route(struct endpoint *ep, struct rdma_cm_event *event)
{
	if (event->event == RDMA_CM_EVENT_ROUTE_ERROR)
		OK(rdma_resolve_route(ep->id, 2000));
	return 0;
}

SUBNET_CASE(sa_error_and_a_retry_from_the_handler)
{
	struct endpoint *client;

	fabric("fail path 0x100");
	client = querying(retry_route, 2000);
	SAW(client, ROUTE_ERROR, -EINVAL);
	SAW(client, ROUTE_RESOLVED, 0);
	whole_connection(far_listener(FAR4), client);
}

static int refuse_route(struct endpoint *ep, struct rdma_cm_event *event)
{
	return event->event == RDMA_CM_EVENT_ROUTE_RESOLVED;
}

SUBNET_CASE(handler_destroys_the_id_on_its_route)
{
	SAW(querying(refuse_route, 2000), ROUTE_RESOLVED, 0);
	AWAIT(!cmtest_count_ids());
}

SUBNET_CASE(destroy_during_the_query)
{
	struct endpoint *client;

	fabric("hold sa_reply");
	client = querying(NULL, 100000);
	AWAIT(vhca_count("sa_reply"));
	ep_destroy(client);
	fabric("release");
	settle();
	EXPECT(!ep_has_event(client));
}

static const struct cmtest_case cases[] = {
	CASE(ipv4, ON_IB),
	CASE(ipv6, ON_IB),
	CASE(partition, ON_IB),
	CASE(own_address, ON_IB),
	CASE(af_ib, ON_IB),
	CASE(af_ib_loopback, ON_IB),
	CASE(reject_by_ip, ON_IB),
	CASE(reject_by_gid, ON_IB),
	CASE(unreliable, ON_IB),
	CASE(xrc, ON_IB),
	CASE(options_reach_the_qp, ON_IB),
	CASE(path_from_the_caller, ON_IB),
	CASE(opa, ON_IB),
	CASE(qp_that_cannot_follow_the_reply, ON_IB),
	CASE(sa_time_out, ON_IB),
	CASE(sa_error_and_a_retry_from_the_handler, ON_IB),
	CASE(handler_destroys_the_id_on_its_route, ON_IB),
	CASE(destroy_during_the_query, ON_IB),
};

GROUP(connect_cases, "ib_connect", cases);
