// SPDX-License-Identifier: GPL-2.0
/*
 * Keeps records. Each goes into the ring of its owner, kind and direction, and
 * can push out only the oldest of that ring. A tree orders the entries of all
 * rings, so a reader needs no more than a position, and holds nothing between
 * two records. Adding never sleeps: what finds no room is counted as lost.
 */
#include <linux/jhash.h>
#include <linux/mm.h>
#include <linux/slab.h>
#include <linux/user_namespace.h>

#include "core/log.h"

/* All logs together take at most this share of memory, but for the host's kernel and root. */
#define CMA_LOG_MEMORY_SHARE 256

/* Owners that are no user. A request that found no listener is nobody's. */
#define CMA_OWNER_KERNEL	BIT_ULL(32)
#define CMA_OWNER_NOBODY	BIT_ULL(33)

struct cma_ring {
	struct rb_node node;
	u64 key;
	struct list_head entries;	/* oldest first */
	unsigned int count;
	u64 lost;
};

struct cma_log_entry {
	struct rb_node node;
	u64 position;
	struct cma_ring *ring;
	struct list_head ring_link;
	struct hlist_node hash_link;
	u32 hash;
	struct cma_record record;
};

static struct kmem_cache *cma_log_cache;
static long cma_log_full_room __ro_after_init;
static atomic_long_t cma_log_room;	/* in bytes */

static u64 cma_log_owner(const struct cma_summary *who)
{
	if (who->kernel)
		return CMA_OWNER_KERNEL;
	return who->number || who->pid ? __kuid_val(who->uid) : CMA_OWNER_NOBODY;
}

/* Clients can cause a server's records, so those must not displace its owner's others. */
static bool cma_log_is_incoming(const struct cma_record *record)
{
	return record->who.role == CMA_ROLE_SERVER || record->why.step == KCMA_STEP_REQUEST;
}

static u64 cma_ring_key(u64 owner, bool incoming, enum cma_kind kind)
{
	return (owner * 2 + incoming) * CMA_KEPT_KINDS + kind;
}

/*
 * One user can have many uids and namespaces, so a limit for each ring is not
 * enough. Namespaces that anybody can make leave half of the room to the rest.
 */
static bool cma_log_may_grow(const struct cma_log *log, const struct cma_record *record)
{
	long room = atomic_long_read(&cma_log_room);

	if (log->user_ns->parent)
		return room > cma_log_full_room / 2;
	return room > 0 || uid_eq(record->who.uid, GLOBAL_ROOT_UID);
}

static int cma_ring_compare(const void *key, const struct rb_node *node)
{
	u64 wanted = *(const u64 *)key, own = rb_entry(node, struct cma_ring, node)->key;

	return wanted < own ? -1 : wanted > own;
}

static bool cma_ring_less(struct rb_node *a, const struct rb_node *b)
{
	return cma_ring_compare(&rb_entry(a, struct cma_ring, node)->key, b) < 0;
}

static struct cma_ring *cma_ring_find(struct cma_log *log, u64 key)
{
	lockdep_assert_held(&log->lock);
	return rb_entry_safe(rb_find(&key, &log->rings, cma_ring_compare), struct cma_ring, node);
}

static struct cma_ring *cma_ring_get(struct cma_log *log, u64 key, bool may_grow)
{
	struct cma_ring *ring = cma_ring_find(log, key);

	if (ring || !may_grow)
		return ring;
	ring = kzalloc(sizeof(*ring), GFP_ATOMIC | __GFP_NOWARN);
	if (!ring)
		return NULL;
	atomic_long_sub(sizeof(*ring), &cma_log_room);
	ring->key = key;
	INIT_LIST_HEAD(&ring->entries);
	rb_add(&ring->node, &log->rings, cma_ring_less);
	return ring;
}

static struct cma_log_entry *cma_entry_alloc(void)
{
	struct cma_log_entry *entry = kmem_cache_alloc(cma_log_cache, GFP_ATOMIC | __GFP_NOWARN);

	if (entry)
		atomic_long_sub(sizeof(*entry), &cma_log_room);
	return entry;
}

static void cma_entry_free(struct cma_log_entry *entry)
{
	atomic_long_add(sizeof(*entry), &cma_log_room);
	kmem_cache_free(cma_log_cache, entry);
}

