/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _CMA_TIMELINE_H
#define _CMA_TIMELINE_H

#include "core/record.h"

/*
 * Says that this end is about to hang up, and how. For a call whose effect could
 * be taken for another's: the lower layer's news may overtake it, or it applies
 * CMA_IN_DISCONNECT without being a disconnect.
 */
static inline void cma_timeline_expect_end(struct cma_id *id, enum cma_ending how)
{
	lockdep_assert_held(&id->op_mutex);
	id->hanging_up = true;
	id->ending = how;
}

void cma_timeline_advance(struct cma_id *id, enum cma_state next, enum cma_input input);

#endif /* _CMA_TIMELINE_H */
