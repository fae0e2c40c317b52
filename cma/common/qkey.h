/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _CMA_QKEY_H
#define _CMA_QKEY_H

#include "core/id.h"

int cma_qkey_set(struct cma_id *id, u32 qkey);
int cma_qkey_set_default(struct cma_id *id);

#endif /* _CMA_QKEY_H */
