// SPDX-License-Identifier: GPL-2.0
/*
 * Paces a storm of REQs. A server drops what its backlog cannot hold, and each
 * drop costs seconds; ib_mad also walks every MAD in flight. So only a window of
 * unanswered REQs goes to one service at a time, and the rest wait their turn.
 *
 * Some servers answer nothing until all requests are in, so a window that gets
 * no answer for a while doubles. Windows are per service, so a dead peer holds
 * up only its own. A quiet device pays one atomic counter for all this.
 */
#include <linux/rhashtable.h>

#include "core/pending.h"
#include "local/device.h"
#include "transport/pace.h"

/* Together well below the default backlog of 1,024. */
#define CMA_PACE_FREE_REQS	256	/* for each device, before any is paced */
#define CMA_PACE_WINDOW		256
#define CMA_PACE_PATIENCE	(HZ / 10)

struct cma_pace_key {
	const struct net *net;
	union ib_gid dgid;
	__be64 service_id;
};

/* Lives for as long as it has a ticket. Tickets wait only while the window is full. */
struct cma_pace_gate {
	struct rhash_head hash;
	struct cma_pace_key key;
	spinlock_t lock;		/* the rest, and each ticket's @link */
	struct list_head waiting;
	unsigned int admitted;
	unsigned int window;
	bool answered;			/* since the timer last ran */
	struct timer_list timer;
	struct rcu_head rcu;
};

struct cma_pace_ticket {
	struct cma_query query;
	struct cma_id *id;
	struct cma_pace_gate *gate;
	struct list_head link;		/* empty once admitted */
	bool sent;
	struct ib_cm_req_param req;
	u8 data[IB_CM_REQ_PRIVATE_DATA_SIZE];
};

static const struct rhashtable_params cma_pace_params = {
	.head_offset		= offsetof(struct cma_pace_gate, hash),
	.key_offset		= offsetof(struct cma_pace_gate, key),
	.key_len		= sizeof(struct cma_pace_key),
	.automatic_shrinking	= true,
};

static struct rhashtable cma_pace_gates;

static void cma_pace_admit(struct cma_pace_gate *gate)
{
	struct cma_pace_ticket *ticket;

	lockdep_assert_held(&gate->lock);
	while (gate->admitted < gate->window && !list_empty(&gate->waiting)) {
		ticket = list_first_entry(&gate->waiting, struct cma_pace_ticket, link);
		list_del_init(&ticket->link);
		gate->admitted++;
		cma_pending_raise(ticket->id, CMA_PENDING_QUERY);
	}
}

static void cma_pace_timer(struct timer_list *timer)
{
	struct cma_pace_gate *gate = container_of(timer, struct cma_pace_gate, timer);

	spin_lock(&gate->lock);
	if (!gate->answered && !list_empty(&gate->waiting)) {
		gate->window *= 2;
		cma_pace_admit(gate);
	}
	gate->answered = false;
	if (!list_empty(&gate->waiting))
		mod_timer(timer, jiffies + CMA_PACE_PATIENCE);
	spin_unlock(&gate->lock);
}

/* Returns 1 if the ticket has to wait, or -ENOENT if there is no gate to go through. */
static int cma_pace_enter(struct cma_pace_ticket *ticket, const struct cma_pace_key *key)
{
	struct cma_pace_gate *gate;
	int waits = -ENOENT;

	rcu_read_lock();
	gate = rhashtable_lookup(&cma_pace_gates, key, cma_pace_params);
	if (gate) {
		spin_lock_bh(&gate->lock);
		if (gate->admitted) {
			ticket->gate = gate;
			waits = gate->admitted >= gate->window;
			gate->admitted += !waits;
		}
		if (waits > 0) {
			list_add_tail(&ticket->link, &gate->waiting);
			timer_reduce(&gate->timer, jiffies + CMA_PACE_PATIENCE);
		}
		spin_unlock_bh(&gate->lock);
	}
	rcu_read_unlock();
	return waits;
}

static int cma_pace_open(struct cma_pace_ticket *ticket, const struct cma_pace_key *key)
{
	struct cma_pace_gate *gate = kzalloc(sizeof(*gate), GFP_KERNEL);
	int err;

	if (!gate)
		return -ENOMEM;

	gate->key = *key;
	gate->admitted = 1;
	gate->window = CMA_PACE_WINDOW;
	spin_lock_init(&gate->lock);
	INIT_LIST_HEAD(&gate->waiting);
	timer_setup(&gate->timer, cma_pace_timer, 0);

	err = rhashtable_lookup_insert_fast(&cma_pace_gates, &gate->hash, cma_pace_params);
	if (err)
		kfree(gate);
	else
		ticket->gate = gate;
	return err;
}

