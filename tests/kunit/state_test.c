// SPDX-License-Identifier: GPL-2.0
/*
 * Every cell of the state table. state.c goes by input and by sets of
 * states; the expectation here goes by state, so that one slip is not made twice.
 */
#include "lib/state.h"
#include "fixture.h"

/* 0 stands for "refused". */
#define SAME 0xff
#define TO(input, state) \
	[CMA_IN_##input] = CMA_ST_##state + 1
#define STAYS(input) \
	[CMA_IN_##input] = SAME

/* rdma_reject() and rdma_disconnect() have no state check. */
#define UNCHECKED		STAYS(REJECT), STAYS(DISCONNECT)
#define MORTAL			TO(DESTROY, DESTROYING)
#define MAY_HAVE_DEVICE		MORTAL, TO(DEVICE_REMOVAL, DEVICE_REMOVED), STAYS(ADDR_CHANGE), \
				STAYS(JOINED), STAYS(JOIN_ERROR)
/* rdma_accept() gets as far as the lower layer wherever netlink shows CONNECT. */
#define SHOWN_CONNECT		MAY_HAVE_DEVICE, STAYS(ACCEPT), STAYS(CONFIRM)
#define PEER_MAY_END		TO(REJECTED, FAILED), TO(DISCONNECTED, DISCONNECTED), \
				TO(CLOSED, CLOSED)
#define HANDSHAKE_MAY_END	PEER_MAY_END, TO(UNREACHABLE, FAILED), TO(REJECT, FAILED), \
				STAYS(DISCONNECT)
#define AWAITS_REPLY		SHOWN_CONNECT, HANDSHAKE_MAY_END, TO(REPLY, REPLY_RECEIVED), \
				TO(ESTABLISHED, ESTABLISHED), TO(CONNECT_ERROR, FAILED), \
				TO(QKEY_ERROR, FAILED), TO(NEIGHBOUR_CHANGE, FAILED)

static const char *const shown_names[] = {
	"IDLE", "ADDR_QUERY", "ADDR_RESOLVED", "ROUTE_QUERY", "ROUTE_RESOLVED", "CONNECT",
	"DISCONNECT", "ADDR_BOUND", "LISTEN", "DEVICE_REMOVAL", "DESTROYING", "11", "12",
};

static const struct state_row {
	const char *shown;
	bool waits;
	u8 next[CMA_IN_COUNT];
} state_rows[CMA_ST_COUNT] = {
	[CMA_ST_IDLE] = { "IDLE", false, {
		MORTAL, UNCHECKED, TO(BIND, BOUND), TO(REQUEST, REQUEST_RECEIVED) } },
	[CMA_ST_BOUND] = { "ADDR_BOUND", false, {
		MAY_HAVE_DEVICE, UNCHECKED, TO(RESOLVE_ADDR, ADDR_QUERY), TO(LISTEN, LISTEN),
		TO(RESOLVE_SERVICE, SERVICE_QUERY), STAYS(JOIN) } },
	[CMA_ST_ADDR_QUERY] = { "ADDR_QUERY", true, {
		MAY_HAVE_DEVICE, UNCHECKED, TO(ADDR_RESOLVED, ADDR_RESOLVED),
		TO(ADDR_ERROR, BOUND) } },
	[CMA_ST_ADDR_RESOLVED] = { "ADDR_RESOLVED", false, {
		MAY_HAVE_DEVICE, UNCHECKED, TO(RESOLVE_ROUTE, ROUTE_QUERY),
		TO(SET_PATH, ROUTE_RESOLVED), STAYS(JOIN) } },
	[CMA_ST_ROUTE_QUERY] = { "ROUTE_QUERY", true, {
		MAY_HAVE_DEVICE, UNCHECKED, TO(ROUTE_RESOLVED, ROUTE_RESOLVED),
		TO(ROUTE_ERROR, ADDR_RESOLVED) } },
	[CMA_ST_ROUTE_RESOLVED] = { "ROUTE_RESOLVED", false, {
		MAY_HAVE_DEVICE, UNCHECKED, TO(CONNECT, REQUEST_SENT), STAYS(NEIGHBOUR_CHANGE) } },
	[CMA_ST_SERVICE_QUERY] = { "11", true, {
		MAY_HAVE_DEVICE, UNCHECKED, TO(SERVICE_RESOLVED, SERVICE_RESOLVED),
		TO(SERVICE_ERROR, BOUND) } },
	[CMA_ST_SERVICE_RESOLVED] = { "12", false, {
		MAY_HAVE_DEVICE, UNCHECKED, TO(RESOLVE_ROUTE, ROUTE_QUERY) } },
	[CMA_ST_LISTEN] = { "LISTEN", false, { MAY_HAVE_DEVICE, UNCHECKED } },
	[CMA_ST_REQUEST_SENT] = { "CONNECT", true, { AWAITS_REPLY, TO(ACKED, REQUEST_ACKED) } },
	[CMA_ST_REQUEST_ACKED] = { "CONNECT", true, { AWAITS_REPLY } },
	[CMA_ST_REQUEST_RECEIVED] = { "CONNECT", true, {
		MAY_HAVE_DEVICE, HANDSHAKE_MAY_END, TO(ACCEPT, REPLY_SENT),
		TO(CONFIRM, ESTABLISHED), STAYS(NEIGHBOUR_CHANGE) } },
	[CMA_ST_REPLY_SENT] = { "CONNECT", true, {
		SHOWN_CONNECT, HANDSHAKE_MAY_END, TO(ESTABLISHED, ESTABLISHED),
		STAYS(NEIGHBOUR_CHANGE) } },
	[CMA_ST_REPLY_RECEIVED] = { "CONNECT", false, {
		MAY_HAVE_DEVICE, HANDSHAKE_MAY_END, STAYS(ACCEPT), TO(CONFIRM, ESTABLISHED),
		STAYS(NEIGHBOUR_CHANGE) } },
	[CMA_ST_ESTABLISHED] = { "CONNECT", false, {
		SHOWN_CONNECT, PEER_MAY_END, STAYS(REJECT), TO(DISCONNECT, DISCONNECTING),
		STAYS(NEIGHBOUR_CHANGE) } },
	[CMA_ST_DISCONNECTING] = { "CONNECT", true, {
		SHOWN_CONNECT, PEER_MAY_END, UNCHECKED, STAYS(NEIGHBOUR_CHANGE) } },
	[CMA_ST_DISCONNECTED] = { "DISCONNECT", false, {
		MAY_HAVE_DEVICE, UNCHECKED, STAYS(TIMEWAIT_EXIT) } },
	[CMA_ST_CLOSED] = { "CONNECT", false, { SHOWN_CONNECT, UNCHECKED } },
	[CMA_ST_FAILED] = { "CONNECT", false, { SHOWN_CONNECT, UNCHECKED } },
	[CMA_ST_DEVICE_REMOVED] = { "DEVICE_REMOVAL", false, { MORTAL, UNCHECKED } },
	[CMA_ST_DESTROYING] = { "DESTROYING", false, { UNCHECKED } },
};

#define for_each_state(state)	for (enum cma_state state = 0; state < CMA_ST_COUNT; state++)
#define for_each_input(input)	for (enum cma_input input = 0; input < CMA_IN_COUNT; input++)

static void state_every_cell(struct kunit *test)
{
	for_each_state(state) {
		for_each_input(input) {
			u8 cell = state_rows[state].next[input];
			enum cma_state next = cell ? cell - 1 : CMA_ST_REFUSED;

			KUNIT_EXPECT_EQ_MSG(test, cma_state_next(state, input),
					    cell == SAME ? state : next, "%s in %s",
					    cma_input_name(input), cma_state_name(state));
		}
	}
}

static void state_shown_and_waiting(struct kunit *test)
{
	for_each_state(state) {
		const struct state_row *row = &state_rows[state];
		const char *name = cma_state_name(state);

		KUNIT_ASSERT_NOT_NULL_MSG(test, row->shown, "%s", name);
		KUNIT_EXPECT_STREQ_MSG(test, shown_names[cma_state_shown(state)], row->shown, "%s",
				       name);
		KUNIT_EXPECT_EQ_MSG(test, cma_state_waits(state), row->waits, "%s", name);
	}
}

#define TELLS(input, event) \
	[CMA_IN_##input] = RDMA_CM_EVENT_##event + 1

static void state_event_of_each_input(struct kunit *test)
{
	static const u8 events[CMA_IN_COUNT] = {
		TELLS(ADDR_RESOLVED, ADDR_RESOLVED),	TELLS(ADDR_ERROR, ADDR_ERROR),
		TELLS(ROUTE_RESOLVED, ROUTE_RESOLVED),	TELLS(ROUTE_ERROR, ROUTE_ERROR),
		TELLS(REQUEST, CONNECT_REQUEST),	TELLS(REPLY, CONNECT_RESPONSE),
		TELLS(ESTABLISHED, ESTABLISHED),	TELLS(CONNECT_ERROR, CONNECT_ERROR),
		TELLS(REJECTED, REJECTED),		TELLS(UNREACHABLE, UNREACHABLE),
		TELLS(QKEY_ERROR, ADDR_ERROR),		TELLS(NEIGHBOUR_CHANGE, UNREACHABLE),
		TELLS(DISCONNECTED, DISCONNECTED),	TELLS(CLOSED, DISCONNECTED),
		TELLS(TIMEWAIT_EXIT, TIMEWAIT_EXIT),	TELLS(ADDR_CHANGE, ADDR_CHANGE),
		TELLS(JOINED, MULTICAST_JOIN),		TELLS(JOIN_ERROR, MULTICAST_ERROR),
		TELLS(DEVICE_REMOVAL, DEVICE_REMOVAL),
		/* librdmacm's numbers, which these kernels have no names for. */
		[CMA_IN_SERVICE_RESOLVED] = 16 + 1,	[CMA_IN_SERVICE_ERROR] = 17 + 1,
	};

	for_each_input(input)
		KUNIT_EXPECT_EQ_MSG(test, cma_input_event(input),
				    events[input] ? events[input] - 1 : CMA_NO_EVENT, "%s",
				    cma_input_name(input));
}

static u32 states_reached_from(u32 states)
{
	u32 before;

	do {
		before = states;
		for_each_state(state) {
			for_each_input(input) {
				if (states & BIT(state))
					states |= BIT(cma_state_next(state, input));
			}
		}
		states &= ~BIT(CMA_ST_REFUSED);
	} while (states != before);
	return states;
}

/* The events that an id can get, now or later, once it has had @event. */
static u32 events_after(enum rdma_cm_event_type event)
{
	u32 states = 0, events = 0;

	for_each_state(state) {
		for_each_input(input) {
			if (cma_input_event(input) == event)
				states |= BIT(cma_state_next(state, input));
		}
	}
	states = states_reached_from(states);
	for_each_state(state) {
		for_each_input(input) {
			if ((states & BIT(state)) && cma_input_event(input) != CMA_NO_EVENT &&
			    cma_state_next(state, input) != CMA_ST_REFUSED)
				events |= BIT(cma_input_event(input));
		}
	}
	return events;
}

static void state_all_are_reachable(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, states_reached_from(BIT(CMA_ST_IDLE)), BIT(CMA_ST_COUNT) - 1);
}

#define EVENT(name) BIT(RDMA_CM_EVENT_##name)

/* 9p hits a BUG() otherwise, and rpcrdma counts references by these events. */
static void state_milestones_come_once_and_in_order(struct kunit *test)
{
	static const enum rdma_cm_event_type milestones[] = {
		RDMA_CM_EVENT_ADDR_RESOLVED, RDMA_CM_EVENT_ROUTE_RESOLVED,
		RDMA_CM_EVENT_CONNECT_RESPONSE, RDMA_CM_EVENT_ESTABLISHED,
		RDMA_CM_EVENT_DISCONNECTED,
	};
	u32 passed = 0;

	for (int i = 0; i < ARRAY_SIZE(milestones); i++) {
		passed |= BIT(milestones[i]);
		KUNIT_EXPECT_EQ_MSG(test, events_after(milestones[i]) & passed, 0, "after %s",
				    rdma_event_msg(milestones[i]));
	}
}

static void state_endings_are_final(struct kunit *test)
{
	u32 from_the_device = EVENT(ADDR_CHANGE) | EVENT(DEVICE_REMOVAL) | EVENT(MULTICAST_JOIN) |
			      EVENT(MULTICAST_ERROR);

	KUNIT_EXPECT_EQ(test, events_after(RDMA_CM_EVENT_DEVICE_REMOVAL), 0);
	KUNIT_EXPECT_EQ(test, events_after(RDMA_CM_EVENT_REJECTED), from_the_device);
	KUNIT_EXPECT_EQ(test, events_after(RDMA_CM_EVENT_CONNECT_ERROR), from_the_device);
	KUNIT_EXPECT_EQ(test, events_after(RDMA_CM_EVENT_DISCONNECTED),
			from_the_device | EVENT(TIMEWAIT_EXIT));
}

#define EVENT_NAME(number, name) \
	[number] = #name,

/* tests/suites/kunit.sh holds these lines against Documentation/state-machine.md. */
static int state_print_table(struct kunit_suite *suite)
{
	static const char *const event_names[] = { CMA_EVENTS(EVENT_NAME) };

	for_each_state(state) {
		const char *name = cma_state_name(state);

		kunit_log(KERN_INFO, suite, "    # table: %s shows %s", name,
			  shown_names[cma_state_shown(state)]);
		for_each_input(input) {
			enum cma_state next = cma_state_next(state, input);
			int event = cma_input_event(input);

			if (next != CMA_ST_REFUSED)
				kunit_log(KERN_INFO, suite, "    # table: %s %s %s %s", name,
					  cma_input_name(input), cma_state_name(next),
					  event == CMA_NO_EVENT ? "-" : event_names[event]);
		}
	}
	return 0;
}

static struct kunit_case state_cases[] = {
	KUNIT_CASE(state_every_cell),
	KUNIT_CASE(state_shown_and_waiting),
	KUNIT_CASE(state_event_of_each_input),
	KUNIT_CASE(state_all_are_reachable),
	KUNIT_CASE(state_milestones_come_once_and_in_order),
	KUNIT_CASE(state_endings_are_final),
	{}
};

static struct kunit_suite state_suite = {
	.name		= "kcma_state",
	.suite_init	= state_print_table,
	.test_cases	= state_cases,
};

kunit_test_suite(state_suite);
