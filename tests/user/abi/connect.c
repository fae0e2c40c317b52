// SPDX-License-Identifier: GPL-2.0
/* Reliable connections: parameters, private data, refusals, matching and disconnection. */
#include "abi.h"

#define SIW_DATA 251	/* its own four bytes share an eight-bit length */
#define REQUEST_DATA ROCE_OR_IWARP(56, SIW_DATA)
#define REPLY_DATA ROCE_OR_IWARP(196, SIW_DATA)
#define REJECT_DATA ROCE_OR_IWARP(148, SIW_DATA)

static struct ucma_abi_conn_param with_data(struct end *end, uint8_t size)
{
	struct ucma_abi_conn_param param = conn_param(end);

	memset(param.private_data, 0x5a, sizeof(param.private_data));
	param.private_data_len = size;
	return param;
}

/* InfiniBand messages have a fixed size and are padded; iWARP's carry their length. */
static void expect_data(const struct ucma_abi_event_resp *event, int sent, int room)
{
	const uint8_t *data = event->param.conn.private_data;

	EXPECT_EQ(event->param.conn.private_data_len, ROCE_OR_IWARP(room, sent));
	EXPECT(all_bytes(data, sent, 0x5a));
	EXPECT(all_bytes(data + sent, RDMA_MAX_PRIVATE_DATA - sent, 0));
}

static struct ucma_abi_event_resp expect_reply(const struct end *client)
{
	return on_iwarp() ? EXPECT_EVENT(client->fd, ESTABLISHED, 0) :
			    EXPECT_EVENT(client->fd, CONNECT_RESPONSE, 0);
}

static struct pair routed_pair(void)
{
	struct pair pair = { .listener = listening(channel(), RDMA_PS_TCP, ADDR(local4(), 0), 0) };

	pair.client = routed(channel(), RDMA_PS_TCP, ADDR(local4(), local_port(&pair.listener)));
	return pair;
}

TEST(both_ends_see_the_same_addresses)
{
	const char *const ips[] = { local4(), local6() };

	for (size_t i = 0; i < ARRAY_SIZE(ips); i++) {
		struct pair pair = connected_pair(ips[i]);
		struct ucma_abi_query_addr_resp client = query_addr(&pair.client);
		struct ucma_abi_query_addr_resp server = query_addr(&pair.server);

		EXPECT(address_is(&server.src_addr, ips[i]));
		EXPECT(address_is(&server.dst_addr, ips[i]));
		EXPECT_EQ(port_of(&server.src_addr), port_of(&client.dst_addr));
		EXPECT_EQ(port_of(&server.dst_addr), port_of(&client.src_addr));
		EXPECT_EQ(server.node_guid, client.node_guid);
		EXPECT_EQ(query_route(&pair.server).num_paths, ROCE_OR_IWARP(1, 0));
	}
}

TEST(private_data_of_request_and_reply)
{
	const int sizes[][2] = { { 0, 0 }, { 1, 1 }, { REQUEST_DATA, REPLY_DATA } };

	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		struct pair pair = routed_pair();
		struct ucma_abi_conn_param param = with_data(&pair.client, sizes[i][0]);
		struct ucma_abi_event_resp event;

		context("%d and %d bytes", sizes[i][0], sizes[i][1]);
		OK(kcma_connect(pair.client.fd, pair.client.id, &param, NULL));
		pair.server = requested(&pair.listener, &event);
		expect_data(&event, sizes[i][0], REQUEST_DATA);
		param = with_data(&pair.server, sizes[i][1]);
		OK(kcma_accept(pair.server.fd, pair.server.id, 1, &param, NULL));
		event = expect_reply(&pair.client);
		expect_data(&event, sizes[i][1], REPLY_DATA);
	}
}

TEST(private_data_of_a_reject)
{
	const int sizes[] = { 0, 1, REJECT_DATA };

	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		struct pair pair = pending_pair(local4());
		struct ucma_abi_event_resp event;
		uint8_t data[255];

		context("%d bytes", sizes[i]);
		memset(data, 0x5a, sizeof(data));
		OK(kcma_reject(pair.server.fd, pair.server.id, 0, data, sizes[i]));
		event = EXPECT_EVENT(pair.client.fd, REJECTED, BY_CONSUMER);
		expect_data(&event, sizes[i], REJECT_DATA);
	}
}

