// SPDX-License-Identifier: GPL-2.0
/*
 * Path records from the subnet administrator. When a large job starts, many ids
 * ask the same question at once, so identical queries in flight share one
 * request. Answers are not kept: the fabric may change at any time.
 */
#include <kcma/compat.h>
#include <linux/rhashtable.h>

#include "ib.h"
#include "wire.h"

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
	struct rhash_head hash;
	struct cma_path_question question;
	refcount_t refs;		/* one for each waiter, and one for ib_sa */
	int sa_id;
	struct ib_sa_query *sa_query;

	spinlock_t lock;		/* @waiters and @closed */
	struct list_head waiters;
	bool closed;			/* out of the table; what follows is final */
	int status;
	bool found[CMA_PATH_KINDS];
	struct sa_path_rec paths[CMA_PATH_KINDS];
	struct rcu_head rcu;
};

struct cma_path_waiter {
	struct cma_query query;
	struct cma_id *id;
	struct cma_path_request *request;
	struct list_head link;
};

static const struct rhashtable_params cma_path_params = {
	.head_offset		= offsetof(struct cma_path_request, hash),
	.key_offset		= offsetof(struct cma_path_request, question),
	.key_len		= sizeof(struct cma_path_question),
	.automatic_shrinking	= true,
};

static struct rhashtable cma_path_requests;

/* ib_sa calls back twice if a cancel crosses the answer, so it gets a ticket good for once. */
static DEFINE_XARRAY_ALLOC(cma_path_tickets);
static u32 cma_path_next_ticket;

static void cma_path_request_put(struct cma_path_request *request)
{
	if (refcount_dec_and_test(&request->refs))
		kfree_rcu(request, rcu);
}

static void cma_path_request_close(struct cma_path_request *request)
{
	lockdep_assert_held(&request->lock);
	if (!request->closed)
		rhashtable_remove_fast(&cma_path_requests, &request->hash, cma_path_params);
	request->closed = true;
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

	spin_lock_bh(&request->lock);
	request->status = status ?: cma_path_request_sort(request, recs, count);
	cma_path_request_close(request);
	list_for_each_entry(waiter, &request->waiters, link)
		cma_event_raise(waiter->id, CMA_PENDING_QUERY);
	spin_unlock_bh(&request->lock);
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
	rdma_addr_get_sgid(cma_link(id), &rec->sgid);
	rdma_addr_get_dgid(cma_link(id), &rec->dgid);
	rec->pkey = cpu_to_be16(ib_addr_get_pkey(cma_link(id)));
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

static void cma_path_wait_on(struct cma_path_waiter *waiter, struct cma_path_request *request)
{
	lockdep_assert_held(&request->lock);
	refcount_inc(&request->refs);
	list_add_tail(&waiter->link, &request->waiters);
	waiter->request = request;
}

static void cma_path_stop_waiting(struct cma_path_waiter *waiter)
{
	struct cma_path_request *request = waiter->request;

	if (!request)
		return;

	spin_lock_bh(&request->lock);
	list_del(&waiter->link);
	/* While the request is open, ib_sa has not called back and its query exists. */
	if (list_empty(&request->waiters) && !request->closed) {
		cma_path_request_close(request);
		ib_sa_cancel_query(request->sa_id, request->sa_query);
	}
	spin_unlock_bh(&request->lock);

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

/*
 * Files @request, or returns the one that has its question already. Either way
 * the waiter then waits, so nobody can cancel a request before it is sent.
 */
static struct cma_path_request *cma_path_request_file(struct cma_path_request *request,
						      struct cma_path_waiter *waiter)
{
	struct cma_path_request *other;

	rcu_read_lock();
	do {
		spin_lock_bh(&request->lock);
		other = rhashtable_lookup_get_insert_fast(&cma_path_requests, &request->hash,
							  cma_path_params);
		if (!other)
			cma_path_wait_on(waiter, request);
		spin_unlock_bh(&request->lock);
		if (IS_ERR_OR_NULL(other))
			break;

		spin_lock_bh(&other->lock);
		if (!other->closed)
			cma_path_wait_on(waiter, other);
		spin_unlock_bh(&other->lock);
	} while (!waiter->request);
	rcu_read_unlock();
	return other;
}

static int cma_path_start_waiting(struct cma_path_waiter *waiter, unsigned long timeout_ms)
{
	struct cma_path_request *request = kzalloc(sizeof(*request), GFP_KERNEL), *other;
	struct cma_id *id = waiter->id;
	int err;

	if (!request)
		return -ENOMEM;

	cma_path_ask(id, &request->question);
	refcount_set(&request->refs, 1);
	spin_lock_init(&request->lock);
	INIT_LIST_HEAD(&request->waiters);

	other = cma_path_request_file(request, waiter);
	if (!other) {
		err = cma_path_request_send(request, timeout_ms);
		return err ? cma_blame(id, cma_sa_reason(err), err) : 0;
	}
	kfree(request);
	if (IS_ERR(other))
		return -ENOMEM;

	/* The request runs on its sender's time-out; ours needs a clock of its own. */
	if (!id->deadline_armed)
		cma_id_set_deadline(id, timeout_ms);
	return 0;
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
	long remaining = id->deadline_armed ? id->deadline.expires - jiffies : 0;
	bool closed;
	int err;

	spin_lock_bh(&request->lock);
	closed = request->closed;
	spin_unlock_bh(&request->lock);
	if (!closed && !expired)
		return;

	err = closed ? request->status : -ETIMEDOUT;
	if (!err) {
		err = cma_path_adopt(id, request);
	} else if (err == -ETIMEDOUT && !expired && remaining > 0) {
		/* We came late to that request, and have time left for another. */
		cma_path_stop_waiting(waiter);
		err = cma_path_start_waiting(waiter, jiffies_to_msecs(remaining));
		if (!err)
			return;
	} else {
		cma_blame(id, cma_sa_reason(err), err);
	}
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
	err = cma_path_start_waiting(waiter, timeout_ms);
	if (err)
		cma_path_waiter_free(waiter);
	else
		id->query = &waiter->query;
	return err;
}

int __init cma_ib_path_init(void)
{
	return rhashtable_init(&cma_path_requests, &cma_path_params);
}

void cma_ib_path_exit(void)
{
	rhashtable_destroy(&cma_path_requests);
}
