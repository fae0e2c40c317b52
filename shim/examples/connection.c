// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <ctype.h>
#include <netdb.h>
#include <poll.h>
#include <stdbool.h>
#include <stdlib.h>
#include "example.h"

int report(const struct connection *c, const char *what, int result)
{
	struct kcma_why why;

	if (!result)
		return 0;
	if (!kcma_why(c->fd, c->id, &why) && why.reason != KCMA_REASON_NONE)
		warnx("%s: %s %s", what, kcma_reason_text(why.reason),
		      kcma_reason_advice(why.reason));
	else if (result > 0)
		warnx("%s: reject code %d", what, result);
	else
		warnx("%s: %s", what, strerror(-result));
	return result;
}

void check(const struct connection *c, const char *what, int result)
{
	if (report(c, what, result))
		exit(1);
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

void open_id(struct connection *c, int flags)
{
	c->fd = kcma_open(flags);
	if (c->fd < 0)
		errx(1, KCMA_DEVICE ": %s", strerror(-c->fd));
	check(c, "create", kcma_create_id(c->fd, (uintptr_t)c, RDMA_PS_TCP, IBV_QPT_RC, &c->id));
}

/* The stock modules and iWARP keep their own timing, which will do here. */
int set_timeout(const struct connection *c)
{
	int result = kcma_set_connect_timeout(c->fd, c->id, TIMEOUT_MS);

	return result == -ENOSYS || result == -EOPNOTSUPP ? 0 : result;
}

void listen_on(struct connection *c, const struct sockaddr_storage *addr)
{
	check(c, "bind", kcma_bind(c->fd, c->id, (const struct sockaddr *)addr));
	check(c, "set time-out", set_timeout(c));	/* the requests inherit it */
	check(c, "listen", kcma_listen(c->fd, c->id, 0));
}

struct ucma_abi_event_resp next_event(const struct connection *c)
{
	struct ucma_abi_event_resp event;

	check(c, "get event", kcma_get_event(c->fd, &event));
	check(c, kcma_event_name(event.event),
	      event.event == RDMA_CM_EVENT_DEVICE_REMOVAL ? -ENODEV : (int)event.status);
	return event;
}

int open_pd(const struct connection *c, struct ibv_pd **pd)
{
	struct ibv_context *verbs;
	int error = kcma_open_verbs(c->fd, c->id, &verbs);

	if (error)
		return error;
	*pd = ibv_alloc_pd(verbs);
	if (!*pd) {
		error = -errno;
		ibv_close_device(verbs);
	}
	return error;
}

/* Leaves the QP in INIT with a receive posted, ready for a peer that sends at once. */
int create_qp(struct connection *c, struct ibv_pd *pd, struct ibv_comp_channel *completions)
{
	struct ibv_qp_init_attr attr = {
		.qp_type = IBV_QPT_RC, .cap = { 1, 1, 1, 1, 0 }, .sq_sig_all = 1,
	};
	struct ibv_sge sge = { .addr = (uintptr_t)c->buffers.in, .length = sizeof(c->buffers.in) };
	struct ibv_recv_wr wr = { .sg_list = &sge, .num_sge = 1 }, *bad;

	c->mr = ibv_reg_mr(pd, &c->buffers, sizeof(c->buffers), IBV_ACCESS_LOCAL_WRITE);
	if (!c->mr)
		return -errno;
	c->cq = ibv_create_cq(pd->context, 2, c, completions, 0);
	if (!c->cq)
		return -errno;
	attr.send_cq = c->cq;
	attr.recv_cq = c->cq;
	c->qp = ibv_create_qp(pd, &attr);
	if (!c->qp)
		return -errno;
	sge.lkey = c->mr->lkey;
	return kcma_modify_qp(c->fd, c->id, c->qp, IBV_QPS_INIT) ?:
	       -ibv_post_recv(c->qp, &wr, &bad);
}

/* Grants no RDMA reads, however many the client asks for. */
int accept_request(struct connection *c)
{
	struct ucma_abi_conn_param param = { .qp_num = c->qp->qp_num, .rnr_retry_count = 7 };

	return kcma_activate_qp(c->fd, c->id, c->qp, &param) ?:
	       kcma_accept(c->fd, c->id, (uintptr_t)c, &param, NULL);
}

int post_send(struct connection *c, size_t size)
{
	struct ibv_sge sge = { (uintptr_t)c->buffers.out, size, c->mr->lkey };
	struct ibv_send_wr wr = { .sg_list = &sge, .num_sge = 1, .opcode = IBV_WR_SEND }, *bad;

	return -ibv_post_send(c->qp, &wr, &bad);
}

int post_answer(struct connection *c, size_t size)
{
	for (size_t i = 0; i < size; i++)
		c->buffers.out[i] = toupper((unsigned char)c->buffers.in[i]);
	return post_send(c, size);
}

size_t await_completion(const struct connection *c)
{
	struct pollfd events = { .fd = c->fd, .events = POLLIN };
	bool peer_left = false;
	struct ibv_wc wc;
	int found;

	/* The connection's last event may overtake its last completion, so look once more. */
	while (!(found = ibv_poll_cq(c->cq, 1, &wc)) && !peer_left)
		peer_left = poll(&events, 1, 1) > 0;
	if (found <= 0 || wc.status != IBV_WC_SUCCESS)
		errx(1, "transfer failed: %s",
		     found > 0 ? ibv_wc_status_str(wc.status) : "the connection ended");
	return wc.opcode == IBV_WC_RECV ? wc.byte_len : 0;
}
