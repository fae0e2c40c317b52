// SPDX-License-Identifier: GPL-2.0
/* Adds up the counters and names them, for /proc and netlink alike. */
#include "core/netns.h"
#include "diag/counters.h"
#include "diag/emit.h"

#define CMA_SECOND(first, second) second,
#define CMA_EVENT_NAME(number, lower) #lower,

static const char *const cma_event_names[] = { CMA_EVENTS(CMA_EVENT_NAME) };
static const char *const cma_counter_names[] = { CMA_COUNTERS(CMA_SECOND) };

static void cma_totals_add(struct cma_totals *totals, struct cma_net *cnet)
{
	struct cma_record record;
	unsigned int kind;

	totals->ids += READ_ONCE(cnet->id_count);
	cma_net_add_stats(cnet, &totals->stats);
	cma_log_read_lost(&cnet->log, NULL, &record);
	for (kind = 0; kind < CMA_KEPT_KINDS; kind++)
		totals->lost[kind] += record.lost[kind];
}

/* A NULL @net stands for all, the dead included. Returns memory to kfree(), or NULL. */
struct cma_totals *cma_totals_take(const struct net *net)
{
	struct cma_totals *totals = kzalloc(sizeof(*totals), GFP_KERNEL_ACCOUNT);
	struct cma_net *cnet;
	unsigned long index;

	if (!totals)
		return NULL;
	if (net) {
		cma_totals_add(totals, cma_net(net));
		return totals;
	}
	mutex_lock(&cma_nets_mutex);
	xa_for_each(&cma_nets, index, cnet) {
		cma_totals_add(totals, cnet);
		cond_resched();
	}
	mutex_unlock(&cma_nets_mutex);
	return totals;
}

static void cma_totals_emit_group(const char *group, const char *const *names, const u64 *values,
				  unsigned int count, cma_counter_fn *emit, void *context)
{
	char name[64];
	unsigned int i;

	for (i = 0; i < count; i++) {
		snprintf(name, sizeof(name), "%s%s", group, names[i]);
		emit(context, name, values[i]);
	}
}

/* Each bucket includes those before it, as Prometheus has them. */
static void cma_totals_emit_connects(const struct cma_stats *stats, cma_counter_fn *emit,
				     void *context)
{
	char name[64];
	unsigned int i;
	u64 count = 0;

	for (i = 0; i < CMA_CONNECT_BUCKETS - 1; i++) {
		count += stats->connects[i];
		snprintf(name, sizeof(name), "connect_us.le_%u", CMA_CONNECT_FIRST_US << i);
		emit(context, name, count);
	}
	emit(context, "connect_us.count", count + stats->connects[i]);
	emit(context, "connect_us.sum", stats->connect_us);
}

void cma_totals_emit(const struct cma_totals *totals, cma_counter_fn *emit, void *context)
{
	const struct cma_stats *stats = &totals->stats;

	emit(context, "ids", totals->ids);
	cma_totals_emit_group("event.", cma_event_names, stats->events, CMA_EVENT_COUNT, emit,
			      context);
	/* The first reason is "none". */
	cma_totals_emit_group("reason.", cma_reason_names + 1, stats->reasons + 1,
			      KCMA_REASON_COUNT - 1, emit, context);
	cma_totals_emit_group("ended_by.", cma_ender_names, stats->ends, CMA_BY_COUNT, emit,
			      context);
	cma_totals_emit_connects(stats, emit, context);
	emit(context, "lost.failures", totals->lost[CMA_KIND_FAILURE]);
	emit(context, "lost.ends", totals->lost[CMA_KIND_END]);
	cma_totals_emit_group("", cma_counter_names, stats->counters, CMA_COUNTER_COUNT, emit,
			      context);
}
