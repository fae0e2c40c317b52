/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _CMA_CREATE_H
#define _CMA_CREATE_H

#include "core/id.h"

struct cma_id *cma_create_from(struct cma_id *parent, enum rdma_ucm_port_space ps,
			       enum ib_qp_type qp_type);
void cma_discard(struct cma_id *id);

#endif /* _CMA_CREATE_H */
