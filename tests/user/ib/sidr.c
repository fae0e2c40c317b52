// SPDX-License-Identifier: GPL-2.0
/* Datagram ids, which find their peer's QP with SIDR. */
#include "subnet.h"

#define SIDR_UNSUPPORTED	1
#define SIDR_REJECT		2

static struct end ud_listener(enum rdma_port_space ps, const char *ip)
{
	return listen_on(far_id(ps, IBV_QPT_UD), ADDR(ip, PORT));
}

static struct end ud_client(enum rdma_port_space ps, const char *ip)
{
	return route(near_id(ps, IBV_QPT_UD), NULL, ADDR(ip, PORT));
}

static struct pair udp_request(void)
{
	return request(ud_listener(RDMA_PS_UDP, FAR4), ud_client(RDMA_PS_UDP, FAR4));
}

static struct pair gid_request(enum rdma_port_space ps)
{
	return request(listen_on(near_id(ps, IBV_QPT_UD), GID(FAR_GID, ps, PORT)),
		       route(near_id(ps, IBV_QPT_UD), GID(NEAR_GID, ps, 0),
			     GID(FAR_GID, ps, PORT)));
}

static void expect_answer(struct pair pair, uint32_t qkey)
{
	struct ucma_abi_conn_param param = conn_param(&pair.server);
	struct ucma_abi_ud_param ud;

	param.private_data_len = sprintf((char *)param.private_data, "here");
	OK(kcma_accept(pair.server.fd, pair.server.id, pair.server.uid, &param, NULL));
	ud = SAW(pair.client, ESTABLISHED, 0).param.ud;
	EXPECT_EQ(ud.qp_num, param.qp_num);
	EXPECT_EQ(ud.qkey, qkey);
	EXPECT_EQ(ud.ah_attr.dlid, FAR_LID);
	EXPECT_EQ(ud.private_data_len, 136);
	EXPECT(!strcmp((char *)ud.private_data, "here"));
	EXPECT_NO_EVENT(pair.server.fd);
	EXPECT_NO_EVENT(pair.client.fd);
}

COMPARED(sidr_over_ipv4)
{
	expect_answer(udp_request(), UDP_QKEY);
}

COMPARED(sidr_over_ipv6)
{
	expect_answer(request(ud_listener(RDMA_PS_UDP, "::"), ud_client(RDMA_PS_UDP, FAR6)),
		      UDP_QKEY);
}

COMPARED(sidr_in_a_partition)
{
	expect_answer(request(ud_listener(RDMA_PS_UDP, FAR4_8001),
			      ud_client(RDMA_PS_UDP, FAR4_8001)), UDP_QKEY);
}

COMPARED(sidr_in_the_ipoib_port_space)
{
	expect_answer(request(ud_listener(RDMA_PS_IPOIB, FAR4), ud_client(RDMA_PS_IPOIB, FAR4)),
		      BROADCAST_QKEY);
}

COMPARED(sidr_by_gid)
{
	expect_answer(gid_request(RDMA_PS_UDP), UDP_QKEY);
}

/* A SIDR_REQ has no path, so the child takes the listener's GID, and no port has this one. */
COMPARED(sidr_to_a_wildcard_gid)
{
	struct end listener = listen_on(near_id(RDMA_PS_UDP, IBV_QPT_UD),
					GID("::", RDMA_PS_UDP, PORT));
	struct end client = route(near_id(RDMA_PS_UDP, IBV_QPT_UD), NULL,
				  GID(FAR_GID, RDMA_PS_UDP, PORT));

	send_request(&client);
	SAW(client, UNREACHABLE, SIDR_REJECT);
	EXPECT_NO_EVENT(listener.fd);
}

COMPARED(sidr_in_the_ib_port_space)
{
	expect_answer(gid_request(RDMA_PS_IB), UDP_QKEY);
}

/* Nothing here asks for QP attributes, which would give the ids the default Q_Key. */
static struct pair bare_gid_request(void)
{
	struct pair pair = { .listener = listening(channel(), RDMA_PS_UDP,
						   GID(FAR_GID, RDMA_PS_UDP, PORT), 0) };

	pair.client = connecting(channel(), RDMA_PS_UDP, GID(FAR_GID, RDMA_PS_UDP, PORT));
	pair.server = requested(&pair.listener, NULL);
	return pair;
}

static int accept_with_qkey(struct end *server, uint32_t qkey)
{
	struct ucma_abi_conn_param param = conn_param(server);

	param.reserved = qkey;
	return kcma_accept(server->fd, server->id, server->uid, &param, NULL);
}

COMPARED(sidr_server_chooses_the_qkey)
{
	struct pair pair = bare_gid_request();

	OK(accept_with_qkey(&pair.server, 0x5151));
	EXPECT_EQ(SAW(pair.client, ESTABLISHED, 0).param.ud.qkey, 0x5151);
}

COMPARED(sidr_qkey_conflicts_with_the_clients)
{
	struct pair pair = bare_gid_request();

	EXPECT_EQ(qp_attr(&pair.client, IBV_QPS_INIT).qkey, UDP_QKEY);
	OK(accept_with_qkey(&pair.server, 0x5151));
	SAW(pair.client, ADDR_ERROR, -EINVAL);
}

COMPARED(sidr_qkey_conflicts_with_the_servers)
{
	struct pair pair = bare_gid_request();

	EXPECT_EQ(qp_attr(&pair.server, IBV_QPS_INIT).qkey, UDP_QKEY);
	EXPECT_ERR(accept_with_qkey(&pair.server, 0x5151), EINVAL);
	SAW(pair.client, UNREACHABLE, SIDR_REJECT);
}

COMPARED(sidr_reject)
{
	struct pair pair = udp_request();

	OK(kcma_reject(pair.server.fd, pair.server.id, 0, "busy", 5));
	EXPECT(!strcmp((char *)SAW(pair.client, UNREACHABLE, SIDR_REJECT).param.ud.private_data,
		       "busy"));
}

COMPARED(sidr_nobody_listens)
{
	struct end client = ud_client(RDMA_PS_UDP, FAR4);

	send_request(&client);
	SAW(client, UNREACHABLE, SIDR_UNSUPPORTED);
}

COMPARED(sidr_needs_a_datagram_listener)
{
	struct end listener = listen_on(far_id(RDMA_PS_IB, IBV_QPT_RC), ADDR(FAR4, PORT));
	struct end client = ud_client(RDMA_PS_IB, FAR4);

	send_request(&client);
	SAW(client, UNREACHABLE, SIDR_REJECT);
	EXPECT_NO_EVENT(listener.fd);
}

COMPARED(sidr_request_lost_once)
{
	fabric("drop sidr_req");
	expect_answer(udp_request(), UDP_QKEY);
	EXPECT_EQ(sent("sidr_req"), 2);
}

COMPARED(sidr_request_and_reply_duplicated)
{
	fabric("duplicate sidr_req");
	fabric("duplicate sidr_rep");
	expect_answer(udp_request(), UDP_QKEY);
}

/* The server has forgotten the first request by the time of the second. */
COMPARED(sidr_reply_lost_once)
{
	struct pair pair = udp_request();

	fabric("drop sidr_rep");
	send_reply(&pair);
	pair.server = requested(&pair.listener, NULL);
	expect_answer(pair, UDP_QKEY);
}

COMPARED(sidr_request_always_lost)
{
	struct end client = ud_client(RDMA_PS_UDP, FAR4);

	fabric("drop sidr_req all");
	send_request(&client);
	SAW(client, UNREACHABLE, -ETIMEDOUT);
	EXPECT_EQ(sent("sidr_req"), 16);
}
