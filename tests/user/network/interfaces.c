// SPDX-License-Identifier: GPL-2.0
/* Which netdev and device a connection uses: subnets, VLANs, VRFs, scopes, namespaces. */
#include <fcntl.h>
#include <net/if.h>
#include <sched.h>
#include "network.h"

TEST(one_port_of_a_host_reaches_another_in_the_same_subnet)
{
	struct pair pair = connected_between(LEFT, RIGHT), back = connected_between(RIGHT, LEFT);

	expect_device(&pair.client, "left");
	expect_device(&pair.server, "right");
	expect_device(&back.client, "right");
	expect_device(&back.server, "left");
}

TEST(a_vlan_uses_the_device_of_its_parent)
{
	struct pair pair = connected_between(LEFT_VLAN, RIGHT_VLAN);

	expect_device(&pair.client, "left");
	expect_device(&pair.server, "right");
	hang_up(&pair);
}

TEST(a_vlan_and_its_parent_share_a_port_number)
{
	struct end plain = listening(channel(), RDMA_PS_TCP, ADDR(RIGHT, PORT + 3), 0);
	struct end tagged = listening(channel(), RDMA_PS_TCP, ADDR(RIGHT_VLAN, PORT + 3), 0);

	served(&tagged, LEFT_VLAN, RIGHT_VLAN);
	served(&plain, LEFT, RIGHT);
	OK(kcma_destroy_id(plain.fd, plain.id, NULL));
	served(&tagged, LEFT_VLAN, RIGHT_VLAN);
}

TEST(a_source_in_a_vrf_is_routed_by_its_table)
{
	struct end inside = routed_from(channel(), IN_VRF, VRF_PEER, PORT);
	struct end outside = created(channel(), RDMA_PS_TCP);

	expect_device(&inside, "inred");
	EXPECT_ERR(kcma_resolve_addr(outside.fd, outside.id, NULL, ADDR(VRF_PEER, PORT),
				     RESOLVE_MS), ENETUNREACH);
}

/* siw's sockets know nothing of VRFs. */
TEST(own_address_in_a_vrf_gets_the_request, .only = ROCE | OURS)
{
	struct pair pair = pending_between(IN_VRF, IN_VRF);

	expect_device(&pair.server, "inred");
}

/* Before Linux 7.3, ib_cm addresses the reply to the MAC of the VRF device. */
TEST(own_address_in_a_vrf_establishes, .only = ROCE | OURS)
{
	struct pair pair;

	if (!kernel_since(7, 3))
		SHELL("read -r mac </sys/class/net/inred/address; ip link set red address $mac");
	pair = connected_between(IN_VRF, IN_VRF);
	hang_up(&pair);
}

TEST(the_scope_chooses_among_equal_link_local_addresses)
{
	struct end on_d0 = bound(channel(), RDMA_PS_TCP, ADDR("fe80::2%d0", PORT + 4));
	struct end on_right = bound(channel(), RDMA_PS_TCP, ADDR("fe80::2%right", PORT + 4));
	struct end again = created(channel(), RDMA_PS_TCP);

	expect_device(&on_d0, ROCE_OR_IWARP("rxe0", "siw0"));
	expect_device(&on_right, "right");
	EXPECT_ERR(kcma_bind(again.fd, again.id, ADDR("fe80::2%right", PORT + 4)), EADDRINUSE);
}

TEST(a_link_local_request_reaches_the_listener_of_its_link, .only = ROCE)
{
	struct end wanted = listening(channel(), RDMA_PS_TCP, ADDR("fe80::2%right", PORT), 0);
	struct end other = listening(channel(), RDMA_PS_TCP, ADDR("fe80::2%d0", PORT), 0);
	struct end server = served(&wanted, "fe80::1%left", "fe80::2%left");

	expect_device(&server, "right");
	EXPECT_NO_EVENT(other.fd);
	served(&other, NULL, "fe80::2%d0");
}

/* Moves this process to a new namespace, and returns the old one. */
static int enter_namespace(void)
{
	int host = OK(SYS(open("/proc/self/ns/net", O_RDONLY)));
	int result;

	/* ib_core fails this while an earlier pod's siw device outlives its netdev. */
	AWAIT((result = SYS(unshare(CLONE_NEWNET))) != -ENODEV);
	OK(result);
	return host;
}

#define POD "203.0.113.113"
#define POD_PEER "203.0.113.114"

static void plug_pod(const char *host_end)
{
	SHELL("ip -batch - <<EOF\n"
	      "link set lo up\n"
	      "link add pod up type veth peer %s netns 1\n"
	      "address add " POD "/28 dev pod\n"
	      "neighbour add " POD_PEER " dev pod lladdr " OTHER_MAC "\n"
	      "EOF\n", host_end);
}

TEST(a_pod_without_a_device_gets_an_address_error)
{
	struct end end;

	enter_namespace();
	plug_pod("pod1");
	end = created(channel(), RDMA_PS_TCP);
	EXPECT_ERR(kcma_bind(end.fd, end.id, ADDR(local4(), 0)), EADDRNOTAVAIL);
	OK(kcma_resolve_addr(end.fd, end.id, NULL, ADDR(POD_PEER, PORT), RESOLVE_MS));
	EXPECT_EVENT(end.fd, ADDR_ERROR, -ENODEV);
}

/* rxe sends only in the initial namespace. */
TEST(a_pod_with_siw_connects_on_a_port_that_the_host_uses, .only = IWARP)
{
	struct end host = listening(channel(), RDMA_PS_TCP, ADDR(local4(), PORT + 5), 0), pod;

	enter_namespace();
	plug_pod("pod2");
	device_add("pod");
	pod = listening(channel(), RDMA_PS_TCP, ADDR(POD, PORT + 5), 0);
	served(&pod, NULL, POD);
	EXPECT_NO_EVENT(host.fd);
}

TEST(a_request_stays_in_the_namespace_of_its_netdev, .only = ROCE)
{
	int host = enter_namespace();
	struct end foreign = listening(channel(), RDMA_PS_TCP, ADDR("0.0.0.0", PORT), 0), own;

	OK(SYS(setns(host, CLONE_NEWNET)));
	EXPECT_EVENT(calling(channel(), NULL, local4(), PORT).fd, REJECTED, 28);
	own = listening(channel(), RDMA_PS_TCP, ADDR("0.0.0.0", PORT), 0);
	served(&own, NULL, local4());
	EXPECT_NO_EVENT(foreign.fd);
}

TEST(an_id_keeps_its_namespace_alive)
{
	int host = enter_namespace();
	struct end end;

	plug_pod("pod3");
	end = created(channel(), RDMA_PS_TCP);
	OK(SYS(setns(host, CLONE_NEWNET)));
	EXPECT_QUIET(end.fd);
	EXPECT_ERR(kcma_bind(end.fd, end.id, ADDR(POD, 0)), ENODEV);
	EXPECT(if_nametoindex("pod3"));
	OK(kcma_destroy_id(end.fd, end.id, NULL));
	AWAIT(!if_nametoindex("pod3"));
}