static void cma_log_append(struct cma_log *log, struct cma_ring *ring, struct cma_log_entry *entry)
{
	lockdep_assert_held(&log->lock);
	entry->position = ++log->position;
	entry->ring = ring;
	INIT_HLIST_NODE(&entry->hash_link);
	rb_link_node(&entry->node, log->newest,
		     log->newest ? &log->newest->rb_right : &log->entries.rb_node);
	rb_insert_color(&entry->node, &log->entries);
	log->newest = &entry->node;
	list_add_tail(&entry->ring_link, &ring->entries);
	ring->count++;
	log->entry_count++;
}

static void cma_log_unlink(struct cma_log *log, struct cma_log_entry *entry)
{
	lockdep_assert_held(&log->lock);
	hash_del(&entry->hash_link);
	if (log->newest == &entry->node)
		log->newest = rb_prev(&entry->node);
	rb_erase(&entry->node, &log->entries);
	list_del(&entry->ring_link);
	entry->ring->count--;
	log->entry_count--;
}

/* @ring may be NULL. */
static void cma_log_lose(struct cma_log *log, struct cma_ring *ring,
			 const struct cma_record *record)
{
	u64 count = record->kind == CMA_KIND_FAILURE ? record->failure.count : 1;

	log->lost[record->kind] += count;
	if (ring)
		ring->lost += count;
	put_pid(record->who.pid);
}

static struct cma_log_entry *cma_log_evict(struct cma_log *log, struct cma_ring *ring)
{
	struct cma_log_entry *entry = list_first_entry(&ring->entries, typeof(*entry), ring_link);

	if (entry->position > log->announced)
		log->unannounced[entry->record.kind]++;
	cma_log_unlink(log, entry);
	cma_log_lose(log, ring, &entry->record);
	return entry;
}

static void cma_log_trim(struct cma_log *log, struct cma_ring *ring, unsigned int size)
{
	while (ring->count > size)
		cma_entry_free(cma_log_evict(log, ring));
}

static struct cma_log_entry *cma_log_make_room(struct cma_log *log, struct cma_ring *ring,
					       unsigned int size, bool may_grow)
{
	struct cma_log_entry *entry = NULL;

	cma_log_trim(log, ring, size);
	if (ring->count < size && may_grow)
		entry = cma_entry_alloc();
	return entry || !ring->count ? entry : cma_log_evict(log, ring);
}

/* The port that the service is known by. The other end's changes with each attempt. */
static u16 cma_failure_service_port(const struct cma_record *failure)
{
	const struct cma_summary *who = &failure->who;

	if (cma_log_is_incoming(failure) || !cma_addr_port(&who->dst))
		return cma_addr_port(&who->src);
	return cma_addr_port(&who->dst);
}

static u32 cma_failure_hash(const struct cma_record *failure)
{
	struct in6_addr peer;

	cma_addr_to_key(&failure->who.dst, &peer);
	return jhash2((__force u32 *)peer.s6_addr32, ARRAY_SIZE(peer.s6_addr32),
		      cma_failure_service_port(failure) << 8 | failure->why.reason);
}

static bool cma_same_host(const union cma_addr *a, const union cma_addr *b)
{
	return a->sa.sa_family == b->sa.sa_family && (!a->sa.sa_family || cma_addr_equal(a, b));
}

/* Attempts differ in their id, process and ephemeral port, and in how long they took. */
static bool cma_failure_repeats(const struct cma_record *a, const struct cma_record *b)
{
	return a->why.reason == b->why.reason && a->why.step == b->why.step &&
	       a->why.error == b->why.error && a->who.ps == b->who.ps &&
	       cma_failure_service_port(a) == cma_failure_service_port(b) &&
	       (a->why.step != KCMA_STEP_BIND ||
		cma_addr_port(&a->who.src) == cma_addr_port(&b->who.src)) &&
	       cma_same_host(&a->who.src, &b->who.src) && cma_same_host(&a->who.dst, &b->who.dst) &&
	       !strcmp(a->who.owner, b->who.owner) && !strcmp(a->who.dev, b->who.dev) &&
	       !memcmp(&a->facts, &b->facts, sizeof(a->facts));
}

/* Takes out the entry that @failure repeats, if any, and adds its history to @failure's. */
static struct cma_log_entry *cma_log_fold(struct cma_log *log, struct cma_ring *ring,
					  struct cma_record *failure, u32 hash)
{
	struct cma_log_entry *entry;

	hash_for_each_possible(log->failures, entry, hash_link, hash) {
		if (entry->hash != hash || entry->ring != ring ||
		    !cma_failure_repeats(&entry->record, failure))
			continue;
		failure->failure.count += entry->record.failure.count;
		failure->failure.first_seq = entry->record.failure.first_seq;
		failure->failure.first_time = entry->record.failure.first_time;
		put_pid(entry->record.who.pid);
		cma_log_unlink(log, entry);
		return entry;
	}
	return NULL;
}

