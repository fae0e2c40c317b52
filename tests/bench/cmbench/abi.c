// SPDX-License-Identifier: GPL-2.0
/* The device's commands, written raw so that no library's cost is counted. Any failure is fatal. */
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include "bench.h"

#define COMMAND(channel, name, type, reply_size, ...) do {			\
	struct ucma_abi_##type message = {					\
		.cmd = UCMA_CMD_##name,						\
		.in = sizeof(message) - sizeof(struct ucma_abi_cmd_hdr),	\
		.out = (reply_size),						\
		__VA_ARGS__							\
	};									\
	if (write(channel, &message, sizeof(message)) < 0)			\
		err(1, #name);							\
} while (0)

#define QUERY(channel, name, type, reply, ...)					\
	COMMAND(channel, name, type, sizeof(reply), .response = (uintptr_t)&(reply), __VA_ARGS__)

/* Active ids live on one channel, listeners and their children on the other. */
int client, server;

/* No QP is made, but ib_cm takes a repeated number for a stale connection. */
uint32_t next_qp_num = 2;

uint32_t source_addr;

void channels_open(void)
{
	client = open("/dev/infiniband/rdma_cm", O_RDWR);
	server = open("/dev/infiniband/rdma_cm", O_RDWR);
	CHECK(client >= 0 && server >= 0);
}

uint32_t id_create(int channel)
{
	struct ucma_abi_create_id_resp reply;

	QUERY(channel, CREATE_ID, create_id, reply, .uid = 1, .ps = RDMA_PS_TCP);
	return reply.id;
}

void id_destroy(int channel, uint32_t id)
{
	struct ucma_abi_destroy_id_resp reply;

	QUERY(channel, DESTROY_ID, destroy_id, reply, .id = id);
}

void id_reuse_addr(int channel, uint32_t id)
{
	int on = 1;

	COMMAND(channel, SET_OPTION, set_option, 0, .id = id, .level = RDMA_OPTION_ID,
		.optname = RDMA_OPTION_ID_REUSEADDR, .optval = (uintptr_t)&on,
		.optlen = sizeof(on));
}

void id_bind(int channel, uint32_t id, uint32_t addr, int port)
{
	COMMAND(channel, BIND_IP, bind_ip, 0, .id = id, .addr = net_address(addr, port));
}

/* The backlog is net.rdma_ucm.max_backlog. */
void id_listen(uint32_t id)
{
	COMMAND(server, LISTEN, listen, 0, .id = id);
}

void id_resolve_addr(uint32_t id, uint32_t addr, int port)
{
	COMMAND(client, RESOLVE_IP, resolve_ip, 0, .id = id, .dst_addr = net_address(addr, port),
		.src_addr = source_addr ? net_address(source_addr, 0) : (struct sockaddr_in6){},
		.timeout_ms = TIMEOUT_MS);
}

void id_resolve_route(uint32_t id)
{
	COMMAND(client, RESOLVE_ROUTE, resolve_route, 0, .id = id, .timeout_ms = TIMEOUT_MS);
}

void id_connect(uint32_t id)
{
	COMMAND(client, CONNECT, connect, 0, .id = id,
		.conn_param = { .qp_num = next_qp_num++, .valid = 1 });
}

void id_accept(uint32_t id)
{
	COMMAND(server, ACCEPT, accept, 0, .id = id, .uid = 1,
		.conn_param = { .qp_num = next_qp_num++, .valid = 1 });
}

void id_establish(uint32_t id)
{
	COMMAND(client, ACCEPT, accept, 0, .id = id);
}

void id_disconnect(int channel, uint32_t id)
{
	COMMAND(channel, DISCONNECT, disconnect, 0, .id = id);
}

void id_migrate_to_server(uint32_t id)
{
	struct ucma_abi_migrate_resp reply;

	QUERY(server, MIGRATE_ID, migrate_id, reply, .id = id, .fd = client);
}

uint32_t id_device_index(uint32_t id)
{
	struct ucma_abi_query_route_resp reply;

	QUERY(client, QUERY_ROUTE, query, reply, .id = id);
	return reply.ibdev_index;
}

bool event_within(int channel, int ms)
{
	return poll(&(struct pollfd){ .fd = channel, .events = POLLIN }, 1, ms) > 0;
}

struct ucma_abi_event_resp next_event(int channel)
{
	struct ucma_abi_event_resp event;

	QUERY(channel, GET_EVENT, get_event, event);
	return event;
}

/* Returns the id that the event is for. */
uint32_t expect_event(int channel, enum rdma_cm_event_type type)
{
	struct ucma_abi_event_resp event;

	do {
		event = next_event(channel);
	} while (event.event == RDMA_CM_EVENT_TIMEWAIT_EXIT);
	if (event.event != type || event.status)
		errx(1, "expected %s, got %s with status %d", rdma_event_str(type),
		     rdma_event_str(event.event), (int)event.status);
	return event.id;
}

void expect_no_event(int channel)
{
	if (event_within(channel, 0))
		errx(1, "an unexpected event is waiting");
}
