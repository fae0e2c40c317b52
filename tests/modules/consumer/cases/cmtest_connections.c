// SPDX-License-Identifier: GPL-2.0
/* The exports that make and end a connection, and what they do to its QP. */
#include <rdma/iw_cm.h>
#include "cmtest.h"
#include "topology.h"

static struct endpoint *routed_to(struct endpoint *listener)
{
	struct endpoint *ep = ep_route(ep_create(NULL), ep_src(listener));

	OK(ep_create_qp(ep));
	return ep;
}

static int locked_accept(struct endpoint *ep, struct rdma_conn_param *param,
			 struct rdma_ucm_ece *ece)
{
	int err;

	rdma_lock_handler(ep->id);
	err = ece ? rdma_accept_ece(ep->id, param, ece) : rdma_accept(ep->id, param);
	rdma_unlock_handler(ep->id);
	return err;
}

static void expect_data(struct record *record, const char *text, u8 padded_len)
{
	size_t len = strlen(text);

	EXPECT_EQ(record->len, cmtest_on(ON_IWARP) ? len : padded_len);
	OK(memcmp(record->data, text, len));
	EXPECT(!memchr_inv(record->data + len, 0, record->len - len));
}

static void calls_need_their_state(void)
{
	struct endpoint *ep = ep_create(NULL);

	EXPECT_EQ(rdma_disconnect(ep->id), -EINVAL);
	ep_resolve(ep, server_addr(7001));
	EXPECT_EQ(rdma_connect(ep->id, conn_param(NULL, 0)), -EINVAL);
	EXPECT_EQ(locked_accept(ep, conn_param(NULL, 0), NULL), -EINVAL);
	EXPECT_EQ(rdma_reject(ep->id, NULL, 0, IB_CM_REJ_CONSUMER_DEFINED), -EINVAL);
	EXPECT_EQ(rdma_disconnect(ep->id), -EINVAL);
	EXPECT_EQ(rdma_notify(ep->id, IB_EVENT_COMM_EST), -EINVAL);
	EXPECT(!rdma_iw_cm_id(ep->id));
	OK(rdma_resolve_route(ep->id, 1000));
	EXPECT_EVENT(ep, ROUTE_RESOLVED, 0);
}

static void child_mirrors_the_client(void)
{
	struct pair pair = ep_pair(NULL, NULL);
	struct rdma_cm_id *child = pair.server->id;

	EXPECT(same_ip(ep_src(pair.server), ep_dst(pair.client)));
	EXPECT(same_ip(ep_dst(pair.server), ep_src(pair.client)));
	EXPECT_EQ(port_of(ep_src(pair.server)), port_of(ep_src(pair.listener)));
	EXPECT_EQ(port_of(ep_dst(pair.server)), port_of(ep_src(pair.client)));
	EXPECT(child->device == pair.listener->id->device);
	EXPECT_EQ(child->port_num, pair.listener->id->port_num);
	EXPECT_EQ(child->ps, RDMA_PS_TCP);
	EXPECT_EQ(child->qp_type, IB_QPT_RC);
	EXPECT(child->route.addr.dev_addr.net == &init_net);
	EXPECT(child->route.addr.dev_addr.sgid_attr);
	EXPECT_EQ(!!child->route.path_rec, cmtest_on(ON_IB_CM));
	if (cmtest_on(ON_IWARP))
		EXPECT(rdma_iw_cm_id(child)->device == child->device);
	else
		EXPECT(!rdma_iw_cm_id(child));
}

