// SPDX-License-Identifier: GPL-2.0
/*
 * The state machine, as data: which inputs each state takes, where they lead
 * and what the consumer hears. A call that the table refuses fails with
 * -EINVAL; news that it refuses is dropped.
 */
#include <kcma/compat.h>
#include <rdma/rdma_cm.h>

#include "lib/state.h"

#define IN(state)	BIT(CMA_ST_##state)
#define ANY		(BIT(CMA_ST_COUNT) - 1)
#define ALIVE		(ANY & ~(IN(DEVICE_REMOVED) | IN(DESTROYING)))
#define CONNECTING	(IN(REQUEST_SENT) | IN(REQUEST_ACKED))
#define HANDSHAKE	(CONNECTING | IN(REQUEST_RECEIVED) | IN(REPLY_SENT) | IN(REPLY_RECEIVED))
#define OPEN		(HANDSHAKE | IN(ESTABLISHED) | IN(DISCONNECTING))
#define CONNECTION	(OPEN | IN(CLOSED) | IN(FAILED))
#define UNCONNECTED	(ALIVE & ~(CONNECTION | IN(DISCONNECTED) | IN(LISTEN)))
#define WAITING		(IN(ADDR_QUERY) | IN(ROUTE_QUERY) | IN(SERVICE_QUERY) | CONNECTING | \
			 IN(REQUEST_RECEIVED) | IN(REPLY_SENT) | IN(DISCONNECTING))

#define MOVE(states, state)	.from = (states), .to = CMA_ST_##state
#define STAY(states)		.stay = (states)
#define TELL(name)		.tells = true, .event = RDMA_CM_EVENT_##name
#define TELL_NEW(name)		.tells = true, .event = KCMA_EVENT_##name

static const struct cma_rule {
	u32 from;		/* these states lead to @to */
	u32 stay;		/* the rest of these take the input and stay */
	enum cma_state to;
	bool tells;
	u8 event;
} cma_rules[CMA_IN_COUNT] = {
	[CMA_IN_BIND]		  = { MOVE(IN(IDLE), BOUND) },
	[CMA_IN_RESOLVE_ADDR]	  = { MOVE(IN(BOUND), ADDR_QUERY) },
	[CMA_IN_RESOLVE_ROUTE]	  = { MOVE(IN(ADDR_RESOLVED) | IN(SERVICE_RESOLVED), ROUTE_QUERY) },
	[CMA_IN_SET_PATH]	  = { MOVE(IN(ADDR_RESOLVED), ROUTE_RESOLVED) },
	[CMA_IN_RESOLVE_SERVICE]  = { MOVE(IN(BOUND), SERVICE_QUERY) },
	[CMA_IN_LISTEN]		  = { MOVE(IN(BOUND), LISTEN) },
	[CMA_IN_CONNECT]	  = { MOVE(IN(ROUTE_RESOLVED), REQUEST_SENT) },
	[CMA_IN_JOIN]		  = { STAY(IN(BOUND) | IN(ADDR_RESOLVED)) },
	[CMA_IN_DESTROY]	  = { MOVE(ANY & ~IN(DESTROYING), DESTROYING) },

	/*
	 * The lower layer judges these four. Its state can be ahead of ours by
	 * an event that is still on its way, so ours must not refuse them.
	 */
	[CMA_IN_ACCEPT]		  = { MOVE(IN(REQUEST_RECEIVED), REPLY_SENT), STAY(CONNECTION) },
	[CMA_IN_CONFIRM]	  = { MOVE(IN(REQUEST_RECEIVED) | IN(REPLY_RECEIVED), ESTABLISHED),
				      STAY(CONNECTION) },
	[CMA_IN_REJECT]		  = { MOVE(HANDSHAKE, FAILED), STAY(ANY) },
	[CMA_IN_DISCONNECT]	  = { MOVE(IN(ESTABLISHED), DISCONNECTING), STAY(ANY) },

	[CMA_IN_ADDR_RESOLVED]	  = { MOVE(IN(ADDR_QUERY), ADDR_RESOLVED), TELL(ADDR_RESOLVED) },
	[CMA_IN_ADDR_ERROR]	  = { MOVE(IN(ADDR_QUERY), BOUND), TELL(ADDR_ERROR) },
	[CMA_IN_ROUTE_RESOLVED]	  = { MOVE(IN(ROUTE_QUERY), ROUTE_RESOLVED), TELL(ROUTE_RESOLVED) },
	[CMA_IN_ROUTE_ERROR]	  = { MOVE(IN(ROUTE_QUERY), ADDR_RESOLVED), TELL(ROUTE_ERROR) },
	[CMA_IN_SERVICE_RESOLVED] = { MOVE(IN(SERVICE_QUERY), SERVICE_RESOLVED),
				      TELL_NEW(ADDRINFO_RESOLVED) },
	[CMA_IN_SERVICE_ERROR]	  = { MOVE(IN(SERVICE_QUERY), BOUND), TELL_NEW(ADDRINFO_ERROR) },

	[CMA_IN_REQUEST]	  = { MOVE(IN(IDLE), REQUEST_RECEIVED), TELL(CONNECT_REQUEST) },
	[CMA_IN_ACKED]		  = { MOVE(IN(REQUEST_SENT), REQUEST_ACKED) },
	[CMA_IN_REPLY]		  = { MOVE(CONNECTING, REPLY_RECEIVED), TELL(CONNECT_RESPONSE) },
	[CMA_IN_ESTABLISHED]	  = { MOVE(CONNECTING | IN(REPLY_SENT), ESTABLISHED),
				      TELL(ESTABLISHED) },
	[CMA_IN_CONNECT_ERROR]	  = { MOVE(CONNECTING, FAILED), TELL(CONNECT_ERROR) },
	[CMA_IN_REJECTED]	  = { MOVE(OPEN, FAILED), TELL(REJECTED) },
	[CMA_IN_UNREACHABLE]	  = { MOVE(HANDSHAKE, FAILED), TELL(UNREACHABLE) },
	[CMA_IN_QKEY_ERROR]	  = { MOVE(CONNECTING, FAILED), TELL(ADDR_ERROR) },
	[CMA_IN_DISCONNECTED]	  = { MOVE(OPEN, DISCONNECTED), TELL(DISCONNECTED) },
	[CMA_IN_CLOSED]		  = { MOVE(OPEN, CLOSED), TELL(DISCONNECTED) },
	[CMA_IN_TIMEWAIT_EXIT]	  = { STAY(IN(DISCONNECTED)), TELL(TIMEWAIT_EXIT) },

	[CMA_IN_NEIGHBOUR_CHANGE] = { MOVE(CONNECTING, FAILED), STAY(IN(ROUTE_RESOLVED) | OPEN),
				      TELL(UNREACHABLE) },
	[CMA_IN_ADDR_CHANGE]	  = { STAY(ALIVE & ~IN(IDLE)), TELL(ADDR_CHANGE) },
	[CMA_IN_JOINED]		  = { STAY(ALIVE & ~IN(IDLE)), TELL(MULTICAST_JOIN) },
	[CMA_IN_JOIN_ERROR]	  = { STAY(ALIVE & ~IN(IDLE)), TELL(MULTICAST_ERROR) },
	[CMA_IN_DEVICE_REMOVAL]	  = { MOVE(ALIVE & ~IN(IDLE), DEVICE_REMOVED),
				      TELL(DEVICE_REMOVAL) },
};

