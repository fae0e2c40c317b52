// SPDX-License-Identifier: GPL-2.0
/*
 * Finds the listener for an InfiniBand or RoCE request, in two lookups however
 * many there are. The table holds only endpoints, and is read under RCU.
 */
#include <kcma/compat.h>
#include <linux/hashtable.h>
#include <linux/jhash.h>
#include <linux/random.h>

#include "common/listener.h"
#include "lib/wire.h"

/* A dozen to a bucket at 100,000 endpoints. Never resizing makes listening cheap. */
static DEFINE_HASHTABLE(cma_listeners, 13);
static DEFINE_SPINLOCK(cma_listeners_lock);
static u32 cma_listen_seed __ro_after_init;

static u32 cma_listen_hash(const struct cma_listen_key *key)
{
	return jhash_3words(hash32_ptr(key->net) + hash32_ptr(key->device),
			    be64_to_cpu(key->service_id), ipv6_addr_hash(&key->ip),
			    cma_listen_seed);
}

bool cma_listen_filter_accepts(const struct cma_listen_filter *filter,
			       const struct cma_listen_target *target)
{
	if (cma_addr_is_ib(&target->local))
		return filter->family == AF_IB &&
		       (!filter->port_num || filter->port_num == target->port_num);

	/* Any other address may be reached through any netdev of the device. */
	if (cma_addr_is_link_local(&target->local) && filter->ifindex &&
	    filter->ifindex != target->ifindex)
		return false;
	return filter->any_ip_version || filter->family == target->local.sa.sa_family;
}
EXPORT_SYMBOL_IF_KUNIT(cma_listen_filter_accepts);

void cma_listen_table_add(struct cma_listener *listener)
{
	struct cma_id *owner = listener->owner;
	const union cma_addr *src = cma_src(owner);
	bool wildcard = cma_addr_is_wildcard(src);

	lockdep_assert_held(&owner->op_mutex);
	listener->key.net = cma_id_net(owner);
	listener->key.device = listener->id->pub.device;
	listener->key.service_id = cma_wire_service_id(owner->pub.ps, src);
	if (!wildcard)
		cma_addr_to_key(src, &listener->key.ip);

	listener->filter = (struct cma_listen_filter) {
		.family		= src->sa.sa_family,
		.any_ip_version	= cma_addr_is_ib(src) ||
				  (wildcard && !READ_ONCE(owner->afonly.value)),
		.port_num	= owner->pub.port_num,
		.ifindex	= cma_dev_addr(owner)->bound_dev_if,
	};

	spin_lock(&cma_listeners_lock);
	hash_add_rcu(cma_listeners, &listener->hash, cma_listen_hash(&listener->key));
	spin_unlock(&cma_listeners_lock);
}

/* Harmless if the listener was never added. */
void cma_listen_table_del(struct cma_listener *listener)
{
	spin_lock(&cma_listeners_lock);
	hash_del_rcu(&listener->hash);
	spin_unlock(&cma_listeners_lock);
}

/* One that is stopping is returned only if there is no other. */
static struct cma_listener *cma_listen_table_match(const struct cma_listen_key *key,
						   const struct cma_listen_target *target)
{
	struct cma_listener *listener, *found = NULL;

	hash_for_each_possible_rcu(cma_listeners, listener, hash, cma_listen_hash(key)) {
		if (memcmp(&listener->key, key, sizeof(*key)) ||
		    !cma_listen_filter_accepts(&listener->filter, target))
			continue;
		found = listener;
		if (cma_listen_is_open(found->owner))
			break;
	}
	return found;
}

/* Returns the listener and its @endpoint, with a reference to each, or NULL. */
struct cma_id *cma_listen_table_find(const struct cma_listen_target *target,
				     struct cma_id **endpoint)
{
	struct cma_listen_key key = {
		.net		= target->net,
		.device		= target->device,
		.service_id	= target->service_id,
	};
	struct cma_id *owner = NULL;
	struct cma_listener *found;

	cma_addr_to_key(&target->local, &key.ip);
	rcu_read_lock();
	found = cma_listen_table_match(&key, target);
	if (!found) {
		key.ip = (struct in6_addr){};
		found = cma_listen_table_match(&key, target);
	}
	/* An entry keeps its references for a grace period. */
	if (found) {
		owner = cma_id_get(found->owner);
		*endpoint = cma_id_get(found->id);
	}
	rcu_read_unlock();
	return owner;
}
EXPORT_SYMBOL_IF_KUNIT(cma_listen_table_find);

int __init cma_listen_table_init(void)
{
	cma_listen_seed = get_random_u32();
	return 0;
}

/* Waits for the entries that are still to be freed. */
void cma_listen_table_exit(void)
{
	rcu_barrier();
}
