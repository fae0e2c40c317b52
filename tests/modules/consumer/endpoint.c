// SPDX-License-Identifier: GPL-2.0
/* Endpoints, and the handler that checks the rules common to every event. */
#include "internal.h"

enum {
	EP_GONE,	/* whoever sets this, the harness or a failing hook, destroys the id */
	EP_DESTROYED,	/* no handler may run any more */
	EP_IN_HANDLER,
};

static DEFINE_SPINLOCK(lock);	/* the list of endpoints, and their records */
static LIST_HEAD(endpoints);
static DECLARE_WAIT_QUEUE_HEAD(recorded);
static bool ending;

static struct endpoint *ep_alloc(ep_hook hook)
{
	struct endpoint *ep = cmtest_alloc(sizeof(*ep));

	ep->hook = hook;
	INIT_LIST_HEAD(&ep->unread);
	init_completion(&ep->paused);
	init_completion(&ep->resumed);
	return ep;
}

static void ep_adopt(struct endpoint *ep, struct rdma_cm_id *id)
{
	ep->id = id;
	spin_lock(&lock);
	list_add(&ep->node, &endpoints);
	spin_unlock(&lock);
}

static struct record *record_event(struct rdma_cm_event *event)
{
	struct record *record = cmtest_alloc(sizeof(*record));
	struct rdma_conn_param *conn = &record->event.param.conn;

	/* Both members of the union begin with the private data. */
	record->event = *event;
	record->len = conn->private_data_len;
	if (record->len) {
		memcpy(record->data, conn->private_data, record->len);
		conn->private_data = record->data;
	}
	return record;
}

int ep_handler(struct rdma_cm_id *id, struct rdma_cm_event *event)
{
	struct record *record = record_event(event);
	struct endpoint *owner = id->context, *ep = owner;
	int ret = 0;

	EXPECT(in_task() && !irqs_disabled());
	EXPECT(!is_case_thread());
	EXPECT(!test_bit(EP_DESTROYED, &owner->flags));
	EXPECT(event->event < ARRAY_SIZE(ep->seen));

	if (event->event == RDMA_CM_EVENT_CONNECT_REQUEST) {
		EXPECT(id != owner->id);
		ep = ep_alloc(owner->hook);
		ep->data = owner->data;
		id->context = ep;
		ep_adopt(ep, id);
		record->child = ep;
		WRITE_ONCE(owner->last_child, ep);
	}

	EXPECT(!test_and_set_bit(EP_IN_HANDLER, &ep->flags));
	if (ep->hook && !ep_gone(ep))
		ret = ep->hook(ep, event);
	if (ret && test_and_set_bit(EP_GONE, &ep->flags))
		ret = 0;
	if (ret)
		set_bit(EP_DESTROYED, &ep->flags);
	clear_bit(EP_IN_HANDLER, &ep->flags);

	spin_lock(&lock);
	atomic_inc(&owner->seen[event->event % ARRAY_SIZE(ep->seen)]);
	list_add_tail(&record->node, &owner->unread);
	spin_unlock(&lock);
	wake_up_all(&recorded);
	return ret;
}
EXPORT_SYMBOL_GPL(ep_handler);

struct endpoint *ep_create_in(struct net *net, enum rdma_ucm_port_space ps, enum ib_qp_type type,
			      ep_hook hook)
{
	struct endpoint *ep = ep_alloc(hook);
	struct rdma_cm_id *id = rdma_create_id(net, ep_handler, ep, ps, type);

	OK(PTR_ERR_OR_ZERO(id));
	ep_adopt(ep, id);
	return ep;
}
EXPORT_SYMBOL_GPL(ep_create_in);

struct endpoint *ep_create(ep_hook hook)
{
	return ep_create_in(&init_net, RDMA_PS_TCP, IB_QPT_RC, hook);
}
EXPORT_SYMBOL_GPL(ep_create);

