// SPDX-License-Identifier: GPL-2.0
/*
 * Gets news to the consumer's handler. cma_event_call() is the only caller of
 * handlers. The lower layers' news is delivered in their callbacks. Our own is
 * a bit in id->pending, so raising it needs no memory, and is delivered by the
 * id's own work item, so a slow handler delays no other id.
 */
#include <kcma/cm.h>
#include <kcma/compat.h>
#include <linux/module.h>

#include "event.h"
#include "net.h"
#include "trace.h"

static bool ordered_events;
module_param(ordered_events, bool, 0444);
MODULE_PARM_DESC(ordered_events, "Deliver the local events of all ids one at a time");

static struct workqueue_struct *cma_event_wq;
/* For handlers that only queue. It is bound, so a burst of their events shares one thread. */
static struct workqueue_struct *cma_queued_event_wq;

/* Takes both of the id's mutexes, for cma_event_deliver() to release. */
void cma_event_lock(struct cma_id *id)
{
	cma_id_lock_handler(id);
	mutex_lock(&id->op_mutex);
}
EXPORT_SYMBOL_IF_KUNIT(cma_event_lock);

/*
 * Applies @report, drops the op_mutex and calls the handler, unless the state
 * table has nothing to tell. Returns the handler's verdict.
 */
int cma_event_call(struct cma_id *id, struct cma_report *report)
{
	enum kcma_step step = cma_state_step(id->state);
	int event = cma_input_event(report->input);
	bool taken = cma_id_apply(id, report->input);
	int verdict = 0;

	lockdep_assert_held(&id->handler_mutex);
	mutex_unlock(&id->op_mutex);

	if (taken && event != CMA_NO_EVENT) {
		if (report->input == CMA_IN_JOIN_ERROR)
			step = KCMA_STEP_JOIN;
		if (report->reason)
			cma_failure_record(id, step, report->reason, report->event.status);

		report->event.event = event;
		this_cpu_inc(cma_net(cma_id_net(id))->stats->events[event]);
		trace_kcma_event(id, &report->event);

		id->in_addr_change = report->input == CMA_IN_ADDR_CHANGE;
		verdict = id->pub.event_handler(&id->pub, &report->event);
		id->in_addr_change = false;
	}
	if (report->has_ah_attr)
		rdma_destroy_ah_attr(&report->event.param.ud.ah_attr);

	/* Consumers have never been able to end an id from a group's event. */
	if (report->input == CMA_IN_JOINED || report->input == CMA_IN_JOIN_ERROR)
		return 0;
	return verdict;
}

/* Delivers @report, unlocks the id, and destroys it if the handler says so. */
void cma_event_deliver(struct cma_id *id, struct cma_report *report, enum cma_origin origin)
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

	if (dead)
		cma_teardown(id, origin);
	cma_id_put(id);
}
EXPORT_SYMBOL_IF_KUNIT(cma_event_deliver);

static enum cma_pending cma_event_take(struct cma_id *id, struct cma_notice **notice)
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
static void cma_event_prepare(struct cma_id *id, struct cma_report *report)
{
	struct cma_notice *notice = NULL;
	enum cma_pending what = cma_event_take(id, &notice);

	lockdep_assert_held(&id->op_mutex);
	/* A dead id's groups and namespace may be gone. */
	if (id->state == CMA_ST_DESTROYING)
		return;

	switch (what) {
	case CMA_PENDING_OUTCOME:
		cma_report_failure(report, id->outcome.input, id->outcome.reason,
				   id->outcome.status);
		break;
	case CMA_PENDING_QUERY:
		/* A neighbour can stir even though its id did not have to wait. */
		if (id->query)
			id->query->poll(id, false, report);
		break;
	case CMA_PENDING_DEADLINE:
		if (id->query)
			id->query->poll(id, true, report);
		else if (id->state == CMA_ST_DISCONNECTING)
			cma_report_no_disconnect_answer(report);
		else
			cma_report_no_answer(id, report);
		break;
	case CMA_PENDING_NOTICE:
		if (notice)
			notice->prepare(id, notice, report);
		break;
	case CMA_PENDING_ADDR_CHANGE:
		if (id->pub.device)
			cma_report_failure(report, CMA_IN_ADDR_CHANGE, KCMA_REASON_ADDRESS_CHANGED,
					   0);
		break;
	case CMA_PENDING_NEIGHBOUR:
		cma_report_failure(report, CMA_IN_NEIGHBOUR_CHANGE, KCMA_REASON_NEIGHBOUR_CHANGED,
				   -ETIMEDOUT);
		break;
	}

	/* If this ends a connect, the lower layer does not know and would go on. */
	if (id->state != CMA_ST_FAILED && cma_state_next(id->state, report->input) == CMA_ST_FAILED)
		cma_abandon(id);
}

/* Entered with the handler_mutex, which it releases. */
static void cma_event_deliver_pending(struct cma_id *id)
{
	struct cma_report report = {};

	mutex_lock(&id->op_mutex);
	cma_event_prepare(id, &report);
	cma_event_deliver(id, &report, CMA_FROM_ELSEWHERE);
}

static void cma_event_work(struct work_struct *work)
{
	struct cma_id *id = container_of(work, struct cma_id, pub.net_work);

	while (READ_ONCE(id->pending)) {
		cma_id_lock_handler(id);
		cma_event_deliver_pending(id);
	}
	cma_id_put(id);
}