#define CMA_STATE_INFO(upper, lower, shown, step) { #lower, CMA_SHOWN_##shown, KCMA_STEP_##step },
#define CMA_INPUT_NAME(upper, lower) #lower,

static const struct {
	const char *name;
	enum cma_shown_state shown;
	enum kcma_step step;
} cma_states[] = { CMA_STATES(CMA_STATE_INFO) };

static const char *const cma_input_names[] = { CMA_INPUTS(CMA_INPUT_NAME) };

/* Returns CMA_ST_REFUSED if @state does not take @input. */
enum cma_state cma_state_next(enum cma_state state, enum cma_input input)
{
	const struct cma_rule *rule = &cma_rules[input];

	if (rule->from & BIT(state))
		return rule->to;
	return rule->stay & BIT(state) ? state : CMA_ST_REFUSED;
}
EXPORT_SYMBOL_IF_KUNIT(cma_state_next);

/* Returns an RDMA_CM_EVENT_* value, or CMA_NO_EVENT. */
int cma_input_event(enum cma_input input)
{
	return cma_rules[input].tells ? cma_rules[input].event : CMA_NO_EVENT;
}
EXPORT_SYMBOL_IF_KUNIT(cma_input_event);

/* Only in these states may an id have a query or a deadline outstanding. */
bool cma_state_waits(enum cma_state state)
{
	return WAITING & BIT(state);
}
EXPORT_SYMBOL_IF_KUNIT(cma_state_waits);

bool cma_state_may_yet_connect(enum cma_state state)
{
	return UNCONNECTED & BIT(state);
}

/* Whether a connect, accept or disconnect is still to come, and none is under way. */
bool cma_state_has_wait_ahead(enum cma_state state)
{
	return (UNCONNECTED | IN(LISTEN) | IN(REQUEST_RECEIVED) | IN(REPLY_RECEIVED) |
		IN(ESTABLISHED)) & BIT(state);
}

/* Whether only tidying up is left, which must not hide why the id ended. */
bool cma_state_has_ended(enum cma_state state)
{
	return (IN(DISCONNECTED) | IN(CLOSED) | IN(FAILED) | IN(DEVICE_REMOVED)) & BIT(state);
}

enum cma_shown_state cma_state_shown(enum cma_state state)
{
	return cma_states[state].shown;
}
EXPORT_SYMBOL_IF_KUNIT(cma_state_shown);

enum kcma_step cma_state_step(enum cma_state state)
{
	return cma_states[state].step;
}

const char *cma_state_name(enum cma_state state)
{
	return cma_states[state].name;
}
EXPORT_SYMBOL_IF_KUNIT(cma_state_name);

const char *cma_input_name(enum cma_input input)
{
	return cma_input_names[input];
}
EXPORT_SYMBOL_IF_KUNIT(cma_input_name);
