/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _CMA_FACTS_H
#define _CMA_FACTS_H

#include <linux/netdevice.h>
#include <rdma/ib_verbs.h>
#include <uapi/kcma.h>

#include "lib/sockaddr.h"

/*
 * What the kernel knew of a failure, beyond its reason. Zero means that a fact
 * does not apply, or that the id itself has it.
 */
struct cma_facts {
	char netdev[IFNAMSIZ];
	char dev[IB_DEVICE_NAME_MAX];	/* for an id that has no device */
	u32 port_num;
	enum kcma_transport transport;
	union cma_addr next_hop;	/* the address that the link layer was asked for */
	union cma_addr group;
	union ib_gid peer_gid;
	u32 peer_lid;
	u16 pkey;
	u16 sa_status;
	u32 mtu;			/* of the path, in bytes */
	u32 port_mtu;
	enum kcma_reason peer_reason;	/* the peer's word, and no more */

	/* The id that holds a port. */
	u64 holder;
	bool holder_kernel;
	kuid_t holder_uid;
	char holder_owner[32];
};

#endif /* _CMA_FACTS_H */
