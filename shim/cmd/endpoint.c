// SPDX-License-Identifier: GPL-2.0
/* Addresses and queue pairs for ping and listen. */
#include <netdb.h>
#include "command.h"

int open_channel(void)
{
	int fd = kcma_open(0);

	if (fd < 0)
		errx(EXIT_UNAVAILABLE, KCMA_DEVICE ": %s%s", strerror(-fd),
		     fd == -ENOENT ? "; try 'modprobe rdma_ucm'" : "");
	return fd;
}

struct sockaddr_storage look_up(const char *host, const char *port, int family)
{
	struct addrinfo hints = { .ai_family = family, .ai_socktype = SOCK_STREAM }, *found;
	struct sockaddr_storage addr = {};
	int error;

	parse_number("the port", port, 0, UINT16_MAX);
	error = getaddrinfo(host, port, &hints, &found);
	if (error)
		errx(EXIT_USAGE, "%s: %s", escaped(host), gai_strerror(error));
	memcpy(&addr, found->ai_addr, found->ai_addrlen);
	freeaddrinfo(found);
	return addr;
}

static void add_address(json_object *record, const char *key, const struct sockaddr_in6 *addr)
{
	char host[INET6_ADDRSTRLEN + 16], text[sizeof(host) + 8];

	if (!addr->sin6_port || getnameinfo((const struct sockaddr *)addr, sizeof(*addr), host,
					    sizeof(host), NULL, 0, NI_NUMERICHOST))
		return;
	snprintf(text, sizeof(text), addr->sin6_family == AF_INET6 ? "[%s]:%u" : "%s:%u",
		 escaped(host), ntohs(addr->sin6_port));
	add_text(record, key, text);
}

void add_addresses(json_object *record, int fd, uint32_t id)
{
	struct ucma_abi_query_route_resp route;

	if (kcma_query_route(fd, id, &route))
		return;
	add_address(record, "src", &route.src_addr);
	add_address(record, "dst", &route.dst_addr);
}

/*
 * No data moves, but the QP must be real: iWARP looks it up, and an invented number could make the
 * peer take somebody else's connection for a stale one.
 */
int create_queue_pair(struct queue_pair *queue, int fd, uint32_t id)
{
	struct ibv_qp_init_attr attr = { .qp_type = IBV_QPT_RC, .cap = { 1, 1, 1, 1, 0 } };
	int error = kcma_open_verbs(fd, id, &queue->verbs);

	if (error)
		return error;
	queue->pd = ibv_alloc_pd(queue->verbs);
	if (!queue->pd)
		return -errno;
	queue->cq = ibv_create_cq(queue->verbs, 2, NULL, NULL, 0);
	if (!queue->cq)
		return -errno;
	attr.send_cq = queue->cq;
	attr.recv_cq = queue->cq;
	queue->qp = ibv_create_qp(queue->pd, &attr);
	return queue->qp ? 0 : -errno;
}

void destroy_queue_pair(struct queue_pair *queue)
{
	if (queue->qp)
		ibv_destroy_qp(queue->qp);
	if (queue->cq)
		ibv_destroy_cq(queue->cq);
	if (queue->pd)
		ibv_dealloc_pd(queue->pd);
	if (queue->verbs)
		ibv_close_device(queue->verbs);
}
