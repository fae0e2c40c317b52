// SPDX-License-Identifier: GPL-2.0
/* Datagram ids: service resolution and multicast. */
#include <rdma/rdma_cm_ib.h>
#include "cmtest.h"

#define GROUP "233.252.0.1"
#define FULL_MEMBER BIT(FULLMEMBER_JOIN)

static struct pair sidr_request(void)
{
	return ep_request(ep_listen(ep_create_ud(NULL)), ep_create_ud(NULL));
}

static void datagram_qp_is_ready_at_once(void)
{
	struct endpoint *ep = ep_bind(ep_create_ud(NULL), server_addr(0));
	struct ib_qp_attr *attr;

	OK(ep_create_qp(ep));
	attr = ep_query_qp(ep);
	EXPECT_EQ(attr->qp_state, IB_QPS_RTS);
	EXPECT_EQ(attr->qkey, RDMA_UDP_QKEY);
	EXPECT_EQ(attr->sq_psn, 0);
}

static void accept_tells_the_client_where_to_send(void)
{
	struct pair pair = sidr_request();
	struct record *record;
	union ib_gid dgid;

	EXPECT_EQ(pair.server->id->qp_type, IB_QPT_UD);
	OK(ep_accept(pair.server));
	record = EXPECT_EVENT(pair.client, ESTABLISHED, 0);
	EXPECT_EQ(record->len, 136);
	EXPECT_EQ(record->event.param.ud.qp_num, pair.server->qp->qp_num);
	EXPECT_EQ(record->event.param.ud.qkey, RDMA_UDP_QKEY);
	if (cmtest_on(ON_ROCE)) {
		rdma_read_gids(pair.client->id, NULL, &dgid);
		OK(memcmp(&record->event.param.ud.ah_attr.grh.dgid, &dgid, sizeof(dgid)));
	}
	EXPECT_QUIET(pair.server);
}

static void reject_makes_the_service_unreachable(void)
{
	struct pair pair = sidr_request();

	OK(rdma_reject(pair.server->id, "no", 2, IB_CM_REJ_CONSUMER_DEFINED));
	OK(memcmp(EXPECT_EVENT(pair.client, UNREACHABLE, IB_SIDR_REJECT)->data, "no", 2));
}

static void conflicting_qkey_is_an_address_error(void)
{
	struct pair pair = sidr_request();
	struct rdma_conn_param reply = { .qp_num = 5, .qkey = 0x4242 };

	rdma_lock_handler(pair.server->id);
	OK(rdma_accept(pair.server->id, &reply));
	rdma_unlock_handler(pair.server->id);
	EXPECT_EVENT(pair.client, ADDR_ERROR, -EINVAL);
}

static void join_reports_the_group(void)
{
	struct endpoint *ep = ep_bind(ep_create_ud(NULL), server_addr(0));
	struct rdma_ud_param *ud;
	union ib_gid mgid;

	OK(rdma_join_multicast(ep->id, ip_addr(GROUP, 0), FULL_MEMBER, &mgid));
	ud = &EXPECT_EVENT(ep, MULTICAST_JOIN, 0)->event.param.ud;
	EXPECT(ud->private_data == &mgid && !ud->private_data_len);
	EXPECT_EQ(ud->qp_num, 0xffffff);
	EXPECT_EQ(ud->qkey, RDMA_UDP_QKEY);
	rdma_ip2gid(ip_addr(GROUP, 0), &mgid);
	OK(memcmp(&ud->ah_attr.grh.dgid, &mgid, sizeof(mgid)));
	EXPECT_EQ(ud->ah_attr.grh.hop_limit, 64);
	rdma_leave_multicast(ep->id, ip_addr("233.252.0.99", 0));
	rdma_leave_multicast(ep->id, ip_addr(GROUP, 0));
}

static int join(struct endpoint *ep, const char *group)
{
	return rdma_join_multicast(ep->id, ip_addr(group, 0), FULL_MEMBER, NULL);
}

static void join_needs_a_bound_datagram_id_without_a_qp(void)
{
	struct endpoint *ep = ep_create_ud(NULL);

	EXPECT_EQ(join(ep, GROUP), -EINVAL);
	EXPECT_EQ(join(ep_bind(ep_create_ud(NULL), ip_addr("0.0.0.0", 0)), GROUP), -EINVAL);
	EXPECT_EQ(join(ep_bind(ep_create(NULL), server_addr(0)), GROUP), -EINVAL);
	ep_bind(ep, server_addr(0));
	if (cmtest_on(ON_IWARP)) {
		EXPECT_EQ(join(ep, GROUP), -ENOSYS);
		return;
	}
	if (cmtest_on(ON_ROCE)) {
		EXPECT_EQ(join(ep, "0.0.0.0"), -EINVAL);
		EXPECT_EQ(join(ep, "ff0e::db8:0:1"), -ENOTSUPP);
	}
	/* Stock also warns. */
	if (!cmtest_stock()) {
		OK(ep_create_qp(ep));
		EXPECT_EQ(join(ep, GROUP), -EINVAL);
	}
}

static void no_event_follows_a_leave(void)
{
	struct endpoint *ep = ep_bind(ep_create_ud(NULL), server_addr(0));
	int joins;

	for (int i = 0; i < 20; i++) {
		OK(join(ep, GROUP));
		rdma_leave_multicast(ep->id, ip_addr(GROUP, 0));
	}
	joins = SEEN(ep, MULTICAST_JOIN);
	msleep(30);
	EXPECT_EQ(SEEN(ep, MULTICAST_JOIN), joins);
}

static const struct cmtest_case cases[] = {
	CASE(datagram_qp_is_ready_at_once, ON_IB_CM),
	CASE(accept_tells_the_client_where_to_send, ON_IB_CM),
	CASE(reject_makes_the_service_unreachable, ON_IB_CM),
	CASE(conflicting_qkey_is_an_address_error, ON_IB_CM),
	CASE(join_reports_the_group, ON_ROCE),
	CASE(join_needs_a_bound_datagram_id_without_a_qp, ON_ALL),
	CASE(no_event_follows_a_leave, ON_IB_CM),
};
CMTEST_GROUP("datagrams", cases);

MODULE_DESCRIPTION("Cases for service resolution and multicast");
MODULE_LICENSE("GPL");
