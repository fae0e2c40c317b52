/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _CMA_STATS_H
#define _CMA_STATS_H

#include "core/record.h"

/* Plain counters, for cma_count(), and their names in /proc, netlink and metrics. */
#define CMA_COUNTERS(X)				\
	X(GATE_HELD,	"gate.held")		\
	X(GATE_PROBES,	"gate.probes")		\
	X(GATE_EXPIRED,	"gate.expired")

#define CMA_COUNTER_ENUM(upper, name) CMA_COUNTER_##upper,

enum cma_counter {
	CMA_COUNTERS(CMA_COUNTER_ENUM)
	CMA_COUNTER_COUNT
};

/* Bucket n has the connects that took up to 125 us << n, and the last has the rest. */
#define CMA_CONNECT_FIRST_US	125
#define CMA_CONNECT_BUCKETS	21

/* Only u64s, which are added up as one array. */
struct cma_stats {
	u64 events[CMA_EVENT_COUNT];
	u64 reasons[KCMA_REASON_COUNT];
	u64 counters[CMA_COUNTER_COUNT];
	u64 ends[CMA_BY_COUNT];
	u64 connects[CMA_CONNECT_BUCKETS];
	u64 connect_us;
};

#endif /* _CMA_STATS_H */
