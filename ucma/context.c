// SPDX-License-Identifier: GPL-2.0
/*
 * Contexts and their handles, which are module-wide because they survive
 * migration. Destroy, close and device removal all end an id through
 * ucma_context_close_id().
 */
#include <linux/slab.h>
#include <linux/xarray.h>

#include "ucma.h"

static DEFINE_XARRAY_ALLOC(ucma_context_handles);

/* Returns -EMFILE at the user's limit. The handle is reserved but not yet usable. */
struct ucma_context *ucma_context_alloc(struct ucma_user *user, u64 cookie)
{
	struct ucma_context *ctx;

	if (!ucma_user_charge_id(user))
		return ERR_PTR(-EMFILE);

	ctx = kzalloc(sizeof(*ctx), GFP_KERNEL_ACCOUNT);
	if (!ctx)
		goto uncharge;
	refcount_set(&ctx->refs, 1);
	mutex_init(&ctx->mutex);
	INIT_LIST_HEAD(&ctx->events);
	ctx->user = user;
	ctx->cookie = cookie;
	if (!xa_alloc(&ucma_context_handles, &ctx->handle, ctx, xa_limit_32b, GFP_KERNEL))
		return ctx;

	kfree(ctx);
uncharge:
	ucma_user_uncharge_id(user);
	return ERR_PTR(-ENOMEM);
}

enum kcma_reason ucma_context_alloc_reason(int err)
{
	return err == -EMFILE ? KCMA_REASON_ID_LIMIT : KCMA_REASON_NO_MEMORY;
}

void ucma_context_set_id(struct ucma_context *ctx, struct rdma_cm_id *cm_id)
{
	ctx->cm_id = cm_id;
	cm_id->context = ctx;
	kcma_set_queued(cm_id, &ctx->unread_requests);
}

void ucma_context_put(struct ucma_context *ctx)
{
	if (refcount_dec_and_test(&ctx->refs))
		kfree_rcu(ctx, rcu);
}

int ucma_context_check(const struct ucma_context *ctx, const struct ucma_file *file)
{
	/* Pairs with ucma_owner_adopt(). */
	const struct ucma_file *owner = smp_load_acquire(&ctx->file);

	if (!owner)
		return -ENOENT;
	return owner == file ? 0 : -EINVAL;
}

/* Returns a reference. Another file's handle is refused without touching its mutex. */
struct ucma_context *ucma_context_get(struct ucma_file *file, u32 handle)
{
	struct ucma_context *ctx;
	int err = -ENOENT;

	rcu_read_lock();
	ctx = xa_load(&ucma_context_handles, handle);
	if (ctx)
		err = ucma_context_check(ctx, file);
	if (!err && !refcount_inc_not_zero(&ctx->refs))
		err = -ENOENT;
	rcu_read_unlock();
	return err ? ERR_PTR(err) : ctx;
}

/* Fails if the context was destroyed or migrated while we waited. */
int ucma_context_lock(struct ucma_context *ctx, struct ucma_file *file)
{
	int err;

	mutex_lock(&ctx->mutex);
	err = ucma_context_check(ctx, file);
	if (err)
		mutex_unlock(&ctx->mutex);
	return err;
}

/* Afterwards no handler runs for the context. */
void ucma_context_close_id(struct ucma_context *ctx)
{
	lockdep_assert_held(&ctx->mutex);
	if (ctx->cm_id)
		rdma_destroy_id(ctx->cm_id);
	ctx->cm_id = NULL;
}

/* Unlocks, and leaves the unread events in @events. */
static u32 ucma_context_retire(struct ucma_context *ctx, struct list_head *events)
	__releases(&ctx->mutex)
{
	struct ucma_group *group;
	struct hlist_node *next;
	u32 reported;

	ucma_context_close_id(ctx);
	ucma_owner_evict(ctx, events);
	hlist_for_each_entry_safe(group, next, &ctx->groups, link)
		ucma_group_free(group);
	xa_erase(&ucma_context_handles, ctx->handle);
	reported = ctx->events_reported;
	mutex_unlock(&ctx->mutex);
	__release(&ctx->mutex);

	ucma_user_uncharge_id(ctx->user);
	ucma_context_put(ctx);
	return reported;
}

/*
 * Takes a locked context, and returns how many of its events were read. The
 * children of its unread requests go too; they have no events of their own.
 */
u32 ucma_context_destroy(struct ucma_context *ctx)
	__releases(&ctx->mutex)
{
	struct ucma_event *event, *next;
	LIST_HEAD(unread);
	u32 reported = ucma_context_retire(ctx, &unread);

	list_for_each_entry_safe(event, next, &unread, context_link) {
		if (event->child) {
			mutex_lock(&event->child->mutex);
			__acquire(&event->child->mutex);
			ucma_context_retire(event->child, NULL);
		}
		kfree(event);
		cond_resched();
	}
	return reported;
}
