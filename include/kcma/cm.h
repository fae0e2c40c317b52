/* SPDX-License-Identifier: GPL-2.0 */
/* What kcma's rdma_cm.ko exports beyond <rdma/rdma_cm.h>. */
#ifndef _KCMA_CM_H
#define _KCMA_CM_H

#include <rdma/rdma_cm.h>
#include <uapi/kcma.h>

int kcma_set_option(struct rdma_cm_id *cm_id, enum kcma_option option, u32 value);
void kcma_why(struct rdma_cm_id *cm_id, struct kcma_why *why);
void kcma_record_failure(struct rdma_cm_id *cm_id, enum kcma_step step, enum kcma_reason reason,
			 int error);

int kcma_resolve_service(struct rdma_cm_id *cm_id, const struct kcma_ib_service *service);
int kcma_read_services(struct rdma_cm_id *cm_id, struct kcma_service_rec *recs, unsigned int room);

void kcma_leave_multicast(struct rdma_cm_id *cm_id, void *context);
void kcma_hang_up(struct rdma_cm_id *cm_id);
void kcma_set_queued(struct rdma_cm_id *cm_id, const atomic_t *unread_requests);

#ifdef CONFIG_LOCKDEP
void kcma_assert_handler_locked(struct rdma_cm_id *cm_id);
#else
static inline void kcma_assert_handler_locked(struct rdma_cm_id *cm_id) {}
#endif

#endif /* _KCMA_CM_H */
