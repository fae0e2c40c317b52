// SPDX-License-Identifier: GPL-2.0
/* Neighbours that come late, fall silent for a while, or move. */
#include "weather.h"

#define THIRD_MAC	"02:00:00:00:01:0a"
#define BYSTANDER	"198.51.100.10"
#define TABLE_SIZE	SYSCTL("ipv4/neigh/default/gc_thresh3")

/* Longer than ARP tries. */
#define OUTAGE_MS 5000

static void start_resolving(const struct end *client)
{
	neighbour_forget("left", RIGHT);
	OK(kcma_resolve_addr(client->fd, client->id, ADDR(LEFT, 0), ADDR(RIGHT, PORT), 30000));
	event_within(client->fd, OUTAGE_MS);
	EXPECT_NO_EVENT(client->fd);
}

/* Stock asks again only when some neighbour changes, as one does all the time on a live network. */
static void expect_resolved_soon(const struct end *client)
{
	long long start = now_ms();

	for (int i = 0; !event_within(client->fd, 500); i++)
		if (on_stock())
			neighbour_set("left", BYSTANDER, i & 1 ? OTHER_MAC : THIRD_MAC);
	EXPECT_EVENT(client->fd, ADDR_RESOLVED, 0);
	EXPECT_WITHIN(start, 2000);
}

TEST(a_peer_that_comes_up_during_a_resolve_is_found)
{
	struct end client = created(channel(), RDMA_PS_TCP);

	deafen("right");
	start_resolving(&client);
	restore_hearing("right");
	expect_resolved_soon(&client);
}

TEST(a_resolve_goes_on_once_the_neighbour_table_has_room)
{
	struct end client = created(channel(), RDMA_PS_TCP);

	/* A full table makes room if it has anything to collect. */
	SHELL("ip -4 neighbour flush all && exec ip -4 neighbour flush nud noarp");
	set_for_this_case(TABLE_SIZE, "0");
	start_resolving(&client);
	write_file(TABLE_SIZE, "1024");
	expect_resolved_soon(&client);
}

/* Leaves a failed entry for RIGHT, which has no MAC. */
static void let_arp_fail(void)
{
	int fd = OK(SYS(socket(AF_INET, SOCK_DGRAM, 0)));

	neighbour_forget("left", RIGHT);
	OK(SYS(setsockopt(fd, SOL_SOCKET, SO_BINDTODEVICE, "left", sizeof("left"))));
	OK(SYS(sendto(fd, "", 0, 0, ADDR(RIGHT, PORT), sizeof(struct sockaddr_in))));
	usleep(OUTAGE_MS * 1000);
	EXPECT(!neighbour_known("left", RIGHT));
	restore_hearing("right");
	neighbour_set("left", RIGHT, RIGHT_MAC);
}

/* Stock takes the failed entry for a move. */
static void expect_no_move(const struct end *client)
{
	while (on_stock() && event_within(client->fd, 100))
		EXPECT_EVENT(client->fd, UNREACHABLE, -ETIMEDOUT);
	EXPECT_QUIET(client->fd);
}

static void expect_move(const struct end *client, const char *mac)
{
	neighbour_set("left", RIGHT, mac);
	EXPECT_EVENT(client->fd, UNREACHABLE, -ETIMEDOUT);
	expect_no_move(client);
}

TEST(a_failed_arp_is_no_move_and_hides_no_later_one)
{
	struct pair pair = connected_between(LEFT, RIGHT);

	deafen("right");
	let_arp_fail();
	expect_no_move(&pair.client);
	expect_move(&pair.client, OTHER_MAC);
}

TEST(every_move_of_a_peer_is_reported)
{
	struct pair pair = connected_between(LEFT, RIGHT);

	expect_move(&pair.client, OTHER_MAC);
	expect_move(&pair.client, THIRD_MAC);
}

TEST(a_connect_outlasts_a_failed_arp, .seconds = 120)
{
	struct end listener = server_on_the_right(0), client = client_on_the_left(), child;

	deafen("right");
	start_connect(&client);
	let_arp_fail();
	expect_no_move(&client);
	child = requested(&listener, NULL);
	establish(&client, &child);
}
