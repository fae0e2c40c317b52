/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _CMA_QP_H
#define _CMA_QP_H

#include "core/id.h"

int cma_qp_to_rtr(struct cma_id *id, const struct rdma_conn_param *param);
int cma_qp_to_rts(struct cma_id *id, const struct rdma_conn_param *param);
int cma_qp_to_error(struct cma_id *id);

#endif /* _CMA_QP_H */
