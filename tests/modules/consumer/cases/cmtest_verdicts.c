// SPDX-License-Identifier: GPL-2.0
/*
 * A handler that returns non-zero hands its id to the connection manager. The
 * harness checks that no event follows and that the id goes away.
 */
#include "cmtest.h"
#include "topology.h"

struct verdict {
	enum rdma_cm_event_type event;
	int value;
	struct sockaddr_storage src;	/* of the id, as it went */
};

static int pass_verdict(struct endpoint *ep, struct rdma_cm_event *event)
{
	struct verdict *verdict = ep->data;

	if (event->event != verdict->event)
		return 0;
	verdict->src = ep->id->route.addr.src_addr;
	return verdict->value;
}

static struct endpoint *doom(struct endpoint *ep, enum rdma_cm_event_type event, int value)
{
	struct verdict *verdict = cmtest_alloc(sizeof(*verdict));

	verdict->event = event;
	verdict->value = value;
	ep->data = verdict;
	ep->hook = pass_verdict;
	return ep;
}

#define DOOMED(ep, type) doom(ep, RDMA_CM_EVENT_##type, 1)
#define DOOMED_IN(type) DOOMED(ep_create(NULL), type)

static void await_port_release(struct endpoint *ep)
{
	struct verdict *verdict = ep->data;

	EXPECT(ep_gone(ep));
	AWAIT(can_bind((struct sockaddr *)&verdict->src));
}

static void in_addr_resolved(void)
{
	await_port_release(ep_resolve(DOOMED_IN(ADDR_RESOLVED), server_addr(7001)));
}

static int resolve_route_and_fail(struct endpoint *ep, struct rdma_cm_event *event)
{
	OK(rdma_resolve_route(ep->id, 1000));
	return -EIO;
}

static void with_another_event_pending(void)
{
	EXPECT_QUIET(ep_resolve(ep_create(resolve_route_and_fail), server_addr(7001)));
}

static void in_addr_error(void)
{
	struct endpoint *ep = DOOMED_IN(ADDR_ERROR);

	OK(rdma_resolve_addr(ep->id, NULL, ip_addr(PLAIN, 7001), 1000));
	EXPECT_EVENT(ep, ADDR_ERROR, -ENODEV);
	await_port_release(ep);
}

static void in_route_resolved(void)
{
	struct endpoint *ep = ep_resolve(DOOMED_IN(ROUTE_RESOLVED), server_addr(7001));

	rdma_lock_handler(ep->id);
	OK(rdma_resolve_route(ep->id, 1000));
	rdma_unlock_handler(ep->id);
	EXPECT_EVENT(ep, ROUTE_RESOLVED, 0);
	await_port_release(ep);
}

/* On stock and RoCE, an id that goes before the call returns corrupts a list. */
static void in_route_resolved_racing_with_the_call(void)
{
	for (int i = 0; i < 50; i++)
		EXPECT(ep_gone(ep_route(DOOMED_IN(ROUTE_RESOLVED), server_addr(7001))));
}

static void in_connect_request(void)
{
	struct endpoint *listener = ep_listen(ep_create(NULL));

	for (int value = -1; value <= 1; value += 2) {
		doom(listener, RDMA_CM_EVENT_CONNECT_REQUEST, value);
		EXPECT_EVENT(ep_request(listener, ep_create(NULL)).client, REJECTED, REFUSED);
	}
	listener->hook = NULL;
	ep_establish(ep_request(listener, ep_create(NULL)));
}

static void in_datagram_request(void)
{
	struct endpoint *listener = ep_listen(DOOMED(ep_create_ud(NULL), CONNECT_REQUEST));

	EXPECT_EVENT(ep_request(listener, ep_create_ud(NULL)).client, UNREACHABLE, IB_SIDR_REJECT);
}

static void in_connect_response(void)
{
	struct endpoint *listener = ep_listen(ep_create(NULL)), *server;
	struct endpoint *client = DOOMED_IN(CONNECT_RESPONSE);

	ep_route(client, ep_src(listener));
	OK(rdma_connect(client->id, &(struct rdma_conn_param){ .qp_num = 0xabcde }));
	server = EXPECT_EVENT(listener, CONNECT_REQUEST, 0)->child;
	OK(ep_accept(server));
	EXPECT_EVENT(client, CONNECT_RESPONSE, 0);
	EXPECT_EVENT(server, REJECTED, IB_CM_REJ_CONSUMER_DEFINED);
	await_port_release(client);
}

/* The server's REJECTED is the passive side's turn at a non-zero return. */
static void in_connect_error(void)
{
	struct pair pair = ep_request(ep_listen(DOOMED_IN(REJECTED)), DOOMED_IN(CONNECT_ERROR));

	OK(ib_modify_qp(pair.client->qp, &(struct ib_qp_attr){ .qp_state = IB_QPS_ERR },
			IB_QP_STATE));
	OK(ep_accept(pair.server));
	EXPECT_EQ(EXPECT_EVENT(pair.client, CONNECT_ERROR, -EINVAL)->len, 196);
	EXPECT_EVENT(pair.server, REJECTED, IB_CM_REJ_CONSUMER_DEFINED);
	await_port_release(pair.client);
}

static void in_unreachable(void)
{
	struct endpoint *ep = DOOMED(ep_create_ud(NULL), UNREACHABLE);

	ep_connect(ep, server_addr(7001));
	EXPECT_EVENT(ep, UNREACHABLE, IB_SIDR_UNSUPPORTED);
	EXPECT(ep_gone(ep));
}

static void restore_neighbour(void *unused)
{
	SHELL("exec ip neigh replace " RIGHT " dev left lladdr " RIGHT_MAC);
}

