// SPDX-License-Identifier: GPL-2.0
/*
 * Looks for what is wrong on this host, once something has failed. One errno has
 * many causes, and a fault of ours must not be blamed on the peer. Nothing here
 * runs unless there is a failure to explain, and nothing changes its outcome.
 *
 * The functions return KCMA_REASON_NONE if they find nothing, and fill in the facts
 * that they come across.
 */
#include <linux/inetdevice.h>
#include <net/addrconf.h>
#include <net/l3mdev.h>
#include <net/route.h>
#include <rdma/ib_cache.h>
#include <rdma/ib_mad.h>

#include "local/diagnose.h"

/* Asking a driver for the state of QP1 can take a firmware command. */
#define CMA_QP1_CHECK_PERIOD (HZ / 10)

static void cma_facts_name_port(struct cma_facts *facts, const struct cma_dev_port *port)
{
	strscpy(facts->dev, port->dev->ib->name, sizeof(facts->dev));
	facts->port_num = port->num;
	facts->transport = port->transport->kind;
}

/* An Ethernet port is judged by its netdev instead. */
enum kcma_reason cma_diagnose_port(struct cma_dev_port *port, u16 pkey, struct cma_facts *facts)
{
	enum ib_port_state state;
	u16 index;

	cma_facts_name_port(facts, port);
	if (port->transport->kind != KCMA_TRANSPORT_INFINIBAND ||
	    ib_get_cached_port_state(port->dev->ib, port->num, &state))
		return KCMA_REASON_NONE;

	facts->pkey = pkey;
	if (state == IB_PORT_INIT || state == IB_PORT_ARMED)
		return KCMA_REASON_NO_SUBNET_MANAGER;
	if (state == IB_PORT_DOWN)
		return KCMA_REASON_PORT_DOWN;
	if (ib_find_cached_pkey(port->dev->ib, port->num, pkey, &index))
		return KCMA_REASON_NO_PKEY;
	return KCMA_REASON_NONE;
}

/* Returns a reference, or NULL. Some drivers have a method, and the rest tell ib_core. */
static struct net_device *cma_port_get_netdev(const struct cma_dev_port *port)
{
	struct ib_device *device = port->dev->ib;
	struct net_device *netdev;

	if (device->ops.get_netdev)
		return device->ops.get_netdev(device, port->num);

	rcu_read_lock();
	netdev = rcu_dereference(device->port_data[port->num].netdev);
	dev_hold(netdev);
	rcu_read_unlock();
	return netdev;
}

/* Whether @netdev is the port's, or a VLAN, bond, macvlan or the like above that. */
static bool cma_port_is_under(const struct cma_dev_port *port, struct net_device *netdev)
{
	struct net_device *own;
	union ib_gid gid;
	bool under;

	/* An IPoIB address ends in the port's GUID. Its prefix waits for a subnet manager. */
	if (port->transport->kind == KCMA_TRANSPORT_INFINIBAND)
		return netdev->type == ARPHRD_INFINIBAND &&
		       !rdma_query_gid(port->dev->ib, port->num, 0, &gid) &&
		       !memcmp(&gid.global.interface_id, netdev->dev_addr + 12, sizeof(__be64));

	own = cma_port_get_netdev(port);
	rcu_read_lock();
	under = own && (own == netdev || netdev_has_upper_dev_all_rcu(own, netdev));
	rcu_read_unlock();
	dev_put(own);
	return under;
}

/* Put the port's device when done. One that @net can see is preferred. */
static struct cma_dev_port *cma_port_under(struct net *net, struct net_device *netdev)
{
	struct cma_dev_port *port, *found = NULL;
	unsigned long index = 0;
	struct cma_dev *dev;

	while ((dev = cma_dev_get_next(&index))) {
		cma_dev_for_each_port(dev, port) {
			if ((found && rdma_dev_access_netns(found->dev->ib, net)) ||
			    !cma_port_is_under(port, netdev))
				continue;
			if (found)
				cma_dev_put(found->dev);
			cma_dev_get(dev);
			found = port;
		}
		cma_dev_put(dev);
	}
	return found;
}

static enum kcma_reason cma_diagnose_link(struct net_device *netdev, struct cma_dev_port *port,
					  struct cma_facts *facts)
{
	bool ipoib = netdev->type == ARPHRD_INFINIBAND;
	enum kcma_reason reason = KCMA_REASON_NONE;
	struct net_device *parent;

