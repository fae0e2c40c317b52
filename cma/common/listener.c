// SPDX-License-Identifier: GPL-2.0
/*
 * Listeners and their endpoints. A wildcard's op_mutex covers its set of
 * endpoints, and nests outside theirs. Endpoints are destroyed with no lock
 * held, since that waits for requests in flight.
 */
#include <linux/nsproxy.h>
#include <linux/wait_bit.h>

#include "common/create.h"
#include "common/listener.h"
#include "common/teardown.h"
#include "core/op.h"
#include "core/restrack.h"

static DEFINE_XARRAY_ALLOC1(cma_wildcards);

/*
 * A listener that hears ADDR_CHANGE typically makes a new one on the same
 * address and then asks to be destroyed. During that handler, the old one must
 * not count as holding the port.
 */
struct cma_id *cma_listen_predecessor(void)
{
	struct cma_id *id = cma_pending_addr_changing();

	return id && id->state == CMA_ST_LISTEN ? id : NULL;
}

static int cma_listener_alloc(struct cma_id *id, struct cma_id *owner)
{
	struct cma_listener *listener = kzalloc(sizeof(*listener), GFP_KERNEL);

	if (!listener)
		return -ENOMEM;

	listener->id = cma_id_get(id);
	listener->owner = cma_id_get(owner);
	INIT_LIST_HEAD(&listener->endpoints);
	id->listener = listener;
	return 0;
}

static void cma_listener_free_rcu(struct rcu_head *rcu)
{
	struct cma_listener *listener = container_of(rcu, struct cma_listener, rcu);

	cma_id_put(listener->id);
	cma_id_put(listener->owner);
	kfree(listener);
}

static void cma_listener_unpublish(struct cma_listener *listener)
{
	if (listener->wildcard_index)
		xa_erase(&cma_wildcards, listener->wildcard_index);
	cma_listen_table_del(listener);
}

static void cma_listener_free(struct cma_id *id)
{
	lockdep_assert_held(&id->op_mutex);
	call_rcu(&id->listener->rcu, cma_listener_free_rcu);
	id->listener = NULL;
}

static int cma_endpoint_open(struct cma_id *endpoint, struct cma_id *owner)
{
	cma_listen_table_add(endpoint->listener);
	return cma_protocol(endpoint)->listen(endpoint, owner);
}

/* Moves the endpoint to @unwanted, unless somebody else is destroying it. */
static void cma_endpoint_claim(struct cma_id *owner, struct cma_id *endpoint,
			       struct list_head *unwanted)
{
	lockdep_assert_held(&owner->op_mutex);
	mutex_lock_nested(&endpoint->op_mutex, SINGLE_DEPTH_NESTING);
	if (cma_id_apply(endpoint, CMA_IN_DESTROY))
		list_move(&endpoint->listener->link, unwanted);
	mutex_unlock(&endpoint->op_mutex);
}

static void cma_endpoints_claim_all(struct cma_id *owner, struct list_head *unwanted)
{
	struct cma_listener *endpoint, *next;

	list_for_each_entry_safe(endpoint, next, &owner->listener->endpoints, link)
		cma_endpoint_claim(owner, endpoint->id, unwanted);
}

void cma_listen_destroy_endpoints(struct list_head *unwanted)
{
	struct cma_listener *endpoint, *next;

	list_for_each_entry_safe(endpoint, next, unwanted, link) {
		/* Waits for a request that is in the consumer's handler. */
		mutex_lock_nested(&endpoint->id->handler_mutex, CMA_HANDLER_LISTENER);
		mutex_unlock(&endpoint->id->handler_mutex);
		cma_teardown(endpoint->id, CMA_FROM_ELSEWHERE);
	}
}

/* Makes the endpoint appear in `rdma resource`, which users take to mean "ready". */
static void cma_endpoint_show(struct cma_id *endpoint)
{
	mutex_lock_nested(&endpoint->op_mutex, SINGLE_DEPTH_NESTING);
	cma_id_apply(endpoint, CMA_IN_BIND);
	cma_id_apply(endpoint, CMA_IN_LISTEN);
	cma_restrack_add(endpoint);
	mutex_unlock(&endpoint->op_mutex);
}

