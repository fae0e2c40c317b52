// SPDX-License-Identifier: GPL-2.0
/* The call that makes an id listen. listener.c has what that consists of. */
#include <kcma/ucm.h>

#include "api/bind.h"
#include "common/listener.h"
#include "core/op.h"
#include "local/port_space.h"

/**
 * rdma_listen - take connection requests
 * @cm_id: a bound id, or an idle one, which is bound to 0.0.0.0
 * @backlog: for iWARP; the other transports have none
 *
 * Context: Process context, the id's handler included.
 * Return: 0 or a negative errno.
 */
int rdma_listen(struct rdma_cm_id *cm_id, int backlog)
{
	return kcma_listen(cm_id, backlog, backlog);
}
EXPORT_SYMBOL(rdma_listen);

/**
 * kcma_listen - rdma_listen() for a consumer that keeps a backlog of its own
 * @cm_id: the id
 * @backlog: the consumer's, which /proc shows
 * @iwarp_backlog: for iw_cm, which allocates memory by it
 *
 * Context: Process context, the id's handler included.
 * Return: 0 or a negative errno.
 */
int kcma_listen(struct rdma_cm_id *cm_id, int backlog, int iwarp_backlog)
{
	static const union cma_addr any = { .in.sin_family = AF_INET };
	struct cma_id *predecessor = cma_listen_predecessor();
	struct cma_id *id = to_cma_id(cm_id);
	LIST_HEAD(unwanted);
	int err = 0;

	cma_op_begin(id);
	if (id->state == CMA_ST_IDLE)
		err = cma_bind(id, &any.sa, NULL, predecessor);
	err = err ?: cma_op_check(id, CMA_IN_LISTEN) ?:
		     cma_port_make_exclusive(id, predecessor) ?:
		     cma_listen_start(id, backlog, iwarp_backlog, predecessor, &unwanted);
	cma_op_end(id, KCMA_STEP_LISTEN, err);

	cma_listen_destroy_endpoints(&unwanted);
	return err;
}
EXPORT_SYMBOL_GPL(kcma_listen);
