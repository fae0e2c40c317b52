// SPDX-License-Identifier: GPL-2.0
/* The id itself: its memory, its place in its namespace, and its state. */
#include <kcma/compat.h>
#include <linux/slab.h>

#include "core/id.h"
#include "core/netns.h"
#include "core/restrack.h"
#include "core/timeline.h"
#include "core/trace.h"

static struct kmem_cache *cma_id_cache;
static atomic64_t cma_id_numbers;

struct cma_id *cma_id_alloc(struct net *net, enum rdma_ucm_port_space ps, enum ib_qp_type qp_type,
			    gfp_t gfp)
{
	struct cma_id *id = kmem_cache_zalloc(cma_id_cache, gfp);

	if (!id)
		return NULL;

	id->pub.ps = ps;
	id->pub.qp_type = qp_type;
	cma_dev_addr(id)->net = get_net(net);
	id->created = jiffies;
	id->state_changed = id->created;
	refcount_set(&id->refs, 1);
	spin_lock_init(&id->lock);
	mutex_init(&id->handler_mutex);
	mutex_init(&id->op_mutex);
	INIT_LIST_HEAD(&id->roster.link);
	INIT_LIST_HEAD(&id->notices);
	return id;
}

static void cma_id_free(struct rcu_head *rcu)
{
	struct cma_id *id = container_of(rcu, struct cma_id, roster.rcu);

	kfree(id->noted);
	mutex_destroy(&id->op_mutex);
	mutex_destroy(&id->handler_mutex);
	kmem_cache_free(cma_id_cache, id);
}

void cma_id_put(struct cma_id *id)
{
	if (!refcount_dec_and_test(&id->refs))
		return;

	/* A late callback may still look: see cma_ibcm_callback(). */
	if (id->had_lower)
		call_rcu(&id->roster.rcu, cma_id_free);
	else
		cma_id_free(&id->roster.rcu);
}
EXPORT_SYMBOL_IF_KUNIT(cma_id_put);

/* Numbers the id and lists it in /proc. */
void cma_id_publish(struct cma_id *id, const struct cma_id *parent)
{
	struct cma_net *cnet = cma_net(cma_id_net(id));

	id->roster.number = atomic64_inc_return(&cma_id_numbers);
	id->published = true;
	spin_lock(&cnet->roster_lock);
	list_add_tail(&id->roster.link, &cnet->roster);
	cnet->id_count++;
	spin_unlock(&cnet->roster_lock);
	trace_kcma_create(id, parent ? parent->roster.number : 0);
}

/* Afterwards no reader sees the id, nor its owner, whose module may now unload. */
void cma_id_unpublish(struct cma_id *id)
{
	struct cma_net *cnet = cma_net(cma_id_net(id));

	if (id->published) {
		spin_lock(&cnet->roster_lock);
		list_del(&id->roster.link);
		cnet->id_count--;
		spin_unlock(&cnet->roster_lock);
	}
	cma_restrack_del(id);
}

/*
 * Once the query and the timer are stopped, nothing raises their bits again, so
 * clearing them keeps a stale completion from ending the next wait.
 */
static void cma_id_end_wait(struct cma_id *id)
{
	if (id->query) {
		id->query->release(id);
		id->query = NULL;
	}
	if (id->deadline_armed) {
		timer_delete_sync(&id->deadline);
		id->deadline_armed = false;
	}
}

/* The only place where a state changes. Returns false if the table refuses. */
bool cma_id_apply(struct cma_id *id, enum cma_input input)
{
	enum cma_state next = cma_state_next(id->state, input);
	u32 stale = 0;

	lockdep_assert_held(&id->op_mutex);
	if (next == CMA_ST_REFUSED)
		return false;
	if (next == id->state)
		return true;

	/* An acknowledgement is no answer, so that wait goes on. */
	if (cma_state_waits(id->state) && next != CMA_ST_REQUEST_ACKED) {
		cma_id_end_wait(id);
		stale = CMA_PENDING_OUTCOME | CMA_PENDING_QUERY | CMA_PENDING_DEADLINE;
	}
	if (id->published) {
		trace_kcma_state(id, next, input);
		cma_timeline_advance(id, next, input);
	}

	spin_lock_irq(&id->lock);
	WRITE_ONCE(id->pending, id->pending & ~stale);
	WRITE_ONCE(id->state, next);
	WRITE_ONCE(id->shown_state, cma_state_shown(next));
	id->state_changed = jiffies;
	spin_unlock_irq(&id->lock);
	return true;
}
EXPORT_SYMBOL_IF_KUNIT(cma_id_apply);

/* Either may be NULL. Other ids' binds and /proc read these under the spinlock. */
void cma_id_set_addrs(struct cma_id *id, const union cma_addr *src, const union cma_addr *dst)
{
	lockdep_assert_held(&id->op_mutex);
	spin_lock_irq(&id->lock);
	if (src)
		*cma_src(id) = *src;
	if (dst)
		*cma_dst(id) = *dst;
	spin_unlock_irq(&id->lock);
}

/* rdma_notify() reads the lower id under the spinlock alone. */
void cma_id_set_lower(struct cma_id *id, void *lower)
{
	lockdep_assert_held(&id->op_mutex);
	id->had_lower = true;
	spin_lock_irq(&id->lock);
	WRITE_ONCE(id->lower, lower);
	spin_unlock_irq(&id->lock);
}

/* @alternate may be NULL. */
int cma_id_set_paths(struct cma_id *id, const struct sa_path_rec *primary,
		     const struct sa_path_rec *alternate)
{
	struct rdma_route *route = &id->pub.route;
	unsigned int count = alternate ? 2 : 1;
	struct sa_path_rec *paths;

	lockdep_assert_held(&id->op_mutex);
	paths = kmalloc_array(count, sizeof(*paths), GFP_KERNEL);
	if (!paths)
		return -ENOMEM;

	paths[0] = *primary;
	if (alternate)
		paths[1] = *alternate;
	kfree(route->path_rec);
	route->path_rec = paths;
	route->num_pri_alt_paths = count;
	return 0;
}

/* Raises CMA_PENDING_DEADLINE unless the id stops waiting first. */
void cma_id_set_deadline(struct cma_id *id, unsigned long timeout_ms)
{
	lockdep_assert_held(&id->op_mutex);
	id->deadline_armed = true;
	mod_timer(&id->deadline, jiffies + msecs_to_jiffies(min_t(ulong, timeout_ms, INT_MAX)));
}

u32 cma_id_connect_timeout_ms(const struct cma_id *id)
{
	if (id->connect_timeout_set)
		return id->connect_timeout_ms;
	return READ_ONCE(cma_net(cma_id_net(id))->connect_timeout_ms);
}

u8 cma_id_connect_retries(const struct cma_id *id)
{
	if (id->connect_retries.set)
		return id->connect_retries.value;
	return READ_ONCE(cma_net(cma_id_net(id))->connect_retries);
}

int __init cma_id_init(void)
{
	cma_id_cache = KMEM_CACHE(cma_id, 0);
	return cma_id_cache ? 0 : -ENOMEM;
}

void cma_id_exit(void)
{
	rcu_barrier();
	kmem_cache_destroy(cma_id_cache);
}
