// SPDX-License-Identifier: GPL-2.0
/* Gets news to the consumer. cma_event_call() is the only caller of handlers. */
#include <kcma/compat.h>

#include "common/teardown.h"
#include "core/event.h"
#include "core/netns.h"
#include "core/stock_trace.h"
#include "core/trace.h"

/* Takes both of the id's mutexes, for cma_event_deliver() to release. */
void cma_event_lock(struct cma_id *id)
	__acquires(&id->handler_mutex) __acquires(&id->op_mutex)
{
	cma_id_lock_handler(id);
	mutex_lock(&id->op_mutex);
	/* Sparse does not count mutexes by itself. */
	__acquire(&id->handler_mutex);
	__acquire(&id->op_mutex);
}
EXPORT_SYMBOL_IF_KUNIT(cma_event_lock);

/*
 * Applies @report, drops the op_mutex and calls the handler, unless the state
 * table has nothing to tell. Returns the handler's verdict.
 */
int cma_event_call(struct cma_id *id, struct cma_report *report)
	__must_hold(&id->handler_mutex) __releases(&id->op_mutex)
{
	enum kcma_step step = cma_state_step(id->state);
	int event = cma_input_event(report->input);
	bool taken = cma_id_apply(id, report->input);
	int verdict = 0;

	lockdep_assert_held(&id->handler_mutex);
	mutex_unlock(&id->op_mutex);
	__release(&id->op_mutex);

	if (taken && event != CMA_NO_EVENT) {
		if (report->input == CMA_IN_JOIN_ERROR)
			step = KCMA_STEP_JOIN;
		if (report->reason)
			cma_failure_record(id, step, report->reason, report->event.status);
		/* The end of timewait can be queued before its DISCONNECTED has been read. */
		else if (report->input != CMA_IN_TIMEWAIT_EXIT)
			cma_failure_forget(id);

		report->event.event = event;
		this_cpu_inc(cma_net(cma_id_net(id))->stats->events[event]);
		trace_kcma_event(id, &report->event);

		id->in_addr_change = report->input == CMA_IN_ADDR_CHANGE;
		trace_cm_event_handler(id, &report->event);
		verdict = id->pub.event_handler(&id->pub, &report->event);
		trace_cm_event_done(id, &report->event, verdict);
		id->in_addr_change = false;
	}
	WRITE_ONCE(id->notice_in_hand, NULL);
	if (report->has_ah_attr)
		rdma_destroy_ah_attr(&report->event.param.ud.ah_attr);

	/* Consumers have never been able to end an id from a group's event. */
	if (report->input == CMA_IN_JOINED || report->input == CMA_IN_JOIN_ERROR)
		return 0;
	return verdict;
}

/* Delivers @report, unlocks the id, and destroys it if the handler says so. */
void cma_event_deliver(struct cma_id *id, struct cma_report *report, enum cma_origin origin)
	__releases(&id->handler_mutex) __releases(&id->op_mutex)
{
	bool dead = false;

	/* Whoever gets the mutex next may free the id before our unlock returns. */
	cma_id_get(id);
	if (cma_event_call(id, report)) {
		mutex_lock(&id->op_mutex);
		dead = cma_id_apply(id, CMA_IN_DESTROY);
		mutex_unlock(&id->op_mutex);
	}
	mutex_unlock(&id->handler_mutex);
	__release(&id->handler_mutex);

	if (dead)
		cma_teardown(id, origin);
	cma_id_put(id);
}
EXPORT_SYMBOL_IF_KUNIT(cma_event_deliver);
