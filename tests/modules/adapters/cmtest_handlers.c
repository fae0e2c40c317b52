// SPDX-License-Identifier: GPL-2.0
/* What handlers may do, or leave undone. These wait out the protocol's timers. */
#include "../consumer/cmtest.h"
#include "../consumer/topology.h"

#define GROUP	"233.252.0.1"
#define PORT	7001

static struct endpoint *member_on(struct sockaddr *addr, ep_hook hook)
{
	struct endpoint *ep = ep_bind(ep_create_ud(hook), addr);

	OK(rdma_join_multicast(ep->id, ip_addr(GROUP, 0), BIT(FULLMEMBER_JOIN), NULL));
	EXPECT_EVENT(ep, MULTICAST_JOIN, 0);
	return ep;
}

static int leave_on_removal(struct endpoint *ep, struct rdma_cm_event *event)
{
	if (event->event != RDMA_CM_EVENT_DEVICE_REMOVAL)
		return 0;
	rdma_leave_multicast(ep->id, ip_addr(GROUP, 0));
	return 1;
}

static void a_group_can_be_left_in_device_removal(void)
{
	struct endpoint *member;

	spare_add();
	member = member_on(ip_addr(SPARE, 0), leave_on_removal);
	OK(job_wait(spare_remove()));
	EXPECT_EVENT(member, DEVICE_REMOVAL, 0);
}

static void a_group_can_be_left_under_the_handler_lock(void)
{
	struct endpoint *member = member_on(server_addr(0), NULL);

	/* Stock's leave waits for the join's callback, which needs the lock until it has returned. */
	EXPECT_QUIET(member);
	rdma_lock_handler(member->id);
	rdma_leave_multicast(member->id, ip_addr(GROUP, 0));
	rdma_unlock_handler(member->id);
	EXPECT_QUIET(member);
}

static int end_the_sibling(struct endpoint *ep, struct rdma_cm_event *event)
{
	if (event->event != RDMA_CM_EVENT_UNREACHABLE)
		return 0;

	/* Lockdep takes any two handler locks for one. The sibling never takes ours. */
	lockdep_off();
	ep_destroy(ep->data);
	lockdep_on();
	return 0;
}

/* The time-out comes on ib_mad's one thread, for which the sibling's destroy would wait. */
static void a_sibling_can_be_destroyed_when_a_request_times_out(void)
{
	struct endpoint *first = ep_create(end_the_sibling), *sibling = ep_create(NULL);

	first->data = sibling;
	ep_connect(first, ip_addr(NOBODY, PORT));
	ssleep(20);
	ep_connect(sibling, ip_addr(NOBODY, PORT));
	EXPECT_EVENT(first, UNREACHABLE, -ETIMEDOUT);
	EXPECT(ep_gone(sibling));
}

/* svcrdma forgets the requests that are still on its accept queue when the server stops. */
static void a_request_that_outlives_its_listener_unanswered_is_rejected(void)
{
	struct pair pair = ep_request(ep_listen(ep_create(NULL)), ep_create(NULL));

	ssleep(20);
	EXPECT_QUIET(pair.client);
	ep_destroy(pair.listener);
	ssleep(10);
	EXPECT(ep_has_event(pair.client));
	EXPECT_EVENT(pair.client, REJECTED, IB_CM_REJ_CONSUMER_DEFINED);
	EXPECT_QUIET(pair.server);
	EXPECT_EQ(ep_accept(pair.server), -EINVAL);
}

/* svcrdma would queue the request, and never look at that queue again. */
static void a_disconnected_listener_gets_no_request_before_its_end(void)
{
	struct endpoint *listener = ep_listen_on(ep_create(NULL), ip_addr("0.0.0.0", PORT));
	struct endpoint *client;

	EXPECT_EQ(rdma_disconnect(listener->id), -EINVAL);
	client = ep_connect(ep_create(NULL), server_addr(PORT));
	msleep(300);
	ep_destroy(listener);
	EXPECT_EQ(SEEN(listener, CONNECT_REQUEST), 0);
	msleep(100);
	EXPECT_EQ(SEEN(client, REJECTED), 1);
}

static struct pair request_on_spare(void)
{
	struct pair pair;

	spare_add();
	pair.listener = ep_listen_on(ep_create(NULL), ip_addr("0.0.0.0", PORT));
	pair.client = ep_connect(ep_create(NULL), ip_addr(SPARE, PORT));
	pair.server = EXPECT_EVENT(pair.listener, CONNECT_REQUEST, 0)->child;
	return pair;
}

static void stop_as_svcrdma_does(struct endpoint *listener)
{
	EXPECT_EQ(rdma_disconnect(listener->id), -EINVAL);
	ep_destroy(listener);
}

