// SPDX-License-Identifier: GPL-2.0
/* Connections addressed with AF_IB. */
#include "subnet.h"

#define NEAR_ALIAS	"fe80::200:0:1:11"
#define FAR_ALIAS	"fe80::200:0:1:21"

static struct end gid_listener(const char *gid)
{
	return listen_on(near_rc(), TCP_GID(gid, PORT));
}

static struct end routed_by_gid(void)
{
	return route(near_rc(), TCP_GID(NEAR_GID, 0), TCP_GID(FAR_GID, PORT));
}

static struct pair connect_gids(const char *listen_gid, const char *src, const char *dst,
				int slid, int dlid)
{
	struct end listener = gid_listener(listen_gid);
	struct end client = route(near_rc(), src ? TCP_GID(src, 0) : NULL, TCP_GID(dst, PORT));

	EXPECT_EQ(be16toh(path_of(&client).slid), slid);
	EXPECT_EQ(be16toh(path_of(&client).dlid), dlid);
	return whole_connection(listener, client);
}

COMPARED(gid_connection)
{
	struct pair pair = connect_gids(FAR_GID, NEAR_GID, FAR_GID, NEAR_LID, FAR_LID);
	struct ucma_abi_query_addr_resp child = query_addr(&pair.server);

	EXPECT(gid_is(&((struct sockaddr_ib *)&child.src_addr)->sib_addr, FAR_GID));
	EXPECT(gid_is(&((struct sockaddr_ib *)&child.dst_addr)->sib_addr, NEAR_GID));
}

COMPARED(gid_wildcard_listener)
{
	connect_gids("::", NEAR_GID, FAR_GID, NEAR_LID, FAR_LID);
}

COMPARED(gid_of_a_second_port)
{
	struct pair pair = connect_gids(SECOND_PORT_GID, FAR_GID, SECOND_PORT_GID, FAR_LID, 0x12);

	EXPECT_EQ(query_addr(&pair.server).port_num, 2);
}

COMPARED(gid_aliases)
{
	connect_gids(FAR_ALIAS, NEAR_ALIAS, FAR_ALIAS, NEAR_LID, FAR_LID);
}

/* The first port on the subnet wins, even over a later one that owns the GID. */
COMPARED(gid_source_left_open)
{
	connect_gids(FAR_GID, NULL, FAR_GID, NEAR_LID, FAR_LID);
}

COMPARED(gid_loopback)
{
	connect_gids("::", NULL, "::1", NEAR_LID, NEAR_LID);
}

COMPARED(gid_loopback_on_a_bound_port)
{
	connect_gids("::", FAR_GID, "::1", FAR_LID, FAR_LID);
}

COMPARED(gid_in_a_partition)
{
	union address src = in_partition(NEAR_GID, 0, 0x8002);
	union address dst = in_partition(FAR_GID, PORT, 0x8002);
	struct pair pair = whole_connection(listen_on(near_rc(), &dst.sa),
					    route(near_rc(), &src.sa, &dst.sa));

	EXPECT_EQ(be16toh(path_of(&pair.server).pkey), 0x8002);
}

COMPARED(gid_port_is_chosen_by_pkey)
{
	union address dst = in_partition("fe80::200:0:0:99", PORT, 0x8003);
	struct end client = near_rc();

	EXPECT_ERR(kcma_resolve_addr(client.fd, client.id, NULL, &dst.sa, RESOLVE_MS), ENODEV);
	fabric("plug 2 2");
	fabric("pkey 32 3 8003");
	client = resolve(near_rc(), NULL, &dst.sa);
	EXPECT_EQ(query_addr(&client).port_num, 2);
	EXPECT_EQ(qp_attr(&client, IBV_QPS_INIT).pkey_index, 3);

	fabric("down 32");
	client = near_rc();
	EXPECT_ERR(kcma_resolve_addr(client.fd, client.id, NULL, &dst.sa, RESOLVE_MS), ENODEV);
}

COMPARED(gid_peer_outside_the_partition)
{
	union address dst = in_partition(FAR_GID, PORT, 0x8003);
	struct end client;

	fabric("plug 2");
	fabric("pkey 31 3 8003");
	client = resolve(near_rc(), NULL, &dst.sa);
	OK(kcma_resolve_route(client.fd, client.id, RESOLVE_MS));
	SAW(client, ROUTE_ERROR, -EINVAL);
}

COMPARED(gid_on_no_subnet)
{
	struct end end = near_rc();

	EXPECT_ERR(kcma_bind(end.fd, end.id, TCP_GID("fe80::200:0:0:99", 0)), ENODEV);
	EXPECT_ERR(kcma_resolve_addr(end.fd, end.id, NULL, TCP_GID("fec0::21", PORT), RESOLVE_MS),
		   ENODEV);
	note_id("refused", &end);
}

COMPARED(gid_reject)
{
	struct pair pair = request(gid_listener(FAR_GID), routed_by_gid());

	OK(kcma_reject(pair.server.fd, pair.server.id, 0, "busy", 5));
	SAW(pair.client, REJECTED, REJ_CONSUMER);
}

