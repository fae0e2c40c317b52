// SPDX-License-Identifier: GPL-2.0
#include "ibcm/message.h"
#include "probe.h"

static int probe_handler(struct rdma_cm_id *cm_id, struct rdma_cm_event *event)
{
	struct probe *probe = cm_id->context;

	if (probe->count < ARRAY_SIZE(probe->seen))
		probe->seen[probe->count] = (struct probe_sighting) {
			.event	= event->event,
			.status	= event->status,
			.state	= probe->id->state,
			.task	= current,
		};
	probe->count++;
	complete(&probe->called);
	if (probe->stalls)
		wait_for_completion(&probe->go);
	return probe->verdict;
}

/* Our reference makes a second destroy harmless. */
static void probe_release(void *data)
{
	struct probe *probe = data;

	complete_all(&probe->go);
	rdma_destroy_id(&probe->id->pub);
	probe_settle(probe);
	cma_id_put(probe->id);
}

struct probe *probe_create(struct kunit *test, struct net *net)
{
	struct probe *probe = kunit_kzalloc(test, sizeof(*probe), GFP_KERNEL);
	struct rdma_cm_id *cm_id;

	KUNIT_ASSERT_NOT_NULL(test, probe);
	cm_id = rdma_create_id(net, probe_handler, probe, RDMA_PS_TCP, IB_QPT_RC);
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, cm_id);

	probe->test = test;
	probe->id = cma_id_get(to_cma_id(cm_id));
	init_completion(&probe->go);
	init_completion(&probe->called);
	KUNIT_ASSERT_EQ(test, kunit_add_action_or_reset(test, probe_release, probe), 0);
	return probe;
}

/* Attached to the device, in ADDR_RESOLVED, and with no event noted. */
struct probe *probe_create_resolved(struct kunit *test)
{
	struct probe *probe = probe_create(test, &init_net);
	struct sockaddr *peer = &fixture_addr(test, HOST4, 7000)->sa;

	KUNIT_ASSERT_EQ(test, rdma_resolve_addr(&probe->id->pub, NULL, peer, 1000), 0);
	probe_await_call(probe);
	probe_settle(probe);
	KUNIT_ASSERT_EQ(test, probe->id->state, CMA_ST_ADDR_RESOLVED);
	probe->count = 0;
	return probe;
}

void probe_drive(struct probe *probe, const enum cma_input *inputs, size_t count)
{
	mutex_lock(&probe->id->op_mutex);
	for (; count; count--, inputs++)
		KUNIT_EXPECT_TRUE_MSG(probe->test, cma_id_apply(probe->id, *inputs), "%s",
				      cma_input_name(*inputs));
	mutex_unlock(&probe->id->op_mutex);
}

/* Delivers news in this thread, as a lower layer does. */
void probe_tell(struct probe *probe, enum cma_input input, int status)
{
	struct cma_report report = { .input = input, .event.status = status };

	cma_event_lock(probe->id);
	cma_event_deliver(probe->id, &report, CMA_FROM_ELSEWHERE);
}

void probe_set_deadline(struct probe *probe, unsigned long timeout_ms)
{
	mutex_lock(&probe->id->op_mutex);
	cma_message_await(probe->id, timeout_ms);
	mutex_unlock(&probe->id->op_mutex);
}

void probe_await_call(struct probe *probe)
{
	bool called = wait_for_completion_timeout(&probe->called, PROBE_PATIENCE);

	KUNIT_ASSERT_TRUE(probe->test, called);
}

/* Afterwards whatever was raised has been delivered or dropped. */
void probe_settle(struct probe *probe)
{
	flush_work(&probe->id->pub.net_work);
	flush_work(&probe->id->reaper);
}
