// SPDX-License-Identifier: GPL-2.0
/*
 * Joining and leaving multicast groups. Whoever takes a group off its id's list
 * owns it, and is the only one to free it.
 */
#include <kcma/ucm.h>

#include "common/group.h"
#include "common/qkey.h"
#include "core/op.h"
#include "local/device.h"
#include "local/diagnose.h"

/* Adds the group to whatever has been blamed. */
static void cma_group_name(struct cma_id *id, const union cma_addr *addr)
{
	cma_note_facts(id, id->blame, &(struct cma_facts){ .group = *addr });
}

static int cma_group_describe(struct cma_id *id, struct cma_group *group,
			      struct ib_sa_mcmember_rec *rec, struct rdma_ud_param *ud)
{
	int err = cma_qkey_set(id, be32_to_cpu(rec->qkey));

	if (err)
		return err;
	err = cma_transport(id)->group_ah_attr(id, group, rec, &ud->ah_attr);
	if (err)
		return cma_blame(id, cma_diagnose_own_end(id, KCMA_REASON_NO_GID), err);

	ud->qp_num = IB_MULTICAST_QPN;
	ud->qkey = id->qkey;
	return 0;
}

static void cma_group_prepare(struct cma_id *id, struct cma_notice *notice,
			      struct cma_report *report)
{
	struct cma_group *group = container_of(notice, struct cma_group, notice);
	struct ib_sa_mcmember_rec rec;
	enum kcma_reason reason;
	bool joined;
	int err;

	spin_lock_irq(&id->lock);
	rec = group->rec;
	joined = group->joined;
	err = group->error;
	reason = group->reason;
	group->joined = false;
	if (!joined)
		group->error = 0;
	else if (err)
		cma_pending_add_notice(id, notice);
	spin_unlock_irq(&id->lock);

	if (joined)
		err = cma_group_describe(id, group, &rec, &report->event.param.ud);
	else if (err)
		cma_blame(id, cma_diagnose_own_end(id, reason), err);
	else
		return;

	if (err)
		cma_group_name(id, &group->addr);
	report->event.param.ud.private_data = group->context;
	report->has_ah_attr = !err;
	cma_report_outcome(id, report, err, CMA_IN_JOINED, CMA_IN_JOIN_ERROR);
}

static int cma_join(struct cma_id *id, const struct sockaddr *addr, u8 join_state, void *context,
		    struct cma_group **joined)
{
	struct cma_group *group;
	int err = cma_op_check(id, CMA_IN_JOIN);

	if (err)
		return err;
	if (!id->dev_port || id->pub.qp)
		return cma_blame(id, KCMA_REASON_WRONG_STATE, -EINVAL);
	if (!cma_id_is_datagram(id))
		return cma_blame(id, KCMA_REASON_NOT_SUPPORTED, -EINVAL);
	if (!cma_transport(id)->join)
		return cma_blame(id, KCMA_REASON_NOT_SUPPORTED, -ENOSYS);

	group = kzalloc(sizeof(*group), id->res.user ? GFP_KERNEL_ACCOUNT : GFP_KERNEL);
	if (!group)
		return -ENOMEM;
	group->id = id;
	group->context = context;
	group->join_state = join_state;
	group->notice.prepare = cma_group_prepare;
	INIT_LIST_HEAD(&group->notice.link);

	if (cma_addr_import(&group->addr, addr))
		err = cma_blame(id, KCMA_REASON_BAD_ARGUMENT, -EINVAL);
	else
		err = cma_transport(id)->join(id, group);
	if (err) {
		kfree(group);
		return err;
	}
	hlist_add_head(&group->link, &id->groups);
	*joined = group;
	return 0;
}

/**
 * kcma_join_multicast - rdma_join_multicast() that names the membership
 * @cm_id: the id
 * @addr: the group
 * @join_state: as for rdma_join_multicast()
 * @context: likewise
 * @group: set to what kcma_leave_multicast() takes; valid until then or the id's end
 *
 * Context: Process context, the id's handler included.
 * Return: as rdma_join_multicast().
 */
int kcma_join_multicast(struct rdma_cm_id *cm_id, struct sockaddr *addr, u8 join_state,
			void *context, struct cma_group **group)
{
	struct cma_id *id = to_cma_id(cm_id);
	union cma_addr named;
	int err;

	cma_op_begin(id);
	err = cma_join(id, addr, join_state, context, group);
	if (err && !cma_addr_import(&named, addr))
		cma_group_name(id, &named);
	return cma_op_end(id, KCMA_STEP_JOIN, err);
}
EXPORT_SYMBOL_GPL(kcma_join_multicast);

/**
 * rdma_join_multicast - join a multicast group
 * @cm_id: a bound datagram id that has a device and no QP
 * @addr: the group
 * @join_state: BIT(FULLMEMBER_JOIN) or BIT(SENDONLY_FULLMEMBER_JOIN)
 * @context: comes back as the event's private data
 *
 * Context: Process context, the id's handler included.
 * Return: an errno, or 0 if a MULTICAST_JOIN or MULTICAST_ERROR event follows.
 */
int rdma_join_multicast(struct rdma_cm_id *cm_id, struct sockaddr *addr, u8 join_state,
			void *context)
{
	struct cma_group *group;

	return kcma_join_multicast(cm_id, addr, join_state, context, &group);
}
EXPORT_SYMBOL(rdma_join_multicast);

static bool cma_group_has_addr(const struct cma_group *group, const struct sockaddr *addr)
{
	return addr->sa_family == group->addr.sa.sa_family &&
	       !memcmp(&group->addr, addr, rdma_addr_size(addr));
}

/**
 * rdma_leave_multicast - leave a multicast group
 * @cm_id: the id
 * @addr: the group; of two joins, the newer is left
 *
 * No event for the group follows.
 *
 * Context: Process context, the id's handler included. Waits for a handler that
 * another task is running for this group.
 */
void rdma_leave_multicast(struct rdma_cm_id *cm_id, struct sockaddr *addr)
{
	struct cma_id *id = to_cma_id(cm_id);
	struct cma_group *group, *found = NULL;

	mutex_lock(&id->op_mutex);
	hlist_for_each_entry(group, &id->groups, link) {
		if (!cma_group_has_addr(group, addr))
			continue;
		hlist_del(&group->link);
		found = group;
		break;
	}
	mutex_unlock(&id->op_mutex);

	if (found)
		cma_group_destroy(id, found);
}
EXPORT_SYMBOL(rdma_leave_multicast);

/**
 * kcma_leave_multicast - end one membership
 * @group: from kcma_join_multicast()
 *
 * Unlike an address, this tells two joins of the same group apart.
 *
 * Context: As rdma_leave_multicast().
 */
void kcma_leave_multicast(struct cma_group *group)
{
	struct cma_id *id = group->id;

	mutex_lock(&id->op_mutex);
	hlist_del(&group->link);
	mutex_unlock(&id->op_mutex);
	cma_group_destroy(id, group);
}
EXPORT_SYMBOL_GPL(kcma_leave_multicast);
