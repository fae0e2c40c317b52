// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * A client and a server on the kernel API. Loading the module connects one to
 * the other, trades greetings as private data, and disconnects:
 *
 *	insmod cm_example.ko address=192.0.2.1
 *
 * The same binary runs on kcma and on the stock connection manager. On kcma it
 * also bounds its connect, and says why one failed.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <kcma/cm.h>
#include <linux/inet.h>
#include <linux/module.h>
#include <rdma/ib_cm.h>
#include <rdma/rdma_cm.h>

#define RESOLVE_TIMEOUT_MS 5000

static char *address = "";
module_param(address, charp, 0444);
MODULE_PARM_DESC(address, "IP address of a local RDMA interface");

static char *peer;
module_param(peer, charp, 0444);
MODULE_PARM_DESC(peer, "IP address to connect to, if not the local one");

static char *port = "7471";
module_param(port, charp, 0444);
MODULE_PARM_DESC(port, "Port to listen on and connect to");

static unsigned int timeout_ms = 30000;
module_param(timeout_ms, uint, 0444);
MODULE_PARM_DESC(timeout_ms, "How long the client waits for an answer");

struct side {
	struct rdma_cm_id *id;
	struct ib_pd *pd;
	struct ib_cq *cq;
	struct completion done;
	int error;
};

static struct side client, server;

static int create_qp(struct side *side)
{
	struct ib_qp_init_attr attr = {
		.qp_type = IB_QPT_RC,
		.cap = { .max_send_wr = 1, .max_recv_wr = 1, .max_send_sge = 1, .max_recv_sge = 1 },
	};

	side->pd = ib_alloc_pd(side->id->device, 0);
	if (IS_ERR(side->pd))
		return PTR_ERR(side->pd);
	side->cq = ib_alloc_cq(side->id->device, side, 2, 0, IB_POLL_WORKQUEUE);
	if (IS_ERR(side->cq))
		return PTR_ERR(side->cq);
	attr.send_cq = side->cq;
	attr.recv_cq = side->cq;
	return rdma_create_qp(side->id, side->pd, &attr);
}

static void destroy_side(struct side *side)
{
	struct ib_qp *qp;

	if (!side->id)
		return;
	qp = side->id->qp;
	rdma_destroy_id(side->id);	/* waits for a running handler; none follows */
	if (qp)
		ib_destroy_qp(qp);
	if (!IS_ERR_OR_NULL(side->cq))
		ib_free_cq(side->cq);
	if (!IS_ERR_OR_NULL(side->pd))
		ib_dealloc_pd(side->pd);
}

static void finish(struct side *side, int error)
{
	side->error = side->error ?: error;
	complete(&side->done);
}

static int server_handler(struct rdma_cm_id *id, struct rdma_cm_event *event)
{
	struct rdma_conn_param reply = { .private_data = "pong", .private_data_len = 4 };

	switch (event->event) {
	case RDMA_CM_EVENT_CONNECT_REQUEST:
		/* @id is new. Returning an error would reject the request and destroy @id. */
		if (server.id || event->param.conn.private_data_len < 4)
			return -ECONNREFUSED;
		pr_info("server got %*pE\n", 4, event->param.conn.private_data);
		server.id = id;
		if (create_qp(&server) || rdma_accept(id, &reply))
			rdma_reject(id, NULL, 0, IB_CM_REJ_CONSUMER_DEFINED);
		break;
	case RDMA_CM_EVENT_ESTABLISHED:
		rdma_disconnect(id);
		break;
	default:
		break;
	}
	return 0;
}

/* The stock connection manager and iWARP keep their own timing, which will do here. */
static int set_timeout(struct rdma_cm_id *id)
{
	int err = kcma_set_option(id, KCMA_OPTION_CONNECT_TIMEOUT_MS, timeout_ms);

	return err == -ENOSYS || err == -EOPNOTSUPP ? 0 : err;
}

static void explain(struct rdma_cm_id *id)
{
	struct kcma_why why;

	kcma_why(id, &why);
	if (why.reason != KCMA_REASON_NONE)
		pr_err("%s at %s\n", kcma_reason_name(why.reason), kcma_step_name(why.step));
}

static int client_handler(struct rdma_cm_id *id, struct rdma_cm_event *event)
{
	struct rdma_conn_param request = { .private_data = "ping", .private_data_len = 4 };
	struct side *side = id->context;
	int err = 0;

	switch (event->event) {
	case RDMA_CM_EVENT_ADDR_RESOLVED:
		err = create_qp(side) ?: rdma_resolve_route(id, RESOLVE_TIMEOUT_MS);
		break;
	case RDMA_CM_EVENT_ROUTE_RESOLVED:
		/* A handler holds the lock that rdma_connect() would take. */
		err = set_timeout(id) ?: rdma_connect_locked(id, &request);
		break;
	case RDMA_CM_EVENT_ESTABLISHED:
		pr_info("client got %*pE\n", min_t(int, event->param.conn.private_data_len, 4),
			event->param.conn.private_data);
		break;
	case RDMA_CM_EVENT_DISCONNECTED:
		rdma_disconnect(id);	/* on InfiniBand and RoCE this answers the peer */
		finish(side, 0);
		break;
	case RDMA_CM_EVENT_TIMEWAIT_EXIT:
		break;
	default:
		pr_err("%s, status %d\n", rdma_event_msg(event->event), event->status);
		err = -ECONNABORTED;
	}
	if (err)
		finish(side, err);
	return 0;
}

static int run_client(struct sockaddr *addr)
{
	struct rdma_cm_id *id;
	int err;

	init_completion(&client.done);
	id = rdma_create_id(&init_net, client_handler, &client, RDMA_PS_TCP, IB_QPT_RC);
	if (IS_ERR(id))
		return PTR_ERR(id);
	client.id = id;

	err = rdma_resolve_addr(id, NULL, addr, RESOLVE_TIMEOUT_MS);
	if (!err)
		err = wait_for_completion_killable(&client.done) ?: client.error;
	if (err)
		explain(id);
	destroy_side(&client);
	return err;
}

static int __init cm_example_init(void)
{
	struct sockaddr_storage local = {}, remote = {};
	struct rdma_cm_id *listener;
	int err;

	err = inet_pton_with_scope(&init_net, AF_UNSPEC, address, port, &local) ?:
	      inet_pton_with_scope(&init_net, AF_UNSPEC, peer ?: address, port, &remote);
	if (err) {
		pr_err("address= must be an IP address, peer= too, and port= a port number\n");
		return err;
	}

	listener = rdma_create_id(&init_net, server_handler, NULL, RDMA_PS_TCP, IB_QPT_RC);
	if (IS_ERR(listener))
		return PTR_ERR(listener);
	err = rdma_bind_addr(listener, (struct sockaddr *)&local) ?: rdma_listen(listener, 8);
	if (err)
		explain(listener);
	else
		err = run_client((struct sockaddr *)&remote);
	rdma_destroy_id(listener);
	destroy_side(&server);
	return err;
}
module_init(cm_example_init);

static void __exit cm_example_exit(void)
{
}
module_exit(cm_example_exit);

MODULE_DESCRIPTION("Example client and server of the RDMA connection manager");
MODULE_LICENSE("Dual BSD/GPL");