static void cma_log_stamp(struct cma_log *log, struct cma_record *record)
{
	record->seq = ++log->seq[record->kind];
	record->time = ktime_get_real();
	if (record->kind == CMA_KIND_FAILURE) {
		record->failure.count = 1;
		record->failure.first_seq = record->seq;
		record->failure.first_time = record->time;
	}
}

/*
 * Takes over the record's reference to a pid. @size is that of a ring. If the
 * log is @followed, cma_log_read_news() will return the record.
 */
void cma_log_add(struct cma_log *log, struct cma_record *record, unsigned int size, bool followed)
{
	u64 key = cma_ring_key(cma_log_owner(&record->who), cma_log_is_incoming(record),
			       record->kind);
	bool folds = record->kind == CMA_KIND_FAILURE;
	bool may_grow = cma_log_may_grow(log, record);
	u32 hash = folds ? cma_failure_hash(record) : 0;
	struct cma_log_entry *entry = NULL;
	struct cma_ring *ring;
	unsigned long flags;

	spin_lock_irqsave(&log->lock, flags);
	cma_log_stamp(log, record);
	ring = cma_ring_get(log, key, may_grow);
	if (ring && folds)
		entry = cma_log_fold(log, ring, record, hash);
	if (ring && !entry)
		entry = cma_log_make_room(log, ring, size, may_grow);

	if (entry) {
		entry->record = *record;
		entry->hash = hash;
		cma_log_append(log, ring, entry);
		if (folds)
			hash_add(log->failures, &entry->hash_link, hash);
	} else {
		cma_log_lose(log, ring, record);
		log->unannounced[record->kind] += followed;
	}
	if (!followed)
		log->announced = log->position;
	spin_unlock_irqrestore(&log->lock, flags);
}

/* The disconnect that ended @who's connection has turned out to get no answer. */
void cma_log_mark_timeout(struct cma_log *log, const struct cma_summary *who)
{
	u64 key = cma_ring_key(cma_log_owner(who), who->role == CMA_ROLE_SERVER, CMA_KIND_END);
	unsigned int left = CMA_LOG_DEFAULT_SIZE;	/* interrupts are off */
	struct cma_log_entry *entry;
	struct cma_ring *ring;
	unsigned long flags;

	spin_lock_irqsave(&log->lock, flags);
	ring = cma_ring_find(log, key);
	if (ring) {
		list_for_each_entry_reverse(entry, &ring->entries, ring_link) {
			if (entry->record.who.number == who->number)
				entry->record.end.how = CMA_END_TIMEOUT;
			if (entry->record.who.number == who->number || !--left)
				break;
		}
	}
	spin_unlock_irqrestore(&log->lock, flags);
}

static struct cma_log_entry *cma_log_take_oldest(struct cma_log *log)
{
	struct cma_log_entry *entry;

	spin_lock_irq(&log->lock);
	entry = rb_entry_safe(rb_first(&log->entries), struct cma_log_entry, node);
	if (entry)
		cma_log_unlink(log, entry);
	spin_unlock_irq(&log->lock);
	return entry;
}

/* Whatever happened in a user namespace was the doing of the host's user who made it. */
static u64 cma_log_host_owner(const struct cma_summary *who, const struct user_namespace *user_ns)
{
	if (!user_ns->parent)
		return cma_log_owner(who);
	while (user_ns->parent->parent)
		user_ns = user_ns->parent;
	return __kuid_val(user_ns->owner);
}

/* Moves the records of a dead namespace into @heir. */
void cma_log_bequeath(struct cma_log *log, struct cma_log *heir, unsigned int size)
{
	struct cma_log_entry *entry;
	unsigned int kind;

	while ((entry = cma_log_take_oldest(log))) {
		struct cma_record *record = &entry->record;
		u64 key = cma_ring_key(cma_log_host_owner(&record->who, log->user_ns),
				       cma_log_is_incoming(record), record->kind);
		struct cma_ring *ring;

		record->netns.gone = true;
		spin_lock_irq(&heir->lock);
		ring = cma_ring_get(heir, key, true);
		if (ring) {
			cma_log_append(heir, ring, entry);
			cma_log_trim(heir, ring, size);
		} else {
			cma_log_lose(heir, NULL, record);
			cma_entry_free(entry);
		}
		spin_unlock_irq(&heir->lock);
		cond_resched();
	}

	spin_lock_irq(&heir->lock);
	for (kind = 0; kind < CMA_KEPT_KINDS; kind++)
		heir->lost[kind] += log->lost[kind];
	spin_unlock_irq(&heir->lock);
}

