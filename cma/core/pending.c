// SPDX-License-Identifier: GPL-2.0
/*
 * News that arises in this module and not in a lower layer's callback. It is a
 * bit in id->pending, so raising it needs no memory, and the id's own work item
 * delivers it, so a slow handler delays no other id.
 */
#include <kcma/compat.h>
#include <linux/module.h>

#include "common/teardown.h"
#include "core/pending.h"

static bool ordered_events;
module_param(ordered_events, bool, 0444);
MODULE_PARM_DESC(ordered_events, "Deliver the local events of all ids one at a time");

static struct workqueue_struct *cma_pending_wq;

static enum cma_pending cma_pending_take(struct cma_id *id, struct cma_notice **notice)
{
	u32 what;

	spin_lock_irq(&id->lock);
	what = id->pending & -id->pending;
	if (what == CMA_PENDING_NOTICE) {
		*notice = list_first_entry_or_null(&id->notices, struct cma_notice, link);
		if (*notice)
			list_del_init(&(*notice)->link);
	}
	if (what != CMA_PENDING_NOTICE || list_empty(&id->notices))
		WRITE_ONCE(id->pending, id->pending & ~what);
	spin_unlock_irq(&id->lock);
	return what;
}

/* Turns the first pending bit into a report, which may be empty. */
static void cma_pending_prepare(struct cma_id *id, struct cma_report *report)
{
	struct cma_notice *notice = NULL;
	enum cma_pending what = cma_pending_take(id, &notice);

	lockdep_assert_held(&id->op_mutex);
	/* A dead id's groups and namespace may be gone. */
	if (id->state == CMA_ST_DESTROYING)
		return;

	switch (what) {
	case CMA_PENDING_OUTCOME:
	case CMA_PENDING_DEFERRED:
		cma_report_set(report, id->outcome.input, id->outcome.reason,
			       id->outcome.status);
		return;
	case CMA_PENDING_QUERY:
	case CMA_PENDING_DEADLINE:
		/* The lookup that began to watch a neighbour may have found it valid after all. */
		if (id->query)
			id->query->poll(id, what == CMA_PENDING_DEADLINE, report);
		break;
	case CMA_PENDING_NOTICE:
		WRITE_ONCE(id->notice_in_hand, notice);
		if (notice)
			notice->prepare(id, notice, report);
		break;
	case CMA_PENDING_ADDR_CHANGE:
		if (id->pub.device)
			cma_report_set(report, CMA_IN_ADDR_CHANGE, KCMA_REASON_ADDRESS_CHANGED, 0);
		break;
	case CMA_PENDING_NEIGHBOUR:
		cma_report_set(report, CMA_IN_NEIGHBOUR_CHANGE, KCMA_REASON_NEIGHBOUR_CHANGED,
			       -ETIMEDOUT);
		break;
	}

	/* If this ends a connect, the lower layer does not know and would go on. */
	if (id->state != CMA_ST_FAILED && cma_state_next(id->state, report->input) == CMA_ST_FAILED)
		cma_abandon(id);
}

static void cma_pending_work(struct work_struct *work)
{
	struct cma_id *id = container_of(work, struct cma_id, pub.net_work);

	while (READ_ONCE(id->pending)) {
		struct cma_report report = {};

		cma_event_lock(id);
		cma_pending_prepare(id, &report);
		cma_event_deliver(id, &report, CMA_FROM_ELSEWHERE);
	}
	cma_id_put(id);
}

static void cma_pending_schedule(struct cma_id *id)
{
	cma_id_queue_work(id, cma_pending_wq, &id->pub.net_work);
}

static void cma_pending_mark(struct cma_id *id, enum cma_pending what)
{
	unsigned long flags;

	spin_lock_irqsave(&id->lock, flags);
	WRITE_ONCE(id->pending, id->pending | what);
	spin_unlock_irqrestore(&id->lock, flags);
}

/* Any context. The caller must be something that teardown stops or waits for. */
void cma_pending_raise(struct cma_id *id, enum cma_pending what)
{
	cma_pending_mark(id, what);
	cma_pending_schedule(id);
}
EXPORT_SYMBOL_IF_KUNIT(cma_pending_raise);

