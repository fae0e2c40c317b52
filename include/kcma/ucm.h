/* SPDX-License-Identifier: GPL-2.0 */
/* What rdma_cm.ko exports for rdma_ucm.ko alone. It may change in any release. */
#ifndef _KCMA_UCM_H
#define _KCMA_UCM_H

#include <rdma/rdma_cm.h>
#include <uapi/kcma.h>

struct cma_group;

void kcma_record_failure(struct rdma_cm_id *cm_id, enum kcma_step step, enum kcma_reason reason,
			 int error);

int kcma_resolve_service(struct rdma_cm_id *cm_id, const struct kcma_ib_service *service);
int kcma_read_services(struct rdma_cm_id *cm_id, struct kcma_service_rec *recs, unsigned int room);

int kcma_join_multicast(struct rdma_cm_id *cm_id, struct sockaddr *addr, u8 join_state,
			void *context, struct cma_group **group);
void kcma_leave_multicast(struct cma_group *group);

int kcma_listen(struct rdma_cm_id *cm_id, int backlog, int iwarp_backlog);
bool kcma_has_failed(struct rdma_cm_id *cm_id);
void kcma_set_queued(struct rdma_cm_id *cm_id, const atomic_t *unread_requests);

#ifdef CONFIG_LOCKDEP
void kcma_assert_handler_locked(struct rdma_cm_id *cm_id);
#else
static inline void kcma_assert_handler_locked(struct rdma_cm_id *cm_id) {}
#endif

/* But <kcma/cm.h> finds these two by name for any module, so their types must never change. */
int kcma_set_option(struct rdma_cm_id *cm_id, enum kcma_option option, u32 value);
void kcma_why(struct rdma_cm_id *cm_id, struct kcma_why *why);

#endif /* _KCMA_UCM_H */
