// SPDX-License-Identifier: GPL-2.0
/* Lost and repeated messages, a stale connection, and a device that goes away. */
#include <linux/netdevice.h>
#include <linux/rtnetlink.h>
#include "subnet.h"

static void survive(const char *fault, const char *kind)
{
	struct endpoint *listener = far_listener(FAR4), *client = routed_to(FAR4);

	fabric("%s %s", fault, kind);
	whole_connection(listener, client);
	ssleep(10);
	EXPECT(!ep_has_event(listener) && !ep_has_event(client));
	EXPECT(!ep_has_event(listener->last_child));
	EXPECT(vhca_count(kind) > !strcmp(fault, "drop"));
}

#define SURVIVES(kind)							\
	SUBNET_CASE(kind##_lost) { survive("drop", #kind); }		\
	SUBNET_CASE(kind##_duplicated) { survive("duplicate", #kind); }

SURVIVES(req)
SURVIVES(rep)
SURVIVES(rtu)
SURVIVES(dreq)

SUBNET_CASE(drep_duplicated)
{
	survive("duplicate", "drep");
}

/* The DREQ is repeated after time-wait, when ib_cm answers only for an id that is gone. */
SUBNET_CASE(drep_lost)
{
	struct pair pair = establish(request(far_listener(FAR4), routed_to(FAR4)));

	fabric("drop drep");
	OK(rdma_disconnect(pair.client->id));
	SAW(pair.server, DISCONNECTED, 0);
	ep_destroy(pair.server);
	SAW(pair.client, DISCONNECTED, 0);
	EXPECT_EQ(vhca_count("drep"), 2);
}

/* The client's host restarts without a word, and uses the same QP number again. */
SUBNET_CASE(stale_connection)
{
	struct pair old = establish(request(far_listener(FAR4), routed_to(FAR4)));
	struct rdma_conn_param param = { .qp_num = old.client->qp->qp_num };
	struct endpoint *client = routed_to(FAR4);

	fabric("drop dreq");
	ep_destroy(old.client);
	OK(rdma_connect(client->id, &param));
	SAW(client, REJECTED, IB_CM_REJ_STALE_CONN);
	SAW(old.server, DISCONNECTED, 0);
	EXPECT(!ep_has_event(old.listener));
}

static int let_go(struct endpoint *ep, struct rdma_cm_event *event)
{
	if (event->event != RDMA_CM_EVENT_DEVICE_REMOVAL)
		return 0;
	ep_destroy_qp(ep);
	ep_free_verbs(ep);
	return 1;
}

static struct endpoint *on_spare(u16 port)
{
	struct endpoint *ep = ep_create(let_go);

	fabric("plug 2");
	OK(rdma_bind_addr(ep->id, TCP_GID(SPARE_LID, port)));
	return ep;
}

static struct endpoint *spare_client(void)
{
	return route(on_spare(0), NULL, TCP_GID(FAR_LID, PORT));
}

static struct pair request_from_spare(void)
{
	return request(ep_listen_on(ep_create(NULL), TCP_GID(FAR_LID, PORT)), spare_client());
}

static struct pair request_to_spare(void)
{
	struct endpoint *listener = on_spare(PORT);

	OK(rdma_listen(listener->id, 1));
	return request(listener, route(ep_create(NULL), TCP_GID(NEAR_LID, 0),
				       TCP_GID(SPARE_LID, PORT)));
}

static int remove_spare(void *unused)
{
	return vhca_command("unplug 2");
}

static void unplug_under(struct endpoint *ep)
{
	OK(job_wait(job_start(remove_spare, NULL)));
	SAW(ep, DEVICE_REMOVAL, 0);
	fabric("release");
	settle();
	EXPECT(!ep_has_event(ep));
}

SUBNET_CASE(unplug_bound)
{
	unplug_under(on_spare(0));
}

SUBNET_CASE(unplug_address_resolved)
{
	unplug_under(resolve(on_spare(0), NULL, TCP_GID(FAR_LID, PORT)));
}

static struct endpoint *spare_querying(void)
{
	struct endpoint *client = resolve(on_spare(0), NULL, TCP_GID(FAR_LID, PORT));

	fabric("hold sa_reply all");
	OK(rdma_resolve_route(client->id, 100000));
	AWAIT(vhca_count("sa_reply"));
	return client;
}

SUBNET_CASE(unplug_during_a_path_query)
{
	unplug_under(spare_querying());
}

/* The answer arrives between DEVICE_REMOVAL and the destroy that the removal waits for. */
SUBNET_CASE(unplug_waits_for_the_consumer)
{
	struct endpoint *client = spare_querying();
	struct job *removal;

	client->hook = NULL;
	removal = job_start(remove_spare, NULL);
	SAW(client, DEVICE_REMOVAL, 0);
	fabric("release");
	settle();
	EXPECT(!ep_has_event(client) && !job_done(removal));
	ep_destroy(client);
	OK(job_wait(removal));
}

SUBNET_CASE(unplug_route_resolved)
{
	unplug_under(spare_client());
}

SUBNET_CASE(unplug_request_sent)
{
	unplug_under(request_from_spare().client);
	EXPECT_EQ(vhca_count("rej"), 1);
}

SUBNET_CASE(unplug_listener_and_request_received)
{
	struct pair pair = request_to_spare();

	unplug_under(pair.server);
	SAW(pair.listener, DEVICE_REMOVAL, 0);
	SAW(pair.client, REJECTED, IB_CM_REJ_CONSUMER_DEFINED);
}

SUBNET_CASE(unplug_reply_sent)
{
	struct pair pair = request_to_spare();

	fabric("drop rtu");
	send_reply(pair.server);
	SAW(pair.client, ESTABLISHED, 0);
	unplug_under(pair.server);
	SAW(pair.client, REJECTED, IB_CM_REJ_CONSUMER_DEFINED);
}

SUBNET_CASE(unplug_established)
{
	struct pair pair = establish(request_from_spare());

	unplug_under(pair.client);
	SAW(pair.server, DISCONNECTED, 0);
}

static struct pair half_disconnected(struct pair pair)
{
	OK(rdma_disconnect(establish(pair).client->id));
	SAW(pair.server, DISCONNECTED, 0);
	return pair;
}

SUBNET_CASE(unplug_dreq_sent)
{
	unplug_under(half_disconnected(request_from_spare()).client);
}

SUBNET_CASE(unplug_dreq_received)
{
	struct pair pair = half_disconnected(request_to_spare());

	unplug_under(pair.server);
	SAW(pair.client, DISCONNECTED, 0);
}

SUBNET_CASE(unplug_joined)
{
	struct endpoint *ep = ep_create_ud(let_go);
	int err;

	/* A join needs IPoIB's broadcast group. The interface gives itself a link-local address. */
	fabric("plug 2");
	rtnl_lock();
	err = dev_open(__dev_get_by_name(&init_net, "ib0"), NULL);
	rtnl_unlock();
	OK(err);
	ssleep(5);
	OK(rdma_bind_addr(ep->id, ip_addr("fe80::200:0:0:31%ib0", 0)));
	OK(rdma_join_multicast(ep->id, ip_addr("239.1.2.3", 0), BIT(FULLMEMBER_JOIN), ep));
	SAW(ep, MULTICAST_JOIN, 0);
	unplug_under(ep);
	EXPECT(vhca_count("leave"));
}

static const struct cmtest_case cases[] = {
	CASE(req_lost, ON_IB),
	CASE(req_duplicated, ON_IB),
	CASE(rep_lost, ON_IB),
	CASE(rep_duplicated, ON_IB),
	CASE(rtu_lost, ON_IB),
	CASE(rtu_duplicated, ON_IB),
	CASE(dreq_lost, ON_IB),
	CASE(dreq_duplicated, ON_IB),
	CASE(drep_lost, ON_IB),
	CASE(drep_duplicated, ON_IB),
	CASE(stale_connection, ON_IB),
	CASE(unplug_bound, ON_IB),
	CASE(unplug_address_resolved, ON_IB),
	CASE(unplug_during_a_path_query, ON_IB),
	CASE(unplug_waits_for_the_consumer, ON_IB),
	CASE(unplug_route_resolved, ON_IB),
	CASE(unplug_request_sent, ON_IB),
	CASE(unplug_listener_and_request_received, ON_IB),
	CASE(unplug_reply_sent, ON_IB),
	CASE(unplug_established, ON_IB),
	CASE(unplug_dreq_sent, ON_IB),
	CASE(unplug_dreq_received, ON_IB),
	CASE(unplug_joined, ON_IB),
};

GROUP(fault_cases, "ib_faults", cases);
