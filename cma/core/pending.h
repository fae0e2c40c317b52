/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _CMA_PENDING_H
#define _CMA_PENDING_H

#include "core/event.h"

/* News that can be pending several times on one id, such as a group's. */
struct cma_notice {
	struct list_head link;
	void (*prepare)(struct cma_id *id, struct cma_notice *notice, struct cma_report *report);
};

void cma_pending_setup(struct cma_id *id);
void cma_pending_raise(struct cma_id *id, enum cma_pending what);
void cma_pending_set_outcome(struct cma_id *id, enum cma_input input, int status);
void cma_pending_defer(struct cma_id *id, const struct cma_report *report);
void cma_pending_add_notice(struct cma_id *id, struct cma_notice *notice);
void cma_pending_drop_notice(struct cma_id *id, struct cma_notice *notice);
void cma_pending_flush(struct cma_id *id);
struct cma_id *cma_pending_addr_changing(void);

int cma_pending_init(void);
void cma_pending_exit(void);

#endif /* _CMA_PENDING_H */
