// SPDX-License-Identifier: GPL-2.0
/* Completion queues. They are lists of finished work requests, and cannot overflow. */
#include "vhca.h"

static struct vhca_cq *to_cq(struct ib_cq *ib)
{
	return container_of(ib, struct vhca_cq, ib);
}

/* Senders post under spinlocks that their completion handlers take, hence the work item. */
static void notify(struct work_struct *work)
{
	struct vhca_cq *cq = container_of(work, struct vhca_cq, notify);

	/* A handler may raise a softirq, and expects it to run on the way out. */
	local_bh_disable();
	cq->ib.comp_handler(&cq->ib, cq->ib.cq_context);
	local_bh_enable();
}

void vhca_cq_complete(struct ib_cq *ib, struct vhca_wqe *wqe)
{
	struct vhca_cq *cq = to_cq(ib);

	lockdep_assert_held(&vhca_lock);
	list_move_tail(&wqe->entry, &cq->completed);
	if (cq->armed && ib->comp_handler) {
		cq->armed = false;
		queue_work(vhca_wq, &cq->notify);
	}
}

void vhca_cq_forget(struct ib_cq *ib, const struct ib_qp *qp)
{
	struct vhca_wqe *wqe, *next;

	lockdep_assert_held(&vhca_lock);
	list_for_each_entry_safe(wqe, next, &to_cq(ib)->completed, entry) {
		if (wqe->wc.qp == qp) {
			list_del(&wqe->entry);
			kfree(wqe);
		}
	}
}

static int create_cq(struct ib_cq *ib, const struct ib_cq_init_attr *attr,
		     KCMA_CREATE_CQ_ARGS *user)
{
	ib->cqe = attr->cqe;
	INIT_LIST_HEAD(&to_cq(ib)->completed);
	INIT_WORK(&to_cq(ib)->notify, notify);
	return 0;
}

static int destroy_cq(struct ib_cq *ib, struct ib_udata *udata)
{
	cancel_work_sync(&to_cq(ib)->notify);
	return 0;
}

static int poll_cq(struct ib_cq *ib, int room, struct ib_wc *wc)
{
	struct vhca_wqe *wqe, *next;
	unsigned long flags;
	int count = 0;

	spin_lock_irqsave(&vhca_lock, flags);
	list_for_each_entry_safe(wqe, next, &to_cq(ib)->completed, entry) {
		if (count == room)
			break;
		wc[count++] = wqe->wc;
		list_del(&wqe->entry);
		kfree(wqe);
	}
	spin_unlock_irqrestore(&vhca_lock, flags);
	return count;
}

static int req_notify_cq(struct ib_cq *ib, enum ib_cq_notify_flags request)
{
	struct vhca_cq *cq = to_cq(ib);
	unsigned long flags;
	bool missed;

	spin_lock_irqsave(&vhca_lock, flags);
	cq->armed = true;
	missed = !list_empty(&cq->completed);
	spin_unlock_irqrestore(&vhca_lock, flags);
	return missed && (request & IB_CQ_REPORT_MISSED_EVENTS);
}

const struct ib_device_ops vhca_cq_ops = {
	.create_cq = create_cq,
	.destroy_cq = destroy_cq,
	.poll_cq = poll_cq,
	.req_notify_cq = req_notify_cq,

	INIT_RDMA_OBJ_SIZE(ib_cq, vhca_cq, ib),
};
