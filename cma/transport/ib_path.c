// SPDX-License-Identifier: GPL-2.0
/*
 * Path records from the subnet administrator. When a large job starts, many ids
 * ask the same question at once, so identical queries in flight share one
 * request. Answers are not kept: the fabric may change at any time.
 *
 * Sharing costs an id at most what one lost MAD costs on stock: if it has no answer
 * after a tenth of its time-out, or only an error, it asks by itself.
 */
#include <kcma/compat.h>

#include "lib/locked_hash.h"
#include "lib/wire.h"
#include "transport/ib.h"

/* ib_sa repeats a query after each tenth of its time-out. */
#define CMA_SA_INTERVALS 10

enum cma_path_kind {
	CMA_PATH_PRIMARY,
	CMA_PATH_INBOUND,
	CMA_PATH_OUTBOUND,
	CMA_PATH_KINDS
};

/* Compared byte for byte, padding included. */
struct cma_path_question {
	struct ib_device *device;
	ib_sa_comp_mask mask;
	u32 port_num;
	struct sa_path_rec rec;
};

/* Cancelling does not stop ib_sa's callback, so this outlives the ids. */
struct cma_path_request {
	struct cma_path_question question;
	refcount_t refs;		/* one for each waiter, and one for ib_sa */
	int sa_id;
	struct ib_sa_query *sa_query;

	struct cma_hash_entry entry;	/* removed once nobody else may join */
	struct list_head waiters;
	bool over;			/* answered or cancelled; what follows is final */
	int status;
	bool found[CMA_PATH_KINDS];
	struct sa_path_rec paths[CMA_PATH_KINDS];
};

struct cma_path_waiter {
	struct cma_query query;
	struct cma_id *id;
	struct cma_path_request *request;
	struct list_head link;
	bool joined;			/* the request is another id's */
	unsigned long timeout_ms;
};

static const struct rhashtable_params cma_path_params = {
	CMA_HASH_KEY(struct cma_path_request, entry, question),
};

static struct rhashtable cma_path_requests;

/* ib_sa calls back twice if a cancel crosses the answer, so it gets a ticket good for once. */
static DEFINE_XARRAY_ALLOC(cma_path_tickets);
static u32 cma_path_next_ticket;

static void cma_path_request_put(struct cma_path_request *request)
{
	if (refcount_dec_and_test(&request->refs))
		kfree_rcu(request, entry.rcu);
}

static void cma_path_request_close(struct cma_path_request *request)
{
	cma_hash_remove(&cma_path_requests, cma_path_params, &request->entry);
	request->over = true;
}

static int cma_path_request_sort(struct cma_path_request *request, const struct sa_path_rec *recs,
				 unsigned int count)
{
	enum cma_path_kind kind;

	for (; count; count--, recs++) {
		if (!recs->flags || (recs->flags & IB_PATH_GMP))
			kind = CMA_PATH_PRIMARY;
		else if (recs->flags & IB_PATH_INBOUND)
			kind = CMA_PATH_INBOUND;
		else if (recs->flags & IB_PATH_OUTBOUND)
			kind = CMA_PATH_OUTBOUND;
		else if (!KCMA_SA_UNKNOWN_RECORD_FAILS)
			continue;
		else
			return -EINVAL;
		request->paths[kind] = *recs;
		request->found[kind] = true;
	}
	return request->found[CMA_PATH_PRIMARY] ? 0 : -EINVAL;
}

static void cma_path_request_finish(struct cma_path_request *request, int status,
				    const struct sa_path_rec *recs, unsigned int count)
{
	struct cma_path_waiter *waiter;

	cma_hash_lock(&request->entry);
	request->status = status ?: cma_path_request_sort(request, recs, count);
	cma_path_request_close(request);
	list_for_each_entry(waiter, &request->waiters, link)
		cma_pending_raise(waiter->id, CMA_PENDING_QUERY);
	cma_hash_unlock(&request->entry);
	cma_path_request_put(request);
}

static void cma_path_request_done(int status, struct sa_path_rec *recs, KCMA_SA_COUNT count,
				  void *ticket)
{
	struct cma_path_request *request = xa_erase(&cma_path_tickets, (unsigned long)ticket);

	if (request)
		cma_path_request_finish(request, status, recs, count);
}

