// SPDX-License-Identifier: GPL-2.0
/* Who ended a connection, what path it had, and how long it took to make. */
#include <signal.h>
#include <sys/wait.h>
#include "log.h"

static unsigned long long number_of(const struct end *end)
{
	return why_of(end).number;
}

static char *end_of(unsigned long long number)
{
	char *json = said(0, "-j log kind=end id=%llu", number);

	EXPECT_EQ(occurrences(json, "\"kind\""), 1);
	return json;
}

LOG_TEST(a_disconnect_is_recorded_at_both_ends)
{
	long long local = counter("ended_by.local"), peer = counter("ended_by.peer");
	struct pair pair = connected_pair(local4());
	char *client, *server;

	usleep(100000);
	OK(kcma_disconnect(pair.client.fd, pair.client.id));
	EXPECT_EVENT(pair.server.fd, DISCONNECTED, 0);
	OK(kcma_disconnect(pair.server.fd, pair.server.id));
	EXPECT_EVENT(pair.client.fd, DISCONNECTED, 0);

	client = end_of(number_of(&pair.client));
	EXPECT_IN(client, "\"ended_by\":\"local\",\"how\":\"disconnect\"");
	EXPECT_IN(client, format("\"pid\":%d,\"owner\":\"explain\"", getpid()));
	EXPECT_IN(client, format("\"dst\":\"%s:%u\",\"dev\":\"rxe0\"", local4(),
				 local_port(&pair.server)));
	EXPECT_IN(client, "\"role\":\"client\",\"transport\":\"roce\",\"netdev\":\"d0\"");
	EXPECT(member(client, "lived_ms") >= 90);
	server = end_of(number_of(&pair.server));
	EXPECT_IN(server, "\"ended_by\":\"peer\",\"how\":\"disconnect\"");
	EXPECT_IN(server, "\"role\":\"server\"");
	EXPECT_EQ(member(server, "seq"), member(client, "seq") + 1);
	EXPECT_EQ(counter("ended_by.local"), local + 1);
	EXPECT_EQ(counter("ended_by.peer"), peer + 1);
}

LOG_TEST(a_destroy_and_a_closed_channel_are_no_disconnect)
{
	struct pair destroyed = connected_pair(local4()), closed = connected_pair(local4());
	unsigned long long first = number_of(&destroyed.client), second = number_of(&closed.client);

	OK(kcma_destroy_id(destroyed.client.fd, destroyed.client.id, NULL));
	close(closed.client.fd);
	EXPECT_IN(end_of(first), "\"ended_by\":\"local\",\"how\":\"destroy\"");
	EXPECT_IN(end_of(second), "\"ended_by\":\"local\",\"how\":\"destroy\"");
}

/* Returns the client's record. */
static char *kill_a_server(const char *ip, uint16_t port)
{
	int server = OK(SYS(fork()));
	struct end client;
	char *text;

	if (!server) {
		freopen("/dev/null", "w", stdout);
		execlp("kcma", "kcma", "listen", ip, format("%u", port), NULL);
		_exit(1);
	}
	AWAIT(strstr(line_with(read_file(PROC "ids"), format(" pid=%d ", server)), "=listen "));
	client = connecting(channel(), RDMA_PS_TCP, ADDR(ip, port));
	if (next_event(client.fd).event == RDMA_CM_EVENT_CONNECT_RESPONSE)
		OK(kcma_accept(client.fd, client.id, 0, NULL, NULL));
	AWAIT(occurrences(read_file(PROC "ids"), "=established ") == 2);
	kill(server, SIGKILL);
	waitpid(server, NULL, 0);
	EXPECT_EVENT(client.fd, DISCONNECTED, 0);

	text = said(0, "log pid=%d", server);
	EXPECT_IN(text, format(" kcma/%d ended %s:%u from %s:", server, ip, port, ip));
	EXPECT_IN(text, " ended_by=local how=exit signal=9\n    The process here was killed.\n");
	return end_of(number_of(&client));
}

LOG_TEST(a_killed_server_is_explained_at_both_ends)
{
	EXPECT_IN(kill_a_server(local4(), 7300), "\"ended_by\":\"peer\"");
}

