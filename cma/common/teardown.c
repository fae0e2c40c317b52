// SPDX-License-Identifier: GPL-2.0
/*
 * The end of an id. Whoever moves it to DESTROYING, under both of its mutexes,
 * tears it down, always in the same order. From that move on the state table
 * lets no event through. Teardown allocates nothing, and holds no lock of the
 * id while it waits.
 */
#include "common/group.h"
#include "common/listener.h"
#include "common/request.h"
#include "common/teardown.h"
#include "core/stock_trace.h"
#include "local/attach.h"
#include "local/port_space.h"

/* Apart from the event queue, so that a long wait for ib_cm delays no handler. */
static struct workqueue_struct *cma_reaper_wq;

/* The lower layer sends whatever reject or disconnect is due. */
static void cma_release_lower(struct cma_id *id)
{
	struct cma_dev_port *port;
	void *lower;

	/* A dead or abandoned id never gains one. */
	if (!READ_ONCE(id->lower))
		return;

	mutex_lock(&id->op_mutex);
	lower = id->lower;
	port = id->dev_port;
	if (lower) {
		cma_id_set_lower(id, NULL);
		/* If we are only abandoning, a teardown may detach the id meanwhile. */
		cma_dev_get(port->dev);
	}
	mutex_unlock(&id->op_mutex);
	if (!lower)
		return;

	lockdep_assert_not_held(&id->handler_mutex);
	port->transport->protocol->release(lower);
	cma_dev_put(port->dev);
}

static void cma_teardown_finish(struct cma_id *id)
{
	cma_listen_stop(id);
	cma_release_lower(id);
	cma_listen_free(id);
	cma_group_leave_all(id);

	/* Only a route or a service lookup leaves anything to free. */
	if (id->pub.route.path_rec || id->services) {
		kfree(id->pub.route.path_rec);
		kfree(id->pub.route.path_rec_inbound);
		kfree(id->pub.route.path_rec_outbound);
		kvfree(id->services);
	}

	/* The port goes first: it is free by the time a device's removal returns. */
	if (id->port_space || id->dev_port) {
		mutex_lock(&id->op_mutex);
		cma_tcp_port_release(id);
		cma_port_release(id);
		cma_detach(id);
		mutex_unlock(&id->op_mutex);
	}

	put_net(cma_id_net(id));
	cma_id_put(id);
}

static void cma_reaper_work(struct work_struct *work)
{
	struct cma_id *id = container_of(work, struct cma_id, reaper);
	bool finish;

	mutex_lock(&id->op_mutex);
	finish = id->teardown_deferred;
	id->teardown_deferred = false;
	mutex_unlock(&id->op_mutex);

	if (finish)
		cma_teardown_finish(id);
	else
		cma_release_lower(id);
	cma_id_put(id);
}

void cma_reaper_setup(struct cma_id *id)
{
	INIT_WORK(&id->reaper, cma_reaper_work);
}

/* Ends a connect that we have given up on. Only destroying an ib_cm_id stops its retries. */
void cma_abandon(struct cma_id *id)
{
	lockdep_assert_held(&id->op_mutex);
	id->abandoned = true;
	cma_id_queue_work(id, cma_reaper_wq, &id->reaper);
}

static bool cma_release_would_deadlock(struct cma_id *id, enum cma_origin origin)
{
	if (!READ_ONCE(id->lower))
		return false;
	return origin == CMA_FROM_LOWER ||
	       (cma_protocol(id)->in_callback && cma_protocol(id)->in_callback());
}

/*
 * Consumes the id's own reference. A lower id cannot be destroyed from its own
 * callback. Returning non-zero would make its layer do it, but ib_cm can run a
 * time-out callback beside another, and that one would find the id freed. So
 * the rest is left to a worker, which can wait for them all.
 */
void cma_teardown(struct cma_id *id, enum cma_origin origin)
{
	WARN_ON(id->state != CMA_ST_DESTROYING);
	trace_cm_id_destroy(id);
	cma_id_unpublish(id);

	if (!cma_release_would_deadlock(id, origin)) {
		cma_teardown_finish(id);
		return;
	}

	/* The worker may drop the id's own reference before our unlock returns. */
	cma_id_get(id);
	mutex_lock(&id->op_mutex);
	id->teardown_deferred = true;
	cma_id_queue_work(id, cma_reaper_wq, &id->reaper);
	mutex_unlock(&id->op_mutex);
	cma_id_put(id);
}

/* Call after cma_event_lock(), with a reference. Does nothing to an id that is being ended. */
void cma_destroy_and_unlock(struct cma_id *id)
	__releases(&id->op_mutex) __releases(&id->handler_mutex)
{
	bool won;

	lockdep_assert_held(&id->handler_mutex);
	if (id->state == CMA_ST_REQUEST_RECEIVED)
		cma_request_give_up(id);
	won = cma_id_apply(id, CMA_IN_DESTROY);
	mutex_unlock(&id->op_mutex);
	mutex_unlock(&id->handler_mutex);
	__release(&id->op_mutex);
	__release(&id->handler_mutex);

	if (won)
		cma_teardown(id, CMA_FROM_ELSEWHERE);
}

int __init cma_teardown_init(void)
{
	cma_reaper_wq = alloc_workqueue("rdma_cm_reaper", WQ_UNBOUND | WQ_MEM_RECLAIM,
					WQ_MAX_ACTIVE);
	return cma_reaper_wq ? 0 : -ENOMEM;
}

void cma_teardown_exit(void)
{
	destroy_workqueue(cma_reaper_wq);
}
