// SPDX-License-Identifier: GPL-2.0
/* Destinations behind a gateway on IPoIB, whose GID ib_core gets from a local service. */
#include <arpa/inet.h>
#include <linux/netlink.h>
#include <rdma/rdma_netlink.h>
#include "subnet.h"

#define BEYOND4		"198.19.0.1"
#define BEYOND6		"2001:db8:2b::1"
#define BEYOND_GID	"fec0::200:0:0:99"
#define QUESTION	RDMA_NL_GET_TYPE(RDMA_NL_LS, RDMA_NL_LS_OP_IP_RESOLVE)

struct gid_answer {
	struct nlmsghdr header;
	struct nlattr attribute;
	struct in6_addr gid;
};

static struct end behind(const char *ip, const char *gateway)
{
	EXPECT_EQ(shell("ip route replace %s via %s", ip, gateway), 0);
	return near_rc();
}

/* ib_sa's questions, which arrive here too, are left to time out. */
static struct nlmsghdr next_question(int service)
{
	struct nlmsghdr header;

	do {
		OK(SYS(recv(service, &header, sizeof(header), 0)));
	} while (header.nlmsg_type != QUESTION);
	return header;
}

static void answer(int service, struct nlmsghdr question)
{
	struct gid_answer answer = {
		.header = { sizeof(answer), QUESTION, .nlmsg_seq = question.nlmsg_seq },
		.attribute = { sizeof(answer.attribute) + sizeof(answer.gid), LS_NLA_TYPE_DGID },
	};

	inet_pton(AF_INET6, BEYOND_GID, &answer.gid);
	OK(SYS(send(service, &answer, sizeof(answer), 0)));
}

static void resolve_beyond(const char *ip, const char *gateway, const char *source)
{
	struct end client = behind(ip, gateway);
	int service = become_local_service();
	struct ucma_abi_query_addr_resp gids;

	OK(kcma_resolve_addr(client.fd, client.id, NULL, ADDR(ip, PORT), RESOLVE_MS));
	answer(service, next_question(service));
	SAW(client, ADDR_RESOLVED, 0);
	note_id("resolved", &client);

	gids = query_addr(&client);
	EXPECT(address_is(&gids.src_addr, source));
	OK(kcma_query(client.fd, client.id, UCMA_QUERY_GID, &gids, sizeof(gids)));
	EXPECT(gid_is(&((struct sockaddr_ib *)&gids.src_addr)->sib_addr, NEAR_GID));
	EXPECT(gid_is(&((struct sockaddr_ib *)&gids.dst_addr)->sib_addr, BEYOND_GID));
}

COMPARED(router_ipv4)
{
	resolve_beyond(BEYOND4, FAR4, NEAR4);
}

COMPARED(router_ipv6)
{
	resolve_beyond(BEYOND6, FAR6, NEAR6);
}

COMPARED(router_without_a_service)
{
	struct end client = behind(BEYOND4, FAR4);

	EXPECT_ERR(kcma_resolve_addr(client.fd, client.id, NULL, ADDR(BEYOND4, PORT), RESOLVE_MS),
		   EADDRNOTAVAIL);
	EXPECT(!event_within(client.fd, 2 * RESOLVE_MS));
}

COMPARED(router_with_a_silent_service)
{
	struct end client = behind(BEYOND4, FAR4);

	become_local_service();
	OK(kcma_resolve_addr(client.fd, client.id, NULL, ADDR(BEYOND4, PORT), RESOLVE_MS));
	SAW(client, ADDR_ERROR, -ETIMEDOUT);
}

COMPARED(router_answer_after_the_destroy)
{
	struct end client = behind(BEYOND4, FAR4);
	int service = become_local_service();

	OK(kcma_resolve_addr(client.fd, client.id, NULL, ADDR(BEYOND4, PORT), RESOLVE_MS));
	OK(kcma_destroy_id(client.fd, client.id, NULL));
	answer(service, next_question(service));
	EXPECT(!event_within(client.fd, 2 * RESOLVE_MS));
}
