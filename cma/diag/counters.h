/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _CMA_COUNTERS_H
#define _CMA_COUNTERS_H

#include "core/stats.h"

/* The counters of one namespace or of all, at one moment. */
struct cma_totals {
	u64 ids;
	u64 lost[CMA_KEPT_KINDS];
	struct cma_stats stats;
};

typedef void cma_counter_fn(void *context, const char *name, u64 value);

struct cma_totals *cma_totals_take(const struct net *net);
void cma_totals_emit(const struct cma_totals *totals, cma_counter_fn *emit, void *context);

#endif /* _CMA_COUNTERS_H */
