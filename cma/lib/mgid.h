/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _CMA_MGID_H
#define _CMA_MGID_H

#include <rdma/rdma_cm.h>

#include "lib/sockaddr.h"

void cma_mgid_for_ib(enum rdma_ucm_port_space ps, const union cma_addr *group,
		      const u8 *broadcast, union ib_gid *mgid);
void cma_mgid_for_roce(enum ib_gid_type type, const union cma_addr *group, union ib_gid *mgid);

#endif /* _CMA_MGID_H */
