/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _CMA_GROUP_H
#define _CMA_GROUP_H

#include "core/pending.h"

/* One id's membership of a multicast group. */
struct cma_group {
	struct hlist_node link;		/* under the id's op_mutex */
	struct cma_id *id;
	union cma_addr addr;
	void *context;
	u8 join_state;

	/* Exactly what the join acquired, for the leave to give back. */
	struct ib_sa_multicast *sa_member;
	int igmp_ifindex;
	enum ib_gid_type gid_type;

	/* News for the consumer, under the id's lock. A join is told before an error. */
	struct cma_notice notice;
	struct ib_sa_mcmember_rec rec;
	bool joined;
	int error;
	enum kcma_reason reason;
};

void cma_group_post(struct cma_group *group, int error, enum kcma_reason reason,
		    const struct ib_sa_mcmember_rec *rec);
void cma_group_destroy(struct cma_id *id, struct cma_group *group);
void cma_group_leave_all(struct cma_id *id);

#endif /* _CMA_GROUP_H */
