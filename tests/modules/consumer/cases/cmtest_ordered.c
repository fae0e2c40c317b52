// SPDX-License-Identifier: GPL-2.0
/* For rdma_cm loaded with ordered_events=1. */
#include "cmtest.h"

static void local_events_of_all_ids_take_turns(void)
{
	struct endpoint *first = ep_create(ep_pause), *second = ep_create(NULL);

	OK(rdma_resolve_addr(first->id, client_addr(), server_addr(7001), 1000));
	ep_await_pause(first);
	OK(rdma_resolve_addr(second->id, client_addr(), server_addr(7001), 1000));
	EXPECT_QUIET(second);
	ep_resume(first);
	EXPECT_EVENT(first, ADDR_RESOLVED, 0);
	EXPECT_EVENT(second, ADDR_RESOLVED, 0);
}

static const struct cmtest_case cases[] = {
	CASE(local_events_of_all_ids_take_turns, ON_ALL),
};
CMTEST_GROUP("ordered", cases);

MODULE_DESCRIPTION("Cases for ordered_events=1");
MODULE_LICENSE("GPL");
