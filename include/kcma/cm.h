/* SPDX-License-Identifier: GPL-2.0 */
/* What kcma's rdma_cm.ko exports beyond <rdma/rdma_cm.h>. */
#ifndef _KCMA_CM_H
#define _KCMA_CM_H

#include <rdma/rdma_cm.h>
#include <uapi/kcma.h>

int kcma_set_option(struct rdma_cm_id *cm_id, enum kcma_option option, u32 value);
void kcma_why(struct rdma_cm_id *cm_id, struct kcma_why *why);

#endif /* _KCMA_CM_H */
