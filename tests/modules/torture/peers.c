// SPDX-License-Identifier: GPL-2.0
/*
 * Kernel consumers that drive themselves from their handlers, while user space destroys them at
 * any moment. They warn if events overlap, or if one follows the end of the id.
 *
 * Whoever takes a peer off the list of the living owns its end: a thread by rdma_destroy_id(), the
 * handler by returning non-zero.
 */
#include <linux/debugfs.h>
#include <linux/module.h>
#include <linux/nsproxy.h>
#include <linux/prandom.h>
#include <rdma/rdma_cm.h>

#include "peers.h"

#define TIMEOUT_MS 1000

struct peer {
	struct list_head node;
	struct rdma_cm_id *id;
	struct peers_order order;
	struct rnd_state dice;
	struct completion started;	/* keeps the handler out until the peer is on the list */
	atomic_t handlers;
	bool alive, owed_event, ended;
	struct ib_pd *pd;
	struct ib_cq *cq;
	struct ib_qp *qp;
};

static DEFINE_SPINLOCK(lists_lock);
static LIST_HEAD(living);
static LIST_HEAD(buried);
static struct dentry *orders;

static struct peer *peer_alloc(const struct peers_order *order, u32 seed)
{
	struct peer *peer = kzalloc(sizeof(*peer), GFP_KERNEL | __GFP_NOFAIL);

	peer->order = *order;
	prandom_seed_state(&peer->dice, seed);
	init_completion(&peer->started);
	return peer;
}

static void publish(struct peer *peer)
{
	spin_lock(&lists_lock);
	peer->alive = true;
	list_add_tail(&peer->node, &living);
	spin_unlock(&lists_lock);
}

static bool claim_locked(struct peer *peer)
{
	if (!peer->alive)
		return false;
	peer->alive = false;
	list_del(&peer->node);
	return true;
}

static bool claim(struct peer *peer)
{
	bool won;

	spin_lock(&lists_lock);
	won = claim_locked(peer);
	spin_unlock(&lists_lock);
	return won;
}

/* Its verbs objects are freed later: on iWARP a handler cannot wait for a QP. */
static void bury(struct peer *peer)
{
	spin_lock(&lists_lock);
	peer->ended = true;
	list_add_tail(&peer->node, &buried);
	spin_unlock(&lists_lock);
}

static int create_qp(struct peer *peer)
{
	struct ib_qp_init_attr attr = { .qp_type = peer->id->qp_type, .cap = { 1, 1, 1, 1 } };
	struct ib_cq_init_attr cq_attr = { .cqe = 4 };
	int err;

	peer->pd = ib_alloc_pd(peer->id->device, 0);
	if (IS_ERR(peer->pd))
		return PTR_ERR(peer->pd);
	peer->cq = ib_create_cq(peer->id->device, NULL, NULL, NULL, &cq_attr);
	if (IS_ERR(peer->cq))
		return PTR_ERR(peer->cq);
	attr.send_cq = peer->cq;
	attr.recv_cq = peer->cq;
	err = rdma_create_qp(peer->id, peer->pd, &attr);
	if (!err)
		peer->qp = peer->id->qp;
	return err;
}

static void peer_free(struct peer *peer)
{
	wait_for_completion(&peer->started);
	if (peer->qp)
		ib_destroy_qp(peer->qp);
	if (!IS_ERR_OR_NULL(peer->cq))
		ib_destroy_cq(peer->cq);
	if (!IS_ERR_OR_NULL(peer->pd))
		ib_dealloc_pd(peer->pd);
	kfree(peer);
}

static int offer(struct peer *peer, int (*send)(struct rdma_cm_id *, struct rdma_conn_param *))
{
	static atomic_t qp_nums;
	struct rdma_conn_param param = { .qp_num = 0xc00000 | (u16)atomic_inc_return(&qp_nums) };

	return (peer->order.with_qp ? create_qp(peer) : 0) ?: send(peer->id, &param);
}

/* Non-zero if the peer is of no further use. */
static int react(struct peer *peer, enum rdma_cm_event_type event)
{
	bool connected = peer->id->qp_type != IB_QPT_UD;

	switch (event) {
	case RDMA_CM_EVENT_ADDR_RESOLVED:
		return rdma_resolve_route(peer->id, TIMEOUT_MS);
	case RDMA_CM_EVENT_ROUTE_RESOLVED:
		return offer(peer, rdma_connect_locked);
	case RDMA_CM_EVENT_CONNECT_REQUEST:
		WRITE_ONCE(peer->owed_event, connected);
		return offer(peer, rdma_accept);
	case RDMA_CM_EVENT_CONNECT_RESPONSE:
		return rdma_accept(peer->id, NULL) ?: rdma_disconnect(peer->id);
	case RDMA_CM_EVENT_ESTABLISHED:
		if (connected && peer->order.verb == PEERS_CALL)
			return rdma_disconnect(peer->id);
		WRITE_ONCE(peer->owed_event, false);
		return 0;
	case RDMA_CM_EVENT_DISCONNECTED:
		rdma_disconnect(peer->id);
		fallthrough;
	case RDMA_CM_EVENT_TIMEWAIT_EXIT:
	case RDMA_CM_EVENT_MULTICAST_JOIN:
	case RDMA_CM_EVENT_MULTICAST_ERROR:
		WRITE_ONCE(peer->owed_event, false);
		return 0;
	default:
		return -ECONNABORTED;
	}
}

