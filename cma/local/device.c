// SPDX-License-Identifier: GPL-2.0
/*
 * The RDMA devices and the ids attached to each. The list is read under RCU.
 * Attaching and closing share a lock, so no id escapes a removal.
 */
#include <rdma/ib_cache.h>

#include "core/stock_trace.h"
#include "local/device.h"

LIST_HEAD(cma_devices);
static unsigned long cma_next_device_index;
static DEFINE_SPINLOCK(cma_devices_lock);	/* for changes to those two */

/* By ib_core's index. Unlike cma_devices, it keeps a closed device while that is in use. */
static DEFINE_XARRAY(cma_devices_in_use);

/* The caller must know that an id is attached to @device. */
struct cma_dev *cma_dev_of(const struct ib_device *device)
{
	return xa_load(&cma_devices_in_use, device->index);
}

void cma_dev_put(struct cma_dev *dev)
{
	if (refcount_dec_and_test(&dev->users))
		complete(&dev->unused);
}

/* For walks that sleep: the first device at or after *@index, which moves on. */
struct cma_dev *cma_dev_get_next(unsigned long *index)
{
	struct cma_dev *dev, *next = NULL;

	rcu_read_lock();
	cma_for_each_dev_rcu(dev) {
		if (dev->index < *index)
			continue;
		/* The list's own reference outlasts this grace period. */
		cma_dev_get(dev);
		*index = dev->index + 1;
		next = dev;
		break;
	}
	rcu_read_unlock();
	return next;
}

struct cma_dev *cma_dev_get_by_name(const char *name)
{
	unsigned long index = 0;
	struct cma_dev *dev;

	while ((dev = cma_dev_get_next(&index)) && strcmp(dev->ib->name, name))
		cma_dev_put(dev);
	return dev;
}

int cma_dev_register(struct cma_dev *dev)
{
	int err;

	refcount_set(&dev->users, 1);
	init_completion(&dev->unused);
	spin_lock_init(&dev->lock);
	INIT_LIST_HEAD(&dev->members);

	err = xa_insert(&cma_devices_in_use, dev->ib->index, dev, GFP_KERNEL);
	if (err)
		return err;

	spin_lock(&cma_devices_lock);
	dev->index = cma_next_device_index++;
	list_add_tail_rcu(&dev->link, &cma_devices);
	spin_unlock(&cma_devices_lock);
	return 0;
}

/* From now on the device gains no member. */
void cma_dev_close(struct cma_dev *dev)
{
	spin_lock(&cma_devices_lock);
	list_del_rcu(&dev->link);
	spin_unlock(&cma_devices_lock);

	spin_lock(&dev->lock);
	WRITE_ONCE(dev->closing, true);
	spin_unlock(&dev->lock);
}

/* Returns each member of a closed device once, with a reference. */
struct cma_id *cma_dev_take_member(struct cma_dev *dev)
{
	struct cma_id *id;

	spin_lock(&dev->lock);
	id = list_first_entry_or_null(&dev->members, struct cma_id, dev_link);
	if (id) {
		list_del_init(&id->dev_link);
		cma_id_get(id);
	}
	spin_unlock(&dev->lock);
	return id;
}

void cma_dev_wait_unused(struct cma_dev *dev)
{
	synchronize_rcu();
	cma_dev_put(dev);
	wait_for_completion(&dev->unused);
	xa_erase(&cma_devices_in_use, dev->ib->index);
}

/* Does not sleep. The caller holds RCU or a reference to the device. */
int cma_dev_attach(struct cma_id *id, struct cma_dev_port *port)
{
	struct cma_dev *dev = port->dev;

	lockdep_assert_held(&id->op_mutex);
	spin_lock(&dev->lock);
	if (dev->closing) {
		spin_unlock(&dev->lock);
		return -ENODEV;
	}
	list_add_tail(&id->dev_link, &dev->members);
	cma_dev_get(dev);
	spin_unlock(&dev->lock);

	id->gid_type = READ_ONCE(port->default_gid_type);
	cma_dev_addr(id)->transport = rdma_node_get_transport(dev->ib->node_type);
	spin_lock_irq(&id->lock);
	id->dev_port = port;
	id->pub.port_num = port->num;
	/* Callers that take no lock go by the device, so it comes last. */
	smp_store_release(&id->pub.device, dev->ib);
	spin_unlock_irq(&id->lock);
	trace_cm_id_attach(id, dev->ib);
	return 0;
}

void cma_dev_detach(struct cma_id *id)
{
	struct rdma_dev_addr *dev_addr = cma_dev_addr(id);
	struct cma_dev *dev;

	lockdep_assert_held(&id->op_mutex);
	if (!id->dev_port)
		return;

	dev = id->dev_port->dev;
	spin_lock_irq(&id->lock);
	id->pub.device = NULL;
	id->pub.port_num = 0;
	id->dev_port = NULL;
	spin_unlock_irq(&id->lock);

	if (dev_addr->sgid_attr)
		rdma_put_gid_attr(dev_addr->sgid_attr);
	dev_addr->sgid_attr = NULL;

	spin_lock(&dev->lock);
	list_del_init(&id->dev_link);
	spin_unlock(&dev->lock);
	cma_dev_put(dev);
}
