// SPDX-License-Identifier: GPL-2.0
/*
 * Chooses the device, port and GID for an id. The first port that fits wins, in
 * registration order.
 */
#include <rdma/ib_cache.h>

#include "core/failure.h"
#include "local/attach.h"
#include "local/diagnose.h"
#include "local/watch.h"

/* Describes a native InfiniBand source, which has no netdev. */
static void cma_describe_gid_source(struct rdma_dev_addr *dev_addr, const void *gid, __be16 pkey)
{
	dev_addr->dev_type = ARPHRD_INFINIBAND;
	rdma_addr_set_sgid(dev_addr, (union ib_gid *)gid);
	ib_addr_set_pkey(dev_addr, be16_to_cpu(pkey));
}

/* Fills in the id's rdma_dev_addr from a specific local address. */
int cma_describe_source(struct cma_id *id, const union cma_addr *src)
{
	int err;

	if (cma_addr_is_ib(src)) {
		cma_describe_gid_source(cma_dev_addr(id), &src->ib.sib_addr, src->ib.sib_pkey);
		return 0;
	}
	err = rdma_translate_ip(&src->sa, cma_dev_addr(id));
	return err ? cma_blame(id, cma_diagnose_not_local(cma_id_net(id), src), err) : 0;
}

static bool cma_attach_try(struct cma_id *id, const union cma_addr *src, struct cma_dev *dev,
			   u32 only_port)
{
	const struct ib_gid_attr *gid;
	struct cma_dev_port *port;

	if (!rdma_dev_access_netns(dev->ib, cma_id_net(id)) || !cma_dev_is_of_allowed_type(dev, id))
		return false;

	cma_dev_for_each_port(dev, port) {
		if (only_port && port->num != only_port)
			continue;
		gid = port->transport->find_gid(port, id, src);
		if (!gid)
			continue;

		cma_dev_addr(id)->sgid_attr = gid;
		if (!cma_dev_attach(id, port))
			return true;
		cma_dev_addr(id)->sgid_attr = NULL;
		rdma_put_gid_attr(gid);
	}
	return false;
}

static bool cma_any_port_has_gid(struct cma_id *id, const union cma_addr *src)
{
	const struct ib_gid_attr *gid = NULL;
	struct cma_dev_port *port;
	struct cma_dev *dev;

	rcu_read_lock();
	cma_for_each_dev_rcu(dev) {
		cma_dev_for_each_port(dev, port)
			if (!gid && rdma_dev_access_netns(dev->ib, cma_id_net(id)))
				gid = port->transport->find_gid(port, id, src);
	}
	rcu_read_unlock();
	if (gid)
		rdma_put_gid_attr(gid);
	return gid;
}

static int cma_attach_blame(struct cma_id *id, const union cma_addr *src, struct cma_dev *only_dev)
{
	struct cma_facts facts = {};
	enum kcma_reason reason = cma_diagnose_no_gid(id, &facts);

	if (only_dev && READ_ONCE(only_dev->closing))
		reason = KCMA_REASON_DEVICE_REMOVED;
	else if (only_dev && cma_any_port_has_gid(id, src))
		reason = KCMA_REASON_WRONG_PORT;
	return cma_blame_with(id, reason, -ENODEV, &facts);
}

/* For an id that any device would have suited. */
static int cma_attach_blame_no_device(struct cma_id *id)
{
	struct cma_dev *dev;

	RCU_LOCKDEP_WARN(!rcu_read_lock_held(), "the list of devices needs RCU");
	cma_for_each_dev_rcu(dev)
		if (!rdma_dev_access_netns(dev->ib, cma_id_net(id)))
			return cma_blame(id, KCMA_REASON_DEVICE_HIDDEN, -ENODEV);
	return cma_blame(id, KCMA_REASON_NO_RDMA_DEVICE, -ENODEV);
}

/*
 * Attaches to the port that has a GID for @src on the id's netdev. An incoming
 * request confines the choice to @only_dev, and perhaps to @only_port.
 */
int cma_attach_for_source(struct cma_id *id, const union cma_addr *src, struct cma_dev *only_dev,
			  u32 only_port)
{
	bool attached = false;
	struct cma_dev *dev;
	int err;

	if (id->pub.ps == RDMA_PS_IPOIB && cma_dev_addr(id)->dev_type != ARPHRD_INFINIBAND)
		return cma_blame(id, KCMA_REASON_NOT_SUPPORTED, -EINVAL);

	err = cma_watch_netdev(id);
	if (err)
		return err;

	rcu_read_lock();
	if (only_dev) {
		attached = cma_attach_try(id, src, only_dev, only_port);
	} else {
		cma_for_each_dev_rcu(dev) {
			attached = cma_attach_try(id, src, dev, 0);
			if (attached)
				break;
		}
	}
	rcu_read_unlock();
	if (attached)
		return 0;

	cma_unwatch(&id->netdev_watcher);
	return cma_attach_blame(id, src, only_dev);
}

static bool cma_dev_port_is_active(const struct cma_dev_port *port)
{
	enum ib_port_state state;

	return !ib_get_cached_port_state(port->dev->ib, port->num, &state) &&
	       state == IB_PORT_ACTIVE;
}

static struct cma_dev_port *cma_attach_find_loopback(struct cma_id *id)
{
	struct cma_dev_port *port, *first = NULL;
	struct cma_dev *dev;

