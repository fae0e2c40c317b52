// SPDX-License-Identifier: GPL-2.0
/* Calls that are out of place, and that the layers below would not survive or not tell apart. */
#include "abi.h"

/* iw_cm would forget the connect in progress, and the destroy would hit a BUG(). */
TEST(answering_ones_own_iwarp_request_changes_nothing, .only = OURS | IWARP)
{
	struct pair pair = pending_pair(local4());
	struct end *client = &pair.client;

	EXPECT_ERR(kcma_reject(client->fd, client->id, 0, NULL, 0), EINVAL);
	EXPECT_ERR(kcma_accept(client->fd, client->id, 0, NULL, NULL), EINVAL);
	/* This waits for siw to give up on the server. */
	OK(kcma_destroy_id(client->fd, client->id, NULL));
}

TEST(two_joins_of_one_group_are_left_separately, .only = OURS | ROCE)
{
	struct end end = bound(channel(), RDMA_PS_UDP, ADDR(local4(), 0));
	uint32_t first, second, reported;

	OK(kcma_join_ip_mcast(end.fd, end.id, 1, ADDR("233.252.0.9", 0), &first));
	OK(kcma_join_ip_mcast(end.fd, end.id, 2, ADDR("233.252.0.9", 0), &second));
	OK(kcma_leave_mcast(end.fd, first, &reported));
	EXPECT_EQ(reported, 0);
	EXPECT_EQ(EXPECT_EVENT(end.fd, MULTICAST_JOIN, 0).uid, 2);
	EXPECT_NO_EVENT(end.fd);
	OK(kcma_leave_mcast(end.fd, second, &reported));
	EXPECT_EQ(reported, 1);
}

TEST(a_known_answer_is_queued_before_the_call_returns, .only = OURS)
{
	struct end end = created(channel(), RDMA_PS_TCP);

	OK(kcma_resolve_addr(end.fd, end.id, NULL, ADDR(local4(), 7000), RESOLVE_MS));
	EXPECT(event_within(end.fd, 0));
	EXPECT_EVENT(end.fd, ADDR_RESOLVED, 0);
	OK(kcma_resolve_route(end.fd, end.id, RESOLVE_MS));
	EXPECT(event_within(end.fd, 0));
}

TEST(a_backlog_limit_of_zero_caps_every_backlog, .only = OURS | ROCE)
{
	set_for_this_case("/proc/sys/net/rdma_ucm/max_backlog", "0");
	listening(channel(), RDMA_PS_TCP, ADDR(local4(), 0), 5);
	EXPECT(strstr(read_file("/proc/net/rdma_cm/ids"), " backlog=0/0"));
}
