// SPDX-License-Identifier: GPL-2.0
/* What a call that changes an id does first and last. */
#include "core/op.h"

/* The reference is for the call's own event, which may destroy the id before we return. */
void cma_op_begin(struct cma_id *id)
	__acquires(&id->op_mutex)
{
	cma_id_get(id);
	mutex_lock(&id->op_mutex);
	__acquire(&id->op_mutex);
}

int cma_op_check(struct cma_id *id, enum cma_input input)
{
	return cma_id_allows(id, input) ? 0 : cma_blame(id, KCMA_REASON_WRONG_STATE, -EINVAL);
}

/* Records @err, if any, and returns it. */
int cma_op_end(struct cma_id *id, enum kcma_step step, int err)
	__releases(&id->op_mutex)
{
	enum kcma_reason reason = cma_take_blame(id, err);

	/* A dying id may have lost its owner and its namespace already. */
	if (reason && id->state != CMA_ST_DESTROYING)
		cma_failure_record(id, step, reason, err);
	/* A call that only tidies up after a failure leaves its cause to be asked for. */
	else if (!err && id->state != CMA_ST_FAILED && step != KCMA_STEP_DISCONNECT)
		cma_failure_forget(id);
	mutex_unlock(&id->op_mutex);
	__release(&id->op_mutex);

	cma_pending_flush(id);
	cma_id_put(id);
	return err;
}
