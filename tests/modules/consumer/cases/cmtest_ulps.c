// SPDX-License-Identifier: GPL-2.0
/* What the kernel's own consumers rely on, though no header promises it. */
#include <rdma/iw_cm.h>
#include "cmtest.h"
#include "topology.h"

static DEFINE_MUTEX(state_mutex);

static int take_state_mutex(struct endpoint *ep, struct rdma_cm_event *event)
{
	complete(&ep->paused);
	mutex_lock(&state_mutex);
	mutex_unlock(&state_mutex);
	return 0;
}

static void iser_calls_under_the_mutex_that_its_handler_takes(void)
{
	struct endpoint *ep = ep_create(take_state_mutex);
	struct pair pair = ep_pair(NULL, NULL);
	int resolved, first, second;

	mutex_lock(&state_mutex);
	resolved = rdma_resolve_addr(ep->id, client_addr(), server_addr(7001), 1000);
	mutex_unlock(&state_mutex);
	OK(resolved);
	EXPECT_EVENT(ep, ADDR_RESOLVED, 0);

	pair.client->hook = take_state_mutex;
	mutex_lock(&state_mutex);
	first = rdma_disconnect(pair.server->id);
	wait_for_completion(&pair.client->paused);
	second = rdma_disconnect(pair.client->id);
	ep_destroy_qp(pair.client);
	mutex_unlock(&state_mutex);
	OK(first);
	OK(second);
	EXPECT_EVENT(pair.client, DISCONNECTED, 0);
	EXPECT_EVENT(pair.server, DISCONNECTED, 0);
}

static int disconnect_repeatedly(void *arg)
{
	struct endpoint *ep = arg;

	for (int i = 0; i < 10; i++)
		OK(rdma_disconnect(ep->id));
	return 0;
}

static void rpcrdma_counts_on_one_disconnected(void)
{
	struct pair pair = ep_pair(NULL, NULL);
	struct job *jobs[] = {
		job_start(disconnect_repeatedly, pair.client),
		job_start(disconnect_repeatedly, pair.server),
		job_start(disconnect_repeatedly, pair.client),
	};

	for (int i = 0; i < ARRAY_SIZE(jobs); i++)
		OK(job_wait(jobs[i]));
	EXPECT_EVENT(pair.client, DISCONNECTED, 0);
	EXPECT_EVENT(pair.server, DISCONNECTED, 0);
	EXPECT_QUIET(pair.client);
	EXPECT_QUIET(pair.server);
}

static int drop_qp_and_id(struct endpoint *ep, struct rdma_cm_event *event)
{
	if (event->event != RDMA_CM_EVENT_DISCONNECTED)
		return 0;
	ep_destroy_qp(ep);
	ep->id->qp = NULL;
	return 1;
}

static void rpcrdma_destroys_its_qp_in_disconnected(void)
{
	struct pair pair = ep_pair(NULL, drop_qp_and_id);

	OK(rdma_disconnect(pair.server->id));
	EXPECT_EVENT(pair.client, DISCONNECTED, 0);
	EXPECT_EVENT(pair.server, DISCONNECTED, 0);
}

static void rpcrdma_sees_a_stale_connection_as_status_10(void)
{
	struct pair pair = ep_pair(NULL, NULL);
	struct endpoint *again = ep_route(ep_create(NULL), ep_src(pair.listener));

	OK(rdma_connect(again->id, &(struct rdma_conn_param){ .qp_num = pair.client->qp->qp_num }));
	EXPECT_EVENT(again, REJECTED, IB_CM_REJ_STALE_CONN);
}

static int swapped_handler(struct rdma_cm_id *id, struct rdma_cm_event *event)
{
	struct endpoint *ep = id->context;

	ep->data = id;
	return ep_handler(id, event);
}

static void svcrdma_accepts_later_with_another_handler(void)
{
	struct pair pair = ep_request(ep_listen(ep_create(NULL)), ep_create(NULL));
	int err;

	OK(ep_create_qp(pair.server));
	rdma_lock_handler(pair.server->id);
	err = rdma_accept(pair.server->id, conn_param(NULL, 0));
	pair.server->id->event_handler = swapped_handler;
	rdma_unlock_handler(pair.server->id);
	OK(err);
	EXPECT_EVENT(pair.server, ESTABLISHED, 0);
	EXPECT(pair.server->data == pair.server->id);
	EXPECT(pair.listener->id->event_handler == ep_handler);
}

