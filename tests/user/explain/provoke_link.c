// SPDX-License-Identifier: GPL-2.0
/* Provokes the reasons that are this host's own network's, on Ethernet. */
#include <signal.h>
#include <time.h>
#include "explain.h"

#define WIRE_MTU "/sys/class/net/w0/mtu"
#define WIRE_GIDS "/sys/class/infiniband/wire/ports/1/gids/"

static struct end routed_on_wire(void)
{
	add_wire();
	return routed(channel(), RDMA_PS_TCP, ADDR(WIRE_PEER4, 7000));
}

/* ib_core drops the GID in the background. */
static void remove_wire_address(void)
{
	ip_for_this_case("address del " WIRE4 "/24 dev w0", NULL);
	AWAIT(shell("grep -qs ffff:0a00:0501 " WIRE_GIDS "?"));
}

PROVOKER(source_gone)
{
	struct end end = routed_on_wire();
	struct ucma_abi_conn_param param = conn_param(&end);
	int error;

	remove_wire_address();
	error = kcma_connect(end.fd, end.id, &param, NULL);
	EXPECT(error < 0);
	return FAILURE(CONNECT, error, end, SAYS("netdev=w0", "Look for " WIRE4 " in"));
}

TEST(a_disconnect_from_a_removed_address_does_not_blame_the_peer)
{
	struct end end;

	add_wire();
	end = connected_pair(WIRE4).client;
	remove_wire_address();
	OK(kcma_disconnect(end.fd, end.id));
	EXPECT_EVENT(end.fd, DISCONNECTED, -ETIMEDOUT);
	EXPECT_EQ(why_of(&end).reason, KCMA_REASON_SOURCE_GONE);
	EXPECT_WHY("source_gone", " disconnect " WIRE4 ":");
}

PROVOKER(link_down)
{
	add_wire();
	ip_for_this_case("link set w0 down", NULL);
	return FAILURE(RESOLVE_ADDR, -ENETUNREACH, unresolved(NULL, WIRE_PEER4, ENETUNREACH),
		       SAYS("netdev=w0", "'ip link set w0 up'"));
}

TEST(a_link_that_is_down_is_named_although_the_default_route_takes_over)
{
	struct end end = created(channel(), RDMA_PS_TCP);

	add_wire();
	ip_for_this_case("link set w0 down\nroute add default dev plain0", "route del default");
	OK(kcma_resolve_addr(end.fd, end.id, NULL, ADDR(WIRE_PEER4, 7011), RESOLVE_MS));
	EXPECT_EVENT(end.fd, ADDR_ERROR, -ENODEV);
	EXPECT_WHY("link_down", ":7011", "netdev=w0");

	OK(kcma_resolve_addr(end.fd, end.id, NULL, ADDR(UNROUTED4, 7012), RESOLVE_MS));
	EXPECT_EVENT(end.fd, ADDR_ERROR, -ENODEV);
	EXPECT_WHY("no_rdma_device", ":7012", "The route leaves by plain0",
		   "'ip route get " UNROUTED4 "'");
}

/* The neighbour is still cached. */
PROVOKER(port_down)
{
	struct end end = routed_on_wire();

	ip_for_this_case("link set w0 carrier off", NULL);
	return FAILURE(CONNECT, -ETIMEDOUT, connect_in_vain(end, 100),
		       SAYS("on wire port=1 transport=roce netdev=w0", "This host's own port"));
}

TEST(a_lost_carrier_is_not_the_neighbours_fault)
{
	add_wire();
	ip_for_this_case("link set w0 carrier off", NULL);
	unresolved(NULL, "10.0.5.98", ETIMEDOUT);
	EXPECT_WHY("port_down", "to 10.0.5.98:7000", "netdev=w0");
}

/*
 * Soft-RoCE fails to send what does not fit, as it does under a firewall, and stops QP1.
 * That of Linux 6.1 tries again for ever instead, and tells nobody.
 */
TEST(a_failed_send_on_roce_points_at_the_firewall, .since = { 6, 12 })
{
	long long before = counter("reason.send_failed");
	struct end end = routed_on_wire();
	struct kcma_why why;

	write_file(WIRE_MTU, "200");
	connect_in_vain(end, 10000);
	why = why_of(&end);
	EXPECT_EQ(why.reason, KCMA_REASON_SEND_FAILED);
	EXPECT_EQ(why.step, KCMA_STEP_CONNECT);
	EXPECT_EQ(why.error, -ETIMEDOUT);
	EXPECT_EQ(counter("reason.send_failed"), before + 1);
	EXPECT_IN(line_of(&end), " reason=send_failed ");
	EXPECT_WHY("send_failed", "'rdma resource show qp link wire/1'", "firewall");
}

