// SPDX-License-Identifier: GPL-2.0
/*
 * Records why things fail: on the id, in the namespace's counters and log, and
 * in the trace. Recording never sleeps and never fails.
 */
#include <kcma/ucm.h>
#include <linux/nsproxy.h>

#include "core/failure.h"
#include "core/netns.h"
#include "core/trace.h"

/* Facts that wait for the next record of their reason. */
struct cma_noted_facts {
	enum kcma_reason reason;
	struct cma_facts facts;
};

/* Any context. If there is no memory, the record goes without. */
void cma_note_facts(struct cma_id *id, enum kcma_reason reason, const struct cma_facts *facts)
{
	struct cma_noted_facts *noted = kmalloc(sizeof(*noted), GFP_ATOMIC | __GFP_NOWARN);
	unsigned long flags;

	if (noted) {
		noted->reason = reason;
		noted->facts = *facts;
	}
	spin_lock_irqsave(&id->lock, flags);
	swap(id->noted, noted);
	spin_unlock_irqrestore(&id->lock, flags);
	kfree(noted);
}

/* Removes the facts noted for @reason, if any, and copies them to @facts unless that is NULL. */
static void cma_take_facts(struct cma_id *id, enum kcma_reason reason, struct cma_facts *facts)
{
	lockdep_assert_held(&id->lock);
	if (!id->noted || id->noted->reason != reason)
		return;
	if (facts)
		*facts = id->noted->facts;
	kfree(id->noted);
	id->noted = NULL;
}

/* As cma_blame(). It does not sleep. */
int cma_blame_with(struct cma_id *id, enum kcma_reason reason, int error,
		   const struct cma_facts *facts)
{
	if (!id->blame)
		cma_note_facts(id, reason, facts);
	return cma_blame(id, reason, error);
}

/* The caller keeps @holder's memory, and holds no id's spinlock. */
void cma_facts_name_holder(struct cma_facts *facts, struct cma_id *holder)
{
	struct cma_summary who = {};
	unsigned long flags;

	/* A dying id may have lost its owner. */
	spin_lock_irqsave(&holder->lock, flags);
	if (holder->state != CMA_ST_DESTROYING)
		cma_failure_summarise(holder, &who);
	spin_unlock_irqrestore(&holder->lock, flags);
	put_pid(who.pid);

	facts->holder = holder->roster.number;
	facts->holder_kernel = who.kernel;
	facts->holder_uid = holder->uid;
	memcpy(facts->holder_owner, who.owner, sizeof(facts->holder_owner));
}

/* For an error that was overcome, so that its cause is not given for the next. */
void cma_clear_blame(struct cma_id *id)
{
	unsigned long flags;

	lockdep_assert_held(&id->op_mutex);
	if (!id->blame)
		return;
	spin_lock_irqsave(&id->lock, flags);
	cma_take_facts(id, id->blame, NULL);
	spin_unlock_irqrestore(&id->lock, flags);
	id->blame = KCMA_REASON_NONE;
}

/* The cause of @error, or none for 0. An unexplained error came from below. */
enum kcma_reason cma_take_blame(struct cma_id *id, int error)
{
	enum kcma_reason reason = id->blame;

	lockdep_assert_held(&id->op_mutex);
	if (!error || reason == CMA_NEEDS_NO_RECORD) {
		cma_clear_blame(id);
		return KCMA_REASON_NONE;
	}
	if (error == -ENOMEM) {
		cma_clear_blame(id);
		return KCMA_REASON_NO_MEMORY;
	}
	id->blame = KCMA_REASON_NONE;
	return reason ?: KCMA_REASON_PROVIDER_ERROR;
}

/* Takes over the reference to the pid. */
static void cma_failure_enter(struct net *net, struct cma_record *record)
{
	if (!record->who.dev[0])
		strscpy(record->who.dev, record->facts.dev, sizeof(record->who.dev));
	trace_kcma_failure(net, record);
	this_cpu_inc(cma_net(net)->stats->reasons[record->why.reason]);
	cma_net_log(net, record);
}

/* Takes over the reference to the pid. */
void cma_failure_record_stray(struct net *net, const struct cma_failure *failure)
{
	struct cma_record record = {
		.kind	= CMA_KIND_FAILURE,
		.who	= failure->who,
		.why	= failure->why,
		.facts	= failure->facts,
	};

	cma_failure_enter(net, &record);
}

/* Consumers tidy up after a failure with calls that no longer fit the state. */
static void cma_failure_remember(struct cma_id *id, struct cma_why why)
{
	lockdep_assert_held(&id->lock);
	if (why.reason != KCMA_REASON_WRONG_STATE || !id->why.reason ||
	    id->why.reason == KCMA_REASON_WRONG_STATE) {
		id->why = why;
		return;
	}
	id->misstep = why;
	if (why.step != KCMA_STEP_DISCONNECT && !cma_state_has_ended(id->state))
		id->why.overcome = true;
}

