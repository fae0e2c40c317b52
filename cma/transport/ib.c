// SPDX-License-Identifier: GPL-2.0
/* The InfiniBand transport: GIDs come from IPoIB, all else from the subnet administrator. */
#include <rdma/ib_cache.h>

#include "ibcm/gate.h"
#include "ibcm/ibcm.h"
#include "local/diagnose.h"
#include "transport/ib.h"

struct ib_sa_client cma_sa_client;

/* What an error from ib_sa means. It gives -EINVAL for every status of the SA's. */
enum kcma_reason cma_sa_reason(int error)
{
	switch (error) {
	case -EAGAIN:
		return KCMA_REASON_SA_UNAVAILABLE;
	case -ETIMEDOUT:
		return KCMA_REASON_SA_TIMEOUT;
	case -ENETRESET:
		return KCMA_REASON_MULTICAST_RESET;
	case -EIO:
		return KCMA_REASON_SEND_FAILED;
	case -ENODATA:
		return KCMA_REASON_NO_SUCH_SERVICE;
	case -ENODEV:
		return KCMA_REASON_DEVICE_REMOVED;
	}
	return KCMA_REASON_SA_ERROR;
}

/* The SA is not to blame if our own port could not have reached it or been given a path. */
int cma_sa_blame(struct cma_id *id, int error)
{
	return cma_blame(id, cma_diagnose_own_end(id, cma_sa_reason(error)), error);
}

static const struct ib_gid_attr *cma_ib_find_gid(const struct cma_dev_port *port,
						 struct cma_id *id, const union cma_addr *src)
{
	const struct ib_gid_attr *attr;
	union ib_gid gid;

	if (cma_dev_addr(id)->dev_type != ARPHRD_INFINIBAND)
		return NULL;

	rdma_addr_get_sgid(cma_dev_addr(id), &gid);
	attr = rdma_find_gid_by_port(port->dev->ib, &gid, IB_GID_TYPE_IB, port->num, NULL);
	return IS_ERR(attr) ? NULL : attr;
}

/* IPoIB knows which of its interfaces has this partition and address. */
static struct net_device *cma_ib_request_netdev(const struct cma_dev_port *port,
						const struct ib_gid_attr *gid_attr, u16 pkey,
						const union ib_gid *gid,
						const union cma_addr *local)
{
	return ib_get_net_dev_by_params(port->dev->ib, port->num, pkey, gid, &local->sa);
}

static void cma_ib_port_init(struct cma_dev_port *port)
{
	cma_gate_port_init(port);
	cma_ib_service_port_init(port);
}

static void cma_ib_port_exit(struct cma_dev_port *port)
{
	cma_ib_service_port_exit(port);
	cma_gate_port_exit(port);
}

const struct cma_transport cma_ib_transport = {
	.protocol		= &cma_ibcm_protocol,
	.kind			= KCMA_TRANSPORT_INFINIBAND,
	.port_init		= cma_ib_port_init,
	.port_exit		= cma_ib_port_exit,
	.find_gid		= cma_ib_find_gid,
	.request_netdev		= cma_ib_request_netdev,
	.resolve_route		= cma_ib_resolve_route,
	.resolve_service	= cma_ib_resolve_service,
	.join			= cma_ib_join,
	.leave			= cma_ib_leave,
	.group_ah_attr		= cma_ib_group_ah_attr,
};

int __init cma_ib_init(void)
{
	ib_sa_register_client(&cma_sa_client);
	return cma_ib_path_init();
}

void cma_ib_exit(void)
{
	/* Waits for the callbacks of cancelled queries. */
	ib_sa_unregister_client(&cma_sa_client);
	cma_ib_path_exit();
}
