/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _CMA_OP_H
#define _CMA_OP_H

#include "core/pending.h"

void cma_op_begin(struct cma_id *id);
int cma_op_check(struct cma_id *id, enum cma_input input);
int cma_op_end(struct cma_id *id, enum kcma_step step, int err);

#endif /* _CMA_OP_H */
