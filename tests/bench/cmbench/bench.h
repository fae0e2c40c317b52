/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BENCH_H
#define BENCH_H

#include <err.h>
#include <stdbool.h>
#include <stdint.h>
#include <netinet/in.h>
#include <rdma/rdma_cma.h>

#define CHECK(condition) do {							\
	if (!(condition))							\
		err(1, "%s:%d: %s", __FILE__, __LINE__, #condition);		\
} while (0)

/* Addresses are in host order. They exist only on the guest's dummy netdev. */
#define LOCAL_ADDR	0xc6120001u		/* 198.18.0.1/15; aliases follow it */
#define DEAD_ADDR	(LOCAL_ADDR + 0x8000)	/* never answers ARP */
#define PEER_ADDR	(LOCAL_ADDR + 0x10000)	/* first of the static neighbours */
#define DEAD_RANGE	0x64400001u		/* 100.64.0.1/10, as silent */
#define PORT		2000
/* Explicit ports stay below the ephemeral range; more ids need more addresses. */
#define PORTS_PER_ADDRESS 30000
#define TIMEOUT_MS	600000

struct scenario {
	const char *name;
	/* Returns the figure, in @unit. */
	double (*run)(int n);
	const char *unit;
	const char *operation;
	bool spoils_network;
};

#define INSTRUCTIONS	"instructions"
#define BYTES		"bytes"
#define MICROSECONDS	"microseconds"

/* Each ends with an empty row. */
extern const struct scenario id_scenarios[], resolve_scenarios[], connect_scenarios[],
			     teardown_scenarios[], memory_scenarios[];

/* main.c: how often an operation repeats in front of N ids that stay put. */
extern int repeats;

/* meter.c */
void meter_settle(void);
void meter_start(void);
double meter_stop(int operations);
long long meter_now_ns(void);
long long meter_slab_bytes(void);
long long file_number(const char *path, const char *format);

/* network.c */
struct sockaddr_in6 net_address(uint32_t addr, int port);
void net_create(void);
void net_destroy(void);
void net_add_aliases(int addresses);
void net_add_dead_range(void);
void net_move_to_bond(void);
void net_set_neighbour(uint32_t addr, bool permanent);
void file_write(const char *path, const char *text);

/* abi.c: one write() each. */
extern int client, server;
void channels_open(void);
uint32_t id_create(int channel);
void id_destroy(int channel, uint32_t id);
void id_reuse_addr(int channel, uint32_t id);
void id_bind(int channel, uint32_t id, uint32_t addr, int port);
void id_listen(uint32_t id);
void id_resolve_addr(uint32_t id, uint32_t addr, int port);
void id_resolve_route(uint32_t id);
void id_connect(uint32_t id);
void id_accept(uint32_t id);
void id_establish(uint32_t id);
void id_disconnect(int channel, uint32_t id);
void id_migrate_to_server(uint32_t id);
uint32_t id_device_index(uint32_t id);
uint32_t expect_event(int channel, enum rdma_cm_event_type type);
void expect_no_event(int channel);

/* steps.c: what scenarios are made of. */
uint32_t *id_array(int n);
uint32_t bound_id(int channel, uint32_t addr, int port);
uint32_t resolving_id(uint32_t addr, int port);
void make_room(int n);
uint32_t nth_bound_id(int channel, int i);
int nth_peer_port(int i, int n);
uint32_t *idle_ids(int n);
uint32_t *unread_ids(int n);
void resolve_all(uint32_t *ids, int n, uint32_t addr, int stride);
void establish_all(const uint32_t *ids, int n);
void hang_up_all(const uint32_t *ids, int n);
uint32_t *connections(int n);

#endif
