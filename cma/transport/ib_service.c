// SPDX-License-Identifier: GPL-2.0
/*
 * Service records from the subnet administrator. ib_sa cannot ask for them, so
 * each InfiniBand port has a MAD agent of ours that sends the GetTable itself.
 */
#include <kcma/compat.h>
#include <rdma/ib_cache.h>

#include "transport/ib.h"

#define CMA_SERVICE_TIMEOUT_MS	200
#define CMA_SERVICE_RETRIES	10

static_assert(sizeof(struct kcma_service_rec) == 176);

struct cma_service_query {
	struct cma_query query;
	refcount_t refs;		/* the id's and the MAD's */
	int status;
	u16 sa_status;
	struct cma_services *services;

	spinlock_t lock;		/* the two below */
	struct cma_id *id;		/* NULL once it has stopped waiting */
	struct ib_mad_send_buf *mad;	/* NULL once it has completed */
};

static atomic_t cma_service_tid;

static void cma_service_query_put(struct cma_service_query *query)
{
	if (!refcount_dec_and_test(&query->refs))
		return;
	kvfree(query->services);
	kfree(query);
}

/* The table is cut into segments without regard to its records, which are padded. */
static struct cma_services *cma_service_parse(struct ib_mad_recv_wc *wc)
{
	const struct ib_sa_mad *first = (const struct ib_sa_mad *)wc->recv_buf.mad;
	size_t stride = be16_to_cpu(first->sa_hdr.attr_offset) * 8;
	size_t size = max(wc->mad_len - IB_MGMT_SA_HDR, 0), done = 0, chunk, i;
	struct ib_mad_recv_buf *segment;
	struct cma_services *services;
	u8 *table;

	if (first->mad_hdr.status)
		return ERR_PTR(-EINVAL);
	if (stride < sizeof(struct kcma_service_rec) || size < stride)
		return ERR_PTR(-ENODATA);

	services = kvzalloc(sizeof(*services) + size, GFP_KERNEL | __GFP_NOWARN);
	if (!services)
		return ERR_PTR(-ENOMEM);

	table = (u8 *)services->recs;
	list_for_each_entry(segment, &wc->rmpp_list, list) {
		chunk = min_t(size_t, size - done, IB_MGMT_SA_DATA);
		memcpy(table + done, ((struct ib_sa_mad *)segment->mad)->data, chunk);
		done += chunk;
	}
	services->count = done / stride;
	for (i = 1; i < services->count; i++)
		memmove(&services->recs[i], table + i * stride, sizeof(services->recs[i]));
	return services;
}

static void cma_service_received(struct ib_mad_agent *agent, struct ib_mad_send_buf *mad,
				 struct ib_mad_recv_wc *wc)
{
	if (mad) {
		struct cma_service_query *query = mad->context[0];
		struct cma_services *services = cma_service_parse(wc);

		query->sa_status = be16_to_cpu(wc->recv_buf.mad->mad_hdr.status);
		query->status = PTR_ERR_OR_ZERO(services);
		if (!query->status)
			query->services = services;
	}
	ib_free_recv_mad(wc);
}

static void cma_service_mad_free(struct ib_mad_send_buf *mad)
{
	rdma_destroy_ah(mad->ah, RDMA_DESTROY_AH_SLEEPABLE);
	ib_free_send_mad(mad);
}

/* Always the last word on a MAD, also after its answer or its cancellation. */
static void cma_service_completed(struct ib_mad_agent *agent, struct ib_mad_send_wc *wc)
{
	struct cma_service_query *query = wc->send_buf->context[0];

	if (wc->status != IB_WC_SUCCESS)
		query->status = wc->status == IB_WC_RESP_TIMEOUT_ERR ? -ETIMEDOUT : -EIO;

	spin_lock(&query->lock);
	query->mad = NULL;
	if (query->id)
		cma_pending_raise(query->id, CMA_PENDING_QUERY);
	spin_unlock(&query->lock);

	cma_service_mad_free(wc->send_buf);
	cma_service_query_put(query);
}

