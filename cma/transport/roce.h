/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _CMA_ROCE_H
#define _CMA_ROCE_H

#include "common/group.h"
#include "local/device.h"
#include "transport/transports.h"

/* Under RCU. NULL if the id has no netdev, or no longer has. */
static inline struct net_device *cma_roce_netdev(struct cma_id *id)
{
	return dev_get_by_index_rcu(cma_id_net(id), cma_dev_addr(id)->bound_dev_if);
}

/* An id that never had a netdev is bound or resolved by a wildcard, loopback or GID. */
static inline int cma_roce_blame_netdev(struct cma_id *id)
{
	return cma_blame(id, cma_dev_addr(id)->bound_dev_if ? KCMA_REASON_SOURCE_GONE :
							      KCMA_REASON_NO_NETDEV, -ENODEV);
}

int cma_roce_join(struct cma_id *id, struct cma_group *group);
void cma_roce_leave(struct cma_id *id, struct cma_group *group);
int cma_roce_group_ah_attr(struct cma_id *id, struct cma_group *group,
			   struct ib_sa_mcmember_rec *rec, struct rdma_ah_attr *ah_attr);

#endif /* _CMA_ROCE_H */
