/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The rdma_cma:* tracepoints, which scripts written for stock enable. Names, fields
 * and text are those that stock shows in tracefs.
 */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM rdma_cma

#if !defined(_CMA_STOCK_TRACE_H) || defined(TRACE_HEADER_MULTI_READ)
#define _CMA_STOCK_TRACE_H

#include <kcma/compat.h>
#include <linux/tracepoint.h>
#include <rdma/ib_cm.h>

#include "core/id.h"

#include KCMA_TRACE_RDMA_H

#define CMA_ADDR_FIELDS							\
	__array(unsigned char, srcaddr, sizeof(struct sockaddr_in6))	\
	__array(unsigned char, dstaddr, sizeof(struct sockaddr_in6))
#define CMA_ASSIGN_ENDS(id)						\
	(__entry->cm_id = (id)->res.id,					\
	 memcpy(__entry->srcaddr, cma_src(id), sizeof(__entry->srcaddr)), \
	 memcpy(__entry->dstaddr, cma_dst(id), sizeof(__entry->dstaddr)))
#define CMA_ENDS_FORMAT	"cm.id=%u src=%pISpc dst=%pISpc"
#define CMA_ENDS_ARGS	__entry->cm_id, __entry->srcaddr, __entry->dstaddr

DECLARE_EVENT_CLASS(cma_stock_id,
		    TP_PROTO(struct cma_id *id),
		    TP_ARGS(id),
		    TP_STRUCT__entry(__field(u32, cm_id)
				     __field(u32, tos)
				     CMA_ADDR_FIELDS),
		    TP_fast_assign(CMA_ASSIGN_ENDS(id);
				   __entry->tos = id->tos.value;),
		    TP_printk(CMA_ENDS_FORMAT " tos=%u", CMA_ENDS_ARGS, __entry->tos));

DEFINE_EVENT(cma_stock_id, cm_send_rtu, TP_PROTO(struct cma_id *id), TP_ARGS(id));
DEFINE_EVENT(cma_stock_id, cm_send_rej, TP_PROTO(struct cma_id *id), TP_ARGS(id));
DEFINE_EVENT(cma_stock_id, cm_send_sidr_req, TP_PROTO(struct cma_id *id), TP_ARGS(id));
DEFINE_EVENT(cma_stock_id, cm_send_sidr_rep, TP_PROTO(struct cma_id *id), TP_ARGS(id));
DEFINE_EVENT(cma_stock_id, cm_disconnect, TP_PROTO(struct cma_id *id), TP_ARGS(id));
DEFINE_EVENT(cma_stock_id, cm_sent_dreq, TP_PROTO(struct cma_id *id), TP_ARGS(id));
DEFINE_EVENT(cma_stock_id, cm_sent_drep, TP_PROTO(struct cma_id *id), TP_ARGS(id));
DEFINE_EVENT(cma_stock_id, cm_id_destroy, TP_PROTO(struct cma_id *id), TP_ARGS(id));
#if KCMA_HAVE_PREPARE_CM_MRA
DEFINE_EVENT(cma_stock_id, cm_prepare_mra, TP_PROTO(struct cma_id *id), TP_ARGS(id));
#else
DEFINE_EVENT(cma_stock_id, cm_send_mra, TP_PROTO(struct cma_id *id), TP_ARGS(id));
#define trace_cm_prepare_mra trace_cm_send_mra
#endif

DECLARE_EVENT_CLASS(cma_stock_qp,
		    TP_PROTO(struct cma_id *id),
		    TP_ARGS(id),
		    TP_STRUCT__entry(__field(u32, cm_id)
				     __field(u32, tos)
				     __field(u32, qp_num)
				     CMA_ADDR_FIELDS),
		    TP_fast_assign(CMA_ASSIGN_ENDS(id);
				   __entry->tos = id->tos.value;
				   __entry->qp_num = id->qp_num;),
		    TP_printk(CMA_ENDS_FORMAT " tos=%u qp_num=%u", CMA_ENDS_ARGS, __entry->tos,
			      __entry->qp_num));

DEFINE_EVENT(cma_stock_qp, cm_send_req, TP_PROTO(struct cma_id *id), TP_ARGS(id));
DEFINE_EVENT(cma_stock_qp, cm_send_rep, TP_PROTO(struct cma_id *id), TP_ARGS(id));
DEFINE_EVENT(cma_stock_qp, cm_qp_destroy, TP_PROTO(struct cma_id *id), TP_ARGS(id));

TRACE_EVENT(cm_id_attach,
	    TP_PROTO(struct cma_id *id, const struct ib_device *device),
	    TP_ARGS(id, device),
	    TP_STRUCT__entry(__field(u32, cm_id)
			     CMA_ADDR_FIELDS
			     __string(devname, device->name)),
	    TP_fast_assign(CMA_ASSIGN_ENDS(id);
			   kcma_assign_str(devname, device->name);),
	    TP_printk(CMA_ENDS_FORMAT " device=%s", CMA_ENDS_ARGS, __get_str(devname)));

