// SPDX-License-Identifier: GPL-2.0
/* The bytes and numbers that InfiniBand and RoCE peers must agree on. */
#include <kcma/compat.h>
#include <kcma/sdp.h>
#include <net/ipv6.h>

#include "lib/wire.h"

static_assert(sizeof(struct cma_ip_header) == 36);
static_assert(sizeof(struct sdp_hello) == 64);

__be64 cma_wire_service_id(enum rdma_ucm_port_space ps, const union cma_addr *addr)
{
	if (cma_addr_is_ib(addr))
		return addr->ib.sib_sid;
	return cpu_to_be64(((u64)ps << 16) + cma_addr_port(addr));
}
EXPORT_SYMBOL_IF_KUNIT(cma_wire_service_id);

/* How much of a request's private data is ours rather than the consumer's. */
u8 cma_wire_header_size(enum rdma_ucm_port_space ps, const union cma_addr *src)
{
	return cma_addr_is_ib(src) || ps == RDMA_PS_SDP ? 0 : sizeof(struct cma_ip_header);
}
EXPORT_SYMBOL_IF_KUNIT(cma_wire_header_size);

static u8 cma_wire_put_addr(struct in6_addr *field, const union cma_addr *addr)
{
	if (addr->sa.sa_family == AF_INET6) {
		*field = addr->in6.sin6_addr;
		return 6 << 4;
	}
	ipv6_addr_set(field, 0, 0, 0, addr->in.sin_addr.s_addr);
	return 4 << 4;
}

static void cma_wire_get_addr(union cma_addr *addr, u8 ip_version, const struct in6_addr *field,
			      u16 port)
{
	*addr = (union cma_addr){ .ib = {} };
	switch (ip_version >> 4) {
	case 4:
		addr->in.sin_family = AF_INET;
		addr->in.sin_addr.s_addr = field->s6_addr32[3];
		break;
	case 6:
		addr->in6.sin6_family = AF_INET6;
		addr->in6.sin6_addr = *field;
		break;
	default:
		addr->ib.sib_family = AF_IB;
		return;
	}
	cma_addr_set_port(addr, port);
}

/**
 * cma_wire_build_request - compose the private data of a REQ or SIDR_REQ
 * @out: where to, aligned to 4 bytes
 * @room: what the message can carry
 * @ps: the id's port space
 * @src: its address
 * @dst: its peer's
 * @data: the consumer's bytes; NULL stands for zeros
 * @len: their number
 *
 * Return: the length, -EMSGSIZE if it exceeds @room, or -EPROTO for a bad hello.
 */
int cma_wire_build_request(u8 *out, u8 room, enum rdma_ucm_port_space ps,
			   const union cma_addr *src, const union cma_addr *dst,
			   const void *data, u8 len)
{
	unsigned int offset = cma_wire_header_size(ps, src);
	struct cma_ip_header *header = (void *)out;
	struct sdp_hello *hello = (void *)out;

	if (offset + len > room)
		return -EMSGSIZE;
	if (data)
		memcpy(out + offset, data, len);
	else
		memset(out + offset, 0, len);

	if (cma_addr_is_ib(src)) {
		/* The listener's host reads this byte as the header's version. */
		out[0] = 0;
	} else if (ps == RDMA_PS_SDP) {
		if (len < sizeof(*hello) || hello->version >> 4 != SDP_MAJOR_VERSION)
			return -EPROTO;
		hello->ip_version &= 0x0f;
		hello->ip_version |= cma_wire_put_addr(&hello->src_addr, src);
		cma_wire_put_addr(&hello->dst_addr, dst);
		hello->port = htons(cma_addr_port(src));
	} else {
		header->version = 0;
		header->ip_version = cma_wire_put_addr(&header->src_addr, src);
		cma_wire_put_addr(&header->dst_addr, dst);
		header->port = htons(cma_addr_port(src));
	}
	return offset + len;
}
EXPORT_SYMBOL_IF_KUNIT(cma_wire_build_request);

/**
 * cma_wire_parse_request - read the addresses from a REQ or SIDR_REQ
 * @in: its private data, which is never shorter than either header
 * @service_id: its service ID
 * @local: set to our address, or to an empty AF_IB one if the request has none
 * @remote: likewise, the requester's
 *
 * Return: 0, or -EINVAL for a version that we do not speak.
 */
int cma_wire_parse_request(const void *in, __be64 service_id, union cma_addr *local,
			   union cma_addr *remote)
{
	u16 port = be64_to_cpu(service_id) & U16_MAX;
	const struct cma_ip_header *header = in;
	const struct sdp_hello *hello = in;

	if (be64_to_cpu(service_id) >> 16 == RDMA_PS_SDP) {
		if (hello->version >> 4 != SDP_MAJOR_VERSION)
			return -EINVAL;
		cma_wire_get_addr(local, hello->ip_version, &hello->dst_addr, port);
		cma_wire_get_addr(remote, hello->ip_version, &hello->src_addr, ntohs(hello->port));
		return cma_addr_is_ib(local) ? -EINVAL : 0;
	}

	if (header->version)
		return -EINVAL;
	cma_wire_get_addr(local, header->ip_version, &header->dst_addr, port);
	cma_wire_get_addr(remote, header->ip_version, &header->src_addr, ntohs(header->port));
	return 0;
}
EXPORT_SYMBOL_IF_KUNIT(cma_wire_parse_request);

bool cma_wire_reply_is_valid(enum rdma_ucm_port_space ps, const void *in)
{
	const struct sdp_hello_ack *ack = in;

	return ps != RDMA_PS_SDP || ack->version >> 4 == SDP_MAJOR_VERSION;
}
EXPORT_SYMBOL_IF_KUNIT(cma_wire_reply_is_valid);

/* RoCE v2 drivers derive the UDP source port, and so the ECMP path, from it. */
u32 cma_wire_flow_label(const union cma_addr *src, const union cma_addr *dst)
{
	u32 label = 0;

	if (src->sa.sa_family == AF_INET6)
		label = ntohl(src->in6.sin6_flowinfo) & IB_GRH_FLOWLABEL_MASK;
	return label ?: (cma_addr_port(src) * 31 + cma_addr_port(dst)) & IB_GRH_FLOWLABEL_MASK;
}
EXPORT_SYMBOL_IF_KUNIT(cma_wire_flow_label);
