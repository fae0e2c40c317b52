// SPDX-License-Identifier: GPL-2.0
/* A request's addresses are only its sender's word: would our reply leave the way it came? */
#include <net/ip6_route.h>
#include <net/ip_fib.h>

#include "ibcm/reverse_route.h"

static bool cma_is_host4(__be32 addr)
{
	return !ipv4_is_zeronet(addr) && !ipv4_is_loopback(addr) && !ipv4_is_lbcast(addr);
}

static bool cma_reverse_route_ok4(struct net_device *netdev, __be32 local, __be32 remote)
{
	struct flowi4 flow = { .flowi4_oif = netdev->ifindex, .saddr = local, .daddr = remote };
	struct fib_result result;

	return cma_is_host4(local) && !ipv4_is_multicast(local) &&
	       cma_is_host4(remote) && !fib_lookup(dev_net(netdev), &flow, &result, 0) &&
	       FIB_RES_DEV(result) == netdev;
}

static bool cma_reverse_route_ok6(struct net_device *netdev, const union cma_addr *local,
				  const union cma_addr *remote)
{
	struct rt6_info *route;
	bool reaches;

	/* With ipv6.disable=1 there are no tables to look in, whatever a peer sends. */
	if (!ipv6_mod_enabled())
		return false;

	route = rt6_lookup(dev_net(netdev), &remote->in6.sin6_addr, &local->in6.sin6_addr,
			   netdev->ifindex, NULL, cma_addr_is_link_local(remote));
	if (!route)
		return false;
	reaches = route->rt6i_idev && route->rt6i_idev->dev == netdev;
	ip6_rt_put(route);
	return reaches;
}

/* Returns why the request must be refused, or KCMA_REASON_NONE. */
enum kcma_reason cma_reverse_route_check(struct net_device *netdev, const union cma_addr *local,
					 const union cma_addr *remote)
{
	bool ok;

	RCU_LOCKDEP_WARN(!rcu_read_lock_held(), "the routing tables need RCU");
	if (!(netdev->flags & IFF_UP))
		return KCMA_REASON_LINK_DOWN;
	if (local->sa.sa_family == AF_INET)
		ok = cma_reverse_route_ok4(netdev, local->in.sin_addr.s_addr,
					   remote->in.sin_addr.s_addr);
	else
		ok = cma_reverse_route_ok6(netdev, local, remote);
	if (ok)
		return KCMA_REASON_NONE;

	/* A client that speaks AF_IB can leave the addresses of an IP header empty. */
	return cma_addr_is_zero(remote) ? KCMA_REASON_BAD_HEADER : KCMA_REASON_REVERSE_ROUTE;
}
