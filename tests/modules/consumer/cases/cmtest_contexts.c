// SPDX-License-Identifier: GPL-2.0
/* Where handlers run, and what may be called from them and beside them. */
#include <linux/irq_work.h>
#include "cmtest.h"
#include "topology.h"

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

/* Not for the reject that the clean-up causes: that would destroy the new id under us. */
static int listen_elsewhere(struct endpoint *ep, struct rdma_cm_event *event)
{
	if (!event->status)
		ep->data = ep_listen(ep_create(NULL));
	return 0;
}

static void new_listeners_from_handlers(void)
{
	struct pair pair = ep_request(ep_listen(ep_create(listen_elsewhere)),
				      ep_create(listen_elsewhere));

	ep_establish(ep_request(pair.client->data, ep_create(NULL)));
	ep_establish(ep_request(pair.server->data, ep_create(NULL)));
}

static int retry_elsewhere(struct endpoint *ep, struct rdma_cm_event *event)
{
	if (event->event == RDMA_CM_EVENT_ADDR_ERROR)
		OK(rdma_resolve_addr(ep->id, NULL, ip_addr(LEFT, 7001), 1000));
	return 0;
}

static void resolve_again_from_address_error(void)
{
	struct endpoint *ep = ep_create(retry_elsewhere);

	OK(rdma_resolve_addr(ep->id, NULL, ip_addr(PLAIN, 7001), 1000));
	EXPECT_EVENT(ep, ADDR_ERROR, -ENODEV);
	EXPECT_EVENT(ep, ADDR_RESOLVED, 0);
}

/* If the handler ran inside the call, it would deadlock on the caller's lock. */
static void handler_lock_holds_events_back(void)
{
	struct endpoint *ep = ep_create(NULL);
	bool early;

	rdma_lock_handler(ep->id);
	OK(rdma_resolve_addr(ep->id, client_addr(), server_addr(7001), 1000));
	msleep(30);
	rdma_unlock_handler(ep->id);
	EXPECT_EVENT(ep, ADDR_RESOLVED, 0);

	rdma_lock_handler(ep->id);
	OK(rdma_resolve_route(ep->id, 1000));
	msleep(30);
	early = ep_has_event(ep);
	rdma_unlock_handler(ep->id);
	EXPECT(!early);
	EXPECT_EVENT(ep, ROUTE_RESOLVED, 0);
}

static int take_handler_lock(void *arg)
{
	struct endpoint *ep = arg;

	rdma_lock_handler(ep->id);
	rdma_unlock_handler(ep->id);
	return 0;
}

static void expect_job_outwaits_handler(struct job *job, struct endpoint *paused)
{
	AWAIT(job_blocked(job) || job_done(job));
	msleep(30);
	EXPECT(!job_done(job));
	ep_resume(paused);
	OK(job_wait(job));
}

static void lock_and_destroy_wait_for_the_handler(void)
{
	struct endpoint *ep = ep_create(ep_pause);

	OK(rdma_resolve_addr(ep->id, client_addr(), server_addr(7001), 1000));
	ep_await_pause(ep);
	expect_job_outwaits_handler(job_start(take_handler_lock, ep), ep);

	OK(rdma_resolve_route(ep->id, 1000));
	ep_await_pause(ep);
	expect_job_outwaits_handler(job_destroy(ep), ep);
}

static struct pair paused_request(struct endpoint *listener)
{
	struct sockaddr *dst = server_addr(port_of(ep_src(listener)));
	struct endpoint *client = ep_connect(ep_create(NULL), dst);

	AWAIT(READ_ONCE(listener->last_child));
	ep_await_pause(listener->last_child);
	return (struct pair){ listener, client, listener->last_child };
}

static void child_destroyed_during_its_request(void)
{
	struct pair pair = paused_request(ep_listen(ep_create(ep_pause)));

	expect_job_outwaits_handler(job_destroy(pair.server), pair.server);
	EXPECT_EVENT(pair.client, REJECTED, REFUSED);
}

static void listener_destroyed_during_a_request(void)
{
	struct pair pair = paused_request(ep_listen(ep_create(ep_pause)));

	pair.server->hook = NULL;
	expect_job_outwaits_handler(job_destroy(pair.listener), pair.server);
	ep_establish(pair);
}

static void wildcard_listener_destroyed_during_a_request(void)
{
	struct endpoint *listener = ep_create(ep_pause);
	struct pair pair;

	OK(rdma_listen(listener->id, 1));
	pair = paused_request(listener);
	OK(job_wait(job_start(take_handler_lock, pair.listener)));
	pair.server->hook = NULL;
	expect_job_outwaits_handler(job_destroy(pair.listener), pair.server);
	ep_establish(pair);
}