/* A misplaced call neither ends the step in hand nor has taken its time. */
static void cma_failure_time(struct cma_id *id, struct cma_record *record)
{
	if (record->why.step != READ_ONCE(id->timed_step) || !record->why.step ||
	    record->why.reason == KCMA_REASON_WRONG_STATE)
		return;
	record->failure.timed = true;
	record->failure.step_ms = jiffies_to_msecs((u32)jiffies - READ_ONCE(id->step_began));
	if (!cma_state_waits(id->state) && id->state != CMA_ST_REQUEST_RECEIVED)
		WRITE_ONCE(id->timed_step, KCMA_STEP_NONE);
}

void cma_failure_record(struct cma_id *id, enum kcma_step step, enum kcma_reason reason, int error)
{
	struct cma_record record = {
		.kind	= CMA_KIND_FAILURE,
		.why	= { .error = error, .reason = reason, .step = step },
	};
	unsigned long flags;

	spin_lock_irqsave(&id->lock, flags);
	cma_failure_remember(id, record.why);
	cma_take_facts(id, reason, &record.facts);
	cma_record_describe(&record, id);
	cma_failure_time(id, &record);
	spin_unlock_irqrestore(&id->lock, flags);

	if (step == KCMA_STEP_DISCONNECT && error == -ETIMEDOUT)
		cma_log_mark_timeout(&cma_net(cma_id_net(id))->log, &record.who);
	cma_failure_enter(cma_id_net(id), &record);
}

/* For a call that has no id yet. Without @module_name, it was the current task's. */
void cma_failure_record_caller(struct net *net, const char *module_name, enum kcma_step step,
			       enum kcma_reason reason, int error)
{
	struct cma_failure failure = { .why = { .error = error, .reason = reason, .step = step } };

	if (module_name) {
		failure.who.kernel = true;
		strscpy(failure.who.owner, module_name, sizeof(failure.who.owner));
	} else {
		failure.who.uid = current_euid();
		cma_summarise_task(current, &failure.who);
	}
	cma_failure_record_stray(net, &failure);
}

void __cma_failure_forget(struct cma_id *id)
{
	unsigned long flags;

	spin_lock_irqsave(&id->lock, flags);
	id->why.overcome = true;
	id->misstep = (struct cma_why){};
	spin_unlock_irqrestore(&id->lock, flags);
}

static struct cma_why cma_failure_latest(struct cma_id *id)
{
	unsigned long flags;
	struct cma_why why;

	spin_lock_irqsave(&id->lock, flags);
	why = id->why.overcome ? id->misstep : id->why;
	spin_unlock_irqrestore(&id->lock, flags);
	return why;
}

/* Makes @from's last failure @id's too, without counting it twice. */
void cma_failure_share(struct cma_id *id, struct cma_id *from)
{
	struct cma_why why = cma_failure_latest(from);

	spin_lock_irq(&id->lock);
	id->why = why;
	spin_unlock_irq(&id->lock);
}

/**
 * kcma_record_failure - record a failure that the consumer itself detected
 * @cm_id: the id concerned, or NULL to charge it to the current task
 * @step: what was being done
 * @reason: why it failed
 * @error: the negative errno that results
 *
 * Context: Any with an id, process context without.
 */
void kcma_record_failure(struct rdma_cm_id *cm_id, enum kcma_step step, enum kcma_reason reason,
			 int error)
{
	if (WARN_ON_ONCE(step >= KCMA_STEP_COUNT || reason >= KCMA_REASON_COUNT))
		return;
	if (cm_id)
		cma_failure_record(to_cma_id(cm_id), step, reason, error);
	else
		cma_failure_record_caller(current->nsproxy->net_ns, NULL, step, reason, error);
}
EXPORT_SYMBOL_GPL(kcma_record_failure);

/**
 * kcma_why - ask why an id failed
 * @cm_id: the id
 * @why: set to the cause of its latest call or event, or to KCMA_REASON_NONE
 *
 * Context: Any.
 */
void kcma_why(struct rdma_cm_id *cm_id, struct kcma_why *why)
{
	struct cma_id *id = to_cma_id(cm_id);
	struct cma_why last = cma_failure_latest(id);

	*why = (struct kcma_why) {
		.number	= id->roster.number,
		.reason	= last.reason,
		.step	= last.step,
		.error	= last.error,
	};
}
EXPORT_SYMBOL_GPL(kcma_why);