static void parameters_reach_the_peer_and_the_qps(void)
{
	struct endpoint *listener = ep_listen(ep_create(NULL)), *client = routed_to(listener);
	struct rdma_conn_param request = {
		.private_data = "request", .private_data_len = 7, .responder_resources = 4,
		.initiator_depth = 8, .flow_control = 1, .retry_count = 200, .rnr_retry_count = 3,
	}, reply = {
		.private_data = "reply", .private_data_len = 5, .responder_resources = 8,
		.initiator_depth = 2, .rnr_retry_count = 200,
	};
	struct ib_qp_attr *active, *passive;
	struct rdma_conn_param *got;
	struct endpoint *server;
	struct record *record;

	EXPECT_EQ(ep_query_qp(client)->qp_state, IB_QPS_INIT);
	OK(rdma_set_ack_timeout(client->id, 9));
	OK(rdma_connect_ece(client->id, &request, &(struct rdma_ucm_ece){ 0xff123456, 7 }));
	record = EXPECT_EVENT(listener, CONNECT_REQUEST, 0);
	got = &record->event.param.conn;
	expect_data(record, "request", 56);
	EXPECT(got->responder_resources == 8 && got->initiator_depth == 4 && got->flow_control);
	EXPECT(got->retry_count == 7 && got->rnr_retry_count == 3 && !got->srq);
	EXPECT_EQ(got->qp_num, client->qp->qp_num);
	EXPECT(record->event.ece.vendor_id == 0x123456 && record->event.ece.attr_mod == 7);

	server = record->child;
	OK(rdma_set_min_rnr_timer(server->id, 21));
	OK(ep_create_qp(server));
	OK(locked_accept(server, &reply, &(struct rdma_ucm_ece){ 0x654321, 9 }));
	record = EXPECT_EVENT(client, ESTABLISHED, 0);
	got = &record->event.param.conn;
	expect_data(record, "reply", 196);
	EXPECT(got->responder_resources == 2 && got->initiator_depth == 8);
	EXPECT_EQ(got->rnr_retry_count, 7);
	EXPECT_EQ(got->qp_num, server->qp->qp_num);
	EXPECT(record->event.ece.vendor_id == 0x654321 && record->event.ece.attr_mod == 9);
	record = EXPECT_EVENT(server, ESTABLISHED, 0);
	EXPECT(!record->len && !record->event.param.conn.private_data);

	active = ep_query_qp(client);
	passive = ep_query_qp(server);
	EXPECT(active->qp_state == IB_QPS_RTS && passive->qp_state == IB_QPS_RTS);
	EXPECT_EQ(active->dest_qp_num, server->qp->qp_num);
	EXPECT_EQ(passive->dest_qp_num, client->qp->qp_num);
	EXPECT(active->sq_psn == passive->rq_psn && active->rq_psn == passive->sq_psn);
	EXPECT(passive->max_dest_rd_atomic == 8 && passive->max_rd_atomic == 2);
	EXPECT_EQ(active->timeout, 9);
	EXPECT_EQ(passive->min_rnr_timer, 21);
}

static void iwarp_reports_true_lengths_and_swapped_depths(void)
{
	struct endpoint *listener = ep_listen(ep_create(NULL)), *client = routed_to(listener);
	struct rdma_conn_param *request = conn_param("request", 7), *reply = conn_param("reply", 5);
	struct record *record;

	request->responder_resources = reply->initiator_depth = 4;
	request->initiator_depth = reply->responder_resources = 8;
	OK(rdma_connect_ece(client->id, request, &(struct rdma_ucm_ece){ 1, 1 }));
	record = EXPECT_EVENT(listener, CONNECT_REQUEST, 0);
	expect_data(record, "request", 0);
	EXPECT_EQ(record->event.param.conn.initiator_depth, 4);
	EXPECT_EQ(record->event.param.conn.responder_resources, 8);
	EXPECT_EQ(record->event.ece.vendor_id, 0);

	OK(ep_create_qp(record->child));
	OK(locked_accept(record->child, reply, &(struct rdma_ucm_ece){ 1, 1 }));
	expect_data(EXPECT_EVENT(client, ESTABLISHED, 0), "reply", 0);
	EXPECT_EVENT(record->child, ESTABLISHED, 0);
}

static void iwarp_connects_but_does_not_accept_without_parameters(void)
{
	struct endpoint *listener = ep_listen(ep_create(NULL)), *client = routed_to(listener);
	struct endpoint *server;

	OK(rdma_connect(client->id, NULL));
	server = EXPECT_EVENT(listener, CONNECT_REQUEST, 0)->child;
	OK(ep_create_qp(server));
	EXPECT_EQ(locked_accept(server, NULL, NULL), -EINVAL);
	EXPECT_EVENT(client, REJECTED, REFUSED);
}

