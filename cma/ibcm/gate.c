// SPDX-License-Identifier: GPL-2.0
/*
 * Newer kernels let a port have only so many unanswered REQs, SIDR_REQs and DREQs,
 * and queue the rest for all peers together. Requests to dead hosts would fill
 * those slots and stall everybody else. So once half of them are taken, a host has
 * to answer a probe before it gets any more.
 *
 * It cannot do worse than stock: a message waits here only while its host has not
 * answered a probe, so a live host pays one round trip at most.
 *
 * The probe is a REQ for a port that nobody can listen on. The peer's ib_cm rejects
 * it, however slow the programs there are.
 */
#include <kcma/compat.h>
#include <linux/rhashtable.h>
#include <linux/sysctl.h>
#include <rdma/ib_cache.h>

#include "core/netns.h"
#include "core/pending.h"
#include "ibcm/gate.h"

/* ib_mad's limit is a quarter of ib_core's recv_queue_size, by default 512. */
#define CMA_MAD_SLOTS		(KCMA_HAVE_MAD_LIMIT ? 128 : 0)

#define CMA_PROBE_FIRST_TIMEOUT	12		/* 16 ms, and twice that for each repeat... */
#define CMA_PROBE_LAST_TIMEOUT	17		/* ...up to half a second */
#define CMA_PROBE_PATIENCE	(5 * HZ)	/* for ib_mad to say what became of one */
#define CMA_HOST_TRUST		HZ		/* how long an answer counts */

struct cma_gate {
	struct ib_device *device;
	atomic_t unanswered;
	spinlock_t lock;		/* the rest, and its hosts but for their @lower */
	struct list_head hosts;
	struct list_head queued_hosts;
	unsigned int repeats;		/* hosts that have a turn */
	struct rcu_head rcu;
};

/* All that decides where a message goes. Compared byte for byte. */
struct cma_host_key {
	struct cma_gate *gate;
	const struct ib_gid_attr *sgid_attr;	/* a reference, or NULL */
	union ib_gid dgid;
	__be32 dlid;
	__be16 pkey;
	u8 dmac[ETH_ALEN];
};

enum cma_host_state {
	CMA_HOST_DUE,		/* for a probe */
	CMA_HOST_PROBED,
	CMA_HOST_SILENT,	/* the probe has timed out */
	CMA_HOST_QUEUED,	/* for a turn to repeat it */
	CMA_HOST_ALIVE,
	CMA_HOST_GONE,
};

/* Lives while it has a ticket, or an answer that still counts. */
struct cma_host {
	struct rhash_head hash;
	struct cma_host_key key;
	struct list_head link;
	struct list_head queue_link;
	struct list_head tickets;
	enum cma_host_state state;
	bool has_turn;
	u8 probe_timeout;
	unsigned long heard;
	struct sa_path_rec path;
	struct ib_cm_id *lower;		/* the worker's; reused, so a late answer counts */
	struct delayed_work work;
	struct rcu_head rcu;
};

static const struct rhashtable_params cma_host_params = {
	.head_offset		= offsetof(struct cma_host, hash),
	.key_offset		= offsetof(struct cma_host, key),
	.key_len		= sizeof(struct cma_host_key),
	.automatic_shrinking	= true,
};

static struct rhashtable cma_hosts;
static struct workqueue_struct *cma_gate_wq;
static unsigned int cma_mad_slots = CMA_MAD_SLOTS;

static struct cma_gate *cma_gate_of(struct cma_id *id)
{
	lockdep_assert_held(&id->op_mutex);
	return READ_ONCE(cma_mad_slots) && id->dev_port ? id->dev_port->gate : NULL;
}

/* Whether some of our messages must be waiting in ib_mad's queue. */
bool cma_gate_is_overfull(struct cma_id *id)
{
	struct cma_gate *gate = cma_gate_of(id);

	return gate && atomic_read(&gate->unanswered) > READ_ONCE(cma_mad_slots);
}

static bool cma_gate_has_room(struct cma_gate *gate)
{
	unsigned int slots = READ_ONCE(cma_mad_slots);

	return !slots || atomic_read(&gate->unanswered) < slots / 2;
}

/*
 * Whether the id's next message may have to be held. With every slot taken, which
 * needs live hosts, a probe would only queue as well.
 */
bool cma_gate_is_crowded(struct cma_id *id)
{
	struct cma_gate *gate = cma_gate_of(id);

	return gate && !cma_gate_has_room(gate) &&
	       atomic_read(&gate->unanswered) < READ_ONCE(cma_mad_slots);
}

