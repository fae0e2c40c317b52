// SPDX-License-Identifier: GPL-2.0
/* Steps that several scenarios share, most of them over many ids at once. */
#include <stdlib.h>

#include "bench.h"

#define EPHEMERAL_PORTS 28232

uint32_t *id_array(int n)
{
	uint32_t *ids = calloc(n, sizeof(*ids));

	CHECK(ids);
	return ids;
}

uint32_t bound_id(int channel, uint32_t addr, int port)
{
	uint32_t id = id_create(channel);

	id_bind(channel, id, addr, port);
	return id;
}

uint32_t resolving_id(uint32_t addr, int port)
{
	uint32_t id = id_create(client);

	id_resolve_addr(id, addr, port);
	return id;
}

/* Adds the local addresses that @n calls of nth_bound_id() need. */
void make_room(int n)
{
	if (n > PORTS_PER_ADDRESS)
		net_add_aliases((n + PORTS_PER_ADDRESS - 1) / PORTS_PER_ADDRESS);
}

/* Explicit ports keep the search for a free one out of the figure. */
uint32_t nth_bound_id(int channel, int i)
{
	return bound_id(channel, LOCAL_ADDR + i / PORTS_PER_ADDRESS, PORT + i % PORTS_PER_ADDRESS);
}

/* More ids than there are ephemeral ports can exist only towards different endpoints. */
int nth_peer_port(int i, int n)
{
	return n < EPHEMERAL_PORTS ? PORT : PORT + i % 1000;
}

uint32_t *idle_ids(int n)
{
	uint32_t *ids = id_array(n);

	make_room(n);
	for (int i = 0; i < n; i++)
		ids[i] = nth_bound_id(client, i);
	return ids;
}

uint32_t *unread_ids(int n)
{
	uint32_t *ids = id_array(n);

	make_room(n);
	for (int i = 0; i < n; i++) {
		ids[i] = nth_bound_id(client, i);
		id_resolve_addr(ids[i], LOCAL_ADDR, PORT);
	}
	return ids;
}

/* Creates @n ids and resolves the address and route of the i'th to @addr + i * @stride. */
void resolve_all(uint32_t *ids, int n, uint32_t addr, int stride)
{
	for (int i = 0; i < n; i++)
		ids[i] = resolving_id(addr + i * stride, nth_peer_port(i, n));
	for (int i = 0; i < n; i++)
		expect_event(client, RDMA_CM_EVENT_ADDR_RESOLVED);
	for (int i = 0; i < n; i++)
		id_resolve_route(ids[i]);
	for (int i = 0; i < n; i++)
		expect_event(client, RDMA_CM_EVENT_ROUTE_RESOLVED);
}

void establish_all(const uint32_t *ids, int n)
{
	for (int i = 0; i < n; i++)
		id_connect(ids[i]);
	for (int i = 0; i < n; i++)
		id_accept(expect_event(server, RDMA_CM_EVENT_CONNECT_REQUEST));
	for (int i = 0; i < n; i++)
		id_establish(expect_event(client, RDMA_CM_EVENT_CONNECT_RESPONSE));
	for (int i = 0; i < n; i++)
		expect_event(server, RDMA_CM_EVENT_ESTABLISHED);
}

/* Disconnects and destroys both ends. */
void hang_up_all(const uint32_t *ids, int n)
{
	for (int i = 0; i < n; i++)
		id_disconnect(client, ids[i]);
	for (int i = 0; i < n; i++) {
		uint32_t passive = expect_event(server, RDMA_CM_EVENT_DISCONNECTED);

		id_disconnect(server, passive);
		id_destroy(server, passive);
	}
	for (int i = 0; i < n; i++)
		id_destroy(client, expect_event(client, RDMA_CM_EVENT_DISCONNECTED));
}

/* Listens and makes @n connections, one after another. Returns the active ends. */
uint32_t *connections(int n)
{
	uint32_t *ids = id_array(n);

	id_listen(bound_id(server, LOCAL_ADDR, PORT));
	for (int i = 0; i < n; i++) {
		resolve_all(&ids[i], 1, LOCAL_ADDR, 0);
		establish_all(&ids[i], 1);
	}
	return ids;
}