static void failed_connect_can_be_retried(void)
{
	struct endpoint *listener = ep_listen(ep_create(NULL)), *client = routed_to(listener);
	struct rdma_conn_param *bad = conn_param(cmtest_alloc(255), 57);

	if (cmtest_on(ON_IWARP)) {
		bad->initiator_depth = 255;
		EXPECT_EQ(rdma_connect(client->id, bad), -ENOMEM);
	} else {
		EXPECT_EQ(rdma_connect(client->id, bad), -EINVAL);
		bad->private_data_len = 255;
		EXPECT_EQ(rdma_connect(client->id, bad), -EINVAL);
	}
	OK(rdma_connect(client->id, conn_param(NULL, 0)));
	EXPECT_EQ(rdma_connect(client->id, conn_param(NULL, 0)), -EINVAL);
	EXPECT_EVENT(listener, CONNECT_REQUEST, 0);
}

static void failed_accept_rejects_and_breaks_the_qp(void)
{
	struct pair pair = ep_request(ep_listen(ep_create(NULL)), ep_create(NULL));

	OK(ep_create_qp(pair.server));
	EXPECT_EQ(locked_accept(pair.server, conn_param(cmtest_alloc(197), 197), NULL), -EINVAL);
	EXPECT_EQ(ep_query_qp(pair.server)->qp_state, IB_QPS_ERR);
	EXPECT_EVENT(pair.client, REJECTED, IB_CM_REJ_CONSUMER_DEFINED);
	EXPECT_EQ(ep_query_qp(pair.client)->qp_state, IB_QPS_ERR);
	EXPECT_EQ(rdma_connect(pair.client->id, conn_param(NULL, 0)), -EINVAL);
}

static void reject_carries_reason_and_data_and_spares_the_qp(void)
{
	struct pair pair = ep_request(ep_listen(ep_create(NULL)), ep_create(NULL));
	struct record *record;
	u8 reason = IB_CM_REJ_VENDOR_OPTION_NOT_SUPPORTED, len = 1;

	OK(ep_create_qp(pair.server));
	OK(rdma_reject(pair.server->id, "no", 2, reason));
	record = EXPECT_EVENT(pair.client, REJECTED, cmtest_on(ON_IWARP) ? REFUSED : reason);
	expect_data(record, "no", 148);
	if (cmtest_on(ON_IB_CM))
		EXPECT_EQ(ep_query_qp(pair.server)->qp_state, IB_QPS_INIT);

	EXPECT(!rdma_consumer_reject_data(pair.client->id, &record->event, &len));
	EXPECT_EQ(len, 0);
	record->event.status = cmtest_on(ON_IWARP) ? -ECONNREFUSED : IB_CM_REJ_CONSUMER_DEFINED;
	EXPECT(rdma_consumer_reject_data(pair.client->id, &record->event, &len) == record->data);
	EXPECT_EQ(len, record->len);
	OK(strcmp(rdma_reject_msg(pair.client->id, record->event.status),
		  cmtest_on(ON_IWARP) ? "refused by remote application" : "consumer defined"));
}

static void client_without_a_qp_confirms_the_reply(void)
{
	struct endpoint *listener = ep_listen(ep_create(NULL));
	struct endpoint *client = ep_route(ep_create(NULL), ep_src(listener)), *server;
	struct rdma_conn_param *request = conn_param(NULL, 0);
	struct ib_qp_attr attr = { .qp_state = IB_QPS_RTR };
	struct record *record;
	int mask;

	request->qp_num = 0xabcde;
	request->srq = 1;
	OK(rdma_connect(client->id, request));
	record = EXPECT_EVENT(listener, CONNECT_REQUEST, 0);
	EXPECT(record->event.param.conn.qp_num == 0xabcde && record->event.param.conn.srq);
	server = record->child;
	OK(ep_accept(server));
	EXPECT_EVENT(client, CONNECT_RESPONSE, 0);
	EXPECT_QUIET(server);

	OK(rdma_init_qp_attr(client->id, &attr, &mask));
	EXPECT(mask & IB_QP_DEST_QPN);
	EXPECT_EQ(attr.dest_qp_num, server->qp->qp_num);
	OK(locked_accept(client, NULL, NULL));
	EXPECT_EVENT(server, ESTABLISHED, 0);
	EXPECT_QUIET(client);
}

