// SPDX-License-Identifier: GPL-2.0
/* RoCE multicast: the record is made up here, and v2 tells the switches by IGMP. */
#include <linux/igmp.h>
#include <linux/rtnetlink.h>

#include "common/qkey.h"
#include "lib/mgid.h"
#include "transport/roce.h"

/* By index, not by reference: a membership must not keep its netdev from going. */
static int cma_roce_igmp(struct cma_group *group, int ifindex, bool join)
{
	__be32 addr = group->addr.in.sin_addr.s_addr;
	struct in_device *in_dev = NULL;
	struct net_device *netdev;

	rtnl_lock();
	netdev = __dev_get_by_index(cma_id_net(group->id), ifindex);
	if (netdev)
		in_dev = __in_dev_get_rtnl(netdev);
	if (in_dev && join)
		ip_mc_inc_group(in_dev, addr);
	else if (in_dev)
		ip_mc_dec_group(in_dev, addr);
	rtnl_unlock();
	return in_dev ? 0 : -ENODEV;
}

static int cma_roce_join_v2(struct cma_id *id, struct cma_group *group)
{
	int ifindex = cma_dev_addr(id)->bound_dev_if;

	if (group->addr.sa.sa_family != AF_INET)
		return cma_blame(id, KCMA_REASON_NOT_SUPPORTED, -ENOTSUPP);
	if (group->join_state == BIT(SENDONLY_FULLMEMBER_JOIN))
		return 0;
	if (cma_roce_igmp(group, ifindex, true))
		return cma_roce_blame_netdev(id);
	group->igmp_ifindex = ifindex;
	return 0;
}

int cma_roce_join(struct cma_id *id, struct cma_group *group)
{
	struct ib_sa_mcmember_rec rec = {
		.pkey		= cpu_to_be16(IB_DEFAULT_PKEY_FULL),
		.rate		= IB_RATE_PORT_CURRENT,
		.hop_limit	= 1,
	};
	struct net_device *netdev;
	int err;

	if (cma_addr_is_zero(&group->addr))
		return cma_blame(id, KCMA_REASON_BAD_ARGUMENT, -EINVAL);

	rcu_read_lock();
	netdev = cma_roce_netdev(id);
	if (netdev)
		rec.mtu = iboe_get_mtu(READ_ONCE(netdev->mtu));
	rcu_read_unlock();
	if (!netdev)
		return cma_roce_blame_netdev(id);
	if (!rec.mtu)
		return cma_blame(id, KCMA_REASON_MTU_TOO_SMALL, -EINVAL);

	err = id->qkey ? 0 : cma_qkey_set_default(id);
	group->gid_type = READ_ONCE(id->dev_port->default_gid_type);
	if (!err && group->gid_type == IB_GID_TYPE_ROCE_UDP_ENCAP) {
		rec.hop_limit = IPV6_DEFAULT_HOPLIMIT;
		err = cma_roce_join_v2(id, group);
	}
	if (err)
		return err;

	rec.qkey = cpu_to_be32(id->qkey);
	cma_mgid_for_roce(group->gid_type, &group->addr, &rec.mgid);
	rdma_ip2gid(&cma_src(id)->sa, &rec.port_gid);
	cma_group_post(group, 0, KCMA_REASON_NONE, &rec);
	return 0;
}

void cma_roce_leave(struct cma_id *id, struct cma_group *group)
{
	if (group->igmp_ifindex)
		cma_roce_igmp(group, group->igmp_ifindex, false);
}

int cma_roce_group_ah_attr(struct cma_id *id, struct cma_group *group,
			   struct ib_sa_mcmember_rec *rec, struct rdma_ah_attr *ah_attr)
{
	int err;

	rcu_read_lock();
	err = ib_init_ah_from_mcmember(id->pub.device, id->pub.port_num, rec, cma_roce_netdev(id),
				       group->gid_type, ah_attr);
	rcu_read_unlock();
	return err;
}
