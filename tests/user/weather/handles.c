// SPDX-License-Identifier: GPL-2.0
/* Netdevs and handles that are not the usual ones. */
#include "weather.h"

#define TUNNEL "203.0.113.129"

TEST(soft_roce_on_a_tunnel_can_be_bound_to)
{
	struct end end = created(channel(), RDMA_PS_TCP);
	bool refused = on_stock() && !kernel_since(7, 0);

	EXPECT_ERR(kcma_bind(end.fd, end.id, ADDR(TUNNEL, 0)), refused ? ENODEV : 0);
}

TEST(a_group_cannot_be_left_from_another_file)
{
	struct end member = bound(channel(), RDMA_PS_UDP, ADDR(LEFT, 0));
	uint32_t group;

	OK(kcma_join_ip_mcast(member.fd, member.id, 1, ADDR("233.252.0.1", 0), &group));
	EXPECT_ERR(kcma_leave_mcast(channel(), group, NULL), EINVAL);
	EXPECT_EVENT(member.fd, MULTICAST_JOIN, 0);
	OK(kcma_leave_mcast(member.fd, group, NULL));
}

TEST(no_event_can_be_written_to_a_child_before_it_has_a_uid)
{
	struct pair pair = pending_between(LEFT, RIGHT);

	EXPECT_ERR(kcma_write_cm_event(pair.server.fd, pair.server.id, KCMA_EVENT_USER, 0, 0),
		   EINVAL);
	EXPECT_NO_EVENT(pair.server.fd);
}

/* iw_cm allocates for the whole backlog at once. The suite has put a vrnic on this address. */
TEST(vrnic_gets_stocks_default_backlog, .only = BY_NAME)
{
	listening(channel(), RDMA_PS_TCP, ADDR(SPARE, PORT), 0);
	EXPECT_EQ(atoi(read_file("/sys/module/vrnic/parameters/last_backlog")), 1024);
}
