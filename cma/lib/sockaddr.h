/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _CMA_SOCKADDR_H
#define _CMA_SOCKADDR_H

#include <linux/in.h>
#include <linux/in6.h>
#include <linux/socket.h>
#include <rdma/ib.h>

/* An address of any family that an id can have. */
union cma_addr {
	struct sockaddr sa;
	struct sockaddr_in in;
	struct sockaddr_in6 in6;
	struct sockaddr_ib ib;
};

static inline bool cma_addr_is_ib(const union cma_addr *addr)
{
	return addr->sa.sa_family == AF_IB;
}

int cma_addr_import(union cma_addr *to, const struct sockaddr *from);
bool cma_addr_is_zero(const union cma_addr *addr);
bool cma_addr_is_wildcard(const union cma_addr *addr);
bool cma_addr_is_link_local(const union cma_addr *addr);
bool cma_addr_equal(const union cma_addr *a, const union cma_addr *b);
u16 cma_addr_port(const union cma_addr *addr);
void cma_addr_set_port(union cma_addr *addr, u16 port);
void cma_addr_set_loopback(union cma_addr *addr);
void cma_addr_unmap(union cma_addr *addr);
void cma_addr_to_key(const union cma_addr *addr, struct in6_addr *key);

#endif /* _CMA_SOCKADDR_H */
