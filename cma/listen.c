// SPDX-License-Identifier: GPL-2.0
/* The call that makes an id listen. listener.c has what that consists of. */
#include "bind.h"
#include "listen.h"
#include "op.h"
#include "port.h"

int rdma_listen(struct rdma_cm_id *cm_id, int backlog)
{
	static const union cma_addr any = { .in.sin_family = AF_INET };
	struct cma_id *id = to_cma_id(cm_id);
	LIST_HEAD(unwanted);
	int err = 0;

	cma_op_begin(id);
	if (id->state == CMA_ST_IDLE)
		err = cma_bind(id, &any.sa, NULL);
	err = err ?: cma_op_check(id, CMA_IN_LISTEN) ?:
		     cma_port_make_exclusive(id, cma_listen_predecessor()) ?:
		     cma_listen_start(id, backlog, &unwanted);
	cma_op_end(id, KCMA_STEP_LISTEN, err);

	cma_listen_destroy_endpoints(&unwanted);
	return err;
}
EXPORT_SYMBOL(rdma_listen);
