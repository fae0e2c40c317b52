// SPDX-License-Identifier: GPL-2.0
/* Scenarios that make connections. Both ends are in one thread, and have no QP. */
#include <stdio.h>
#include <unistd.h>

#include "bench.h"

#define MAX_BACKLOG "/proc/sys/net/rdma_ucm/max_backlog"

/* A connection's last cost is the timer that ib_cm leaves behind. */
static void outlast_timewait(void)
{
	sleep(2);
}

static double measure_cycles(void)
{
	uint32_t id;

	outlast_timewait();
	meter_start();
	for (int i = 0; i < repeats; i++) {
		resolve_all(&id, 1, LOCAL_ADDR, 0);
		establish_all(&id, 1);
		hang_up_all(&id, 1);
	}
	outlast_timewait();
	return meter_stop(repeats);
}

static double cycle(int n)
{
	connections(n);
	return measure_cycles();
}

static double connect_ports(int n)
{
	make_room(n);
	for (int i = 0; i < n; i++)
		id_listen(nth_bound_id(server, i));
	return measure_cycles();
}

static double connect_addrs(int n)
{
	net_add_aliases(n);
	for (int i = 0; i < n; i++)
		id_listen(bound_id(server, LOCAL_ADDR + i, PORT));
	return measure_cycles();
}

static struct rdma_cm_id *library_event(struct rdma_event_channel *channel,
					enum rdma_cm_event_type type)
{
	struct rdma_cm_event *event;
	struct rdma_cm_id *id;

	CHECK(!rdma_get_cm_event(channel, &event) && event->event == type && !event->status);
	id = event->id;
	rdma_ack_cm_event(event);
	return id;
}

static void library_cycle(struct rdma_event_channel *near, struct rdma_event_channel *far,
			  struct sockaddr *destination)
{
	static struct rdma_conn_param param = { .qp_num = 1 };
	struct rdma_cm_id *active, *passive;

	CHECK(!rdma_create_id(near, &active, NULL, RDMA_PS_TCP));
	CHECK(!rdma_resolve_addr(active, NULL, destination, TIMEOUT_MS));
	library_event(near, RDMA_CM_EVENT_ADDR_RESOLVED);
	CHECK(!rdma_resolve_route(active, TIMEOUT_MS));
	library_event(near, RDMA_CM_EVENT_ROUTE_RESOLVED);

	param.qp_num++;
	CHECK(!rdma_connect(active, &param));
	passive = library_event(far, RDMA_CM_EVENT_CONNECT_REQUEST);
	param.qp_num++;
	CHECK(!rdma_accept(passive, &param));
	library_event(near, RDMA_CM_EVENT_CONNECT_RESPONSE);
	CHECK(!rdma_establish(active));
	library_event(far, RDMA_CM_EVENT_ESTABLISHED);

	CHECK(!rdma_disconnect(active));
	library_event(far, RDMA_CM_EVENT_DISCONNECTED);
	CHECK(!rdma_disconnect(passive) && !rdma_destroy_id(passive));
	library_event(near, RDMA_CM_EVENT_DISCONNECTED);
	CHECK(!rdma_destroy_id(active));
}

static double cycle_lib(int n)
{
	struct rdma_event_channel *near = rdma_create_event_channel();
	struct rdma_event_channel *far = rdma_create_event_channel();
	struct sockaddr_in6 address = net_address(LOCAL_ADDR, PORT);
	struct rdma_cm_id *listener;

	CHECK(near && far && !rdma_create_id(far, &listener, NULL, RDMA_PS_TCP));
	CHECK(!rdma_bind_addr(listener, (struct sockaddr *)&address) && !rdma_listen(listener, 0));
	meter_start();
	for (int i = 0; i < n; i++)
		library_cycle(near, far, (struct sockaddr *)&address);
	outlast_timewait();
	return meter_stop(n);
}

static void listen_with_room_for_all(void)
{
	char before[24];

	snprintf(before, sizeof(before), "%lld", file_number(MAX_BACKLOG, "%lld"));
	file_write(MAX_BACKLOG, "1000000");
	id_listen(bound_id(server, LOCAL_ADDR, PORT));
	file_write(MAX_BACKLOG, before);
}

static double storm(int n)
{
	uint32_t *ids = id_array(n);

	listen_with_room_for_all();
	resolve_all(ids, n, LOCAL_ADDR, 0);
	meter_start();
	establish_all(ids, n);
	return meter_stop(n);
}

static double storm_backlog(int n)
{
	uint32_t *ids = id_array(n);
	long long started;

	id_listen(bound_id(server, LOCAL_ADDR, PORT));
	resolve_all(ids, n, LOCAL_ADDR, 0);
	meter_start();
	started = meter_now_ns();
	establish_all(ids, n);
	return (meter_now_ns() - started) / 1000.0;
}

const struct scenario connect_scenarios[] = {
	{ "cycle", cycle, INSTRUCTIONS,
	  "a connection from create to destroy, both ends, with N idle connections" },
	{ "cycle-lib", cycle_lib, INSTRUCTIONS, "the same through librdmacm, N times, none idle" },
	{ "connect-ports", connect_ports, INSTRUCTIONS, "cycle, with listeners on N ports" },
	{ "connect-addrs", connect_addrs, INSTRUCTIONS,
	  "cycle, to the oldest of N addresses that listen on one port", true },
	{ "storm", storm, INSTRUCTIONS, "connect to established, N at once, backlog raised" },
	{ "storm-backlog", storm_backlog, MICROSECONDS,
	  "until N connects at once are established, with the default backlog" },
	{}
};
