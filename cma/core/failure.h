/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _CMA_FAILURE_H
#define _CMA_FAILURE_H

#include "core/id.h"

#define CMA_FAILURE_RING_SIZE 128

/* Blame for an error that needs no second record. */
#define CMA_ALREADY_RECORDED KCMA_REASON_COUNT

/* Who and where: as much as identifies an id to an operator. */
struct cma_summary {
	u64 number;
	struct pid *pid;		/* a reference; NULL for the kernel's */
	kuid_t uid;
	u32 ps;
	bool kernel;
	char owner[32];
	char dev[IB_DEVICE_NAME_MAX];
	union cma_addr src;
	union cma_addr dst;
};

struct cma_failure {
	struct cma_summary who;
	struct cma_why why;
	ktime_t time;
};

struct cma_failure_ring {
	spinlock_t lock;	/* both fields */
	u64 total;
	struct cma_failure entries[CMA_FAILURE_RING_SIZE];
};

/*
 * Names the cause of @error at the place that knows it, for the top of the
 * operation to record. The first, and so the deepest, cause counts.
 */
static inline int cma_blame(struct cma_id *id, enum kcma_reason reason, int error)
{
	lockdep_assert_held(&id->op_mutex);
	if (!id->blame)
		id->blame = reason;
	return error;
}

/* For an error that was overcome, so that its cause is not given for the next. */
static inline void cma_clear_blame(struct cma_id *id)
{
	lockdep_assert_held(&id->op_mutex);
	id->blame = KCMA_REASON_NONE;
}

enum kcma_reason cma_take_blame(struct cma_id *id, int error);
void cma_failure_summarise(struct cma_id *id, struct cma_summary *summary);
void cma_failure_record(struct cma_id *id, enum kcma_step step, enum kcma_reason reason, int error);
void cma_failure_record_caller(struct net *net, const char *module_name, enum kcma_step step,
			       enum kcma_reason reason, int error);
void cma_failure_record_stray(struct net *net, const struct cma_failure *failure);
void cma_failure_share(struct cma_id *id, struct cma_id *from);

struct cma_failure_ring *cma_failure_ring_alloc(void);
void cma_failure_ring_free(struct cma_failure_ring *ring);

#endif /* _CMA_FAILURE_H */
