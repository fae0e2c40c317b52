// SPDX-License-Identifier: GPL-2.0
/* How news reaches a handler: in which thread, in which order, and when not at all. */
#include <linux/delay.h>

#include "probe.h"

#define AN_HOUR_MS 3600000

static void event_expect(struct probe *probe, unsigned int index, enum rdma_cm_event_type event,
			 int status)
{
	KUNIT_EXPECT_EQ_MSG(probe->test, probe->seen[index].event, event, "event %u", index);
	KUNIT_EXPECT_EQ_MSG(probe->test, probe->seen[index].status, status, "event %u", index);
}

static void event_follows_the_state_change(struct kunit *test)
{
	struct probe *probe = probe_create(test, &init_net);

	DRIVE(probe, TO_REQUEST_SENT);
	probe_tell(probe, CMA_IN_REJECTED, 28);
	KUNIT_EXPECT_EQ(test, probe->count, 1);
	event_expect(probe, 0, RDMA_CM_EVENT_REJECTED, 28);
	KUNIT_EXPECT_EQ(test, probe->seen[0].state, CMA_ST_FAILED);
	KUNIT_EXPECT_EQ(test, probe->id->shown_state, CMA_SHOWN_CONNECT);
}

static void event_refused_or_silent_news_calls_nobody(struct kunit *test)
{
	struct probe *probe = probe_create(test, &init_net);

	DRIVE(probe, TO_REQUEST_SENT);
	probe_tell(probe, CMA_IN_TIMEWAIT_EXIT, 0);
	KUNIT_EXPECT_EQ(test, probe->id->state, CMA_ST_REQUEST_SENT);
	probe_tell(probe, CMA_IN_ACKED, 0);
	KUNIT_EXPECT_EQ(test, probe->id->state, CMA_ST_REQUEST_ACKED);
	KUNIT_EXPECT_EQ(test, probe->count, 0);
}

static void event_never_runs_in_a_kernel_caller(struct kunit *test)
{
	struct probe *probe = probe_create_resolved(test);

	KUNIT_ASSERT_EQ(test, rdma_resolve_route(&probe->id->pub, 1000), 0);
	probe_await_call(probe);
	event_expect(probe, 0, RDMA_CM_EVENT_ROUTE_RESOLVED, 0);
	KUNIT_EXPECT_PTR_NE(test, probe->seen[0].task, current);
}

static void event_for_a_queue_runs_in_the_caller(struct kunit *test)
{
	struct probe *probe = probe_create_resolved(test);
	static atomic_t unread;

	kcma_set_queued(&probe->id->pub, &unread);
	KUNIT_ASSERT_EQ(test, rdma_resolve_route(&probe->id->pub, 1000), 0);
	KUNIT_EXPECT_EQ(test, probe->count, 1);
	event_expect(probe, 0, RDMA_CM_EVENT_ROUTE_RESOLVED, 0);
	KUNIT_EXPECT_PTR_EQ(test, probe->seen[0].task, current);
}

struct event_notice {
	struct cma_notice notice;
	int status;
};

static void event_notice_prepare(struct cma_id *id, struct cma_notice *notice,
				 struct cma_report *report)
{
	report->input = CMA_IN_JOIN_ERROR;
	report->event.status = container_of(notice, struct event_notice, notice)->status;
}

static void event_pending_news_keeps_its_order(struct kunit *test)
{
	struct probe *probe = probe_create_resolved(test);
	struct event_notice notices[2];
	struct cma_id *id = probe->id;

	for (int i = 0; i < ARRAY_SIZE(notices); i++) {
		notices[i].notice.prepare = event_notice_prepare;
		notices[i].status = i + 1;
		INIT_LIST_HEAD(&notices[i].notice.link);
	}

	rdma_lock_handler(&id->pub);
	cma_pending_raise(id, CMA_PENDING_NEIGHBOUR);
	cma_pending_raise(id, CMA_PENDING_ADDR_CHANGE);
	cma_pending_raise(id, CMA_PENDING_ADDR_CHANGE);
	spin_lock_irq(&id->lock);
	cma_pending_add_notice(id, &notices[0].notice);
	cma_pending_add_notice(id, &notices[1].notice);
	cma_pending_add_notice(id, &notices[0].notice);
	spin_unlock_irq(&id->lock);
	KUNIT_EXPECT_EQ(test, rdma_resolve_route(&id->pub, 1000), 0);
	KUNIT_EXPECT_EQ(test, probe->count, 0);
	rdma_unlock_handler(&id->pub);
	probe_settle(probe);

	KUNIT_EXPECT_EQ(test, probe->count, 5);
	event_expect(probe, 0, RDMA_CM_EVENT_ROUTE_RESOLVED, 0);
	event_expect(probe, 1, RDMA_CM_EVENT_MULTICAST_ERROR, 1);
	event_expect(probe, 2, RDMA_CM_EVENT_MULTICAST_ERROR, 2);
	event_expect(probe, 3, RDMA_CM_EVENT_ADDR_CHANGE, 0);
	event_expect(probe, 4, RDMA_CM_EVENT_UNREACHABLE, -ETIMEDOUT);
}

