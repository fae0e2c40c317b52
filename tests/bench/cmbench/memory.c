// SPDX-License-Identifier: GPL-2.0
/* Scenarios that weigh ids: growth of the whole slab, so the lower layers count too. */
#include "bench.h"

static double slab_per_id(uint32_t *(*make)(int n), int n)
{
	long long before = meter_slab_bytes();

	make(n);
	return (double)(meter_slab_bytes() - before) / n;
}

static uint32_t *new_ids(int n)
{
	uint32_t *ids = id_array(n);

	for (int i = 0; i < n; i++)
		ids[i] = id_create(client);
	return ids;
}

static double mem_id(int n)
{
	return slab_per_id(new_ids, n);
}

static double mem_bound(int n)
{
	return slab_per_id(idle_ids, n);
}

static double mem_unread(int n)
{
	return slab_per_id(unread_ids, n);
}

static double mem_conn(int n)
{
	return slab_per_id(connections, n);
}

const struct scenario memory_scenarios[] = {
	{ "mem-id", mem_id, BYTES, "slab per new id" },
	{ "mem-bound", mem_bound, BYTES, "slab per bound id" },
	{ "mem-unread", mem_unread, BYTES, "slab per resolved id with an unread event" },
	{ "mem-conn", mem_conn, BYTES, "slab per connection, both ends" },
	{}
};