TEST(private_data_too_long, .only = ROCE)
{
	static const uint8_t too_long[] = { 57, 92, 219, 220, 255 };
	struct pair pair = routed_pair();
	struct ucma_abi_conn_param param;

	for (size_t i = 0; i < ARRAY_SIZE(too_long); i++) {
		param = with_data(&pair.client, too_long[i]);
		EXPECT_ERR(kcma_connect(pair.client.fd, pair.client.id, &param, NULL), EINVAL);
	}
	param.private_data_len = 56;
	OK(kcma_connect(pair.client.fd, pair.client.id, &param, NULL));
	pair.server = requested(&pair.listener, NULL);
	EXPECT_ERR(kcma_reject(pair.server.fd, pair.server.id, 0, param.private_data, 149), EINVAL);
}

TEST(a_failed_accept_rejects, .only = ROCE)
{
	struct pair pair = pending_pair(local4());
	struct ucma_abi_conn_param param = with_data(&pair.server, 197);

	EXPECT_ERR(kcma_accept(pair.server.fd, pair.server.id, 1, &param, NULL), EINVAL);
	EXPECT_EVENT(pair.client.fd, REJECTED, REJ_CONSUMER);
}

TEST(parameters_and_ece_reach_the_peer, .only = ROCE)
{
	struct pair pair = routed_pair();
	struct ucma_abi_conn_param param = conn_param(&pair.client), got;
	uint32_t client_qp = param.qp_num;
	struct ucma_abi_event_resp event;
	struct ib_uverbs_qp_attr rtr, rts;

	param = (struct ucma_abi_conn_param){
		.qp_num = 0xab000000 | client_qp, .responder_resources = 3, .initiator_depth = 5,
		.flow_control = 1, .retry_count = 200, .rnr_retry_count = 4, .srq = 1,
	};
	OK(kcma_connect(pair.client.fd, pair.client.id, &param,
			&(struct ucma_abi_ece){ 0xff123456, 0xcafe0001 }));
	pair.server = requested(&pair.listener, &event);
	got = event.param.conn;
	EXPECT_EQ(got.qp_num, client_qp);
	EXPECT(got.responder_resources == 5 && got.initiator_depth == 3);
	EXPECT(got.retry_count == 7 && got.rnr_retry_count == 4);
	EXPECT(got.flow_control == 1 && got.srq == 1);
	EXPECT(event.ece.vendor_id == 0x123456 && event.ece.attr_mod == 0xcafe0001);

	param = conn_param(&pair.server);
	param.responder_resources = 4;
	param.initiator_depth = 2;
	param.rnr_retry_count = 9;
	OK(kcma_accept(pair.server.fd, pair.server.id, 1, &param,
		       &(struct ucma_abi_ece){ 0x654321, 0xcafe0002 }));
	event = expect_reply(&pair.client);
	got = event.param.conn;
	EXPECT_EQ(got.qp_num, param.qp_num);
	EXPECT(got.responder_resources == 2 && got.initiator_depth == 4);
	EXPECT(got.retry_count == 0 && got.rnr_retry_count == 7 && got.srq == 0);
	EXPECT(event.ece.vendor_id == 0x654321 && event.ece.attr_mod == 0xcafe0002);

	OK(kcma_init_qp_attr(pair.server.fd, pair.server.id, IBV_QPS_RTR, &rtr));
	OK(kcma_init_qp_attr(pair.client.fd, pair.client.id, IBV_QPS_RTS, &rts));
	EXPECT_EQ(rtr.dest_qp_num, client_qp);
	OK(kcma_accept(pair.client.fd, pair.client.id, 0, NULL, NULL));
	event = EXPECT_EVENT(pair.server.fd, ESTABLISHED, 0);
	EXPECT(all_bytes(&event.param, sizeof(event.param) + sizeof(event.ece), 0));
	EXPECT_NO_EVENT(pair.client.fd);
}

TEST(each_end_expects_the_psn_that_the_other_sends, .only = ROCE)
{
	struct pair pair = connected_pair(local4());
	const struct end *ends[] = { &pair.client, &pair.server };

	for (int i = 0; i < 2; i++) {
		struct ib_uverbs_qp_attr rtr, rts;

		OK(kcma_init_qp_attr(ends[i]->fd, ends[i]->id, IBV_QPS_RTR, &rtr));
		OK(kcma_init_qp_attr(ends[!i]->fd, ends[!i]->id, IBV_QPS_RTS, &rts));
		EXPECT_EQ(rtr.rq_psn, rts.sq_psn);
		EXPECT(rtr.rq_psn < 1 << 24);
	}
}