COMPARED(gid_listener_on_another_port)
{
	struct end listener = gid_listener(NEAR_GID);
	struct end client = route(near_rc(), TCP_GID(FAR_GID, 0), TCP_GID(SECOND_PORT_GID, PORT));

	send_request(&client);
	SAW(client, REJECTED, REJ_CONSUMER);
	EXPECT_NO_EVENT(listener.fd);
}

COMPARED(gid_request_has_92_bytes_and_loses_the_first)
{
	struct end listener = gid_listener(FAR_GID), client = routed_by_gid();
	struct ucma_abi_conn_param param = conn_param(&client), got;

	memset(param.private_data, 0xa5, 93);
	param.private_data_len = 93;
	EXPECT_ERR(kcma_connect(client.fd, client.id, &param, NULL), EINVAL);
	param.private_data_len = 92;
	OK(kcma_connect(client.fd, client.id, &param, NULL));
	got = SAW(listener, CONNECT_REQUEST, 0).param.conn;
	EXPECT_EQ(got.private_data_len, 92);
	EXPECT_EQ(got.private_data[0], 0);
	EXPECT(!memcmp(got.private_data + 1, param.private_data + 1, 91));
}

COMPARED(gid_request_that_looks_like_an_ip_header)
{
	struct end listener = gid_listener(FAR_GID), client = routed_by_gid();
	struct ucma_abi_conn_param param = conn_param(&client);

	param.private_data[1] = 0x61;
	param.private_data_len = 2;
	OK(kcma_connect(client.fd, client.id, &param, NULL));
	SAW(client, REJECTED, REJ_CONSUMER);
	EXPECT_NO_EVENT(listener.fd);
}

COMPARED(gid_listener_takes_an_ip_request)
{
	struct end listener = listen_on(far_rc(), TCP_GID(FAR_GID, PORT));

	/* The header reaches this listener as data, with the source port in it. */
	whole_connection(listener, route(near_rc(), ADDR(NEAR4, PORT), ADDR(FAR4, PORT)));
}

COMPARED(ip_listener_refuses_a_request_without_header)
{
	struct end listener = listen_on(near_rc(), ADDR("0.0.0.0", PORT)), client = routed_by_gid();

	send_request(&client);
	SAW(client, REJECTED, REJ_CONSUMER);
	EXPECT_NO_EVENT(listener.fd);
}

/* This is how librdmacm reaches an IP listener over a route that ibacm resolved. */
COMPARED(ip_listener_takes_a_header_built_by_hand)
{
	struct end listener = far_listener(), client = routed_by_gid();
	struct ucma_abi_conn_param param = conn_param(&client);
	const uint8_t header[36] = {
		0, 0x40, 0, 9, [16] = 198, 51, 100, 1, [32] = 198, 51, 100, 2
	};
	struct ucma_abi_event_resp event;
	struct end child;

	memcpy(param.private_data, header, sizeof(header));
	param.private_data_len = sizeof(header);
	OK(kcma_connect(client.fd, client.id, &param, NULL));
	child = requested(&listener, &event);
	note_event(event);
	note_id("child", &child);
	EXPECT_EQ(event.param.conn.private_data_len, 56);
}

COMPARED(service_id_prefix_chooses_the_port_space)
{
	static const struct {
		enum rdma_port_space id, prefix;
		uint64_t mask;
		enum rdma_port_space chosen;
	} rows[] = {
		{ RDMA_PS_IB, RDMA_PS_IB, UINT64_MAX, RDMA_PS_IB },
		{ RDMA_PS_IB, RDMA_PS_TCP, UINT64_MAX, RDMA_PS_TCP },
		{ RDMA_PS_IB, RDMA_PS_UDP, UINT64_MAX, RDMA_PS_UDP },
		{ RDMA_PS_IB, RDMA_PS_IPOIB, UINT64_MAX, 0 },
		{ RDMA_PS_IB, RDMA_PS_TCP, 0xffff, RDMA_PS_IB },
		{ RDMA_PS_TCP, RDMA_PS_IB, UINT64_MAX, 0 },
		{ RDMA_PS_TCP, RDMA_PS_IB, 0xffff, RDMA_PS_TCP },
		{ RDMA_PS_UDP, RDMA_PS_TCP, UINT64_MAX, 0 },
		{ RDMA_PS_IPOIB, RDMA_PS_IPOIB, UINT64_MAX, 0 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		union address addr = ib_address(NEAR_GID, rows[i].prefix, PORT + i);
		struct end end = near_id(rows[i].id, IBV_QPT_RC);
		struct ucma_abi_query_addr_resp reply;

		context("row %zu", i);
		addr.ib.sib_sid_mask = htobe64(rows[i].mask);
		EXPECT_ERR(kcma_bind(end.fd, end.id, &addr.sa),
			   rows[i].chosen ? 0 : EPROTONOSUPPORT);
		if (!rows[i].chosen)
			continue;
		note_id("bound", &end);
		reply = query_addr(&end);
		EXPECT_EQ(be64toh(((struct sockaddr_ib *)&reply.src_addr)->sib_sid),
			  rows[i].chosen << 16 | (PORT + i));
	}
}
