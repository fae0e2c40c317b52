// SPDX-License-Identifier: GPL-2.0
/* Binding: addresses, port spaces, conflicts and the options that change them. */
#include <sched.h>
#include "abi.h"

#define PORT 7471

enum { REUSE = 1, AFONLY = 2, BOTH_FAMILIES = 4 };

static struct end with_options(int fd, int options)
{
	struct end end = created(fd, RDMA_PS_TCP);

	if (options & REUSE)
		OK(set_int(&end, RDMA_OPTION_ID_REUSEADDR, 1));
	if (options & (AFONLY | BOTH_FAMILIES))
		OK(set_int(&end, RDMA_OPTION_ID_AFONLY, options & AFONLY));
	return end;
}

static int try_bind(int fd, enum rdma_port_space ps, const struct sockaddr *addr)
{
	return kcma_bind(fd, created(fd, ps).id, addr);
}

static void enter_new_namespace(void)
{
	OK(SYS(unshare(CLONE_NEWNET)));
}

TEST(port_conflicts)
{
	const struct {
		const char *first, *second;
		int first_options, second_options, error;
	} rows[] = {
		{ local4(), local4(), 0, 0, EADDRINUSE },
		{ local6(), local6(), 0, 0, EADDRINUSE },
		{ local4(), SECOND4, 0, 0, 0 },
		{ local4(), local6(), 0, 0, 0 },
		{ local4(), "0.0.0.0", 0, 0, EADDRNOTAVAIL },
		{ "0.0.0.0", local4(), 0, 0, EADDRNOTAVAIL },
		{ "0.0.0.0", "0.0.0.0", 0, 0, EADDRNOTAVAIL },
		{ "127.0.0.1", local4(), 0, 0, EADDRNOTAVAIL },
		{ "127.0.0.1", "127.0.0.2", 0, 0, EADDRNOTAVAIL },
		{ "::1", local6(), 0, 0, EADDRNOTAVAIL },
		{ "::", local4(), 0, 0, EADDRNOTAVAIL },
		{ "::", "0.0.0.0", AFONLY, 0, 0 },
		{ "::", "0.0.0.0", AFONLY, BOTH_FAMILIES, EADDRNOTAVAIL },
		{ "::", "::", AFONLY, AFONLY, EADDRNOTAVAIL },
		{ local4(), local4(), REUSE, REUSE, 0 },
		{ "0.0.0.0", local4(), REUSE, REUSE, 0 },
		{ local4(), local4(), REUSE, 0, EADDRINUSE },
		{ local4(), local4(), 0, REUSE, EADDRINUSE },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		int fd = channel();
		struct end first = with_options(fd, rows[i].first_options);
		struct end second = with_options(fd, rows[i].second_options);

		context("row %zu: %s then %s", i, rows[i].first, rows[i].second);
		OK(kcma_bind(fd, first.id, ADDR(rows[i].first, PORT)));
		EXPECT_ERR(kcma_bind(fd, second.id, ADDR(rows[i].second, PORT)), rows[i].error);
		if (rows[i].error) {
			EXPECT_EQ(query_addr(&second).node_guid, 0);
			destroy(&first);
			OK(kcma_bind(fd, second.id, ADDR(rows[i].second, PORT)));
		}
		close(fd);
	}
}

TEST(port_spaces_are_apart_from_each_other_and_from_sockets)
{
	int fd = channel(), sock = socket(AF_INET, SOCK_STREAM, 0);

	OK(SYS(bind(sock, ADDR(local4(), PORT), sizeof(struct sockaddr_in))));
	OK(try_bind(fd, RDMA_PS_TCP, ADDR(local4(), PORT)));
	OK(try_bind(fd, RDMA_PS_UDP, ADDR(local4(), PORT)));
	OK(try_bind(fd, RDMA_PS_IB, ADDR(local4(), PORT)));
	OK(try_bind(fd, RDMA_PS_IPOIB, ADDR("0.0.0.0", PORT)));
}

TEST(ports_belong_to_a_network_namespace)
{
	int fd = channel();

	bound(fd, RDMA_PS_TCP, ADDR("0.0.0.0", PORT));
	enter_new_namespace();
	OK(try_bind(fd, RDMA_PS_TCP, ADDR("0.0.0.0", PORT)));
	EXPECT_ERR(try_bind(fd, RDMA_PS_TCP, ADDR("0.0.0.0", PORT)), EADDRNOTAVAIL);
}

