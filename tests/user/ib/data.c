// SPDX-License-Identifier: GPL-2.0
/* Connections with real queue pairs, which carry a message only if both got the right attributes. */
#include "subnet.h"

static void give_qp(struct end *end)
{
	struct ibv_context *verbs;

	OK(kcma_open_verbs(end->fd, end->id, &verbs));
	end->qp = create_qp_on(verbs);
}

static void make_ready(const struct end *end)
{
	OK(kcma_modify_qp(end->fd, end->id, end->qp, IBV_QPS_INIT));
	OK(kcma_modify_qp(end->fd, end->id, end->qp, IBV_QPS_RTR));
	OK(kcma_modify_qp(end->fd, end->id, end->qp, IBV_QPS_RTS));
}

struct pair live_connection(struct end listener, struct end client)
{
	struct pair pair;

	give_qp(&client);
	pair = request(listener, client);
	give_qp(&pair.server);
	complete(&pair);
	make_ready(&pair.client);
	make_ready(&pair.server);
	EXPECT(carries_messages(&pair));
	return pair;
}

/* The adapter completes a send before the call returns. */
static bool carries(struct ibv_qp *from, struct ibv_qp *to)
{
	struct ibv_send_wr send = { .opcode = IBV_WR_SEND, .send_flags = IBV_SEND_SIGNALED }, *bad;
	struct ibv_recv_wr receive = {}, *bad_receive;
	struct ibv_wc sent, received;

	EXPECT_EQ(ibv_post_recv(to, &receive, &bad_receive), 0);
	EXPECT_EQ(ibv_post_send(from, &send, &bad), 0);
	EXPECT_EQ(ibv_poll_cq(from->send_cq, 1, &sent), 1);
	return !sent.status && ibv_poll_cq(to->recv_cq, 1, &received) == 1 && !received.status;
}

bool carries_messages(const struct pair *pair)
{
	return carries(pair->client.qp, pair->server.qp) &&
	       carries(pair->server.qp, pair->client.qp);
}

COMPARED(messages_travel_over_a_connection)
{
	struct pair pair = live_connection(far_listener(), routed_to_far());

	disconnect(&pair);
}
