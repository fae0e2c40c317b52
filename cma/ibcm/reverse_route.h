/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _CMA_REVERSE_ROUTE_H
#define _CMA_REVERSE_ROUTE_H

#include <linux/netdevice.h>

#include "lib/sockaddr.h"

bool cma_reverse_route_ok(struct net_device *netdev, const union cma_addr *local,
			  const union cma_addr *remote);

#endif /* _CMA_REVERSE_ROUTE_H */