TEST(bind_refuses_addresses_it_cannot_use)
{
	struct end end = created(channel(), RDMA_PS_TCP);

	EXPECT_ERR(kcma_bind(end.fd, end.id, ADDR(SILENT4, 0)), EADDRNOTAVAIL);
	EXPECT_ERR(kcma_bind(end.fd, end.id, ADDR("2001:db8::99", 0)), EADDRNOTAVAIL);
	EXPECT_ERR(try_bind(end.fd, RDMA_PS_TCP, ADDR(PLAIN4, 0)), ENODEV);
	EXPECT_ERR(kcma_bind(end.fd, end.id, ADDR("fe80::1", 0)), EINVAL);
	EXPECT_ERR(try_bind(end.fd, RDMA_PS_IPOIB, ADDR(local4(), 0)), EINVAL);
	OK(kcma_bind_ip(end.fd, end.id, ADDR(local4(), 0)));
	EXPECT_ERR(kcma_bind(end.fd, end.id, ADDR(local4(), 0)), EINVAL);
}

TEST(a_failed_bind_does_not_pin_the_id_to_a_netdev)
{
	struct end end = created(channel(), RDMA_PS_TCP);

	EXPECT_ERR(kcma_bind(end.fd, end.id, ADDR(PLAIN4, 0)), ENODEV);
	EXPECT_ERR(kcma_bind(end.fd, end.id, ADDR(local4(), 0)), OURS_OR_STOCK(0, ENODEV));
}

TEST(a_second_bind_changes_nothing)
{
	struct end end = bound(channel(), RDMA_PS_TCP, ADDR(local4(), 0));
	struct ucma_abi_query_addr_resp before = query_addr(&end), after;

	EXPECT_ERR(kcma_bind(end.fd, end.id, ADDR("::", 7)), EINVAL);
	after = query_addr(&end);
	EXPECT(!memcmp(&before, &after, sizeof(before)));
}

TEST(only_a_specific_address_gives_a_device)
{
	static const char *const wildcards[] = { "0.0.0.0", "127.0.0.1", "::", "::1" };
	struct end end = bound(channel(), RDMA_PS_TCP, ADDR(local6(), PORT));
	struct ucma_abi_query_addr_resp reply = query_addr(&end);

	EXPECT(reply.node_guid);
	EXPECT_EQ(reply.port_num, 1);
	EXPECT(address_is(&reply.src_addr, local6()));
	EXPECT_EQ(port_of(&reply.src_addr), PORT);
	EXPECT_EQ(reply.src_size, sizeof(struct sockaddr_in6));
	EXPECT(address_is(&reply.dst_addr, "::"));
	for (size_t i = 0; i < ARRAY_SIZE(wildcards); i++) {
		end = listening(end.fd, RDMA_PS_TCP, ADDR(wildcards[i], 0), 0);
		reply = query_addr(&end);
		EXPECT_EQ(reply.node_guid, 0);
		EXPECT(address_is(&reply.src_addr, wildcards[i]));
	}
}

TEST(ports_below_1024_need_the_capability)
{
	int fd;

	enter_new_namespace();
	write_file("/proc/sys/net/ipv4/ip_unprivileged_port_start", "0");
	OK(try_bind(channel(), RDMA_PS_TCP, ADDR("0.0.0.0", 1022)));
	OK(SYS(setuid(65534)));
	fd = channel();
	EXPECT_ERR(try_bind(fd, RDMA_PS_TCP, ADDR("0.0.0.0", 1023)), EACCES);
	OK(try_bind(fd, RDMA_PS_TCP, ADDR("0.0.0.0", 1024)));
}

TEST(afonly_follows_bindv6only)
{
	int fd = channel();

	enter_new_namespace();
	write_file("/proc/sys/net/ipv6/bindv6only", "1");
	OK(try_bind(fd, RDMA_PS_TCP, ADDR("::", PORT)));
	OK(try_bind(fd, RDMA_PS_TCP, ADDR("0.0.0.0", PORT)));
}

TEST(ephemeral_ports_fill_the_local_range)
{
	int fd = channel(), seen = 0;

	enter_new_namespace();
	write_file("/proc/sys/net/ipv4/ip_local_port_range", "7000 7007");
	for (int i = 0; i < 8; i++) {
		struct end end = bound(fd, RDMA_PS_TCP, ADDR("0.0.0.0", 0));
		unsigned int index = local_port(&end) - 7000;

		EXPECT(index < 8);
		seen |= 1 << index;
	}
	EXPECT_EQ(seen, 0xff);
	EXPECT_ERR(try_bind(fd, RDMA_PS_TCP, ADDR("0.0.0.0", 0)), EADDRNOTAVAIL);
}

