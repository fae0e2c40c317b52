/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The Sockets Direct Protocol's port space, for kernel consumers. */
#ifndef _KCMA_SDP_H
#define _KCMA_SDP_H

#include <linux/in6.h>
#include <rdma/rdma_cm.h>

#define RDMA_PS_SDP		((enum rdma_ucm_port_space)0x0001)
#define SDP_MAJOR_VERSION	2

/*
 * The private data of a connect begins with this, and the listener receives it
 * whole. The connection manager fills in the high nibble of @ip_version, @port
 * and the addresses; an IPv4 address takes the last four bytes of its field.
 */
struct sdp_hello {
	u8 base_header[16];
	u8 version;		/* major version in the high nibble */
	u8 ip_version;
	u8 sdp_specific[10];
	__be16 port;
	__be16 reserved;
	struct in6_addr src_addr;
	struct in6_addr dst_addr;
};

/*
 * The private data of an accept begins with this. It arrives in a
 * CONNECT_RESPONSE event, QP or no QP, and rdma_accept(id, NULL) confirms it.
 */
struct sdp_hello_ack {
	u8 base_header[16];
	u8 version;
};

#endif /* _KCMA_SDP_H */