TEST(connects_after_a_failed_send_do_not_blame_the_peer, .since = { 6, 12 })
{
	struct end first = routed_on_wire();
	struct end second = routed(channel(), RDMA_PS_TCP, ADDR(WIRE_PEER4, 7013));

	write_file(WIRE_MTU, "200");
	connect_in_vain(first, 10000);
	write_file(WIRE_MTU, "1500");
	connect_in_vain(second, 300);
	EXPECT_WHY("send_failed", ":7013");
}

/* On a macvlan, which is not the netdev that the driver has registered. */
PROVOKER(gid_table_full)
{
	struct end end = created(channel(), RDMA_PS_TCP);

	add_wire();
	ip_for_this_case("link add link w0 name mv1 up type macvlan", NULL);
	EXPECT_EQ(shell("for n in 0 1 2 3; do seq -f \"%s\" 0 255; done | ip -batch -",
			"address add 10.1.$n.%g/32 dev w0"), 0);
	AWAIT(!shell("grep -qs ffff " WIRE_GIDS "1023"));
	ip_for_this_case("address add 10.0.6.1/24 dev mv1", NULL);
	EXPECT_ERR(kcma_bind(end.fd, end.id, ADDR("10.0.6.1", 0)), ENODEV);
	return FAILURE(BIND, -ENODEV, end, SAYS("netdev=mv1", "'ibv_devinfo -v -d wire'"));
}

PROVOKER(mtu_mismatch)
{
	struct ucma_abi_conn_param param;
	struct end listener, client;

	add_wire();
	listener = listening(channel(), RDMA_PS_TCP, ADDR(WIRE4, 7000), 0);
	write_file(WIRE_MTU, "9000");
	client = routed(channel(), RDMA_PS_TCP, ADDR(WIRE4, 7000));
	write_file(WIRE_MTU, "1500");
	param = conn_param(&client);
	OK(kcma_connect(client.fd, client.id, &param, NULL));
	requested(&listener, NULL);
	return FAILURE(REQUEST, 0, {}, SAYS("mtu=4096 port_mtu=1024", "'ip link show w0'"));
}

PROVOKER(no_route_from_source)
{
	return FAILURE(RESOLVE_ADDR, -ETIMEDOUT, unresolved(local4(), "10.0.2.9", ETIMEDOUT),
		       SAYS("netdev=d0", "'ip route show dev d0'"));
}

PROVOKER(other_vrf)
{
	EXPECT_EQ(shell("modprobe vrf"), 0);
	add_wire();
	ip_for_this_case("link add red up type vrf table 10\nlink set w0 master red",
			 "link delete red");
	return FAILURE(RESOLVE_ADDR, -ENETUNREACH, unresolved(NULL, WIRE_PEER4, ENETUNREACH),
		       SAYS("Bind the id to an address of w0"));
}

PROVOKER(netdev_enslaved)
{
	EXPECT_EQ(shell("modprobe bridge"), 0);
	add_wire();
	ip_for_this_case("link add br0 up type bridge\nlink set w0 master br0", "link delete br0");
	return FAILURE(RESOLVE_ADDR, -ETIMEDOUT, unresolved(NULL, "10.0.5.98", ETIMEDOUT),
		       SAYS("The route leaves by w0", "'ip link show w0'"));
}

PROVOKER(not_unicast)
{
	struct end end;

	add_wire();
	end = routed(channel(), RDMA_PS_TCP, ADDR("10.0.5.255", 7000));
	return FAILURE(CONNECT, -ETIMEDOUT, connect_in_vain(end, 100),
		       SAYS("If 10.0.5.255 is a host's", "'ip address show w0'"));
}

TEST(a_vlan_that_is_down_with_its_parent_names_the_parent)
{
	EXPECT_EQ(shell("modprobe 8021q"), 0);
	ip_for_this_case("link add p0 up type dummy\nlink add link p0 name p0.5 up type vlan id 5\n"
			 "address add 10.0.11.1/24 dev p0.5\nlink set p0 down", "link delete p0");
	unresolved(NULL, "10.0.11.2", ENETUNREACH);
	EXPECT_WHY("link_down", "to 10.0.11.2:7000", "'ip link set p0 up'");
}

TEST(a_prohibited_destination_is_told_from_a_missing_route)
{
	ip_for_this_case("rule add to 192.0.2.51 prohibit", "rule del to 192.0.2.51 prohibit");
	unresolved(NULL, "192.0.2.51", EACCES);
	EXPECT_WHY("no_route", "prohibits the destination", "'ip rule'");
	unresolved(NULL, "2001:db8:9::1", ENETUNREACH);
	EXPECT_WHY("no_route", "'ip route get 2001:db8:9::1'", "disable_ipv6");
}

TEST(a_dead_gateway_is_named)
{
	ip_for_this_case("route add 10.0.9.0/24 via 192.0.2.254", "route del 10.0.9.0/24");
	unresolved(NULL, "10.0.9.9", ETIMEDOUT);
	EXPECT_WHY("neighbour_timeout", "to 10.0.9.9:7000", "netdev=d0 next_hop=192.0.2.254",
		   "The gateway 192.0.2.254 did not answer");
}

