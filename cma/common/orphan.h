/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _CMA_ORPHAN_H
#define _CMA_ORPHAN_H

#include "core/id.h"

void cma_orphan_prevent(struct cma_id *listener);
void cma_orphan_watch(struct cma_id *child, struct cma_id *listener);
bool cma_orphan_evict(struct cma_id *id);
void cma_orphan_exit(void);

#endif /* _CMA_ORPHAN_H */
