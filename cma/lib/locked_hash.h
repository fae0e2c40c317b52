/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A hash table whose entries each have a lock of their own, so that users of
 * different keys share none. An entry leaves the table under its lock and is
 * freed by RCU; whoever finds one that has just left looks again.
 */
#ifndef _CMA_LOCKED_HASH_H
#define _CMA_LOCKED_HASH_H

#include <linux/rhashtable.h>

struct cma_hash_entry {
	struct rhash_head head;
	spinlock_t lock;	/* @removed, and whatever the embedding struct says */
	bool removed;
	struct rcu_head rcu;	/* for the embedding struct's kfree_rcu() */
};

/* For the rhashtable_params of a @type that has the entry as @entry. */
#define CMA_HASH_KEY(type, entry, key)				\
	.head_offset		= offsetof(type, entry.head),	\
	.key_offset		= offsetof(type, key),		\
	.key_len		= sizeof_field(type, key),	\
	.automatic_shrinking	= true

/* RCU covers the unlock too: whoever takes the lock next may free the entry. */
static inline void cma_hash_lock(struct cma_hash_entry *entry)
	__acquires(&entry->lock) __acquires(RCU)
{
	rcu_read_lock();
	spin_lock_bh(&entry->lock);
}

static inline void cma_hash_unlock(struct cma_hash_entry *entry)
	__releases(&entry->lock) __releases(RCU)
{
	spin_unlock_bh(&entry->lock);
	rcu_read_unlock();
}

/*
 * Calls @visit, under its lock, on the object that has @key. If there is none,
 * @fresh is inserted and visited, unless it is NULL. It has that key and an
 * initialised lock, and stays the caller's if another is returned.
 *
 * Returns the object visited, NULL, or an error from inserting. The object can
 * be used afterwards only if @visit has done something to keep it.
 */
static __always_inline void *cma_hash_visit(struct rhashtable *table,
					    const struct rhashtable_params params, const void *key,
					    void *fresh, void (*visit)(void *object, void *arg),
					    void *arg)
{
	struct cma_hash_entry *entry;
	bool removed = true;
	void *object;

	rcu_read_lock();
	while (removed) {
		if (fresh) {
			/* Locked first, so that nobody meets it before it has been visited. */
			entry = fresh + params.head_offset;
			spin_lock_bh(&entry->lock);
			object = rhashtable_lookup_get_insert_fast(table, &entry->head, params);
			if (!object)
				visit(fresh, arg);
			spin_unlock_bh(&entry->lock);
		} else {
			object = rhashtable_lookup(table, key, params);
		}
		if (IS_ERR_OR_NULL(object))
			break;

		entry = object + params.head_offset;
		spin_lock_bh(&entry->lock);
		removed = entry->removed;
		if (!removed)
			visit(object, arg);
		spin_unlock_bh(&entry->lock);
	}
	rcu_read_unlock();
	return object ?: fresh;
}

/* May be repeated. */
static __always_inline void cma_hash_remove(struct rhashtable *table,
					    const struct rhashtable_params params,
					    struct cma_hash_entry *entry)
{
	lockdep_assert_held(&entry->lock);
	if (!entry->removed)
		rhashtable_remove_fast(table, &entry->head, params);
	entry->removed = true;
}

#endif /* _CMA_LOCKED_HASH_H */
