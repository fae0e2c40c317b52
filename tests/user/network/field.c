// SPDX-License-Identifier: GPL-2.0
/*
 * Situations that users of the connection manager have reported. Several take
 * minutes of protocol time, so tests/suites/field.sh runs them on a clock that
 * skips idle time.
 */
#include <signal.h>
#include <sys/mman.h>
#include "network.h"

#define FIELD(name, where) TEST(field_##name, .only = BY_NAME | (where), .seconds = 10000)

/* Three NICs on one switch. */
#define NIC_A "203.0.113.193"
#define NIC_B1 "203.0.113.194"
#define NIC_B2 "203.0.113.195"
#define MAC_B1 "02:00:00:00:02:01"

/* The clock would also skip ahead while a page is fetched from the host. */
static __attribute__((constructor)) void fetch_pages_early(void)
{
	OK(SYS(mlockall(MCL_CURRENT | MCL_FUTURE)));
}

FIELD(second_nic_in_a_subnet_is_reached_once_it_answers_for_itself, ROCE)
{
	struct end listener = listening(channel(), RDMA_PS_TCP, ADDR("0.0.0.0", PORT), 0);
	struct end client, server;

	neighbour_set("a", NIC_B2, MAC_B1);
	client = calling(channel(), NIC_A, NIC_B2, PORT);
	EXPECT_EVENT(client.fd, UNREACHABLE, -ETIMEDOUT);
	EXPECT_NO_EVENT(listener.fd);

	neighbour_forget("a", NIC_B2);
	server = served(&listener, NIC_A, NIC_B2);
	expect_device(&server, "b2");
	server = served(&listener, NIC_A, NIC_B1);
	expect_device(&server, "b1");
}

FIELD(three_kinds_of_refusal, 0)
{
	struct end closed = routed_from(channel(), NULL, RIGHT, PORT);
	struct ucma_abi_conn_param param = conn_param(&closed);
	struct pair pair = pending_pair(RIGHT);
	struct ucma_abi_event_resp event;

	EXPECT_ERR(kcma_connect(closed.fd, closed.id, &param, NULL),
		   ROCE_OR_IWARP(0, ECONNREFUSED));
	if (!on_iwarp()) {
		EXPECT_EVENT(closed.fd, REJECTED, 8);
		listening(channel(), RDMA_PS_TCP, ADDR(local6(), PORT), 0);
		EXPECT_EVENT(calling(channel(), NULL, local4(), PORT).fd, REJECTED, 28);
	}
	OK(kcma_reject(pair.server.fd, pair.server.id, 0, "busy", 5));
	event = EXPECT_EVENT(pair.client.fd, REJECTED, ROCE_OR_IWARP(28, -ECONNRESET));
	EXPECT(!strcmp((char *)event.param.conn.private_data, "busy"));
}

FIELD(a_listener_is_ready_when_listen_returns, 0)
{
	static const int backlogs[] = { 0, 1, 1024 };

	for (size_t i = 0; i < ARRAY_SIZE(backlogs); i++) {
		struct end listener = listening(channel(), RDMA_PS_TCP, ADDR(local4(), 0),
						backlogs[i]);

		served(&listener, NULL, local4());
	}
}

FIELD(a_slow_server, 0)
{
	for (int seconds = 30; seconds <= 120; seconds += 90) {
		struct pair pair = pending_pair(local4());
		struct ucma_abi_conn_param param = conn_param(&pair.server);

		sleep(seconds);
		if (on_iwarp()) {
			EXPECT_EVENT(pair.client.fd, UNREACHABLE, -ETIMEDOUT);
			EXPECT_ERR(kcma_accept(pair.server.fd, pair.server.id, 1, &param, NULL),
				   ECONNRESET);
			EXPECT_QUIET(pair.client.fd);
		} else {
			establish(&pair.client, &pair.server);
		}
		EXPECT_QUIET(pair.listener.fd);
	}
}

/* Each end drops the other's packets as martians. */
static void cut_cable(bool cut)
{
	set_for_this_case("/proc/sys/net/ipv4/conf/all/accept_local", cut ? "0" : "1");
}

static struct end calling_with_qp(const struct end *listener, uint32_t qp_num)
{
	struct end end = routed_from(channel(), LEFT, RIGHT, local_port(listener));
	struct ucma_abi_conn_param param = conn_param(&end);

	param.qp_num = qp_num;
	OK(kcma_connect(end.fd, end.id, &param, NULL));
	return end;
}

FIELD(a_client_that_lost_power_is_stale_once, ROCE)
{
	struct end listener = listening(channel(), RDMA_PS_TCP, ADDR(RIGHT, 0), 0);
	struct end client = calling_with_qp(&listener, 0x4242);
	struct end old = requested(&listener, NULL), new;

	establish(&client, &old);
	cut_cable(true);
	close(client.fd);
	EXPECT(!event_within(listener.fd, 10000));
	cut_cable(false);

	EXPECT_EVENT(calling_with_qp(&listener, 0x4242).fd, REJECTED, 10);
	EXPECT_EQ(EXPECT_EVENT(listener.fd, DISCONNECTED, 0).id, old.id);
	OK(kcma_destroy_id(old.fd, old.id, NULL));
	client = calling_with_qp(&listener, 0x4242);
	new = requested(&listener, NULL);
	establish(&client, &new);
}

