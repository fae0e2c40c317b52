// SPDX-License-Identifier: GPL-2.0
/* The steps of a connection, each written to the transcript. */
#include <arpa/inet.h>
#include <fcntl.h>
#include <sched.h>
#include "subnet.h"

/* Byte 0 is not the consumer's with AF_IB. */
static const char request_data[] = "\0request", reply_data[] = "reply";

struct end near_id(enum rdma_port_space ps, enum ibv_qp_type type)
{
	static uint64_t last_uid;
	struct end end = { .fd = channel(), .uid = ++last_uid };

	OK(kcma_create_id(end.fd, end.uid, ps, type, &end.id));
	return end;
}

struct end far_id(enum rdma_port_space ps, enum ibv_qp_type type)
{
	int home = OK(SYS(open("/proc/self/ns/net", O_RDONLY)));
	int far = OK(SYS(open("/run/netns/far", O_RDONLY)));
	struct end end;

	OK(SYS(setns(far, CLONE_NEWNET)));
	end = near_id(ps, type);
	OK(SYS(setns(home, CLONE_NEWNET)));
	close(home);
	close(far);
	return end;
}

struct end near_rc(void)
{
	return near_id(RDMA_PS_TCP, IBV_QPT_RC);
}

struct end far_rc(void)
{
	return far_id(RDMA_PS_TCP, IBV_QPT_RC);
}

struct end with_tos(uint8_t tos)
{
	struct end end = near_rc();

	OK(kcma_set_option(end.fd, end.id, RDMA_OPTION_ID, RDMA_OPTION_ID_TOS, &tos, sizeof(tos)));
	return end;
}

union address in_partition(const char *gid, uint16_t port, uint16_t pkey)
{
	union address addr = ib_address(gid, RDMA_PS_TCP, port);

	addr.ib.sib_pkey = htobe16(pkey);
	return addr;
}

struct end listen_on(struct end end, const struct sockaddr *addr)
{
	OK(kcma_bind(end.fd, end.id, addr));
	OK(kcma_listen(end.fd, end.id, 0));
	note_id("listener", &end);
	return end;
}

struct end resolve(struct end end, const struct sockaddr *src, const struct sockaddr *dst)
{
	OK(kcma_resolve_addr(end.fd, end.id, src, dst, RESOLVE_MS));
	SAW(end, ADDR_RESOLVED, 0);
	note_id("resolved", &end);
	return end;
}

struct end find_route(struct end end)
{
	OK(kcma_resolve_route(end.fd, end.id, RESOLVE_MS));
	SAW(end, ROUTE_RESOLVED, 0);
	note_id("routed", &end);
	return end;
}

struct end route(struct end end, const struct sockaddr *src, const struct sockaddr *dst)
{
	return find_route(resolve(end, src, dst));
}

/* No two of the numbers are alike, so none can stand in for another. */
static struct ucma_abi_conn_param param_with(struct end *end, const char *data, size_t size)
{
	struct ucma_abi_conn_param param = conn_param(end);

	memcpy(param.private_data, data, size);
	param.private_data_len = size;
	param.responder_resources = data == request_data ? 4 : 2;
	param.initiator_depth = data == request_data ? 3 : 1;
	param.flow_control = 1;
	param.retry_count = 5;
	param.rnr_retry_count = data == request_data ? 6 : 9;
	return param;
}

void send_request(struct end *client)
{
	struct ucma_abi_conn_param param = param_with(client, request_data, sizeof(request_data));

	OK(kcma_connect(client->fd, client->id, &param, &(struct ucma_abi_ece){ 0x123456, 0x78 }));
}

struct pair request(struct end listener, struct end client)
{
	struct pair pair = { .listener = listener, .client = client };
	struct ucma_abi_event_resp event;

	send_request(&client);
	pair.server = requested(&listener, &event);
	note_event(event);
	EXPECT(memmem(&event.param, sizeof(event.param), request_data, sizeof(request_data)));
	note_id("child", &pair.server);
	return pair;
}

