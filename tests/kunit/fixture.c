// SPDX-License-Identifier: GPL-2.0
/* Addresses, ids and settings for the tests. */
#include <linux/inet.h>
#include <linux/module.h>
#include <linux/nsproxy.h>

#include "fixture.h"

struct net *fixture_net;

/* Unlike the cases, which have threads of their own, this runs in insmod. */
int fixture_note_net(struct kunit_suite *suite)
{
	fixture_net = current->nsproxy->net_ns;
	return net_eq(fixture_net, &init_net) ? -EINVAL : 0;
}

union cma_addr *fixture_addr(struct kunit *test, const char *text, u16 port)
{
	union cma_addr *addr = kunit_kzalloc(test, sizeof(*addr), GFP_KERNEL);
	const char *end;

	KUNIT_ASSERT_NOT_NULL(test, addr);
	if (strstarts(text, "ib:")) {
		text += 3;
		KUNIT_ASSERT_TRUE(test, in6_pton(text, -1, addr->ib.sib_addr.sib_raw, -1, NULL));
		addr->ib.sib_family = AF_IB;
		addr->ib.sib_sid = cpu_to_be64(RDMA_IB_IP_PS_TCP | port);
		addr->ib.sib_sid_mask = cpu_to_be64(U64_MAX);
	} else if (strchr(text, ':')) {
		KUNIT_ASSERT_TRUE(test, in6_pton(text, -1, addr->in6.sin6_addr.s6_addr, '%', &end));
		if (*end)
			KUNIT_ASSERT_EQ(test, kstrtou32(end + 1, 10, &addr->in6.sin6_scope_id), 0);
		addr->in6.sin6_family = AF_INET6;
		addr->in6.sin6_port = htons(port);
	} else {
		KUNIT_ASSERT_TRUE(test, in4_pton(text, -1, (u8 *)&addr->in.sin_addr, -1, NULL));
		addr->in.sin_family = AF_INET;
		addr->in.sin_port = htons(port);
	}
	return addr;
}

static int fixture_ignore_event(struct rdma_cm_id *cm_id, struct rdma_cm_event *event)
{
	return 0;
}

KUNIT_DEFINE_ACTION_WRAPPER(fixture_destroy_id, rdma_destroy_id, struct rdma_cm_id *);

struct rdma_cm_id *fixture_id(struct kunit *test, struct net *net, enum rdma_ucm_port_space ps)
{
	struct rdma_cm_id *cm_id = rdma_create_id(net, fixture_ignore_event, NULL, ps, IB_QPT_RC);

	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, cm_id);
	KUNIT_ASSERT_EQ(test, kunit_add_action_or_reset(test, fixture_destroy_id, cm_id), 0);
	return cm_id;
}

void fixture_destroy(struct kunit *test, struct rdma_cm_id *cm_id)
{
	kunit_release_action(test, fixture_destroy_id, cm_id);
}

int fixture_bind(struct kunit *test, struct rdma_cm_id *cm_id, const char *text, u16 port)
{
	return rdma_bind_addr(cm_id, &fixture_addr(test, text, port)->sa);
}

u16 fixture_port(struct rdma_cm_id *cm_id)
{
	return cma_addr_port((union cma_addr *)&cm_id->route.addr.src_addr);
}

enum kcma_reason fixture_reason(struct rdma_cm_id *cm_id)
{
	struct kcma_why why;

	kcma_why(cm_id, &why);
	return why.reason;
}

static void fixture_set_port_range(void *range)
{
	WRITE_ONCE(init_net.ipv4.ip_local_ports.range, (unsigned long)range);
}

void fixture_port_range(struct kunit *test, u16 low, u16 count)
{
	unsigned long old = init_net.ipv4.ip_local_ports.range, high = low + count - 1;

	KUNIT_ASSERT_EQ(test, kunit_add_action(test, fixture_set_port_range, (void *)old), 0);
	fixture_set_port_range((void *)(high << 16 | low));
}

MODULE_DESCRIPTION("Unit tests of kcma");
MODULE_LICENSE("GPL");
/* MODULE_IMPORT_NS(), which takes a string on some kernels and a token on others. */
MODULE_INFO(import_ns, "EXPORTED_FOR_KUNIT_TESTING");