static void cma_path_ask(struct cma_id *id, struct cma_path_question *question)
{
	struct sa_path_rec *rec = &question->rec;
	const union cma_addr *src = cma_src(id);

	question->device = id->pub.device;
	question->port_num = id->pub.port_num;
	question->mask = IB_SA_PATH_REC_DGID | IB_SA_PATH_REC_SGID | IB_SA_PATH_REC_PKEY |
			 IB_SA_PATH_REC_NUMB_PATH | IB_SA_PATH_REC_REVERSIBLE |
			 IB_SA_PATH_REC_SERVICE_ID;

	rec->rec_type = rdma_cap_opa_ah(id->pub.device, id->pub.port_num) ? SA_PATH_REC_TYPE_OPA :
									    SA_PATH_REC_TYPE_IB;
	rdma_addr_get_sgid(cma_dev_addr(id), &rec->sgid);
	rdma_addr_get_dgid(cma_dev_addr(id), &rec->dgid);
	rec->pkey = cpu_to_be16(ib_addr_get_pkey(cma_dev_addr(id)));
	rec->numb_path = 1;
	rec->reversible = 1;
	rec->service_id = cma_wire_service_id(id->pub.ps, cma_dst(id));

	if (src->sa.sa_family == AF_INET) {
		rec->qos_class = cpu_to_be16(id->tos.value);
		question->mask |= IB_SA_PATH_REC_QOS_CLASS;
	} else {
		rec->traffic_class = ip6_tclass(cma_addr_is_ib(src) ? src->ib.sib_flowinfo :
								      src->in6.sin6_flowinfo);
		question->mask |= IB_SA_PATH_REC_TRAFFIC_CLASS;
	}
}

static void cma_path_wait_on(void *object, void *arg)
{
	struct cma_path_request *request = object;
	struct cma_path_waiter *waiter = arg;

	refcount_inc(&request->refs);
	list_add_tail(&waiter->link, &request->waiters);
	waiter->request = request;
}

static void cma_path_stop_waiting(struct cma_path_waiter *waiter)
{
	struct cma_path_request *request = waiter->request;

	if (!request)
		return;

	cma_hash_lock(&request->entry);
	list_del(&waiter->link);
	/* While the request is open, ib_sa has not called back and its query exists. */
	if (list_empty(&request->waiters) && !request->over) {
		cma_path_request_close(request);
		ib_sa_cancel_query(request->sa_id, request->sa_query);
	}
	cma_hash_unlock(&request->entry);

	waiter->request = NULL;
	cma_path_request_put(request);
}

static int cma_path_request_send(struct cma_path_request *request, unsigned long timeout_ms)
{
	struct cma_path_question *question = &request->question;
	u32 ticket;
	int ret;

	ret = xa_alloc_cyclic(&cma_path_tickets, &ticket, request, xa_limit_32b,
			      &cma_path_next_ticket, GFP_KERNEL);
	if (ret >= 0) {
		ret = ib_sa_path_rec_get(&cma_sa_client, question->device, question->port_num,
					 &question->rec, question->mask, timeout_ms, GFP_KERNEL,
					 cma_path_request_done, (void *)(unsigned long)ticket,
					 &request->sa_query);
		if (ret >= 0) {
			request->sa_id = ret;
			return 0;
		}
		xa_erase(&cma_path_tickets, ticket);
	}
	/* Others may be waiting on it by now. */
	cma_path_request_finish(request, ret, NULL, 0);
	return ret;
}

static struct cma_path_request *cma_path_request_alloc(struct cma_id *id)
{
	struct cma_path_request *request = kzalloc(sizeof(*request), GFP_KERNEL);

	if (request) {
		cma_path_ask(id, &request->question);
		refcount_set(&request->refs, 1);
		spin_lock_init(&request->entry.lock);
		INIT_LIST_HEAD(&request->waiters);
	}
	return request;
}

static int cma_path_ask_or_join(struct cma_path_waiter *waiter)
{
	struct cma_path_request *request = cma_path_request_alloc(waiter->id), *other;

	if (!request)
		return -ENOMEM;

	/* The sender waits from the start, so nobody can cancel a request before it is sent. */
	other = cma_hash_visit(&cma_path_requests, cma_path_params, &request->question, request,
			       cma_path_wait_on, waiter);
	if (other == request)
		return cma_path_request_send(request, waiter->timeout_ms);
	kfree(request);
	if (IS_ERR(other))
		return -ENOMEM;

	waiter->joined = true;
	cma_id_set_deadline(waiter->id, waiter->timeout_ms / CMA_SA_INTERVALS);
	return 0;
}

