/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _CMA_LAYOUT_PROBE_H
#define _CMA_LAYOUT_PROBE_H

#include "core/id.h"

/* From an id's device pointer to its restrack entry. */
#define CMA_DEVICE_DISTANCE (offsetof(struct cma_id, res) - offsetof(struct cma_id, pub.device))

int cma_check_layout(size_t distance);

#endif /* _CMA_LAYOUT_PROBE_H */