/* Counts the id's message until cma_gate_leave(). */
void cma_gate_enter(struct cma_id *id)
{
	struct cma_gate *gate = cma_gate_of(id);

	id->counted_in_gate = gate;
	if (gate)
		atomic_inc(&gate->unanswered);
}

void cma_gate_leave(struct cma_id *id)
{
	lockdep_assert_held(&id->op_mutex);
	if (id->counted_in_gate)
		atomic_dec(&id->dev_port->gate->unanswered);
	id->counted_in_gate = false;
}

static void cma_host_enter(struct cma_host *host, enum cma_host_state state, unsigned long delay)
{
	lockdep_assert_held(&host->key.gate->lock);
	host->state = state;
	mod_delayed_work(cma_gate_wq, &host->work, delay);
}

/* A message counts from here on, so that hosts which find room together do not overfill it. */
static void cma_host_admit(struct cma_host *host, bool all)
{
	struct cma_gate *gate = host->key.gate;
	struct cma_gate_ticket *ticket, *next;

	lockdep_assert_held(&gate->lock);
	list_for_each_entry_safe(ticket, next, &host->tickets, link) {
		if (!all && !cma_gate_has_room(gate))
			break;
		list_del_init(&ticket->link);
		atomic_inc(&gate->unanswered);
		cma_pending_raise(ticket->id, CMA_PENDING_QUERY);
	}
}

/* Repeated probes share a quarter of the slots, in turn. */
static void cma_gate_give_turns(struct cma_gate *gate)
{
	struct cma_host *host, *next;

	lockdep_assert_held(&gate->lock);
	list_for_each_entry_safe(host, next, &gate->queued_hosts, queue_link) {
		if (gate->repeats > READ_ONCE(cma_mad_slots) / 4)
			break;
		list_del_init(&host->queue_link);
		host->has_turn = true;
		gate->repeats++;
		cma_host_enter(host, CMA_HOST_DUE, 0);
	}
}

static void cma_host_end_turn(struct cma_host *host)
{
	list_del_init(&host->queue_link);
	host->key.gate->repeats -= host->has_turn;
	host->has_turn = false;
	cma_gate_give_turns(host->key.gate);
}

static void cma_host_answered(struct cma_host *host)
{
	host->heard = jiffies;
	if (host->state == CMA_HOST_ALIVE || host->state == CMA_HOST_GONE)
		return;
	cma_host_end_turn(host);
	cma_host_admit(host, true);
	cma_host_enter(host, CMA_HOST_ALIVE, CMA_HOST_TRUST);
}

static void cma_host_remove(struct cma_host *host)
{
	lockdep_assert_held(&host->key.gate->lock);
	host->state = CMA_HOST_GONE;
	cma_host_end_turn(host);
	rhashtable_remove_fast(&cma_hosts, &host->hash, cma_host_params);
}

/* As for an id, RCU covers the time-out callback that ib_cm makes without a reference. */
static int cma_probe_callback(struct ib_cm_id *lower, const struct ib_cm_event *event)
{
	struct cma_host *host;

	rcu_read_lock();
	host = lower->context;
	spin_lock(&host->key.gate->lock);
	if (event->event != IB_CM_REQ_ERROR)
		cma_host_answered(host);
	else if (host->state == CMA_HOST_PROBED)
		cma_host_enter(host, CMA_HOST_SILENT, 0);
	spin_unlock(&host->key.gate->lock);
	rcu_read_unlock();
	return 0;
}

static int cma_probe_send(struct cma_host *host)
{
	struct ib_cm_req_param req = {
		.primary_path			= &host->path,
		.ppath_sgid_attr		= host->key.sgid_attr,
		.service_id			= cpu_to_be64(RDMA_IB_IP_PS_TCP),
		/* The peer would end the connection of a real QP as stale. */
		.qp_num				= IB_MULTICAST_QPN,
		.qp_type			= IB_QPT_RC,
		.remote_cm_response_timeout	= host->probe_timeout,
		.max_cm_retries			= 1,
	};
	struct ib_cm_id *lower = host->lower;

	if (!lower)
		lower = ib_create_cm_id(host->key.gate->device, cma_probe_callback, host);
	if (IS_ERR(lower))
		return PTR_ERR(lower);

	host->lower = lower;
	host->probe_timeout = min(host->probe_timeout + 1, CMA_PROBE_LAST_TIMEOUT);
	cma_count(&init_net, CMA_COUNTER_GATE_PROBES);
	return ib_send_cm_req(lower, &req);
}

