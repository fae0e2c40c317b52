/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _CMA_REVERSE_ROUTE_H
#define _CMA_REVERSE_ROUTE_H

#include <linux/netdevice.h>
#include <uapi/kcma.h>

#include "lib/sockaddr.h"

enum kcma_reason cma_reverse_route_check(struct net_device *netdev, const union cma_addr *local,
					 const union cma_addr *remote);

#endif /* _CMA_REVERSE_ROUTE_H */
