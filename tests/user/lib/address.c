// SPDX-License-Identifier: GPL-2.0
/* Socket addresses from text. */
#include <arpa/inet.h>
#include <endian.h>
#include <netdb.h>
#include "harness.h"

union address parse_address(const char *text, uint16_t port)
{
	struct addrinfo hints = { .ai_flags = AI_NUMERICHOST, .ai_socktype = SOCK_STREAM }, *found;
	union address addr = { .storage = {} };

	if (getaddrinfo(text, NULL, &hints, &found))
		FAIL("'%s' is not an address", text);
	memcpy(&addr, found->ai_addr, found->ai_addrlen);
	freeaddrinfo(found);
	addr.in.sin_port = htons(port);	/* sin6_port is at the same offset */
	return addr;
}

union address ib_address(const char *gid, enum rdma_port_space ps, uint16_t port)
{
	union address addr = { .storage = {} };

	addr.ib.sib_family = AF_IB;
	addr.ib.sib_pkey = 0xffff;
	addr.ib.sib_sid = htobe64((uint64_t)ps << 16 | port);
	addr.ib.sib_sid_mask = UINT64_MAX;
	EXPECT_EQ(inet_pton(AF_INET6, gid, &addr.ib.sib_addr), 1);
	return addr;
}

uint16_t port_of(const void *sockaddr)
{
	const union address *addr = sockaddr;

	return addr->sa.sa_family == AF_IB ? be64toh(addr->ib.sib_sid) : ntohs(addr->in.sin_port);
}

bool address_is(const void *sockaddr, const char *text)
{
	union address want = parse_address(text, 0);
	const union address *addr = sockaddr;

	if (addr->sa.sa_family != want.sa.sa_family)
		return false;
	if (addr->sa.sa_family == AF_INET)
		return addr->in.sin_addr.s_addr == want.in.sin_addr.s_addr;
	return IN6_ARE_ADDR_EQUAL(&addr->in6.sin6_addr, &want.in6.sin6_addr);
}

const char *local4(void)
{
	return getenv("ADDR4") ?: "192.0.2.1";
}

const char *local6(void)
{
	return getenv("ADDR6") ?: "2001:db8::1";
}
