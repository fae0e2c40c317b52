// SPDX-License-Identifier: GPL-2.0
/* Multicast groups, joined through the SA. */
#include <arpa/inet.h>
#include "subnet.h"

#define GROUP4		"239.1.2.3"
#define GROUP4_MGID	"ff12:4001:ffff::f01:203"
#define GROUP_UID	0x6700000001
#define FULL		RDMA_MC_JOIN_FLAG_FULLMEMBER

static struct end member_on(enum rdma_port_space ps, const struct sockaddr *addr)
{
	return bound(channel(), ps, addr);
}

static struct end near_member(void)
{
	return member_on(RDMA_PS_UDP, ADDR(NEAR4, 0));
}

static uint32_t join(struct end end, const struct sockaddr *addr, int flags)
{
	uint32_t group;

	OK(kcma_join_mcast(end.fd, end.id, GROUP_UID, addr, flags, &group));
	return group;
}

static void expect_joined(struct end end, const char *mgid, uint32_t qkey)
{
	struct ucma_abi_event_resp event = SAW(end, MULTICAST_JOIN, 0);
	const char *members = memberships();

	EXPECT_EQ(event.uid, GROUP_UID);
	EXPECT_EQ(event.param.ud.qp_num, 0xffffff);
	EXPECT_EQ(event.param.ud.qkey, qkey);
	EXPECT(event.param.ud.ah_attr.is_global && event.param.ud.ah_attr.dlid >= 0xc000);
	EXPECT(gid_is(event.param.ud.ah_attr.grh.dgid, mgid));
	EXPECT(strstr(members, mgid));
	note("members %s", members);
}

static void expect_no_members(void)
{
	const char *members;

	settle();
	members = memberships();
	context("%s", members);
	EXPECT(!*members);
}

static void join_and_leave(struct end end, const struct sockaddr *addr, const char *mgid,
			   uint32_t qkey)
{
	uint32_t group = join(end, addr, FULL), reported;

	expect_joined(end, mgid, qkey);
	OK(kcma_leave_mcast(end.fd, group, &reported));
	EXPECT_EQ(reported, 1);
	expect_no_members();
}

COMPARED(join_ipv4_group)
{
	join_and_leave(near_member(), ADDR(GROUP4, 0), GROUP4_MGID, UDP_QKEY);
}

COMPARED(join_ipv6_group)
{
	join_and_leave(near_member(), ADDR("ff05::1:234", 0), "ff12:6001:ffff::1:234", UDP_QKEY);
}

COMPARED(join_ipoib_group)
{
	join_and_leave(member_on(RDMA_PS_IPOIB, ADDR(NEAR4, 0)), ADDR(GROUP4, 0),
		       "ff12:401b:ffff::f01:203", BROADCAST_QKEY);
}

COMPARED(join_in_a_partition)
{
	join_and_leave(member_on(RDMA_PS_UDP, ADDR(NEAR4_8001, 0)), ADDR(GROUP4, 0),
		       "ff12:4001:8001::f01:203", UDP_QKEY);
}

COMPARED(join_by_mgid)
{
	const char *mgid = "ff12:1234::5678";

	join_and_leave(near_member(), GID(mgid, RDMA_PS_UDP, 0), mgid, UDP_QKEY);
}

/* A join starts from the record of the id's broadcast group, and such an id has none. */
COMPARED(id_bound_by_gid_cannot_join)
{
	struct end end = member_on(RDMA_PS_UDP, GID(NEAR_GID, RDMA_PS_UDP, 0));
	uint32_t group;

	EXPECT_ERR(kcma_join_mcast(end.fd, end.id, GROUP_UID, GID("ff12::1", RDMA_PS_UDP, 0), FULL,
				   &group), EADDRNOTAVAIL);
}

COMPARED(join_after_resolving_the_group)
{
	struct end end = resolve(near_id(RDMA_PS_UDP, IBV_QPT_UD), ADDR(NEAR4, 0), ADDR(GROUP4, 0));

	join_and_leave(end, ADDR(GROUP4, 0), GROUP4_MGID, UDP_QKEY);
}