TEST(iwarp_depths_are_swapped_for_the_peer, .only = IWARP)
{
	struct pair pair = routed_pair();
	struct ucma_abi_conn_param param = conn_param(&pair.client);
	struct ucma_abi_event_resp event;

	param.responder_resources = 3;
	param.initiator_depth = 5;
	OK(kcma_connect(pair.client.fd, pair.client.id, &param, NULL));
	requested(&pair.listener, &event);
	EXPECT_EQ(event.param.conn.initiator_depth, 3);
	EXPECT_EQ(event.param.conn.responder_resources, 5);
}

TEST(iwarp_needs_a_real_qp_and_parameters, .only = IWARP)
{
	struct pair pair = routed_pair();
	struct ucma_abi_conn_param param = { .qp_num = 0xfffff0 };

	EXPECT_ERR(kcma_connect(pair.client.fd, pair.client.id, &param, NULL), EINVAL);
	param = conn_param(&pair.client);
	OK(kcma_connect(pair.client.fd, pair.client.id, &param, NULL));
	pair.server = requested(&pair.listener, NULL);
	EXPECT_ERR(kcma_accept(pair.server.fd, pair.server.id, 1, NULL, NULL), EINVAL);
	EXPECT_EVENT(pair.client.fd, REJECTED, BY_CONSUMER);
}

TEST(connect_and_accept_in_their_forms_without_ece)
{
	struct pair pair = routed_pair();
	struct ucma_abi_connect c = { .id = pair.client.id, .ece = { 1, 1 } };
	struct ucma_abi_accept a = { .uid = 1, .ece = { 1, 1 } };
	struct ucma_abi_event_resp event;

	EXPECT_ERR(write_command(pair.client.fd, UCMA_CMD_CONNECT, 288, 0, &c, sizeof(c)), EINVAL);
	c.conn_param = conn_param(&pair.client);
	EXPECT_ERR(write_command(pair.client.fd, UCMA_CMD_CONNECT, 279, 0, &c, sizeof(c)), EINVAL);
	OK(write_command(pair.client.fd, UCMA_CMD_CONNECT, 280, 0, &c, sizeof(c)));
	pair.server = requested(&pair.listener, &event);
	EXPECT(all_bytes(&event.ece, sizeof(event.ece), 0));

	a.id = pair.server.id;
	a.conn_param = conn_param(&pair.server);
	EXPECT_ERR(write_command(pair.server.fd, UCMA_CMD_ACCEPT, 287, 0, &a, sizeof(a)), EINVAL);
	OK(write_command(pair.server.fd, UCMA_CMD_ACCEPT, 288, 0, &a, sizeof(a)));
	event = expect_reply(&pair.client);
	EXPECT(all_bytes(&event.ece, sizeof(event.ece), 0));
}

TEST(connection_commands_in_the_wrong_state)
{
	struct pair pair = routed_pair();
	struct end end = resolved(channel(), RDMA_PS_TCP, ADDR(local4(), 1));
	struct ucma_abi_conn_param param = conn_param(&pair.client);

	EXPECT_ERR(kcma_connect(end.fd, end.id, &param, NULL), EINVAL);
	EXPECT_ERR(kcma_connect(pair.listener.fd, pair.listener.id, &param, NULL), EINVAL);
	EXPECT_ERR(kcma_accept(pair.listener.fd, pair.listener.id, 1, &param, NULL), EINVAL);
	EXPECT_ERR(kcma_listen(pair.listener.fd, pair.listener.id, 0), EINVAL);
	end = pair.client;
	EXPECT_ERR(kcma_accept(end.fd, end.id, 1, &param, NULL), EINVAL);
	EXPECT_ERR(kcma_reject(end.fd, end.id, 0, NULL, 0), EINVAL);
	EXPECT_ERR(kcma_disconnect(end.fd, end.id), EINVAL);
	EXPECT_ERR(kcma_notify(end.fd, end.id, IBV_EVENT_COMM_EST), EINVAL);

	OK(kcma_connect(end.fd, end.id, &param, NULL));
	EXPECT_ERR(kcma_connect(end.fd, end.id, &param, NULL), EINVAL);
	pair.server = requested(&pair.listener, NULL);
	EXPECT_ERR(kcma_bind(pair.server.fd, pair.server.id, ADDR(local4(), 0)), EINVAL);
	EXPECT_ERR(kcma_listen(pair.server.fd, pair.server.id, 0), EINVAL);
	establish(&pair.client, &pair.server);
}

