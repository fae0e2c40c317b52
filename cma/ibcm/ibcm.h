/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _CMA_IBCM_H
#define _CMA_IBCM_H

#include "core/pending.h"
#include "local/device.h"

extern const struct cma_protocol cma_ibcm_protocol;

int cma_ibcm_callback(struct ib_cm_id *lower, const struct ib_cm_event *event);
int cma_ibcm_build_request(struct cma_id *id, const struct rdma_conn_param *param, u8 *out,
			   u8 room);
int cma_ibcm_check_data(struct cma_id *id, const void *data, u8 len, u8 room);
void cma_ibcm_ask_for_time(struct cma_id *id);
int cma_ibcm_accept(struct cma_id *id, const struct rdma_conn_param *param);
int cma_ibcm_reject(struct cma_id *id, const void *data, u8 len, u8 reason);

int cma_ibcm_listen(struct cma_id *endpoint, struct cma_id *owner);

int cma_sidr_connect(struct cma_id *id, struct ib_cm_id *lower,
		     const struct rdma_conn_param *param);
int cma_sidr_accept(struct cma_id *id, const struct rdma_conn_param *param);
int cma_sidr_reject(struct cma_id *id, const void *data, u8 len);
void cma_sidr_reply(struct cma_id *id, const struct ib_cm_event *event, struct cma_report *report);

#endif /* _CMA_IBCM_H */
