/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _CMA_MCAST_H
#define _CMA_MCAST_H

#include "id.h"

void cma_mcast_leave_all(struct cma_id *id);

#endif /* _CMA_MCAST_H */
