// SPDX-License-Identifier: GPL-2.0
/* Shows ids in `rdma resource`, through ib_core's resource tracker. */
#include <kcma/ib_core.h>

#include "core/restrack.h"

/* A NULL @module_name makes the current task the owner. */
void cma_restrack_own(struct cma_id *id, const char *module_name)
{
	rdma_restrack_new(&id->res, RDMA_RESTRACK_CM_ID);
	rdma_restrack_set_name(&id->res, module_name);
}

void cma_restrack_inherit(struct cma_id *id, const struct cma_id *parent)
{
	rdma_restrack_new(&id->res, RDMA_RESTRACK_CM_ID);
	rdma_restrack_parent_name(&id->res, &parent->res);
}

/*
 * Deleting an entry drops its owner too, so an id is added only when nothing
 * can take its device away again.
 */
void cma_restrack_add(struct cma_id *id)
{
	lockdep_assert_held(&id->op_mutex);
	if (id->pub.device && !id->res.valid)
		rdma_restrack_add(&id->res);
}

/* Waits for readers. Must precede clearing the device, which ib_core reads. */
void cma_restrack_del(struct cma_id *id)
{
	rdma_restrack_del(&id->res);
}
