// SPDX-License-Identifier: GPL-2.0
/* Connections addressed by IP, which IPoIB resolves and matches. */
#include "subnet.h"

static struct pair connect_far(const char *listen_ip, const char *ip)
{
	struct pair pair = whole_connection(listen_on(far_rc(), ADDR(listen_ip, PORT)),
					    route(near_rc(), NULL, ADDR(ip, PORT)));
	struct ibv_path_record out = path_of(&pair.client), back = path_of(&pair.server);

	EXPECT(gid_is(&out.sgid, NEAR_GID) && gid_is(&out.dgid, FAR_GID));
	EXPECT(gid_is(&back.sgid, FAR_GID) && gid_is(&back.dgid, NEAR_GID));
	EXPECT_EQ(be16toh(out.dlid), FAR_LID);
	EXPECT_EQ(be64toh(back.service_id), RDMA_PS_TCP << 16 | PORT);
	EXPECT_EQ(sent("path"), 1);
	return pair;
}

COMPARED(ipv4_connection)
{
	struct pair pair = connect_far(FAR4, FAR4);
	struct ucma_abi_query_addr_resp child = query_addr(&pair.server);

	EXPECT(address_is(&child.src_addr, FAR4) && address_is(&child.dst_addr, NEAR4));
	EXPECT_EQ(port_of(&child.dst_addr), local_port(&pair.client));
}

COMPARED(ipv6_connection)
{
	connect_far(FAR6, FAR6);
}

COMPARED(link_local_connection)
{
	connect_far("::", FAR_GID "%near");
}

COMPARED(wildcard_listener)
{
	connect_far("0.0.0.0", FAR4);
}

COMPARED(child_interface_selects_its_partition)
{
	struct pair pair = connect_far(FAR4_8001, FAR4_8001);

	EXPECT_EQ(be16toh(path_of(&pair.client).pkey), 0x8001);
	EXPECT_EQ(be16toh(query_addr(&pair.server).pkey), 0x8001);
}

static void connect_to_self(const char *listen_ip, const char *ip)
{
	struct pair pair = whole_connection(listen_on(near_rc(), ADDR(listen_ip, PORT)),
					    route(near_rc(), NULL, ADDR(ip, PORT)));

	EXPECT_EQ(be16toh(path_of(&pair.client).dlid), NEAR_LID);
}

COMPARED(own_address)
{
	connect_to_self(NEAR4, NEAR4);
}

COMPARED(own_address_in_a_partition)
{
	connect_to_self("0.0.0.0", NEAR4_8001);
}

/* The first port stands in for loopback, but no IPoIB interface has such an address. */
static void loopback_is_refused(const char *listen_ip, const char *ip)
{
	struct end listener = listen_on(near_rc(), ADDR(listen_ip, PORT));
	struct end client = route(near_rc(), NULL, ADDR(ip, PORT));

	EXPECT_EQ(be16toh(path_of(&client).dlid), NEAR_LID);
	send_request(&client);
	SAW(client, REJECTED, REJ_CONSUMER);
	EXPECT_NO_EVENT(listener.fd);
}

COMPARED(ipv4_loopback)
{
	loopback_is_refused("0.0.0.0", "127.0.0.1");
}

COMPARED(ipv6_loopback)
{
	loopback_is_refused("::", "::1");
}

COMPARED(server_disconnects_first)
{
	struct pair pair = request(far_listener(), routed_to_far());

	complete(&pair);
	disconnect(&(struct pair){ .client = pair.server, .server = pair.client });
}

COMPARED(reject_with_data)
{
	struct pair pair = request(far_listener(), routed_to_far());

	OK(kcma_reject(pair.server.fd, pair.server.id, 0, "busy", 5));
	EXPECT(!strcmp((char *)SAW(pair.client, REJECTED, REJ_CONSUMER).param.conn.private_data,
		       "busy"));
}

COMPARED(client_rejects_the_reply)
{
	struct pair pair = request(far_listener(), routed_to_far());

	send_reply(&pair);
	SAW(pair.client, CONNECT_RESPONSE, 0);
	OK(kcma_reject(pair.client.fd, pair.client.id, 0, "no", 3));
	SAW(pair.server, REJECTED, REJ_CONSUMER);
}

