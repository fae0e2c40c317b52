// SPDX-License-Identifier: GPL-2.0
/* Takes ids through their states, and waits for their events. */
#include <fcntl.h>
#include <poll.h>
#include "harness.h"

static uint64_t new_uid(void)
{
	static uint64_t last = 0x1d00000000;	/* more than 32 bits, to show truncation */

	return __atomic_add_fetch(&last, 1, __ATOMIC_RELAXED);
}

int channel(void)
{
	return OK(kcma_open(O_NONBLOCK));
}

bool event_within(int fd, int ms)
{
	return OK(SYS(poll(&(struct pollfd){ .fd = fd, .events = POLLIN }, 1, ms)));
}

struct ucma_abi_event_resp next_event(int fd)
{
	struct ucma_abi_event_resp event;

	event_within(fd, -1);
	OK(kcma_get_event(fd, &event));
	return event;
}

struct ucma_abi_event_resp expect_event(const char *file, int line, int fd, uint32_t type,
					int status)
{
	struct ucma_abi_event_resp event;

	waiting_for(file, line, kcma_event_name(type));
	do {
		event = next_event(fd);
	} while (event.event != type && event.event == RDMA_CM_EVENT_TIMEWAIT_EXIT);
	if (event.event != type || (int)event.status != status)
		fail_at(file, line, "got %s status %d, expected %s status %d",
			kcma_event_name(event.event), event.status, kcma_event_name(type), status);
	return event;
}

void expect_no_event(const char *file, int line, int fd)
{
	while (event_within(fd, 0)) {
		struct ucma_abi_event_resp event = next_event(fd);

		if (event.event != RDMA_CM_EVENT_TIMEWAIT_EXIT)
			fail_at(file, line, "got %s status %d, expected no event",
				kcma_event_name(event.event), event.status);
	}
}

struct end created(int fd, enum rdma_port_space ps)
{
	struct end end = { .fd = fd, .uid = new_uid() };

	OK(kcma_create_id(fd, end.uid, ps, IBV_QPT_RC, &end.id));
	return end;
}

struct end bound(int fd, enum rdma_port_space ps, const struct sockaddr *addr)
{
	struct end end = created(fd, ps);

	OK(kcma_bind(fd, end.id, addr));
	return end;
}

struct end listening(int fd, enum rdma_port_space ps, const struct sockaddr *addr, int backlog)
{
	struct end end = bound(fd, ps, addr);

	OK(kcma_listen(fd, end.id, backlog));
	return end;
}

struct end resolved(int fd, enum rdma_port_space ps, const struct sockaddr *dst)
{
	struct end end = created(fd, ps);

	OK(kcma_resolve_addr(fd, end.id, NULL, dst, RESOLVE_MS));
	EXPECT_EQ(EXPECT_EVENT(fd, ADDR_RESOLVED, 0).id, end.id);
	return end;
}

struct end routed(int fd, enum rdma_port_space ps, const struct sockaddr *dst)
{
	struct end end = resolved(fd, ps, dst);

	OK(kcma_resolve_route(fd, end.id, RESOLVE_MS));
	EXPECT_EQ(EXPECT_EVENT(fd, ROUTE_RESOLVED, 0).id, end.id);
	return end;
}

struct end connecting(int fd, enum rdma_port_space ps, const struct sockaddr *dst)
{
	struct end end = routed(fd, ps, dst);
	struct ucma_abi_conn_param param = conn_param(&end);

	OK(kcma_connect(fd, end.id, &param, NULL));
	return end;
}

struct end requested(const struct end *listener, struct ucma_abi_event_resp *event)
{
	struct ucma_abi_event_resp request = EXPECT_EVENT(listener->fd, CONNECT_REQUEST, 0);

	EXPECT_EQ(request.uid, listener->uid);
	if (event)
		*event = request;
	return (struct end){ .fd = listener->fd, .id = request.id, .uid = new_uid() };
}

void establish(struct end *client, struct end *server)
{
	struct ucma_abi_conn_param param = conn_param(server);

	OK(kcma_accept(server->fd, server->id, server->uid, &param, NULL));
	if (on_iwarp()) {
		EXPECT_EVENT(client->fd, ESTABLISHED, 0);
	} else {
		EXPECT_EVENT(client->fd, CONNECT_RESPONSE, 0);
		OK(kcma_accept(client->fd, client->id, 0, NULL, NULL));
	}
	EXPECT_EVENT(server->fd, ESTABLISHED, 0);
}

struct pair pending_pair(const char *ip)
{
	struct pair pair;

	pair.listener = listening(channel(), RDMA_PS_TCP, ADDR(ip, 0), 0);
	pair.client = connecting(channel(), RDMA_PS_TCP, ADDR(ip, local_port(&pair.listener)));
	pair.server = requested(&pair.listener, NULL);
	return pair;
}

struct pair connected_pair(const char *ip)
{
	struct pair pair = pending_pair(ip);

	establish(&pair.client, &pair.server);
	return pair;
}

struct ucma_abi_query_addr_resp query_addr(const struct end *end)
{
	struct ucma_abi_query_addr_resp reply;

	OK(kcma_query(end->fd, end->id, UCMA_QUERY_ADDR, &reply, sizeof(reply)));
	return reply;
}

uint16_t local_port(const struct end *end)
{
	struct ucma_abi_query_addr_resp reply = query_addr(end);

	return port_of(&reply.src_addr);
}
