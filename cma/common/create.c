// SPDX-License-Identifier: GPL-2.0
/* The beginning of an id: for the kernel, for a user, or from a listener. */
#include <linux/nsproxy.h>

#include "common/create.h"
#include "common/teardown.h"
#include "core/pending.h"
#include "core/restrack.h"

static struct cma_id *cma_create(struct net *net, rdma_cm_event_handler handler, void *context,
				 enum rdma_ucm_port_space ps, enum ib_qp_type qp_type, gfp_t gfp)
{
	struct cma_id *id = cma_id_alloc(net, ps, qp_type, gfp);

	if (!id)
		return NULL;

	id->pub.event_handler = handler;
	id->pub.context = context;
	cma_pending_setup(id);
	cma_reaper_setup(id);
	return id;
}

/*
 * The new id has @parent's handler, context, namespace, owner and time-out, and is
 * unpublished. No cgroup pays for it: a peer must not be able to make one reclaim.
 */
struct cma_id *cma_create_from(struct cma_id *parent, enum rdma_ucm_port_space ps,
			       enum ib_qp_type qp_type)
{
	struct cma_id *id = cma_create(cma_id_net(parent), parent->pub.event_handler,
				       parent->pub.context, ps, qp_type, GFP_KERNEL);

	if (id) {
		id->uid = parent->uid;
		id->connect_timeout_ms = READ_ONCE(parent->connect_timeout_ms);
		id->connect_timeout_set = READ_ONCE(parent->connect_timeout_set);
		cma_restrack_inherit(id, parent);
	}
	return id;
}

/* Undoes cma_create_from(), for an id that nothing else has seen. */
void cma_discard(struct cma_id *id)
{
	cma_restrack_del(id);
	put_net(cma_id_net(id));
	cma_id_put(id);
}

static struct rdma_cm_id *cma_create_for(const char *module_name, struct net *net,
					 rdma_cm_event_handler handler, void *context,
					 enum rdma_ucm_port_space ps, enum ib_qp_type qp_type)
{
	struct cma_id *id = cma_create(net, handler, context, ps, qp_type,
				       module_name ? GFP_KERNEL : GFP_KERNEL_ACCOUNT);

	if (id && cma_restrack_own(id, module_name)) {
		cma_discard(id);
		id = NULL;
	}
	if (!id) {
		cma_failure_record_caller(net, module_name, KCMA_STEP_CREATE,
					  KCMA_REASON_NO_MEMORY, -ENOMEM);
		return ERR_PTR(-ENOMEM);
	}
	id->uid = module_name ? GLOBAL_ROOT_UID : current_euid();
	cma_id_publish(id, NULL);
	return &id->pub;
}

/**
 * __rdma_create_kernel_id - create an id for a kernel consumer
 * @net: its network namespace, which it pins
 * @event_handler: gets its events
 * @context: for the consumer
 * @ps: its port space
 * @qp_type: the type of its QP
 * @caller: the module's name
 *
 * Use the macro rdma_create_id().
 *
 * Context: Process context.
 * Return: the id, or ERR_PTR(-ENOMEM).
 */
struct rdma_cm_id *__rdma_create_kernel_id(struct net *net, rdma_cm_event_handler event_handler,
					   void *context, enum rdma_ucm_port_space ps,
					   enum ib_qp_type qp_type, const char *caller)
{
	return cma_create_for(caller, net, event_handler, context, ps, qp_type);
}
EXPORT_SYMBOL(__rdma_create_kernel_id);

/**
 * rdma_create_user_id - create an id that belongs to the current task
 * @event_handler: gets its events
 * @context: for the consumer
 * @ps: its port space
 * @qp_type: the type of its QP
 *
 * Context: Process context.
 * Return: the id, or ERR_PTR(-ENOMEM).
 */
struct rdma_cm_id *rdma_create_user_id(rdma_cm_event_handler event_handler, void *context,
				       enum rdma_ucm_port_space ps, enum ib_qp_type qp_type)
{
	return cma_create_for(NULL, current->nsproxy->net_ns, event_handler, context, ps, qp_type);
}
EXPORT_SYMBOL(rdma_create_user_id);