LOG_TEST(iwarp_does_not_guess_who_closed)
{
	use_iwarp();
	EXPECT_IN(kill_a_server(IWARP4, 7301), "\"ended_by\":\"unknown\",\"how\":\"close\"");
}

LOG_TEST(iwarp_knows_its_own_disconnect)
{
	struct pair pair;

	use_iwarp();
	pair = connected_pair(IWARP4);
	OK(kcma_disconnect(pair.client.fd, pair.client.id));
	EXPECT_IN(end_of(number_of(&pair.client)), "\"ended_by\":\"local\",\"how\":\"disconnect\"");
}

LOG_TEST(an_unanswered_disconnect_is_a_timeout)
{
	struct pair pair;

	set_for_this_case(CM_SYSCTL "connect_timeout_ms", "0");
	pair = connected_pair(local4());
	write_file(CM_SYSCTL "connect_timeout_ms", "200");
	OK(kcma_disconnect(pair.client.fd, pair.client.id));
	EXPECT_EVENT(pair.client.fd, DISCONNECTED, -ETIMEDOUT);
	EXPECT_IN(end_of(number_of(&pair.client)), "\"ended_by\":\"local\",\"how\":\"timeout\"");
}

LOG_TEST(a_removed_device_ends_its_connections)
{
	unsigned long long number;
	struct pair pair;

	add_spare_device();
	pair = connected_pair(SPARE4);
	number = number_of(&pair.listener) + 1;
	remove_spare_device();
	/* The end that is told first hangs up on the other. */
	EXPECT_IN(said(0, "log id=%llu,%llu how=device_removal", number, number + 1),
		  " on spare after ");
}

LOG_TEST(ids_shows_the_path_of_a_connection)
{
	struct pair pair = connected_pair(local4());
	char *client = said(0, "-j ids id=%llu", number_of(&pair.client));
	char *server = said(0, "-j ids id=%llu", number_of(&pair.server));

	EXPECT_EQ(member(client, "peer_qpn"), member(server, "qpn"));
	EXPECT_EQ(member(server, "peer_qpn"), member(client, "qpn"));
	EXPECT_EQ(member(client, "dst_port"), local_port(&pair.server));
	EXPECT_IN(said(0, "ids role=server"),
		  " role=server transport=roce roce_version=2 netdev=d0 mtu=1024 ");
	EXPECT_IN(client, format("\"gid\":\"::ffff:%s\"", local4()));
	EXPECT_EQ(member(client, "tos"), 0);
	OK(SYS(setuid(NOBODY)));
	EXPECT_NOT_IN(said(0, "-j ids"), "gid");
}

LOG_TEST(a_slow_connect_lands_in_its_bucket)
{
	long long count = counter("connect_us.count"), sum = counter("connect_us.sum");
	long long quick = counter("connect_us.le_128000"), began = now_ms(), took;
	long long all = counter("connect_us.le_65536000");
	struct pair pair = pending_pair(local4());

	usleep(200000);
	establish(&pair.client, &pair.server);
	took = counter("connect_us.sum") - sum;
	EXPECT(took >= 200000 && took <= (now_ms() - began + 1) * 1000);
	EXPECT_EQ(counter("connect_us.count"), count + 1);
	EXPECT_EQ(counter("connect_us.le_128000"), quick);
	EXPECT_EQ(counter("connect_us.le_65536000"), all + 1);
	EXPECT_IN(said(0, "stats"), "Connects that took\n    up to ");
}

LOG_TEST(a_failure_has_its_device_and_duration)
{
	struct end end = connect_within(SILENT4, 7302, 300);
	char *line;

	EXPECT_EVENT(end.fd, UNREACHABLE, -ETIMEDOUT);
	line = line_with(read_file(PROC "failures"), " seq=");
	EXPECT_IN(line, " dev=rxe0 port=1 role=client transport=roce netdev=d0 ");
	EXPECT(atoi(strstr(line, " step_ms=") + strlen(" step_ms=")) >= 250);
	EXPECT_IN(said(0, "why -c 1"), " on rxe0 port=1 transport=roce netdev=d0 ");
}