/* The port whose protocol the wildcard should listen with, or NULL. */
static struct cma_dev_port *cma_wildcard_port(struct cma_id *owner, struct cma_dev *dev)
{
	struct cma_listener *endpoint;
	struct cma_dev_port *port;

	if (!rdma_dev_access_netns(dev->ib, cma_id_net(owner)) ||
	    !cma_dev_is_of_allowed_type(dev, owner))
		return NULL;

	/* A new listener and a new device may each have found the other. */
	list_for_each_entry(endpoint, &owner->listener->endpoints, link)
		if (endpoint->id->pub.device == dev->ib)
			return NULL;

	cma_dev_for_each_port(dev, port)
		if (port->transport->protocol->has_af_ib || !cma_addr_is_ib(cma_src(owner)))
			return port;
	return NULL;
}

static int cma_wildcard_add_device(struct cma_id *owner, struct cma_dev *dev,
				   struct list_head *unwanted)
{
	struct cma_dev_port *port = cma_wildcard_port(owner, dev);
	struct cma_id *endpoint;
	bool attached;
	int err;

	lockdep_assert_held(&owner->op_mutex);
	if (!port)
		return 0;
	endpoint = cma_create_from(owner, owner->pub.ps, owner->pub.qp_type);
	if (!endpoint)
		return -ENOMEM;
	endpoint->hidden = true;
	if (cma_listener_alloc(endpoint, owner)) {
		cma_discard(endpoint);
		return -ENOMEM;
	}
	list_add_tail(&endpoint->listener->link, &owner->listener->endpoints);

	mutex_lock_nested(&endpoint->op_mutex, SINGLE_DEPTH_NESTING);
	cma_id_set_addrs(endpoint, cma_src(owner), NULL);
	attached = !cma_dev_attach(endpoint, port);
	endpoint->pub.port_num = 0;
	/* A device that is on its way out is no reason to fail. */
	err = attached ? cma_endpoint_open(endpoint, owner) : 0;
	mutex_unlock(&endpoint->op_mutex);

	if (err || !attached)
		cma_endpoint_claim(owner, endpoint, unwanted);
	else if (owner->state == CMA_ST_LISTEN)
		cma_endpoint_show(endpoint);
	return err;
}

/* Joining the table first means that a new device sees us if we miss it. */
static int cma_wildcard_open(struct cma_id *id, struct list_head *unwanted)
{
	unsigned long index = 0;
	struct cma_dev *dev;
	int err;

	err = xa_alloc(&cma_wildcards, &id->listener->wildcard_index, id, xa_limit_32b, GFP_KERNEL);
	while (!err && (dev = cma_dev_get_next(&index))) {
		err = cma_wildcard_add_device(id, dev, unwanted);
		cma_dev_put(dev);
	}
	return err;
}

static int cma_attached_open(struct cma_id *id, struct cma_id *predecessor)
{
	int err = cma_endpoint_open(id, id);

	if (err != -EADDRINUSE || !predecessor || predecessor->held_port != id->held_port)
		return err;

	/* An iWARP provider has the port until the old listener goes: queue up behind it. */
	lockdep_assert_held(&predecessor->handler_mutex);
	if (predecessor->listener->successor)
		cma_id_put(predecessor->listener->successor);
	predecessor->listener->successor = cma_id_get(id);
	return 0;
}

/* Listens on every device concerned or on none. The caller unlocks, then destroys @unwanted. */
int cma_listen_start(struct cma_id *id, int backlog, int iwarp_backlog, struct cma_id *predecessor,
		     struct list_head *unwanted)
{
	struct cma_listener *endpoint;
	int err;

	err = cma_listener_alloc(id, id);
	if (err)
		return err;
	id->listener->iwarp_backlog = iwarp_backlog;
	WRITE_ONCE(id->backlog, backlog);
	WRITE_ONCE(id->takes_requests, true);

