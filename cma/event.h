/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _CMA_EVENT_H
#define _CMA_EVENT_H

#include "destroy.h"
#include "failure.h"

/* News for an id. The state table supplies event.event. */
struct cma_report {
	enum cma_input input;
	enum kcma_reason reason;
	bool has_ah_attr;	/* event.param.ud.ah_attr holds a GID reference */
	struct rdma_cm_event event;
};

/* News that can be pending several times on one id, such as a group's. */
struct cma_notice {
	struct list_head link;
	void (*prepare)(struct cma_id *id, struct cma_notice *notice, struct cma_report *report);
};

static inline void cma_report_failure(struct cma_report *report, enum cma_input input,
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
	cma_report_failure(report, err ? bad : ok, cma_take_blame(id, err), err);
}

static inline void cma_report_no_answer(const struct cma_id *id, struct cma_report *report)
{
	cma_report_failure(report, CMA_IN_UNREACHABLE,
			   id->state == CMA_ST_REQUEST_ACKED ? KCMA_REASON_PEER_NOT_ACCEPTING :
							       KCMA_REASON_PEER_SILENT,
			   -ETIMEDOUT);
}

static inline void cma_report_no_disconnect_answer(struct cma_report *report)
{
	cma_report_failure(report, CMA_IN_DISCONNECTED, KCMA_REASON_DISCONNECT_TIMEOUT, -ETIMEDOUT);
}

void cma_event_setup(struct cma_id *id);
void cma_event_lock(struct cma_id *id);
int cma_event_call(struct cma_id *id, struct cma_report *report);
void cma_event_deliver(struct cma_id *id, struct cma_report *report, enum cma_origin origin);

void cma_event_raise(struct cma_id *id, enum cma_pending what);
void cma_event_post(struct cma_id *id, enum cma_input input, int status);
void cma_event_post_notice(struct cma_id *id, struct cma_notice *notice);
void cma_event_drop_notice(struct cma_id *id, struct cma_notice *notice);
void cma_event_flush(struct cma_id *id);
struct cma_id *cma_event_addr_changing(void);

int cma_event_init(void);
void cma_event_exit(void);

#endif /* _CMA_EVENT_H */
