// SPDX-License-Identifier: GPL-2.0
/*
 * Tells ids about changes in the network. They are indexed by what they depend
 * on, so a notification costs one lookup plus the ids that it affects. The
 * notifiers take only spinlocks.
 */
#include <kcma/compat.h>
#include <net/neighbour.h>
#include <net/netevent.h>

#include "core/pending.h"
#include "lib/locked_hash.h"
#include "local/watch.h"

/*
 * ARP gives up after a few seconds, so each second some of the ids that wait for a
 * next hop look it up again. One is enough to ask for all.
 */
#define CMA_WATCH_ASK_PERIOD	HZ
#define CMA_WATCH_ASKERS	4

enum cma_watch_kind {
	CMA_WATCH_NETDEV,	/* for a bond to fail over */
	CMA_WATCH_NEXT_HOP,	/* for a neighbour to become valid */
	CMA_WATCH_PEER,		/* for a neighbour's MAC to change */
};

struct cma_watch_key {
	const struct net *net;
	int ifindex;
	enum cma_watch_kind kind;
	struct in6_addr ip;
};

/* Lives for as long as it has a member. */
struct cma_watch {
	struct cma_watch_key key;
	struct cma_hash_entry entry;	/* its lock covers everything below */
	struct list_head waiting;
	struct timer_list ask_timer;	/* a next hop's */
	u8 mac[ETH_ALEN];		/* a peer's latest */
	bool mixed_macs;		/* an id has come with another since */
};

static const struct rhashtable_params cma_watch_params = {
	CMA_HASH_KEY(struct cma_watch, entry, key),
	.min_size = 512,	/* a rack of peers needs no resize */
};

static struct rhashtable cma_watches;

static void *cma_watch_visit(const struct cma_watch_key *key, struct cma_watch *fresh,
			     void (*visit)(void *watch, void *arg), void *arg)
{
	return cma_hash_visit(&cma_watches, cma_watch_params, key, fresh, visit, arg);
}

static struct cma_watcher *cma_watcher_of(struct cma_id *id, const struct cma_watch_key *key)
{
	return key->kind == CMA_WATCH_NETDEV ? &id->netdev_watcher : &id->neigh_watcher;
}

/* Wakes the ids whose turn it is to look their next hop up again. */
static void cma_watch_nudge(struct cma_watch *watch, unsigned int count)
{
	struct cma_id *id;

	lockdep_assert_held(&watch->entry.lock);
	while (count-- && !list_empty(&watch->waiting)) {
		id = list_first_entry(&watch->waiting, struct cma_id, neigh_watcher.link);
		list_rotate_left(&watch->waiting);
		cma_pending_raise(id, CMA_PENDING_QUERY);
		if (list_is_singular(&watch->waiting))
			break;
	}
}

static void cma_watch_ask_again(struct timer_list *timer)
{
	struct cma_watch *watch = timer_container_of(watch, timer, ask_timer);

	cma_hash_lock(&watch->entry);
	cma_watch_nudge(watch, CMA_WATCH_ASKERS);
	if (!watch->entry.removed)
		mod_timer(timer, jiffies + CMA_WATCH_ASK_PERIOD);
	cma_hash_unlock(&watch->entry);
}

static void cma_watch_add(void *object, void *arg)
{
	struct cma_watch *watch = object;
	struct cma_id *id = arg;
	struct cma_watcher *watcher = cma_watcher_of(id, &watch->key);

	list_add_tail(&watcher->link, &watch->waiting);
	watch->mixed_macs |= !!memcmp(watch->mac, cma_dev_addr(id)->dst_dev_addr, ETH_ALEN);
	watcher->watch = watch;
	if (watch->key.kind == CMA_WATCH_NEXT_HOP && !timer_pending(&watch->ask_timer))
		mod_timer(&watch->ask_timer, jiffies + CMA_WATCH_ASK_PERIOD);
}

static int cma_watch(struct cma_id *id, const struct cma_watch_key *key)
{
	struct cma_watch *fresh, *watch;

	lockdep_assert_held(&id->op_mutex);
	cma_unwatch(cma_watcher_of(id, key));
	if (cma_watch_visit(key, NULL, cma_watch_add, id))
		return 0;

	fresh = kzalloc(sizeof(*fresh), GFP_KERNEL);
	if (!fresh)
		return -ENOMEM;
	fresh->key = *key;
	memcpy(fresh->mac, cma_dev_addr(id)->dst_dev_addr, ETH_ALEN);
	spin_lock_init(&fresh->entry.lock);
	INIT_LIST_HEAD(&fresh->waiting);
	timer_setup(&fresh->ask_timer, cma_watch_ask_again, 0);

	watch = cma_watch_visit(key, fresh, cma_watch_add, id);
	if (watch != fresh)
		kfree(fresh);
	return IS_ERR(watch) ? -ENOMEM : 0;
}

