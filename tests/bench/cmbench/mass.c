// SPDX-License-Identifier: GPL-2.0
/* A client with N connections starts, is killed, starts again, and loses its device. */
#include <signal.h>
#include <unistd.h>

#include "bench.h"

/* Longer than ib_cm waits before it repeats a message. */
#define QUIET_S 6

static struct server_state *peer;
static struct bystander_state *near, *far;

/* Connects all at once, and then waits for the end of its device. */
static pid_t client_start(int n, struct storm *storm)
{
	_Atomic bool *routed = shared_memory(sizeof(*routed));
	pid_t pid = actor_fork();

	if (!pid) {
		uint32_t *ids = routed_ids(n, FAR_ADDR, 1, PORT);

		*routed = true;
		usleep(100000);
		*storm = storm_run(ids, n);
		for (;;)
			id_destroy(client, expect_event(client, RDMA_CM_EVENT_DEVICE_REMOVAL));
	}
	while (!*routed)
		usleep(10000);
	return pid;
}

static void await_connections(int n)
{
	while (peer->connections < n)
		usleep(100000);
}

static void watch(void)
{
	bystander_resume(near);
	bystander_resume(far);
}

static double longest_wait(void)
{
	long long first = bystander_pause(near), second = bystander_pause(far);

	return meter_ms(first > second ? first : second);
}

/* Until the server has heard all that it will. */
static double time_until_quiet(long long since)
{
	do {
		usleep(100000);
	} while (peer->connections && meter_now_ns() - peer->last_change_ns < QUIET_S * 1000000000LL);
	return meter_ms(peer->last_change_ns - since);
}

static long long begin_step(void)
{
	peer->last_change_ns = meter_now_ns();
	return peer->last_change_ns;
}

static double mass(int n)
{
	struct storm *storm = shared_memory(sizeof(*storm));
	long long started;
	uint32_t device;
	int untold;
	pid_t pid;

	net_lay_cable();
	peer = server_start(PORT, 0, 0);
	near = bystander_start(NEAR_ADDR);
	far = bystander_start(FAR_ADDR);

	pid = client_start(n, storm);
	watch();
	await_connections(n);
	report("connect", meter_ms(peer->last_change_ns - storm->started_ns));
	report("connect-bystander", longest_wait());

	watch();
	started = begin_step();
	kill(pid, SIGKILL);
	report("kill", time_until_quiet(started));
	report("kill-bystander", longest_wait());
	untold = peer->connections;
	report("kill-untold", untold);

	sleep(QUIET_S);
	client_start(n, storm);
	await_connections(untold + n);
	device = id_device_index(bound_id(client, NEAR_ADDR, 0));
	bystander_resume(far);
	started = begin_step();
	net_delete_device(device);
	report("removal", time_until_quiet(started));
	report("removal-bystander", meter_ms(bystander_pause(far)));
	report("removal-untold", peer->connections - untold);
	return 0;
}

const struct scenario mass_scenarios[] = {
	{ "mass", mass, .spoils_network = true },
	{ "mass.connect", NULL, MILLISECONDS, "until N connects at once are all established" },
	{ "mass.connect-bystander", NULL, MILLISECONDS, "a bystander's slowest connect meanwhile" },
	{ "mass.kill", NULL, MILLISECONDS,
	  "from the kill of a client with N connections to the last that its server hears" },
	{ "mass.kill-bystander", NULL, MILLISECONDS, "a bystander's slowest connect meanwhile" },
	{ "mass.kill-untold", NULL, PEERS, "connections whose server is never told of the kill" },
	{ "mass.removal", NULL, MILLISECONDS, "the same when the client's device is removed" },
	{ "mass.removal-bystander", NULL, MILLISECONDS, "a bystander's slowest connect meanwhile" },
	{ "mass.removal-untold", NULL, PEERS, "connections whose server is never told of that" },
	{}
};
