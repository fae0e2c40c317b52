// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Serves any number of example clients from one thread, on any number of devices. It reads
 * events in batches, and frees each connection on the event that ends it.
 */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/queue.h>
#include "example.h"

#define BATCH 64

/* What the clients of one RDMA device share. It goes with the last, so as not to block removal. */
struct device {
	LIST_ENTRY(device) link;
	unsigned int clients;
	struct ibv_pd *pd;
	struct ibv_comp_channel *completions;
};

struct client {
	struct connection c;	/* first, so that the uid points to both */
	struct device *device;
};

static LIST_HEAD(, device) devices;
static struct connection listener;
static int poller;

static int watch(int fd, struct device *device)
{
	struct epoll_event event = { .events = EPOLLIN, .data.ptr = device };

	return epoll_ctl(poller, EPOLL_CTL_ADD, fd, &event) ? -errno : 0;
}

static int open_device(struct client *client)
{
	struct device *device = calloc(1, sizeof(*device));
	int error = device ? open_pd(&client->c, &device->pd) : -ENOMEM;

	if (error) {
		free(device);
		return error;
	}
	LIST_INSERT_HEAD(&devices, device, link);
	device->clients = 1;
	client->device = device;
	device->completions = ibv_create_comp_channel(device->pd->context);
	if (!device->completions || fcntl(device->completions->fd, F_SETFL, O_NONBLOCK))
		return -errno;
	return watch(device->completions->fd, device);
}

static int get_device(struct client *client)
{
	int index = kcma_device_index(client->c.fd, client->c.id);
	struct device *device;

	if (index < 0)
		return index;
	for (device = LIST_FIRST(&devices); device; device = LIST_NEXT(device, link)) {
		if (ibv_get_device_index(device->pd->context->device) == index) {
			device->clients++;
			client->device = device;
			return 0;
		}
	}
	return open_device(client);
}

static void put_device(struct device *device)
{
	struct ibv_context *verbs = device->pd->context;

	if (--device->clients)
		return;
	LIST_REMOVE(device, link);
	if (device->completions)
		ibv_destroy_comp_channel(device->completions);
	ibv_dealloc_pd(device->pd);
	ibv_close_device(verbs);
	free(device);
}

/* Destroying the id rejects or disconnects the peer, and drops the id's unread events. */
static void drop(struct client *client)
{
	struct connection *c = &client->c;

	kcma_destroy_id(c->fd, c->id, NULL);
	if (c->qp)
		ibv_destroy_qp(c->qp);
	if (c->cq)
		ibv_destroy_cq(c->cq);
	if (c->mr)
		ibv_dereg_mr(c->mr);
	if (client->device)
		put_device(client->device);
	free(client);
}

static void on_request(uint32_t id)
{
	struct client *client = calloc(1, sizeof(*client));
	struct connection *c;
	int error;

	if (!client) {
		kcma_destroy_id(listener.fd, id, NULL);
		return;
	}
	c = &client->c;
	c->fd = listener.fd;
	c->id = id;
	error = get_device(client) ?:
		create_qp(c, client->device->pd, client->device->completions) ?:
		-ibv_req_notify_cq(c->cq, 0) ?: accept_request(c);
	if (report(c, "accept", error))
		drop(client);
}

static void on_event(const struct ucma_abi_event_resp *event)
{
	struct client *client = (struct client *)(uintptr_t)event->uid;

	if (event->event == RDMA_CM_EVENT_CONNECT_REQUEST) {
		on_request(event->id);
	} else if (event->uid == (uintptr_t)&listener) {
		errx(1, "listener: %s", kcma_event_name(event->event));
	} else if (event->event != RDMA_CM_EVENT_ESTABLISHED) {
		report(&client->c, kcma_event_name(event->event), (int)event->status);
		drop(client);	/* safe: nothing later in the batch is this id's */
	}
}

static void on_events(void)
{
	struct ucma_abi_event_resp events[BATCH];
	int count = kcma_read_events(listener.fd, events, BATCH);

	if (count == -ENOSYS)	/* the stock modules give one at a time */
		count = kcma_get_event(listener.fd, events) ?: 1;
	if (count < 0 && count != -EAGAIN)
		errx(1, "read events: %s", strerror(-count));
	for (int i = 0; i < count; i++)
		on_event(&events[i]);
}

/* A client sends one message, so its CQ is not armed again. */
static void on_completion(struct device *device)
{
	struct connection *c;
	struct ibv_cq *cq;
	struct ibv_wc wc;
	void *context;

	if (ibv_get_cq_event(device->completions, &cq, &context))
		return;
	ibv_ack_cq_events(cq, 1);
	c = context;
	if (ibv_poll_cq(cq, 1, &wc) != 1 || wc.status != IBV_WC_SUCCESS ||
	    report(c, "answer", post_answer(c, wc.byte_len)))
		drop(context);
}

int main(int argc, char **argv)
{
	struct sockaddr_storage addr;
	struct epoll_event ready;

	if (argc != 3)
		errx(2, "usage: %s HOST PORT", argv[0]);
	addr = look_up(argv[1], argv[2]);
	open_id(&listener, O_NONBLOCK);
	listen_on(&listener, &addr);
	poller = epoll_create1(EPOLL_CLOEXEC);
	if (poller < 0 || watch(listener.fd, NULL))
		err(1, "epoll");

	/* One descriptor at a time, since handling one may close another. */
	for (;;) {
		if (epoll_wait(poller, &ready, 1, -1) < 0) {
			if (errno != EINTR)
				err(1, "epoll_wait");
		} else if (ready.data.ptr) {
			on_completion(ready.data.ptr);
		} else {
			on_events();
		}
	}
}
