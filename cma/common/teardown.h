/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The one header that lower layers include from above. Ending an id undoes the
 * work of every layer, yet a handler, a refused request or a device's removal
 * can call for it.
 */
#ifndef _CMA_TEARDOWN_H
#define _CMA_TEARDOWN_H

#include "core/event.h"

void cma_reaper_setup(struct cma_id *id);
void cma_teardown(struct cma_id *id, enum cma_origin origin);
void cma_destroy_and_unlock(struct cma_id *id);
void cma_abandon(struct cma_id *id);

int cma_teardown_init(void);
void cma_teardown_exit(void);

#endif /* _CMA_TEARDOWN_H */
