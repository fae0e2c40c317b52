// SPDX-License-Identifier: GPL-2.0
/* The end of an id: it happens once, nothing follows it, and everything is given back. */
#include <linux/delay.h>

#include "local/device.h"
#include "ibcm/ibcm.h"
#include "probe.h"

static unsigned int teardown_net_users(void)
{
	return refcount_read(&fixture_net->ns.count);
}

static void teardown_expect_done(struct probe *probe)
{
	probe_settle(probe);
	KUNIT_EXPECT_EQ(probe->test, probe->id->state, CMA_ST_DESTROYING);
	KUNIT_EXPECT_EQ_MSG(probe->test, refcount_read(&probe->id->refs), 1, "only the probe's");
}

static void teardown_dead_id_gets_no_event(struct kunit *test)
{
	struct probe *probe = probe_create_resolved(test);

	DRIVE(probe, CMA_IN_SET_PATH, CMA_IN_CONNECT);
	rdma_destroy_id(&probe->id->pub);
	for (enum cma_input input = 0; input < CMA_IN_COUNT; input++)
		probe_tell(probe, input, 0);
	for (u32 what = 1; what <= CMA_PENDING_NEIGHBOUR; what <<= 1)
		cma_pending_raise(probe->id, what);

	teardown_expect_done(probe);
	KUNIT_EXPECT_EQ(test, probe->count, 0);
	KUNIT_EXPECT_EQ(test, probe->id->pending, 0);
}

static void teardown_by_verdict_drops_pending_news(struct kunit *test)
{
	struct probe *probe = probe_create_resolved(test);

	DRIVE(probe, CMA_IN_SET_PATH);
	probe->verdict = 1;
	cma_pending_raise(probe->id, CMA_PENDING_ADDR_CHANGE | CMA_PENDING_NEIGHBOUR);
	teardown_expect_done(probe);
	KUNIT_EXPECT_EQ(test, probe->count, 1);
	KUNIT_EXPECT_NULL(test, probe->id->pub.device);
}

static void teardown_ignores_the_verdict_on_a_group(struct kunit *test)
{
	struct probe *probe = probe_create_resolved(test);

	probe->verdict = 1;
	probe_tell(probe, CMA_IN_JOINED, 0);
	probe_tell(probe, CMA_IN_JOIN_ERROR, -ENETRESET);
	KUNIT_EXPECT_EQ(test, probe->count, 2);
	KUNIT_EXPECT_EQ(test, probe->id->state, CMA_ST_ADDR_RESOLVED);
}

struct teardown_rival {
	struct work_struct work;
	struct cma_id *id;
	bool returned;
};

static void teardown_rival_work(struct work_struct *work)
{
	struct teardown_rival *rival = container_of(work, struct teardown_rival, work);

	rdma_destroy_id(&rival->id->pub);
	WRITE_ONCE(rival->returned, true);
}

/* rdma_destroy_id() comes while a handler runs, which then returns @verdict. */
static void teardown_race(struct kunit *test, int verdict)
{
	unsigned int users = teardown_net_users();
	struct probe *probe = probe_create(test, fixture_net);
	struct teardown_rival rival = { .id = probe->id };
	unsigned long end = jiffies + PROBE_PATIENCE;

	probe->stalls = true;
	probe->verdict = verdict;
	DRIVE(probe, TO_REQUEST_SENT, CMA_IN_ESTABLISHED);
	cma_pending_raise(probe->id, CMA_PENDING_NEIGHBOUR);
	probe_await_call(probe);

	INIT_WORK_ONSTACK(&rival.work, teardown_rival_work);
	queue_work(system_dfl_wq, &rival.work);
	while (list_empty(&probe->id->handler_mutex.wait_list) && !READ_ONCE(rival.returned) &&
	       time_before(jiffies, end))
		fsleep(1000);
	KUNIT_EXPECT_FALSE(test, READ_ONCE(rival.returned));
	KUNIT_EXPECT_EQ(test, probe->id->state, CMA_ST_ESTABLISHED);

	complete(&probe->go);
	flush_work(&rival.work);
	destroy_work_on_stack(&rival.work);
	teardown_expect_done(probe);
	KUNIT_EXPECT_EQ(test, teardown_net_users(), users);
}

static void teardown_waits_for_a_running_handler(struct kunit *test)
{
	teardown_race(test, 0);
}

static void teardown_has_one_winner(struct kunit *test)
{
	teardown_race(test, 1);
}

static void teardown_stops_the_deadline(struct kunit *test)
{
	struct probe *probe = probe_create(test, &init_net);

	DRIVE(probe, TO_REQUEST_SENT);
	probe_set_deadline(probe, 3600000);
	rdma_destroy_id(&probe->id->pub);
	KUNIT_EXPECT_FALSE(test, timer_pending(&probe->id->deadline));
	teardown_expect_done(probe);
}

