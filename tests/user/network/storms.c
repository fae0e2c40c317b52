// SPDX-License-Identifier: GPL-2.0
/* Many clients at once: each connection has one request and one outcome on each side. */
#include "network.h"

#define FIRST_QP 0x100000
#define SERVER_SIDE (1ULL << 32)

struct connection {
	uint32_t client, server;
	int requests, responses, establishments;
};

/* Returns whether the event completes its connection. */
static bool advance(int fd, struct connection *all, int count, struct ucma_abi_event_resp *event)
{
	uint32_t index = event->event == RDMA_CM_EVENT_CONNECT_REQUEST ?
			 event->param.conn.qp_num - FIRST_QP : (uint32_t)event->uid - 1;
	struct ucma_abi_conn_param param = { .qp_num = FIRST_QP + index };
	struct connection *connection = all + index;

	context("%s on connection %u", kcma_event_name(event->event), index);
	EXPECT(index < (uint32_t)count);
	EXPECT_EQ((int)event->status, 0);
	switch (event->event) {
	case RDMA_CM_EVENT_ADDR_RESOLVED:
		OK(kcma_resolve_route(fd, event->id, RESOLVE_MS));
		return false;
	case RDMA_CM_EVENT_ROUTE_RESOLVED:
		OK(kcma_connect(fd, event->id, &param, NULL));
		return false;
	case RDMA_CM_EVENT_CONNECT_REQUEST:
		EXPECT_EQ(++connection->requests, 1);
		connection->server = event->id;
		OK(kcma_accept(fd, event->id, SERVER_SIDE + index + 1, &param, NULL));
		return false;
	case RDMA_CM_EVENT_CONNECT_RESPONSE:
		EXPECT_EQ(++connection->responses, 1);
		OK(kcma_accept(fd, event->id, 0, NULL, NULL));
		return false;
	case RDMA_CM_EVENT_ESTABLISHED:
		EXPECT(event->uid & SERVER_SIDE);
		EXPECT_EQ(++connection->establishments, 1);
		return true;
	}
	FAIL("unexpected event");
}

static void connect_all(const struct end *listener, int count)
{
	struct connection *all = calloc(count, sizeof(*all));
	union address src = parse_address(LEFT, 0);
	union address dst = parse_address(RIGHT, local_port(listener));
	int fd = listener->fd;

	for (int i = 0; i < count; i++) {
		OK(kcma_create_id(fd, i + 1, RDMA_PS_TCP, IBV_QPT_RC, &all[i].client));
		OK(kcma_resolve_addr(fd, all[i].client, &src.sa, &dst.sa, RESOLVE_MS));
	}
	for (int established = 0; established < count;) {
		struct ucma_abi_event_resp event = next_event(fd);

		established += advance(fd, all, count, &event);
	}
	EXPECT(!event_within(fd, 120000));
	for (int i = 0; i < count; i++) {
		OK(kcma_destroy_id(fd, all[i].client, NULL));
		OK(kcma_destroy_id(fd, all[i].server, NULL));
	}
	free(all);
}

TEST(field_cycles_never_fail_but_an_overlong_accept_does, .only = BY_NAME | ROCE, .seconds = 360000)
{
	struct end listener = listening(channel(), RDMA_PS_TCP, ADDR(RIGHT, 0), 0);
	struct ucma_abi_conn_param param = { .qp_num = 5, .private_data_len = 197 };
	struct pair pair;

	for (int done = 0; done < atoi(getenv("CYCLES")); done += 100)
		connect_all(&listener, 100);

	pair = pending_between(LEFT, RIGHT);
	EXPECT_ERR(kcma_accept(pair.server.fd, pair.server.id, 1, &param, NULL), EINVAL);
	EXPECT_EVENT(pair.client.fd, REJECTED, 28);
	EXPECT_QUIET(pair.client.fd);
}

TEST(lossy_many_to_one_start_up, .only = BY_NAME | ROCE, .seconds = 36000)
{
	struct end listener = listening(channel(), RDMA_PS_TCP, ADDR(RIGHT, 0), 0);

	/* Under the sanitizers, the repeats of 2,000 handshakes leave the program no time to run. */
	connect_all(&listener, 2000 / atoi(getenv("SLOWDOWN")));
}
