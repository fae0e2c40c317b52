// SPDX-License-Identifier: GPL-2.0
/*
 * Requests to dead hosts must not use up ib_mad's slots. Where the kernel has no such limit the
 * cases turn the gate on by hand, which is how it gets to run under the sanitizers.
 */
#include "weather.h"

/* Each starts when the last one's probes have ended, and the answers to them no longer count. */
#define GATE_CASE(title)						\
	static void title(void);					\
	TEST(gate_##title, .only = OURS | BY_NAME, .seconds = 600)	\
	{								\
		sleep(10);						\
		title();						\
	}								\
	static void title(void)

#define UNASKED		(MAD_LIMIT / 2)	/* sent before any host has to answer a probe */
#define CROWD		300
#define RACK		150
#define PROMPTLY_MS	300
/* The longest wait between two probes. */
#define PROBE_MS	1500

static void turn_gate_on(void)
{
	set_for_this_case(MAD_SLOTS, "128");
}

static struct crowd call_dead_hosts(int count, int hosts)
{
	struct crowd dead = crowd_for_dead_hosts(count, hosts);

	turn_gate_on();
	crowd_connect(&dead);
	return dead;
}

GATE_CASE(is_on_only_where_ib_mad_has_its_limit)
{
	EXPECT_EQ(atoi(read_file(MAD_SLOTS)), kernel_limits_mads() ? MAD_LIMIT : 0);
	EXPECT_ERR(try_write_file(MAD_SLOTS, "-1"), EINVAL);
	EXPECT_ERR(try_write_file(MAD_SLOTS, "on"), EINVAL);
}

/* Each step comes after a pause, when the last answer of the host no longer counts. */
static void expect_prompt_service(const struct end *listener, struct end *client)
{
	long long start;
	struct end child;

	sleep(3);
	start = start_connect(client);
	child = requested(listener, NULL);
	establish(client, &child);
	EXPECT_WITHIN(start, PROMPTLY_MS);

	sleep(3);
	start = now_ms();
	OK(kcma_disconnect(client->fd, client->id));
	OK(kcma_destroy_id(client->fd, client->id, NULL));
	EXPECT_EVENT(child.fd, DISCONNECTED, 0);
	EXPECT_WITHIN(start, PROMPTLY_MS);
}

static void pass_dead_hosts(int hosts)
{
	struct end listener = server_on_the_right(0), client = client_on_the_left();
	struct crowd dead = call_dead_hosts(CROWD, hosts);

	expect_prompt_service(&listener, &client);
	EXPECT_NO_EVENT(dead.fd);
}

GATE_CASE(lets_a_healthy_peer_pass_one_dead_host)
{
	pass_dead_hosts(1);
}

GATE_CASE(lets_a_healthy_peer_pass_a_dead_rack)
{
	pass_dead_hosts(RACK);
}

GATE_CASE(lets_a_healthy_peer_pass_disconnects_from_a_dead_host)
{
	struct end doomed = server_on_the_right(0);
	struct end listener = listening(channel(), RDMA_PS_TCP, ADDR(LEFT, PORT), 0);
	struct end client = routed_from(channel(), LEFT, LEFT, PORT);
	struct crowd crowd = crowd_for_server(RACK);

	turn_gate_on();
	for (int i = 0; i < crowd.count; i++) {
		struct end child;

		start_connect(&crowd.ends[i]);
		child = requested(&doomed, NULL);
		establish(&crowd.ends[i], &child);
	}
	deafen("right");
	for (int i = 0; i < crowd.count; i++)
		OK(kcma_disconnect(crowd.fd, crowd.ends[i].id));
	expect_prompt_service(&listener, &client);
	crowd_expect(&crowd, crowd.count, RDMA_CM_EVENT_DISCONNECTED, -ETIMEDOUT);
}

GATE_CASE(lets_a_healthy_datagram_peer_pass)
{
	struct end listener = listening(channel(), RDMA_PS_UDP, ADDR(LEFT, PORT), 0);
	long held;

	call_dead_hosts(CROWD, 1);
	held = counter("gate.held");
	connecting(channel(), RDMA_PS_UDP, ADDR(LEFT, PORT));
	EXPECT(event_within(listener.fd, PROMPTLY_MS));
	EXPECT_EQ(counter("gate.held"), held + 1);
}

GATE_CASE(does_nothing_when_it_is_off)
{
	struct crowd dead = crowd_for_dead_hosts(CROWD, 1);
	long held = counter("gate.held"), probes = counter("gate.probes");
	long before = packets_from_the_left();

	set_for_this_case(MAD_SLOTS, "0");
	crowd_connect(&dead);
	EXPECT_EQ(packets_from_the_left() - before, kernel_limits_mads() ? MAD_LIMIT : CROWD);
	EXPECT(counter("gate.held") == held && counter("gate.probes") == probes);
}

GATE_CASE(releases_what_it_holds_when_it_is_turned_off)
{
	struct crowd dead = call_dead_hosts(UNASKED + 1, 1);
	struct end *last = &dead.ends[UNASKED];

	write_file(MAD_SLOTS, "0");
	crowd_expect(&dead, dead.count, RDMA_CM_EVENT_UNREACHABLE, -ETIMEDOUT);
	expect_reason(last, KCMA_REASON_PEER_SILENT);
}

GATE_CASE(counts_and_explains_what_it_never_sent)
{
	long held = counter("gate.held"), expired = counter("gate.expired");
	long probes = counter("gate.probes");
	struct crowd sent = call_dead_hosts(UNASKED, 1), unsent = crowd_for_dead_hosts(10, 1);
	long long start = now_ms();

	EXPECT_EQ(counter("gate.probes"), probes);
	for (int i = 0; i < unsent.count; i++)
		OK(kcma_set_connect_timeout(unsent.fd, unsent.ends[i].id, 3000));
	crowd_connect(&unsent);
	crowd_expect(&unsent, unsent.count, RDMA_CM_EVENT_UNREACHABLE, -ETIMEDOUT);
	EXPECT_WITHIN(start, 3600);
	expect_reason(unsent.ends, KCMA_REASON_REQUEST_NOT_SENT);
	EXPECT_EQ(counter("gate.held"), held + unsent.count);
	EXPECT_EQ(counter("gate.expired"), expired + unsent.count);
	EXPECT(counter("gate.probes") > probes);

	crowd_expect(&sent, sent.count, RDMA_CM_EVENT_UNREACHABLE, -ETIMEDOUT);
	expect_reason(sent.ends, KCMA_REASON_PEER_SILENT);
}

GATE_CASE(ends_every_connect_to_a_dead_rack_and_then_falls_silent)
{
	struct crowd dead = call_dead_hosts(CROWD, RACK);
	long long start = now_ms();
	long packets;

	crowd_expect(&dead, CROWD, RDMA_CM_EVENT_UNREACHABLE, -ETIMEDOUT);
	/* One that got a slot at the last moment has all of its retries. */
	EXPECT_WITHIN(start, 2 * ALL_RETRIES_MS);
	sleep(10);
	packets = packets_from_the_left();
	sleep(10);
	EXPECT_EQ(packets_from_the_left(), packets);
}

GATE_CASE(sends_a_slow_server_as_much_as_stock_does)
{
	struct end listener = server_on_the_right(0);
	struct crowd crowd = crowd_for_server(CROWD);
	long refused = counter("reason.no_listener");
	int arrived = 0;

	turn_gate_on();
	crowd_connect(&crowd);
	for (; event_within(listener.fd, 50); arrived++)
		requested(&listener, NULL);
	EXPECT_EQ(arrived, kernel_limits_mads() ? MAD_LIMIT : CROWD);
	/* ib_cm answers a probe by itself. */
	EXPECT_EQ(counter("reason.no_listener"), refused);
}

static void expect_release_after_outage(int outage_ms, int most_ms)
{
	struct end listener = server_on_the_right(0), client = client_on_the_left(), child;
	long long back;

	call_dead_hosts(UNASKED, 1);
	deafen("right");
	start_connect(&client);
	EXPECT(!event_within(listener.fd, outage_ms));
	restore_hearing("right");
	back = now_ms();
	child = requested(&listener, NULL);
	establish(&client, &child);
	EXPECT_WITHIN(back, most_ms);
}

GATE_CASE(makes_up_for_a_lost_probe)
{
	expect_release_after_outage(10, PROMPTLY_MS);
}

GATE_CASE(finds_a_host_that_returns)
{
	expect_release_after_outage(30000, PROBE_MS);
}

GATE_CASE(never_sends_a_request_that_was_withdrawn)
{
	struct end listener = server_on_the_right(0);
	struct crowd crowd = crowd_for_server(3);

	call_dead_hosts(UNASKED, 1);
	deafen("right");
	crowd_connect(&crowd);
	OK(kcma_reject(crowd.fd, crowd.ends[0].id, 0, NULL, 0));
	OK(kcma_destroy_id(crowd.fd, crowd.ends[1].id, NULL));
	restore_hearing("right");
	refuse(requested(&listener, NULL));
	EXPECT_EQ(EXPECT_EVENT(crowd.fd, REJECTED, REJ_CONSUMER).id, crowd.ends[2].id);
	EXPECT(!event_within(listener.fd, 2 * RETRY_MS));
}

GATE_CASE(lets_go_of_a_device_that_is_removed)
{
	struct crowd dead = call_dead_hosts(CROWD, RACK);

	sleep(1);
	device_add("left");
	crowd_expect(&dead, CROWD, RDMA_CM_EVENT_DEVICE_REMOVAL, 0);
}

/* The suite delays the cable for this case, by more than the first probes wait. */
TEST(distant_host_pays_the_gate_one_round_trip, .only = OURS | BY_NAME)
{
	struct end listener = server_on_the_right(0), client = client_on_the_left();
	long long start;

	call_dead_hosts(CROWD, 1);
	sleep(1);
	start = start_connect(&client);
	requested(&listener, NULL);
	EXPECT_WITHIN(start, 80 + 40 + 20);
}