static void sleeping_handler_delays_no_other_id(void)
{
	struct endpoint *listener = ep_listen(ep_create(NULL)), *sleepers[16];

	for (int i = 0; i < ARRAY_SIZE(sleepers); i++) {
		struct endpoint *ep = sleepers[i] = ep_create(NULL);

		if (i % 2)
			ep_resolve(ep, server_addr(7001));
		ep->hook = ep_pause;
		OK(i % 2 ? rdma_resolve_route(ep->id, 1000) :
			   rdma_resolve_addr(ep->id, client_addr(), server_addr(7001), 1000));
		ep_await_pause(ep);
	}
	ep_establish(ep_request(listener, ep_create(NULL)));
	for (int i = 0; i < ARRAY_SIZE(sleepers); i++)
		EXPECT(!ep_has_event(sleepers[i]));
}

struct interrupt {
	struct irq_work work;
	struct rdma_cm_id *id;
	int result;
};

static void notify_established(struct irq_work *work)
{
	struct interrupt *interrupt = container_of(work, struct interrupt, work);

	EXPECT(in_hardirq());
	interrupt->result = rdma_notify(interrupt->id, IB_EVENT_COMM_EST);
}

static int notify_from_interrupt(struct endpoint *ep)
{
	struct interrupt interrupt = { IRQ_WORK_INIT_HARD(notify_established), ep->id };

	/*
	 * ib_cm nests a lock that leaves interrupts on inside its id's, though only for an id
	 * that nobody can notify yet. lockdep cannot know, and would stop checking everything else.
	 */
	if (IS_ENABLED(CONFIG_PROVE_LOCKING)) {
		local_irq_disable();
		interrupt.result = rdma_notify(ep->id, IB_EVENT_COMM_EST);
		local_irq_enable();
		return interrupt.result;
	}
	irq_work_queue(&interrupt.work);
	irq_work_sync(&interrupt.work);
	return interrupt.result;
}

static void notify_stands_in_for_a_late_rtu(void)
{
	struct endpoint *listener = ep_listen(ep_create(NULL));
	struct endpoint *client = ep_route(ep_create(NULL), ep_src(listener)), *server;

	OK(rdma_connect(client->id, &(struct rdma_conn_param){ .qp_num = 0xabcde }));
	server = EXPECT_EVENT(listener, CONNECT_REQUEST, 0)->child;
	EXPECT_EQ(notify_from_interrupt(server), -EINVAL);
	OK(ep_accept(server));
	EXPECT_EVENT(client, CONNECT_RESPONSE, 0);

	OK(notify_from_interrupt(server));
	EXPECT_EVENT(server, ESTABLISHED, 0);
	rdma_lock_handler(client->id);
	OK(rdma_accept(client->id, NULL));
	rdma_unlock_handler(client->id);
	EXPECT_QUIET(server);
}

static void notify_on_an_established_connection(void)
{
	struct pair pair = ep_pair(NULL, NULL);

	EXPECT_EQ(notify_from_interrupt(pair.server), cmtest_on(ON_IWARP) ? 0 : -EISCONN);
	EXPECT_QUIET(pair.server);
}

/* The debug kernel reports any of these that may sleep. */
static void getters_and_flags_work_under_a_spinlock(void)
{
	static DEFINE_SPINLOCK(lock);
	struct rdma_cm_id *idle = ep_create(NULL)->id, *id = ep_pair(NULL, NULL).client->id;
	struct rdma_cm_event event = {};
	union ib_gid sgid, dgid;
	bool right;
	u8 len;

	spin_lock_irq(&lock);
	rdma_read_gids(id, &sgid, &dgid);
	right = !rdma_set_reuseaddr(idle, 1) && !rdma_set_afonly(idle, 1) &&
		rdma_get_service_id(id, (struct sockaddr *)&id->route.addr.dst_addr) &&
		rdma_event_msg(0) && rdma_reject_msg(id, 0) &&
		!rdma_consumer_reject_data(id, &event, &len) &&
		!!rdma_iw_cm_id(id) == cmtest_on(ON_IWARP);
	spin_unlock_irq(&lock);
	EXPECT(right);
}

static const struct cmtest_case cases[] = {
	CASE(whole_connection_from_handlers, ON_ALL),
	CASE(reject_from_handler, ON_ALL),
	CASE(new_listeners_from_handlers, ON_ALL),
	CASE(handler_lock_holds_events_back, ON_ALL),
	CASE(lock_and_destroy_wait_for_the_handler, ON_ALL),
	CASE(child_destroyed_during_its_request, ON_ALL),
	CASE(listener_destroyed_during_a_request, ON_ALL),
	CASE(notify_stands_in_for_a_late_rtu, ON_IB_CM),
	CASE(notify_on_an_established_connection, ON_ALL),
	CASE(getters_and_flags_work_under_a_spinlock, ON_ALL),
	CASE(wildcard_listener_destroyed_during_a_request, ON_ALL),
	CASE(sleeping_handler_delays_no_other_id, ON_ALL | OURS),
	CASE(resolve_again_from_address_error, ON_SOFT | OURS),
};
CMTEST_GROUP("contexts", cases);

MODULE_DESCRIPTION("Calling contexts of the RDMA connection manager");
MODULE_LICENSE("GPL");
