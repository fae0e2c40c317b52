// SPDX-License-Identifier: GPL-2.0
/* Device removal and bond failover, as kernel consumers meet them. */
#include <rdma/iw_cm.h>

#include "cmtest.h"
#include "topology.h"

static struct pair spare_pair(struct endpoint *listener)
{
	struct pair pair = ep_request(listener, ep_create(NULL));

	ep_establish(pair);
	return pair;
}

/* One end's teardown may disconnect the other before its own turn comes. */
static void await_removal_event(struct endpoint *ep)
{
	AWAIT(SEEN(ep, DEVICE_REMOVAL));
	while (ep_next_event(ep)->event.event != RDMA_CM_EVENT_DEVICE_REMOVAL)
		;
}

static void removal_tells_each_id_once_and_waits_for_it(void)
{
	struct endpoint *listener, *eps[11], **next = eps;
	struct job *removal;
	struct pair pair;

	spare_add();
	*next++ = listener = ep_listen_on(ep_create(NULL), ip_addr(SPARE, 0));
	*next++ = ep_bind(ep_create(NULL), ip_addr(SPARE, 0));
	*next++ = ep_resolve(ep_create(NULL), ep_src(listener));
	*next++ = ep_route(ep_create(NULL), ep_src(listener));
	pair = ep_request(listener, ep_create(NULL));
	*next++ = pair.server;
	*next++ = pair.client;
	pair = spare_pair(listener);
	*next++ = pair.server;
	*next++ = pair.client;
	pair = spare_pair(listener);
	OK(rdma_disconnect(pair.client->id));
	EXPECT_EVENT(pair.server, DISCONNECTED, 0);
	*next++ = pair.server;
	*next++ = pair.client;
	*next++ = ep_bind(ep_create_ud(NULL), ip_addr(SPARE, 0));

	removal = spare_remove();
	for (int i = 0; i < ARRAY_SIZE(eps); i++)
		await_removal_event(eps[i]);
	EXPECT(!can_bind(ip_addr(SPARE, 0)));
	for (int i = 0; i < ARRAY_SIZE(eps); i++) {
		EXPECT(!job_done(removal));
		OK(strcmp(eps[i]->id->device->name, "spare"));
		ep_destroy(eps[i]);
		EXPECT(!ep_has_event(eps[i]));
	}
	OK(job_wait(removal));
}

static int close_in_removal(struct endpoint *ep, struct rdma_cm_event *event)
{
	if (event->event != RDMA_CM_EVENT_DEVICE_REMOVAL)
		return 0;
	OK(rdma_disconnect(ep->id));
	ep_destroy_qp(ep);
	ep_free_verbs(ep);
	return 1;
}

static int tear_down_connection(void *arg)
{
	struct endpoint *ep = arg;

	OK(rdma_disconnect(ep->id));
	ep_free_verbs(ep);
	return 0;
}

static int sleep_through_teardown(struct endpoint *ep, struct rdma_cm_event *event)
{
	if (event->event != RDMA_CM_EVENT_DEVICE_REMOVAL)
		return 0;
	if (ep->qp)
		OK(job_wait(job_start(tear_down_connection, ep)));
	return 1;
}

static void iser_and_isert_finish_inside_device_removal(void)
{
	struct pair pair;

	spare_add();
	pair = ep_request(ep_listen_on(ep_create(sleep_through_teardown), ip_addr(SPARE, 0)),
			  ep_create(close_in_removal));
	ep_establish(pair);
	OK(job_wait(spare_remove()));
	EXPECT(ep_gone(pair.listener) && ep_gone(pair.client) && ep_gone(pair.server));
}

static void wildcard_listener_serves_a_later_device_and_outlives_it(void)
{
	struct endpoint *listener = ep_listen_on(ep_create(NULL), ip_addr("0.0.0.0", 7001));
	struct pair pair = { listener };

	spare_add();
	pair.client = ep_connect(ep_create(NULL), ip_addr(SPARE, 7001));
	pair.server = EXPECT_EVENT(listener, CONNECT_REQUEST, 0)->child;
	ep_establish(pair);
	ep_destroy(pair.server);
	ep_destroy(pair.client);
	OK(job_wait(spare_remove()));

	ep_connect(ep_create(NULL), server_addr(7001));
	EXPECT_EVENT(listener, CONNECT_REQUEST, 0);
}

