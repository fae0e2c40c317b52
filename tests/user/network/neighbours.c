// SPDX-License-Identifier: GPL-2.0
/* Resolving a neighbour, and what ids hear when it changes. */
#include <net/if.h>
#include "network.h"

static struct end resolving(const char *dst, uint32_t timeout_ms)
{
	struct end end = created(channel(), RDMA_PS_TCP);

	OK(kcma_resolve_addr(end.fd, end.id, ADDR(LEFT, 0), ADDR(dst, PORT), timeout_ms));
	return end;
}

TEST(a_cold_neighbour_is_asked_for)
{
	neighbour_forget("left", RIGHT);
	EXPECT(!neighbour_known("left", RIGHT));
	/* Stock misses an immediate answer, and finds it at the deadline. */
	EXPECT_EVENT(resolving(RIGHT, OURS_OR_STOCK(600000, 1000)).fd, ADDR_RESOLVED, 0);
	EXPECT(neighbour_known("left", RIGHT));
}

TEST(a_silent_neighbour_times_out_and_the_id_can_try_again)
{
	struct end end;

	neighbour_set("left", RIGHT, RIGHT_MAC);
	neighbour_forget("left", NOBODY);
	end = resolving(NOBODY, 200);
	EXPECT_EVENT(end.fd, ADDR_ERROR, -ETIMEDOUT);
	OK(kcma_resolve_addr(end.fd, end.id, NULL, ADDR(RIGHT, PORT), RESOLVE_MS));
	EXPECT_EVENT(end.fd, ADDR_RESOLVED, 0);
}

TEST(an_answer_wakes_those_who_wait_for_that_neighbour)
{
	struct end first, second, cancelled, other;

	neighbour_forget("left", NOBODY);
	first = resolving(NOBODY, 600000);
	cancelled = resolving(NOBODY, 600000);
	second = resolving(NOBODY, 600000);
	other = resolving("198.51.100.10", 600000);
	OK(kcma_destroy_id(cancelled.fd, cancelled.id, NULL));
	neighbour_set("right", NOBODY, OTHER_MAC);
	EXPECT_QUIET(first.fd);

	neighbour_set("left", NOBODY, OTHER_MAC);
	EXPECT_EVENT(first.fd, ADDR_RESOLVED, 0);
	EXPECT_EVENT(second.fd, ADDR_RESOLVED, 0);
	EXPECT_QUIET(other.fd);
	neighbour_forget("right", NOBODY);
}

TEST(a_distant_address_waits_for_its_gateway)
{
	struct end end;

	neighbour_forget("left", GATEWAY);
	end = resolving(DISTANT, 600000);
	EXPECT_QUIET(end.fd);
	neighbour_set("left", GATEWAY, OTHER_MAC);
	EXPECT_EVENT(end.fd, ADDR_RESOLVED, 0);
}

static struct pair pending_over_the_cable(void)
{
	neighbour_set("left", RIGHT, RIGHT_MAC);
	return pending_between(LEFT, RIGHT);
}

static struct pair connected_over_the_cable(void)
{
	struct pair pair = pending_over_the_cable();

	establish(&pair.client, &pair.server);
	return pair;
}

static void move_the_peer_and_back(void)
{
	neighbour_set("left", RIGHT, OTHER_MAC);
	neighbour_set("left", RIGHT, RIGHT_MAC);
}

TEST(a_moved_peer_is_unreachable_for_live_ids, .only = ROCE)
{
	struct pair pending = pending_over_the_cable(), connected = connected_over_the_cable();
	struct end unconnected = routed_from(channel(), LEFT, RIGHT, PORT);

	move_the_peer_and_back();
	EXPECT_EVENT(unconnected.fd, UNREACHABLE, -ETIMEDOUT);
	EXPECT_EVENT(pending.client.fd, UNREACHABLE, -ETIMEDOUT);
	EXPECT_EVENT(connected.client.fd, UNREACHABLE, -ETIMEDOUT);
	EXPECT_QUIET(connected.server.fd);
	hang_up(&connected);
}

TEST(iwarp_leaves_a_moved_peer_to_tcp, .only = IWARP)
{
	struct pair pair = connected_over_the_cable();

	move_the_peer_and_back();
	EXPECT_QUIET(pair.client.fd);
}

TEST(no_error_follows_a_terminal_event, .only = ROCE | OURS)
{
	struct pair closed = connected_over_the_cable(), refused = pending_over_the_cable();

	hang_up(&closed);
	OK(kcma_reject(refused.server.fd, refused.server.id, 0, NULL, 0));
	EXPECT_EVENT(refused.client.fd, REJECTED, 28);
	move_the_peer_and_back();
	EXPECT_QUIET(closed.client.fd);
	EXPECT_QUIET(refused.client.fd);
}

TEST(a_refresh_or_a_flush_is_no_change, .only = ROCE)
{
	struct pair pair = connected_over_the_cable();

	neighbour_forget("left", RIGHT);
	neighbour_set("left", RIGHT, RIGHT_MAC);
	SHELL("ip neighbour replace " RIGHT " dev left lladdr " RIGHT_MAC " nud stale");
	neighbour_forget("left", RIGHT);
	EXPECT_EVENT(resolving(RIGHT, OURS_OR_STOCK(600000, 1000)).fd, ADDR_RESOLVED, 0);
	EXPECT_QUIET(pair.client.fd);
	hang_up(&pair);
}

TEST(a_namesake_on_another_netdev_is_no_change, .only = ROCE)
{
	struct pair pair = connected_over_the_cable();

	neighbour_set("right", RIGHT, OTHER_MAC);
	neighbour_forget("right", RIGHT);
	EXPECT_QUIET(pair.client.fd);
}

TEST(a_namesake_in_another_namespace_is_no_change, .only = ROCE | OURS)
{
	struct pair pair = connected_over_the_cable();

	SHELL("unshare -n ip -batch - <<EOF\n"
	      "link add left index %u up type dummy\n"
	      "neighbour add " RIGHT " dev left lladdr " OTHER_MAC "\n"
	      "EOF\n",
	      if_nametoindex("left"));
	EXPECT_QUIET(pair.client.fd);
}
