/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How news reaches a consumer:
 *
 *   a callback of ib_cm or iw_cm ------------------------.
 *   a call's outcome, a query's answer, a deadline,       v
 *   a group's notice, a watch --> pending bit --> struct cma_report
 *                                                         | the state table
 *                                                         v
 *                   teardown <-- verdict <-- handler <-- event
 */
#ifndef _CMA_EVENT_H
#define _CMA_EVENT_H

#include "core/failure.h"

/* Whether we are inside a callback of the id's own lower id. */
enum cma_origin {
	CMA_FROM_ELSEWHERE,
	CMA_FROM_LOWER,
};

/* News for an id. The state table supplies event.event. */
struct cma_report {
	enum cma_input input;
	enum kcma_reason reason;
	bool has_ah_attr;	/* event.param.ud.ah_attr holds a GID reference */
	struct rdma_cm_event event;
};

static inline void cma_report_set(struct cma_report *report, enum cma_input input,
				      enum kcma_reason reason, int status)
{
	report->input = input;
	report->reason = reason;
	report->event.status = status;
}

/* Ends a wait as @ok or, with whatever was blamed for @err, as @bad. */
static inline void cma_report_outcome(struct cma_id *id, struct cma_report *report, int err,
				      enum cma_input ok, enum cma_input bad)
{
	cma_report_set(report, err ? bad : ok, cma_take_blame(id, err), err);
}

void cma_event_lock(struct cma_id *id);
int cma_event_call(struct cma_id *id, struct cma_report *report);
void cma_event_deliver(struct cma_id *id, struct cma_report *report, enum cma_origin origin);

#endif /* _CMA_EVENT_H */