	cma_for_each_dev_rcu(dev) {
		if (!rdma_dev_access_netns(dev->ib, cma_id_net(id)))
			continue;
		cma_dev_for_each_port(dev, port) {
			if (cma_addr_is_ib(cma_src(id)) && !port->transport->protocol->has_af_ib)
				continue;
			if (cma_dev_port_is_active(port))
				return port;
			first = first ?: port;
		}
	}
	return first;
}

static int cma_attach_loopback_port(struct cma_id *id, struct cma_dev_port *port)
{
	struct rdma_dev_addr *dev_addr = cma_dev_addr(id);
	struct ib_device *device = port->dev->ib;
	union ib_gid gid;
	u16 pkey;
	int err;

	err = rdma_query_gid(device, port->num, 0, &gid) ?:
	      ib_get_cached_pkey(device, port->num, 0, &pkey);
	if (err)
		return cma_blame(id, KCMA_REASON_NO_GID, err);
	if (cma_dev_attach(id, port))
		return cma_blame(id, KCMA_REASON_DEVICE_REMOVED, -ENODEV);

	dev_addr->dev_type = rdma_protocol_ib(device, port->num) ? ARPHRD_INFINIBAND : ARPHRD_ETHER;
	rdma_addr_set_sgid(dev_addr, &gid);
	ib_addr_set_pkey(dev_addr, pkey);
	return 0;
}

/* For a wildcard destination: the first active port, or else the first of all. */
int cma_attach_for_loopback(struct cma_id *id)
{
	union cma_addr src = *cma_src(id);
	struct cma_dev_port *port;
	int err;

	rcu_read_lock();
	port = cma_attach_find_loopback(id);
	if (port)
		err = cma_attach_loopback_port(id, port);
	else
		err = cma_attach_blame_no_device(id);
	rcu_read_unlock();
	if (err)
		return err;

	cma_addr_set_loopback(&src);
	cma_id_set_addrs(id, &src, NULL);
	return 0;
}

/* A port reaches @dst from that very GID or, if it is active, from one on its subnet. */
static bool cma_dev_port_reaches(const struct cma_dev_port *port, const struct sockaddr_ib *dst,
				 union ib_gid *sgid)
{
	struct ib_device *device = port->dev->ib;
	bool active = cma_dev_port_is_active(port);
	u16 pkey_index;
	int i;

	if (!rdma_cap_af_ib(device, port->num) ||
	    ib_find_cached_pkey(device, port->num, be16_to_cpu(dst->sib_pkey), &pkey_index))
		return false;

	for (i = 0; i < device->port_data[port->num].immutable.gid_tbl_len; i++) {
		if (rdma_query_gid(device, port->num, i, sgid))
			continue;
		if (!memcmp(sgid, &dst->sib_addr, sizeof(*sgid)) ||
		    (active && sgid->global.subnet_prefix == dst->sib_addr.sib_subnet_prefix))
			return true;
	}
	return false;
}

static struct cma_dev_port *cma_attach_find_gid(struct cma_id *id, union ib_gid *sgid)
{
	struct cma_dev_port *port;
	struct cma_dev *dev;

	cma_for_each_dev_rcu(dev) {
		if (!rdma_dev_access_netns(dev->ib, cma_id_net(id)))
			continue;
		cma_dev_for_each_port(dev, port)
			if (cma_dev_port_reaches(port, &cma_dst(id)->ib, sgid))
				return port;
	}
	return NULL;
}

/* Blames the fault of the port that came nearest: one that lacks only the P_Key, if any. */
static int cma_attach_blame_no_subnet(struct cma_id *id)
{
	enum kcma_reason reason = KCMA_REASON_NONE, fault;
	u16 pkey = be16_to_cpu(cma_dst(id)->ib.sib_pkey);
	struct cma_facts facts = {}, seen = {};
	struct cma_dev_port *port;
	struct cma_dev *dev;

	cma_for_each_dev_rcu(dev) {
		cma_dev_for_each_port(dev, port) {
			if (port->transport->kind != KCMA_TRANSPORT_INFINIBAND ||
			    !rdma_dev_access_netns(dev->ib, cma_id_net(id)))
				continue;
			fault = cma_diagnose_port(port, pkey, &seen);
			fault = fault ?: KCMA_REASON_NO_PORT_ON_SUBNET;
			if (reason == KCMA_REASON_NO_PKEY || reason == fault ||
			    (reason && fault == KCMA_REASON_PORT_DOWN))
				continue;
			reason = fault;
			facts = seen;
		}
	}
	return reason ? cma_blame_with(id, reason, -ENODEV, &facts) :
			cma_attach_blame_no_device(id);
}

/* For an AF_IB destination. */
int cma_attach_for_gid(struct cma_id *id)
{
	union cma_addr src = *cma_src(id);
	struct cma_dev_port *port;
	union ib_gid sgid;
	int err;

	rcu_read_lock();
	port = cma_attach_find_gid(id, &sgid);
	err = port ? cma_dev_attach(id, port) : cma_attach_blame_no_subnet(id);
	rcu_read_unlock();
	if (err)
		return cma_blame(id, KCMA_REASON_DEVICE_REMOVED, err);

	memcpy(&src.ib.sib_addr, &sgid, sizeof(sgid));
	cma_id_set_addrs(id, &src, NULL);
	return cma_describe_source(id, &src);
}

/* Device, GID and subscriptions are dropped together. */
void cma_detach(struct cma_id *id)
{
	cma_unwatch(&id->neigh_watcher);
	cma_unwatch(&id->netdev_watcher);
	cma_dev_detach(id);
}