/* Moves the host on when its work runs, and returns what it has become. */
static enum cma_host_state cma_host_advance(struct cma_host *host)
{
	long trusted = host->heard + CMA_HOST_TRUST - jiffies;
	struct cma_gate *gate = host->key.gate;

	lockdep_assert_held(&gate->lock);
	switch (host->state) {
	case CMA_HOST_DUE:
		if (list_empty(&host->tickets))
			break;
		cma_host_enter(host, CMA_HOST_PROBED, CMA_PROBE_PATIENCE);
		return CMA_HOST_DUE;
	case CMA_HOST_PROBED:
		if (delayed_work_pending(&host->work))
			return CMA_HOST_PROBED;
		/* The probe never left, so nothing is known against the host. */
		cma_host_admit(host, true);
		break;
	case CMA_HOST_SILENT:
		/* In case it ignores probes only. */
		cma_host_admit(host, false);
		if (list_empty(&host->tickets))
			break;
		cma_host_end_turn(host);
		host->state = CMA_HOST_QUEUED;
		list_add_tail(&host->queue_link, &gate->queued_hosts);
		cma_gate_give_turns(gate);
		return CMA_HOST_QUEUED;
	case CMA_HOST_ALIVE:
		if (trusted <= 0)
			break;
		cma_host_enter(host, CMA_HOST_ALIVE, trusted);
		return CMA_HOST_ALIVE;
	case CMA_HOST_QUEUED:
	case CMA_HOST_GONE:
		return host->state;
	}
	cma_host_remove(host);
	return CMA_HOST_GONE;
}

static void cma_host_work(struct work_struct *work)
{
	struct cma_host *host = container_of(to_delayed_work(work), struct cma_host, work);
	struct cma_gate *gate = host->key.gate;
	enum cma_host_state state;

	spin_lock(&gate->lock);
	state = cma_host_advance(host);
	spin_unlock(&gate->lock);

	if (state == CMA_HOST_DUE && cma_probe_send(host)) {
		spin_lock(&gate->lock);
		if (host->state == CMA_HOST_PROBED)
			cma_host_enter(host, CMA_HOST_PROBED, 0);
		spin_unlock(&gate->lock);
	}
	if (state != CMA_HOST_GONE)
		return;

	if (host->lower)
		ib_destroy_cm_id(host->lower);
	if (host->key.sgid_attr)
		rdma_put_gid_attr(host->key.sgid_attr);
	cancel_delayed_work(&host->work);

	spin_lock(&gate->lock);
	list_del(&host->link);
	spin_unlock(&gate->lock);
	kfree_rcu(host, rcu);
}

static void cma_host_key(struct cma_host_key *key, struct cma_gate *gate, struct cma_id *id)
{
	struct sa_path_rec *path = id->pub.route.path_rec;

	memset(key, 0, sizeof(*key));
	key->gate = gate;
	key->sgid_attr = cma_dev_addr(id)->sgid_attr;
	key->dgid = path->dgid;
	key->dlid = sa_path_get_dlid(path);
	key->pkey = path->pkey;
	if (sa_path_is_roce(path))
		memcpy(key->dmac, sa_path_get_dmac(path), ETH_ALEN);
}

static struct cma_host *cma_host_create(const struct cma_host_key *key, struct cma_id *id)
{
	struct cma_host *host = kzalloc(sizeof(*host), GFP_NOWAIT | __GFP_NOWARN);

	lockdep_assert_held(&key->gate->lock);
	if (!host)
		return NULL;

	memcpy(&host->key, key, sizeof(*key));
	if (rhashtable_insert_fast(&cma_hosts, &host->hash, cma_host_params)) {
		kfree(host);
		return NULL;
	}
	if (key->sgid_attr)
		rdma_hold_gid_attr(key->sgid_attr);
	host->path = *id->pub.route.path_rec;
	/* ib_cm adds twice this to each wait. */
	host->path.packet_life_time = 0;
	host->probe_timeout = CMA_PROBE_FIRST_TIMEOUT;
	INIT_LIST_HEAD(&host->queue_link);
	INIT_LIST_HEAD(&host->tickets);
	INIT_DELAYED_WORK(&host->work, cma_host_work);
	list_add(&host->link, &key->gate->hosts);
	cma_host_enter(host, CMA_HOST_DUE, 0);
	return host;
}