/* A full table still makes room for as long as it has something to evict. */
PROVOKER(neighbour_table_full)
{
	struct end end;
	int host = 100;

	set_for_this_case("/proc/sys/net/ipv4/neigh/default/gc_thresh3", "0");
	do {
		end = unresolved(NULL, format("192.0.2.%d", host++), ETIMEDOUT);
	} while (why_of(&end).reason == KCMA_REASON_NEIGHBOUR_TIMEOUT && host < 200);
	return FAILURE(RESOLVE_ADDR, -ETIMEDOUT, end, SAYS("could not be asked", "gc_thresh3"));
}

TEST(an_interfaces_name_cannot_put_a_command_into_the_advice)
{
	ip_for_this_case("link add a;reboot up arp on type dummy\n"
			 "address add 10.0.10.1/24 dev a;reboot", "link delete a;reboot");
	unresolved(NULL, "10.0.10.2", ETIMEDOUT);
	EXPECT_WHY("neighbour_timeout", "netdev=a;reboot", "'ping -I <netdev> 10.0.10.2'");
}

TEST(ipv6_multicast_on_roce_v2_names_the_group)
{
	struct end end = bound(channel(), RDMA_PS_UDP, ADDR(local6(), 0));
	uint32_t group;

	EXPECT(kcma_join_ip_mcast(end.fd, end.id, 1, ADDR("ff0e::7", 0), &group) < 0);
	EXPECT_WHY("not_supported", "group=", "ff0e::7 is not IPv4");
}

static int connect_over_iwarp(struct end *end)
{
	struct ucma_abi_conn_param param = conn_param(end);

	return kcma_connect(end->fd, end->id, &param, NULL);
}

PROVOKER(host_unreachable)
{
	struct end end;

	use_iwarp();
	end = routed(channel(), RDMA_PS_TCP, ADDR("10.0.1.98", 7000));
	set_for_this_case("/proc/sys/net/ipv4/neigh/d1/retrans_time_ms", "20");
	ip_for_this_case("link set d1 arp on", "link set d1 arp off");
	EXPECT_ERR(connect_over_iwarp(&end), EHOSTUNREACH);
	return FAILURE(CONNECT, -EHOSTUNREACH, end, SAYS("transport=iwarp", "'ping 10.0.1.98'"));
}

TEST(a_link_local_destination_without_a_scope_is_named_on_iwarp)
{
	struct end end;

	use_iwarp();
	ip_for_this_case("route add fe80::1234 dev d1", "route del fe80::1234 dev d1");
	end = routed(channel(), RDMA_PS_TCP, ADDR("fe80::1234", 7000));
	EXPECT_ERR(connect_over_iwarp(&end), EINVAL);
	EXPECT_WHY("bad_argument", "as in fe80::1234%d1");
}

static void ignore(int signal)
{
}

PROVOKER(interrupted)
{
	struct sigevent event = { .sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGUSR1 };
	struct itimerspec often = { { 0, 100000000 }, { 0, 100000000 } };
	struct ucma_abi_conn_param param;
	struct end end;
	timer_t timer;

	use_iwarp();
	end = routed(channel(), RDMA_PS_TCP, ADDR("10.0.1.99", 7000));
	param = conn_param(&end);
	sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = ignore }, NULL);
	OK(SYS(timer_create(CLOCK_MONOTONIC, &event, &timer)));
	OK(SYS(timer_settime(timer, 0, &often, NULL)));
	EXPECT_ERR(kcma_connect(end.fd, end.id, &param, NULL), EINTR);
	OK(SYS(timer_delete(timer)));
	return FAILURE(CONNECT, 0, {});
}

/* siw waits ten seconds for the reply. */
TEST(a_slow_iwarp_server_is_named_at_both_ends)
{
	struct ucma_abi_conn_param param;
	struct pair pair;

	use_iwarp();
	pair = pending_pair(IWARP4);
	EXPECT_EVENT(pair.client.fd, UNREACHABLE, -ETIMEDOUT);
	EXPECT_WHY("peer_not_accepting", "on siw0", "The peer took the TCP connection");
	param = conn_param(&pair.server);
	EXPECT(kcma_accept(pair.server.fd, pair.server.id, pair.server.uid, &param, NULL) < 0);
	EXPECT_EQ(why_of(&pair.server).reason, KCMA_REASON_PEER_GAVE_UP);
	EXPECT_WHY("peer_gave_up", "on siw0", " accept " IWARP4 ":", "step_ms");
}

TEST(an_iwarp_reset_keeps_its_addresses)
{
	struct pair pair;

	use_iwarp();
	pair = pending_pair(IWARP4);
	OK(kcma_destroy_id(pair.server.fd, pair.server.id, NULL));
	EXPECT_EVENT(pair.client.fd, REJECTED, -ECONNRESET);
	EXPECT_WHY("peer_rejected", format(" to " IWARP4 ":%u ", local_port(&pair.listener)),
		   "can also be a closed port");
}
