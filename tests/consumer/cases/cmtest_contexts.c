// SPDX-License-Identifier: GPL-2.0
/* Where handlers run, and what may be called from them and beside them. */
#include <linux/irq_work.h>
#include "cmtest.h"

static int drive_client(struct endpoint *ep, struct rdma_cm_event *event)
{
	switch (event->event) {
	case RDMA_CM_EVENT_ADDR_RESOLVED:
		OK(ep_create_qp(ep));
		OK(rdma_resolve_route(ep->id, 1000));
		break;
	case RDMA_CM_EVENT_ROUTE_RESOLVED:
		OK(rdma_connect_locked(ep->id, conn_param(NULL, 0)));
		break;
	case RDMA_CM_EVENT_DISCONNECTED:
		OK(rdma_disconnect(ep->id));
		break;
	default:
		break;
	}
	return 0;
}

static int accept_then_disconnect(struct endpoint *ep, struct rdma_cm_event *event)
{
	if (event->event == RDMA_CM_EVENT_CONNECT_REQUEST)
		OK(ep_create_qp(ep) ?: rdma_accept(ep->id, conn_param(NULL, 0)));
	else if (event->event == RDMA_CM_EVENT_ESTABLISHED)
		OK(rdma_disconnect(ep->id));
	return 0;
}

static void whole_connection_from_handlers(void)
{
	struct endpoint *listener = ep_listen(ep_create(accept_then_disconnect));
	struct endpoint *client = ep_create(drive_client), *server;

	OK(rdma_resolve_addr(client->id, client_addr(), ep_src(listener), 1000));
	EXPECT_EVENT(client, ADDR_RESOLVED, 0);
	EXPECT_EVENT(client, ROUTE_RESOLVED, 0);
	EXPECT_EVENT(client, ESTABLISHED, 0);
	EXPECT_EVENT(client, DISCONNECTED, 0);
	server = EXPECT_EVENT(listener, CONNECT_REQUEST, 0)->child;
	EXPECT_EVENT(server, ESTABLISHED, 0);
	EXPECT_EVENT(server, DISCONNECTED, 0);
}

static int reject_request(struct endpoint *ep, struct rdma_cm_event *event)
{
	if (event->event == RDMA_CM_EVENT_CONNECT_REQUEST)
		OK(rdma_reject(ep->id, "busy", 4, IB_CM_REJ_CONSUMER_DEFINED));
	return 0;
}

static void reject_from_handler(void)
{
	struct pair pair = ep_request(ep_listen(ep_create(reject_request)), ep_create(NULL));

	OK(memcmp(EXPECT_EVENT(pair.client, REJECTED, REFUSED)->data, "busy", 4));
}

static const struct cmtest_case cases[] = {
	CASE(whole_connection_from_handlers, ON_ALL),
	CASE(reject_from_handler, ON_ALL),
};
CMTEST_GROUP("contexts", cases);

MODULE_DESCRIPTION("Calling contexts of the RDMA connection manager");
MODULE_LICENSE("GPL");
