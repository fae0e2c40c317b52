// SPDX-License-Identifier: GPL-2.0
/* RDMA devices coming and going. */
#include <kcma/ib_core.h>

#include "common/listener.h"
#include "common/orphan.h"
#include "core/event.h"
#include "core/stock_trace.h"
#include "hotplug.h"
#include "transport/transports.h"

static struct ib_client cma_client;

static const struct cma_transport *cma_choose_transport(struct ib_device *device, u32 num)
{
	if (rdma_cap_iw_cm(device, num))
		return &cma_iwarp_transport;
	if (!rdma_cap_ib_cm(device, num))
		return NULL;
	return rdma_protocol_roce(device, num) ? &cma_roce_transport : &cma_ib_transport;
}

/* Returns whether the port has a connection manager. */
static bool cma_dev_port_describe(struct cma_dev *dev, u32 num)
{
	unsigned long gid_types = roce_gid_type_mask_support(dev->ib, num);
	struct cma_dev_port *port = cma_dev_port(dev, num);

	port->dev = dev;
	port->num = num;
	port->transport = cma_choose_transport(dev->ib, num);
	if (gid_types & BIT(IB_GID_TYPE_ROCE_UDP_ENCAP))
		port->default_gid_type = IB_GID_TYPE_ROCE_UDP_ENCAP;
	else if (gid_types)
		port->default_gid_type = __ffs(gid_types);
	return port->transport;
}

static void cma_dev_free(struct cma_dev *dev)
{
	struct cma_dev_port *port;

	cma_dev_for_each_port(dev, port)
		if (port->transport->port_exit)
			port->transport->port_exit(port);
	kfree(dev);
}

static int cma_add_device(struct ib_device *device)
{
	unsigned int count = rdma_end_port(device) - rdma_start_port(device) + 1;
	struct cma_dev_port *port;
	struct cma_dev *dev;
	bool usable = false;
	u32 num;
	int err;

	trace_cm_add_one(device);
	dev = kzalloc(struct_size(dev, ports, count), GFP_KERNEL);
	if (!dev)
		return -ENOMEM;
	dev->ib = device;
	dev->port_count = count;

	rdma_for_each_port(device, num)
		usable |= cma_dev_port_describe(dev, num);
	cma_dev_for_each_port(dev, port)
		if (port->transport->port_init)
			port->transport->port_init(port);

	ib_set_client_data(device, &cma_client, dev);
	err = usable ? cma_dev_register(dev) : -EOPNOTSUPP;
	if (err)
		cma_dev_free(dev);
	else
		cma_listen_add_device(dev);
	return err;
}

/* A bind may have let go of the device since the id was listed, and even taken another. */
static bool cma_is_still_on(struct cma_id *id, struct cma_dev *dev)
{
	lockdep_assert_held(&id->op_mutex);
	return id->dev_port && id->dev_port->dev == dev;
}

static void cma_announce_removal(struct cma_id *id, struct cma_dev *dev)
{
	struct cma_report report = {};

	cma_event_lock(id);
	/* nvme-rdma waits for its address event without a time-out, and ignores a removal. */
	if (cma_is_still_on(id, dev) && id->state == CMA_ST_ADDR_QUERY &&
	    (READ_ONCE(id->pending) & CMA_PENDING_OUTCOME)) {
		cma_report_set(&report, CMA_IN_ADDR_ERROR, KCMA_REASON_DEVICE_REMOVED, -ENODEV);
		cma_event_deliver(id, &report, CMA_FROM_ELSEWHERE);
		report = (struct cma_report){};
		cma_event_lock(id);
	}
	if (cma_is_still_on(id, dev))
		cma_report_set(&report, CMA_IN_DEVICE_REMOVAL, KCMA_REASON_DEVICE_REMOVED, 0);
	cma_event_deliver(id, &report, CMA_FROM_ELSEWHERE);
}

/*
 * The handlers run here and not on our workqueue, since storage consumers flush
 * their own queues from them. We return when every id has been destroyed.
 */
static void cma_remove_device(struct ib_device *device, void *data)
{
	struct cma_dev *dev = data;
	struct cma_id *id;

	trace_cm_remove_one(dev->ib);
	cma_dev_close(dev);
	while ((id = cma_dev_take_member(dev))) {
		if (id->hidden)
			cma_listen_remove_endpoint(id);
		else if (!cma_orphan_evict(id))
			cma_announce_removal(id, dev);
		cma_id_put(id);
		cond_resched();
	}
	cma_dev_wait_unused(dev);
	cma_dev_free(dev);
}

static struct ib_client cma_client = {
	.name	= "cma",
	.add	= cma_add_device,
	.remove	= cma_remove_device,
};

int __init cma_hotplug_init(void)
{
	return ib_register_client(&cma_client);
}

void cma_hotplug_exit(void)
{
	ib_unregister_client(&cma_client);
}