static void svcrdma_disconnects_its_listener(void)
{
	struct endpoint *listener = ep_listen(ep_create(NULL)), *wildcard = ep_create(NULL);

	EXPECT_EQ(rdma_disconnect(listener->id), cmtest_on(ON_IWARP) ? -EINVAL : 0);
	ep_establish(ep_request(listener, ep_create(NULL)));
	OK(rdma_listen(wildcard->id, 1));
	EXPECT_EQ(rdma_disconnect(wildcard->id), -EINVAL);
}

/* An access through the pointer faults, even without a sanitizer. */
static void free_qp_behind_the_id(struct endpoint *ep)
{
	ep_free_verbs(ep);
	ep->id->qp = LIST_POISON1;
}

static void svcrdma_and_9p_free_the_qp_before_the_id(void)
{
	struct pair pair = ep_pair(NULL, NULL);

	free_qp_behind_the_id(pair.server);
	ep_destroy_id(pair.server);
	EXPECT_EVENT(pair.client, DISCONNECTED, 0);
}

static int abandon_qp(struct endpoint *ep, struct rdma_cm_event *event)
{
	OK(ep_create_qp(ep));
	rdma_set_service_type(ep->id, 0x20);
	free_qp_behind_the_id(ep);
	return 0;
}

static void nvme_leaves_a_dangling_qp_in_its_handler(void)
{
	struct endpoint *ep = ep_resolve(ep_create(abandon_qp), server_addr(7001));
	struct sockaddr_storage src = ep->id->route.addr.src_addr;

	ep_destroy_id(ep);
	EXPECT(can_bind((struct sockaddr *)&src));
}

static int set_tos_and_route(struct endpoint *ep, struct rdma_cm_event *event)
{
	if (event->event == RDMA_CM_EVENT_ADDR_RESOLVED) {
		OK(ep_create_qp(ep));
		rdma_set_service_type(ep->id, 0x68);
		OK(rdma_resolve_route(ep->id, 1000));
	} else if (event->event == RDMA_CM_EVENT_ROUTE_RESOLVED) {
		OK(rdma_connect_locked(ep->id, conn_param(NULL, 0)));
	}
	return 0;
}

static void nvme_sets_the_tos_in_addr_resolved(void)
{
	struct endpoint *listener = ep_listen(ep_create(NULL)), *ep = ep_create(set_tos_and_route);
	struct endpoint *server;

	OK(rdma_resolve_addr(ep->id, client_addr(), ep_src(listener), 1000));
	server = EXPECT_EVENT(listener, CONNECT_REQUEST, 0)->child;
	if (cmtest_on(ON_IWARP))
		EXPECT_EQ(rdma_iw_cm_id(ep->id)->tos, 0x68);
	else
		EXPECT_EQ(server->id->route.path_rec->traffic_class, 0x68);
}

static int accept_by_qp_context(struct endpoint *ep, struct rdma_cm_event *event)
{
	if (event->event == RDMA_CM_EVENT_CONNECT_REQUEST) {
		EXPECT(!ep->id->qp);
		OK(ep_create_qp(ep) ?: rdma_accept(ep->id, conn_param(NULL, 0)));
	} else {
		EXPECT(ep->id->qp && ep->id->qp->qp_context == ep);
	}
	return 0;
}

static void nvmet_finds_its_queue_by_qp_and_frees_that_last(void)
{
	struct pair pair = ep_request(ep_listen(ep_create(accept_by_qp_context)), ep_create(NULL));

	EXPECT_EVENT(pair.server, ESTABLISHED, 0);
	EXPECT_EVENT(pair.client, ESTABLISHED, 0);
	OK(rdma_disconnect(pair.client->id));
	EXPECT_EVENT(pair.server, DISCONNECTED, 0);
	ep_destroy_id(pair.server);
	EXPECT_EVENT(pair.client, DISCONNECTED, 0);
	EXPECT(!pair.listener->id->qp);
}

