// SPDX-License-Identifier: GPL-2.0
/* What iWARP adapters do and siw does not. The host has RoCE too, at the server address. */
#include <kcma/compat.h>
#include <linux/net.h>
#include "../consumer/cmtest.h"
#include "../consumer/topology.h"
#include "../vrnic/quirks.h"

/* Each of these has a vrnic. */
#define RNIC		SPARE
#define OTHER_RNIC	PLAIN
#define PORT		7001

#define RESERVE_TCP_PORTS "/proc/sys/net/rdma_cm/reserve_tcp_ports"

static void forget_quirks(void *unused)
{
	vrnic_quirks = (struct vrnic_quirks){};
}

static void set_quirks(struct vrnic_quirks quirks)
{
	cmtest_defer(forget_quirks, NULL);
	vrnic_quirks = quirks;
}

static struct endpoint *listen_everywhere(ep_hook hook)
{
	return ep_listen_on(ep_create(hook), ip_addr("0.0.0.0", PORT));
}

static struct pair request_at(struct endpoint *listener, struct sockaddr *addr)
{
	struct endpoint *client = ep_connect(ep_create(NULL), addr);

	return (struct pair){ listener, client, EXPECT_EVENT(listener, CONNECT_REQUEST, 0)->child };
}

static int bind_host_socket(struct iw_cm_id *id)
{
	struct socket *sock;
	int err = sock_create_kern(&init_net, AF_INET, SOCK_STREAM, IPPROTO_TCP, &sock);

	if (err)
		return err;
	sock_set_reuseaddr(sock->sk);
	err = kernel_bind(sock, (void *)&id->m_local_addr, sizeof(struct sockaddr_in));
	sock_release(sock);
	return err;
}

static void stop_being_erdma(void *device)
{
	((struct ib_device *)device)->ops.driver_id = RDMA_DRIVER_UNKNOWN;
	SHELL("echo 0 >" RESERVE_TCP_PORTS);
}

static void erdma_takes_over_a_reserved_tcp_port(void)
{
	struct ib_device *device = ep_bind(ep_create(NULL), ip_addr(RNIC, 0))->id->device;

	cmtest_defer(stop_being_erdma, device);
	device->ops.driver_id = RDMA_DRIVER_ERDMA;
	SHELL("echo 1 >" RESERVE_TCP_PORTS);
	set_quirks((struct vrnic_quirks){
		.before_listen = bind_host_socket, .before_connect = bind_host_socket
	});
	ep_establish(ep_request(ep_listen_on(ep_create(NULL), ip_addr(RNIC, 0)), ep_create(NULL)));
}

static DECLARE_COMPLETION(firmware_asked);
static DECLARE_COMPLETION(firmware_done);

static int wait_for_firmware(struct iw_cm_id *id)
{
	complete(&firmware_asked);
	wait_for_completion_timeout(&firmware_done, cmtest_patience());
	return 0;
}

static int start_listening(void *ep)
{
	return rdma_listen(((struct endpoint *)ep)->id, 16);
}

/* The RoCE device is the older, so it listens already while the adapter takes its time. */
static void a_request_during_listen_is_served(void)
{
	struct endpoint *listener = ep_bind(ep_create(NULL), ip_addr("0.0.0.0", PORT));
	struct pair pair = { listener, ep_route(ep_create(NULL), server_addr(PORT)) };
	struct job *listen;

	OK(ep_create_qp(pair.client));
	reinit_completion(&firmware_asked);
	reinit_completion(&firmware_done);
	set_quirks((struct vrnic_quirks){ .before_listen = wait_for_firmware });
	listen = job_start(start_listening, listener);
	EXPECT(wait_for_completion_timeout(&firmware_asked, cmtest_patience()));
	OK(rdma_connect(pair.client->id, conn_param(NULL, 0)));
	msleep(100);
	complete_all(&firmware_done);
	OK(job_wait(listen));

	EXPECT_QUIET(pair.client);
	pair.server = EXPECT_EVENT(listener, CONNECT_REQUEST, 0)->child;
	ep_establish(pair);
}