TEST(the_last_ephemeral_port_is_not_given_again)
{
	int fd = channel(), last = 0;

	enter_new_namespace();
	write_file("/proc/sys/net/ipv4/ip_local_port_range", "7010 7011");
	for (int i = 0; i < 20; i++) {
		struct end end = bound(fd, RDMA_PS_TCP, ADDR("0.0.0.0", 0));

		EXPECT(local_port(&end) != last);
		last = local_port(&end);
		destroy(&end);
	}
}

TEST(ephemeral_ports_are_shared_between_destinations)
{
	int fd = channel();

	set_for_this_case("/proc/sys/net/ipv4/ip_local_port_range", "7020 7023");
	for (int i = 0; i < 12; i++) {
		struct end end = resolved(fd, RDMA_PS_TCP, ADDR(local4(), 100 + i));

		EXPECT(local_port(&end) >= 7020 && local_port(&end) <= 7023);
	}
}

TEST(listening_ends_address_reuse)
{
	int fd = channel();
	struct end first = with_options(fd, REUSE), second = with_options(fd, REUSE);

	OK(kcma_bind(fd, first.id, ADDR(local4(), PORT)));
	OK(kcma_bind(fd, second.id, ADDR(local4(), PORT)));
	EXPECT_ERR(kcma_listen(fd, first.id, 0), EADDRINUSE);
	destroy(&second);
	OK(kcma_listen(fd, first.id, 0));
	EXPECT_ERR(kcma_bind(fd, with_options(fd, REUSE).id, ADDR(local4(), PORT)), EADDRINUSE);
}

TEST(listen_binds_an_idle_id)
{
	struct end end = created(channel(), RDMA_PS_TCP);
	struct ucma_abi_query_addr_resp reply;

	OK(kcma_listen(end.fd, end.id, 0));
	reply = query_addr(&end);
	EXPECT(address_is(&reply.src_addr, "0.0.0.0"));
	EXPECT(port_of(&reply.src_addr));
}

TEST(children_hold_no_port_and_outlive_the_listener)
{
	struct pair pair = connected_pair(local4());
	uint16_t port = local_port(&pair.listener);

	destroy(&pair.listener);
	OK(try_bind(channel(), RDMA_PS_TCP, ADDR(local4(), port)));
	OK(kcma_disconnect(pair.server.fd, pair.server.id));
	EXPECT_EVENT(pair.client.fd, DISCONNECTED, 0);
}

TEST(af_ib_service_id_chooses_the_port_space)
{
	union address tcp = ib_address("::", RDMA_PS_TCP, PORT), probe = tcp;
	union address udp = ib_address("::", RDMA_PS_UDP, PORT);
	union address unknown = ib_address("::", 0x999, PORT);
	struct ucma_abi_query_addr_resp reply;
	int fd = channel();
	struct end end;

	/* librdmacm's probe at start-up */
	probe.ib.sib_sid_mask = htobe64(~0xffffULL);
	end = bound(fd, RDMA_PS_IB, &probe.sa);
	reply = query_addr(&end);
	memcpy(&probe, &reply.src_addr, sizeof(probe));
	EXPECT_EQ(reply.src_size, sizeof(probe.ib));
	EXPECT_EQ(be64toh(probe.ib.sib_sid) >> 16, RDMA_PS_TCP);
	EXPECT(port_of(&probe) && port_of(&probe) != PORT);
	EXPECT_EQ(probe.ib.sib_sid_mask, UINT64_MAX);

	OK(try_bind(fd, RDMA_PS_IB, &tcp.sa));
	EXPECT_ERR(try_bind(fd, RDMA_PS_TCP, ADDR(local4(), PORT)), EADDRNOTAVAIL);
	EXPECT_ERR(try_bind(fd, RDMA_PS_TCP, &udp.sa), EPROTONOSUPPORT);
	EXPECT_ERR(try_bind(fd, RDMA_PS_IB, &unknown.sa), EPROTONOSUPPORT);
	OK(try_bind(fd, RDMA_PS_UDP, &udp.sa));
}