static void expect_rejected_by(ep_hook hook)
{
	struct pair pair = ep_request(ep_listen(ep_create(hook)), ep_create(NULL));

	OK(memcmp(EXPECT_EVENT(pair.client, REJECTED, REFUSED)->data, "why", 3));
	EXPECT_QUIET(pair.client);
}

static int reject_with_enomem(struct endpoint *ep, struct rdma_cm_event *event)
{
	OK(rdma_reject(ep->id, "why", 3, IB_CM_REJ_CONSUMER_DEFINED));
	return -ENOMEM;
}

static void nvmet_returns_enomem_after_rejecting(void)
{
	expect_rejected_by(reject_with_enomem);
}

static int reject_with_a_freed_qp(struct endpoint *ep, struct rdma_cm_event *event)
{
	OK(ep_create_qp(ep));
	free_qp_behind_the_id(ep);
	OK(rdma_reject(ep->id, "why", 3, IB_CM_REJ_CONSUMER_DEFINED));
	return -EIO;
}

static void isert_frees_the_qp_then_rejects(void)
{
	expect_rejected_by(reject_with_a_freed_qp);
}

static int reject_and_disconnect(struct endpoint *ep, struct rdma_cm_event *event)
{
	if (ep->id->route.path_rec)
		EXPECT(be16_to_cpu(ep->id->route.path_rec->pkey) & 0x7fff);
	EXPECT(rdma_is_port_valid(ep->id->device, ep->id->port_num));
	EXPECT(same_ip(ep_src(ep), server_addr(0)));
	OK(ep_create_qp(ep));
	OK(rdma_reject(ep->id, "why", 3, IB_CM_REJ_CONSUMER_DEFINED));
	OK(rdma_disconnect(ep->id));
	return 0;
}

static void srpt_rejects_disconnects_and_keeps_the_id(void)
{
	expect_rejected_by(reject_and_disconnect);
}

static int disconnect_in_disconnected(struct endpoint *ep, struct rdma_cm_event *event)
{
	if (event->event == RDMA_CM_EVENT_DISCONNECTED)
		OK(rdma_disconnect(ep->id));
	return 0;
}

static void srp_and_srpt_wait_for_timewait_exit(void)
{
	struct endpoint *client = ep_create(disconnect_in_disconnected);
	struct pair pair;

	OK(rdma_set_ack_timeout(client->id, 14));
	pair = ep_request(ep_listen(ep_create(NULL)), client);
	ep_establish(pair);
	OK(rdma_disconnect(pair.server->id));
	EXPECT_EVENT(client, DISCONNECTED, 0);
	EXPECT_EVENT(client, TIMEWAIT_EXIT, 0);
	EXPECT_EVENT(pair.server, DISCONNECTED, 0);
	EXPECT_EVENT(pair.server, TIMEWAIT_EXIT, 0);
}

static void srp_resolves_a_replacement_before_destroying(void)
{
	struct pair old = ep_pair(NULL, NULL);
	struct endpoint *client = ep_route(ep_create(NULL), ep_src(old.listener));

	ep_destroy(old.client);
	OK(ep_create_qp(client));
	OK(rdma_connect(client->id, conn_param(NULL, 0)));
	ep_establish((struct pair){ old.listener, client,
				    EXPECT_EVENT(old.listener, CONNECT_REQUEST, 0)->child });
}

static int write_service_level(struct endpoint *ep, struct rdma_cm_event *event)
{
	if (event->event == RDMA_CM_EVENT_ADDR_RESOLVED)
		OK(rdma_set_min_rnr_timer(ep->id, IB_RNR_TIMER_000_32));
	else if (event->event == RDMA_CM_EVENT_ROUTE_RESOLVED)
		ep->id->route.path_rec[0].sl = 6;
	return 0;
}

static void rds_writes_the_service_level_into_the_path(void)
{
	struct pair pair = ep_pair(NULL, write_service_level);
	struct sa_path_rec *path = pair.server->id->route.path_rec;
	union ib_gid sgid, dgid;

	EXPECT_EQ(path->sl, 6);
	EXPECT_EQ(ep_query_qp(pair.client)->min_rnr_timer, IB_RNR_TIMER_000_32);
	rcu_read_lock();
	rdma_read_gids(pair.client->id, &sgid, &dgid);
	rcu_read_unlock();
	OK(memcmp(&path->sgid, &dgid, sizeof(dgid)));
	OK(memcmp(&path->dgid, &sgid, sizeof(sgid)));
}

