// SPDX-License-Identifier: GPL-2.0
/* A RoCE v2 join holds the IP group on its netdev for exactly as long as it lasts. */
#include "network.h"

#define GROUP "233.252.0.7"
#define GROUP_IN_PROC "0700FCE9"

static int igmp_users(void)
{
	char *line = read_file("/proc/net/igmp");
	int users = 0;

	while ((line = strstr(line, GROUP_IN_PROC)))
		users += strtol(line + strlen(GROUP_IN_PROC), &line, 10);
	return users;
}

struct member {
	struct end end;
	uint32_t group;
};

static struct member joining(struct end end, enum rdma_cm_mc_join_flags flags)
{
	struct member member = { end, 0 };

	OK(kcma_join_mcast(end.fd, end.id, 1, ADDR(GROUP, 0), flags, &member.group));
	return member;
}

static struct member joined(const char *ip, enum rdma_cm_mc_join_flags flags)
{
	struct member member = joining(bound(channel(), RDMA_PS_UDP, ADDR(ip, 0)), flags);

	EXPECT_EVENT(member.end.fd, MULTICAST_JOIN, 0);
	return member;
}

#define FULL RDMA_MC_JOIN_FLAG_FULLMEMBER
#define SEND_ONLY RDMA_MC_JOIN_FLAG_SENDONLY_FULLMEMBER

TEST(igmp_is_balanced_by_leave_destroy_and_close, .only = ROCE)
{
	struct member left = joined(LEFT, FULL), destroyed = joined(LEFT, FULL);
	struct member closed = joined(LEFT_VLAN, FULL);

	joining(closed.end, FULL);
	EXPECT_EQ(igmp_users(), 4);
	OK(kcma_leave_mcast(left.end.fd, left.group, NULL));
	EXPECT_EQ(igmp_users(), 3);
	OK(kcma_destroy_id(left.end.fd, left.end.id, NULL));
	EXPECT_EQ(igmp_users(), 3);
	OK(kcma_destroy_id(destroyed.end.fd, destroyed.end.id, NULL));
	EXPECT_EQ(igmp_users(), 2);
	close(closed.end.fd);
	EXPECT_EQ(igmp_users(), 0);
}

TEST(a_send_only_member_neither_takes_nor_drops_the_group, .only = ROCE)
{
	struct member left = joined(LEFT, SEND_ONLY), closed = joined(LEFT, SEND_ONLY);

	EXPECT_EQ(igmp_users(), 0);
	joined(LEFT, FULL);
	OK(kcma_leave_mcast(left.end.fd, left.group, NULL));
	close(closed.end.fd);
	EXPECT_EQ(igmp_users(), 1);
}

TEST(igmp_is_balanced_by_device_removal, .only = ROCE)
{
	struct member member;

	joined(LEFT, FULL);
	device_add("spare");
	member = joined(SPARE, FULL);
	EXPECT_EQ(igmp_users(), 2);
	device_delete("spare");
	EXPECT_EQ(igmp_users(), 1);
	close(member.end.fd);
	EXPECT_EQ(igmp_users(), 1);
}

/* Stock's MULTICAST_ERROR has status 0 here. */
TEST(a_join_from_a_lost_address_fails_with_a_status, .only = ROCE)
{
	struct end end, probe;

	SHELL("ip address add 192.0.2.50/24 dev d0");
	end = created(channel(), RDMA_PS_UDP);
	AWAIT(!kcma_bind(end.fd, end.id, ADDR("192.0.2.50", 0)));
	SHELL("ip address delete 192.0.2.50/24 dev d0\n"
	      "ip address add 192.0.2.51/24 dev d0");
	/* The GID table takes changes in order. */
	probe = created(channel(), RDMA_PS_UDP);
	AWAIT(!kcma_bind(probe.fd, probe.id, ADDR("192.0.2.51", 0)));

	joining(end, FULL);
	EXPECT_EVENT(end.fd, MULTICAST_ERROR, OURS_OR_STOCK(-ENOENT, 0));
	close(end.fd);
	EXPECT_EQ(igmp_users(), 0);
}
