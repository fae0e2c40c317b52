// SPDX-License-Identifier: GPL-2.0
/* Multicast groups and their handles, which are numbered apart from the ids'. */
#include <linux/slab.h>
#include <linux/xarray.h>

#include "ucma.h"

static DEFINE_XARRAY_ALLOC(ucma_group_handles);

/* A group counts as an id: this returns -EMFILE at the user's limit. */
struct ucma_group *ucma_group_alloc(struct ucma_context *ctx, u64 cookie)
{
	struct ucma_group *group;

	lockdep_assert_held(&ctx->mutex);
	if (!ucma_user_charge_id(ctx->user))
		return ERR_PTR(-EMFILE);

	group = kzalloc(sizeof(*group), GFP_KERNEL_ACCOUNT);
	if (!group)
		goto uncharge;
	group->context = ctx;
	group->cookie = cookie;
	INIT_LIST_HEAD(&group->events);
	if (!xa_alloc(&ucma_group_handles, &group->handle, group, xa_limit_32b, GFP_KERNEL)) {
		hlist_add_head(&group->link, &ctx->groups);
		return group;
	}

	kfree(group);
uncharge:
	ucma_user_uncharge_id(ctx->user);
	return ERR_PTR(-ENOMEM);
}

/*
 * Returns a reference. Lock the context, then use ucma_group_find(). Another file's
 * handle is refused without touching its mutex.
 */
struct ucma_context *ucma_group_get_context(struct ucma_file *file, u32 handle)
{
	struct ucma_context *ctx = NULL;
	struct ucma_group *group;
	int err = -ENOENT;

	xa_lock(&ucma_group_handles);
	group = xa_load(&ucma_group_handles, handle);
	if (group) {
		ctx = group->context;
		err = ucma_context_check(ctx, file);
	}
	if (!err)
		refcount_inc(&ctx->refs);
	xa_unlock(&ucma_group_handles);
	return err ? ERR_PTR(err) : ctx;
}

struct ucma_group *ucma_group_find(struct ucma_context *ctx, u32 handle)
{
	struct ucma_group *group;

	lockdep_assert_held(&ctx->mutex);
	xa_lock(&ucma_group_handles);
	group = xa_load(&ucma_group_handles, handle);
	if (group && group->context != ctx)
		group = NULL;
	xa_unlock(&ucma_group_handles);
	return group;
}

/* No event may refer to the group any more. */
void ucma_group_free(struct ucma_group *group)
{
	lockdep_assert_held(&group->context->mutex);
	xa_erase(&ucma_group_handles, group->handle);
	hlist_del(&group->link);
	ucma_user_uncharge_id(group->context->user);
	kfree(group);
}
