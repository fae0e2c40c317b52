// SPDX-License-Identifier: GPL-2.0
/* Devices that come and go, and bonds that fail over. */
#include <signal.h>
#include <sys/wait.h>
#include "network.h"

/* The client is a child: a verbs context left open would hold up the device's removal. */
static void expect_request_on_spare(const struct end *listener)
{
	uint16_t port = local_port(listener);
	pid_t pid = OK(SYS(fork()));
	struct end server;
	int status;

	if (!pid) {
		struct end client = calling(channel(), NULL, SPARE, port);

		EXPECT_EVENT(client.fd, REJECTED, ROCE_OR_IWARP(28, -ECONNRESET));
		exit(0);
	}
	server = requested(listener, NULL);
	expect_device(&server, "spare");
	OK(kcma_destroy_id(server.fd, server.id, NULL));
	OK(SYS(waitpid(pid, &status, 0)));
	EXPECT_EQ(status, 0);
}

TEST(wildcard_listener_serves_a_device_added_later_and_survives_its_removal)
{
	struct end listener = listening(channel(), RDMA_PS_TCP, ADDR("0.0.0.0", 0), 0);
	struct end specific = created(channel(), RDMA_PS_TCP);

	EXPECT_ERR(kcma_bind(specific.fd, specific.id, ADDR(UNROUTED, 0)), EADDRNOTAVAIL);
	EXPECT_ERR(kcma_bind(specific.fd, specific.id, ADDR(SPARE, 0)), ENODEV);
	device_add("spare");
	expect_request_on_spare(&listener);
	device_delete("spare");
	EXPECT_NO_EVENT(listener.fd);
	served(&listener, NULL, local4());
}

static int tcp_listener(const char *ip, uint16_t port, const char *netdev)
{
	int fd = OK(SYS(socket(AF_INET, SOCK_STREAM, 0)));

	OK(SYS(setsockopt(fd, SOL_SOCKET, SO_BINDTODEVICE, netdev, strlen(netdev))));
	OK(SYS(bind(fd, ADDR(ip, port), sizeof(struct sockaddr_in))));
	OK(SYS(listen(fd, 1)));
	return fd;
}

TEST(a_listener_that_fails_on_a_new_device_spoils_it_for_nobody, .only = IWARP | OURS)
{
	struct end other = listening(channel(), RDMA_PS_TCP, ADDR("0.0.0.0", 0), 0);
	struct end unlucky = listening(channel(), RDMA_PS_TCP, ADDR("0.0.0.0", PORT + 1), 0);

	tcp_listener("0.0.0.0", PORT + 1, "spare");
	device_add("spare");
	expect_request_on_spare(&other);
	device_delete("spare");
	served(&unlucky, NULL, local4());
}

TEST(wildcard_listen_is_all_or_nothing, .only = IWARP)
{
	struct end listener = bound(channel(), RDMA_PS_TCP, ADDR("0.0.0.0", PORT + 2));
	int holder = tcp_listener("0.0.0.0", PORT + 2, "right");

	SHELL("modprobe rdma_rxe && rdma link add spare type rxe netdev spare");
	EXPECT_ERR(kcma_listen(listener.fd, listener.id, 0), EADDRINUSE);
	EXPECT(!strstr(output_of("rdma resource show cm_id"), "LISTEN"));
	close(holder);
	OK(kcma_listen(listener.fd, listener.id, 0));
	EXPECT(strstr(output_of("rdma resource show cm_id link spare"), "LISTEN"));
	device_delete("spare");
}

/* Another id's teardown may reach this one first, as a reject or a disconnect. */
static void expect_removal_last(const struct end *end)
{
	int removals = 0;

	while (event_within(end->fd, 0)) {
		struct ucma_abi_event_resp event = next_event(end->fd);

		if (event.id != end->id)
			continue;
		EXPECT(!removals);
		removals += event.event == RDMA_CM_EVENT_DEVICE_REMOVAL;
	}
	EXPECT_EQ(removals, 1);
	EXPECT_ERR(kcma_disconnect(end->fd, end->id), ENXIO);
	OK(kcma_destroy_id(end->fd, end->id, NULL));
}

static struct end on_its_own_channel(struct end end)
{
	int old_fd = end.fd;

	end.fd = channel();
	OK(kcma_migrate_id(end.fd, end.id, old_fd, NULL));
	return end;
}