	err = id->dev_port ? cma_attached_open(id, predecessor) : cma_wildcard_open(id, unwanted);
	if (err) {
		WRITE_ONCE(id->takes_requests, false);
		cma_listener_unpublish(id->listener);
		cma_endpoints_claim_all(id, unwanted);
		cma_listener_free(id);
		return err;
	}

	cma_id_apply(id, CMA_IN_LISTEN);
	list_for_each_entry(endpoint, &id->listener->endpoints, link)
		cma_endpoint_show(endpoint->id);
	return 0;
}

/* The first step of a teardown: no new request finds the id. */
void cma_listen_stop(struct cma_id *id)
{
	LIST_HEAD(unwanted);

	if (!id->listener)
		return;

	/* Orders the id's last state before the look for waiters in cma_orphan_prevent(). */
	smp_mb();
	wake_up_var(&id->listener_closing);

	mutex_lock(&id->op_mutex);
	cma_listener_unpublish(id->listener);
	cma_endpoints_claim_all(id, &unwanted);
	mutex_unlock(&id->op_mutex);
	cma_listen_destroy_endpoints(&unwanted);
}

static void cma_listen_take_over(struct cma_id *id)
{
	int err = 0;

	cma_op_begin(id);
	if (id->state == CMA_ST_LISTEN && !id->lower)
		err = cma_protocol(id)->listen(id, id);
	cma_op_end(id, KCMA_STEP_LISTEN, err);
}

/* Follows the release of the lower id, whose callbacks use the listener. */
void cma_listen_free(struct cma_id *id)
{
	struct cma_id *successor;

	if (!id->listener)
		return;

	mutex_lock(&id->op_mutex);
	successor = id->listener->successor;
	cma_listener_free(id);
	mutex_unlock(&id->op_mutex);

	if (successor) {
		cma_listen_take_over(successor);
		cma_id_put(successor);
	}
}

static struct cma_id *cma_wildcard_get_next(unsigned long *index)
{
	struct cma_id *id;

	xa_lock(&cma_wildcards);
	id = xa_find_after(&cma_wildcards, index, ULONG_MAX, XA_PRESENT);
	if (id)
		cma_id_get(id);
	xa_unlock(&cma_wildcards);
	return id;
}

/* A listener that cannot use the device gets a failure recorded, and no more. */
void cma_listen_add_device(struct cma_dev *dev)
{
	unsigned long index = 0;
	struct cma_id *id;

	while ((id = cma_wildcard_get_next(&index))) {
		LIST_HEAD(unwanted);
		int err = 0;

		cma_op_begin(id);
		/* A socket would be made in the namespace of whoever adds the device. */
		if (id->state == CMA_ST_LISTEN && !id->dev_port &&
		    (!cma_dev_uses_sockets(dev) ||
		     net_eq(cma_id_net(id), current->nsproxy->net_ns)))
			err = cma_wildcard_add_device(id, dev, &unwanted);
		cma_op_end(id, KCMA_STEP_LISTEN, err);

		cma_listen_destroy_endpoints(&unwanted);
		cma_id_put(id);
	}
}

/* The endpoint's device is going. Its owner is not told. */
void cma_listen_remove_endpoint(struct cma_id *endpoint)
{
	struct cma_id *owner = NULL;
	LIST_HEAD(unwanted);

	mutex_lock(&endpoint->op_mutex);
	if (endpoint->state != CMA_ST_DESTROYING)
		owner = cma_id_get(endpoint->listener->owner);
	mutex_unlock(&endpoint->op_mutex);
	if (!owner)
		return;

	/* Once it is claimed, the owner's destroy would not wait for a running handler. */
	mutex_lock_nested(&endpoint->handler_mutex, CMA_HANDLER_LISTENER);
	mutex_lock(&owner->op_mutex);
	cma_endpoint_claim(owner, endpoint, &unwanted);
	mutex_unlock(&owner->op_mutex);
	mutex_unlock(&endpoint->handler_mutex);

	cma_listen_destroy_endpoints(&unwanted);
	cma_id_put(owner);
}
