/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _CMA_ATTACH_H
#define _CMA_ATTACH_H

#include "local/device.h"

int cma_describe_source(struct cma_id *id, const union cma_addr *src);

int cma_attach_for_source(struct cma_id *id, const union cma_addr *src, struct cma_dev *only_dev,
		       u32 only_port);
int cma_attach_for_loopback(struct cma_id *id);
int cma_attach_for_gid(struct cma_id *id);
void cma_detach(struct cma_id *id);

#endif /* _CMA_ATTACH_H */
