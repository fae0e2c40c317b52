// SPDX-License-Identifier: GPL-2.0
/* Looking up who offers a service, by its ID or its name. */
#include <kcma/compat.h>
#include <kcma/ucm.h>

#include "core/op.h"
#include "local/device.h"

static int cma_resolve_service(struct cma_id *id, const struct kcma_ib_service *service)
{
	int err = cma_op_check(id, CMA_IN_RESOLVE_SERVICE);

	if (err)
		return err;
	if (!id->dev_port)
		return cma_blame(id, KCMA_REASON_WRONG_STATE, -EINVAL);
	if (!cma_transport(id)->resolve_service)
		return cma_blame(id, KCMA_REASON_NOT_SUPPORTED, -EOPNOTSUPP);

	err = cma_transport(id)->resolve_service(id, service);
	if (!err)
		cma_id_apply(id, CMA_IN_RESOLVE_SERVICE);
	return err;
}

/**
 * kcma_resolve_service - ask the subnet administrator who offers a service
 * @cm_id: an id bound to an InfiniBand port
 * @service: its ID, its name, both, or neither for every record
 *
 * The first record found becomes the destination, whose route can then be resolved.
 *
 * Context: Process context, the id's handler included.
 * Return: an errno, or 0 if an ADDRINFO_RESOLVED or ADDRINFO_ERROR event follows.
 */
int kcma_resolve_service(struct rdma_cm_id *cm_id, const struct kcma_ib_service *service)
{
	struct cma_id *id = to_cma_id(cm_id);

	cma_op_begin(id);
	return cma_op_end(id, KCMA_STEP_RESOLVE_SERVICE, cma_resolve_service(id, service));
}
EXPORT_SYMBOL_GPL(kcma_resolve_service);

#if KCMA_HAVE_RESOLVE_IB_SERVICE
static_assert(sizeof(struct rdma_ucm_ib_service) == sizeof(struct kcma_ib_service));
static_assert(sizeof(struct sa_service_rec) == sizeof(struct kcma_service_rec));

/**
 * rdma_resolve_ib_service - kcma_resolve_service() under the kernel's own name
 * @cm_id: an id bound to an InfiniBand port
 * @ibs: the service
 *
 * The records are left in @cm_id->route.
 *
 * Context: Process context, the id's handler included.
 * Return: an errno, or 0 if an ADDRINFO_RESOLVED or ADDRINFO_ERROR event follows.
 */
int rdma_resolve_ib_service(struct rdma_cm_id *cm_id, struct rdma_ucm_ib_service *ibs)
{
	return kcma_resolve_service(cm_id, (const struct kcma_ib_service *)ibs);
}
EXPORT_SYMBOL(rdma_resolve_ib_service);
#endif

/**
 * kcma_read_services - fetch what kcma_resolve_service() last found
 * @cm_id: the id
 * @recs: where to
 * @room: how many fit there
 *
 * Context: Process context, the id's handler included.
 * Return: how many there are in all, or -ENODATA.
 */
int kcma_read_services(struct rdma_cm_id *cm_id, struct kcma_service_rec *recs, unsigned int room)
{
	struct cma_id *id = to_cma_id(cm_id);
	int count;

	cma_op_begin(id);
	if (!id->services)
		return cma_op_end(id, KCMA_STEP_RESOLVE_SERVICE,
				  cma_blame(id, KCMA_REASON_WRONG_STATE, -ENODATA));

	count = id->services->count;
	memcpy(recs, id->services->recs, min_t(unsigned int, room, count) * sizeof(*recs));
	cma_op_end(id, KCMA_STEP_RESOLVE_SERVICE, 0);
	return count;
}
EXPORT_SYMBOL_GPL(kcma_read_services);
