/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BENCH_H
#define BENCH_H

#include <err.h>
#include <stdbool.h>
#include <stdint.h>
#include <netinet/in.h>
#include <rdma/rdma_cma.h>
#include <rdma/rdma_cma_abi.h>

#define CHECK(condition) do {							\
	if (!(condition))							\
		err(1, "%s:%d: %s", __FILE__, __LINE__, #condition);		\
} while (0)

/* Addresses are in host order. They exist only on the guest's dummy netdev. */
#define LOCAL_ADDR	0xc6120001u		/* 198.18.0.1/15; aliases follow it */
#define DEAD_ADDR	(LOCAL_ADDR + 0x8000)	/* never answers ARP */
#define PEER_ADDR	(LOCAL_ADDR + 0x10000)	/* first of the static neighbours */
#define DEAD_RANGE	0x64400001u		/* 100.64.0.1/10, as silent */
/* The ends of the cable, each with a device of its own, and silent hosts on it. */
#define NEAR_ADDR	0xac100001u		/* 172.16.0.1/16 */
#define FAR_ADDR	(NEAR_ADDR + 1)
#define SILENT_ADDR	(NEAR_ADDR + 0x100)
#define PORT		2000
/* Explicit ports stay below the ephemeral range; more ids need more addresses. */
#define PORTS_PER_ADDRESS 30000
#define TIMEOUT_MS	600000

/*
 * A scenario with several figures has no unit, and calls report(). Each figure then has a row
 * called SCENARIO.FIGURE, without a function.
 */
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
#define MILLISECONDS	"milliseconds"
#define PEERS		"peers"

/* Each ends with an empty row. */
extern const struct scenario id_scenarios[], resolve_scenarios[], connect_scenarios[],
			     teardown_scenarios[], memory_scenarios[], weather_scenarios[],
			     mass_scenarios[];

/* main.c: how often an operation repeats in front of N ids that stay put. */
extern int repeats;
void report(const char *figure, double value);

/* meter.c */
void meter_settle(void);
void meter_start(void);
double meter_stop(int operations);
long long meter_now_ns(void);
double meter_ms(long long ns);
long long meter_slab_bytes(void);
long long file_number(const char *path, const char *format);

/* network.c */
struct sockaddr_in6 net_address(uint32_t addr, int port);
void net_create(void);
void net_destroy(void);
void net_add_aliases(int addresses);
void net_add_dead_range(void);
void net_move_to_bond(void);
void net_lay_cable(void);
void net_shape_cable(const char *netem);
void net_drop_every(int nth);
void net_delete_device(uint32_t index);
void net_run(const char *command);
void net_set_neighbour(uint32_t addr, bool permanent);
void file_write(const char *path, const char *text);

/* abi.c: one write() each. */
extern int client, server;
/* What resolves bind to. 0 leaves the choice to routing. */
extern uint32_t source_addr;
extern uint32_t next_qp_num;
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
bool event_within(int channel, int ms);
struct ucma_abi_event_resp next_event(int channel);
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

/* actors.c: processes around the one that measures. They end with it. */
struct server_state {
	_Atomic bool listens;
	_Atomic int connections;
	_Atomic long long last_change_ns;
};

struct bystander_state {
	_Atomic bool wanted;
	_Atomic int attempts;		/* connects in progress */
	_Atomic long long worst_ns;
};

struct storm {
	long long started_ns, slowest_ns, mean_ns;
};

void *shared_memory(size_t size);
pid_t actor_fork(void);
void actors_stop(void);
void serve(struct server_state *state, int port, int stuck_s, int most_delay_ms);
struct server_state *server_start(int port, int stuck_s, int most_delay_ms);
uint32_t *routed_ids(int n, uint32_t addr, int addresses, int port);
struct storm storm_run(const uint32_t *ids, int n);
struct bystander_state *bystander_start(uint32_t addr);
void bystander_resume(struct bystander_state *state);
long long bystander_pause(struct bystander_state *state);

#endif
