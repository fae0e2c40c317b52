// SPDX-License-Identifier: GPL-2.0
/* Which listener an InfiniBand or RoCE request finds. */
#include "common/listener.h"
#include "fixture.h"

#define PORT 6000

static void listen_filters(struct kunit *test)
{
	/* Each request arrives on port 1 and interface 5. */
	static const struct {
		struct cma_listen_filter filter;
		const char *local;
		bool expected;
	} rows[] = {
		{ { AF_INET }, "192.0.2.1", true },
		{ { AF_INET }, "2001:db8::1", false },
		{ { AF_INET6 }, "192.0.2.1", false },
		{ { AF_INET6, true }, "192.0.2.1", true },
		{ { AF_INET6, true }, "ib:::", false },
		{ { AF_IB, true }, "ib:::", true },
		{ { AF_IB, true }, "192.0.2.1", true },
		{ { AF_IB, true, .port_num = 1 }, "ib:::", true },
		{ { AF_IB, true, .port_num = 2 }, "ib:::", false },
		{ { AF_INET, .port_num = 2, .ifindex = 6 }, "192.0.2.1", true },
		{ { AF_INET6, .ifindex = 6 }, "2001:db8::1", true },
		{ { AF_INET6, .ifindex = 6 }, "fe80::1", false },
		{ { AF_INET6, .ifindex = 5 }, "fe80::1", true },
		{ { AF_INET6 }, "fe80::1", true },
	};

	for (int i = 0; i < ARRAY_SIZE(rows); i++) {
		struct cma_listen_target target = {
			.local		= *fixture_addr(test, rows[i].local, PORT),
			.port_num	= 1,
			.ifindex	= 5,
		};

		KUNIT_EXPECT_EQ_MSG(test, cma_listen_filter_accepts(&rows[i].filter, &target),
				    rows[i].expected, "row %d", i);
	}
}

/* A bound id pins the device that the requests arrive on. */
static int listen_init(struct kunit *test)
{
	struct rdma_cm_id *anchor = fixture_id(test, &init_net, RDMA_PS_TCP);
	int err = fixture_bind(test, anchor, HOST4, PORT + 9);

	test->priv = anchor->device;
	return err;
}

static struct rdma_cm_id *listen_in(struct kunit *test, struct net *net, const char *text,
				    bool afonly)
{
	struct rdma_cm_id *cm_id = fixture_id(test, net, RDMA_PS_TCP);

	KUNIT_ASSERT_EQ(test, rdma_set_afonly(cm_id, afonly), 0);
	KUNIT_ASSERT_EQ(test, fixture_bind(test, cm_id, text, PORT), 0);
	KUNIT_ASSERT_EQ(test, rdma_listen(cm_id, 1), 0);
	return cm_id;
}

static struct cma_listen_target listen_target(struct kunit *test, const char *local)
{
	return (struct cma_listen_target) {
		.net		= &init_net,
		.device		= test->priv,
		.service_id	= cpu_to_be64(RDMA_IB_IP_PS_TCP | PORT),
		.local		= *fixture_addr(test, local, PORT),
		.port_num	= 1,
	};
}

static struct cma_id *listen_find_owner(const struct cma_listen_target *target)
{
	struct cma_id *endpoint, *owner = cma_listen_table_find(target, &endpoint);

	if (owner)
		cma_id_put(endpoint);
	return owner;
}

static struct rdma_cm_id *listen_find_target(struct cma_listen_target target)
{
	struct cma_id *id = listen_find_owner(&target);

	if (!id)
		return NULL;
	cma_id_put(id);
	return &id->pub;
}

static struct rdma_cm_id *listen_find(struct kunit *test, const char *local)
{
	return listen_find_target(listen_target(test, local));
}

static void listen_each_address_has_its_own(struct kunit *test)
{
	static const char *const hosts[] = { HOST4, OTHER_HOST4, HOST6 };
	struct rdma_cm_id *ids[ARRAY_SIZE(hosts)];

	for (int i = 0; i < ARRAY_SIZE(hosts); i++)
		ids[i] = listen_in(test, &init_net, hosts[i], false);
	for (int i = 0; i < ARRAY_SIZE(hosts); i++)
		KUNIT_EXPECT_PTR_EQ(test, listen_find(test, hosts[i]), ids[i]);
	KUNIT_EXPECT_NULL(test, listen_find(test, "192.0.2.99"));
	KUNIT_EXPECT_NULL(test, listen_find(test, "::ffff:" HOST4));
	KUNIT_EXPECT_NULL(test, listen_find(test, "ib:::"));

	fixture_destroy(test, ids[0]);
	KUNIT_EXPECT_NULL(test, listen_find(test, hosts[0]));
	KUNIT_EXPECT_PTR_EQ(test, listen_find(test, hosts[1]), ids[1]);
}