void send_reply(struct pair *pair)
{
	struct end *server = &pair->server;
	struct ucma_abi_conn_param param = param_with(server, reply_data, sizeof(reply_data));

	OK(kcma_accept(server->fd, server->id, server->uid, &param,
		       &(struct ucma_abi_ece){ 0x654321, 0x87 }));
}

void complete(struct pair *pair)
{
	struct ucma_abi_event_resp response;

	send_reply(pair);
	response = SAW(pair->client, CONNECT_RESPONSE, 0);
	EXPECT(!memcmp(response.param.conn.private_data, reply_data, sizeof(reply_data)));
	OK(kcma_accept(pair->client.fd, pair->client.id, 0, NULL, NULL));
	SAW(pair->server, ESTABLISHED, 0);
}

void disconnect(struct pair *pair)
{
	OK(kcma_disconnect(pair->client.fd, pair->client.id));
	SAW(pair->server, DISCONNECTED, 0);
	OK(kcma_disconnect(pair->server.fd, pair->server.id));
	SAW(pair->client, DISCONNECTED, 0);
	SAW(pair->server, TIMEWAIT_EXIT, 0);
	SAW(pair->client, TIMEWAIT_EXIT, 0);
	EXPECT(!event_within(pair->client.fd, 0) && !event_within(pair->server.fd, 0));
}

struct pair whole_connection(struct end listener, struct end client)
{
	struct pair pair = request(listener, client);

	complete(&pair);
	note_id("client", &client);
	note_id("server", &pair.server);
	EXPECT_EQ(qp_attr(&client, IBV_QPS_RTR).rq_psn, qp_attr(&pair.server, IBV_QPS_RTS).sq_psn);
	EXPECT_EQ(qp_attr(&client, IBV_QPS_RTS).sq_psn, qp_attr(&pair.server, IBV_QPS_RTR).rq_psn);
	disconnect(&pair);
	return pair;
}

struct end far_listener(void)
{
	return listen_on(far_rc(), ADDR(FAR4, PORT));
}

struct end routed_to_far(void)
{
	return route(near_rc(), NULL, ADDR(FAR4, PORT));
}

struct ibv_path_record path_of(const struct end *end)
{
	struct {
		uint32_t count, reserved;
		/* Stock 6.18 leaves out a path that only just fits. */
		struct ibv_path_data first, spare;
	} reply;

	OK(kcma_query(end->fd, end->id, UCMA_QUERY_PATH, &reply, sizeof(reply)));
	EXPECT_EQ(reply.count, 1);
	return reply.first.path;
}

struct ib_uverbs_qp_attr qp_attr(const struct end *end, enum ibv_qp_state state)
{
	struct ib_uverbs_qp_attr attr;

	OK(kcma_init_qp_attr(end->fd, end->id, state, &attr));
	return attr;
}

struct ibv_path_data path_between(const char *sgid, const char *dgid, uint32_t flags)
{
	struct ibv_path_data data = { .flags = flags };
	struct ibv_path_record *path = &data.path;
	const uint8_t exactly = 2 << 6;

	EXPECT(inet_pton(AF_INET6, sgid, &path->sgid) && inet_pton(AF_INET6, dgid, &path->dgid));
	path->slid = htobe16(path->sgid.raw[15]);
	path->dlid = htobe16(path->dgid.raw[15]);
	path->reversible_numpath = IBV_PATH_RECORD_REVERSIBLE;
	path->pkey = 0xffff;
	path->mtu = exactly | IBV_MTU_2048;
	path->rate = exactly | IBV_RATE_10_GBPS;
	path->packetlifetime = exactly | 14;
	return data;
}

bool gid_is(const void *gid, const char *text)
{
	struct in6_addr want;

	EXPECT(inet_pton(AF_INET6, text, &want));
	return !memcmp(gid, &want, sizeof(want));
}