static void cma_pending_deadline(struct timer_list *timer)
{
	cma_pending_raise(container_of(timer, struct cma_id, deadline), CMA_PENDING_DEADLINE);
}

void cma_pending_setup(struct cma_id *id)
{
	INIT_WORK(&id->pub.net_work, cma_pending_work);
	timer_setup(&id->deadline, cma_pending_deadline, 0);
}

/* Ends the operation in hand with an event, which cma_op_end() sends off. */
void cma_pending_set_outcome(struct cma_id *id, enum cma_input input, int status)
{
	id->outcome = (struct cma_outcome) {
		.input	= input,
		.reason	= cma_take_blame(id, status),
		.status	= status,
	};
	cma_pending_mark(id, CMA_PENDING_OUTCOME);
}

/* Has the id's worker deliver @report, of which only the input, reason and status count. */
void cma_pending_defer(struct cma_id *id, const struct cma_report *report)
{
	lockdep_assert_held(&id->op_mutex);
	id->outcome = (struct cma_outcome) {
		.input	= report->input,
		.reason	= report->reason,
		.status	= report->event.status,
	};
	cma_pending_raise(id, CMA_PENDING_DEFERRED);
}

/* Follow with cma_op_end() or cma_pending_raise(). */
void cma_pending_add_notice(struct cma_id *id, struct cma_notice *notice)
{
	lockdep_assert_held(&id->lock);
	if (list_empty(&notice->link))
		list_add_tail(&notice->link, &id->notices);
	WRITE_ONCE(id->pending, id->pending | CMA_PENDING_NOTICE);
}
EXPORT_SYMBOL_IF_KUNIT(cma_pending_add_notice);

/*
 * Afterwards no handler sees the notice. Waits only if another task is running the
 * handler with this very notice, so it can be called from any of the id's events.
 */
void cma_pending_drop_notice(struct cma_id *id, struct cma_notice *notice)
{
	bool in_hand;

	mutex_lock(&id->op_mutex);
	spin_lock_irq(&id->lock);
	list_del_init(&notice->link);
	spin_unlock_irq(&id->lock);
	in_hand = READ_ONCE(id->notice_in_hand) == notice;
	mutex_unlock(&id->op_mutex);

	if (in_hand && current_work() != &id->pub.net_work) {
		cma_id_lock_handler(id);
		mutex_unlock(&id->handler_mutex);
	}
}

/* The id whose ADDR_CHANGE handler the current task is running, if any. */
struct cma_id *cma_pending_addr_changing(void)
{
	struct work_struct *work = current_work();
	struct cma_id *id;

	if (!work || work->func != cma_pending_work)
		return NULL;
	id = container_of(work, struct cma_id, pub.net_work);
	return id->in_addr_change ? id : NULL;
}

/*
 * Sends off whatever a call has left pending. The call delivers its own outcome if
 * the handler allows it, in an order that a quick worker could have given too.
 */
void cma_pending_flush(struct cma_id *id)
{
	lockdep_assert_not_held(&id->op_mutex);
	if (READ_ONCE(id->pending) == CMA_PENDING_OUTCOME && id->handler_only_queues &&
	    !ordered_events && mutex_trylock(&id->handler_mutex)) {
		struct cma_report report = {};

		mutex_lock(&id->op_mutex);
		/* The worker may have been here first. */
		if (READ_ONCE(id->pending) & CMA_PENDING_OUTCOME)
			cma_pending_prepare(id, &report);
		cma_event_deliver(id, &report, CMA_FROM_ELSEWHERE);
	}
	if (READ_ONCE(id->pending))
		cma_pending_schedule(id);
}

int __init cma_pending_init(void)
{
	/*
	 * Unbound, or a CPU that a real-time thread spins on would hold events up.
	 * Storage consumers reconnect through us in order to reclaim memory.
	 */
	if (ordered_events)
		cma_pending_wq = alloc_ordered_workqueue("rdma_cm", WQ_MEM_RECLAIM);
	else
		cma_pending_wq = alloc_workqueue("rdma_cm", WQ_UNBOUND | WQ_MEM_RECLAIM,
						 WQ_MAX_ACTIVE);
	return cma_pending_wq ? 0 : -ENOMEM;
}

void cma_pending_exit(void)
{
	destroy_workqueue(cma_pending_wq);
}
