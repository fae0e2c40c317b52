/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _CMA_MESSAGE_H
#define _CMA_MESSAGE_H

#include <rdma/ib_cm.h>

#include "core/event.h"

/* A REQ, a SIDR_REQ or, with neither, a DREQ. */
struct cma_outgoing {
	struct ib_cm_req_param *req;
	struct ib_cm_sidr_req_param *sidr;
};

int cma_message_send(struct cma_id *id, struct ib_cm_id *lower, const struct cma_outgoing *message);
void cma_message_await(struct cma_id *id, u32 timeout_ms);
bool cma_message_is_held(struct cma_id *id);
void cma_message_hang_up(struct cma_id *id);
bool cma_message_send_again(struct cma_id *id, enum ib_wc_status status);
void cma_message_gave_up(struct cma_id *id, enum cma_input input, enum ib_wc_status status,
			 struct cma_report *report);

#endif /* _CMA_MESSAGE_H */