struct endpoint *ep_create_ud(ep_hook hook)
{
	return ep_create_in(&init_net, RDMA_PS_UDP, IB_QPT_UD, hook);
}
EXPORT_SYMBOL_GPL(ep_create_ud);

static int prepare_qp(struct endpoint *ep, struct ib_qp_init_attr *attr)
{
	struct ib_cq_init_attr cq_attr = { .cqe = 16 };

	if (IS_ERR_OR_NULL(ep->pd))
		ep->pd = ib_alloc_pd(ep->id->device, 0);
	if (IS_ERR_OR_NULL(ep->cq))
		ep->cq = ib_create_cq(ep->id->device, NULL, NULL, NULL, &cq_attr);
	*attr = (struct ib_qp_init_attr){
		.qp_type = ep->id->qp_type,
		.qp_context = ep,
		.send_cq = ep->cq,
		.recv_cq = ep->cq,
		.cap = { .max_send_wr = 4, .max_recv_wr = 4, .max_send_sge = 1, .max_recv_sge = 1 },
	};
	return PTR_ERR_OR_ZERO(ep->pd) ?: PTR_ERR_OR_ZERO(ep->cq);
}

int ep_create_qp(struct endpoint *ep)
{
	struct ib_qp_init_attr attr;
	int err = prepare_qp(ep, &attr) ?: rdma_create_qp(ep->id, ep->pd, &attr);

	if (err)
		return err;
	EXPECT_EQ(attr.port_num, ep->id->port_num);
	ep->qp = ep->id->qp;
	return 0;
}
EXPORT_SYMBOL_GPL(ep_create_qp);

int ep_create_own_qp(struct endpoint *ep)
{
	struct ib_qp_init_attr attr;
	int err = prepare_qp(ep, &attr);
	struct ib_qp *qp = err ? ERR_PTR(err) : ib_create_qp(ep->pd, &attr);

	if (IS_ERR(qp))
		return PTR_ERR(qp);
	ep->qp = qp;
	return 0;
}
EXPORT_SYMBOL_GPL(ep_create_own_qp);

void ep_destroy_qp(struct endpoint *ep)
{
	struct ib_qp *qp = xchg(&ep->qp, NULL);

	if (qp && ep->id->qp)
		rdma_destroy_qp(ep->id);
	else if (qp)
		ib_destroy_qp(qp);
}
EXPORT_SYMBOL_GPL(ep_destroy_qp);

struct ib_qp_attr *ep_query_qp(struct endpoint *ep)
{
	struct ib_qp_attr *attr = cmtest_alloc(sizeof(*attr));
	struct ib_qp_init_attr init_attr;

	OK(ib_query_qp(ep->qp, attr, ~0, &init_attr));
	return attr;
}
EXPORT_SYMBOL_GPL(ep_query_qp);

void ep_free_verbs(struct endpoint *ep)
{
	struct ib_qp *qp = xchg(&ep->qp, NULL);
	struct ib_cq *cq = xchg(&ep->cq, NULL);
	struct ib_pd *pd = xchg(&ep->pd, NULL);

	if (qp)
		ib_destroy_qp(qp);
	if (!IS_ERR_OR_NULL(cq))
		ib_destroy_cq(cq);
	if (!IS_ERR_OR_NULL(pd))
		ib_dealloc_pd(pd);
}
EXPORT_SYMBOL_GPL(ep_free_verbs);

bool ep_gone(struct endpoint *ep)
{
	return test_bit(EP_GONE, &ep->flags);
}
EXPORT_SYMBOL_GPL(ep_gone);

static void destroy_id(struct endpoint *ep)
{
	rdma_destroy_id(ep->id);
	set_bit(EP_DESTROYED, &ep->flags);
	EXPECT(!test_bit(EP_IN_HANDLER, &ep->flags));
}

void ep_destroy_id(struct endpoint *ep)
{
	if (!test_and_set_bit(EP_GONE, &ep->flags))
		destroy_id(ep);
}
EXPORT_SYMBOL_GPL(ep_destroy_id);