static void failover_tells_the_ids_on_the_bond(void)
{
	struct endpoint *wildcard = ep_listen_on(ep_create(NULL), ip_addr("0.0.0.0", 0));
	struct endpoint *elsewhere = ep_listen(ep_create(NULL)), *listener = ep_create(NULL);
	struct pair pair;

	bond_await_gids();
	pair = ep_request(ep_listen_on(listener, ip_addr(BOND, 0)), ep_create(NULL));
	ep_establish(pair);
	bond_fail_over();
	EXPECT_EVENT(listener, ADDR_CHANGE, 0);
	EXPECT_EVENT(pair.client, ADDR_CHANGE, 0);
	EXPECT_EVENT(pair.server, ADDR_CHANGE, 0);
	EXPECT_QUIET(wildcard);
	EXPECT_QUIET(elsewhere);

	/* Back on the MAC that they know, there is nothing to tell. */
	bond_fail_over();
	EXPECT_QUIET(listener);
	EXPECT_QUIET(pair.client);
}

struct successor {
	struct endpoint *ep;
	int error;
};

static int listen_anew(struct endpoint *old, struct rdma_cm_event *event)
{
	struct successor *new = old->data;

	if (event->event != RDMA_CM_EVENT_ADDR_CHANGE)
		return 0;
	new->ep = ep_create(listen_anew);
	new->ep->data = new;
	new->error = rdma_set_afonly(new->ep->id, 1) ?: rdma_bind_addr(new->ep->id, ep_src(old)) ?:
		     rdma_listen(new->ep->id, 0);
	return 1;
}

/* On iWARP a successor starts once the old listener has let go. siw sets this last. */
static bool provider_listens(struct endpoint *ep)
{
	struct iw_cm_id *lower = rdma_iw_cm_id(ep->id);

	return !cmtest_on(ON_IWARP) || (lower && READ_ONCE(lower->provider_data));
}

static void svcrdma_and_isert_listen_anew_inside_addr_change(void)
{
	struct successor *new = cmtest_alloc(sizeof(*new));
	int ids;

	bond_await_gids();
	new->ep = ep_listen_on(ep_create(listen_anew), ip_addr(BOND, 7001));
	new->ep->data = new;
	ids = cmtest_count_ids();
	for (int round = 0; round < 4; round++) {
		struct endpoint *old = new->ep;
		struct pair pair;

		bond_fail_over();
		EXPECT_EVENT(old, ADDR_CHANGE, 0);
		OK(new->error);
		AWAIT(cmtest_count_ids() == ids && provider_listens(new->ep));
		EXPECT(!can_bind(ip_addr(BOND, 7001)));
		pair = ep_request(new->ep, ep_create(NULL));
		ep_establish(pair);
		ep_destroy(pair.server);
		ep_destroy(pair.client);
	}
}

/* Where siw's GID is the MAC that it was made with, a bond with another has no device. */
#define FOLLOWS_MAC (ON_ROCE | ON_GID_WITH_NETDEV)

static const struct cmtest_case cases[] = {
	CASE(removal_tells_each_id_once_and_waits_for_it, ON_SOFT),
	CASE(iser_and_isert_finish_inside_device_removal, ON_SOFT),
	CASE(wildcard_listener_serves_a_later_device_and_outlives_it, ON_SOFT),
	CASE(failover_tells_the_ids_on_the_bond, ON_SOFT),
	CASE(svcrdma_and_isert_listen_anew_inside_addr_change, FOLLOWS_MAC | OURS),
};
CMTEST_GROUP("hotplug", cases);

MODULE_DESCRIPTION("Cases for device removal and bond failover");
MODULE_LICENSE("GPL");
