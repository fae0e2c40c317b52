// SPDX-License-Identifier: GPL-2.0
#include <netdb.h>
#include <poll.h>
#include <stdbool.h>
#include "example.h"

void check(const struct connection *c, const char *what, int result)
{
	struct kcma_why why;

	if (!result)
		return;
	if (!kcma_why(c->fd, c->id, &why) && why.reason != KCMA_REASON_NONE)
		errx(1, "%s: %s %s", what, kcma_reason_text(why.reason),
		     kcma_reason_advice(why.reason));
	if (result > 0)
		errx(1, "%s: reject code %d", what, result);
	errx(1, "%s: %s", what, strerror(-result));
}

void open_id(struct connection *c)
{
	c->fd = kcma_open(0);
	if (c->fd < 0)
		errx(1, KCMA_DEVICE ": %s", strerror(-c->fd));
	check(c, "create", kcma_create_id(c->fd, (uintptr_t)c, RDMA_PS_TCP, IBV_QPT_RC, &c->id));
}

struct sockaddr_storage look_up(const char *host, const char *port)
{
	struct addrinfo hints = { .ai_socktype = SOCK_STREAM }, *found;
	struct sockaddr_storage addr = {};
	int error = getaddrinfo(host, port, &hints, &found);

	if (error)
		errx(2, "bad host or port: %s", gai_strerror(error));
	memcpy(&addr, found->ai_addr, found->ai_addrlen);
	freeaddrinfo(found);
	return addr;
}

struct ucma_abi_event_resp next_event(const struct connection *c)
{
	struct ucma_abi_event_resp event;

	check(c, "get event", kcma_get_event(c->fd, &event));
	check(c, kcma_event_name(event.event),
	      event.event == RDMA_CM_EVENT_DEVICE_REMOVAL ? -ENODEV : (int)event.status);
	return event;
}

static void *made(const char *what, void *object)
{
	if (!object)
		err(1, "%s", what);
	return object;
}

/* Leaves the QP in INIT with a receive posted, ready for a peer that sends at once. */
void create_qp(struct connection *c)
{
	struct ibv_qp_init_attr attr = {
		.qp_type = IBV_QPT_RC, .cap = { 1, 1, 1, 1, 0 }, .sq_sig_all = 1,
	};
	struct ibv_sge sge = { .addr = (uintptr_t)c->buffers.in, .length = sizeof(c->buffers.in) };
	struct ibv_recv_wr wr = { .sg_list = &sge, .num_sge = 1 }, *bad;
	struct ibv_context *verbs;
	struct ibv_pd *pd;

	check(c, "open device", kcma_open_verbs(c->fd, c->id, &verbs));
	pd = made("ibv_alloc_pd", ibv_alloc_pd(verbs));
	c->mr = made("ibv_reg_mr",
		     ibv_reg_mr(pd, &c->buffers, sizeof(c->buffers), IBV_ACCESS_LOCAL_WRITE));
	attr.send_cq = made("ibv_create_cq", ibv_create_cq(verbs, 2, NULL, NULL, 0));
	attr.recv_cq = attr.send_cq;
	c->qp = made("ibv_create_qp", ibv_create_qp(pd, &attr));
	check(c, "QP to INIT", kcma_modify_qp(c->fd, c->id, c->qp, IBV_QPS_INIT));
	sge.lkey = c->mr->lkey;
	check(c, "ibv_post_recv", -ibv_post_recv(c->qp, &wr, &bad));
}

void activate_qp(const struct connection *c)
{
	check(c, "QP to RTR", kcma_modify_qp(c->fd, c->id, c->qp, IBV_QPS_RTR));
	check(c, "QP to RTS", kcma_modify_qp(c->fd, c->id, c->qp, IBV_QPS_RTS));
}

void post_send(struct connection *c, size_t size)
{
	struct ibv_sge sge = { (uintptr_t)c->buffers.out, size, c->mr->lkey };
	struct ibv_send_wr wr = { .sg_list = &sge, .num_sge = 1, .opcode = IBV_WR_SEND }, *bad;

	check(c, "ibv_post_send", -ibv_post_send(c->qp, &wr, &bad));
}

size_t await_completion(const struct connection *c)
{
	struct pollfd events = { .fd = c->fd, .events = POLLIN };
	bool peer_left = false;
	struct ibv_wc wc;
	int found;

	/* The connection's last event may overtake its last completion, so look once more. */
	while (!(found = ibv_poll_cq(c->qp->send_cq, 1, &wc)) && !peer_left)
		peer_left = poll(&events, 1, 1) > 0;
	if (found <= 0 || wc.status != IBV_WC_SUCCESS)
		errx(1, "transfer failed: %s",
		     found > 0 ? ibv_wc_status_str(wc.status) : "the connection ended");
	return wc.opcode == IBV_WC_RECV ? wc.byte_len : 0;
}
