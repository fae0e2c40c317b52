/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _CMA_REFUSAL_H
#define _CMA_REFUSAL_H

#include <rdma/ib_cm.h>

#include "core/id.h"

void cma_refusal_send(struct net *net, void *lower, enum kcma_reason reason);
void cma_refusal_note(struct cma_id *id, const struct ib_cm_rej_event_param *rej);

#endif /* _CMA_REFUSAL_H */
