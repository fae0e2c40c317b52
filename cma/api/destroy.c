// SPDX-License-Identifier: GPL-2.0
/* The call that ends an id. common/teardown.c does the work. */
#include "common/teardown.h"
#include "core/event.h"

/**
 * rdma_destroy_id - end an id
 * @cm_id: the id, in any state
 *
 * Waits for a running handler, and sends the peer whatever reject or disconnect
 * is due. No event follows. The QP is left alone.
 *
 * Context: Process context. Takes the handler lock, so not from the id's
 * handler.
 */
void rdma_destroy_id(struct rdma_cm_id *cm_id)
{
	struct cma_id *id = cma_id_get(to_cma_id(cm_id));

	cma_event_lock(id);
	cma_destroy_and_unlock(id);
	cma_id_put(id);
}
EXPORT_SYMBOL(rdma_destroy_id);
