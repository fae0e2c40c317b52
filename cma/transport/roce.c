// SPDX-License-Identifier: GPL-2.0
/* The RoCE transport: a GID is an IP address, and a path is made from the netdev. */
#include <kcma/compat.h>
#include <net/route.h>
#include <rdma/ib_cache.h>

#include "ibcm/gate.h"
#include "ibcm/ibcm.h"
#include "lib/wire.h"
#include "local/watch.h"
#include "transport/roce.h"

/* Only the port's default GID type will do: the administrator chose it. */
static const struct ib_gid_attr *cma_roce_find_gid(const struct cma_dev_port *port,
						   struct cma_id *id, const union cma_addr *src)
{
	struct net_device *netdev = cma_roce_netdev(id);
	const struct ib_gid_attr *attr;
	union ib_gid gid;

	if (!netdev || cma_dev_addr(id)->dev_type == ARPHRD_INFINIBAND ||
	    rdma_ip2gid((struct sockaddr *)src, &gid))
		return NULL;

	attr = rdma_find_gid_by_port(port->dev->ib, &gid, READ_ONCE(port->default_gid_type),
				     port->num, netdev);
	return IS_ERR(attr) ? NULL : attr;
}

/* The GID that received the request names it: a VLAN or a bond, not what is below. */
static struct net_device *cma_roce_request_netdev(const struct cma_dev_port *port,
						  const struct ib_gid_attr *gid_attr, u16 pkey,
						  const union ib_gid *gid,
						  const union cma_addr *local)
{
	struct net_device *netdev;

	if (!gid_attr)
		return NULL;

	rcu_read_lock();
	netdev = rdma_read_gid_attr_ndev_rcu(gid_attr);
	if (IS_ERR(netdev))
		netdev = NULL;
	dev_hold(netdev);
	rcu_read_unlock();
	return netdev;
}

/* The SL becomes the VLAN priority. A bond is judged by its first slave. */
static u8 cma_roce_tos_to_sl(struct net_device *netdev, u8 tos)
{
	struct list_head *iter = &netdev->adj_list.lower;
	u32 priority = rt_tos2priority(tos);
	struct net_device *real;

	if (!is_vlan_dev(netdev))
		netdev = netdev_next_lower_dev_rcu(netdev, &iter) ?: netdev;
	real = rdma_vlan_dev_real_dev(netdev) ?: netdev;

	if (real->num_tc)
		return netdev_get_prio_tc_map(real, priority);
	if (!is_vlan_dev(netdev))
		return 0;
	return (vlan_dev_get_egress_qos_mask(netdev, priority) & VLAN_PRIO_MASK) >> VLAN_PRIO_SHIFT;
}

static void cma_roce_address_path(struct cma_id *id, struct sa_path_rec *path)
{
	struct rdma_dev_addr *dev_addr = cma_dev_addr(id);
	bool routed = dev_addr->network == RDMA_NETWORK_IPV4 ||
		      dev_addr->network == RDMA_NETWORK_IPV6;

	path->rec_type = sa_conv_gid_to_pathrec_type(routed ? IB_GID_TYPE_ROCE_UDP_ENCAP :
							      id->gid_type);
	path->roce.route_resolved = true;
	sa_path_set_dmac(path, dev_addr->dst_dev_addr);
}

static int cma_roce_complete_path(struct cma_id *id, struct sa_path_rec *path)
{
	bool has_netdev;

	rcu_read_lock();
	has_netdev = cma_roce_netdev(id);
	rcu_read_unlock();
	if (!has_netdev)
		return cma_roce_blame_netdev(id);

	cma_roce_address_path(id, path);
	return 0;
}

/* Takes no RTNL: a consumer may be reconnecting on behalf of its holder. */
static int cma_roce_resolve_route(struct cma_id *id, unsigned long timeout_ms)
{
	struct sa_path_rec path = {
		.traffic_class	= id->tos.set ? id->tos.value :
						READ_ONCE(id->dev_port->default_tos),
		.hop_limit	= cma_addr_is_ib(cma_dst(id)) ? 1 : cma_dev_addr(id)->hoplimit,
		.reversible	= 1,
		.pkey		= cpu_to_be16(IB_DEFAULT_PKEY_FULL),
		.mtu_selector	= IB_SA_EQ,
		.rate_selector	= IB_SA_EQ,
		.rate		= IB_RATE_PORT_CURRENT,
		.packet_life_time_selector = IB_SA_EQ,
		/* ib_cm derives the ACK timeout as the lifetime plus one. */
		.packet_life_time = id->ack_timeout.value ? id->ack_timeout.value - 1 :
							    KCMA_ROCE_PACKET_LIFETIME,
	};
	struct net_device *netdev;
	int err;

	rcu_read_lock();
	netdev = cma_roce_netdev(id);
	if (netdev) {
		path.mtu = iboe_get_mtu(READ_ONCE(netdev->mtu));
		path.sl = cma_roce_tos_to_sl(netdev, path.traffic_class);
	}
	rcu_read_unlock();
	if (!netdev)
		return cma_roce_blame_netdev(id);
	if (!path.mtu)
		return cma_blame(id, KCMA_REASON_MTU_TOO_SMALL, -EINVAL);

	cma_roce_address_path(id, &path);
	rdma_ip2gid(&cma_src(id)->sa, &path.sgid);
	rdma_ip2gid(&cma_dst(id)->sa, &path.dgid);
	if (rdma_protocol_roce_udp_encap(id->pub.device, id->pub.port_num))
		path.flow_label = cpu_to_be32(cma_wire_flow_label(cma_src(id), cma_dst(id)));

	err = cma_watch_peer(id) ?: cma_id_set_paths(id, &path, NULL);
	if (err)
		cma_unwatch(&id->neigh_watcher);
	else
		cma_pending_set_outcome(id, CMA_IN_ROUTE_RESOLVED, 0);
	return err;
}

static void cma_roce_never_sends(struct ib_mad_agent *agent, struct ib_mad_send_wc *wc)
{
}

/* The agent only leads to QP1, whose state can explain a silence. */
static void cma_roce_port_init(struct cma_dev_port *port)
{
	struct ib_mad_agent *agent = ib_register_mad_agent(port->dev->ib, port->num, IB_QPT_GSI,
							   NULL, 0, cma_roce_never_sends, NULL,
							   NULL, 0);

	port->mad_agent = IS_ERR(agent) ? NULL : agent;
	cma_gate_port_init(port);
}

static void cma_roce_port_exit(struct cma_dev_port *port)
{
	cma_gate_port_exit(port);
	if (port->mad_agent)
		ib_unregister_mad_agent(port->mad_agent);
}

const struct cma_transport cma_roce_transport = {
	.protocol		= &cma_ibcm_protocol,
	.kind			= KCMA_TRANSPORT_ROCE,
	.gids_are_ip_addresses	= true,
	.port_init		= cma_roce_port_init,
	.port_exit		= cma_roce_port_exit,
	.find_gid		= cma_roce_find_gid,
	.request_netdev		= cma_roce_request_netdev,
	.resolve_route		= cma_roce_resolve_route,
	.complete_path		= cma_roce_complete_path,
	.join			= cma_roce_join,
	.leave			= cma_roce_leave,
	.group_ah_attr		= cma_roce_group_ah_attr,
};