static void event_stalled_handler_delays_no_other_id(struct kunit *test)
{
	struct probe *slow = probe_create_resolved(test), *quick = probe_create_resolved(test);

	slow->stalls = true;
	cma_pending_raise(slow->id, CMA_PENDING_ADDR_CHANGE);
	probe_await_call(slow);
	cma_pending_raise(quick->id, CMA_PENDING_ADDR_CHANGE);
	probe_await_call(quick);
	KUNIT_EXPECT_TRUE(test, mutex_is_locked(&slow->id->handler_mutex));
}

static void event_deadline_ends_a_connect(struct kunit *test)
{
	struct probe *silent = probe_create(test, &init_net);
	struct probe *acked = probe_create(test, &init_net);

	DRIVE(silent, TO_REQUEST_SENT);
	DRIVE(acked, TO_REQUEST_SENT, CMA_IN_ACKED);
	probe_set_deadline(silent, 1);
	probe_set_deadline(acked, 1);
	probe_await_call(silent);
	probe_await_call(acked);

	event_expect(silent, 0, RDMA_CM_EVENT_UNREACHABLE, -ETIMEDOUT);
	KUNIT_EXPECT_EQ(test, silent->seen[0].state, CMA_ST_FAILED);
	KUNIT_EXPECT_TRUE(test, silent->id->abandoned);
	KUNIT_EXPECT_EQ(test, fixture_reason(&silent->id->pub), KCMA_REASON_PEER_SILENT);
	KUNIT_EXPECT_EQ(test, fixture_reason(&acked->id->pub), KCMA_REASON_PEER_NOT_ACCEPTING);
}

static void event_deadline_ends_a_disconnect(struct kunit *test)
{
	struct probe *probe = probe_create(test, &init_net);

	DRIVE(probe, TO_REQUEST_SENT, CMA_IN_ESTABLISHED, CMA_IN_DISCONNECT);
	probe_set_deadline(probe, 1);
	probe_await_call(probe);
	event_expect(probe, 0, RDMA_CM_EVENT_DISCONNECTED, -ETIMEDOUT);
	KUNIT_EXPECT_FALSE(test, probe->id->abandoned);
}

static void event_deadline_lasts_as_long_as_the_wait(struct kunit *test)
{
	struct probe *probe = probe_create(test, &init_net);

	DRIVE(probe, TO_REQUEST_SENT);
	probe_set_deadline(probe, AN_HOUR_MS);
	DRIVE(probe, CMA_IN_ACKED);
	KUNIT_EXPECT_TRUE(test, timer_pending(&probe->id->deadline));
	DRIVE(probe, CMA_IN_ESTABLISHED);
	KUNIT_EXPECT_FALSE(test, timer_pending(&probe->id->deadline));
}

/* The connect's timer has fired, but the reply gets the lock first. */
static void event_stale_deadline_spares_the_next_wait(struct kunit *test)
{
	struct probe *probe = probe_create(test, &init_net);
	unsigned long end = jiffies + PROBE_PATIENCE;
	struct cma_id *id = probe->id;

	DRIVE(probe, TO_REQUEST_SENT);
	rdma_lock_handler(&id->pub);
	probe_set_deadline(probe, 1);
	while (!READ_ONCE(id->pending) && time_before(jiffies, end))
		fsleep(1000);
	KUNIT_EXPECT_EQ(test, READ_ONCE(id->pending), CMA_PENDING_DEADLINE);
	DRIVE(probe, CMA_IN_ESTABLISHED, CMA_IN_DISCONNECT);
	rdma_unlock_handler(&id->pub);
	probe_settle(probe);

	KUNIT_EXPECT_EQ(test, probe->count, 0);
	KUNIT_EXPECT_EQ(test, id->state, CMA_ST_DISCONNECTING);
}

/* Its lower id is still the consumer's to disconnect. */
static void event_on_a_failed_id_abandons_nothing(struct kunit *test)
{
	struct probe *probe = probe_create_resolved(test);

	DRIVE(probe, CMA_IN_SET_PATH, CMA_IN_CONNECT, CMA_IN_REJECTED);
	cma_pending_raise(probe->id, CMA_PENDING_ADDR_CHANGE);
	probe_await_call(probe);
	event_expect(probe, 0, RDMA_CM_EVENT_ADDR_CHANGE, 0);
	KUNIT_EXPECT_FALSE(test, probe->id->abandoned);
}

static struct kunit_case event_cases[] = {
	KUNIT_CASE(event_follows_the_state_change),
	KUNIT_CASE(event_refused_or_silent_news_calls_nobody),
	KUNIT_CASE(event_never_runs_in_a_kernel_caller),
	KUNIT_CASE(event_for_a_queue_runs_in_the_caller),
	KUNIT_CASE(event_pending_news_keeps_its_order),
	KUNIT_CASE(event_stalled_handler_delays_no_other_id),
	KUNIT_CASE(event_deadline_ends_a_connect),
	KUNIT_CASE(event_deadline_ends_a_disconnect),
	KUNIT_CASE(event_deadline_lasts_as_long_as_the_wait),
	KUNIT_CASE(event_stale_deadline_spares_the_next_wait),
	KUNIT_CASE(event_on_a_failed_id_abandons_nothing),
	{}
};

static struct kunit_suite event_suite = {
	.name		= "kcma_event",
	.test_cases	= event_cases,
};

kunit_test_suite(event_suite);