/* iWARP connections need QPs, and ib_uverbs would wait for their owner. */
static void hold_ids_and_stop(void)
{
	struct end ends[16], *next = ends, listener;
	struct pair pair;
	uint32_t group;

	*next++ = bound(channel(), RDMA_PS_TCP, ADDR(SPARE, 0));
	*next++ = resolved(channel(), RDMA_PS_TCP, ADDR(SPARE, PORT));
	*next++ = routed(channel(), RDMA_PS_TCP, ADDR(SPARE, PORT));
	*next++ = listener = listening(channel(), RDMA_PS_TCP, ADDR(SPARE, 0), 0);
	if (!on_iwarp()) {
		*next++ = calling(channel(), NULL, SPARE, local_port(&listener));
		EXPECT(event_within(listener.fd, -1));
		*next++ = calling(channel(), SPARE, "203.0.113.30", PORT);
		*next++ = pending_pair(SPARE).client;
		pair = connected_pair(SPARE);
		*next++ = pair.client;
		*next++ = on_its_own_channel(pair.server);
		pair = connected_pair(SPARE);
		hang_up(&pair);
		*next++ = pair.client;
		*next++ = on_its_own_channel(pair.server);
		*next = bound(channel(), RDMA_PS_UDP, ADDR(SPARE, 0));
		OK(kcma_join_ip_mcast(next->fd, next->id, 1, ADDR("233.252.0.1", 0), &group));
		next++;
	}
	raise(SIGSTOP);
	while (next-- > ends) {
		context("id %td", next - ends);
		expect_removal_last(next);
	}
}

TEST(removal_needs_no_help_from_a_stopped_process)
{
	int status;
	pid_t pid;

	device_add("spare");
	pid = OK(SYS(fork()));
	if (!pid) {
		hold_ids_and_stop();
		exit(0);
	}
	OK(SYS(waitpid(pid, &status, WUNTRACED)));
	EXPECT(WIFSTOPPED(status));
	device_delete("spare");
	kill(pid, SIGCONT);
	OK(SYS(waitpid(pid, &status, 0)));
	EXPECT_EQ(status, 0);
}

TEST(removal_overtakes_a_resolution)
{
	struct end end = created(channel(), RDMA_PS_TCP);

	device_add("spare");
	SHELL("ip link set spare arp on");
	OK(kcma_resolve_addr(end.fd, end.id, ADDR(SPARE, 0), ADDR("203.0.113.29", PORT), 600000));
	device_delete("spare");
	neighbour_set("spare", "203.0.113.29", OTHER_MAC);
	SHELL("ip link set spare arp off");
	EXPECT_EVENT(end.fd, DEVICE_REMOVAL, 0);
	EXPECT_QUIET(end.fd);
}

TEST(devices_with_one_mac_are_told_apart, .only = ROCE)
{
	struct end left, twin;

	SHELL("ip link add twin up address 02:00:00:00:01:01 type dummy\n"
	      "ip address add 203.0.113.129/28 dev twin");
	device_add("twin");
	left = bound(channel(), RDMA_PS_TCP, ADDR(LEFT, 0));
	twin = bound(channel(), RDMA_PS_TCP, ADDR("203.0.113.129", 0));
	expect_device(&left, "left");
	expect_device(&twin, "twin");
	EXPECT_EQ(query_addr(&left).node_guid, query_addr(&twin).node_guid);

	SHELL("ip link delete twin");
	EXPECT_EVENT(twin.fd, DEVICE_REMOVAL, 0);
	EXPECT_NO_EVENT(left.fd);
}

TEST(failover_is_reported_only_if_the_mac_changes)
{
	struct pair steady = connected_pair(STEADY), moving = connected_pair(BOND);

	moving.server = on_its_own_channel(moving.server);
	SHELL(FAIL_OVER("steady") "; " FAIL_OVER("bond"));
	EXPECT_EVENT(moving.listener.fd, ADDR_CHANGE, 0);
	EXPECT_EVENT(moving.server.fd, ADDR_CHANGE, 0);
	EXPECT_EVENT(moving.client.fd, ADDR_CHANGE, 0);
	SHELL(FAIL_OVER("bond"));
	EXPECT_QUIET(steady.client.fd);
	EXPECT_NO_EVENT(steady.listener.fd);
	served(&steady.listener, NULL, STEADY);
}