TEST(a_closed_port_rejects_and_the_id_is_spent, .only = ROCE)
{
	struct end end = connecting(channel(), RDMA_PS_TCP, ADDR(local4(), 7));
	struct ucma_abi_conn_param param = conn_param(&end);

	EXPECT_EVENT(end.fd, REJECTED, REJ_NO_LISTENER);
	EXPECT_ERR(kcma_connect(end.fd, end.id, &param, NULL), EINVAL);
}

TEST(siw_refuses_a_closed_port_in_the_call_and_the_id_can_retry, .only = IWARP)
{
	struct end client = routed(channel(), RDMA_PS_TCP, ADDR(local4(), 7099)), listener, server;
	struct ucma_abi_conn_param param = conn_param(&client);

	EXPECT_ERR(kcma_connect(client.fd, client.id, &param, NULL), ECONNREFUSED);
	EXPECT_NO_EVENT(client.fd);
	listener = listening(channel(), RDMA_PS_TCP, ADDR(local4(), 7099), 0);
	OK(kcma_connect(client.fd, client.id, &param, NULL));
	server = requested(&listener, NULL);
	establish(&client, &server);
}

TEST(reject_reasons)
{
	struct pair pair = pending_pair(local4());

	EXPECT_ERR(kcma_reject(pair.server.fd, pair.server.id, 8, NULL, 0), EINVAL);
	OK(kcma_reject(pair.server.fd, pair.server.id, REJ_VENDOR_OPTION, NULL, 0));
	EXPECT_EVENT(pair.client.fd, REJECTED, ROCE_OR_IWARP(REJ_VENDOR_OPTION, -ECONNRESET));
}

TEST(destroying_an_unaccepted_child_rejects)
{
	struct pair pair = pending_pair(local4());

	EXPECT_EQ(destroy(&pair.server), 0);
	EXPECT_EVENT(pair.client.fd, REJECTED, BY_CONSUMER);
}

TEST(the_client_can_reject_the_reply, .only = ROCE)
{
	struct pair pair = pending_pair(local4());
	struct ucma_abi_conn_param param = conn_param(&pair.server);

	OK(kcma_accept(pair.server.fd, pair.server.id, pair.server.uid, &param, NULL));
	expect_reply(&pair.client);
	OK(kcma_reject(pair.client.fd, pair.client.id, 0, NULL, 0));
	EXPECT_EQ(EXPECT_EVENT(pair.server.fd, REJECTED, REJ_CONSUMER).uid, pair.server.uid);
}

TEST(requests_match_listeners_by_address_and_family)
{
	const struct { const char *listen, *connect; int afonly, refused; } rows[] = {
		{ "0.0.0.0", SECOND4, 1, false },
		{ "::", local6(), 1, false },
		{ "::", local4(), 1, true },
		{ "0.0.0.0", local6(), 1, true },
		{ local4(), SECOND4, 1, true },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		struct end listener = created(channel(), RDMA_PS_TCP), client, server;
		struct ucma_abi_conn_param param;

		context("%s to %s", rows[i].connect, rows[i].listen);
		OK(set_int(&listener, RDMA_OPTION_ID_AFONLY, rows[i].afonly));
		OK(kcma_bind(listener.fd, listener.id, ADDR(rows[i].listen, 7100 + i)));
		OK(kcma_listen(listener.fd, listener.id, 0));
		client = routed(channel(), RDMA_PS_TCP, ADDR(rows[i].connect, 7100 + i));
		param = conn_param(&client);
		EXPECT_ERR(kcma_connect(client.fd, client.id, &param, NULL),
			   on_iwarp() && rows[i].refused ? ECONNREFUSED : 0);
		if (!rows[i].refused) {
			server = requested(&listener, NULL);
			establish(&client, &server);
		} else if (!on_iwarp()) {
			EXPECT_EVENT(client.fd, REJECTED, REJ_CONSUMER);
		}
		EXPECT_NO_EVENT(listener.fd);
	}
}

