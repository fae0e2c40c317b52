// SPDX-License-Identifier: GPL-2.0
/* Address resolution must find what the kernel's own rdma_resolve_ip() finds. */
#include <linux/etherdevice.h>
#include <linux/utsname.h>

#include "cmtest.h"
#include "topology.h"

struct reference {
	struct sockaddr_storage src;
	struct rdma_dev_addr dev_addr;
	struct completion done;
	int status;
};

static void reference_resolved(int status, struct sockaddr *src, struct rdma_dev_addr *dev_addr,
			       void *context)
{
	struct reference *reference = context;

	memcpy(&reference->src, src, rdma_addr_size(src));
	reference->status = status;
	complete(&reference->done);
}

static void expect_same_as_ib_addr(const char *from, const char *to)
{
	struct reference *reference = cmtest_alloc(sizeof(*reference));
	struct rdma_dev_addr *want = &reference->dev_addr, *got;
	struct sockaddr *src = from ? ip_addr(from, 0) : NULL, *dst = ip_addr(to, 7001);
	struct endpoint *ep = ep_create(NULL);

	got = &ep->id->route.addr.dev_addr;
	if (src)
		ep_bind(ep, src);
	want->net = &init_net;
	want->bound_dev_if = got->bound_dev_if;
	ep_resolve(ep, dst);

	init_completion(&reference->done);
	OK(rdma_resolve_ip(src, dst, want, 10000, reference_resolved, false, reference));
	wait_for_completion(&reference->done);
	rdma_addr_cancel(want);
	OK(reference->status);

	EXPECT(same_ip(ep_src(ep), (struct sockaddr *)&reference->src));
	EXPECT_EQ(got->bound_dev_if, want->bound_dev_if);
	EXPECT_EQ(got->dev_type, want->dev_type);
	EXPECT_EQ(got->network, want->network);
	EXPECT_EQ(got->hoplimit, want->hoplimit);
	OK(memcmp(got->src_dev_addr, want->src_dev_addr, ETH_ALEN));
	OK(memcmp(got->dst_dev_addr, want->dst_dev_addr, ETH_ALEN));
	OK(memcmp(got->broadcast, want->broadcast, ETH_ALEN));
}

static void own_address(void)
{
	expect_same_as_ib_addr(NULL, RIGHT);
	expect_same_as_ib_addr(RIGHT, RIGHT);
	expect_same_as_ib_addr(NULL, RIGHT6);
	expect_same_as_ib_addr(RIGHT6, RIGHT6);
}

static void over_the_cable(void)
{
	expect_same_as_ib_addr(LEFT, RIGHT);
	expect_same_as_ib_addr(LEFT_VLAN, RIGHT_VLAN);
}

static void link_local(void)
{
	expect_same_as_ib_addr("fe80::1%left", "fe80::2%left");
}

static void through_a_gateway(void)
{
	expect_same_as_ib_addr(NULL, DISTANT);
	expect_same_as_ib_addr(LEFT, DISTANT);
	expect_same_as_ib_addr(NULL, DISTANT6);
	expect_same_as_ib_addr(LEFT6, DISTANT6);
}

static void without_arp(void)
{
	expect_same_as_ib_addr(NULL, "192.0.2.77");
	expect_same_as_ib_addr(NULL, "2001:db8::77");
	expect_same_as_ib_addr(IN_VRF, VRF_PEER);
}

static void multicast_and_broadcast(void)
{
	expect_same_as_ib_addr(LEFT, "233.252.0.1");
	expect_same_as_ib_addr(LEFT6, "ff0e::db8:0:1");
	/* That kernel's ib_core takes a broadcast route for a local one, and fails. */
	if (!strstarts(init_utsname()->release, "6.18."))
		expect_same_as_ib_addr(LEFT, "198.51.100.255");
}

static void broadcast_resolves_on_every_kernel(void)
{
	struct endpoint *ep = ep_create(NULL);

	ep_bind(ep, ip_addr(LEFT, 0));
	ep_resolve(ep, ip_addr("198.51.100.255", 7001));
	EXPECT(is_broadcast_ether_addr(ep->id->route.addr.dev_addr.dst_dev_addr));
}

static const struct cmtest_case cases[] = {
	CASE(own_address, ON_SOFT),
	CASE(over_the_cable, ON_SOFT),
	CASE(link_local, ON_SOFT),
	CASE(through_a_gateway, ON_SOFT),
	CASE(without_arp, ON_SOFT),
	CASE(multicast_and_broadcast, ON_SOFT),
	CASE(broadcast_resolves_on_every_kernel, ON_SOFT | OURS),
};
CMTEST_GROUP("resolver", cases);

MODULE_DESCRIPTION("Cases that compare address resolution with ib_addr's");
MODULE_LICENSE("GPL");
