/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _CMA_PACE_H
#define _CMA_PACE_H

#include <rdma/ib_cm.h>

#include "core/id.h"

int cma_pace_send(struct cma_id *id, struct ib_cm_id *lower, struct ib_cm_req_param *req);
bool cma_pace_holds(struct cma_id *id);

int cma_pace_init(void);
void cma_pace_exit(void);

#endif /* _CMA_PACE_H */
