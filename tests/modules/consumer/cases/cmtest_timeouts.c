// SPDX-License-Identifier: GPL-2.0
/* Retries and time-outs. They take minutes unless the guest's clock skips idle time. */
#include "cmtest.h"

static int short_of_memory_once(struct endpoint *ep, struct rdma_cm_event *event)
{
	struct endpoint *listener = ep->data;

	return SEEN(listener, CONNECT_REQUEST) ? 0 : -ENOMEM;
}

static void enomem_drops_a_request_until_the_peer_retries(void)
{
	struct endpoint *listener = ep_listen(ep_create(short_of_memory_once));
	struct pair pair;

	listener->data = listener;
	pair = ep_request(listener, ep_create(NULL));
	EXPECT(ep_gone(pair.server));
	pair.server = EXPECT_EVENT(listener, CONNECT_REQUEST, 0)->child;
	ep_establish(pair);
}

static int fail_on_error(struct endpoint *ep, struct rdma_cm_event *event)
{
	return event->status;
}

static void non_zero_return_when_a_request_times_out(void)
{
	struct pair pair = ep_request(ep_listen(ep_create(NULL)), ep_create(fail_on_error));

	EXPECT_EVENT(pair.client, UNREACHABLE, -ETIMEDOUT);
	EXPECT(ep_gone(pair.client));
}

static void non_zero_return_when_a_disconnect_times_out(void)
{
	struct pair pair = ep_pair(NULL, fail_on_error);

	OK(rdma_disconnect(pair.client->id));
	EXPECT_EVENT(pair.client, DISCONNECTED, -ETIMEDOUT);
	EXPECT(ep_gone(pair.client));
}

static const struct cmtest_case cases[] = {
	CASE(enomem_drops_a_request_until_the_peer_retries, ON_IB_CM),
	CASE(non_zero_return_when_a_request_times_out, ON_ALL),
	CASE(non_zero_return_when_a_disconnect_times_out, ON_IB_CM),
};
CMTEST_GROUP("timeouts", cases);

MODULE_DESCRIPTION("Cases that wait out the protocol's timers");
MODULE_LICENSE("GPL");
