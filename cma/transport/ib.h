/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _CMA_IB_H
#define _CMA_IB_H

#include "common/group.h"
#include "local/device.h"
#include "transport/transports.h"

extern struct ib_sa_client cma_sa_client;

enum kcma_reason cma_sa_reason(int error);
int cma_sa_blame(struct cma_id *id, int error);

int cma_ib_resolve_route(struct cma_id *id, unsigned long timeout_ms);
int cma_ib_path_init(void);
void cma_ib_path_exit(void);

int cma_ib_resolve_service(struct cma_id *id, const struct kcma_ib_service *service);
void cma_ib_service_port_init(struct cma_dev_port *port);
void cma_ib_service_port_exit(struct cma_dev_port *port);

int cma_ib_join(struct cma_id *id, struct cma_group *group);
void cma_ib_leave(struct cma_id *id, struct cma_group *group);
int cma_ib_group_ah_attr(struct cma_id *id, struct cma_group *group,
			 struct ib_sa_mcmember_rec *rec, struct rdma_ah_attr *ah_attr);

int cma_ib_init(void);
void cma_ib_exit(void);

#endif /* _CMA_IB_H */