/* The last repeat then goes out when it would have, had the id asked from the start. */
static int cma_path_ask_alone(struct cma_path_waiter *waiter)
{
	unsigned long waited_ms = jiffies_to_msecs(jiffies - waiter->id->state_changed);
	unsigned long timeout_ms = waiter->timeout_ms;
	struct cma_path_request *request;

	cma_path_stop_waiting(waiter);
	waiter->joined = false;
	request = cma_path_request_alloc(waiter->id);
	if (!request)
		return -ENOMEM;

	request->entry.removed = true;
	cma_path_wait_on(request, waiter);
	return cma_path_request_send(request,
				     timeout_ms - min(waited_ms, timeout_ms / CMA_SA_INTERVALS));
}

static struct sa_path_rec *cma_path_copy(const struct cma_path_request *request,
					 enum cma_path_kind kind)
{
	if (!request->found[kind])
		return NULL;
	return kmemdup(&request->paths[kind], sizeof(struct sa_path_rec), GFP_KERNEL) ?:
	       ERR_PTR(-ENOMEM);
}

static int cma_path_adopt(struct cma_id *id, const struct cma_path_request *request)
{
	struct sa_path_rec *inbound = cma_path_copy(request, CMA_PATH_INBOUND);
	struct sa_path_rec *outbound = cma_path_copy(request, CMA_PATH_OUTBOUND);

	if (IS_ERR(inbound) || IS_ERR(outbound) ||
	    cma_id_set_paths(id, &request->paths[CMA_PATH_PRIMARY], NULL)) {
		kfree(IS_ERR(inbound) ? NULL : inbound);
		kfree(IS_ERR(outbound) ? NULL : outbound);
		return -ENOMEM;
	}
	id->pub.route.path_rec_inbound = inbound;
	id->pub.route.path_rec_outbound = outbound;
	return 0;
}

static void cma_path_poll(struct cma_id *id, bool expired, struct cma_report *report)
{
	struct cma_path_waiter *waiter = container_of(id->query, struct cma_path_waiter, query);
	struct cma_path_request *request = waiter->request;
	bool give_up = expired && waiter->joined;
	int err;

	cma_hash_lock(&request->entry);
	err = request->over ? request->status : -EINPROGRESS;
	/* Its MAD may be lost, or its SM gone, so let no newcomer wait for it. */
	if (give_up)
		cma_hash_remove(&cma_path_requests, cma_path_params, &request->entry);
	cma_hash_unlock(&request->entry);
	if (err == -EINPROGRESS && !give_up)
		return;

	if (!err) {
		err = cma_path_adopt(id, request);
	} else if (waiter->joined) {
		err = cma_path_ask_alone(waiter);
		if (!err)
			return;
	}
	if (err)
		cma_sa_blame(id, err);
	cma_report_outcome(id, report, err, CMA_IN_ROUTE_RESOLVED, CMA_IN_ROUTE_ERROR);
}

static void cma_path_waiter_free(struct cma_path_waiter *waiter)
{
	cma_path_stop_waiting(waiter);
	kfree(waiter);
}

static void cma_path_release(struct cma_id *id)
{
	cma_path_waiter_free(container_of(id->query, struct cma_path_waiter, query));
}

int cma_ib_resolve_route(struct cma_id *id, unsigned long timeout_ms)
{
	struct cma_path_waiter *waiter = kzalloc(sizeof(*waiter), GFP_KERNEL);
	int err;

	if (!waiter)
		return -ENOMEM;

	waiter->query.poll = cma_path_poll;
	waiter->query.release = cma_path_release;
	waiter->id = id;
	waiter->timeout_ms = timeout_ms;
	err = cma_path_ask_or_join(waiter);
	if (err) {
		cma_path_waiter_free(waiter);
		return cma_sa_blame(id, err);
	}
	id->query = &waiter->query;
	return 0;
}

int __init cma_ib_path_init(void)
{
	return rhashtable_init(&cma_path_requests, &cma_path_params);
}

void cma_ib_path_exit(void)
{
	rhashtable_destroy(&cma_path_requests);
}
