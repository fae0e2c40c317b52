// SPDX-License-Identifier: GPL-2.0
/*
 * A bystander starts a connect to itself every 20 ms, whether or not the earlier ones
 * have ended. If it waited for them, chance would decide whether it met the worst moment.
 */
#include <poll.h>
#include <unistd.h>

#include "bench.h"

#define BYSTANDER_PORT	(PORT - 1)
#define INTERVAL_NS	20000000
#define MOST_ATTEMPTS	1024

/* What an attempt is known by. Each is set before the first event that names it. */
enum key { ACTIVE_ID, QP_NUM, PASSIVE_ID, KEYS };

static struct attempt {
	long long started_ns;
	uint32_t key[KEYS];
} attempts[MOST_ATTEMPTS];

static struct bystander_state *self;

static struct attempt *attempt_with(enum key key, uint32_t value)
{
	for (int i = 0; i < self->attempts; i++)
		if (attempts[i].key[key] == value)
			return &attempts[i];
	errx(1, "an event is for none of the bystander's connects");
}

static void attempt_start(uint32_t addr)
{
	struct attempt attempt = { meter_now_ns(), { [QP_NUM] = -1, [PASSIVE_ID] = -1 } };

	CHECK(self->attempts < MOST_ATTEMPTS);
	attempt.key[ACTIVE_ID] = resolving_id(addr, BYSTANDER_PORT);
	attempts[self->attempts++] = attempt;
}

static void attempt_end(struct attempt *attempt)
{
	long long took;

	id_destroy(client, attempt->key[ACTIVE_ID]);
	id_destroy(server, attempt->key[PASSIVE_ID]);
	took = meter_now_ns() - attempt->started_ns;
	if (took > self->worst_ns)
		self->worst_ns = took;
	*attempt = attempts[--self->attempts];
}

static void attempt_advance(struct ucma_abi_event_resp event)
{
	switch (event.event) {
	case RDMA_CM_EVENT_ADDR_RESOLVED:
		id_resolve_route(event.id);
		break;
	case RDMA_CM_EVENT_ROUTE_RESOLVED:
		attempt_with(ACTIVE_ID, event.id)->key[QP_NUM] = next_qp_num;
		id_connect(event.id);
		break;
	case RDMA_CM_EVENT_CONNECT_REQUEST:
		attempt_with(QP_NUM, event.param.conn.qp_num)->key[PASSIVE_ID] = event.id;
		id_accept(event.id);
		break;
	case RDMA_CM_EVENT_CONNECT_RESPONSE:
		id_establish(event.id);
		break;
	case RDMA_CM_EVENT_ESTABLISHED:
		attempt_end(attempt_with(PASSIVE_ID, event.id));
		break;
	case RDMA_CM_EVENT_DEVICE_REMOVAL:
		CHECK(!self->attempts);
		break;
	default:
		errx(1, "a bystander got %s with status %d", rdma_event_str(event.event),
		     (int)event.status);
	}
}

static void advance_until(long long due_ns)
{
	struct pollfd channels[] = { { client, POLLIN }, { server, POLLIN } };
	long long left_ns;

	while ((left_ns = due_ns - meter_now_ns()) > 0)
		if (poll(channels, 2, meter_ms(left_ns)) > 0)
			attempt_advance(next_event(channels[0].revents ? client : server));
}

/* Connects on the device of @addr, while it is wanted. */
struct bystander_state *bystander_start(uint32_t addr)
{
	struct bystander_state *state = shared_memory(sizeof(*state));

	if (actor_fork())
		return state;

	self = state;
	source_addr = addr;
	id_listen(bound_id(server, addr, BYSTANDER_PORT));
	for (;; advance_until(meter_now_ns() + INTERVAL_NS))
		if (self->wanted)
			attempt_start(addr);
}

void bystander_resume(struct bystander_state *state)
{
	state->worst_ns = 0;
	state->wanted = true;
}

/* Returns its longest wait since it resumed. */
long long bystander_pause(struct bystander_state *state)
{
	state->wanted = false;
	while (state->attempts)
		usleep(10000);
	CHECK(state->worst_ns);
	return state->worst_ns;
}