/* The first record becomes the id's destination. */
static void cma_service_adopt(struct cma_id *id, struct cma_services *services)
{
	const struct kcma_service_rec *first = services->recs;
	union cma_addr dst = {
		.ib = { .sib_family = AF_IB, .sib_pkey = first->pkey, .sib_sid = first->id },
	};

	memcpy(&dst.ib.sib_addr, first->gid, sizeof(first->gid));
	cma_id_set_addrs(id, NULL, &dst);
	rdma_addr_set_dgid(cma_dev_addr(id), (union ib_gid *)&dst.ib.sib_addr);
	ib_addr_set_pkey(cma_dev_addr(id), be16_to_cpu(first->pkey));

	id->services = services;
#if KCMA_HAVE_RESOLVE_IB_SERVICE
	id->pub.route.service_recs = (struct sa_service_rec *)services->recs;
	id->pub.route.num_service_recs = services->count;
#endif
}

static void cma_service_poll(struct cma_id *id, bool expired, struct cma_report *report)
{
	struct cma_service_query *query = container_of(id->query, typeof(*query), query);
	int err;

	spin_lock(&query->lock);
	err = query->mad ? -EINPROGRESS : query->status;
	spin_unlock(&query->lock);
	if (err == -EINPROGRESS)
		return;

	if (query->sa_status) {
		cma_blame_with(id, KCMA_REASON_SA_ERROR, err,
			       &(struct cma_facts){ .sa_status = query->sa_status });
	} else if (err) {
		cma_sa_blame(id, err);
	} else {
		cma_service_adopt(id, query->services);
		query->services = NULL;
	}
	cma_report_outcome(id, report, err, CMA_IN_SERVICE_RESOLVED, CMA_IN_SERVICE_ERROR);
}

static void cma_service_release(struct cma_id *id)
{
	struct cma_service_query *query = container_of(id->query, typeof(*query), query);

	spin_lock(&query->lock);
	query->id = NULL;
	if (query->mad)
		ib_cancel_mad(query->mad);
	spin_unlock(&query->lock);
	cma_service_query_put(query);
}

/* ib_sa has such a handle already, but keeps it to itself. */
static struct ib_ah *cma_service_sm_ah(struct cma_dev_port *port)
{
	struct ib_device *device = port->dev->ib;
	struct rdma_ah_attr attr = { .type = rdma_ah_find_type(device, port->num) };
	struct ib_port_attr info;
	int err = ib_query_port(device, port->num, &info);

	if (err || !info.sm_lid)
		return ERR_PTR(err ?: -EAGAIN);

	rdma_ah_set_dlid(&attr, info.sm_lid);
	rdma_ah_set_sl(&attr, info.sm_sl);
	rdma_ah_set_port_num(&attr, port->num);
	if (attr.type == RDMA_AH_ATTR_TYPE_OPA) {
		rdma_ah_set_make_grd(&attr, rdma_is_grh_required(device, port->num) ||
					    info.sm_lid == be16_to_cpu(IB_LID_PERMISSIVE));
	} else if (rdma_is_grh_required(device, port->num)) {
		rdma_ah_set_ah_flags(&attr, IB_AH_GRH);
		rdma_ah_set_subnet_prefix(&attr, cpu_to_be64(info.subnet_prefix));
		rdma_ah_set_interface_id(&attr, cpu_to_be64(IB_SA_WELL_KNOWN_GUID));
	}
	return rdma_create_ah(port->mad_agent->qp->pd, &attr, RDMA_CREATE_AH_SLEEPABLE);
}

