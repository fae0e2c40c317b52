/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _CMA_PORT_SPACE_H
#define _CMA_PORT_SPACE_H

#include "core/id.h"

/* What decides whether two ids can have the same port. */
struct cma_port_claim {
	const union cma_addr *src;
	const union cma_addr *dst;
	bool reuseaddr;
	bool afonly;
};

int cma_port_conflict(const struct cma_port_claim *a, const struct cma_port_claim *b);
bool cma_port_shareable(const struct cma_port_claim *a, const struct cma_port_claim *b);

int cma_port_acquire(struct cma_id *id, const struct cma_id *predecessor);
int cma_port_make_exclusive(struct cma_id *id, const struct cma_id *predecessor);
void cma_port_release(struct cma_id *id);

int cma_port_init(void);
void cma_port_exit(void);

/* tcp_port.c */
int cma_tcp_port_reserve(struct cma_id *id);
void cma_tcp_port_release(struct cma_id *id);

#endif /* _CMA_PORT_SPACE_H */
