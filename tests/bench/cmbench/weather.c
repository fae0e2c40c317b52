// SPDX-License-Identifier: GPL-2.0
/* Scenarios in which the network, the peer or the host misbehaves. Figures are elapsed time. */
#define _GNU_SOURCE
#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

#include "bench.h"

#define TENANT(file)	"/sys/fs/cgroup/tenant/" file
#define FAR_HEARS	"/proc/sys/net/ipv4/conf/far/accept_local"
#define SLOW_MS		2000
#define AWAY_S		10
#define RACK		150
#define PATIENCE_MS	120000

static struct storm storm_to_server(int n, int stuck_s, int most_delay_ms)
{
	uint32_t *ids = routed_ids(n, FAR_ADDR, 1, PORT);

	server_start(PORT, stuck_s, most_delay_ms);
	return storm_run(ids, n);
}

static double loss(int n)
{
	net_lay_cable();
	net_drop_every(100);
	return meter_ms(storm_to_server(n, 0, 0).mean_ns);
}

static double long_cable(int n)
{
	net_lay_cable();
	net_shape_cable("delay 40ms");
	return meter_ms(storm_to_server(n, 0, 0).slowest_ns);
}

static double slow_server(int n)
{
	net_lay_cable();
	return meter_ms(storm_to_server(n, 0, SLOW_MS).slowest_ns);
}

static double stuck_server(int n)
{
	net_lay_cable();
	return meter_ms(storm_to_server(n, AWAY_S, 0).slowest_ns);
}

static double outage(int n)
{
	uint32_t *ids;

	net_lay_cable();
	ids = routed_ids(n, FAR_ADDR, 1, PORT);
	server_start(PORT, 0, 0);
	file_write(FAR_HEARS, "0");
	if (!actor_fork()) {
		sleep(AWAY_S);
		file_write(FAR_HEARS, "1");
		pause();
	}
	return meter_ms(storm_run(ids, n).slowest_ns);
}

static void connect_to_dead_hosts(int n, int hosts)
{
	_Atomic bool *pending = shared_memory(sizeof(*pending));

	for (int i = 0; i < hosts; i++)
		net_set_neighbour(SILENT_ADDR + i, true);
	if (!actor_fork()) {
		uint32_t *ids = routed_ids(n, SILENT_ADDR, hosts, PORT);

		for (int i = 0; i < n; i++)
			id_connect(ids[i]);
		*pending = true;
		pause();
	}
	while (!*pending)
		usleep(10000);
	sleep(2);
}

static double time_until_told(uint32_t id, struct server_state *peer)
{
	long long started = meter_now_ns();
	int before = peer->connections;

	id_disconnect(client, id);
	id_destroy(client, id);
	for (int waited = 0; waited < PATIENCE_MS; waited += 100) {
		usleep(100000);
		if (peer->connections < before)
			return meter_ms(peer->last_change_ns - started);
	}
	return PATIENCE_MS;
}

/* Each figure is taken after a pause, so that the healthy host has not just been heard from. */
static double behind_dead(int n, int hosts)
{
	struct server_state *peer;
	uint32_t *ids;

	net_lay_cable();
	peer = server_start(PORT, 0, 0);
	server_start(PORT + 1, 0, SLOW_MS);
	ids = routed_ids(2, FAR_ADDR, 1, PORT);
	storm_run(&ids[0], 1);

	connect_to_dead_hosts(n, hosts);
	report("connect", meter_ms(storm_run(&ids[1], 1).slowest_ns));
	sleep(2);
	report("disconnect", time_until_told(ids[0], peer));
	sleep(2);
	ids = routed_ids(100, FAR_ADDR, 1, PORT + 1);
	report("slow", meter_ms(storm_run(ids, 100).slowest_ns));
	return 0;
}

static double dead_host(int n)
{
	return behind_dead(n, 1);
}

static double dead_rack(int n)
{
	return behind_dead(n, RACK);
}

static double tenant_over_limit(int n)
{
	struct server_state *tenant = shared_memory(sizeof(*tenant));
	struct bystander_state *bystander;
	uint32_t *ids;
	long long worst;

	net_lay_cable();
	file_write(TENANT("memory.high"), "max");
	if (!actor_fork()) {
		file_write(TENANT("cgroup.procs"), "0");
		CHECK(mmap(NULL, 16 << 20, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0) != MAP_FAILED);
		serve(tenant, PORT, 0, 0);
	}
	ids = routed_ids(n, FAR_ADDR, 1, PORT);
	bystander = bystander_start(FAR_ADDR);
	sleep(1);

	file_write(TENANT("memory.high"), "13M");
	bystander_resume(bystander);
	for (int i = 0; i < n; i++) {
		id_connect(ids[i]);
		usleep(2000);
	}
	worst = bystander_pause(bystander);
	file_write(TENANT("memory.high"), "max");
	for (int i = 0; i < n; i++)
		expect_event(client, RDMA_CM_EVENT_CONNECT_RESPONSE);
	return meter_ms(worst);
}

/* Needs a second CPU. The delay keeps the cable from answering ARP inside the call. */
static double poller(int n)
{
	cpu_set_t second = {};
	long long started;

	net_lay_cable();
	net_run("for i in $(seq 100); do echo address add 172.16.2.$i/16 dev far; done | ip -batch -");
	net_shape_cable("delay 5ms");
	sleep(10);
	CHECK(n <= 100);
	CPU_SET(1, &second);
	CHECK(!sched_setaffinity(0, sizeof(second), &second));
	CHECK(!sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 10 }));

	started = meter_now_ns();
	for (int i = 0; i < n; i++) {
		resolving_id(NEAR_ADDR + 0x200 + i, PORT);
		while (!event_within(client, 0))
			;
		expect_event(client, RDMA_CM_EVENT_ADDR_RESOLVED);
	}
	return meter_ms((meter_now_ns() - started) / n);
}

#define BEHIND_DEAD(name, function, hosts)						\
	{ name, function, .spoils_network = true },					\
	{ name ".connect", NULL, MILLISECONDS,						\
	  "a connect to a healthy peer, with N connects pending to " hosts },		\
	{ name ".disconnect", NULL, MILLISECONDS,					\
	  "until that peer hears of a disconnect and destroy; 120,000 is never" },	\
	{ name ".slow", NULL, MILLISECONDS,						\
	  "the last of 100 connects to that peer, which takes 0 to 2 s to accept" }

const struct scenario weather_scenarios[] = {
	{ "loss", loss, MILLISECONDS,
	  "the mean of N connects at once, with every 100th packet lost each way", true },
	{ "delay", long_cable, MILLISECONDS,
	  "the last of N connects at once, over a round trip of 80 ms", true },
	{ "slow-server", slow_server, MILLISECONDS,
	  "the last of N connects at once, to a server that takes 0 to 2 s to accept", true },
	{ "stuck-server", stuck_server, MILLISECONDS,
	  "the last of N connects at once, to a server that reads nothing for 10 s", true },
	{ "outage", outage, MILLISECONDS,
	  "the last of N connects at once, to a host that is away for 10 s", true },
	BEHIND_DEAD("dead-host", dead_host, "one dead host"),
	BEHIND_DEAD("dead-rack", dead_rack, "150 dead hosts"),
	{ "cgroup", tenant_over_limit, MILLISECONDS,
	  "a bystander's slowest connect, while N clients call a server over its memory.high", true },
	{ "poller", poller, MILLISECONDS,
	  "resolving a cold neighbour 10 ms away from a real-time thread that spins, mean of N", true },
	{}
};