void cma_log_setup(struct cma_log *log, const struct user_namespace *user_ns)
{
	log->user_ns = user_ns;
	spin_lock_init(&log->lock);
	log->entries = RB_ROOT;
	log->newest = NULL;
	log->rings = RB_ROOT;
	hash_init(log->failures);
}

/* Nobody else may use @log any more. */
void cma_log_clear(struct cma_log *log)
{
	struct cma_log_entry *entry;
	struct cma_ring *ring, *next;

	while ((entry = cma_log_take_oldest(log))) {
		put_pid(entry->record.who.pid);
		cma_entry_free(entry);
		cond_resched();
	}
	rbtree_postorder_for_each_entry_safe(ring, next, &log->rings, node) {
		atomic_long_add(sizeof(*ring), &cma_log_room);
		kfree(ring);
	}
}

u64 cma_log_count(struct cma_log *log)
{
	u64 count;

	spin_lock_irq(&log->lock);
	count = log->entry_count;
	spin_unlock_irq(&log->lock);
	return count;
}

static int cma_entry_follows(const void *position, const struct rb_node *node)
{
	return rb_entry(node, struct cma_log_entry, node)->position <= *(const u64 *)position;
}

static bool cma_log_copy_next(struct cma_log *log, u64 *position, struct cma_record *record)
{
	struct rb_node *node = rb_find_first(position, &log->entries, cma_entry_follows);
	const struct cma_log_entry *entry = rb_entry_safe(node, struct cma_log_entry, node);

	lockdep_assert_held(&log->lock);
	if (!entry)
		return false;
	*position = entry->position;
	*record = entry->record;
	get_pid(record->who.pid);
	return true;
}

/* Copies the record after @position, with a reference to its pid, and moves on to it. */
bool cma_log_read(struct cma_log *log, u64 *position, struct cma_record *record)
{
	bool found;

	spin_lock_irq(&log->lock);
	found = cma_log_copy_next(log, position, record);
	spin_unlock_irq(&log->lock);
	return found;
}

static u64 cma_log_lost_by(struct cma_log *log, kuid_t uid, bool incoming, enum cma_kind kind)
{
	const struct cma_ring *ring;

	ring = cma_ring_find(log, cma_ring_key(__kuid_val(uid), incoming, kind));
	return ring ? ring->lost : 0;
}

/* Tells how many records @uid has lost, or everybody if that is NULL. Returns whether any. */
bool cma_log_read_lost(struct cma_log *log, const kuid_t *uid, struct cma_record *record)
{
	unsigned int kind;

	*record = (struct cma_record){ .kind = CMA_KIND_LOST };
	spin_lock_irq(&log->lock);
	for (kind = 0; kind < CMA_KEPT_KINDS; kind++)
		record->lost[kind] = !uid ? log->lost[kind] :
				     cma_log_lost_by(log, *uid, false, kind) +
				     cma_log_lost_by(log, *uid, true, kind);
	spin_unlock_irq(&log->lock);
	return record->lost[CMA_KIND_FAILURE] || record->lost[CMA_KIND_END];
}

/* As cma_log_read(), for the next thing that followers have not been told. */
bool cma_log_read_news(struct cma_log *log, struct cma_record *record)
{
	bool found = true;

	spin_lock_irq(&log->lock);
	if (log->unannounced[CMA_KIND_FAILURE] || log->unannounced[CMA_KIND_END]) {
		*record = (struct cma_record){ .kind = CMA_KIND_LOST };
		memcpy(record->lost, log->unannounced, sizeof(record->lost));
		memset(log->unannounced, 0, sizeof(log->unannounced));
	} else {
		found = cma_log_copy_next(log, &log->announced, record);
	}
	spin_unlock_irq(&log->lock);
	return found;
}

int __init cma_log_init(void)
{
	cma_log_full_room = totalram_pages() / CMA_LOG_MEMORY_SHARE * PAGE_SIZE;
	atomic_long_set(&cma_log_room, cma_log_full_room);
	cma_log_cache = KMEM_CACHE(cma_log_entry, 0);
	return cma_log_cache ? 0 : -ENOMEM;
}

void cma_log_exit(void)
{
	kmem_cache_destroy(cma_log_cache);
}