static void cma_pace_leave(struct cma_pace_ticket *ticket)
{
	struct cma_pace_gate *gate = ticket->gate;
	bool last;

	/* The next one to leave may free the gate while we are unlocking it. */
	rcu_read_lock();
	spin_lock_bh(&gate->lock);
	if (list_empty(&ticket->link)) {
		gate->admitted--;
		gate->answered = true;
		cma_pace_admit(gate);
	} else {
		list_del(&ticket->link);
	}
	last = !gate->admitted;
	if (last)
		rhashtable_remove_fast(&cma_pace_gates, &gate->hash, cma_pace_params);
	spin_unlock_bh(&gate->lock);
	rcu_read_unlock();

	if (last) {
		timer_delete_sync(&gate->timer);
		kfree_rcu(gate, rcu);
	}
	kfree(ticket);
}

static struct cma_pace_ticket *cma_pace_ticket(struct cma_id *id)
{
	return container_of(id->query, struct cma_pace_ticket, query);
}

static void cma_pace_ticket_poll(struct cma_id *id, bool expired, struct cma_report *report)
{
	struct cma_pace_ticket *ticket = cma_pace_ticket(id);
	int err;

	if (expired) {
		cma_report_no_answer(id, report);
	} else if (!ticket->sent) {
		ticket->sent = true;
		err = ib_send_cm_req(id->lower, &ticket->req);
		if (err)
			cma_report_set(report, CMA_IN_CONNECT_ERROR, cma_take_blame(id, err),
					   err);
	}
}

/* The id has stopped waiting for an answer, for whatever reason. */
static void cma_pace_ticket_release(struct cma_id *id)
{
	cma_pace_leave(cma_pace_ticket(id));
}

static int cma_pace_send_by_ticket(struct cma_id *id, struct ib_cm_id *lower,
				   const struct ib_cm_req_param *req)
{
	struct cma_pace_ticket *ticket = kzalloc(sizeof(*ticket), GFP_KERNEL);
	struct cma_pace_key key = {
		.net		= cma_id_net(id),
		.dgid		= req->primary_path->dgid,
		.service_id	= req->service_id,
	};
	int ret;

	if (!ticket)
		return -ENOMEM;

	ticket->query.poll = cma_pace_ticket_poll;
	ticket->query.release = cma_pace_ticket_release;
	ticket->id = id;
	ticket->req = *req;
	ticket->req.private_data = memcpy(ticket->data, req->private_data, req->private_data_len);
	INIT_LIST_HEAD(&ticket->link);

	do {
		ret = cma_pace_enter(ticket, &key);
		if (ret == -ENOENT)
			ret = cma_pace_open(ticket, &key);
	} while (ret == -EEXIST);
	if (ret < 0) {
		kfree(ticket);
		return -ENOMEM;
	}

	ticket->sent = !ret;
	ret = ticket->sent ? ib_send_cm_req(lower, &ticket->req) : 0;
	if (ret)
		cma_pace_leave(ticket);
	else
		id->query = &ticket->query;
	return ret;
}

static void cma_pace_free_poll(struct cma_id *id, bool expired, struct cma_report *report)
{
	if (expired)
		cma_report_no_answer(id, report);
}

static void cma_pace_free_release(struct cma_id *id)
{
	atomic_dec(&id->dev_port->dev->unpaced_reqs);
}

static struct cma_query cma_pace_free_query = {
	.poll		= cma_pace_free_poll,
	.release	= cma_pace_free_release,
};

/* Sends the REQ now or later. If sending later fails, that is a CONNECT_ERROR. */
int cma_pace_send(struct cma_id *id, struct ib_cm_id *lower, struct ib_cm_req_param *req)
{
	int err;

	lockdep_assert_held(&id->op_mutex);
	if (!atomic_add_unless(&id->dev_port->dev->unpaced_reqs, 1, CMA_PACE_FREE_REQS))
		return cma_pace_send_by_ticket(id, lower, req);

	err = ib_send_cm_req(lower, req);
	if (err)
		cma_pace_free_release(id);
	else
		id->query = &cma_pace_free_query;
	return err;
}

/* Whether the id's REQ is still waiting, so that ib_cm knows nothing of it. */
bool cma_pace_holds(struct cma_id *id)
{
	lockdep_assert_held(&id->op_mutex);
	return id->query && id->query->poll == cma_pace_ticket_poll && !cma_pace_ticket(id)->sent;
}

int __init cma_pace_init(void)
{
	return rhashtable_init(&cma_pace_gates, &cma_pace_params);
}

void cma_pace_exit(void)
{
	rhashtable_destroy(&cma_pace_gates);
}
