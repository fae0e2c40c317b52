/* SPDX-License-Identifier: GPL-2.0 */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM kcma

#if !defined(_CMA_TRACE_H) || defined(TRACE_HEADER_MULTI_READ)
#define _CMA_TRACE_H

#include <linux/tracepoint.h>

#include "core/record.h"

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

/* Every event ends in these. They are text, because %pIS knows no AF_IB. */
#define CMA_WHERE_FIELDS					\
	__field(u32, netns)					\
	__array(char, src, CMA_ADDR_TEXT_SIZE)			\
	__array(char, dst, CMA_ADDR_TEXT_SIZE)			\
	__array(char, dev, IB_DEVICE_NAME_MAX)
#define CMA_WHERE_FORMAT " src=%s dst=%s dev=%s netns=%u"
#define CMA_WHERE_ARGS __entry->src, __entry->dst, __entry->dev, __entry->netns

#define cma_assign_where(net, from, to, name) do {			\
	__entry->netns = (net)->ns.inum;				\
	cma_addr_to_text(__entry->src, from, true);			\
	cma_addr_to_text(__entry->dst, to, true);			\
	strscpy(__entry->dev, name, IB_DEVICE_NAME_MAX);		\
} while (0)

/* A device's memory outlasts a grace period, and so a probe. */
#define cma_assign_where_is(id) do {						\
	const struct ib_device *device;						\
										\
	rcu_read_lock();							\
	device = READ_ONCE((id)->pub.device);					\
	cma_assign_where(cma_id_net(id), cma_src(id), cma_dst(id),		\
			 device ? device->name : "-");				\
	rcu_read_unlock();							\
} while (0)

TRACE_EVENT(kcma_create,
	    TP_PROTO(struct cma_id *id, u64 parent),
	    TP_ARGS(id, parent),
	    TP_STRUCT__entry(__field(u64, id)
			     __field(u64, parent)
			     __field(u32, ps)
			     __field(u32, qp_type)
			     CMA_WHERE_FIELDS),
	    TP_fast_assign(__entry->id = id->roster.number;
			   __entry->parent = parent;
			   __entry->ps = id->pub.ps;
			   __entry->qp_type = id->pub.qp_type;
			   cma_assign_where_is(id);),
	    TP_printk("id=%llu parent=%llu ps=%#x qp_type=%u" CMA_WHERE_FORMAT,
		      __entry->id, __entry->parent, __entry->ps, __entry->qp_type,
		      CMA_WHERE_ARGS));

TRACE_EVENT(kcma_state,
	    TP_PROTO(struct cma_id *id, enum cma_state to, enum cma_input input),
	    TP_ARGS(id, to, input),
	    TP_STRUCT__entry(__field(u64, id)
			     __field(u8, from)
			     __field(u8, to)
			     __field(u8, input)
			     CMA_WHERE_FIELDS),
	    TP_fast_assign(__entry->id = id->roster.number;
			   __entry->from = id->state;
			   __entry->to = to;
			   __entry->input = input;
			   cma_assign_where_is(id);),
	    TP_printk("id=%llu from=%s to=%s input=%s" CMA_WHERE_FORMAT, __entry->id,
		      cma_show(__entry->from, CMA_STATES, CMA_SHOW_STATE),
		      cma_show(__entry->to, CMA_STATES, CMA_SHOW_STATE),
		      cma_show(__entry->input, CMA_INPUTS, CMA_SHOW_INPUT), CMA_WHERE_ARGS));

TRACE_EVENT(kcma_event,
	    TP_PROTO(struct cma_id *id, const struct rdma_cm_event *event),
	    TP_ARGS(id, event),
	    TP_STRUCT__entry(__field(u64, id)
			     __field(u32, event)
			     __field(int, status)
			     CMA_WHERE_FIELDS),
	    TP_fast_assign(__entry->id = id->roster.number;
			   __entry->event = event->event;
			   __entry->status = event->status;
			   cma_assign_where_is(id);),
	    TP_printk("id=%llu event=%s status=%d" CMA_WHERE_FORMAT, __entry->id,
		      cma_show(__entry->event, CMA_EVENTS, CMA_SHOW_EVENT), __entry->status,
		      CMA_WHERE_ARGS));

TRACE_EVENT(kcma_failure,
	    TP_PROTO(const struct net *net, const struct cma_record *record),
	    TP_ARGS(net, record),
	    TP_STRUCT__entry(__field(u64, id)
			     __field(u8, step)
			     __field(u8, reason)
			     __field(int, error)
			     CMA_WHERE_FIELDS),
	    TP_fast_assign(__entry->id = record->who.number;
			   __entry->step = record->why.step;
			   __entry->reason = record->why.reason;
			   __entry->error = record->why.error;
			   cma_assign_where(net, &record->who.src, &record->who.dst,
					    record->who.dev[0] ? record->who.dev : "-");),
	    TP_printk("id=%llu step=%s reason=%s error=%d" CMA_WHERE_FORMAT, __entry->id,
		      cma_show(__entry->step, KCMA_STEPS, CMA_SHOW_STEP),
		      cma_show(__entry->reason, KCMA_REASONS, CMA_SHOW_REASON), __entry->error,
		      CMA_WHERE_ARGS));

#endif /* _CMA_TRACE_H */

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH core
#define TRACE_INCLUDE_FILE trace
#include <trace/define_trace.h>