/* The probe still pins the memory, which must keep nothing else alive. */
static void teardown_releases_namespace_and_port(struct kunit *test)
{
	unsigned int users = teardown_net_users();
	struct probe *probe = probe_create(test, fixture_net);

	KUNIT_EXPECT_EQ(test, teardown_net_users(), users + 1);
	KUNIT_ASSERT_EQ(test, fixture_bind(test, &probe->id->pub, "0.0.0.0", 5000), 0);
	KUNIT_ASSERT_EQ(test, rdma_listen(&probe->id->pub, 1), 0);

	rdma_destroy_id(&probe->id->pub);
	KUNIT_EXPECT_EQ(test, teardown_net_users(), users);
	KUNIT_EXPECT_EQ(test, fixture_bind(test, fixture_id(test, fixture_net, RDMA_PS_TCP),
					   "0.0.0.0", 5000), 0);
	rcu_barrier();
	teardown_expect_done(probe);
}

static void teardown_releases_the_device(struct kunit *test)
{
	struct cma_dev *dev = probe_create_resolved(test)->id->dev_port->dev;
	unsigned int users = refcount_read(&dev->users);
	struct probe *probe = probe_create_resolved(test);
	struct cma_id *id = probe->id;

	KUNIT_ASSERT_EQ(test, rdma_resolve_route(&id->pub, 1000), 0);
	probe_await_call(probe);
	KUNIT_EXPECT_EQ(test, refcount_read(&dev->users), users + 1);
	KUNIT_EXPECT_NOT_NULL(test, cma_dev_addr(id)->sgid_attr);
	KUNIT_EXPECT_NULL_MSG(test, id->netdev_watcher.watch, "only a bond is watched");
	KUNIT_EXPECT_NOT_NULL(test, id->neigh_watcher.watch);

	rdma_destroy_id(&id->pub);
	KUNIT_EXPECT_EQ(test, refcount_read(&dev->users), users);
	KUNIT_EXPECT_NULL(test, cma_dev_addr(id)->sgid_attr);
	KUNIT_EXPECT_NULL(test, id->neigh_watcher.watch);
	KUNIT_EXPECT_FALSE(test, id->res.valid);
	teardown_expect_done(probe);
}

/* Destroying an ib_cm id does not wait for this callback. KASAN sees a stale access. */
static void teardown_may_overtake_a_time_out(struct kunit *test)
{
	struct rdma_cm_id *cm_id = rdma_create_id(fixture_net, NULL, NULL, RDMA_PS_TCP, IB_QPT_RC);
	struct ib_cm_event time_out = { .event = IB_CM_REQ_ERROR };
	struct ib_cm_id lower = {};
	struct cma_id *id;
	int result;

	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, cm_id);
	id = cma_id_get(to_cma_id(cm_id));
	id->had_lower = true;
	lower.context = id;
	rdma_destroy_id(cm_id);
	KUNIT_EXPECT_EQ(test, cma_ibcm_callback(&lower, &time_out), 0);
	KUNIT_ASSERT_EQ(test, refcount_read(&id->refs), 1);

	rcu_read_lock();
	cma_id_put(id);
	result = cma_ibcm_callback(&lower, &time_out);
	rcu_read_unlock();
	KUNIT_EXPECT_EQ(test, result, 0);
}

/* As for a bind that found the device just before its removal began. */
static void teardown_closing_device_takes_no_new_id(struct kunit *test)
{
	struct cma_dev *dev = probe_create_resolved(test)->id->dev_port->dev;
	struct rdma_cm_id *late = fixture_id(test, &init_net, RDMA_PS_TCP);

	WRITE_ONCE(dev->closing, true);
	KUNIT_EXPECT_EQ(test, fixture_bind(test, late, HOST4, 0), -ENODEV);
	WRITE_ONCE(dev->closing, false);
	KUNIT_EXPECT_NULL(test, late->device);
	KUNIT_EXPECT_EQ(test, fixture_bind(test, late, HOST4, 0), 0);
}

static struct kunit_case teardown_cases[] = {
	KUNIT_CASE(teardown_dead_id_gets_no_event),
	KUNIT_CASE(teardown_by_verdict_drops_pending_news),
	KUNIT_CASE(teardown_ignores_the_verdict_on_a_group),
	KUNIT_CASE(teardown_waits_for_a_running_handler),
	KUNIT_CASE(teardown_has_one_winner),
	KUNIT_CASE(teardown_stops_the_deadline),
	KUNIT_CASE(teardown_releases_namespace_and_port),
	KUNIT_CASE(teardown_releases_the_device),
	KUNIT_CASE(teardown_may_overtake_a_time_out),
	KUNIT_CASE(teardown_closing_device_takes_no_new_id),
	{}
};

static struct kunit_suite teardown_suite = {
	.name		= "kcma_teardown",
	.suite_init	= fixture_note_net,
	.test_cases	= teardown_cases,
};

kunit_test_suite(teardown_suite);
