// SPDX-License-Identifier: GPL-2.0
/* From a destination to a device, and from there to a path. */
#include <rdma/rdma_cm_ib.h>

#include "api/bind.h"
#include "common/listener.h"
#include "core/op.h"
#include "core/restrack.h"
#include "local/attach.h"
#include "local/nexthop.h"

/* Without a source, binds the wildcard of the destination's family, scope and P_Key. */
static int cma_resolve_bind(struct cma_id *id, const struct sockaddr *src,
			    const union cma_addr *dst)
{
	const struct cma_id *predecessor = cma_listen_predecessor();
	union cma_addr any = { .ib.sib_family = dst->sa.sa_family };
	int err;

	if (src && src->sa_family)
		return cma_bind(id, src, dst, predecessor);

	if (dst->sa.sa_family == AF_INET6)
		any.in6.sin6_scope_id = dst->in6.sin6_scope_id;
	else if (cma_addr_is_ib(dst))
		any.ib.sib_pkey = dst->ib.sib_pkey;

	err = cma_bind(id, &any.sa, dst, predecessor);
	if (!err && cma_addr_is_link_local(dst))
		cma_dev_addr(id)->bound_dev_if = dst->in6.sin6_scope_id;
	return err;
}

/* A wildcard or AF_IB destination is its own GID, and needs no lookup. */
static int cma_resolve_gid(struct cma_id *id)
{
	bool loopback = cma_addr_is_wildcard(cma_dst(id));
	union ib_gid dgid;
	int err;

	if (!id->dev_port) {
		err = loopback ? cma_attach_for_loopback(id) : cma_attach_for_gid(id);
		if (err)
			return err;
		cma_restrack_add(id);
	}

	if (loopback)
		rdma_addr_get_sgid(cma_dev_addr(id), &dgid);
	else
		memcpy(&dgid, &cma_dst(id)->ib.sib_addr, sizeof(dgid));
	rdma_addr_set_dgid(cma_dev_addr(id), &dgid);
	cma_pending_set_outcome(id, CMA_IN_ADDR_RESOLVED, 0);
	return 0;
}

static int cma_resolve_addr(struct cma_id *id, const struct sockaddr *src,
			    const struct sockaddr *dst_addr, unsigned long timeout_ms)
{
	union cma_addr dst;
	int err = 0;

	if (cma_addr_import(&dst, dst_addr))
		return cma_blame(id, KCMA_REASON_BAD_ARGUMENT,
				 id->state == CMA_ST_IDLE ? -EAFNOSUPPORT : -EINVAL);

	if (id->state == CMA_ST_IDLE)
		err = cma_resolve_bind(id, src, &dst);
	err = err ?: cma_op_check(id, CMA_IN_RESOLVE_ADDR);
	if (err)
		return err;
	if (cma_src(id)->sa.sa_family != dst.sa.sa_family)
		return cma_blame(id, KCMA_REASON_BAD_ARGUMENT, -EINVAL);

	cma_id_set_addrs(id, NULL, &dst);
	if (cma_addr_is_wildcard(&dst) || cma_addr_is_ib(&dst))
		err = cma_resolve_gid(id);
	else
		err = cma_nexthop_resolve(id, timeout_ms);
	if (!err)
		cma_id_apply(id, CMA_IN_RESOLVE_ADDR);
	return err;
}

/**
 * rdma_resolve_addr - find the device and the next hop for a destination
 * @cm_id: an idle or bound id
 * @src_addr: what to bind an idle id to; may be NULL
 * @dst_addr: the peer
 * @timeout_ms: how long to wait for the next hop to answer
 *
 * The bind outlasts a failure.
 *
 * Context: Process context, the id's handler included.
 * Return: an errno, or 0 if an ADDR_RESOLVED or ADDR_ERROR event follows.
 */
int rdma_resolve_addr(struct rdma_cm_id *cm_id, struct sockaddr *src_addr,
		      const struct sockaddr *dst_addr, unsigned long timeout_ms)
{
	struct cma_id *id = to_cma_id(cm_id);

	cma_op_begin(id);
	return cma_op_end(id, KCMA_STEP_RESOLVE_ADDR,
			  cma_resolve_addr(id, src_addr, dst_addr, timeout_ms));
}
EXPORT_SYMBOL(rdma_resolve_addr);

static int cma_resolve_route(struct cma_id *id, unsigned long timeout_ms)
{
	int err;

	if (!timeout_ms)
		return cma_blame(id, KCMA_REASON_BAD_ARGUMENT, -EINVAL);
	err = cma_op_check(id, CMA_IN_RESOLVE_ROUTE) ?:
	      cma_transport(id)->resolve_route(id, timeout_ms);
	if (!err)
		cma_id_apply(id, CMA_IN_RESOLVE_ROUTE);
	return err;
}

/**
 * rdma_resolve_route - find the path to the destination
 * @cm_id: an id whose address is resolved
 * @timeout_ms: how long to wait for the subnet administrator; not 0
 *
 * Context: Process context, the id's handler included.
 * Return: an errno, or 0 if a ROUTE_RESOLVED or ROUTE_ERROR event follows.
 */
int rdma_resolve_route(struct rdma_cm_id *cm_id, unsigned long timeout_ms)
{
	struct cma_id *id = to_cma_id(cm_id);

	cma_op_begin(id);
	return cma_op_end(id, KCMA_STEP_RESOLVE_ROUTE, cma_resolve_route(id, timeout_ms));
}
EXPORT_SYMBOL(rdma_resolve_route);

static int cma_set_path(struct cma_id *id, struct sa_path_rec path)
{
	int err = cma_op_check(id, CMA_IN_SET_PATH);

	if (!err && cma_transport(id)->complete_path)
		err = cma_transport(id)->complete_path(id, &path);
	err = err ?: cma_id_set_paths(id, &path, NULL);
	if (!err)
		cma_id_apply(id, CMA_IN_SET_PATH);
	return err;
}

/**
 * rdma_set_ib_path - supply the path instead of resolving the route
 * @cm_id: an id whose address is resolved
 * @path_rec: is copied
 *
 * No event follows.
 *
 * Context: Process context, the id's handler included.
 * Return: 0 or a negative errno.
 */
int rdma_set_ib_path(struct rdma_cm_id *cm_id, struct sa_path_rec *path_rec)
{
	struct cma_id *id = to_cma_id(cm_id);

	cma_op_begin(id);
	return cma_op_end(id, KCMA_STEP_RESOLVE_ROUTE, cma_set_path(id, *path_rec));
}
EXPORT_SYMBOL(rdma_set_ib_path);