static void qp_attributes_before_a_connection(void)
{
	struct endpoint *ep = ep_bind(ep_create(NULL), server_addr(0));
	struct ib_qp_attr attr = { .qp_state = IB_QPS_INIT, .qp_access_flags = ~0 };
	int mask, common = IB_QP_STATE | IB_QP_PORT | IB_QP_ACCESS_FLAGS;

	OK(rdma_init_qp_attr(ep->id, &attr, &mask));
	EXPECT_EQ(mask, cmtest_on(ON_IWARP) ? common : common | IB_QP_PKEY_INDEX);
	EXPECT_EQ(attr.qp_access_flags, 0);
	EXPECT_EQ(attr.port_num, ep->id->port_num);
}

static void qp_must_be_on_the_device_of_the_id(void)
{
	struct endpoint *ep = ep_bind(ep_create(NULL), ip_addr(LEFT, 0));
	struct endpoint *other = ep_bind(ep_create(NULL), ip_addr(RIGHT, 0));

	OK(ep_create_qp(other));
	EXPECT_EQ(rdma_create_qp(ep->id, other->pd, &(struct ib_qp_init_attr){}), -EINVAL);
	EXPECT(!ep->id->qp);
	ep_destroy_qp(other);
	EXPECT(!other->id->qp);
	OK(ep_create_qp(other));
}

static void peer_is_not_answered_until_the_consumer_disconnects(void)
{
	struct pair pair = ep_pair(NULL, NULL);

	OK(rdma_disconnect(pair.client->id));
	EXPECT_EQ(ep_query_qp(pair.client)->qp_state, IB_QPS_ERR);
	EXPECT_EVENT(pair.server, DISCONNECTED, 0);
	EXPECT_QUIET(pair.client);
	EXPECT_EQ(ep_query_qp(pair.server)->qp_state, IB_QPS_RTS);

	OK(rdma_disconnect(pair.server->id));
	EXPECT_EQ(ep_query_qp(pair.server)->qp_state, IB_QPS_ERR);
	EXPECT_EVENT(pair.client, DISCONNECTED, 0);
}

static void destroy_sends_what_is_due(void)
{
	struct endpoint *listener = ep_listen(ep_create(NULL));
	struct pair pair = ep_request(listener, ep_create(NULL));

	ep_destroy(pair.server);
	EXPECT_EVENT(pair.client, REJECTED, REFUSED);

	if (cmtest_on(ON_IB_CM)) {
		pair = ep_request(listener, ep_create(NULL));
		ep_destroy(pair.client);
		EXPECT_EVENT(pair.server, REJECTED, IB_CM_REJ_TIMEOUT);
	}

	pair = ep_request(listener, ep_create(NULL));
	ep_establish(pair);
	ep_destroy_id(pair.client);
	EXPECT_EVENT(pair.server, DISCONNECTED, 0);
}

static void children_outlive_their_listener_and_hold_no_port(void)
{
	struct pair pair = ep_request(ep_listen(ep_create(NULL)), ep_create(NULL));

	ep_destroy(pair.listener);
	EXPECT(can_bind(ep_src(pair.server)));
	ep_establish(pair);
}

static const struct cmtest_case cases[] = {
	CASE(calls_need_their_state, ON_ALL),
	CASE(child_mirrors_the_client, ON_ALL),
	CASE(parameters_reach_the_peer_and_the_qps, ON_IB_CM),
	CASE(iwarp_reports_true_lengths_and_swapped_depths, ON_IWARP),
	CASE(iwarp_connects_but_does_not_accept_without_parameters, ON_IWARP),
	CASE(failed_connect_can_be_retried, ON_ALL),
	CASE(failed_accept_rejects_and_breaks_the_qp, ON_IB_CM),
	CASE(reject_carries_reason_and_data_and_spares_the_qp, ON_ALL),
	CASE(client_without_a_qp_confirms_the_reply, ON_IB_CM),
	CASE(qp_attributes_before_a_connection, ON_ALL),
	CASE(qp_must_be_on_the_device_of_the_id, ON_SOFT),
	CASE(peer_is_not_answered_until_the_consumer_disconnects, ON_IB_CM),
	CASE(destroy_sends_what_is_due, ON_ALL),
	CASE(children_outlive_their_listener_and_hold_no_port, ON_ALL),
};
CMTEST_GROUP("connections", cases);

MODULE_DESCRIPTION("Cases for connecting, accepting and disconnecting");
MODULE_LICENSE("GPL");