static bool may_quit(enum rdma_cm_event_type event)
{
	return event != RDMA_CM_EVENT_MULTICAST_JOIN && event != RDMA_CM_EVENT_MULTICAST_ERROR;
}

static int handle(struct rdma_cm_id *id, struct rdma_cm_event *event)
{
	struct peer *peer = id->context;
	int verdict;

	might_sleep();
	WARN(READ_ONCE(peer->ended), "%s after the end of the id", rdma_event_msg(event->event));
	if (event->event == RDMA_CM_EVENT_CONNECT_REQUEST) {
		peer = peer_alloc(&peer->order, prandom_u32_state(&peer->dice));
		peer->id = id;
		id->context = peer;
		publish(peer);
		complete_all(&peer->started);
	}
	wait_for_completion(&peer->started);

	WARN(atomic_inc_return(&peer->handlers) != 1, "events of one id overlap");
	if (may_quit(event->event) &&
	    prandom_u32_state(&peer->dice) % 100 < peer->order.quit_percent)
		verdict = -ECANCELED;
	else
		verdict = react(peer, event->event);
	atomic_dec(&peer->handlers);

	if (!verdict || !claim(peer))
		return 0;
	bury(peer);
	return verdict;
}

static int begin(struct peer *peer)
{
	struct sockaddr *address = (struct sockaddr *)peer->order.address;

	peer->owed_event = peer->order.verb != PEERS_LISTEN;
	if (peer->order.verb == PEERS_CALL)
		return rdma_resolve_addr(peer->id, NULL, address, TIMEOUT_MS);
	if (peer->order.verb == PEERS_LISTEN)
		return rdma_bind_addr(peer->id, address) ?: rdma_listen(peer->id, 8);
	return rdma_bind_addr(peer->id, address) ?:
	       rdma_join_multicast(peer->id, (struct sockaddr *)peer->order.group, 1, peer);
}

static void destroy(struct peer *peer)
{
	rdma_destroy_id(peer->id);
	WARN(atomic_read(&peer->handlers), "a handler outlived rdma_destroy_id()");
	bury(peer);
}

static int start(const struct peers_order *order)
{
	struct peer *peer = peer_alloc(order, order->seed);
	int err;

	peer->id = rdma_create_id(current->nsproxy->net_ns, handle, peer, order->ps,
				  order->ps == RDMA_PS_TCP ? IB_QPT_RC : IB_QPT_UD);
	if (IS_ERR(peer->id)) {
		err = PTR_ERR(peer->id);
		kfree(peer);
		return err;
	}
	err = begin(peer);
	if (!err)
		publish(peer);
	complete_all(&peer->started);
	if (err)
		destroy(peer);
	return err;
}

static bool destroy_nth(u32 n)
{
	struct peer *peer, *victim = NULL;
	u32 count = 0;

	spin_lock(&lists_lock);
	list_for_each_entry(peer, &living, node)
		count++;
	n %= count ?: 1;
	list_for_each_entry(peer, &living, node) {
		if (!n--)
			victim = peer;
	}
	if (victim)
		claim_locked(victim);
	spin_unlock(&lists_lock);
	if (victim)
		destroy(victim);
	return victim;
}

/* Listeners are older than their clients, whose connects then end without a time-out. */
static void destroy_all(void)
{
	struct peer *peer, *next;
	LIST_HEAD(remains);

	while (destroy_nth(0))
		;
	spin_lock(&lists_lock);
	list_splice_init(&buried, &remains);
	spin_unlock(&lists_lock);
	list_for_each_entry_safe(peer, next, &remains, node)
		peer_free(peer);
}

static ssize_t orders_write(struct file *file, const char __user *buffer, size_t size, loff_t *pos)
{
	struct peers_order order;
	int err = 0;

	if (size != sizeof(order) || copy_from_user(&order, buffer, size))
		return -EINVAL;
	if (order.verb == PEERS_DESTROY_ALL)
		destroy_all();
	else if (order.verb == PEERS_DESTROY)
		destroy_nth(order.seed);
	else
		err = start(&order);
	return err ? err : (ssize_t)size;
}

static ssize_t orders_read(struct file *file, char __user *buffer, size_t size, loff_t *pos)
{
	struct peer *peer;
	loff_t from = 0;
	u32 owed = 0;

	spin_lock(&lists_lock);
	list_for_each_entry(peer, &living, node)
		owed += READ_ONCE(peer->owed_event);
	spin_unlock(&lists_lock);
	return simple_read_from_buffer(buffer, size, &from, &owed, sizeof(owed));
}

static const struct file_operations orders_fops = {
	.owner = THIS_MODULE,
	.open = stream_open,
	.read = orders_read,
	.write = orders_write,
};

static int __init peers_init(void)
{
	orders = debugfs_create_file("peers", 0600, NULL, NULL, &orders_fops);
	return PTR_ERR_OR_ZERO(orders);
}

static void __exit peers_exit(void)
{
	debugfs_remove(orders);
	destroy_all();
}

module_init(peers_init);
module_exit(peers_exit);
MODULE_DESCRIPTION("Self-driving rdma_cm consumers for tests");
MODULE_LICENSE("GPL");
