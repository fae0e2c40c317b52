// SPDX-License-Identifier: GPL-2.0
/* Identical path queries that are in flight together share one request to the SA. */
#include "subnet.h"

#define CROWD		1000
#define PATIENT_MS	600000	/* ib_sa repeats a query after a tenth of this */

static struct end addressed(int fd, const char *src, const char *dst, uint16_t port)
{
	struct end end = created(fd, RDMA_PS_TCP);

	OK(kcma_resolve_addr(fd, end.id, TCP_GID(src, 0), TCP_GID(dst, port), RESOLVE_MS));
	EXPECT_EVENT(fd, ADDR_RESOLVED, 0);
	return end;
}

static struct end ask(struct end client, int timeout_ms)
{
	OK(kcma_resolve_route(client.fd, client.id, timeout_ms));
	return client;
}

static struct end waiter(int timeout_ms)
{
	return ask(addressed(channel(), NEAR_GID, FAR_GID, PORT), timeout_ms);
}

static void destroy(struct end end)
{
	OK(kcma_destroy_id(end.fd, end.id, NULL));
}

static void answer(void)
{
	settle();
	fabric("pass path");
	fabric("release");
}

static void gather(struct end *crowd, int count)
{
	int fd = channel();

	for (int i = 0; i < count; i++)
		crowd[i] = resolved(fd, RDMA_PS_TCP, ADDR(FAR4, PORT));
	for (int i = 0; i < count; i++)
		ask(crowd[i], PATIENT_MS);
}

/* Each id that is left gets one event, and a record of its own. */
static void expect_routes(const struct end *crowd, int count, int survivors)
{
	bool seen[CROWD] = {};

	while (survivors--) {
		uint64_t index = EXPECT_EVENT(crowd->fd, ROUTE_RESOLVED, 0).uid - crowd->uid;

		EXPECT(index < (uint64_t)count && !seen[index]);
		seen[index] = true;
		EXPECT_EQ(be16toh(path_of(&crowd[index]).dlid), FAR_LID);
		destroy(crowd[index]);
	}
	EXPECT(!event_within(crowd->fd, 1000));
}

UNCOMPARED(a_thousand_resolves_of_one_path, 0)
{
	static struct end crowd[CROWD];

	fabric("hold path all");
	gather(crowd, CROWD);
	answer();
	expect_routes(crowd, CROWD, CROWD);
	EXPECT_EQ(sent("path"), OURS_OR_STOCK(1, CROWD));
}

/* The first to go is the one that started the query. */
UNCOMPARED(waiters_that_leave_hurt_nobody, OURS)
{
	struct end crowd[60];

	fabric("hold path all");
	gather(crowd, ARRAY_SIZE(crowd));
	for (size_t i = 0; i < ARRAY_SIZE(crowd); i += 2)
		destroy(crowd[i]);
	answer();
	expect_routes(crowd, ARRAY_SIZE(crowd), ARRAY_SIZE(crowd) / 2);
	EXPECT_EQ(sent("path"), 1);
}

UNCOMPARED(last_waiter_cancels_and_a_newcomer_starts_afresh, OURS)
{
	struct end first, second, newcomer;

	fabric("drop path all");
	first = waiter(PATIENT_MS);
	second = waiter(PATIENT_MS);
	destroy(first);
	destroy(second);
	fabric("pass path");
	newcomer = waiter(PATIENT_MS);
	EXPECT_EVENT(newcomer.fd, ROUTE_RESOLVED, 0);
	sleep(PATIENT_MS / 4000);
	EXPECT_EQ(sent("path"), 2);
}

UNCOMPARED(an_error_fails_only_the_sender_and_is_not_kept, OURS)
{
	struct end first, second;

	fabric("fail path 0x300");
	fabric("hold sa_reply");
	first = waiter(PATIENT_MS);
	second = waiter(PATIENT_MS);
	answer();
	EXPECT_EVENT(first.fd, ROUTE_ERROR, -EINVAL);
	EXPECT_EVENT(second.fd, ROUTE_RESOLVED, 0);
	EXPECT_EQ(sent("path"), 2);
	EXPECT_EVENT(ask(first, PATIENT_MS).fd, ROUTE_RESOLVED, 0);
	EXPECT_EQ(sent("path"), 3);
}