static void expect_one_disconnected(int fd, int status)
{
	EXPECT_EVENT(fd, DISCONNECTED, status);
	sleep(120);
	EXPECT_NO_EVENT(fd);
}

FIELD(disconnect_from_a_peer_that_ignores_it, 0)
{
	struct pair pair = connected_pair(local4());

	OK(kcma_disconnect(pair.client.fd, pair.client.id));
	expect_one_disconnected(pair.client.fd, ROCE_OR_IWARP(-ETIMEDOUT, 0));
	expect_one_disconnected(pair.server.fd, 0);
}

FIELD(disconnect_from_a_peer_that_is_then_killed, ROCE)
{
	struct pair pair = connected_pair(local4());
	pid_t owner = OK(SYS(fork()));

	if (!owner)
		pause();
	close(pair.server.fd);
	OK(kcma_disconnect(pair.client.fd, pair.client.id));
	EXPECT(!event_within(pair.client.fd, 1000));
	kill(owner, SIGKILL);
	expect_one_disconnected(pair.client.fd, 0);
}

FIELD(disconnect_from_a_peer_that_is_cut_off, ROCE)
{
	struct pair patient = connected_between(LEFT, RIGHT);
	struct pair hasty = connected_between(LEFT, RIGHT);

	cut_cable(true);
	EXPECT(!event_within(patient.client.fd, 200000));
	OK(kcma_disconnect(patient.client.fd, patient.client.id));
	OK(kcma_disconnect(hasty.client.fd, hasty.client.id));
	OK(kcma_destroy_id(hasty.client.fd, hasty.client.id, NULL));
	/* So the destroy did not wait for the retries. */
	EXPECT_NO_EVENT(patient.client.fd);
	expect_one_disconnected(patient.client.fd, -ETIMEDOUT);
}

FIELD(both_ends_disconnect_twice, 0)
{
	static const int gaps_ms[] = { 0, 1, 100 };

	for (size_t i = 0; i < ARRAY_SIZE(gaps_ms); i++) {
		struct pair pair = connected_pair(local4());

		for (int again = 0; again < 2; again++) {
			OK(kcma_disconnect(pair.client.fd, pair.client.id));
			if (gaps_ms[i])
				usleep(gaps_ms[i] * 1000);
			OK(kcma_disconnect(pair.server.fd, pair.server.id));
		}
		expect_one_disconnected(pair.client.fd, 0);
		EXPECT_EVENT(pair.server.fd, DISCONNECTED, 0);
		EXPECT_NO_EVENT(pair.server.fd);
	}
}

/* At the switch: on 6.12, rxe never sends again once its own netdev has been down. */
FIELD(an_idle_connection_hears_nothing_of_a_link_flap, ROCE)
{
	struct pair pair = connected_between(NIC_A, NIC_B1);

	link_set("port-a", false);
	EXPECT(!event_within(pair.client.fd, 120000));
	link_set("port-a", true);
	served(&pair.listener, NIC_A, NIC_B1);
	EXPECT_NO_EVENT(pair.client.fd);
}

/* How far a connect gets depends on the device, and is only noted; it has to end. */
FIELD(loopback_addresses_never_hang, 0)
{
	static const char * const addresses[] = { "127.0.0.1", "0.0.0.0", "::1", "::" };
	struct end listener = listening(channel(), RDMA_PS_TCP, ADDR("::", PORT), 0);
	FILE *transcript = fopen(getenv("TRANSCRIPT"), "w");

	EXPECT(transcript);
	for (size_t i = 0; i < ARRAY_SIZE(addresses); i++) {
		struct end end = created(listener.fd, RDMA_PS_TCP);
		int err = kcma_resolve_addr(end.fd, end.id, NULL, ADDR(addresses[i], PORT),
					    RESOLVE_MS);

		fprintf(transcript, "%s addr=%d", addresses[i], err);
		if (!err) {
			EXPECT_EVENT(end.fd, ADDR_RESOLVED, 0);
			err = kcma_resolve_route(end.fd, end.id, RESOLVE_MS);
			fprintf(transcript, " route=%d", err);
		}
		if (!err) {
			struct ucma_abi_conn_param param = conn_param(&end);

			EXPECT_EVENT(end.fd, ROUTE_RESOLVED, 0);
			err = kcma_connect(end.fd, end.id, &param, NULL);
			fprintf(transcript, " connect=%d", err);
		}
		if (!err) {
			struct ucma_abi_event_resp event = next_event(end.fd);

			fprintf(transcript, " %s/%d", kcma_event_name(event.event), event.status);
			if (event.id != end.id)
				OK(kcma_destroy_id(end.fd, event.id, NULL));
		}
		fputc('\n', transcript);
		OK(kcma_destroy_id(end.fd, end.id, NULL));
	}
	served(&listener, NULL, local6());
	OK(SYS(fclose(transcript)));
}
