// SPDX-License-Identifier: GPL-2.0
/* What changes of state tell: when a step began, how long a connect took, and who hung up. */
#include <linux/log2.h>
#include <linux/sched/signal.h>

#include "core/netns.h"
#include "core/timeline.h"

/* It wraps after 71 minutes, which no connect lasts. */
static u32 cma_timeline_now_us(void)
{
	return ktime_to_us(ktime_get());
}

static void cma_timeline_count_connect(struct cma_id *id)
{
	struct cma_stats __percpu *stats = cma_net(cma_id_net(id))->stats;
	u32 us = cma_timeline_now_us() - id->connect_began_us;
	unsigned int bucket = fls(us ? (us - 1) / CMA_CONNECT_FIRST_US : 0);

	this_cpu_inc(stats->connects[min(bucket, CMA_CONNECT_BUCKETS - 1U)]);
	this_cpu_add(stats->connect_us, us);
}

/*
 * The task that is closing its files as it exits, if that is what ends the id.
 * On iWARP, closing the verbs file already ends it, and a worker tells us.
 */
static const struct task_struct *cma_timeline_exiting(const struct cma_id *id, enum cma_input input)
{
	const struct task_struct *task = input == CMA_IN_CLOSED ? id->res.task : current;

	if (!id->res.user || !(READ_ONCE(task->flags) & PF_EXITING) || READ_ONCE(task->exit_state))
		return NULL;
	return task == current || !atomic_read(&task->signal->live) ? task : NULL;
}

static void cma_timeline_name_cause(struct cma_id *id, enum cma_input input,
				    struct cma_record *record)
{
	const struct task_struct *exiting = cma_timeline_exiting(id, input);
	enum cma_ender by = CMA_BY_LOCAL;
	enum cma_ending how;

	if (input == CMA_IN_DEVICE_REMOVAL) {
		how = CMA_END_DEVICE_REMOVAL;
	} else if (exiting) {
		how = CMA_END_EXIT;
		record->end.signal = READ_ONCE(exiting->exit_code) & 0x7f;
	} else if (input == CMA_IN_DESTROY) {
		how = CMA_END_DESTROY;
	} else if (input == CMA_IN_DISCONNECTED || input == CMA_IN_REJECTED) {
		by = CMA_BY_PEER;
		how = input == CMA_IN_REJECTED ? CMA_END_REJECT : CMA_END_DISCONNECT;
	} else if (id->hanging_up) {
		how = id->ending;
	} else if (input == CMA_IN_CLOSED) {
		/* iw_cm says the same for the peer's close as for a QP that was stopped here. */
		by = CMA_BY_UNKNOWN;
		how = CMA_END_CLOSE;
	} else {
		how = CMA_END_DISCONNECT;
	}
	record->end.by = by;
	record->end.how = how;
}

/* Not inlined, so that other changes of state need no record on their stack. */
static noinline void cma_timeline_record_end(struct cma_id *id, enum cma_input input)
{
	struct cma_record record = { .kind = CMA_KIND_END };

	cma_timeline_name_cause(id, input, &record);
	record.end.lived_ms = jiffies64_to_msecs(jiffies - id->state_changed);
	spin_lock_irq(&id->lock);
	cma_record_describe(&record, id);
	spin_unlock_irq(&id->lock);

	this_cpu_inc(cma_net(cma_id_net(id))->stats->ends[record.end.by]);
	cma_net_log(cma_id_net(id), &record);
}

static void cma_timeline_time_step(struct cma_id *id, enum kcma_step step)
{
	WRITE_ONCE(id->step_began, jiffies);
	WRITE_ONCE(id->timed_step, step);
}

/* @id is about to move to @next. */
void cma_timeline_advance(struct cma_id *id, enum cma_state next, enum cma_input input)
{
	bool connects = !cma_id_is_datagram(id);

	lockdep_assert_held(&id->op_mutex);
	if (id->state == CMA_ST_ESTABLISHED && connects)
		cma_timeline_record_end(id, input);

	switch (input) {
	case CMA_IN_CONNECT:
		id->role = CMA_ROLE_CLIENT;
		id->connect_began_us = cma_timeline_now_us();
		cma_timeline_time_step(id, KCMA_STEP_CONNECT);
		break;
	case CMA_IN_REQUEST:
		id->role = CMA_ROLE_SERVER;
		fallthrough;
	case CMA_IN_RESOLVE_ADDR:
	case CMA_IN_RESOLVE_ROUTE:
	case CMA_IN_RESOLVE_SERVICE:
	case CMA_IN_ACCEPT:
	case CMA_IN_DISCONNECT:
		cma_timeline_time_step(id, cma_state_step(next));
		break;
	case CMA_IN_CONFIRM:
	case CMA_IN_ESTABLISHED:
		if (id->role == CMA_ROLE_CLIENT && connects)
			cma_timeline_count_connect(id);
		fallthrough;
	case CMA_IN_ADDR_RESOLVED:
	case CMA_IN_ROUTE_RESOLVED:
	case CMA_IN_SERVICE_RESOLVED:
		WRITE_ONCE(id->timed_step, KCMA_STEP_NONE);
		break;
	default:
		break;
	}
}
