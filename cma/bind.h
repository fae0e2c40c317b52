/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _CMA_BIND_H
#define _CMA_BIND_H

#include "id.h"

int cma_bind(struct cma_id *id, const struct sockaddr *addr, const union cma_addr *dst);

#endif /* _CMA_BIND_H */
