// SPDX-License-Identifier: GPL-2.0
/* The SDP port space and its hello. */
#include <kcma/sdp.h>
#include "cmtest.h"

#define VERSION(major) ((major) << 4 | 2)

struct request {
	struct sdp_hello hello;
	u8 rest[92 - sizeof(struct sdp_hello)];
};

static struct endpoint *sdp_id(void)
{
	return ep_create_in(&init_net, RDMA_PS_SDP, IB_QPT_RC, NULL);
}

static struct request *new_request(u8 major)
{
	struct request *request = cmtest_alloc(sizeof(*request));

	memset(request, 0xa5, sizeof(*request));
	request->hello.version = VERSION(major);
	return request;
}

static struct endpoint *routed_to(struct endpoint *listener)
{
	struct endpoint *ep = ep_route(sdp_id(), ep_src(listener));

	OK(ep_create_qp(ep));
	return ep;
}

static struct pair say_hello(void)
{
	struct endpoint *listener = ep_listen(sdp_id()), *client = routed_to(listener);

	OK(rdma_connect(client->id, conn_param(new_request(2), sizeof(struct sdp_hello))));
	return (struct pair){ listener, client, EXPECT_EVENT(listener, CONNECT_REQUEST, 0)->child };
}

static int locked_accept(struct endpoint *ep, struct rdma_conn_param *param)
{
	int err;

	rdma_lock_handler(ep->id);
	err = rdma_accept(ep->id, param);
	rdma_unlock_handler(ep->id);
	return err;
}

static void acknowledge(struct endpoint *server, u8 major)
{
	struct sdp_hello_ack ack = { .version = VERSION(major) };

	OK(ep_create_qp(server));
	OK(locked_accept(server, conn_param(&ack, sizeof(ack))));
}

static void has_its_own_ports_and_service_ids(void)
{
	struct endpoint *sdp = ep_listen_on(sdp_id(), server_addr(7001));

	EXPECT_EQ(be64_to_cpu(rdma_get_service_id(sdp->id, ep_src(sdp))), 0x10000 + 7001);
	EXPECT_EQ(rdma_bind_addr(sdp_id()->id, server_addr(7001)), -EADDRINUSE);
	EXPECT(can_bind(server_addr(7001)));
	EXPECT_EVENT(ep_connect(ep_create(NULL), server_addr(7001)), REJECTED,
		     IB_CM_REJ_INVALID_SERVICE_ID);
}

static void put_address(struct in6_addr *field, struct sockaddr *addr)
{
	rdma_ip2gid(addr, (union ib_gid *)field);
	if (addr->sa_family == AF_INET)
		field->s6_addr32[2] = 0;
}

static void hello_arrives_whole_with_the_addresses_filled_in(void)
{
	struct endpoint *listener = ep_listen(sdp_id()), *client = routed_to(listener);
	struct request *sent = new_request(2), *want = new_request(2);
	struct record *record;

	OK(rdma_connect(client->id, conn_param(sent, sizeof(*sent))));
	OK(memcmp(sent, want, sizeof(*sent)));

	want->hello.ip_version = ep_src(client)->sa_family == AF_INET ? 0x45 : 0x65;
	want->hello.port = htons(port_of(ep_src(client)));
	put_address(&want->hello.src_addr, ep_src(client));
	put_address(&want->hello.dst_addr, ep_dst(client));
	record = EXPECT_EVENT(listener, CONNECT_REQUEST, 0);
	EXPECT_EQ(record->len, sizeof(*want));
	OK(memcmp(record->data, want, sizeof(*want)));

	EXPECT_EQ(record->child->id->ps, RDMA_PS_SDP);
	EXPECT(same_ip(ep_dst(record->child), ep_src(client)));
	EXPECT_EQ(port_of(ep_dst(record->child)), port_of(ep_src(client)));
}

static void hello_must_be_whole_and_of_version_2(void)
{
	struct rdma_cm_id *id = routed_to(ep_listen(sdp_id()))->id;

	EXPECT_EQ(rdma_connect(id, conn_param(NULL, 0)), -EINVAL);
	EXPECT_EQ(rdma_connect(id, conn_param(new_request(2), 63)), -EINVAL);
	EXPECT_EQ(rdma_connect(id, conn_param(new_request(1), 64)), -EINVAL);
	OK(rdma_connect(id, conn_param(new_request(2), 64)));
}

static void reply_waits_for_the_consumer_even_with_a_qp(void)
{
	struct pair pair = say_hello();

	acknowledge(pair.server, 2);
	EXPECT_EQ(EXPECT_EVENT(pair.client, CONNECT_RESPONSE, 0)->data[16], VERSION(2));
	EXPECT_QUIET(pair.server);
	OK(locked_accept(pair.client, NULL));
	EXPECT_EVENT(pair.server, ESTABLISHED, 0);
	EXPECT_EQ(ep_query_qp(pair.client)->qp_state, IB_QPS_RTS);
}

static void reply_of_another_version_is_refused(void)
{
	struct pair pair = say_hello();

	acknowledge(pair.server, 1);
	EXPECT_EVENT(pair.client, CONNECT_ERROR, -EINVAL);
	EXPECT_EVENT(pair.server, REJECTED, IB_CM_REJ_CONSUMER_DEFINED);
}

static const struct cmtest_case cases[] = {
	CASE(has_its_own_ports_and_service_ids, ON_IB_CM | OURS),
	CASE(hello_arrives_whole_with_the_addresses_filled_in, ON_IB_CM | OURS),
	CASE(hello_must_be_whole_and_of_version_2, ON_IB_CM | OURS),
	CASE(reply_waits_for_the_consumer_even_with_a_qp, ON_IB_CM | OURS),
	CASE(reply_of_another_version_is_refused, ON_IB_CM | OURS),
};
CMTEST_GROUP("sdp", cases);

MODULE_DESCRIPTION("Cases for the SDP port space");
MODULE_LICENSE("GPL");
