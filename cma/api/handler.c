// SPDX-License-Identifier: GPL-2.0
/* A consumer's say in when and where its handler runs. */
#include <kcma/ucm.h>

#include "core/id.h"

/**
 * kcma_set_queued - declare that an id's handler does nothing but queue events
 * @cm_id: a new id, or a child in its CONNECT_REQUEST handler
 * @unread_requests: how many requests are queued, for /proc; outlives the id
 *
 * An event whose outcome is known at once is then delivered before the call
 * that caused it returns, which saves two context switches. The handler must
 * take no lock that such a caller holds, and return 0 from such events.
 *
 * Context: Any, while no event of the id can be delivered.
 */
void kcma_set_queued(struct rdma_cm_id *cm_id, const atomic_t *unread_requests)
{
	struct cma_id *id = to_cma_id(cm_id);

	WRITE_ONCE(id->unread_requests, unread_requests);
	WRITE_ONCE(id->handler_only_queues, true);
}
EXPORT_SYMBOL_GPL(kcma_set_queued);

/**
 * rdma_lock_handler - hold back an id's events
 * @cm_id: the id
 *
 * Context: Process context. Takes the handler lock, so not from the id's
 * handler.
 */
void rdma_lock_handler(struct rdma_cm_id *cm_id)
{
	cma_id_lock_handler(to_cma_id(cm_id));
}
EXPORT_SYMBOL(rdma_lock_handler);

/**
 * rdma_unlock_handler - undo rdma_lock_handler()
 * @cm_id: the id, which an event may destroy as soon as it is unlocked
 *
 * Context: Process context, with the handler lock held, as a handler has it.
 */
void rdma_unlock_handler(struct rdma_cm_id *cm_id)
{
	struct cma_id *id = cma_id_get(to_cma_id(cm_id));

	mutex_unlock(&id->handler_mutex);
	cma_id_put(id);
}
EXPORT_SYMBOL(rdma_unlock_handler);

#ifdef CONFIG_LOCKDEP
/**
 * kcma_assert_handler_locked - have lockdep check that the caller has the handler lock
 * @cm_id: the id
 *
 * Context: Any.
 */
void kcma_assert_handler_locked(struct rdma_cm_id *cm_id)
{
	lockdep_assert_held(&to_cma_id(cm_id)->handler_mutex);
}
EXPORT_SYMBOL_GPL(kcma_assert_handler_locked);
#endif

/**
 * kcma_has_failed - ask whether a request or connect has ended without a connection
 * @cm_id: the id
 *
 * Context: With the handler lock held, so that the answer stays true.
 * Return: whether it has.
 */
bool kcma_has_failed(struct rdma_cm_id *cm_id)
{
	struct cma_id *id = to_cma_id(cm_id);

	lockdep_assert_held(&id->handler_mutex);
	return READ_ONCE(id->state) == CMA_ST_FAILED;
}
EXPORT_SYMBOL_GPL(kcma_has_failed);
