/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _CMA_BIND_H
#define _CMA_BIND_H

#include "core/id.h"

int cma_bind(struct cma_id *id, const struct sockaddr *addr, const union cma_addr *dst,
	     const struct cma_id *predecessor);

#endif /* _CMA_BIND_H */
