// SPDX-License-Identifier: GPL-2.0
/* Scenarios that resolve addresses and routes, to live and to dead neighbours. */
#include <stdio.h>
#include <stdlib.h>

#include "bench.h"

#define GOOD_RESOLVES		20
#define NEIGHBOUR_UPDATES	100

static double resolve_at_once(int n, uint32_t addr, int stride)
{
	uint32_t *ids = id_array(n);

	meter_start();
	resolve_all(ids, n, addr, stride);
	return meter_stop(n);
}

static double resolve_local(int n)
{
	return resolve_at_once(n, LOCAL_ADDR, 0);
}

static double resolve_peer(int n)
{
	net_set_neighbour(PEER_ADDR, true);
	return resolve_at_once(n, PEER_ADDR, 0);
}

static double resolve_many(int n)
{
	for (int i = 0; i < n; i++)
		net_set_neighbour(PEER_ADDR + i, true);
	return resolve_at_once(n, PEER_ADDR, 1);
}

static void resolved_ids(int n)
{
	net_set_neighbour(PEER_ADDR, true);
	resolve_all(id_array(n), n, PEER_ADDR, 0);
}

static double resolve_one(int n)
{
	uint32_t id;

	resolved_ids(n);
	meter_start();
	for (int i = 0; i < repeats; i++) {
		resolve_all(&id, 1, PEER_ADDR, 0);
		id_destroy(client, id);
	}
	return meter_stop(repeats);
}

static double neigh_update(int n)
{
	double cost;

	resolved_ids(n);
	meter_start();
	for (int i = 0; i < NEIGHBOUR_UPDATES; i++)
		net_set_neighbour(PEER_ADDR, i & 1);
	cost = meter_stop(NEIGHBOUR_UPDATES);
	expect_no_event(client);
	return cost;
}

/* @n ids that wait for one silent neighbour, or for one each. */
static uint32_t *dead_ids(int n, bool distinct)
{
	uint32_t *ids = id_array(n);

	for (int i = 0; i < n; i++)
		ids[i] = resolving_id(distinct ? DEAD_RANGE + i : DEAD_ADDR, nth_peer_port(i, n));
	return ids;
}

static double start_dead(int n, bool distinct)
{
	double cost;

	meter_start();
	dead_ids(n, distinct);
	cost = meter_stop(n);
	expect_no_event(client);
	return cost;
}

static double destroy_dead(int n, bool distinct, bool newest_first)
{
	uint32_t *ids = dead_ids(n, distinct);
	double cost;

	meter_start();
	for (int i = 0; i < n; i++)
		id_destroy(client, ids[newest_first ? n - 1 - i : i]);
	cost = meter_stop(n);
	expect_no_event(client);
	return cost;
}

static double resolve_beside_dead(int n, bool distinct, bool update_neighbour)
{
	net_set_neighbour(PEER_ADDR, true);
	net_set_neighbour(PEER_ADDR + 1, true);
	dead_ids(n, distinct);
	meter_start();
	for (int i = 0; i < GOOD_RESOLVES; i++) {
		uint32_t id;

		if (update_neighbour)
			net_set_neighbour(PEER_ADDR + 1, i & 1);
		id = resolving_id(PEER_ADDR, PORT);
		CHECK(expect_event(client, RDMA_CM_EVENT_ADDR_RESOLVED) == id);
		id_destroy(client, id);
	}
	return meter_stop(GOOD_RESOLVES);
}

static double dead_start(int n)
{
	return start_dead(n, false);
}

static double dead_fifo(int n)
{
	return destroy_dead(n, false, false);
}

static double dead_lifo(int n)
{
	return destroy_dead(n, false, true);
}

static double dead_quiet(int n)
{
	return resolve_beside_dead(n, false, false);
}

static double dead_update(int n)
{
	return resolve_beside_dead(n, false, true);
}

static double dead_many_start(int n)
{
	net_add_dead_range();
	return start_dead(n, true);
}

static double dead_many_lifo(int n)
{
	net_add_dead_range();
	return destroy_dead(n, true, true);
}

static double dead_many_update(int n)
{
	net_add_dead_range();
	return resolve_beside_dead(n, true, true);
}

static double sleep_in_handlers(int n)
{
	char command[128];
	long long elapsed;

	net_set_neighbour(PEER_ADDR, true);
	snprintf(command, sizeof(command), "insmod \"$SLEEPER\" ids=%d peer=%u", n, PEER_ADDR);
	CHECK(!system(command));
	elapsed = file_number("/sys/module/slow_handlers/parameters/elapsed_us", "%lld");
	CHECK(!system("rmmod slow_handlers"));
	return elapsed;
}

const struct scenario resolve_scenarios[] = {
	{ "resolve-local", resolve_local, INSTRUCTIONS,
	  "create and resolve address and route, N at once, to the local address" },
	{ "resolve-peer", resolve_peer, INSTRUCTIONS, "the same to one neighbour" },
	{ "resolve-many", resolve_many, INSTRUCTIONS, "the same to N neighbours", true },
	{ "resolve-one", resolve_one, INSTRUCTIONS,
	  "create, resolve address and route, and destroy, with N resolved" },
	{ "neigh-update", neigh_update, INSTRUCTIONS,
	  "a harmless update of the neighbour that N ids use" },
	{ "dead-start", dead_start, INSTRUCTIONS,
	  "create and start resolving a silent neighbour, mean over N" },
	{ "dead-fifo", dead_fifo, INSTRUCTIONS, "destroy N such ids, oldest first" },
	{ "dead-lifo", dead_lifo, INSTRUCTIONS, "destroy N such ids, newest first" },
	{ "dead-quiet", dead_quiet, INSTRUCTIONS,
	  "create, resolve a live neighbour and destroy, with N such ids" },
	{ "dead-update", dead_update, INSTRUCTIONS,
	  "the same, each after an update of an unrelated neighbour" },
	{ "dead-many-start", dead_many_start, INSTRUCTIONS,
	  "dead-start, to N distinct silent neighbours", true },
	{ "dead-many-lifo", dead_many_lifo, INSTRUCTIONS,
	  "dead-lifo, to N distinct silent neighbours", true },
	{ "dead-many-update", dead_many_update, INSTRUCTIONS,
	  "dead-update, to N distinct silent neighbours", true },
	{ "slow-handlers", sleep_in_handlers, MICROSECONDS,
	  "until N kernel ids have each slept 10 ms in their ADDR_RESOLVED handler" },
	{}
};