static int ignore_event(struct rdma_cm_id *id, struct rdma_cm_event *event)
{
	return 0;
}

static bool probe_finds_device(struct sockaddr *addr)
{
	struct rdma_cm_id *id = rdma_create_id(&init_net, ignore_event, NULL, RDMA_PS_TCP,
					       IB_QPT_RC);
	bool found;

	OK(PTR_ERR_OR_ZERO(id));
	found = !rdma_bind_addr(id, addr) && id->device;
	rdma_destroy_id(id);
	return found;
}

static void rds_probes_addresses_by_binding(void)
{
	EXPECT(probe_finds_device(server_addr(0)));
	EXPECT(!probe_finds_device(ip_addr(PLAIN, 0)));
	EXPECT(!probe_finds_device(ip_addr("127.0.0.1", 0)));
}

static int disconnect_on_error(struct endpoint *ep, struct rdma_cm_event *event)
{
	if (event->status)
		EXPECT_EQ(rdma_disconnect(ep->id), ep->id->device ? 0 : -EINVAL);
	return 0;
}

static void p9_disconnects_in_every_error_event(void)
{
	struct endpoint *ep = ep_create(disconnect_on_error);
	struct pair pair = ep_request(ep_listen(ep_create(NULL)), ep_create(disconnect_on_error));

	OK(rdma_resolve_addr(ep->id, NULL, ip_addr(PLAIN, 7001), 1000));
	EXPECT_EVENT(ep, ADDR_ERROR, -ENODEV);
	ep_destroy(pair.server);
	EXPECT_EVENT(pair.client, REJECTED, REFUSED);
	EXPECT_QUIET(pair.client);
	EXPECT_QUIET(ep);
}

static void p9_walks_down_the_privileged_ports(void)
{
	struct endpoint *ep = ep_create(NULL);

	ep_bind(ep_create(NULL), server_addr(1023));
	EXPECT_EQ(rdma_bind_addr(ep->id, ip_addr("0.0.0.0", 1023)), -EADDRNOTAVAIL);
	ep_bind(ep, ip_addr("0.0.0.0", 1022));
	EXPECT_EQ(port_of(ep_dst(ep_request(ep_listen(ep_create(NULL)), ep).server)), 1022);
}

static const struct cmtest_case cases[] = {
	CASE(nvme_sets_the_tos_in_addr_resolved, ON_SOFT),
	CASE(nvme_leaves_a_dangling_qp_in_its_handler, ON_ALL),
	CASE(nvmet_finds_its_queue_by_qp_and_frees_that_last, ON_ALL),
	CASE(nvmet_returns_enomem_after_rejecting, ON_ALL),
	CASE(rpcrdma_counts_on_one_disconnected, ON_ALL),
	CASE(rpcrdma_destroys_its_qp_in_disconnected, ON_ALL),
	CASE(rpcrdma_sees_a_stale_connection_as_status_10, ON_IB_CM),
	CASE(svcrdma_accepts_later_with_another_handler, ON_ALL),
	CASE(svcrdma_disconnects_its_listener, ON_ALL),
	CASE(svcrdma_and_9p_free_the_qp_before_the_id, ON_ALL),
	CASE(rds_writes_the_service_level_into_the_path, ON_IB_CM),
	CASE(rds_probes_addresses_by_binding, ON_SOFT),
	CASE(iser_calls_under_the_mutex_that_its_handler_takes, ON_ALL),
	CASE(isert_frees_the_qp_then_rejects, ON_ALL),
	CASE(srp_resolves_a_replacement_before_destroying, ON_ALL),
	CASE(srp_and_srpt_wait_for_timewait_exit, ON_IB_CM),
	CASE(srpt_rejects_disconnects_and_keeps_the_id, ON_ALL),
	CASE(p9_disconnects_in_every_error_event, ON_SOFT),
	CASE(p9_walks_down_the_privileged_ports, ON_ALL),
};
CMTEST_GROUP("ulps", cases);

MODULE_DESCRIPTION("Cases for what in-tree consumers rely on");
MODULE_LICENSE("GPL");
