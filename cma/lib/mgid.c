// SPDX-License-Identifier: GPL-2.0
/* From the address of a multicast group to its GID. */
#include <kcma/compat.h>
#include <net/if_inet6.h>
#include <net/ip.h>

#include "lib/mgid.h"

/* An MGID that the SA assigned, spelt as an IPv6 address: ff1x:a01b::/32. */
static bool cma_mgid_is_from_sa(const union cma_addr *group)
{
	return group->sa.sa_family == AF_INET6 &&
	       (ntohl(group->in6.sin6_addr.s6_addr32[0]) & 0xfff0ffff) == 0xff10a01b;
}

/* @broadcast is the IPoIB broadcast address, which lends its scope and P_Key. */
void cma_mgid_for_ib(enum rdma_ucm_port_space ps, const union cma_addr *group,
		      const u8 *broadcast, union ib_gid *mgid)
{
	char hw_addr[MAX_ADDR_LEN];

	if (cma_addr_is_wildcard(group)) {
		*mgid = (union ib_gid){};
	} else if (cma_addr_is_ib(group)) {
		memcpy(mgid, &group->ib.sib_addr, sizeof(*mgid));
	} else if (cma_mgid_is_from_sa(group)) {
		memcpy(mgid, &group->in6.sin6_addr, sizeof(*mgid));
	} else {
		if (group->sa.sa_family == AF_INET6)
			ipv6_ib_mc_map(&group->in6.sin6_addr, broadcast, hw_addr);
		else
			ip_ib_mc_map(group->in.sin_addr.s_addr, broadcast, hw_addr);
		memcpy(mgid, hw_addr + 4, sizeof(*mgid));
		/* A signature of its own keeps the UDP space off IPoIB's groups. */
		if (ps == RDMA_PS_UDP)
			mgid->raw[3] = 0x01;
	}
}
EXPORT_SYMBOL_IF_KUNIT(cma_mgid_for_ib);

void cma_mgid_for_roce(enum ib_gid_type type, const union cma_addr *group, union ib_gid *mgid)
{
	struct in6_addr ip;

	if (cma_addr_is_wildcard(group)) {
		*mgid = (union ib_gid){};
	} else if (cma_addr_is_ib(group)) {
		memcpy(mgid, &group->ib.sib_addr, sizeof(*mgid));
	} else {
		cma_addr_to_key(group, &ip);
		if (group->sa.sa_family == AF_INET && type != IB_GID_TYPE_ROCE_UDP_ENCAP)
			ip.s6_addr16[0] = htons(0xff0e);
		memcpy(mgid, &ip, sizeof(*mgid));
	}
}
EXPORT_SYMBOL_IF_KUNIT(cma_mgid_for_roce);
