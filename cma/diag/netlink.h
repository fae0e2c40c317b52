/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _CMA_NETLINK_H
#define _CMA_NETLINK_H

int cma_netlink_init(void);
void cma_netlink_exit(void);

#endif /* _CMA_NETLINK_H */
