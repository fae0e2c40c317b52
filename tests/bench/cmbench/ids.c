// SPDX-License-Identifier: GPL-2.0
/* Scenarios that create, bind, listen and migrate. */
#include "bench.h"

static double create(int n)
{
	for (int i = 0; i < n; i++)
		id_create(client);
	meter_start();
	for (int i = 0; i < repeats; i++)
		id_destroy(client, id_create(client));
	return meter_stop(repeats);
}

static double bind_any(int n)
{
	for (int i = 0; i < n; i++)
		bound_id(client, LOCAL_ADDR, 0);
	meter_start();
	for (int i = 0; i < repeats; i++)
		id_destroy(client, bound_id(client, LOCAL_ADDR, 0));
	return meter_stop(repeats);
}

static double bind_fill(int n)
{
	meter_start();
	for (int i = 0; i < n; i++)
		bound_id(client, LOCAL_ADDR, 0);
	return meter_stop(n);
}

static double bind_reuse(int n)
{
	meter_start();
	for (int i = 0; i < n; i++) {
		uint32_t id = id_create(client);

		id_reuse_addr(client, id);
		id_bind(client, id, LOCAL_ADDR, PORT);
	}
	return meter_stop(n);
}

static double listen_ports(int n)
{
	make_room(n);
	meter_start();
	for (int i = 0; i < n; i++)
		id_listen(nth_bound_id(server, i));
	return meter_stop(n);
}

static double migrate(int n)
{
	uint32_t *ids = unread_ids(n);
	double cost;

	meter_start();
	for (int i = 0; i < n; i++)
		id_migrate_to_server(ids[i]);
	cost = meter_stop(n);

	expect_no_event(client);
	for (int i = 0; i < n; i++)
		CHECK(expect_event(server, RDMA_CM_EVENT_ADDR_RESOLVED) == ids[i]);
	return cost;
}

const struct scenario id_scenarios[] = {
	{ "create", create, INSTRUCTIONS, "create and destroy, with N ids alive" },
	{ "bind", bind_any, INSTRUCTIONS, "create, bind to port 0 and destroy, with N bound" },
	{ "bind-fill", bind_fill, INSTRUCTIONS, "create and bind to port 0, mean over N" },
	{ "bind-reuse", bind_reuse, INSTRUCTIONS, "create and bind to a shared port, mean over N" },
	{ "listen", listen_ports, INSTRUCTIONS, "create, bind and listen, mean over N ports" },
	{ "migrate", migrate, INSTRUCTIONS, "migrate N ids, each with an unread event" },
	{}
};