COMPARED(nobody_listens)
{
	struct end client = routed_to_far();

	send_request(&client);
	SAW(client, REJECTED, REJ_NO_LISTENER);
}

static void expect_no_match(struct end listener, const char *ip)
{
	struct end client = route(near_rc(), NULL, ADDR(ip, PORT));

	send_request(&client);
	SAW(client, REJECTED, REJ_CONSUMER);
	EXPECT_NO_EVENT(listener.fd);
}

COMPARED(listener_in_another_partition)
{
	expect_no_match(far_listener(), FAR4_8001);
}

/* It listens on the far device too, but that device's interface is not in its namespace. */
COMPARED(listener_in_another_namespace)
{
	expect_no_match(listen_on(near_rc(), ADDR("0.0.0.0", PORT)), FAR4);
}

COMPARED(nobody_answers_arp)
{
	struct end client = near_rc();

	OK(kcma_resolve_addr(client.fd, client.id, NULL, ADDR("198.51.100.99", PORT), 2000));
	SAW(client, ADDR_ERROR, -ETIMEDOUT);
	note_id("client", &client);
}

static struct pair connect_types(enum ibv_qp_type active, enum ibv_qp_type passive)
{
	return whole_connection(listen_on(far_id(RDMA_PS_IB, passive), ADDR(FAR4, PORT)),
				route(near_id(RDMA_PS_IB, active), NULL, ADDR(FAR4, PORT)));
}

static int transport_type(void)
{
	return first_mad("req")[67] >> 1 & 3;
}

static int extended_transport_type(void)
{
	return first_mad("req")[75] & 7;
}

COMPARED(ib_port_space)
{
	struct pair pair = connect_types(IBV_QPT_RC, IBV_QPT_RC);

	EXPECT_EQ(be64toh(path_of(&pair.server).service_id), RDMA_PS_IB << 16 | PORT);
}

COMPARED(unreliable_connection)
{
	connect_types(IBV_QPT_UC, IBV_QPT_UC);
	EXPECT_EQ(transport_type(), 1);
}

COMPARED(xrc_connection)
{
	connect_types(IBV_QPT_XRC_SEND, IBV_QPT_XRC_RECV);
	EXPECT_EQ(transport_type(), 3);
	EXPECT_EQ(extended_transport_type(), 1);
}

COMPARED(closing_an_xrc_target_leaves_its_connection)
{
	struct pair pair = request(listen_on(far_id(RDMA_PS_IB, IBV_QPT_XRC_RECV), ADDR(FAR4, PORT)),
				   route(near_id(RDMA_PS_IB, IBV_QPT_XRC_SEND), NULL,
					 ADDR(FAR4, PORT)));

	complete(&pair);
	close(pair.server.fd);
	EXPECT(!event_within(pair.client.fd, RESOLVE_MS));
	EXPECT_EQ(sent("dreq"), 0);
}

COMPARED(listener_of_type_zero_takes_any)
{
	connect_types(IBV_QPT_UC, 0);
}

COMPARED(qp_types_must_match)
{
	struct end listener = listen_on(far_id(RDMA_PS_IB, IBV_QPT_RC), ADDR(FAR4, PORT));
	struct end client = route(near_id(RDMA_PS_IB, IBV_QPT_UC), NULL, ADDR(FAR4, PORT));

	send_request(&client);
	SAW(client, REJECTED, REJ_CONSUMER);
	EXPECT_NO_EVENT(listener.fd);
}

COMPARED(xrc_target_cannot_connect)
{
	struct end client = route(near_id(RDMA_PS_IB, IBV_QPT_XRC_RECV), NULL, ADDR(FAR4, PORT));
	struct ucma_abi_conn_param param = conn_param(&client);

	EXPECT_ERR(kcma_connect(client.fd, client.id, &param, NULL), EINVAL);
	EXPECT_EQ(sent("req"), 0);
}
