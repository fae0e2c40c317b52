// SPDX-License-Identifier: GPL-2.0
/* Scenes that fire every rdma_cma tracepoint. Their ports are fixed, so that the traces compare. */
#include "../consumer/cmtest.h"
#include "../consumer/topology.h"

static struct endpoint *listener_at(struct endpoint *ep, const char *ip)
{
	return ep_listen_on(ep, ip_addr(ip, 7001));
}

static struct endpoint *client_at(struct endpoint *ep, const char *ip)
{
	rdma_set_service_type(ep->id, 32);
	return ep_bind(ep, ip_addr(ip, 7002));
}

static struct pair request_on(const char *ip, ep_hook server_hook)
{
	return ep_request(listener_at(ep_create(server_hook), ip), client_at(ep_create(NULL), ip));
}

static void connect_and_disconnect(const char *ip)
{
	struct pair pair = request_on(ip, NULL);

	ep_establish(pair);
	OK(rdma_disconnect(pair.client->id));
	EXPECT_EVENT(pair.server, DISCONNECTED, 0);
	OK(rdma_disconnect(pair.server->id));
	EXPECT_EVENT(pair.client, DISCONNECTED, 0);
	EXPECT_EVENT(pair.client, TIMEWAIT_EXIT, 0);
	EXPECT_EVENT(pair.server, TIMEWAIT_EXIT, 0);
}

static void a_connection(void)
{
	connect_and_disconnect("192.0.2.1");
}

static void a_connection_over_ipv6(void)
{
	connect_and_disconnect("2001:db8::1");
}

static void a_reject(void)
{
	struct pair pair = request_on("192.0.2.1", NULL);

	OK(rdma_reject(pair.server->id, NULL, 0, IB_CM_REJ_CONSUMER_DEFINED));
	EXPECT_EVENT(pair.client, REJECTED, IB_CM_REJ_CONSUMER_DEFINED);
}

static int refuse(struct endpoint *ep, struct rdma_cm_event *event)
{
	return -EINVAL;
}

static void a_handler_that_refuses(void)
{
	EXPECT_EVENT(request_on("192.0.2.1", refuse).client, REJECTED, IB_CM_REJ_CONSUMER_DEFINED);
}

static void a_datagram_service(void)
{
	struct pair pair = ep_request(listener_at(ep_create_ud(NULL), "192.0.2.1"),
				      client_at(ep_create_ud(NULL), "192.0.2.1"));

	OK(ep_accept(pair.server));
	EXPECT_EVENT(pair.client, ESTABLISHED, 0);
}

static void a_device_that_comes_and_goes(void)
{
	struct endpoint *ep;
	struct job *removal;

	spare_add();
	ep = client_at(ep_create(NULL), SPARE);
	removal = spare_remove();
	EXPECT_EVENT(ep, DEVICE_REMOVAL, 0);
	ep_destroy(ep);
	OK(job_wait(removal));
}

static const struct cmtest_case cases[] = {
	CASE(a_connection, ON_ROCE),
	CASE(a_connection_over_ipv6, ON_ROCE),
	CASE(a_reject, ON_ROCE),
	CASE(a_handler_that_refuses, ON_ROCE),
	CASE(a_datagram_service, ON_ROCE),
	CASE(a_device_that_comes_and_goes, ON_ROCE),
};
CMTEST_GROUP("traced", cases);

MODULE_DESCRIPTION("Scenes that fire every rdma_cma tracepoint");
MODULE_LICENSE("GPL");
