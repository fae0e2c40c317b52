// SPDX-License-Identifier: GPL-2.0
/* opensm under load, and as it comes, goes, hands over and renumbers the subnet. */
#include "opensm.h"

#define PATIENT_MS	300000	/* ib_sa repeats a query after a tenth of this */
#define HASTY_MS	2000
#define CROWD		50
#define HANDFUL		5

/* Ids on one channel that want the same path. */
struct crowd {
	int fd, count;
	uint32_t *ids;
};

static struct crowd crowd_of(int count)
{
	struct crowd crowd = { channel(), count, calloc(count, sizeof(*crowd.ids)) };

	for (int i = 0; i < count; i++)
		crowd.ids[i] = resolved(crowd.fd, RDMA_PS_TCP, ADDR(FAR4, PORT)).id;
	return crowd;
}

static struct crowd ask_all(struct crowd crowd, int timeout_ms)
{
	for (int i = 0; i < crowd.count; i++)
		OK(kcma_resolve_route(crowd.fd, crowd.ids[i], timeout_ms));
	return crowd;
}

static void expect_all_routed(struct crowd crowd)
{
	for (int i = 0; i < crowd.count; i++) {
		struct end end = { .fd = crowd.fd };

		end.id = EXPECT_EVENT(crowd.fd, ROUTE_RESOLVED, 0).id;
		EXPECT_EQ(be16toh(path_of(&end).dlid), FAR_LID);
	}
	EXPECT_NO_EVENT(crowd.fd);
}

/* An SA in the same guest could answer each id before the next one asks. This one is 10 ms away. */
OPENSM_CASE(opensm_a_thousand_ids_resolve_one_path)
{
	struct crowd crowd = crowd_of(1000);

	fabric("delay path 10 all");
	expect_all_routed(ask_all(crowd, RESOLVE_MS));
	context("%d queries", sent("path"));
	EXPECT(on_stock() ? sent("path") >= crowd.count : sent("path") <= HANDFUL);
}

OPENSM_CASE(opensm_comes_late)
{
	struct end listener = far_listener(), by_ip = near_rc(), by_gid = near_rc();

	kill_opensm(FIRST_SM);
	fabric("init 11");
	fabric("init 12");
	fabric("init 21");
	fabric("init 41");
	fabric("init 42");
	EXPECT_EQ(shell("ip neighbour flush dev near"), 0);
	sleep(5);
	OK(kcma_resolve_addr(by_ip.fd, by_ip.id, NULL, ADDR(FAR4, PORT), HASTY_MS));
	EXPECT_EVENT(by_ip.fd, ADDR_ERROR, -ETIMEDOUT);
	resolve(by_gid, TCP_GID(NEAR_GID, 0), TCP_GID(FAR_GID, PORT));
	EXPECT_ERR(kcma_resolve_route(by_gid.fd, by_gid.id, HASTY_MS), EAGAIN);

	start_opensm(FIRST_SM, NULL, "");
	await_subnet(FIRST_SM);
	find_route(by_gid);
	EXPECT_EQ(be16toh(path_of(&by_gid).dlid), FAR_LID);
	live_connection(listener, route(by_ip, NULL, ADDR(FAR4, PORT)));
}

/* What a host may have going when its subnet manager changes. */
struct traffic {
	struct pair connection;
	struct end member;
	uint32_t group;
};

static void join_group(struct traffic *traffic)
{
	struct end *member = &traffic->member;

	OK(kcma_join_ip_mcast(member->fd, member->id, 1, ADDR("239.1.2.3", 0), &traffic->group));
	EXPECT_EVENT(member->fd, MULTICAST_JOIN, 0);
}

static struct traffic start_traffic(void)
{
	struct traffic traffic = { .connection = live_connection(far_listener(), routed_to_far()) };

	traffic.member = bound(channel(), RDMA_PS_UDP, ADDR(NEAR4, 0));
	join_group(&traffic);
	return traffic;
}

/* A connection notices nothing. A member is told that the new SA does not know it. */
static void end_traffic(struct traffic traffic)
{
	EXPECT_NO_EVENT(traffic.connection.client.fd);
	EXPECT_NO_EVENT(traffic.connection.server.fd);
	EXPECT(carries_messages(&traffic.connection));
	disconnect(&traffic.connection);

	EXPECT_EVENT(traffic.member.fd, MULTICAST_ERROR, -ENETRESET);
	OK(kcma_leave_mcast(traffic.member.fd, traffic.group, NULL));
	join_group(&traffic);
	EXPECT(!strcmp(memberships(), "ff12:4001:ffff::f01:203 11 1\n"));
	OK(kcma_leave_mcast(traffic.member.fd, traffic.group, NULL));
}

