/* SPDX-License-Identifier: GPL-2.0 */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM kcma

#if !defined(_CMA_TRACE_H) || defined(TRACE_HEADER_MULTI_READ)
#define _CMA_TRACE_H

#include <linux/tracepoint.h>

#include "core/id.h"

/* Lets tools that read the raw buffers resolve the names below. */
#define CMA_TRACE_STATE(upper, lower, shown, step)	TRACE_DEFINE_ENUM(CMA_ST_##upper);
#define CMA_TRACE_INPUT(upper, lower)			TRACE_DEFINE_ENUM(CMA_IN_##upper);
#define CMA_TRACE_REASON(upper, lower)			TRACE_DEFINE_ENUM(KCMA_REASON_##upper);
#define CMA_TRACE_STEP(upper, lower)			TRACE_DEFINE_ENUM(KCMA_STEP_##upper);
CMA_STATES(CMA_TRACE_STATE)
CMA_INPUTS(CMA_TRACE_INPUT)
KCMA_REASONS(CMA_TRACE_REASON)
KCMA_STEPS(CMA_TRACE_STEP)

#define CMA_SHOW_STATE(upper, lower, shown, step)	{ CMA_ST_##upper, #lower },
#define CMA_SHOW_INPUT(upper, lower)			{ CMA_IN_##upper, #lower },
#define CMA_SHOW_REASON(upper, lower)			{ KCMA_REASON_##upper, #lower },
#define CMA_SHOW_STEP(upper, lower)			{ KCMA_STEP_##upper, #lower },
#define CMA_SHOW_EVENT(number, lower)			{ number, #lower },
#define cma_show(value, list, entry) __print_symbolic(value, list(entry) { -1, "?" })

TRACE_EVENT(kcma_create,
	    TP_PROTO(const struct cma_id *id, u64 parent),
	    TP_ARGS(id, parent),
	    TP_STRUCT__entry(__field(u64, id)
			     __field(u64, parent)
			     __field(u32, ps)
			     __field(u32, qp_type)),
	    TP_fast_assign(__entry->id = id->roster.number;
			   __entry->parent = parent;
			   __entry->ps = id->pub.ps;
			   __entry->qp_type = id->pub.qp_type;),
	    TP_printk("id=%llu parent=%llu ps=%#x qp_type=%u",
		      __entry->id, __entry->parent, __entry->ps, __entry->qp_type));

TRACE_EVENT(kcma_state,
	    TP_PROTO(const struct cma_id *id, enum cma_state to, enum cma_input input),
	    TP_ARGS(id, to, input),
	    TP_STRUCT__entry(__field(u64, id)
			     __field(u8, from)
			     __field(u8, to)
			     __field(u8, input)),
	    TP_fast_assign(__entry->id = id->roster.number;
			   __entry->from = id->state;
			   __entry->to = to;
			   __entry->input = input;),
	    TP_printk("id=%llu from=%s to=%s input=%s", __entry->id,
		      cma_show(__entry->from, CMA_STATES, CMA_SHOW_STATE),
		      cma_show(__entry->to, CMA_STATES, CMA_SHOW_STATE),
		      cma_show(__entry->input, CMA_INPUTS, CMA_SHOW_INPUT)));

TRACE_EVENT(kcma_event,
	    TP_PROTO(const struct cma_id *id, const struct rdma_cm_event *event),
	    TP_ARGS(id, event),
	    TP_STRUCT__entry(__field(u64, id)
			     __field(u32, event)
			     __field(int, status)),
	    TP_fast_assign(__entry->id = id->roster.number;
			   __entry->event = event->event;
			   __entry->status = event->status;),
	    TP_printk("id=%llu event=%s status=%d", __entry->id,
		      cma_show(__entry->event, CMA_EVENTS, CMA_SHOW_EVENT), __entry->status));

TRACE_EVENT(kcma_failure,
	    TP_PROTO(u64 number, const struct cma_why *why),
	    TP_ARGS(number, why),
	    TP_STRUCT__entry(__field(u64, id)
			     __field(u8, step)
			     __field(u8, reason)
			     __field(int, error)),
	    TP_fast_assign(__entry->id = number;
			   __entry->step = why->step;
			   __entry->reason = why->reason;
			   __entry->error = why->error;),
	    TP_printk("id=%llu step=%s reason=%s error=%d", __entry->id,
		      cma_show(__entry->step, KCMA_STEPS, CMA_SHOW_STEP),
		      cma_show(__entry->reason, KCMA_REASONS, CMA_SHOW_REASON), __entry->error));

#endif /* _CMA_TRACE_H */

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH core
#define TRACE_INCLUDE_FILE trace
#include <trace/define_trace.h>
