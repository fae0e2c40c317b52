// SPDX-License-Identifier: GPL-2.0
/* Connections on a fabric that loses, repeats and holds back the CM's messages. */
#include "subnet.h"

#define TRANSMISSIONS 16

static struct pair pending(void)
{
	return request(far_listener(), routed_to_far());
}

static struct pair established(void)
{
	struct pair pair = pending();

	complete(&pair);
	return pair;
}

/* Each step expects exactly one event, so a repeated one fails the next. */
static void survive(const char *fault, const char *kind, int transmissions)
{
	struct pair pair;

	fabric("%s %s", fault, kind);
	pair = established();
	disconnect(&pair);
	EXPECT(!event_within(pair.server.fd, 10000));
	EXPECT_NO_EVENT(pair.client.fd);
	EXPECT(sent(kind) >= transmissions);
}

#define SURVIVES(kind)							\
	COMPARED(kind##_lost_once) { survive("drop", #kind, 2); }	\
	COMPARED(kind##_duplicated) { survive("duplicate", #kind, 1); }

SURVIVES(req)
SURVIVES(rep)
SURVIVES(rtu)
SURVIVES(dreq)

COMPARED(drep_duplicated)
{
	survive("duplicate", "drep", 1);
}

/* The DREQ is repeated after time-wait, when ib_cm answers only for an id that is gone. */
COMPARED(drep_lost_once)
{
	struct pair pair = established();

	fabric("drop drep");
	OK(kcma_disconnect(pair.client.fd, pair.client.id));
	SAW(pair.server, DISCONNECTED, 0);
	OK(kcma_destroy_id(pair.server.fd, pair.server.id, NULL));
	SAW(pair.client, DISCONNECTED, 0);
	EXPECT_EQ(sent("drep"), 2);
}

COMPARED(req_always_lost)
{
	struct end client = routed_to_far();

	fabric("drop req all");
	send_request(&client);
	SAW(client, UNREACHABLE, -ETIMEDOUT);
	EXPECT_EQ(sent("req"), TRANSMISSIONS);
	note_id("client", &client);
}

COMPARED(rep_always_lost)
{
	struct pair pair = pending();

	/* Whichever side gives up first, the other is left to its own time-out. */
	fabric("drop rej all");
	fabric("drop rep all");
	send_reply(&pair);
	SAW(pair.server, UNREACHABLE, -ETIMEDOUT);
	SAW(pair.client, UNREACHABLE, -ETIMEDOUT);
	EXPECT_EQ(sent("rep"), TRANSMISSIONS);
	fabric("capture off");
}

static struct pair without_rtu(void)
{
	struct pair pair = pending();

	fabric("drop rtu all");
	send_reply(&pair);
	SAW(pair.client, CONNECT_RESPONSE, 0);
	OK(kcma_accept(pair.client.fd, pair.client.id, 0, NULL, NULL));
	return pair;
}

COMPARED(rtu_always_lost)
{
	struct pair pair = without_rtu();

	SAW(pair.server, UNREACHABLE, -ETIMEDOUT);
	EXPECT_EQ(sent("rtu"), TRANSMISSIONS);
	EXPECT_NO_EVENT(pair.client.fd);
}

COMPARED(notify_stands_in_for_the_rtu)
{
	struct pair pair = without_rtu();

	OK(kcma_notify(pair.server.fd, pair.server.id, IBV_EVENT_COMM_EST));
	SAW(pair.server, ESTABLISHED, 0);
	disconnect(&pair);
}

COMPARED(dreq_overtakes_the_rtu)
{
	struct pair pair = without_rtu();

	disconnect(&pair);
}

COMPARED(dreq_always_lost)
{
	struct pair pair = established();

	fabric("drop dreq all");
	OK(kcma_disconnect(pair.client.fd, pair.client.id));
	SAW(pair.client, DISCONNECTED, -ETIMEDOUT);
	EXPECT_EQ(sent("dreq"), TRANSMISSIONS);
	EXPECT_NO_EVENT(pair.server.fd);
}

COMPARED(drep_always_lost)
{
	struct pair pair = established();

	fabric("drop drep all");
	OK(kcma_disconnect(pair.client.fd, pair.client.id));
	SAW(pair.server, DISCONNECTED, 0);
	OK(kcma_disconnect(pair.server.fd, pair.server.id));
	SAW(pair.client, DISCONNECTED, -ETIMEDOUT);
	EXPECT_NO_EVENT(pair.server.fd);
}

COMPARED(dreqs_cross)
{
	struct pair pair = established();

	fabric("hold dreq 2");
	OK(kcma_disconnect(pair.client.fd, pair.client.id));
	OK(kcma_disconnect(pair.server.fd, pair.server.id));
	fabric("release");
	SAW(pair.client, DISCONNECTED, 0);
	SAW(pair.server, DISCONNECTED, 0);
	EXPECT(!event_within(pair.client.fd, 0));
}

COMPARED(rej_lost_once)
{
	struct pair pair = pending();

	fabric("drop rej");
	OK(kcma_reject(pair.server.fd, pair.server.id, 0, NULL, 0));
	pair.server = requested(&pair.listener, NULL);
	complete(&pair);
}

/* Without the MRA the client would give up after about 70 seconds. */
COMPARED(mra_extends_a_slow_accept)
{
	struct pair pair = pending();

	EXPECT(!event_within(pair.client.fd, 200000));
	EXPECT(sent("mra"));
	complete(&pair);
}

COMPARED(mra_extends_a_slow_client)
{
	struct pair pair = pending();

	send_reply(&pair);
	SAW(pair.client, CONNECT_RESPONSE, 0);
	EXPECT(!event_within(pair.server.fd, 200000));
	EXPECT(sent("mra"));
	OK(kcma_accept(pair.client.fd, pair.client.id, 0, NULL, NULL));
	SAW(pair.server, ESTABLISHED, 0);
}

COMPARED(rep_finds_the_client_gone)
{
	struct pair pair = pending();

	fabric("hold rep");
	send_reply(&pair);
	OK(kcma_destroy_id(pair.client.fd, pair.client.id, NULL));
	fabric("release");
	SAW(pair.server, REJECTED, REJ_TIMEOUT);
}

static struct end connect_from_qp(uint32_t qp_num)
{
	struct end client = routed_to_far();
	struct ucma_abi_conn_param param = conn_param(&client);

	param.qp_num = qp_num;
	OK(kcma_connect(client.fd, client.id, &param, NULL));
	return client;
}

/* The client's host restarts without a word, and uses the same QP number again. */
COMPARED(stale_connection)
{
	const uint32_t qp_num = 0x4242;
	struct pair pair = { .listener = far_listener(), .client = connect_from_qp(qp_num) };

	pair.server = requested(&pair.listener, NULL);
	complete(&pair);
	EXPECT_EQ(qp_attr(&pair.server, IBV_QPS_RTR).dest_qp_num, qp_num);
	fabric("drop dreq");
	OK(kcma_destroy_id(pair.client.fd, pair.client.id, NULL));

	SAW(connect_from_qp(qp_num), REJECTED, REJ_STALE);
	SAW(pair.server, DISCONNECTED, 0);
	SAW(pair.server, TIMEWAIT_EXIT, 0);

	pair.client = connect_from_qp(qp_num);
	pair.server = requested(&pair.listener, NULL);
	complete(&pair);
}
