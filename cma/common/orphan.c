// SPDX-License-Identifier: GPL-2.0
/*
 * Requests that a kernel consumer forgets. The NFS server queues requests for its
 * threads and, when it stops, destroys only the listener. A child that it leaves
 * behind blocks its device's removal for good, so we avoid making one. If one is
 * made we reject it, or ib_cm would ask its client for more time for a quarter of
 * an hour.
 *
 * A consumer that replaces its listener still answers that queue, so a request
 * gets a whole period after its listener has gone. The handler is not called:
 * its module may have been unloaded.
 */
#include <linux/wait_bit.h>

#include "common/listener.h"
#include "common/orphan.h"
#include "common/request.h"
#include "core/event.h"
#include "local/device.h"

#define CMA_ORPHAN_PERIOD_MS	4000
#define CMA_CLOSING_WAIT_MS	1000

struct cma_orphan_query {
	struct cma_query query;
	struct cma_id *listener;	/* a reference */
	bool orphaned;
};

/*
 * The NFS server disconnects its listener, then its clients, which call again at
 * once, and only then destroys the listener. So a request for a disconnected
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

static void cma_orphan_release(struct cma_id *child)
{
	struct cma_orphan_query *query = cma_orphan_query(child);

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
