// SPDX-License-Identifier: GPL-2.0
/* Drivers that fail or take their time. The cases replace a method of the server address's device. */
#include <rdma/ib_sa.h>
#include "../consumer/cmtest.h"

static typeof_member(struct ib_device, ops) real;
static struct endpoint *watched;

static void restore_methods(void *device)
{
	((struct ib_device *)device)->ops = real;
}

/* @ep's device, whose methods are restored when the case ends. */
static struct ib_device *borrow_device(struct endpoint *ep)
{
	watched = ep;
	real = ep->id->device->ops;
	cmtest_defer(restore_methods, ep->id->device);
	return ep->id->device;
}

static int fail_create_ah(struct ib_ah *ah, struct rdma_ah_init_attr *attr, struct ib_udata *udata)
{
	return -EIO;
}

static void a_disconnect_that_cannot_be_sent_still_ends(void)
{
	struct pair pair = ep_pair(NULL, NULL);
	struct ib_device *device = borrow_device(pair.client);

	device->ops.create_ah = fail_create_ah;
	OK(rdma_disconnect(pair.client->id));
	device->ops.create_ah = real.create_ah;
	if (cmtest_stock()) {
		ssleep(10);
		EXPECT(!ep_has_event(pair.client));
	} else {
		EXPECT_EVENT(pair.client, DISCONNECTED, -ETIMEDOUT);
		EXPECT_EVENT(pair.client, TIMEWAIT_EXIT, 0);
	}
}

static void a_datagram_reply_without_a_usable_path_is_an_error(void)
{
	struct pair pair = ep_request(ep_listen(ep_create_ud(NULL)), ep_create_ud(NULL));
	struct sa_path_rec *path = pair.client->id->route.path_rec;

	/* ib_core will look the route up again, from an IPv4 address to an IPv6 one. */
	path->roce.route_resolved = false;
	path->dgid.raw[0] = 0x20;
	OK(ep_accept(pair.server));
	if (cmtest_stock())
		EXPECT_EVENT(pair.client, ESTABLISHED, 0);
	else
		EXPECT_EVENT(pair.client, CONNECT_ERROR, -EINVAL);
}

static int modify_qp_slowly(struct ib_qp *qp, struct ib_qp_attr *attr, int mask,
			    struct ib_udata *udata)
{
	if (qp == watched->qp && attr->qp_state == IB_QPS_RTR)
		ep_pause(watched, NULL);
	return real.modify_qp(qp, attr, mask, udata);
}

static int accept(void *ep)
{
	return ep_accept(ep);
}

static int query_qp_attributes(void *ep)
{
	struct ib_qp_attr attr = { .qp_state = IB_QPS_INIT };
	int mask;

	return rdma_init_qp_attr(((struct endpoint *)ep)->id, &attr, &mask);
}

static int reject(void *ep)
{
	return rdma_reject(((struct endpoint *)ep)->id, NULL, 0, IB_CM_REJ_CONSUMER_DEFINED);
}

static void reject_and_init_qp_attr_wait_for_a_call_in_progress(void)
{
	struct pair pair = ep_request(ep_listen(ep_create(NULL)), ep_create(NULL));
	struct job *query, *refusal;

	borrow_device(pair.server)->ops.modify_qp = modify_qp_slowly;
	job_start(accept, pair.server);
	ep_await_pause(pair.server);
	/* The query must be first in line: a rejected id has no attributes. */
	query = job_start(query_qp_attributes, pair.server);
	AWAIT(cmtest_stock() ? job_done(query) : job_blocked(query));
	refusal = job_start(reject, pair.server);
	AWAIT(cmtest_stock() ? job_done(refusal) : job_blocked(refusal));
	ep_resume(pair.server);
	OK(job_wait(query));
	/* Whether the reject or the peer's confirmation comes first is open. */
	AWAIT(job_done(refusal));
}

static struct ib_qp *qp_during_destroy;

static int note_the_ids_qp(struct ib_qp *qp, struct ib_udata *udata)
{
	qp_during_destroy = watched->id->qp;
	return real.destroy_qp(qp, udata);
}

/* An adapter can raise the QP's last events from here, and a handler may look at id->qp. */
static void the_id_has_its_qp_until_the_driver_has_destroyed_it(void)
{
	struct endpoint *ep = ep_bind(ep_create(NULL), server_addr(0));
	struct ib_qp *qp;

	OK(ep_create_qp(ep));
	qp = ep->qp;
	borrow_device(ep)->ops.destroy_qp = note_the_ids_qp;
	ep_destroy_qp(ep);
	EXPECT(qp_during_destroy == qp && !ep->id->qp);
}

static const struct cmtest_case cases[] = {
	CASE(a_disconnect_that_cannot_be_sent_still_ends, ON_IB_CM),
	CASE(a_datagram_reply_without_a_usable_path_is_an_error, ON_ROCE),
	CASE(reject_and_init_qp_attr_wait_for_a_call_in_progress, ON_IB_CM),
	CASE(the_id_has_its_qp_until_the_driver_has_destroyed_it, ON_IB_CM),
};
CMTEST_GROUP("drivers", cases);

MODULE_DESCRIPTION("Cases for drivers that fail or take their time");
MODULE_LICENSE("GPL");
