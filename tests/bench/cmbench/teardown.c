// SPDX-License-Identifier: GPL-2.0
/* Scenarios in which ids end, or lose their device or link. */
#include <fcntl.h>
#include <unistd.h>

#include "bench.h"

static double destroy_all(const uint32_t *ids, int n)
{
	double cost;

	meter_start();
	for (int i = 0; i < n; i++)
		id_destroy(client, ids[i]);
	cost = meter_stop(n);
	expect_no_event(client);
	return cost;
}

static double destroy(int n)
{
	return destroy_all(idle_ids(n), n);
}

static double destroy_unread(int n)
{
	return destroy_all(unread_ids(n), n);
}

static double close_client(int n)
{
	meter_start();
	CHECK(!close(client));
	return meter_stop(n);
}

static double close_idle(int n)
{
	idle_ids(n);
	return close_client(n);
}

static double close_unread(int n)
{
	unread_ids(n);
	return close_client(n);
}

static double close_conn(int n)
{
	connections(n);
	meter_start();
	CHECK(!close(client));
	for (int i = 0; i < n; i++)
		expect_event(server, RDMA_CM_EVENT_DISCONNECTED);
	return meter_stop(n);
}

/* As when a job is killed: the second end to go finds N unread events. */
static double close_both(int n)
{
	connections(n);
	meter_start();
	CHECK(!close(client));
	meter_settle();
	CHECK(!close(server));
	return meter_stop(n);
}

static double storm_down(int n)
{
	uint32_t *ids = connections(n);

	meter_start();
	hang_up_all(ids, n);
	return meter_stop(n);
}

static double link_delete(int n)
{
	uint32_t device = id_device_index(idle_ids(n)[0]);

	meter_start();
	net_delete_device(device);
	for (int i = 0; i < n; i++)
		expect_event(client, RDMA_CM_EVENT_DEVICE_REMOVAL);
	return meter_stop(n);
}

static double failover(int n)
{
	int active_slave;

	net_move_to_bond();
	active_slave = open("/sys/class/net/bench0/bonding/active_slave", O_WRONLY);
	idle_ids(n);
	meter_start();
	CHECK(write(active_slave, "slave1", 6) == 6);
	for (int i = 0; i < n; i++)
		expect_event(client, RDMA_CM_EVENT_ADDR_CHANGE);
	return meter_stop(n);
}

const struct scenario teardown_scenarios[] = {
	{ "destroy", destroy, INSTRUCTIONS, "destroy N bound ids" },
	{ "destroy-unread", destroy_unread, INSTRUCTIONS, "the same, each with an unread event" },
	{ "close", close_idle, INSTRUCTIONS, "close a channel of N bound ids, per id" },
	{ "close-unread", close_unread, INSTRUCTIONS, "the same, each with an unread event" },
	{ "close-conn", close_conn, INSTRUCTIONS,
	  "close N active ends, until their peers know, per connection" },
	{ "close-both", close_both, INSTRUCTIONS,
	  "close the active and then the passive channel, per connection" },
	{ "storm-down", storm_down, INSTRUCTIONS, "disconnect and destroy both ends, N at once" },
	{ "link-delete", link_delete, INSTRUCTIONS,
	  "delete the device under N ids and read the events, per id", true },
	{ "failover", failover, INSTRUCTIONS,
	  "fail a bond over under N ids and read the events, per id", true },
	{}
};