/* Stock forgets the ib_cm id here, so the peer is never told. */
static void in_unreachable_after_a_neighbour_change(void)
{
	struct endpoint *client = ep_bind(DOOMED_IN(UNREACHABLE), ip_addr(LEFT, 0));
	struct pair pair = ep_request(ep_listen_on(ep_create(NULL), ip_addr(RIGHT, 0)), client);

	ep_establish(pair);
	cmtest_defer(restore_neighbour, NULL);
	/* The other address has to work too, for the DREQ to arrive. */
	SHELL("exec ip neigh replace " RIGHT " dev left lladdr ff:ff:ff:ff:ff:ff");
	EXPECT_EVENT(client, UNREACHABLE, -ETIMEDOUT);
	EXPECT_EVENT(pair.server, DISCONNECTED, 0);
	await_port_release(client);
}

static void in_rejected(void)
{
	struct pair pair = ep_request(ep_listen(ep_create(NULL)), DOOMED_IN(REJECTED));

	OK(rdma_reject(pair.server->id, NULL, 0, IB_CM_REJ_CONSUMER_DEFINED));
	EXPECT_EVENT(pair.client, REJECTED, REFUSED);
	await_port_release(pair.client);
}

static void in_established_on_the_client(void)
{
	struct pair pair = ep_request(ep_listen(ep_create(NULL)), DOOMED_IN(ESTABLISHED));

	ep_establish(pair);
	EXPECT_EVENT(pair.server, DISCONNECTED, 0);
	await_port_release(pair.client);
}

static void in_established_on_the_server(void)
{
	struct pair pair = ep_request(ep_listen(DOOMED_IN(ESTABLISHED)), ep_create(NULL));

	ep_establish(pair);
	EXPECT_EVENT(pair.client, DISCONNECTED, 0);
}

static void in_disconnected(void)
{
	struct pair pair = ep_pair(NULL, NULL);

	DOOMED(pair.client, DISCONNECTED);
	OK(rdma_disconnect(pair.server->id));
	EXPECT_EVENT(pair.client, DISCONNECTED, 0);
	EXPECT_EVENT(pair.server, DISCONNECTED, 0);
	await_port_release(pair.client);
}

static void in_timewait_exit(void)
{
	struct endpoint *client = DOOMED_IN(TIMEWAIT_EXIT);
	struct pair pair;

	OK(rdma_set_ack_timeout(client->id, 14));
	pair = ep_request(ep_listen(ep_create(NULL)), client);
	ep_establish(pair);
	OK(rdma_disconnect(client->id));
	EXPECT_EVENT(pair.server, DISCONNECTED, 0);
	OK(rdma_disconnect(pair.server->id));
	EXPECT_EVENT(client, DISCONNECTED, 0);
	EXPECT_EVENT(client, TIMEWAIT_EXIT, 0);
	await_port_release(client);
}

static void in_addr_change(void)
{
	struct endpoint *ep = DOOMED_IN(ADDR_CHANGE);

	bond_await_gids();
	ep_listen_on(ep, ip_addr(BOND, 7001));
	bond_fail_over();
	EXPECT_EVENT(ep, ADDR_CHANGE, 0);
	AWAIT(can_bind(ip_addr("0.0.0.0", 7001)));
}

static void in_device_removal(void)
{
	struct endpoint *ep = DOOMED_IN(DEVICE_REMOVAL);

	spare_add();
	ep_listen_on(ep, ip_addr(SPARE, 7001));
	OK(job_wait(spare_remove()));
	EXPECT_EVENT(ep, DEVICE_REMOVAL, 0);
	AWAIT(can_bind(ip_addr("0.0.0.0", 7001)));
}

static int fail_unowned(struct rdma_cm_id *id, struct rdma_cm_event *event)
{
	ep_handler(id, event);
	return 1;
}

/* Stock does the same, with a warning. */
static void in_multicast_join_is_ignored(void)
{
	struct endpoint *ep = ep_bind(ep_create_ud(NULL), server_addr(0));

	ep->id->event_handler = fail_unowned;
	for (int i = 0; i < 2; i++) {
		OK(rdma_join_multicast(ep->id, ip_addr(i ? "233.252.0.1" : "233.252.0.2", 0),
				       BIT(FULLMEMBER_JOIN), NULL));
		EXPECT_EVENT(ep, MULTICAST_JOIN, 0);
	}
}

static const struct cmtest_case cases[] = {
	CASE(in_addr_resolved, ON_ALL),
	CASE(with_another_event_pending, ON_ALL),
	CASE(in_addr_error, ON_SOFT),
	CASE(in_route_resolved, ON_ALL),
	CASE(in_connect_request, ON_ALL),
	CASE(in_datagram_request, ON_IB_CM),
	CASE(in_connect_response, ON_IB_CM),
	CASE(in_connect_error, ON_IB_CM),
	CASE(in_unreachable, ON_IB_CM),
	CASE(in_rejected, ON_ALL),
	CASE(in_established_on_the_client, ON_ALL),
	CASE(in_established_on_the_server, ON_ALL),
	CASE(in_disconnected, ON_ALL),
	CASE(in_timewait_exit, ON_IB_CM),
	CASE(in_addr_change, ON_SOFT),
	CASE(in_device_removal, ON_SOFT),
	CASE(in_route_resolved_racing_with_the_call, ON_ALL | OURS),
	CASE(in_multicast_join_is_ignored, ON_IB_CM | OURS),
	CASE(in_unreachable_after_a_neighbour_change, ON_ROCE | OURS),
};
CMTEST_GROUP("verdicts", cases);

MODULE_DESCRIPTION("Cases for non-zero returns from handlers");
MODULE_LICENSE("GPL");