static void listen_wildcards(struct kunit *test)
{
	static const struct {
		const char *text;
		bool afonly;
		bool ipv4, ipv6, ib;
	} rows[] = {
		{ "0.0.0.0", true, .ipv4 = true },
		{ "127.0.0.1", true, .ipv4 = true },
		{ "0.0.0.0", false, .ipv4 = true, .ipv6 = true },
		{ "::", true, .ipv6 = true },
		{ "::1", false, .ipv4 = true, .ipv6 = true },
		{ "ib:::", true, .ipv4 = true, .ipv6 = true, .ib = true },
	};

	for (int i = 0; i < ARRAY_SIZE(rows); i++) {
		struct rdma_cm_id *id = listen_in(test, &init_net, rows[i].text, rows[i].afonly);

		KUNIT_EXPECT_PTR_EQ_MSG(test, listen_find(test, HOST4), rows[i].ipv4 ? id : NULL,
					"row %d", i);
		KUNIT_EXPECT_PTR_EQ_MSG(test, listen_find(test, HOST6), rows[i].ipv6 ? id : NULL,
					"row %d", i);
		KUNIT_EXPECT_PTR_EQ_MSG(test, listen_find(test, "ib:::"), rows[i].ib ? id : NULL,
					"row %d", i);
		fixture_destroy(test, id);
	}
}

static void listen_families_share_a_port(struct kunit *test)
{
	struct rdma_cm_id *ipv4 = listen_in(test, &init_net, "0.0.0.0", true);
	struct rdma_cm_id *ipv6 = listen_in(test, &init_net, "::", true);

	KUNIT_EXPECT_PTR_EQ(test, listen_find(test, HOST4), ipv4);
	KUNIT_EXPECT_PTR_EQ(test, listen_find(test, HOST6), ipv6);
}

static void listen_whole_key_must_match(struct kunit *test)
{
	struct rdma_cm_id *here = listen_in(test, &init_net, "0.0.0.0", true);
	struct cma_listen_target target = listen_target(test, HOST4), other;

	other = target;
	other.service_id = cpu_to_be64(RDMA_IB_IP_PS_UDP | PORT);
	KUNIT_EXPECT_NULL(test, listen_find_target(other));
	other.service_id = cpu_to_be64(RDMA_IB_IP_PS_TCP | (PORT + 1));
	KUNIT_EXPECT_NULL(test, listen_find_target(other));

	other = target;
	other.device = NULL;
	KUNIT_EXPECT_NULL(test, listen_find_target(other));

	other = target;
	other.net = fixture_net;
	KUNIT_EXPECT_NULL(test, listen_find_target(other));
	KUNIT_EXPECT_PTR_EQ(test, listen_find_target(target), here);
}

static void listen_namespaces_share_a_port(struct kunit *test)
{
	struct rdma_cm_id *here = listen_in(test, &init_net, "0.0.0.0", true);
	struct rdma_cm_id *there = listen_in(test, fixture_net, "0.0.0.0", true);
	struct cma_listen_target target = listen_target(test, HOST4);

	KUNIT_EXPECT_PTR_EQ(test, listen_find_target(target), here);
	target.net = fixture_net;
	KUNIT_EXPECT_PTR_EQ(test, listen_find_target(target), there);
}

static void listen_binding_is_not_enough(struct kunit *test)
{
	struct rdma_cm_id *cm_id = fixture_id(test, &init_net, RDMA_PS_TCP);

	KUNIT_ASSERT_EQ(test, fixture_bind(test, cm_id, HOST4, PORT), 0);
	KUNIT_EXPECT_NULL(test, listen_find(test, HOST4));
}

static void listen_lookup_outlasts_a_destroy(struct kunit *test)
{
	struct rdma_cm_id *cm_id = listen_in(test, &init_net, "0.0.0.0", true);
	struct cma_listen_target target = listen_target(test, HOST4);
	struct cma_id *found = listen_find_owner(&target);

	KUNIT_ASSERT_PTR_EQ(test, found, to_cma_id(cm_id));
	fixture_destroy(test, cm_id);
	rcu_barrier();
	KUNIT_EXPECT_EQ(test, found->state, CMA_ST_DESTROYING);
	KUNIT_EXPECT_EQ(test, refcount_read(&found->refs), 1);
	cma_id_put(found);
}

static struct kunit_case listen_cases[] = {
	KUNIT_CASE(listen_filters),
	KUNIT_CASE(listen_each_address_has_its_own),
	KUNIT_CASE(listen_wildcards),
	KUNIT_CASE(listen_families_share_a_port),
	KUNIT_CASE(listen_whole_key_must_match),
	KUNIT_CASE(listen_namespaces_share_a_port),
	KUNIT_CASE(listen_binding_is_not_enough),
	KUNIT_CASE(listen_lookup_outlasts_a_destroy),
	{}
};

static struct kunit_suite listen_suite = {
	.name		= "kcma_listen",
	.suite_init	= fixture_note_net,
	.init		= listen_init,
	.test_cases	= listen_cases,
};

kunit_test_suite(listen_suite);