/* The queries die with the first opensm, and their repeats reach the second. */
OPENSM_CASE(opensm_restarts_under_queries_and_traffic)
{
	struct traffic traffic = start_traffic();
	struct crowd pending = crowd_of(CROWD);

	signal_opensm(FIRST_SM, SIGSTOP);
	ask_all(pending, PATIENT_MS);
	EXPECT(!event_within(pending.fd, 1000));
	restart_opensm(NULL, "");
	expect_all_routed(pending);
	end_traffic(traffic);
}

/* With no opensm behind it, the port's own ib_mad answers that it has no such service. */
OPENSM_CASE(opensm_is_gone_and_comes_back)
{
	struct crowd crowd = crowd_of(CROWD);

	kill_opensm(FIRST_SM);
	ask_all(crowd, HASTY_MS);
	for (int i = 0; i < crowd.count; i++)
		EXPECT_EVENT(crowd.fd, ROUTE_ERROR, -EINVAL);
	start_opensm(FIRST_SM, NULL, "");
	await_subnet(FIRST_SM);
	expect_all_routed(ask_all(crowd, HASTY_MS));
}

/* ib_sa repeats a query to the SA that it first asked, so these may fail. A second try may not. */
static void expect_routes_at_last(struct crowd crowd)
{
	waiting_for(HERE, "the routes that were pending");
	for (int routed = 0, failures = 0; routed < crowd.count;) {
		struct ucma_abi_event_resp event = next_event(crowd.fd);

		if (event.event == RDMA_CM_EVENT_ROUTE_RESOLVED) {
			routed++;
			continue;
		}
		EXPECT_EQ(event.event, RDMA_CM_EVENT_ROUTE_ERROR);
		EXPECT(++failures <= crowd.count);
		OK(kcma_resolve_route(crowd.fd, event.id, HASTY_MS));
	}
}

/* Those who ask after the hand-over must not be made to wait for the old master's answer. */
static void hand_over(bool master_dies)
{
	struct crowd early = crowd_of(HANDFUL), late = crowd_of(CROWD);
	struct traffic traffic = start_traffic();

	fabric("drop path all");
	ask_all(early, PATIENT_MS);
	start_opensm(SECOND_SM, NULL, master_dies ? "" : "--priority 10");
	await_in_log(SECOND_SM, "Entering STANDBY state");
	if (master_dies)
		fabric("down %x", FIRST_SM);
	await_subnet(SECOND_SM);
	EXPECT_EQ(near_port("sm_lid"), 2);
	fabric("pass path");

	expect_all_routed(ask_all(late, HASTY_MS));
	end_traffic(traffic);
	expect_routes_at_last(early);
}

OPENSM_CASE(opensm_standby_takes_over_from_a_dead_host)
{
	hand_over(true);
}

OPENSM_CASE(opensm_hands_over_to_a_higher_priority)
{
	hand_over(false);
}

OPENSM_CASE(opensm_changes_a_lid)
{
	struct end listener = far_listener(), stale = routed_to_far();
	struct pair old = live_connection(listener, routed_to_far()), fresh;

	restart_opensm("11:11:11 12:12:12 21:99:99 41:1:1 42:2:2 f0:3:3", "");
	fresh = live_connection(listener, routed_to_far());
	EXPECT_EQ(be16toh(path_of(&fresh.client).dlid), 0x99);
	disconnect(&fresh);

	EXPECT(!carries_messages(&old));
	EXPECT_NO_EVENT(old.client.fd);
	send_request(&stale);
	OK(kcma_disconnect(old.client.fd, old.client.id));
	EXPECT_EVENT(stale.fd, UNREACHABLE, -ETIMEDOUT);
	EXPECT_EVENT(old.client.fd, DISCONNECTED, -ETIMEDOUT);
}

/* The switch has room for 128 groups, of which IPoIB has some. */
OPENSM_CASE(opensm_runs_out_of_multicast_lids)
{
	struct end member = bound(channel(), RDMA_PS_UDP, ADDR(NEAR4, 0));
	union address addr = parse_address("239.1.0.0", 0);
	struct ucma_abi_event_resp event;
	uint32_t group;
	int joins = 0;

	do {
		EXPECT(joins++ < 128);
		addr.in.sin_addr.s_addr += htobe32(1);
		OK(kcma_join_ip_mcast(member.fd, member.id, 1, &addr.sa, &group));
		event = next_event(member.fd);
	} while (event.event == RDMA_CM_EVENT_MULTICAST_JOIN);
	EXPECT_EQ(event.event, RDMA_CM_EVENT_MULTICAST_ERROR);
	EXPECT_EQ((int)event.status, -EINVAL);
	EXPECT(joins > 64);
	close(member.fd);
	sleep(1);
	EXPECT(!*memberships());
}
