// SPDX-License-Identifier: GPL-2.0
/* Questions about an address, answered alike for IPv4, IPv6 and AF_IB. */
#include <kcma/compat.h>
#include <net/ipv6.h>
#include <rdma/ib_addr.h>

#include "lib/sockaddr.h"

/* Reads no more of @from than its family is long. */
int cma_addr_import(union cma_addr *to, const struct sockaddr *from)
{
	size_t size = rdma_addr_size(from);

	if (!size || size > sizeof(*to))
		return -EAFNOSUPPORT;
	*to = (union cma_addr){ .ib = {} };
	memcpy(to, from, size);
	return 0;
}
EXPORT_SYMBOL_IF_KUNIT(cma_addr_import);

bool cma_addr_is_zero(const union cma_addr *addr)
{
	switch (addr->sa.sa_family) {
	case AF_INET:
		return ipv4_is_zeronet(addr->in.sin_addr.s_addr);
	case AF_INET6:
		return ipv6_addr_any(&addr->in6.sin6_addr);
	case AF_IB:
		return ib_addr_any(&addr->ib.sib_addr);
	}
	return false;
}
EXPORT_SYMBOL_IF_KUNIT(cma_addr_is_zero);

static bool cma_addr_is_loopback(const union cma_addr *addr)
{
	switch (addr->sa.sa_family) {
	case AF_INET:
		return ipv4_is_loopback(addr->in.sin_addr.s_addr);
	case AF_INET6:
		return ipv6_addr_loopback(&addr->in6.sin6_addr);
	case AF_IB:
		return ib_addr_loopback(&addr->ib.sib_addr);
	}
	return false;
}

/* Loopback counts: no RDMA device owns it, so it too means "any device". */
bool cma_addr_is_wildcard(const union cma_addr *addr)
{
	return cma_addr_is_zero(addr) || cma_addr_is_loopback(addr);
}
EXPORT_SYMBOL_IF_KUNIT(cma_addr_is_wildcard);

bool cma_addr_is_link_local(const union cma_addr *addr)
{
	return addr->sa.sa_family == AF_INET6 &&
	       (ipv6_addr_type(&addr->in6.sin6_addr) & IPV6_ADDR_LINKLOCAL);
}
EXPORT_SYMBOL_IF_KUNIT(cma_addr_is_link_local);

/* Ports are not compared. */
bool cma_addr_equal(const union cma_addr *a, const union cma_addr *b)
{
	if (a->sa.sa_family != b->sa.sa_family)
		return false;

	switch (a->sa.sa_family) {
	case AF_INET:
		return a->in.sin_addr.s_addr == b->in.sin_addr.s_addr;
	case AF_INET6:
		return ipv6_addr_equal(&a->in6.sin6_addr, &b->in6.sin6_addr) &&
		       (a->in6.sin6_scope_id == b->in6.sin6_scope_id || !cma_addr_is_link_local(a));
	}
	return !ib_addr_cmp(&a->ib.sib_addr, &b->ib.sib_addr);
}
EXPORT_SYMBOL_IF_KUNIT(cma_addr_equal);

u16 cma_addr_port(const union cma_addr *addr)
{
	switch (addr->sa.sa_family) {
	case AF_INET:
		return ntohs(addr->in.sin_port);
	case AF_INET6:
		return ntohs(addr->in6.sin6_port);
	case AF_IB:
		return be64_to_cpu(addr->ib.sib_sid & addr->ib.sib_sid_mask) & U16_MAX;
	}
	return 0;
}
EXPORT_SYMBOL_IF_KUNIT(cma_addr_port);

void cma_addr_set_port(union cma_addr *addr, u16 port)
{
	u64 prefix;

	switch (addr->sa.sa_family) {
	case AF_INET:
		addr->in.sin_port = htons(port);
		break;
	case AF_INET6:
		addr->in6.sin6_port = htons(port);
		break;
	case AF_IB:
		prefix = be64_to_cpu(addr->ib.sib_sid & addr->ib.sib_sid_mask) & ~(u64)U16_MAX;
		addr->ib.sib_sid = cpu_to_be64(prefix | port);
		addr->ib.sib_sid_mask = cpu_to_be64(U64_MAX);
		break;
	}
}
EXPORT_SYMBOL_IF_KUNIT(cma_addr_set_port);

void cma_addr_set_loopback(union cma_addr *addr)
{
	switch (addr->sa.sa_family) {
	case AF_INET:
		addr->in.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
		break;
	case AF_INET6:
		ipv6_addr_set(&addr->in6.sin6_addr, 0, 0, 0, htonl(1));
		break;
	case AF_IB:
		ib_addr_set(&addr->ib.sib_addr, 0, 0, 0, htonl(1));
		break;
	}
}
EXPORT_SYMBOL_IF_KUNIT(cma_addr_set_loopback);

/* Turns ::ffff:192.0.2.1 into 192.0.2.1, and leaves any other address alone. */
void cma_addr_unmap(union cma_addr *addr)
{
	union cma_addr plain = { .ib = {} };

	if (addr->sa.sa_family != AF_INET6 || !ipv6_addr_v4mapped(&addr->in6.sin6_addr))
		return;
	plain.in.sin_family = AF_INET;
	plain.in.sin_port = addr->in6.sin6_port;
	plain.in.sin_addr.s_addr = addr->in6.sin6_addr.s6_addr32[3];
	*addr = plain;
}

/* An IP address as 16 bytes of a hash key. Any other family gives zeros. */
void cma_addr_to_key(const union cma_addr *addr, struct in6_addr *key)
{
	if (addr->sa.sa_family == AF_INET)
		ipv6_addr_set_v4mapped(addr->in.sin_addr.s_addr, key);
	else if (addr->sa.sa_family == AF_INET6)
		*key = addr->in6.sin6_addr;
	else
		*key = (struct in6_addr){};
}