#define CMA_QP_TYPES(X)									\
	X(SMI) X(GSI) X(RC) X(UC) X(UD) X(RAW_IPV6) X(RAW_ETHERTYPE) X(RAW_PACKET) X(XRC_INI)
#define CMA_TRACE_QP_TYPE(name)	TRACE_DEFINE_ENUM(IB_QPT_##name);
#define CMA_SHOW_QP_TYPE(name)	{ IB_QPT_##name, #name },
CMA_QP_TYPES(CMA_TRACE_QP_TYPE)
CMA_TRACE_QP_TYPE(XRC_TGT)

TRACE_EVENT(cm_qp_create,
	    TP_PROTO(struct cma_id *id, const struct ib_pd *pd, const struct ib_qp_init_attr *attr,
		     int err),
	    TP_ARGS(id, pd, attr, err),
	    TP_STRUCT__entry(__field(u32, cm_id)
			     __field(u32, pd_id)
			     __field(u32, tos)
			     __field(u32, qp_num)
			     __field(u32, send_wr)
			     __field(u32, recv_wr)
			     __field(int, rc)
			     __field(unsigned long, qp_type)
			     CMA_ADDR_FIELDS),
	    TP_fast_assign(CMA_ASSIGN_ENDS(id);
			   __entry->pd_id = pd->res.id;
			   __entry->tos = id->tos.value;
			   __entry->qp_num = err ? 0 : id->qp_num;
			   __entry->send_wr = attr->cap.max_send_wr;
			   __entry->recv_wr = attr->cap.max_recv_wr;
			   __entry->rc = err;
			   __entry->qp_type = err ? 0 : attr->qp_type;),
	    TP_printk(CMA_ENDS_FORMAT
		      " tos=%u pd.id=%u qp_type=%s send_wr=%u recv_wr=%u qp_num=%u rc=%d",
		      CMA_ENDS_ARGS, __entry->tos, __entry->pd_id,
		      __print_symbolic(__entry->qp_type, CMA_QP_TYPES(CMA_SHOW_QP_TYPE)
				       { IB_QPT_XRC_TGT, "XRC_TGT" }),
		      __entry->send_wr, __entry->recv_wr, __entry->qp_num, __entry->rc));

TRACE_EVENT(cm_req_handler,
	    TP_PROTO(struct cma_id *id, enum ib_cm_event_type event),
	    TP_ARGS(id, event),
	    TP_STRUCT__entry(__field(u32, cm_id)
			     __field(u32, tos)
			     __field(unsigned long, event)
			     CMA_ADDR_FIELDS),
	    TP_fast_assign(CMA_ASSIGN_ENDS(id);
			   __entry->tos = id->tos.value;
			   __entry->event = event;),
	    TP_printk(CMA_ENDS_FORMAT " tos=%u %s (%lu)", CMA_ENDS_ARGS, __entry->tos,
		      rdma_show_ib_cm_event(__entry->event), __entry->event));

TRACE_EVENT(cm_event_handler,
	    TP_PROTO(struct cma_id *id, const struct rdma_cm_event *event),
	    TP_ARGS(id, event),
	    TP_STRUCT__entry(__field(u32, cm_id)
			     __field(u32, tos)
			     __field(unsigned long, event)
			     __field(int, status)
			     CMA_ADDR_FIELDS),
	    TP_fast_assign(CMA_ASSIGN_ENDS(id);
			   __entry->tos = id->tos.value;
			   __entry->event = event->event;
			   __entry->status = event->status;),
	    TP_printk(CMA_ENDS_FORMAT " tos=%u %s (%lu/%d)", CMA_ENDS_ARGS, __entry->tos,
		      rdma_show_cm_event(__entry->event), __entry->event, __entry->status));

TRACE_EVENT(cm_event_done,
	    TP_PROTO(struct cma_id *id, const struct rdma_cm_event *event, int verdict),
	    TP_ARGS(id, event, verdict),
	    TP_STRUCT__entry(__field(u32, cm_id)
			     __field(u32, tos)
			     __field(unsigned long, event)
			     __field(int, result)
			     CMA_ADDR_FIELDS),
	    TP_fast_assign(CMA_ASSIGN_ENDS(id);
			   __entry->tos = id->tos.value;
			   __entry->event = event->event;
			   __entry->result = verdict;),
	    TP_printk(CMA_ENDS_FORMAT " tos=%u %s consumer returns %d", CMA_ENDS_ARGS,
		      __entry->tos, rdma_show_cm_event(__entry->event), __entry->result));

DECLARE_EVENT_CLASS(cma_stock_device,
		    TP_PROTO(const struct ib_device *device),
		    TP_ARGS(device),
		    TP_STRUCT__entry(__string(name, device->name)),
		    TP_fast_assign(kcma_assign_str(name, device->name);),
		    TP_printk("device name=%s", __get_str(name)));

DEFINE_EVENT(cma_stock_device, cm_add_one,
	     TP_PROTO(const struct ib_device *device), TP_ARGS(device));
DEFINE_EVENT(cma_stock_device, cm_remove_one,
	     TP_PROTO(const struct ib_device *device), TP_ARGS(device));

#endif /* _CMA_STOCK_TRACE_H */

#include <trace/define_trace.h>
