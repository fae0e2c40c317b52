// SPDX-License-Identifier: GPL-2.0
/* News of a multicast membership, and its end. */
#include "common/group.h"
#include "local/device.h"

/* Follow with cma_op_end() or cma_pending_raise(). */
void cma_group_post(struct cma_group *group, int error, enum kcma_reason reason,
		    const struct ib_sa_mcmember_rec *rec)
{
	spin_lock_irq(&group->id->lock);
	group->error = error;
	group->reason = reason;
	if (!error) {
		group->rec = *rec;
		group->joined = true;
	}
	cma_pending_add_notice(group->id, &group->notice);
	spin_unlock_irq(&group->id->lock);
}

void cma_group_destroy(struct cma_id *id, struct cma_group *group)
{
	cma_transport(id)->leave(id, group);
	cma_pending_drop_notice(id, &group->notice);
	kfree(group);
}

/* The id is dead, so nobody else uses its list. */
void cma_group_leave_all(struct cma_id *id)
{
	struct cma_group *group;
	struct hlist_node *next;

	hlist_for_each_entry_safe(group, next, &id->groups, link) {
		hlist_del(&group->link);
		cma_group_destroy(id, group);
	}
}