/* Returns false if the message can go at once. Otherwise cma_gate_redeem() must follow. */
bool cma_gate_hold(struct cma_id *id, struct cma_gate_ticket *ticket)
{
	struct cma_gate *gate = id->dev_port->gate;
	struct cma_host_key key;
	struct cma_host *host;
	bool held;

	cma_host_key(&key, gate, id);
	ticket->id = id;
	spin_lock(&gate->lock);
	host = rhashtable_lookup_fast(&cma_hosts, &key, cma_host_params) ?:
	       cma_host_create(&key, id);
	held = host && host->state != CMA_HOST_ALIVE;
	if (held)
		list_add_tail(&ticket->link, &host->tickets);
	spin_unlock(&gate->lock);

	if (held)
		cma_count(cma_id_net(id), CMA_COUNTER_GATE_HELD);
	return held;
}

/* Ends the wait. If the message had been let through, it counts until cma_gate_leave(). */
void cma_gate_redeem(struct cma_id *id, struct cma_gate_ticket *ticket)
{
	struct cma_gate *gate = id->dev_port->gate;

	lockdep_assert_held(&id->op_mutex);
	spin_lock(&gate->lock);
	id->counted_in_gate = list_empty(&ticket->link);
	list_del_init(&ticket->link);
	spin_unlock(&gate->lock);
}

/* Any message from the id's peer is as good as the answer to a probe. */
void cma_gate_heard_from_peer(struct cma_id *id)
{
	struct cma_gate *gate = id->state == CMA_ST_DESTROYING ? NULL : cma_gate_of(id);
	struct cma_host_key key;
	struct cma_host *host;

	if (!gate || list_empty(&gate->hosts) || !id->pub.route.path_rec)
		return;

	cma_host_key(&key, gate, id);
	spin_lock(&gate->lock);
	host = rhashtable_lookup_fast(&cma_hosts, &key, cma_host_params);
	if (host)
		cma_host_answered(host);
	spin_unlock(&gate->lock);
}

/* A port without a gate sends everything at once. */
void cma_gate_port_init(struct cma_dev_port *port)
{
	struct cma_gate *gate = kzalloc(sizeof(*gate), GFP_KERNEL);

	if (!gate)
		return;
	gate->device = port->dev->ib;
	spin_lock_init(&gate->lock);
	INIT_LIST_HEAD(&gate->hosts);
	INIT_LIST_HEAD(&gate->queued_hosts);
	port->gate = gate;
}

/* The port has no id any more, and so no ticket. */
void cma_gate_port_exit(struct cma_dev_port *port)
{
	struct cma_gate *gate = port->gate;
	struct cma_host *host;

	if (!gate)
		return;

	spin_lock(&gate->lock);
	list_for_each_entry(host, &gate->hosts, link) {
		/* That one's worker is freeing it. */
		if (host->state == CMA_HOST_GONE)
			continue;
		cma_host_remove(host);
		cma_host_enter(host, CMA_HOST_GONE, 0);
	}
	spin_unlock(&gate->lock);
	flush_workqueue(cma_gate_wq);
	kfree_rcu(gate, rcu);
}

static struct ctl_table cma_gate_sysctls[1 + KCMA_SYSCTL_TERMINATORS] = {
	{
		.procname	= "mad_slots",
		.data		= &cma_mad_slots,
		.maxlen		= sizeof(cma_mad_slots),
		.mode		= 0644,
		.proc_handler	= proc_douintvec_minmax,
		.extra2		= SYSCTL_INT_MAX,
	},
};

static struct ctl_table_header *cma_gate_sysctl_header;

int __init cma_gate_init(void)
{
	int err = rhashtable_init(&cma_hosts, &cma_host_params);

	if (err)
		return err;
	cma_gate_wq = alloc_workqueue("rdma_cm_gate", WQ_UNBOUND | WQ_MEM_RECLAIM, 0);
	if (!cma_gate_wq)
		goto destroy_table;
	cma_gate_sysctl_header = register_net_sysctl(&init_net, "net/rdma_cm", cma_gate_sysctls);
	if (cma_gate_sysctl_header)
		return 0;

	destroy_workqueue(cma_gate_wq);
destroy_table:
	rhashtable_destroy(&cma_hosts);
	return -ENOMEM;
}

void cma_gate_exit(void)
{
	unregister_net_sysctl_table(cma_gate_sysctl_header);
	destroy_workqueue(cma_gate_wq);
	rhashtable_destroy(&cma_hosts);
}
