// SPDX-License-Identifier: GPL-2.0
/* An id's own time-out either applies or is refused. Kernel timers may be an eighth late. */
#include "additions.h"

#define LIMIT_MS 2000

static int set_limit(const struct end *end)
{
	return kcma_set_connect_timeout(end->fd, end->id, LIMIT_MS);
}

static void expect_the_limit(const struct end *end, enum rdma_cm_event_type type)
{
	EXPECT(!event_within(end->fd, LIMIT_MS * 3 / 4));
	EXPECT(event_within(end->fd, LIMIT_MS / 2));
	expect_event(HERE, end->fd, type, -ETIMEDOUT);
}

/* The client never reads the reply. */
static void accept_in_vain(struct end *server)
{
	struct ucma_abi_conn_param param = conn_param(server);

	OK(kcma_accept(server->fd, server->id, server->uid, &param, NULL));
}

static struct pair pending_with_a_limit_on_the_listener(void)
{
	struct pair pair = { .listener = listening(channel(), RDMA_PS_TCP, ADDR(local4(), 0), 0) };

	OK(set_limit(&pair.listener));
	pair.client = connecting(channel(), RDMA_PS_TCP, ADDR(local4(), local_port(&pair.listener)));
	pair.server = requested(&pair.listener, NULL);
	return pair;
}

TEST(the_time_out_bounds_an_accept, .only = ROCE)
{
	struct pair pair = pending_pair(local4());

	OK(set_limit(&pair.server));
	accept_in_vain(&pair.server);
	expect_the_limit(&pair.server, RDMA_CM_EVENT_UNREACHABLE);
	EXPECT_EVENT(pair.client.fd, CONNECT_RESPONSE, 0);
	EXPECT_EQ(next_event(pair.client.fd).event, RDMA_CM_EVENT_REJECTED);
}

TEST(the_sysctl_does_not_bound_an_accept, .only = ROCE)
{
	struct pair pair = pending_pair(local4());

	set_for_this_case("/proc/sys/net/rdma_cm/connect_timeout_ms", "2000");
	accept_in_vain(&pair.server);
	EXPECT(!event_within(pair.server.fd, 4 * LIMIT_MS));
}

TEST(a_request_inherits_the_time_out_for_its_accept, .only = ROCE)
{
	struct pair pair = pending_with_a_limit_on_the_listener();

	accept_in_vain(&pair.server);
	expect_the_limit(&pair.server, RDMA_CM_EVENT_UNREACHABLE);
}

TEST(a_request_inherits_the_time_out_for_its_disconnect, .only = ROCE)
{
	struct pair pair = pending_with_a_limit_on_the_listener();

	establish(&pair.client, &pair.server);
	EXPECT(!event_within(pair.server.fd, 4 * LIMIT_MS));
	OK(kcma_disconnect(pair.server.fd, pair.server.id));
	expect_the_limit(&pair.server, RDMA_CM_EVENT_DISCONNECTED);
}

TEST(a_request_can_lift_what_it_inherited, .only = ROCE)
{
	struct pair pair = pending_with_a_limit_on_the_listener();

	OK(kcma_set_connect_timeout(pair.server.fd, pair.server.id, 0));
	accept_in_vain(&pair.server);
	EXPECT(!event_within(pair.server.fd, 4 * LIMIT_MS));
}

TEST(the_time_out_runs_from_the_connect, .only = ROCE)
{
	struct end end = routed(channel(), RDMA_PS_TCP, ADDR(SILENT4, 1));

	OK(set_limit(&end));
	EXPECT(!event_within(end.fd, 2 * LIMIT_MS));
	OK(try_connect(&end));
	expect_the_limit(&end, RDMA_CM_EVENT_UNREACHABLE);
}

TEST(a_time_out_that_comes_too_late_is_refused, .only = ROCE)
{
	struct pair pair = pending_pair(local4()), closing = connected_pair(local4());

	EXPECT_ERR(set_limit(&pair.client), EALREADY);
	EXPECT_ERR(kcma_set_connect_retries(pair.client.fd, pair.client.id, 1), EALREADY);
	accept_in_vain(&pair.server);
	EXPECT_ERR(set_limit(&pair.server), EALREADY);

	OK(set_limit(&closing.client));
	OK(kcma_disconnect(closing.client.fd, closing.client.id));
	EXPECT_ERR(set_limit(&closing.client), EALREADY);
}

TEST(iwarp_refuses_a_time_out, .only = IWARP)
{
	struct pair pair = pending_pair(local4());
	struct end ends[] = {
		pair.listener, pair.server,
		routed(channel(), RDMA_PS_TCP, ADDR(local4(), 1)),
		created(channel(), RDMA_PS_TCP),	/* since the host has no other device */
	};

	for (size_t i = 0; i < ARRAY_SIZE(ends); i++) {
		context("id %zu", i);
		EXPECT_ERR(set_limit(&ends[i]), EOPNOTSUPP);
		EXPECT_ERR(kcma_set_connect_retries(ends[i].fd, ends[i].id, 1), EOPNOTSUPP);
	}
}