	strscpy(facts->netdev, netdev->name, sizeof(facts->netdev));
	if (port)
		reason = cma_diagnose_port(port, netdev->broadcast[8] << 8 | netdev->broadcast[9],
					   facts);
	if (reason)
		return reason;
	if (!netif_running(netdev)) {
		/* A VLAN goes down with its parent, and cannot come up before it. */
		parent = rdma_vlan_dev_real_dev(netdev);
		if (parent && !netif_running(parent))
			strscpy(facts->netdev, parent->name, sizeof(facts->netdev));
		return KCMA_REASON_LINK_DOWN;
	}
	if (netif_carrier_ok(netdev))
		return KCMA_REASON_NONE;
	/* On a working port, IPoIB has carrier once it has joined its group. */
	return ipoib && port ? KCMA_REASON_NO_BROADCAST_GROUP : KCMA_REASON_PORT_DOWN;
}

/* Why a netdev, or the RDMA port under it, cannot carry anything. */
enum kcma_reason cma_diagnose_netdev(struct net *net, int ifindex, struct cma_facts *facts)
{
	struct net_device *netdev = dev_get_by_index(net, ifindex);
	struct cma_dev_port *port;
	enum kcma_reason reason;

	if (!netdev)
		return KCMA_REASON_NONE;

	port = cma_port_under(net, netdev);
	reason = cma_diagnose_link(netdev, port, facts);
	if (port)
		cma_dev_put(port->dev);
	dev_put(netdev);
	return reason;
}

/* A bridge or bond takes whatever its ports receive, the neighbour's answer included. */
bool cma_netdev_is_enslaved(struct net *net, int ifindex)
{
	struct net_device *netdev;
	bool enslaved;

	rcu_read_lock();
	netdev = dev_get_by_index_rcu(net, ifindex);
	enslaved = netdev && (netif_is_any_bridge_port(netdev) || netif_is_lag_port(netdev));
	rcu_read_unlock();
	return enslaved;
}

static bool cma_subnet_has(struct in_device *in_dev, __be32 addr)
{
	const struct in_ifaddr *ifa;

	in_dev_for_each_ifa_rcu(ifa, in_dev)
		if (inet_ifa_match(addr, ifa))
			return true;
	return false;
}

/*
 * Why the interface that has the destination's subnet was not used. Its routes go down
 * with it, or into its VRF, but its IPv4 addresses stay where we can see them.
 */
enum kcma_reason cma_diagnose_subnet(struct cma_id *id, struct cma_facts *facts)
{
	const union cma_addr *dst = cma_dst(id);
	struct in_device *in_dev;
	struct net_device *netdev;
	int ifindex = 0, own_vrf;

	if (dst->sa.sa_family != AF_INET || cma_addr_is_wildcard(dst))
		return KCMA_REASON_NONE;

	rcu_read_lock();
	own_vrf = l3mdev_master_ifindex_by_index(cma_id_net(id), cma_dev_addr(id)->bound_dev_if);
	for_each_netdev_rcu(cma_id_net(id), netdev) {
		in_dev = __in_dev_get_rcu(netdev);
		if (in_dev && cma_subnet_has(in_dev, dst->in.sin_addr.s_addr) &&
		    (!netif_running(netdev) || l3mdev_master_ifindex_rcu(netdev) != own_vrf))
			ifindex = netdev->ifindex;
	}
	rcu_read_unlock();
	if (!ifindex)
		return KCMA_REASON_NONE;

	*facts = (struct cma_facts){};
	return cma_diagnose_netdev(cma_id_net(id), ifindex, facts) ?: KCMA_REASON_OTHER_VRF;
}

/* Why an address that ib_core does not find is not there. Never KCMA_REASON_NONE. */
enum kcma_reason cma_diagnose_not_local(struct net *net, const union cma_addr *addr)
{
	if (addr->sa.sa_family != AF_INET6)
		return KCMA_REASON_ADDRESS_NOT_LOCAL;
	if (ipv6_addr_v4mapped(&addr->in6.sin6_addr))
		return KCMA_REASON_ADDRESS_MAPPED;
	if (ipv6_chk_addr_and_flags(net, &addr->in6.sin6_addr, NULL, true, 0, 0))
		return KCMA_REASON_ADDRESS_TENTATIVE;
	return KCMA_REASON_ADDRESS_NOT_LOCAL;
}

static bool cma_gid_table_is_full(const struct cma_dev_port *port)
{
	struct ib_device *device = port->dev->ib;
	union ib_gid gid;
	int i;

	/* The first entries are kept for the port's own GIDs, one of each type. */
	for (i = device->port_data[port->num].immutable.gid_tbl_len - 1; i >= IB_GID_TYPE_SIZE; i--)
		if (rdma_query_gid(device, port->num, i, &gid))
			return false;
	return port->transport->gids_are_ip_addresses;
}

/* Why no port has a GID for the id's netdev. Never KCMA_REASON_NONE. */
enum kcma_reason cma_diagnose_no_gid(struct cma_id *id, struct cma_facts *facts)
{
	struct net *net = cma_id_net(id);
	struct net_device *netdev = dev_get_by_index(net, cma_dev_addr(id)->bound_dev_if);
	struct cma_dev_port *port;
	enum kcma_reason reason;