void ep_destroy(struct endpoint *ep)
{
	if (test_and_set_bit(EP_GONE, &ep->flags))
		return;
	if (READ_ONCE(ep->pd)) {
		/* Outwait a hook that uses the QP. A device being removed waits only for the id. */
		rdma_lock_handler(ep->id);
		rdma_unlock_handler(ep->id);
		ep_destroy_qp(ep);
		ep_free_verbs(ep);
	}
	destroy_id(ep);
}
EXPORT_SYMBOL_GPL(ep_destroy);

static struct record *take_record(struct endpoint *ep)
{
	struct record *record;

	spin_lock(&lock);
	record = list_first_entry_or_null(&ep->unread, struct record, node);
	if (record)
		list_del(&record->node);
	spin_unlock(&lock);
	return record;
}

bool ep_has_event(struct endpoint *ep)
{
	return !list_empty_careful(&ep->unread);
}
EXPORT_SYMBOL_GPL(ep_has_event);

struct record *ep_next_event(struct endpoint *ep)
{
	wait_event_idle_timeout(recorded, ep_has_event(ep), cmtest_patience());
	return take_record(ep);
}
EXPORT_SYMBOL_GPL(ep_next_event);

struct record *ep_expect_event(struct place at, struct endpoint *ep, enum rdma_cm_event_type type,
			       int status)
{
	struct record *record = ep_next_event(ep);

	if (!record)
		cmtest_fail(at, "no event; expected %s", rdma_event_msg(type));
	else if (record->event.event != type || record->event.status != status)
		cmtest_fail(at, "got %s (%d), not %s (%d)", rdma_event_msg(record->event.event),
			    record->event.status, rdma_event_msg(type), status);
	return record;
}
EXPORT_SYMBOL_GPL(ep_expect_event);

void ep_expect_quiet(struct place at, struct endpoint *ep)
{
	struct record *record;

	msleep(30);
	while ((record = take_record(ep)))
		if (record->event.event != RDMA_CM_EVENT_TIMEWAIT_EXIT)
			cmtest_fail(at, "got %s (%d), not silence",
				    rdma_event_msg(record->event.event), record->event.status);
}
EXPORT_SYMBOL_GPL(ep_expect_quiet);

int ep_pause(struct endpoint *ep, struct rdma_cm_event *event)
{
	bool wait;

	spin_lock(&lock);
	wait = !ending;
	spin_unlock(&lock);
	complete(&ep->paused);
	if (wait)
		wait_for_completion(&ep->resumed);
	return 0;
}
EXPORT_SYMBOL_GPL(ep_pause);

void ep_await_pause(struct endpoint *ep)
{
	EXPECT(wait_for_completion_timeout(&ep->paused, cmtest_patience()));
}
EXPORT_SYMBOL_GPL(ep_await_pause);

void ep_resume(struct endpoint *ep)
{
	complete(&ep->resumed);
}
EXPORT_SYMBOL_GPL(ep_resume);

static struct endpoint *newest_alive(void)
{
	struct endpoint *ep, *found = NULL;

	spin_lock(&lock);
	list_for_each_entry(ep, &endpoints, node) {
		if (!ep_gone(ep)) {
			found = ep;
			break;
		}
	}
	spin_unlock(&lock);
	return found;
}

/* Newest first: on iWARP a client's destroy waits until its request is answered. */
void endpoints_destroy(void)
{
	struct endpoint *ep;

	spin_lock(&lock);
	ending = true;
	list_for_each_entry(ep, &endpoints, node)
		complete_all(&ep->resumed);
	spin_unlock(&lock);

	while ((ep = newest_alive()))
		ep_destroy(ep);
}

void endpoints_free(void)
{
	struct endpoint *ep;

	list_for_each_entry(ep, &endpoints, node)
		ep_free_verbs(ep);
	INIT_LIST_HEAD(&endpoints);
	ending = false;
}