static void cma_service_format(struct ib_sa_mad *mad, u32 hi_tid,
			       const struct kcma_ib_service *service)
{
	struct kcma_service_rec rec = {};

	mad->mad_hdr.base_version = IB_MGMT_BASE_VERSION;
	mad->mad_hdr.mgmt_class = IB_MGMT_CLASS_SUBN_ADM;
	mad->mad_hdr.class_version = IB_SA_CLASS_VERSION;
	mad->mad_hdr.method = IB_SA_METHOD_GET_TABLE;
	mad->mad_hdr.attr_id = cpu_to_be16(IB_SA_ATTR_SERVICE_REC);
	mad->mad_hdr.tid = cpu_to_be64((u64)hi_tid << 32 |
				       (u32)atomic_inc_return(&cma_service_tid));

	if (service->flags & KCMA_IB_SERVICE_BY_ID) {
		mad->sa_hdr.comp_mask |= IB_SA_SERVICE_REC_SERVICE_ID;
		rec.id = cpu_to_be64(service->service_id);
	}
	if (service->flags & KCMA_IB_SERVICE_BY_NAME) {
		mad->sa_hdr.comp_mask |= IB_SA_SERVICE_REC_SERVICE_NAME;
		memcpy(rec.name, service->service_name,
		       strnlen((const char *)service->service_name, sizeof(rec.name) - 1));
	}
	memcpy(mad->data, &rec, sizeof(rec));
}

static struct ib_mad_send_buf *cma_service_mad_create(struct cma_dev_port *port,
						      const struct kcma_ib_service *service)
{
	struct ib_mad_send_buf *mad;
	struct ib_ah *ah;
	u16 pkey_index;

	if (!port->mad_agent ||
	    ib_find_cached_pkey(port->dev->ib, port->num, IB_DEFAULT_PKEY_FULL, &pkey_index))
		return ERR_PTR(-EAGAIN);
	ah = cma_service_sm_ah(port);
	if (IS_ERR(ah))
		return ERR_CAST(ah);

	mad = ib_create_send_mad(port->mad_agent, 1, pkey_index, 0, IB_MGMT_SA_HDR, IB_MGMT_SA_DATA,
				 GFP_KERNEL, IB_MGMT_BASE_VERSION);
	if (IS_ERR(mad)) {
		rdma_destroy_ah(ah, RDMA_DESTROY_AH_SLEEPABLE);
		return mad;
	}
	mad->ah = ah;
	mad->timeout_ms = CMA_SERVICE_TIMEOUT_MS;
	mad->retries = CMA_SERVICE_RETRIES;
	cma_service_format(mad->mad, port->mad_agent->hi_tid, service);
	return mad;
}

int cma_ib_resolve_service(struct cma_id *id, const struct kcma_ib_service *service)
{
	struct ib_mad_send_buf *mad = cma_service_mad_create(id->dev_port, service);
	struct cma_service_query *query;
	int err = -ENOMEM;

	if (IS_ERR(mad))
		return cma_sa_blame(id, PTR_ERR(mad));

	query = kzalloc(sizeof(*query), GFP_KERNEL);
	if (query) {
		query->query.poll = cma_service_poll;
		query->query.release = cma_service_release;
		refcount_set(&query->refs, 2);
		spin_lock_init(&query->lock);
		query->status = -EIO;
		query->id = id;
		query->mad = mad;
		mad->context[0] = query;
		err = ib_post_send_mad(mad, NULL);
	}
	if (err) {
		kfree(query);
		cma_service_mad_free(mad);
		return cma_blame(id, KCMA_REASON_SEND_FAILED, err);
	}
	id->query = &query->query;
	return 0;
}

/* A port without an agent can do everything but this lookup. */
void cma_ib_service_port_init(struct cma_dev_port *port)
{
	struct ib_mad_agent *agent;

	agent = ib_register_mad_agent(port->dev->ib, port->num, IB_QPT_GSI, NULL,
				      IB_MGMT_RMPP_VERSION, cma_service_completed,
				      cma_service_received, NULL, 0);
	port->mad_agent = IS_ERR(agent) ? NULL : agent;
}

/* Waits until every MAD has completed. */
void cma_ib_service_port_exit(struct cma_dev_port *port)
{
	if (port->mad_agent)
		ib_unregister_mad_agent(port->mad_agent);
}
