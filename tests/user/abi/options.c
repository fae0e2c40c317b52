// SPDX-License-Identifier: GPL-2.0
/* SET_OPTION. What REUSEADDR and AFONLY do to binding is in ports.c. */
#include "abi.h"

#define PATH_FLAGS (IBV_PATH_FLAG_GMP | IBV_PATH_FLAG_PRIMARY | IBV_PATH_FLAG_BIDIRECTIONAL)

static int set_paths(const struct end *end, const void *paths, size_t size)
{
	return kcma_set_option(end->fd, end->id, RDMA_OPTION_IB, RDMA_OPTION_IB_PATH, paths, size);
}

TEST(option_lengths_and_unknown_options)
{
	static const size_t lengths[] = { 1, sizeof(int), sizeof(int), 1 };
	struct end end = created(channel(), RDMA_PS_TCP);
	uint64_t zero = 0;

	for (size_t name = 0; name < ARRAY_SIZE(lengths); name++)
		for (size_t length = 0; length <= sizeof(zero); length++) {
			context("option %zu, length %zu", name, length);
			EXPECT_ERR(kcma_set_option(end.fd, end.id, 0, name, &zero, length),
				   length == lengths[name] ? 0 : EINVAL);
		}
	context("unknown options");
	EXPECT_ERR(set_int(&end, 4, 0), ENOSYS);
	EXPECT_ERR(kcma_set_option(end.fd, end.id, RDMA_OPTION_IB, 0, &zero, 4), ENOSYS);
	EXPECT_ERR(kcma_set_option(end.fd, end.id, 2, 0, &zero, 4), ENOSYS);
	EXPECT_ERR(kcma_set_option(end.fd, end.id, 0, 0, &zero, UINT32_MAX), EINVAL);
}

TEST(options_depend_on_the_state)
{
	struct end end = bound(channel(), RDMA_PS_TCP, ADDR(local4(), 0));

	EXPECT_ERR(set_int(&end, RDMA_OPTION_ID_REUSEADDR, 0), EINVAL);
	OK(set_int(&end, RDMA_OPTION_ID_REUSEADDR, 1));
	OK(set_int(&end, RDMA_OPTION_ID_AFONLY, 1));
	OK(kcma_listen(end.fd, end.id, 0));
	EXPECT_ERR(set_int(&end, RDMA_OPTION_ID_REUSEADDR, 1), EINVAL);
	EXPECT_ERR(set_int(&end, RDMA_OPTION_ID_AFONLY, 1), EINVAL);
	OK(set_byte(&end, RDMA_OPTION_ID_TOS, 4));

	end = routed(end.fd, RDMA_PS_TCP, ADDR(local4(), 1));
	OK(set_int(&end, RDMA_OPTION_ID_REUSEADDR, 1));
	EXPECT_ERR(set_int(&end, RDMA_OPTION_ID_AFONLY, 0), EINVAL);
}

TEST(ack_timeout_is_for_reliable_ids)
{
	static const struct { int ps, qp_type, error; } rows[] = {
		{ RDMA_PS_TCP, IBV_QPT_UD, 0 },
		{ RDMA_PS_UDP, IBV_QPT_RC, EINVAL },
		{ RDMA_PS_IPOIB, IBV_QPT_RC, EINVAL },
		{ RDMA_PS_IB, IBV_QPT_RC, 0 },
		{ RDMA_PS_IB, IBV_QPT_XRC_SEND, 0 },
		{ RDMA_PS_IB, IBV_QPT_XRC_RECV, EINVAL },
		{ RDMA_PS_IB, IBV_QPT_UC, EINVAL },
	};
	struct end end = { .fd = channel() };

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		context("row %zu", i);
		OK(kcma_create_id(end.fd, 1, rows[i].ps, rows[i].qp_type, &end.id));
		EXPECT_ERR(set_byte(&end, RDMA_OPTION_ID_ACK_TIMEOUT, 255), rows[i].error);
	}
}

TEST(tos_and_ack_timeout_reach_the_path_and_the_qp, .only = ROCE)
{
	struct end listener = listening(channel(), RDMA_PS_TCP, ADDR(local4(), 0), 0), server;
	struct end client = resolved(channel(), RDMA_PS_TCP, ADDR(local4(), local_port(&listener)));
	struct ucma_abi_conn_param param = conn_param(&client);
	struct ib_uverbs_qp_attr attr;

	OK(set_byte(&client, RDMA_OPTION_ID_TOS, 0x68));
	OK(set_byte(&client, RDMA_OPTION_ID_ACK_TIMEOUT, 12));
	OK(kcma_resolve_route(client.fd, client.id, RESOLVE_MS));
	EXPECT_EVENT(client.fd, ROUTE_RESOLVED, 0);
	EXPECT_EQ(query_route(&client).ib_route[0].traffic_class, 0x68);
	EXPECT_EQ(query_route(&client).ib_route[0].packet_life_time, 11);

	OK(kcma_connect(client.fd, client.id, &param, NULL));
	server = requested(&listener, NULL);
	establish(&client, &server);
	OK(kcma_init_qp_attr(client.fd, client.id, IBV_QPS_RTS, &attr));
	EXPECT_EQ(attr.timeout, 12);
	OK(kcma_init_qp_attr(server.fd, server.id, IBV_QPS_RTR, &attr));
	EXPECT_EQ(attr.ah_attr.grh.traffic_class, 0x68);
}

TEST(a_path_set_by_option_connects, .only = ROCE)
{
	struct end listener = listening(channel(), RDMA_PS_TCP, ADDR(local4(), 0), 0), server;
	struct sockaddr *dst = ADDR(local4(), local_port(&listener));
	struct end donor = routed(channel(), RDMA_PS_TCP, dst);
	struct end client = resolved(donor.fd, RDMA_PS_TCP, dst), idle;
	struct ucma_abi_conn_param param = conn_param(&client);
	struct ibv_path_data paths[2] = { { .flags = IBV_PATH_FLAG_GMP } };
	uint64_t reply[1 + sizeof(*paths) / 8];

	OK(kcma_query(donor.fd, donor.id, UCMA_QUERY_PATH, reply, sizeof(reply)));
	memcpy(&paths[1], reply + 1, sizeof(*paths));
	EXPECT_EQ(paths[1].flags, PATH_FLAGS);
	paths[1].path.tclass = 0x20;

	idle = created(donor.fd, RDMA_PS_TCP);
	EXPECT_ERR(set_paths(&idle, paths, sizeof(paths)), EINVAL);
	EXPECT_ERR(set_paths(&donor, paths, sizeof(paths)), EINVAL);
	EXPECT_ERR(set_paths(&client, paths, sizeof(*paths)), EINVAL);
	EXPECT_ERR(set_paths(&client, paths, sizeof(paths) - 1), EINVAL);
	EXPECT_ERR(set_paths(&client, paths, 0), EINVAL);
	EXPECT_NO_EVENT(client.fd);
	OK(set_paths(&client, paths, sizeof(paths)));
	EXPECT_EQ(EXPECT_EVENT(client.fd, ROUTE_RESOLVED, 0).id, client.id);
	EXPECT_EQ(query_route(&client).ib_route[0].traffic_class, 0x20);

	OK(kcma_connect(client.fd, client.id, &param, NULL));
	server = requested(&listener, NULL);
	establish(&client, &server);
}