void cma_unwatch(struct cma_watcher *watcher)
{
	struct cma_watch *watch = watcher->watch;
	bool last;

	if (!watch)
		return;

	watcher->watch = NULL;
	cma_hash_lock(&watch->entry);
	list_del(&watcher->link);
	last = list_empty(&watch->waiting);
	if (last)
		cma_hash_remove(&cma_watches, cma_watch_params, &watch->entry);
	cma_hash_unlock(&watch->entry);
	if (!last)
		return;

	if (watch->key.kind == CMA_WATCH_NEXT_HOP)
		timer_delete_sync(&watch->ask_timer);
	kfree_rcu(watch, entry.rcu);
}

/* The id has found another way, so those that wait with it may too, one after another. */
void cma_unwatch_next_hop(struct cma_id *id)
{
	struct cma_watch *watch = id->neigh_watcher.watch;

	if (!watch)
		return;
	cma_hash_lock(&watch->entry);
	list_move_tail(&id->neigh_watcher.link, &watch->waiting);
	if (!list_is_singular(&watch->waiting))
		cma_watch_nudge(watch, 1);
	cma_hash_unlock(&watch->entry);
	cma_unwatch(&id->neigh_watcher);
}

static bool cma_watch_is_bond(struct net *net, int ifindex)
{
	struct net_device *netdev;
	bool bond;

	rcu_read_lock();
	netdev = dev_get_by_index_rcu(net, ifindex);
	bond = netdev && netif_is_bond_master(netdev);
	rcu_read_unlock();
	return bond;
}

/* Subscribes to ADDR_CHANGE for the id's netdev, if that can fail over. */
int cma_watch_netdev(struct cma_id *id)
{
	const struct cma_watch *old = id->netdev_watcher.watch;
	struct cma_watch_key key = {
		.net		= cma_id_net(id),
		.ifindex	= cma_dev_addr(id)->bound_dev_if,
		.kind		= CMA_WATCH_NETDEV,
	};

	if (!key.ifindex || (old && old->key.ifindex == key.ifindex))
		return 0;
	if (cma_watch_is_bond(cma_id_net(id), key.ifindex))
		return cma_watch(id, &key);
	cma_unwatch(&id->netdev_watcher);
	return 0;
}

static void cma_watch_neigh_key(struct cma_watch_key *key, const struct neighbour *neigh,
				enum cma_watch_kind kind)
{
	key->net = dev_net(neigh->dev);
	key->ifindex = neigh->dev->ifindex;
	key->kind = kind;
	if (neigh->tbl->family == AF_INET)
		ipv6_addr_set_v4mapped(*(const __be32 *)neigh->primary_key, &key->ip);
	else
		key->ip = *(const struct in6_addr *)neigh->primary_key;
}

/*
 * Raises CMA_PENDING_QUERY when @neigh turns valid, and now and then until it has.
 * @neigh is NULL if the table had no room for it.
 */
int cma_watch_next_hop(struct cma_id *id, const struct neighbour *neigh)
{
	struct cma_watch_key key = { .net = cma_id_net(id), .kind = CMA_WATCH_NEXT_HOP };
	const struct cma_watch *old = id->neigh_watcher.watch;

	if (neigh)
		cma_watch_neigh_key(&key, neigh, CMA_WATCH_NEXT_HOP);
	else
		cma_addr_to_key(cma_dst(id), &key.ip);
	if (old && !memcmp(&old->key, &key, sizeof(key)))
		return 0;
	cma_unwatch_next_hop(id);
	return cma_watch(id, &key);
}

/* Whether the id waits for room in the neighbour table, and so has asked nobody. */
bool cma_watch_lacks_neighbour(struct cma_id *id)
{
	lockdep_assert_held(&id->op_mutex);
	return id->neigh_watcher.watch && !id->neigh_watcher.watch->key.ifindex;
}

