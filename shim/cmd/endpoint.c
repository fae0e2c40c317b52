// SPDX-License-Identifier: GPL-2.0
/* Addresses, rejections and queue pairs for ping and listen. */
#include <endian.h>
#include <netdb.h>
#include "endpoint.h"

int open_channel(void)
{
	int fd = kcma_open(0);

	if (fd < 0)
		errx(EXIT_UNAVAILABLE, KCMA_DEVICE ": %s%s", strerror(-fd),
		     fd == -ENOENT ? "; try 'modprobe rdma_ucm'" : "");
	return fd;
}

void add_address(json_object *record, const char *key, const struct sockaddr *addr)
{
	char host[NI_MAXHOST], port[NI_MAXSERV], text[sizeof(host) + sizeof(port) + 3];

	if (getnameinfo(addr, sizeof(struct sockaddr_in6), host, sizeof(host), port, sizeof(port),
			NI_NUMERICHOST | NI_NUMERICSERV))
		return;
	snprintf(text, sizeof(text), addr->sa_family == AF_INET6 ? "[%s]:%s" : "%s:%s",
		 escaped(host), port);
	add_text(record, key, text);
}

void add_addresses(json_object *record, int fd, uint32_t id)
{
	struct ucma_abi_query_route_resp route;

	if (kcma_query_route(fd, id, &route))
		return;
	if (route.src_addr.sin6_port)
		add_address(record, "src", (struct sockaddr *)&route.src_addr);
	if (route.dst_addr.sin6_port)
		add_address(record, "dst", (struct sockaddr *)&route.dst_addr);
}

/* The reasons of the InfiniBand specification's REJ message. */
static const char *const reject_names[] = {
	[1] = "no QP available", "no EEC available", "no resources available", "timeout",
	"unsupported request", "invalid communication ID", "invalid communication instance",
	"invalid service ID, so nothing listens", "invalid transport service type",
	"stale connection", "RDC does not exist", "primary remote port GID rejected",
	"primary remote port LID rejected", "invalid primary SL", "invalid primary traffic class",
	"invalid primary hop limit", "invalid primary packet rate",
	"alternate remote port GID rejected", "alternate remote port LID rejected",
	"invalid alternate SL", "invalid alternate traffic class", "invalid alternate hop limit",
	"invalid alternate packet rate", "port and CM redirection", "port redirection",
	"invalid path MTU", "insufficient responder resources", "consumer reject",
	"RNR retry count rejected", "duplicate local communication ID", "unsupported class version",
	"invalid primary flow label", "invalid alternate flow label",
	[35] = "vendor option not supported",
};

/* InfiniBand pads private data with zeros. What is left is shown as bytes, and as text if it is. */
void add_rejection(json_object *record, const struct ucma_abi_event_resp *event)
{
	const uint8_t *data = event->param.conn.private_data;
	size_t size = event->param.conn.private_data_len;
	char hex[2 * UINT8_MAX + 1];
	bool printable = true;

	if (event->status < ARRAY_SIZE(reject_names) && reject_names[event->status])
		add_text(record, "reject", reject_names[event->status]);
	while (size && !data[size - 1])
		size--;
	if (!size)
		return;
	for (size_t i = 0; i < size; i++) {
		sprintf(hex + 2 * i, "%02x", data[i]);
		printable &= data[i] >= ' ' && data[i] <= '~';
	}
	add_text(record, "private_data", hex);
	if (printable)
		add_text(record, "private_text", strndupa((const char *)data, size));
}

/* libibverbs passes over a device whose file it cannot use, and says only that there is none. */
static void explain_verbs(json_object *record, int fd, uint32_t id)
{
	json_object *devices = list_devices();
	struct ucma_abi_query_route_resp route = {};
	uint64_t guid;
	char text[20];

	kcma_query_route(fd, id, &route);
	guid = be64toh(route.node_guid);
	snprintf(text, sizeof(text), "%04x:%04x:%04x:%04x", (uint16_t)(guid >> 48),
		 (uint16_t)(guid >> 32), (uint16_t)(guid >> 16), (uint16_t)guid);
	add_text(record, "advice",
		 "Check that 'ibv_devinfo' can open the device; it needs the driver's libibverbs provider.");
	for (size_t i = 0; i < json_object_array_length(devices); i++) {
		json_object *device = json_object_array_get_idx(devices, i);

		if (!strcmp(text_of(device, "node_guid", ""), text) &&
		    text_of(device, "problem", NULL)) {
			add_text(record, "dev", text_of(device, "dev", ""));
			add_text(record, "advice", text_of(device, "problem", ""));
		}
	}
	json_object_put(devices);
}

/*
 * Even if no data moves, the QP must be real: iWARP looks it up, and an invented number could make
 * the peer take somebody else's connection for a stale one. @record may get advice.
 */
int create_queue_pair(struct queue_pair *queue, int fd, uint32_t id, json_object *record)
{
	struct ibv_qp_init_attr attr = { .qp_type = IBV_QPT_RC, .cap = { 1, 1, 1, 1, 0 } };
	int error = kcma_open_verbs(fd, id, &queue->verbs);

	if (error) {
		explain_verbs(record, fd, id);
		return error;
	}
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
	if (queue->mr) {
		void *buffer = queue->mr->addr;

		ibv_dereg_mr(queue->mr);
		free(buffer);
	}
	if (queue->cq)
		ibv_destroy_cq(queue->cq);
	if (queue->pd)
		ibv_dealloc_pd(queue->pd);
	if (queue->verbs)
		ibv_close_device(queue->verbs);
	*queue = (struct queue_pair){};
}