TEST(an_ipv6_wildcard_hears_ipv4)
{
	struct end listener = listening(channel(), RDMA_PS_TCP, ADDR("::", 0), 0), server;
	uint16_t port = local_port(&listener);
	struct end client = connecting(channel(), RDMA_PS_TCP, ADDR(local4(), port));
	struct ucma_abi_query_addr_resp reply;

	/* siw reports a v4-mapped local address, which stock finds on no netdev. */
	if (on_iwarp() && on_stock()) {
		EXPECT_EVENT(client.fd, REJECTED, BY_CONSUMER);
		return;
	}
	server = requested(&listener, NULL);
	reply = query_addr(&server);
	EXPECT(address_is(&reply.src_addr, local4()));
	establish(&client, &server);
}

TEST(a_request_needs_the_listeners_qp_type, .only = ROCE)
{
	for (int type = 0; type <= IBV_QPT_UC; type += IBV_QPT_UC) {
		struct end listener = { .fd = channel(), .uid = 1 }, client;

		OK(kcma_create_id(listener.fd, 1, RDMA_PS_IB, type, &listener.id));
		OK(kcma_listen(listener.fd, listener.id, 0));
		client = connecting(channel(), RDMA_PS_IB, ADDR(local4(), local_port(&listener)));
		if (type)
			EXPECT_EVENT(client.fd, REJECTED, REJ_CONSUMER);
		else
			requested(&listener, NULL);
	}
}

TEST(notify_establishes_before_the_rtu, .only = ROCE)
{
	struct pair pair = pending_pair(local4());
	struct ucma_abi_conn_param param = conn_param(&pair.server);

	OK(kcma_accept(pair.server.fd, pair.server.id, 1, &param, NULL));
	expect_reply(&pair.client);
	OK(kcma_notify(pair.server.fd, pair.server.id, IBV_EVENT_COMM_EST));
	EXPECT_EVENT(pair.server.fd, ESTABLISHED, 0);
	EXPECT_ERR(kcma_notify(pair.server.fd, pair.server.id, IBV_EVENT_COMM_EST), EISCONN);
}

TEST(disconnect_reaches_each_end_once)
{
	struct pair pair = connected_pair(local4());

	OK(kcma_disconnect(pair.client.fd, pair.client.id));
	EXPECT_EQ(EXPECT_EVENT(pair.server.fd, DISCONNECTED, 0).uid, pair.server.uid);
	if (!on_iwarp()) {
		/* No DREP goes out until the consumer disconnects too. */
		EXPECT(!event_within(pair.client.fd, 100));
		OK(kcma_disconnect(pair.server.fd, pair.server.id));
	}
	EXPECT_EQ(EXPECT_EVENT(pair.client.fd, DISCONNECTED, 0).uid, pair.client.uid);
	OK(kcma_disconnect(pair.client.fd, pair.client.id));
	if (!on_iwarp()) {
		EXPECT_EVENT(pair.client.fd, TIMEWAIT_EXIT, 0);
		EXPECT_EVENT(pair.server.fd, TIMEWAIT_EXIT, 0);
	}
	EXPECT(!event_within(pair.client.fd, 0) && !event_within(pair.server.fd, 0));
}

TEST(closing_a_file_of_many_connections_tells_each_peer_once, .only = ROCE)
{
	struct end listener = listening(channel(), RDMA_PS_TCP, ADDR(local4(), 0), 0);
	uint64_t uids[70];
	int fd = channel();

	for (size_t i = 0; i < ARRAY_SIZE(uids); i++) {
		struct end client = connecting(fd, RDMA_PS_TCP,
					       ADDR(local4(), local_port(&listener)));
		struct end server = requested(&listener, NULL);

		establish(&client, &server);
		uids[i] = server.uid;
		if (i % 7 == 0)
			created(fd, RDMA_PS_UDP);
	}
	close(fd);
	for (size_t told = 0; told < ARRAY_SIZE(uids); told++) {
		uint64_t uid = EXPECT_EVENT(listener.fd, DISCONNECTED, 0).uid;
		size_t i = 0;

		while (uids[i] != uid)
			EXPECT(++i < ARRAY_SIZE(uids));
		uids[i] = 0;
	}
	EXPECT_NO_EVENT(listener.fd);
}

TEST(closing_the_file_disconnects)
{
	struct pair pair = connected_pair(local4());

	close(pair.client.fd);
	EXPECT_EVENT(pair.server.fd, DISCONNECTED, 0);
}
