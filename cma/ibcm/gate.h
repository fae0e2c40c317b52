/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _CMA_GATE_H
#define _CMA_GATE_H

#include "local/device.h"

/* A held message's place. CMA_PENDING_QUERY is raised when it may go. */
struct cma_gate_ticket {
	struct list_head link;		/* under the gate's lock; empty once it may go */
	struct cma_id *id;
};

bool cma_gate_is_crowded(struct cma_id *id);
bool cma_gate_is_overfull(struct cma_id *id);
bool cma_gate_hold(struct cma_id *id, struct cma_gate_ticket *ticket);
void cma_gate_redeem(struct cma_id *id, struct cma_gate_ticket *ticket);
void cma_gate_enter(struct cma_id *id);
void cma_gate_leave(struct cma_id *id);
void cma_gate_heard_from_peer(struct cma_id *id);

void cma_gate_port_init(struct cma_dev_port *port);
void cma_gate_port_exit(struct cma_dev_port *port);
int cma_gate_init(void);
void cma_gate_exit(void);

#endif /* _CMA_GATE_H */