UNCOMPARED(different_questions_are_not_merged, 0)
{
	struct end ends[6];
	uint8_t tos = 3;

	fabric("hold path all");
	ends[0] = waiter(PATIENT_MS);
	ends[1] = ask(addressed(channel(), NEAR_GID, FAR_GID, PORT + 1), PATIENT_MS);
	ends[2] = ask(addressed(channel(), NEAR_GID, "fe80::200:0:0:12", PORT), PATIENT_MS);
	ends[3] = ask(addressed(channel(), "fe80::200:0:1:11", FAR_GID, PORT), PATIENT_MS);
	ends[4] = ask(resolved(channel(), RDMA_PS_TCP, ADDR(FAR4_8001, PORT)), PATIENT_MS);
	ends[5] = resolved(channel(), RDMA_PS_TCP, ADDR(FAR4_8001, PORT));
	OK(kcma_set_option(ends[5].fd, ends[5].id, RDMA_OPTION_ID, RDMA_OPTION_ID_TOS, &tos, 1));
	ask(ends[5], PATIENT_MS);
	answer();
	for (size_t i = 0; i < ARRAY_SIZE(ends); i++)
		EXPECT_EVENT(ends[i].fd, ROUTE_RESOLVED, 0);
	EXPECT_EQ(sent("path"), ARRAY_SIZE(ends));
	EXPECT_EQ(be16toh(path_of(&ends[5]).qosclass_sl) & 0xf, tos);
}

UNCOMPARED(each_waiter_keeps_its_own_time_out, 0)
{
	struct end patient, hasty;

	fabric("hold path all");
	patient = waiter(PATIENT_MS);
	hasty = waiter(1000);
	EXPECT(event_within(hasty.fd, 3000));
	EXPECT_EVENT(hasty.fd, ROUTE_ERROR, -ETIMEDOUT);
	answer();
	EXPECT_EVENT(patient.fd, ROUTE_RESOLVED, 0);
}

UNCOMPARED(a_late_waiter_does_not_time_out_early, 0)
{
	struct end early, late;

	fabric("drop path all");
	early = waiter(10000);
	sleep(9);
	late = waiter(10000);
	EXPECT_EVENT(early.fd, ROUTE_ERROR, -ETIMEDOUT);
	fabric("pass path");
	EXPECT_EVENT(late.fd, ROUTE_RESOLVED, 0);
}

UNCOMPARED(unplug_under_a_shared_query, 0)
{
	struct end ends[3];

	fabric("plug 2");
	fabric("hold path all");
	for (size_t i = 0; i < ARRAY_SIZE(ends); i++)
		ends[i] = ask(addressed(channel(), SPARE_GID, FAR_GID, PORT), PATIENT_MS);
	fabric("unplug 2");
	answer();
	for (size_t i = 0; i < ARRAY_SIZE(ends); i++) {
		EXPECT_EVENT(ends[i].fd, DEVICE_REMOVAL, 0);
		EXPECT_NO_EVENT(ends[i].fd);
	}
}

/* ib_sa repeats the patient id's query only after a minute. */
UNCOMPARED(a_lost_query_costs_a_waiter_a_tenth_of_its_time_out, 0)
{
	struct end patient, hasty;

	fabric("drop path");
	patient = waiter(PATIENT_MS);
	hasty = waiter(2000);
	EXPECT(event_within(hasty.fd, 300));
	EXPECT_EVENT(hasty.fd, ROUTE_RESOLVED, 0);
	EXPECT_EVENT(patient.fd, ROUTE_RESOLVED, 0);
}

UNCOMPARED(a_lost_query_delays_no_newcomer_once_a_waiter_has_given_up_on_it, 0)
{
	struct end newcomer;

	fabric("drop path");
	waiter(PATIENT_MS);
	EXPECT_EVENT(waiter(2000).fd, ROUTE_RESOLVED, 0);
	newcomer = waiter(PATIENT_MS);
	EXPECT(event_within(newcomer.fd, 100));
	EXPECT_EVENT(newcomer.fd, ROUTE_RESOLVED, 0);
}

/* Different ids' events have no order, so the id that is refused has a channel of its own. */
UNCOMPARED(one_refused_query_fails_one_of_a_hundred, 0)
{
	struct end first = resolved(channel(), RDMA_PS_TCP, ADDR(FAR4, PORT));
	struct end crowd[99];

	/* IPoIB's own path queries must not use up the refusal. */
	settle();
	fabric("fail path 0x100");
	fabric("hold sa_reply all");
	ask(first, PATIENT_MS);
	gather(crowd, ARRAY_SIZE(crowd));
	fabric("pass sa_reply");
	settle();
	fabric("release");
	EXPECT_EVENT(first.fd, ROUTE_ERROR, -EINVAL);
	expect_routes(crowd, ARRAY_SIZE(crowd), ARRAY_SIZE(crowd));
}
