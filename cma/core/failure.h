/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _CMA_FAILURE_H
#define _CMA_FAILURE_H

#include "core/record.h"

/* Blame for an error that has been recorded already, or is no failure. */
#define CMA_NEEDS_NO_RECORD KCMA_REASON_COUNT

/* A failure that belongs to no id. */
struct cma_failure {
	struct cma_summary who;
	struct cma_why why;
	struct cma_facts facts;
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

int cma_blame_with(struct cma_id *id, enum kcma_reason reason, int error,
		   const struct cma_facts *facts);
void cma_note_facts(struct cma_id *id, enum kcma_reason reason, const struct cma_facts *facts);
void cma_facts_name_holder(struct cma_facts *facts, struct cma_id *holder);
void cma_clear_blame(struct cma_id *id);
enum kcma_reason cma_take_blame(struct cma_id *id, int error);

void cma_failure_record(struct cma_id *id, enum kcma_step step, enum kcma_reason reason, int error);
void cma_failure_record_caller(struct net *net, const char *module_name, enum kcma_step step,
			       enum kcma_reason reason, int error);
void cma_failure_record_stray(struct net *net, const struct cma_failure *failure);
void cma_failure_share(struct cma_id *id, struct cma_id *from);
void __cma_failure_forget(struct cma_id *id);

/* Something has succeeded, so kcma_why() has no cause to give. /proc keeps the last failure. */
static inline void cma_failure_forget(struct cma_id *id)
{
	/* A failure that is recorded at this very moment counts as the later. */
	if (data_race(id->why.reason != KCMA_REASON_NONE))
		__cma_failure_forget(id);
}

#endif /* _CMA_FAILURE_H */