static void expect_removal_despite_a_forgotten_request(unsigned int after_s)
{
	struct pair pair = request_on_spare();
	struct job *removal;
	int err;

	stop_as_svcrdma_does(pair.listener);
	ssleep(after_s);
	removal = spare_remove();
	AWAIT(ep_has_event(pair.client));
	ep_destroy(pair.client);
	ssleep(10);
	EXPECT(job_done(removal));
	EXPECT_EQ(SEEN(pair.server, DEVICE_REMOVAL), 0);

	/* Its memory is still there. */
	rdma_lock_handler(pair.server->id);
	err = rdma_accept(pair.server->id, conn_param(NULL, 0));
	rdma_unlock_handler(pair.server->id);
	EXPECT_EQ(err, -EINVAL);
	ep_destroy(pair.server);
}

static void a_forgotten_request_does_not_block_a_removal(void)
{
	expect_removal_despite_a_forgotten_request(10);
}

static void a_request_forgotten_just_before_does_not_block_a_removal(void)
{
	expect_removal_despite_a_forgotten_request(0);
}

static void expect_removal_to_wait_for(struct pair pair)
{
	struct job *removal;

	ssleep(10);
	ep_destroy(pair.client);
	removal = spare_remove();
	EXPECT_EVENT(pair.server, DEVICE_REMOVAL, 0);
	ssleep(10);
	EXPECT(!job_done(removal));
	ep_destroy(pair.server);
	OK(job_wait(removal));
}

static void an_unanswered_request_with_a_qp_is_not_forgotten(void)
{
	struct pair pair = request_on_spare();

	OK(ep_create_qp(pair.server));
	stop_as_svcrdma_does(pair.listener);
	expect_removal_to_wait_for(pair);
}

/* The consumer may have replaced the listener, and still have its queue. */
static void a_request_of_a_listener_that_was_only_destroyed_is_not_forgotten(void)
{
	struct pair pair = request_on_spare();

	ep_destroy(pair.listener);
	expect_removal_to_wait_for(pair);
}

static void a_request_can_be_accepted_just_after_its_listeners_end(void)
{
	struct pair pair = ep_request(ep_listen(ep_create(NULL)), ep_create(NULL));

	ssleep(3);
	ep_destroy(pair.listener);
	ssleep(2);
	ep_establish(pair);
	ssleep(20);
	EXPECT_QUIET(pair.client);
	EXPECT_QUIET(pair.server);
}

/*
 * nvme-rdma ignores DEVICE_REMOVAL and waits for the address event without a time-out.
 * With ordered events, as on stock, a handler that sleeps holds that event back.
 */
static void removal_does_not_replace_the_address_event(void)
{
	struct endpoint *sleeper = ep_create(ep_pause), *ep = ep_create(NULL);
	enum rdma_cm_event_type first;
	struct job *removal;

	spare_add();
	OK(rdma_resolve_addr(sleeper->id, NULL, server_addr(PORT), 1000));
	ep_await_pause(sleeper);
	OK(rdma_resolve_addr(ep->id, NULL, ip_addr(SPARE, PORT), 1000));
	removal = spare_remove();
	ssleep(1);
	ep_resume(sleeper);
	AWAIT(ep_has_event(ep));
	first = ep_next_event(ep)->event.event;
	EXPECT(first == RDMA_CM_EVENT_ADDR_RESOLVED || first == RDMA_CM_EVENT_ADDR_ERROR);
	ep_destroy(ep);
	OK(job_wait(removal));
}

static const struct cmtest_case cases[] = {
	CASE(a_request_that_outlives_its_listener_unanswered_is_rejected, ON_IB_CM | OURS),
	CASE(a_disconnected_listener_gets_no_request_before_its_end, ON_IB_CM | OURS),
	CASE(a_forgotten_request_does_not_block_a_removal, ON_ROCE | OURS),
	CASE(a_request_forgotten_just_before_does_not_block_a_removal, ON_ROCE | OURS),
	CASE(an_unanswered_request_with_a_qp_is_not_forgotten, ON_ROCE | OURS),
	CASE(a_request_of_a_listener_that_was_only_destroyed_is_not_forgotten, ON_ROCE | OURS),
	CASE(a_request_can_be_accepted_just_after_its_listeners_end, ON_IB_CM),
	CASE(removal_does_not_replace_the_address_event, ON_ROCE),
	CASE(a_group_can_be_left_under_the_handler_lock, ON_ROCE),
	CASE(a_group_can_be_left_in_device_removal, ON_ROCE),
	CASE(a_sibling_can_be_destroyed_when_a_request_times_out, ON_ROCE | OURS),
};
CMTEST_GROUP("handlers", cases);

MODULE_DESCRIPTION("Cases for what handlers may do or leave undone");
MODULE_LICENSE("GPL");
