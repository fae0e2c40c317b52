// SPDX-License-Identifier: GPL-2.0
/* net.rdma_cm.reserve_tcp_ports: iWARP ids keep the host's sockets off their ports. */
#include "network.h"

#define RESERVE "/proc/sys/net/rdma_cm/reserve_tcp_ports"

/* A bound socket, or a negative errno. */
static int tcp_bound(const char *ip, uint16_t port)
{
	union address addr = parse_address(ip, port);
	int fd = OK(SYS(socket(addr.sa.sa_family, SOCK_STREAM, 0)));

	return SYS(bind(fd, &addr.sa, sizeof(addr))) ?: fd;
}

TEST(ports_are_not_reserved_by_default)
{
	bound(channel(), RDMA_PS_TCP, ADDR(local4(), 7100));
	OK(tcp_bound(local4(), 7100));
}

TEST(a_reservation_lasts_as_long_as_the_id, .only = IWARP | OURS)
{
	const char * const addresses[] = { local4(), local6(), "0.0.0.0" };

	set_for_this_case(RESERVE, "1");
	for (size_t i = 0; i < ARRAY_SIZE(addresses); i++) {
		struct end end = created(channel(), RDMA_PS_TCP);
		int holder = OK(tcp_bound(addresses[i], 7101));

		context("%s", addresses[i]);
		EXPECT_ERR(kcma_bind(end.fd, end.id, ADDR(addresses[i], 7101)), EADDRINUSE);
		close(holder);
		OK(kcma_bind(end.fd, end.id, ADDR(addresses[i], 7101)));
		EXPECT_ERR(tcp_bound(addresses[i], 7101), EADDRINUSE);
		OK(kcma_destroy_id(end.fd, end.id, NULL));
		close(OK(tcp_bound(addresses[i], 7101)));
	}
}

TEST(a_reserved_ephemeral_port_is_free_in_both_tables, .only = IWARP | OURS)
{
	struct end end;

	set_for_this_case(RESERVE, "1");
	set_for_this_case("/proc/sys/net/ipv4/ip_local_port_range", "7110 7119");
	for (int port = 7110; port <= 7119; port++)
		if (port != 7113)
			OK(tcp_bound(local4(), port));
	end = bound(channel(), RDMA_PS_TCP, ADDR(local4(), 0));
	EXPECT_EQ(local_port(&end), 7113);
	EXPECT_ERR(tcp_bound(local4(), 7113), EADDRINUSE);
}

TEST(siw_takes_over_a_reservation, .only = IWARP | OURS)
{
	struct end wildcard;
	struct pair pair;

	set_for_this_case(RESERVE, "1");
	pair = connected_pair(local4());
	EXPECT_ERR(tcp_bound(local4(), local_port(&pair.listener)), EADDRINUSE);
	EXPECT_ERR(tcp_bound(local4(), local_port(&pair.client)), EADDRINUSE);
	wildcard = listening(channel(), RDMA_PS_TCP, ADDR("0.0.0.0", 0), 0);
	served(&wildcard, NULL, local4());
}

TEST(only_the_tcp_space_of_iwarp_is_reserved, .only = OURS)
{
	set_for_this_case(RESERVE, "1");
	bound(channel(), ROCE_OR_IWARP(RDMA_PS_TCP, RDMA_PS_UDP), ADDR(local4(), 7120));
	OK(tcp_bound(local4(), 7120));
}
