/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _CMA_RESTRACK_H
#define _CMA_RESTRACK_H

#include "core/id.h"

int cma_restrack_own(struct cma_id *id, const char *module_name);
void cma_restrack_inherit(struct cma_id *id, const struct cma_id *parent);
void cma_restrack_add(struct cma_id *id);
void cma_restrack_del(struct cma_id *id);
void cma_restrack_exit(void);

#endif /* _CMA_RESTRACK_H */