	/* An AF_IB address names its GID. */
	if (!netdev) {
		facts->transport = KCMA_TRANSPORT_INFINIBAND;
		return cma_addr_is_ib(cma_src(id)) ? KCMA_REASON_NO_GID : KCMA_REASON_SOURCE_GONE;
	}

	port = cma_port_under(net, netdev);
	reason = cma_diagnose_link(netdev, port, facts);
	dev_put(netdev);
	if (!port)
		return cma_diagnose_subnet(id, facts) ?: KCMA_REASON_NO_RDMA_DEVICE;

	if (!rdma_dev_access_netns(port->dev->ib, net))
		reason = KCMA_REASON_DEVICE_HIDDEN;
	else if (!cma_dev_is_of_allowed_type(port->dev, id))
		reason = KCMA_REASON_NOT_SUPPORTED;
	else if (!reason && cma_gid_table_is_full(port))
		reason = KCMA_REASON_GID_TABLE_FULL;
	cma_dev_put(port->dev);
	return reason ?: KCMA_REASON_NO_GID;
}

/* Whether the id's own IP address, or the GID that it had for it, has been removed. */
bool cma_source_is_gone(struct cma_id *id)
{
	const struct ib_gid_attr *gid = cma_dev_addr(id)->sgid_attr;
	const union cma_addr *src = cma_src(id);
	struct net *net = cma_id_net(id);
	struct net_device *netdev;
	bool gone;

	if (cma_addr_is_ib(src) || cma_addr_is_wildcard(src))
		return false;

	rcu_read_lock();
	netdev = dev_get_by_index_rcu(net, cma_dev_addr(id)->bound_dev_if);
	if (src->sa.sa_family == AF_INET)
		gone = inet_addr_type_dev_table(net, netdev, src->in.sin_addr.s_addr) != RTN_LOCAL;
	else
		gone = !ipv6_chk_addr(net, &src->in6.sin6_addr, NULL, 0);
	if (gid && cma_transport(id)->gids_are_ip_addresses)
		gone |= IS_ERR(rdma_read_gid_attr_ndev_rcu(gid));
	rcu_read_unlock();
	return gone;
}

/* Every message of ib_cm leaves through QP1, which soft-RoCE stops after one failed send. */
static bool cma_qp1_is_broken(struct cma_dev_port *port)
{
	unsigned long checked = READ_ONCE(port->qp1_checked);
	struct ib_qp_init_attr init_attr;
	struct ib_qp_attr attr;

	if (port->mad_agent &&
	    (!checked || !time_in_range(jiffies, checked, checked + CMA_QP1_CHECK_PERIOD))) {
		WRITE_ONCE(port->qp1_broken,
			   !ib_query_qp(port->mad_agent->qp, &attr, IB_QP_STATE, &init_attr) &&
			   attr.qp_state == IB_QPS_ERR);
		WRITE_ONCE(port->qp1_checked, jiffies);
	}
	return READ_ONCE(port->qp1_broken);
}

/* What keeps an attached id from sending, or else @otherwise. Its record has the facts. */
enum kcma_reason cma_diagnose_own_end(struct cma_id *id, enum kcma_reason otherwise)
{
	struct rdma_dev_addr *dev_addr = cma_dev_addr(id);
	struct cma_facts unused;
	enum kcma_reason reason;

	lockdep_assert_held(&id->op_mutex);
	if (!id->dev_port)
		return otherwise;

	reason = cma_diagnose_port(id->dev_port, ib_addr_get_pkey(dev_addr), &unused);
	/* Native InfiniBand needs IPoIB only to find the peer. */
	if (!reason && cma_transport(id)->kind != KCMA_TRANSPORT_INFINIBAND) {
		reason = cma_diagnose_netdev(cma_id_net(id), dev_addr->bound_dev_if, &unused);
		if (!reason && cma_source_is_gone(id))
			reason = KCMA_REASON_SOURCE_GONE;
	}
	if (!reason && cma_qp1_is_broken(id->dev_port))
		reason = KCMA_REASON_SEND_FAILED;
	return reason ?: otherwise;
}

/* Why an id's IPoIB interface has not joined its broadcast group. Never KCMA_REASON_NONE. */
enum kcma_reason cma_diagnose_no_broadcast(struct cma_id *id)
{
	struct cma_facts unused;

	return cma_diagnose_own_end(id, KCMA_REASON_NONE) ?:
	       cma_diagnose_netdev(cma_id_net(id), cma_dev_addr(id)->bound_dev_if, &unused) ?:
	       KCMA_REASON_NO_BROADCAST_GROUP;
}
