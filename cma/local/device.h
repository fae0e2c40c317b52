/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _CMA_DEVICE_H
#define _CMA_DEVICE_H

#include <linux/rculist.h>

#include "local/transport.h"

struct cma_gate;

struct cma_dev_port {
	struct cma_dev *dev;
	const struct cma_transport *transport;	/* NULL if it has no connection manager */
	struct ib_mad_agent *mad_agent;		/* may be NULL */
	struct cma_gate *gate;			/* may be NULL */
	unsigned long qp1_checked;		/* see cma_qp1_is_broken() */
	bool qp1_broken;
	u32 num;
	enum ib_gid_type default_gid_type;	/* these two are set through configfs */
	u8 default_tos;
};

struct cma_dev {
	struct ib_device *ib;
	struct list_head link;		/* in cma_devices */
	unsigned long index;		/* rises in registration order */
	refcount_t users;		/* removal waits for them */
	struct completion unused;
	spinlock_t lock;		/* @members and @closing */
	struct list_head members;
	bool closing;
	unsigned int port_count;
	struct cma_dev_port ports[];
};

extern struct list_head cma_devices;

#define cma_for_each_dev_rcu(dev) list_for_each_entry_rcu(dev, &cma_devices, link)

/* The first port from @port on that has a connection manager, or NULL. */
static inline struct cma_dev_port *cma_dev_usable_port(struct cma_dev *dev,
						       struct cma_dev_port *port)
{
	for (; port < dev->ports + dev->port_count; port++)
		if (port->transport)
			return port;
	return NULL;
}

#define cma_dev_for_each_port(dev, port)				\
	for (port = cma_dev_usable_port(dev, (dev)->ports); port;	\
	     port = cma_dev_usable_port(dev, port + 1))

static inline struct cma_dev_port *cma_dev_port(struct cma_dev *dev, u32 num)
{
	return &dev->ports[num - rdma_start_port(dev->ib)];
}

/* These two need an attached id. */
static inline const struct cma_transport *cma_transport(const struct cma_id *id)
{
	return id->dev_port->transport;
}

static inline const struct cma_protocol *cma_protocol(const struct cma_id *id)
{
	return cma_transport(id)->protocol;
}

static inline bool cma_dev_is_of_allowed_type(const struct cma_dev *dev, const struct cma_id *id)
{
	u8 only = READ_ONCE(id->only_node_type);

	return !only || only == dev->ib->node_type;
}

/* These bind a TCP socket of the host's for each listener and connection. */
static inline bool cma_dev_uses_sockets(const struct cma_dev *dev)
{
	return dev->ib->ops.driver_id == RDMA_DRIVER_SIW ||
	       dev->ib->ops.driver_id == RDMA_DRIVER_ERDMA;
}

static inline void cma_dev_get(struct cma_dev *dev)
{
	refcount_inc(&dev->users);
}

void cma_dev_put(struct cma_dev *dev);
struct cma_dev *cma_dev_of(const struct ib_device *device);
struct cma_dev *cma_dev_get_next(unsigned long *index);
struct cma_dev *cma_dev_get_by_name(const char *name);

int cma_dev_register(struct cma_dev *dev);
void cma_dev_close(struct cma_dev *dev);
struct cma_id *cma_dev_take_member(struct cma_dev *dev);
void cma_dev_wait_unused(struct cma_dev *dev);

int cma_dev_attach(struct cma_id *id, struct cma_dev_port *port);
void cma_dev_detach(struct cma_id *id);

#endif /* _CMA_DEVICE_H */