/* Raises CMA_PENDING_NEIGHBOUR each time the destination moves to a MAC that is not the id's. */
int cma_watch_peer(struct cma_id *id)
{
	struct cma_watch_key key = {
		.net		= cma_id_net(id),
		.ifindex	= cma_dev_addr(id)->bound_dev_if,
		.kind		= CMA_WATCH_PEER,
	};

	cma_addr_to_key(cma_dst(id), &key.ip);
	return cma_watch(id, &key);
}

static void cma_watch_next_hop_valid(void *object, void *unused)
{
	struct cma_watch *watch = object;
	struct cma_id *id;

	list_for_each_entry(id, &watch->waiting, neigh_watcher.link)
		cma_pending_raise(id, CMA_PENDING_QUERY);
}

static void cma_watch_peer_updated(void *object, void *mac)
{
	struct cma_watch *watch = object;
	struct cma_id *id;

	if (!watch->mixed_macs && !memcmp(watch->mac, mac, ETH_ALEN))
		return;

	list_for_each_entry(id, &watch->waiting, neigh_watcher.link)
		if (memcmp(cma_dev_addr(id)->dst_dev_addr, mac, ETH_ALEN))
			cma_pending_raise(id, CMA_PENDING_NEIGHBOUR);
	memcpy(watch->mac, mac, ETH_ALEN);
	watch->mixed_macs = false;
}

static int cma_watch_netevent(struct notifier_block *nb, unsigned long event, void *data)
{
	const struct neighbour *neigh = data;
	struct cma_watch_key key;
	char mac[MAX_ADDR_LEN];

	if (event != NETEVENT_NEIGH_UPDATE ||
	    (neigh->tbl->family != AF_INET && neigh->tbl->family != AF_INET6))
		return NOTIFY_DONE;

	/* An entry that has failed or is being deleted says nothing of where the peer is. */
	if (!(READ_ONCE(neigh->nud_state) & NUD_VALID))
		return NOTIFY_DONE;

	cma_watch_neigh_key(&key, neigh, CMA_WATCH_NEXT_HOP);
	cma_watch_visit(&key, NULL, cma_watch_next_hop_valid, NULL);
	if (neigh->dev->addr_len == ETH_ALEN) {
		cma_watch_neigh_key(&key, neigh, CMA_WATCH_PEER);
		neigh_ha_snapshot(mac, neigh, neigh->dev);
		cma_watch_visit(&key, NULL, cma_watch_peer_updated, mac);
	}
	return NOTIFY_DONE;
}

static void cma_watch_failed_over(void *object, void *arg)
{
	struct cma_watch *watch = object;
	const struct net_device *bond = arg;
	struct cma_id *id;

	list_for_each_entry(id, &watch->waiting, netdev_watcher.link)
		if (memcmp(cma_dev_addr(id)->src_dev_addr, bond->dev_addr, bond->addr_len))
			cma_pending_raise(id, CMA_PENDING_ADDR_CHANGE);
}

static int cma_watch_netdev_event(struct notifier_block *nb, unsigned long event, void *data)
{
	struct net_device *netdev = netdev_notifier_info_to_dev(data);
	struct cma_watch_key key = {
		.net		= dev_net(netdev),
		.ifindex	= netdev->ifindex,
		.kind		= CMA_WATCH_NETDEV,
	};

	if (event == NETDEV_BONDING_FAILOVER && netif_is_bond_master(netdev))
		cma_watch_visit(&key, NULL, cma_watch_failed_over, netdev);
	return NOTIFY_DONE;
}

static struct notifier_block cma_netevent_nb = { .notifier_call = cma_watch_netevent };
static struct notifier_block cma_netdev_nb = { .notifier_call = cma_watch_netdev_event };

int __init cma_watch_init(void)
{
	int err = rhashtable_init(&cma_watches, &cma_watch_params);

	if (err)
		return err;
	err = register_netdevice_notifier(&cma_netdev_nb);
	if (err)
		goto destroy_table;
	err = register_netevent_notifier(&cma_netevent_nb);
	if (err)
		goto unregister_netdev;
	return 0;

unregister_netdev:
	unregister_netdevice_notifier(&cma_netdev_nb);
destroy_table:
	rhashtable_destroy(&cma_watches);
	return err;
}

void cma_watch_exit(void)
{
	unregister_netevent_notifier(&cma_netevent_nb);
	unregister_netdevice_notifier(&cma_netdev_nb);
	rhashtable_destroy(&cma_watches);
}