static void cma_event_schedule(struct cma_id *id)
{
	bool queued = READ_ONCE(id->unread_requests) && !ordered_events;

	cma_id_queue_work(id, queued ? cma_queued_event_wq : cma_event_wq, &id->pub.net_work);
}

static void cma_event_mark(struct cma_id *id, enum cma_pending what)
{
	unsigned long flags;

	spin_lock_irqsave(&id->lock, flags);
	WRITE_ONCE(id->pending, id->pending | what);
	spin_unlock_irqrestore(&id->lock, flags);
}

/* Any context. The caller must be something that teardown stops or waits for. */
void cma_event_raise(struct cma_id *id, enum cma_pending what)
{
	cma_event_mark(id, what);
	cma_event_schedule(id);
}
EXPORT_SYMBOL_IF_KUNIT(cma_event_raise);

static void cma_event_deadline(struct timer_list *timer)
{
	cma_event_raise(container_of(timer, struct cma_id, deadline), CMA_PENDING_DEADLINE);
}

void cma_event_setup(struct cma_id *id)
{
	INIT_WORK(&id->pub.net_work, cma_event_work);
	timer_setup(&id->deadline, cma_event_deadline, 0);
}

/* Ends the operation in hand with an event, which cma_op_end() sends off. */
void cma_event_post(struct cma_id *id, enum cma_input input, int status)
{
	id->outcome = (struct cma_outcome) {
		.input	= input,
		.reason	= cma_take_blame(id, status),
		.status	= status,
	};
	cma_event_mark(id, CMA_PENDING_OUTCOME);
}

/* Follow with cma_op_end() or cma_event_raise(). */
void cma_event_post_notice(struct cma_id *id, struct cma_notice *notice)
{
	lockdep_assert_held(&id->lock);
	if (list_empty(&notice->link))
		list_add_tail(&notice->link, &id->notices);
	WRITE_ONCE(id->pending, id->pending | CMA_PENDING_NOTICE);
}
EXPORT_SYMBOL_IF_KUNIT(cma_event_post_notice);

void cma_event_drop_notice(struct cma_id *id, struct cma_notice *notice)
{
	spin_lock_irq(&id->lock);
	list_del_init(&notice->link);
	spin_unlock_irq(&id->lock);
}

/* The id whose ADDR_CHANGE handler the current task is running, if any. */
struct cma_id *cma_event_addr_changing(void)
{
	struct work_struct *work = current_work();
	struct cma_id *id;

	if (!work || work->func != cma_event_work)
		return NULL;
	id = container_of(work, struct cma_id, pub.net_work);
	return id->in_addr_change ? id : NULL;
}

/* Sends off whatever a call has posted: in that call, if the handler allows it. */
void cma_event_flush(struct cma_id *id)
{
	lockdep_assert_not_held(&id->op_mutex);
	if (READ_ONCE(id->pending) && id->unread_requests && mutex_trylock(&id->handler_mutex))
		cma_event_deliver_pending(id);
	if (READ_ONCE(id->pending))
		cma_event_schedule(id);
}

/**
 * kcma_set_queued - declare that an id's handler does nothing but queue events
 * @cm_id: a new id, or a child in its CONNECT_REQUEST handler
 * @unread_requests: how many requests are queued, for /proc; outlives the id
 *
 * An event whose outcome is known at once is then delivered before the call
 * that caused it returns, which saves two context switches. The handler must
 * take no lock that such a caller holds, and return 0 from such events.
 */
void kcma_set_queued(struct rdma_cm_id *cm_id, const atomic_t *unread_requests)
{
	WRITE_ONCE(to_cma_id(cm_id)->unread_requests, unread_requests);
}
EXPORT_SYMBOL_GPL(kcma_set_queued);

void rdma_lock_handler(struct rdma_cm_id *cm_id)
{
	cma_id_lock_handler(to_cma_id(cm_id));
}
EXPORT_SYMBOL(rdma_lock_handler);

void rdma_unlock_handler(struct rdma_cm_id *cm_id)
{
	struct cma_id *id = cma_id_get(to_cma_id(cm_id));

	mutex_unlock(&id->handler_mutex);
	cma_id_put(id);
}
EXPORT_SYMBOL(rdma_unlock_handler);

#ifdef CONFIG_LOCKDEP
void kcma_assert_handler_locked(struct rdma_cm_id *cm_id)
{
	lockdep_assert_held(&to_cma_id(cm_id)->handler_mutex);
}
EXPORT_SYMBOL_GPL(kcma_assert_handler_locked);
#endif

int __init cma_event_init(void)
{
	/* Storage consumers reconnect through us in order to reclaim memory. */
	if (ordered_events)
		cma_event_wq = alloc_ordered_workqueue("rdma_cm", WQ_MEM_RECLAIM);
	else
		cma_event_wq = alloc_workqueue("rdma_cm", WQ_UNBOUND | WQ_MEM_RECLAIM,
					       WQ_MAX_ACTIVE);
	if (!cma_event_wq)
		return -ENOMEM;

	cma_queued_event_wq = alloc_workqueue("rdma_cm_queued", 0, WQ_MAX_ACTIVE);
	if (!cma_queued_event_wq) {
		destroy_workqueue(cma_event_wq);
		return -ENOMEM;
	}
	return 0;
}

void cma_event_exit(void)
{
	destroy_workqueue(cma_queued_event_wq);
	destroy_workqueue(cma_event_wq);
}
