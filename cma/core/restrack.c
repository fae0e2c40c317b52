// SPDX-License-Identifier: GPL-2.0
/* Shows ids in `rdma resource`, through ib_core's resource tracker. */
#include <kcma/ib_core.h>

#include "core/restrack.h"

/* A module that leaks an id can still be unloaded, so its name has to be our copy. */
struct cma_module_name {
	struct list_head link;
	char text[];
};

static LIST_HEAD(cma_module_names);
static DEFINE_MUTEX(cma_module_names_mutex);

static const char *cma_restrack_keep_name(const char *text)
{
	size_t size = strlen(text) + 1;
	struct cma_module_name *name;

	lockdep_assert_held(&cma_module_names_mutex);
	list_for_each_entry(name, &cma_module_names, link)
		if (!strcmp(name->text, text))
			return name->text;

	/* Storage consumers create ids in order to reclaim memory. */
	name = kmalloc(struct_size(name, text, size), GFP_NOIO);
	if (!name)
		return NULL;
	list_add(&name->link, &cma_module_names);
	return memcpy(name->text, text, size);
}

/* A NULL @module_name makes the current task the owner. */
int cma_restrack_own(struct cma_id *id, const char *module_name)
{
	rdma_restrack_new(&id->res, RDMA_RESTRACK_CM_ID);
	if (module_name) {
		mutex_lock(&cma_module_names_mutex);
		module_name = cma_restrack_keep_name(module_name);
		mutex_unlock(&cma_module_names_mutex);
		if (!module_name)
			return -ENOMEM;
	}
	rdma_restrack_set_name(&id->res, module_name);
	return 0;
}

void cma_restrack_inherit(struct cma_id *id, const struct cma_id *parent)
{
	rdma_restrack_new(&id->res, RDMA_RESTRACK_CM_ID);
	rdma_restrack_parent_name(&id->res, &parent->res);
}

/*
 * Deleting an entry drops its owner too, so an id is added only when nothing
 * can take its device away again.
 */
void cma_restrack_add(struct cma_id *id)
{
	lockdep_assert_held(&id->op_mutex);
	if (id->pub.device && !id->res.valid)
		rdma_restrack_add(&id->res);
}

/* Waits for readers. Must precede clearing the device, which ib_core reads. */
void cma_restrack_del(struct cma_id *id)
{
	rdma_restrack_del(&id->res);
}

void cma_restrack_exit(void)
{
	struct cma_module_name *name, *next;

	list_for_each_entry_safe(name, next, &cma_module_names, link)
		kfree(name);
}
