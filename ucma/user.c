// SPDX-License-Identifier: GPL-2.0
/* Counts each user's ids, across all of that user's files and namespaces. */
#include <linux/cred.h>
#include <linux/slab.h>
#include <linux/xarray.h>

#include "ucma.h"

struct ucma_user {
	refcount_t refs;	/* one for each file, and one for each id */
	atomic_t ids;
	kuid_t uid;
};

static DEFINE_MUTEX(ucma_users_mutex);
static DEFINE_XARRAY(ucma_users);

static struct ucma_user *ucma_user_create(kuid_t uid)
{
	struct ucma_user *user = kzalloc(sizeof(*user), GFP_KERNEL);

	lockdep_assert_held(&ucma_users_mutex);
	if (!user)
		return NULL;

	refcount_set(&user->refs, 1);
	user->uid = uid;
	if (!xa_insert(&ucma_users, __kuid_val(uid), user, GFP_KERNEL))
		return user;
	kfree(user);
	return NULL;
}

struct ucma_user *ucma_user_get_current(void)
{
	struct ucma_user *user;

	mutex_lock(&ucma_users_mutex);
	user = xa_load(&ucma_users, __kuid_val(current_uid()));
	if (user)
		refcount_inc(&user->refs);
	else
		user = ucma_user_create(current_uid());
	mutex_unlock(&ucma_users_mutex);
	return user;
}

void ucma_user_put(struct ucma_user *user)
{
	if (!refcount_dec_and_mutex_lock(&user->refs, &ucma_users_mutex))
		return;
	xa_erase(&ucma_users, __kuid_val(user->uid));
	mutex_unlock(&ucma_users_mutex);
	kfree(user);
}

bool ucma_user_charge_id(struct ucma_user *user)
{
	if (atomic_inc_return(&user->ids) > READ_ONCE(ucma_max_ids_per_user)) {
		atomic_dec(&user->ids);
		return false;
	}
	refcount_inc(&user->refs);
	return true;
}

void ucma_user_uncharge_id(struct ucma_user *user)
{
	atomic_dec(&user->ids);
	ucma_user_put(user);
}