static int replace_older_connection(struct endpoint *child, struct rdma_cm_event *event)
{
	struct endpoint **older = child->data;

	if (event->event == RDMA_CM_EVENT_CONNECT_REQUEST &&
	    rdma_protocol_roce(child->id->device, child->id->port_num)) {
		ep_pause(child, event);
		ep_destroy(*older);
	}
	return 0;
}

static void a_roce_request_may_end_an_iwarp_connection_while_another_arrives(void)
{
	struct endpoint *listener = listen_everywhere(replace_older_connection), *paused;
	struct endpoint **older = cmtest_alloc(sizeof(*older));
	struct pair pair;

	listener->data = older;
	pair = request_at(listener, ip_addr(RNIC, PORT));
	ep_establish(pair);
	*older = pair.server;

	ep_connect(ep_create(NULL), server_addr(PORT));
	AWAIT(READ_ONCE(listener->last_child) != *older);
	paused = listener->last_child;
	ep_await_pause(paused);
	ep_connect(ep_create(NULL), ip_addr(RNIC, PORT));
	msleep(100);
	ep_resume(paused);

	EXPECT_EVENT(pair.client, DISCONNECTED, 0);
	AWAIT(SEEN(listener, CONNECT_REQUEST) == 3);
}

static void name_the_other_rnic(struct iw_cm_event *event)
{
	if (event->event == IW_CM_EVENT_CONNECT_REQUEST)
		memcpy(&event->local_addr, ip_addr(OTHER_RNIC, PORT), sizeof(struct sockaddr_in));
}

static void lose_the_peer(struct iw_cm_event *event)
{
	if (event->event == IW_CM_EVENT_CONNECT_REQUEST)
		event->remote_addr = (struct sockaddr_storage){};
}

static void expect_only_stock_to_deliver(void (*edit_event)(struct iw_cm_event *event))
{
	struct endpoint *listener = listen_everywhere(NULL), *client;

	set_quirks((struct vrnic_quirks){ .edit_event = edit_event });
	client = ep_connect(ep_create(NULL), ip_addr(RNIC, PORT));
	if (cmtest_stock()) {
		EXPECT_EVENT(listener, CONNECT_REQUEST, 0);
	} else {
		EXPECT_EVENT(client, REJECTED, -ECONNREFUSED);
		EXPECT_QUIET(listener);
	}
}

static void a_request_for_another_adapters_address_is_rejected(void)
{
	expect_only_stock_to_deliver(name_the_other_rnic);
}

static void a_request_without_a_peer_address_is_rejected(void)
{
	expect_only_stock_to_deliver(lose_the_peer);
}

static void fail_the_accept(struct iw_cm_event *event)
{
	if (event->event == IW_CM_EVENT_ESTABLISHED) {
		event->status = -EINVAL;
		event->ird = 3;
		event->ord = 5;
	}
}

static void a_failed_accept_reports_the_adapters_depths(void)
{
	struct pair pair = request_at(listen_everywhere(NULL), ip_addr(RNIC, PORT));
	struct rdma_conn_param *conn;

	set_quirks((struct vrnic_quirks){ .edit_event = fail_the_accept });
	OK(ep_accept(pair.server));
	conn = &EXPECT_EVENT(pair.server, ESTABLISHED, -EINVAL)->event.param.conn;
	EXPECT_EQ(conn->initiator_depth, 3);
	EXPECT_EQ(conn->responder_resources, 5);
}

static const struct cmtest_case cases[] = {
	CASE(erdma_takes_over_a_reserved_tcp_port, ON_ROCE | OURS),
	CASE(a_request_during_listen_is_served, ON_ROCE),
	CASE(a_request_for_another_adapters_address_is_rejected, ON_ROCE),
	CASE(a_request_without_a_peer_address_is_rejected, ON_ROCE),
	CASE(a_failed_accept_reports_the_adapters_depths, ON_ROCE),
	CASE(a_roce_request_may_end_an_iwarp_connection_while_another_arrives, ON_ROCE),
};
CMTEST_GROUP("rnics", cases);

MODULE_DESCRIPTION("Cases for the habits of iWARP adapters");
MODULE_LICENSE("GPL");
