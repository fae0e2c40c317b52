/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _CMA_NEXTHOP_H
#define _CMA_NEXTHOP_H

#include "core/id.h"

int cma_nexthop_resolve(struct cma_id *id, unsigned long timeout_ms);

#endif /* _CMA_NEXTHOP_H */
