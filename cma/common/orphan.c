// SPDX-License-Identifier: GPL-2.0
/*
 * Requests that a kernel consumer forgets. The NFS server queues requests for its
 * threads and, when it stops, destroys only the listener. A child that it leaves
 * behind is never destroyed, so we avoid making one. If one is made we reject it,
 * or ib_cm would ask its client for more time for a quarter of an hour, and we end
 * it when its device is removed, which would otherwise wait for good.
 *
 * A consumer that replaces its listener still answers that queue, so a request
 * gets a whole period after its listener has gone. The handler is not called:
 * its module may have been unloaded.
 */
#include <linux/wait_bit.h>

#include "common/listener.h"
#include "common/orphan.h"
#include "common/request.h"
#include "common/teardown.h"
#include "core/event.h"
#include "local/device.h"

#define CMA_ORPHAN_PERIOD_MS	4000
#define CMA_CLOSING_WAIT_MS	1000

struct cma_orphan_query {
	struct cma_query query;
	struct cma_id *listener;	/* a reference */
	bool orphaned;
};

/* Evicted ids, by their @dev_link. The consumer may have a pointer still, so their memory stays. */
static LIST_HEAD(cma_evicted);
static DEFINE_SPINLOCK(cma_evicted_lock);

/*
 * The NFS server may disconnect its listener, then its clients, which call again at
 * once, and only then destroy the listener. So a request for a disconnected
 * listener waits for that. One that is still there after the wait is served.
 */
void cma_orphan_prevent(struct cma_id *listener)
{
	if (!READ_ONCE(listener->listener_closing))
		return;

	lockdep_assert_not_held(&listener->handler_mutex);
	if (!wait_var_event_timeout(&listener->listener_closing, !cma_listen_is_open(listener),
				    msecs_to_jiffies(CMA_CLOSING_WAIT_MS)))
		WRITE_ONCE(listener->listener_closing, false);
}

static struct cma_orphan_query *cma_orphan_query(struct cma_id *child)
{
	return container_of(child->query, struct cma_orphan_query, query);
}

static void cma_orphan_poll(struct cma_id *child, bool expired, struct cma_report *report)
{
	struct cma_orphan_query *query = cma_orphan_query(child);

	if (!query->orphaned) {
		query->orphaned = !cma_listen_is_open(query->listener);
		cma_id_set_deadline(child, CMA_ORPHAN_PERIOD_MS);
		return;
	}

	cma_request_give_up(child);
	/* That may have rejected it already, or the peer may have gone. */
	cma_protocol(child)->reject(child, NULL, 0, IB_CM_REJ_CONSUMER_DEFINED);
	cma_id_apply(child, CMA_IN_REJECT);
}

/* Only a consumer that is stopping disconnects its listener. */
static bool cma_orphan_server_stopped(struct cma_id *child)
{
	struct cma_id *listener = cma_orphan_query(child)->listener;

	lockdep_assert_held(&child->op_mutex);
	return READ_ONCE(listener->listener_closing) && !cma_listen_is_open(listener);
}

static void cma_orphan_release(struct cma_id *child)
{
	struct cma_orphan_query *query = cma_orphan_query(child);

	child->server_stopped = cma_orphan_server_stopped(child);
	cma_id_put(query->listener);
	kfree(query);
}

/* For a request that its handler did not answer. Without memory it goes unwatched. */
void cma_orphan_watch(struct cma_id *child, struct cma_id *listener)
{
	struct cma_orphan_query *query = kzalloc(sizeof(*query), GFP_KERNEL);

	mutex_lock(&child->op_mutex);
	if (query && child->state == CMA_ST_REQUEST_RECEIVED) {
		query->query.poll = cma_orphan_poll;
		query->query.release = cma_orphan_release;
		query->listener = cma_id_get(listener);
		child->query = &query->query;
		cma_id_set_deadline(child, CMA_ORPHAN_PERIOD_MS);
	} else {
		kfree(query);
	}
	mutex_unlock(&child->op_mutex);
}

static bool cma_orphan_seems_forgotten(struct cma_id *id)
{
	bool watched = id->query && id->query->poll == cma_orphan_poll;

	lockdep_assert_held(&id->op_mutex);
	return (watched ? cma_orphan_server_stopped(id) : id->server_stopped) && !id->pub.qp &&
	       (id->state == CMA_ST_REQUEST_RECEIVED || id->state == CMA_ST_FAILED);
}

/*
 * For an id whose device is being removed. If it is a request that has seemed
 * forgotten for a whole period, ends it and returns true.
 */
bool cma_orphan_evict(struct cma_id *id)
{
	unsigned long period = msecs_to_jiffies(CMA_ORPHAN_PERIOD_MS);
	bool suspect, recent;

	if (id->res.user)
		return false;

	mutex_lock(&id->op_mutex);
	suspect = cma_orphan_seems_forgotten(id);
	recent = id->state != CMA_ST_FAILED || time_is_after_jiffies(id->state_changed + period);
	mutex_unlock(&id->op_mutex);
	if (!suspect)
		return false;
	if (recent)
		schedule_timeout_uninterruptible(period);

	cma_event_lock(id);
	if (!cma_orphan_seems_forgotten(id)) {
		mutex_unlock(&id->op_mutex);
		mutex_unlock(&id->handler_mutex);
		return false;
	}
	cma_destroy_and_unlock(id);

	spin_lock(&cma_evicted_lock);
	list_add(&cma_id_get(id)->dev_link, &cma_evicted);
	spin_unlock(&cma_evicted_lock);
	return true;
}

void cma_orphan_exit(void)
{
	struct cma_id *id, *next;

	list_for_each_entry_safe(id, next, &cma_evicted, dev_link)
		cma_id_put(id);
}