/* The second member names the group by its MGID, written as an IPv6 address. */
COMPARED(sa_assigns_a_group_for_the_wildcard)
{
	struct end first = near_member(), second = far_id(RDMA_PS_UDP, IBV_QPT_UD);
	struct ucma_abi_event_resp event;
	char mgid[INET6_ADDRSTRLEN];

	join(first, ADDR("0.0.0.0", 0), FULL);
	event = SAW(first, MULTICAST_JOIN, 0);
	EXPECT(inet_ntop(AF_INET6, event.param.ud.ah_attr.grh.dgid, mgid, sizeof(mgid)));
	EXPECT(strstr(mgid, "ff12:a01b:fe80:") == mgid);
	OK(kcma_bind(second.fd, second.id, ADDR(FAR4, 0)));
	join(second, ADDR(mgid, 0), FULL);
	expect_joined(second, mgid, UDP_QKEY);
}

COMPARED(join_to_send_only)
{
	struct end end = near_member();

	join(end, ADDR(GROUP4, 0), RDMA_MC_JOIN_FLAG_SENDONLY_FULLMEMBER);
	expect_joined(end, GROUP4_MGID, UDP_QKEY);
	EXPECT(!strcmp(memberships(), GROUP4_MGID " 11 8\n"));
}

COMPARED(last_member_on_a_port_leaves_for_all)
{
	struct end first = near_member(), second = near_member();

	join(first, ADDR(GROUP4, 0), FULL);
	expect_joined(first, GROUP4_MGID, UDP_QKEY);
	join(second, ADDR(GROUP4, 0), FULL);
	expect_joined(second, GROUP4_MGID, UDP_QKEY);
	OK(kcma_destroy_id(first.fd, first.id, NULL));
	settle();
	EXPECT_EQ(sent("leave"), 0);
	close(second.fd);
	expect_no_members();
	EXPECT_EQ(sent("join"), 1);
}

static void expect_error_then_rejoin(struct end end, uint32_t group, int status)
{
	EXPECT_EQ(SAW(end, MULTICAST_ERROR, status).uid, GROUP_UID);
	OK(kcma_leave_mcast(end.fd, group, NULL));
	fabric("pass join");
	/* IPoIB may have lost its broadcast group too, and a join starts from that record. */
	sleep(5);
	join_and_leave(end, ADDR(GROUP4, 0), GROUP4_MGID, UDP_QKEY);
}

COMPARED(sa_refuses_a_join)
{
	struct end end = near_member();

	fabric("fail join 0x100");
	expect_error_then_rejoin(end, join(end, ADDR(GROUP4, 0), FULL), -EINVAL);
}

COMPARED(join_times_out)
{
	struct end end = near_member();

	fabric("drop join all");
	expect_error_then_rejoin(end, join(end, ADDR(GROUP4, 0), FULL), -ETIMEDOUT);
}

COMPARED(reregistration_resets_the_group)
{
	struct end end = near_member();
	uint32_t group = join(end, ADDR(GROUP4, 0), FULL);

	expect_joined(end, GROUP4_MGID, UDP_QKEY);
	fabric("reregister 11");
	expect_error_then_rejoin(end, group, -ENETRESET);
}

COMPARED(losing_the_partition_resets_the_group)
{
	struct end end = member_on(RDMA_PS_UDP, ADDR(NEAR4_8001, 0));

	join(end, ADDR(GROUP4, 0), FULL);
	expect_joined(end, "ff12:4001:8001::f01:203", UDP_QKEY);
	fabric("pkey 11 1 0");
	SAW(end, MULTICAST_ERROR, -ENETRESET);

	/* Leave the port as the other cases expect it. */
	fabric("pkey 11 1 8001");
	fabric("reregister 11");
	sleep(10);
}

static void abandon_join(bool destroy)
{
	struct end end = near_member();
	uint32_t group;

	fabric("hold sa_reply");
	group = join(end, ADDR(GROUP4, 0), FULL);
	AWAIT(sent("sa_reply") == 1);
	OK(destroy ? kcma_destroy_id(end.fd, end.id, NULL) : kcma_leave_mcast(end.fd, group, NULL));
	fabric("release");
	expect_no_members();
	EXPECT_NO_EVENT(end.fd);
}

COMPARED(leave_during_the_join)
{
	abandon_join(false);
}

COMPARED(destroy_during_the_join)
{
	abandon_join(true);
}

COMPARED(join_needs_a_datagram_id)
{
	struct end end = member_on(RDMA_PS_TCP, ADDR(NEAR4, 0));
	uint32_t group;

	EXPECT_ERR(kcma_join_mcast(end.fd, end.id, GROUP_UID, ADDR(GROUP4, 0), FULL, &group),
		   EINVAL);
	EXPECT_EQ(sent("join"), 0);
}
