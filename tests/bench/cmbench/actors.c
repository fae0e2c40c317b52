// SPDX-License-Identifier: GPL-2.0
/* The server and the crowd of clients of the weather scenarios. */
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench.h"

#define MOST_ACTORS	8
/* An accept that is put off is due on one of these ticks. */
#define TICK_MS		4
#define TICKS		1024

static pid_t actors[MOST_ACTORS];
static int actor_count;

void *shared_memory(size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	CHECK(memory != MAP_FAILED);
	return memory;
}

/* Like fork(). The child has channels and QP numbers of its own. */
pid_t actor_fork(void)
{
	pid_t child;

	CHECK(actor_count < MOST_ACTORS);
	child = fork();
	CHECK(child >= 0);
	actors[actor_count++] = child;
	if (!child) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		next_qp_num = actor_count << 20;
		close(client);
		close(server);
		channels_open();
	}
	return child;
}

/* An actor exits only if it has failed. */
void actors_stop(void)
{
	int status;

	while (actor_count--) {
		kill(actors[actor_count], SIGKILL);
		CHECK(waitpid(actors[actor_count], &status, 0) > 0);
		if (!WIFSIGNALED(status))
			errx(1, "an actor has failed");
	}
}

static struct due {
	struct due *next;
	uint32_t child;
} *wheel[TICKS];
static long long wheel_tick;
static int put_off;

static long long current_tick(void)
{
	return meter_now_ns() / 1000000 / TICK_MS;
}

/* The delays are spread evenly, and are the same in every sample. */
static void accept_later(uint32_t child, int most_delay_ms)
{
	static unsigned int serial;
	long long tick = current_tick() + 1 + serial++ * 7919 % most_delay_ms / TICK_MS;
	struct due *due = malloc(sizeof(*due));

	CHECK(due);
	*due = (struct due){ wheel[tick % TICKS], child };
	wheel[tick % TICKS] = due;
	if (!put_off++)
		wheel_tick = current_tick();
}

static void accept_those_due(void)
{
	for (; put_off && wheel_tick <= current_tick(); wheel_tick++) {
		struct due **slot = &wheel[wheel_tick % TICKS];

		for (; *slot; *slot = (*slot)->next, put_off--)
			id_accept((*slot)->child);
	}
}

/* Reads nothing for @stuck_s, and then accepts each request up to @most_delay_ms later. */
void serve(struct server_state *state, int port, int stuck_s, int most_delay_ms)
{
	id_listen(bound_id(server, FAR_ADDR, port));
	state->listens = true;
	sleep(stuck_s);
	for (;; accept_those_due()) {
		struct ucma_abi_event_resp event;

		if (put_off && !event_within(server, TICK_MS))
			continue;
		event = next_event(server);
		if (event.event == RDMA_CM_EVENT_CONNECT_REQUEST && most_delay_ms) {
			accept_later(event.id, most_delay_ms);
		} else if (event.event == RDMA_CM_EVENT_CONNECT_REQUEST) {
			id_accept(event.id);
		} else if (event.event == RDMA_CM_EVENT_ESTABLISHED) {
			state->connections++;
		} else {
			id_destroy(server, event.id);
			state->connections--;
		}
		state->last_change_ns = meter_now_ns();
	}
}

struct server_state *server_start(int port, int stuck_s, int most_delay_ms)
{
	struct server_state *state = shared_memory(sizeof(*state));

	if (!actor_fork())
		serve(state, port, stuck_s, most_delay_ms);
	while (!state->listens)
		usleep(1000);
	return state;
}

/* Routed to @addresses consecutive addresses in turn. */
uint32_t *routed_ids(int n, uint32_t addr, int addresses, int port)
{
	uint32_t *ids = id_array(n);

	for (int i = 0; i < n; i++) {
		ids[i] = resolving_id(addr + i % addresses, port);
		expect_event(client, RDMA_CM_EVENT_ADDR_RESOLVED);
		id_resolve_route(ids[i]);
		expect_event(client, RDMA_CM_EVENT_ROUTE_RESOLVED);
	}
	return ids;
}

/* Connects all at once. A connect that fails ends the benchmark. */
struct storm storm_run(const uint32_t *ids, int n)
{
	struct storm storm = { .started_ns = meter_now_ns() };

	for (int i = 0; i < n; i++)
		id_connect(ids[i]);
	for (int i = 0; i < n; i++) {
		id_establish(expect_event(client, RDMA_CM_EVENT_CONNECT_RESPONSE));
		storm.slowest_ns = meter_now_ns() - storm.started_ns;
		storm.mean_ns += storm.slowest_ns / n;
	}
	return storm;
}
