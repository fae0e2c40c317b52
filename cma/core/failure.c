// SPDX-License-Identifier: GPL-2.0
/*
 * Records why things fail: on the id, in the namespace's counters and ring, and
 * in the trace. Recording never sleeps and never fails.
 */
#include <kcma/ucm.h>
#include <linux/nsproxy.h>

#include "core/failure.h"
#include "core/netns.h"
#include "core/trace.h"

/* The cause of @error, or none for 0. An unexplained error came from below. */
enum kcma_reason cma_take_blame(struct cma_id *id, int error)
{
	enum kcma_reason reason = id->blame;

	cma_clear_blame(id);
	if (!error || reason == CMA_ALREADY_RECORDED)
		return KCMA_REASON_NONE;
	if (error == -ENOMEM)
		return KCMA_REASON_NO_MEMORY;
	return reason ?: KCMA_REASON_PROVIDER_ERROR;
}

static void cma_failure_name_task(struct cma_summary *summary, struct task_struct *task)
{
	summary->pid = get_task_pid(task, PIDTYPE_TGID);
	memcpy(summary->owner, task->comm, TASK_COMM_LEN);
	summary->owner[TASK_COMM_LEN - 1] = 0;
}

/* The id must still be published, which keeps its owner alive. */
void cma_failure_summarise(struct cma_id *id, struct cma_summary *summary)
{
	lockdep_assert_held(&id->lock);
	summary->number = id->roster.number;
	summary->uid = id->uid;
	summary->ps = id->pub.ps;
	summary->kernel = !id->res.user;
	summary->src = *cma_src(id);
	summary->dst = *cma_dst(id);
	summary->pid = NULL;
	if (id->res.user)
		cma_failure_name_task(summary, id->res.task);
	else
		strscpy(summary->owner, id->res.kern_name, sizeof(summary->owner));
	if (id->pub.device)
		memcpy(summary->dev, id->pub.device->name, sizeof(summary->dev));
	else
		summary->dev[0] = 0;
}

/* Counts the failure, and returns its entry for the caller to say whose it is. */
static struct cma_summary *cma_failure_enter(struct cma_net *cnet, u64 number, struct cma_why why)
{
	struct cma_failure_ring *ring = cnet->failures;
	struct cma_failure *entry = &ring->entries[ring->total++ % CMA_FAILURE_RING_SIZE];

	lockdep_assert_held(&ring->lock);
	trace_kcma_failure(number, &why);
	__this_cpu_inc(cnet->stats->reasons[why.reason]);
	entry->time = ktime_get_real();
	entry->why = why;
	put_pid(entry->who.pid);
	return &entry->who;
}

/* For a failure that belongs to no id. Takes over the reference to the pid. */
void cma_failure_record_stray(struct net *net, const struct cma_failure *failure)
{
	struct cma_net *cnet = cma_net(net);
	unsigned long flags;

	spin_lock_irqsave(&cnet->failures->lock, flags);
	*cma_failure_enter(cnet, failure->who.number, failure->why) = failure->who;
	spin_unlock_irqrestore(&cnet->failures->lock, flags);
}

void cma_failure_record(struct cma_id *id, enum kcma_step step, enum kcma_reason reason, int error)
{
	struct cma_why why = { .error = error, .reason = reason, .step = step };
	struct cma_net *cnet = cma_net(cma_id_net(id));
	unsigned long flags;

	spin_lock_irqsave(&id->lock, flags);
	/* Consumers tidy up after a failure with calls that no longer fit the state. */
	if (reason != KCMA_REASON_WRONG_STATE || !id->why.reason ||
	    id->why.reason == KCMA_REASON_WRONG_STATE)
		id->why = why;

	spin_lock(&cnet->failures->lock);
	cma_failure_summarise(id, cma_failure_enter(cnet, id->roster.number, why));
	spin_unlock(&cnet->failures->lock);
	spin_unlock_irqrestore(&id->lock, flags);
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
		cma_failure_name_task(&failure.who, current);
	}
	cma_failure_record_stray(net, &failure);
}

static struct cma_why cma_failure_last(struct cma_id *id)
{
	unsigned long flags;
	struct cma_why why;

	spin_lock_irqsave(&id->lock, flags);
	why = id->why;
	spin_unlock_irqrestore(&id->lock, flags);
	return why;
}

/* Makes @from's last failure @id's too, without counting it twice. */
void cma_failure_share(struct cma_id *id, struct cma_id *from)
{
	struct cma_why why = cma_failure_last(from);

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
 * @why: set to its last failure, or to KCMA_REASON_NONE
 *
 * Context: Any.
 */
void kcma_why(struct rdma_cm_id *cm_id, struct kcma_why *why)
{
	struct cma_id *id = to_cma_id(cm_id);
	struct cma_why last = cma_failure_last(id);

	*why = (struct kcma_why) {
		.number	= id->roster.number,
		.reason	= last.reason,
		.step	= last.step,
		.error	= last.error,
	};
}
EXPORT_SYMBOL_GPL(kcma_why);

struct cma_failure_ring *cma_failure_ring_alloc(void)
{
	struct cma_failure_ring *ring = kvzalloc(sizeof(*ring), GFP_KERNEL_ACCOUNT);

	if (ring)
		spin_lock_init(&ring->lock);
	return ring;
}

void cma_failure_ring_free(struct cma_failure_ring *ring)
{
	unsigned int i;

	for (i = 0; i < CMA_FAILURE_RING_SIZE; i++)
		put_pid(ring->entries[i].who.pid);
	kvfree(ring);
}
