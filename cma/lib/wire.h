/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _CMA_WIRE_H
#define _CMA_WIRE_H

#include <rdma/rdma_cm.h>

#include "lib/sockaddr.h"

/* Leads the private data of a REQ or SIDR_REQ: IBTA annex A11. */
struct cma_ip_header {
	u8 version;
	u8 ip_version;		/* in the high nibble */
	__be16 port;
	struct in6_addr src_addr;
	struct in6_addr dst_addr;
};

__be64 cma_wire_service_id(enum rdma_ucm_port_space ps, const union cma_addr *addr);
u8 cma_wire_header_size(enum rdma_ucm_port_space ps, const union cma_addr *src);
int cma_wire_build_request(u8 *out, u8 room, enum rdma_ucm_port_space ps,
			   const union cma_addr *src, const union cma_addr *dst,
			   const void *data, u8 len);
int cma_wire_parse_request(const void *in, __be64 service_id, union cma_addr *local,
			   union cma_addr *remote);
bool cma_wire_reply_is_valid(enum rdma_ucm_port_space ps, const void *in);

u32 cma_wire_flow_label(const union cma_addr *src, const union cma_addr *dst);

#endif /* _CMA_WIRE_H */
