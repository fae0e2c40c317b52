// SPDX-License-Identifier: GPL-2.0
/* The port rules one by one. port_model_test.c tries them in combination. */
#include <kcma/sdp.h>

#include "local/port_space.h"
#include "fixture.h"

#define REUSE	BIT(0)
#define AFONLY	BIT(1)

static struct cma_port_claim port_claim(struct kunit *test, const char *src, u8 options)
{
	return (struct cma_port_claim) {
		.src		= fixture_addr(test, src, 5000),
		.reuseaddr	= options & REUSE,
		.afonly		= options & AFONLY,
	};
}

static void port_conflicts(struct kunit *test)
{
	static const struct {
		const char *a;
		u8 a_options;
		const char *b;
		u8 b_options;
		int expected;
	} rows[] = {
		{ "192.0.2.1", 0, "192.0.2.1", 0, -EADDRINUSE },
		{ "192.0.2.1", 0, "192.0.2.2", 0, 0 },
		{ "192.0.2.1", REUSE, "192.0.2.1", 0, -EADDRINUSE },
		{ "192.0.2.1", REUSE, "192.0.2.1", REUSE, 0 },
		{ "0.0.0.0", 0, "0.0.0.0", 0, -EADDRNOTAVAIL },
		{ "0.0.0.0", REUSE, "192.0.2.1", REUSE, 0 },
		{ "0.0.0.0", AFONLY, "192.0.2.1", AFONLY, -EADDRNOTAVAIL },
		{ "127.0.0.1", 0, "192.0.2.1", 0, -EADDRNOTAVAIL },
		{ "::", 0, "192.0.2.1", AFONLY, -EADDRNOTAVAIL },
		{ "::", AFONLY, "0.0.0.0", AFONLY, 0 },
		{ "::ffff:192.0.2.1", 0, "192.0.2.1", 0, 0 },
		{ "fe80::1%1", 0, "fe80::1%1", 0, -EADDRINUSE },
		{ "fe80::1%1", 0, "fe80::1%2", 0, 0 },
		{ "ib:::", 0, "192.0.2.1", AFONLY, -EADDRNOTAVAIL },
		{ "ib:fe80::1", 0, "ib:fe80::1", 0, -EADDRINUSE },
		{ "ib:fe80::1", 0, "fe80::1", 0, 0 },
	};

	for (int i = 0; i < ARRAY_SIZE(rows); i++) {
		struct cma_port_claim a = port_claim(test, rows[i].a, rows[i].a_options);
		struct cma_port_claim b = port_claim(test, rows[i].b, rows[i].b_options);

		KUNIT_EXPECT_EQ_MSG(test, cma_port_conflict(&a, &b), rows[i].expected, "row %d", i);
		KUNIT_EXPECT_EQ_MSG(test, cma_port_conflict(&b, &a), rows[i].expected, "row %d", i);
	}
}

static void port_sharing_needs_a_specific_difference(struct kunit *test)
{
	static const struct {
		const char *src, *dst;
		u16 dst_port;
		bool shared;
	} rows[] = {
		{ "192.0.2.1", "192.0.2.2", 80, false },
		{ "192.0.2.1", "192.0.2.2", 81, true },
		{ "192.0.2.1", "192.0.2.2", 0, false },
		{ "192.0.2.9", "192.0.2.2", 80, true },
		{ "0.0.0.0", "192.0.2.2", 80, false },
		{ "192.0.2.1", "192.0.2.9", 80, true },
		{ "192.0.2.1", "127.0.0.1", 80, false },
	};
	struct cma_port_claim a = port_claim(test, "192.0.2.1", REUSE);

	a.dst = fixture_addr(test, "192.0.2.2", 80);
	for (int i = 0; i < ARRAY_SIZE(rows); i++) {
		struct cma_port_claim b = port_claim(test, rows[i].src, REUSE);

		b.dst = fixture_addr(test, rows[i].dst, rows[i].dst_port);
		KUNIT_EXPECT_EQ_MSG(test, cma_port_shareable(&a, &b), rows[i].shared, "row %d", i);
		KUNIT_EXPECT_EQ_MSG(test, cma_port_shareable(&b, &a), rows[i].shared, "row %d", i);
	}
}

static struct rdma_cm_id *port_tcp_id(struct kunit *test)
{
	return fixture_id(test, &init_net, RDMA_PS_TCP);
}

static void port_tables_are_independent(struct kunit *test)
{
	static const enum rdma_ucm_port_space spaces[] = {
		RDMA_PS_TCP, RDMA_PS_UDP, RDMA_PS_IB, RDMA_PS_IPOIB, RDMA_PS_SDP,
	};
	struct net *nets[] = { &init_net, fixture_net };

	for (int i = 0; i < ARRAY_SIZE(spaces); i++) {
		for (int j = 0; j < ARRAY_SIZE(nets); j++) {
			struct rdma_cm_id *first = fixture_id(test, nets[j], spaces[i]);
			struct rdma_cm_id *second = fixture_id(test, nets[j], spaces[i]);

			KUNIT_EXPECT_EQ(test, fixture_bind(test, first, "0.0.0.0", 5000), 0);
			KUNIT_EXPECT_EQ(test, fixture_bind(test, second, "0.0.0.0", 5000),
					-EADDRNOTAVAIL);
		}
	}
	KUNIT_EXPECT_EQ(test, fixture_bind(test, fixture_id(test, &init_net, 0x7777), "0.0.0.0", 1),
			-EPROTONOSUPPORT);
}

static void port_service_id_chooses_the_table(struct kunit *test)
{
	static const struct {
		enum rdma_ucm_port_space ps;
		u64 sid, mask;
		u64 bound;		/* 0: refused */
	} rows[] = {
		{ RDMA_PS_IB, 0x00001401, 0xffff, 0x013f1401 },
		{ RDMA_PS_IB, 0x01061402, U64_MAX, 0x01061402 },
		{ RDMA_PS_IB, 0x01111403, U64_MAX, 0x01111403 },
		{ RDMA_PS_TCP, 0x77771404, 0xffff, 0x01061404 },
		{ RDMA_PS_TCP, 0x01111405, U64_MAX },
		{ RDMA_PS_UDP, 0x013f1406, U64_MAX },
		{ RDMA_PS_IB, 0x1013f1407, U64_MAX },
	};

	for (int i = 0; i < ARRAY_SIZE(rows); i++) {
		struct rdma_cm_id *cm_id = fixture_id(test, &init_net, rows[i].ps), *rival;
		struct sockaddr_ib *src = &cma_src(to_cma_id(cm_id))->ib;
		union cma_addr *addr = fixture_addr(test, "ib:::", 0);
		u64 bound = rows[i].bound;

		addr->ib.sib_sid = cpu_to_be64(rows[i].sid);
		addr->ib.sib_sid_mask = cpu_to_be64(rows[i].mask);
		KUNIT_EXPECT_EQ_MSG(test, rdma_bind_addr(cm_id, &addr->sa),
				    bound ? 0 : -EPROTONOSUPPORT, "row %d", i);
		if (!bound)
			continue;

		KUNIT_EXPECT_EQ(test, be64_to_cpu(src->sib_sid), bound);
		KUNIT_EXPECT_EQ(test, be64_to_cpu(src->sib_sid_mask), U64_MAX);
		rival = fixture_id(test, &init_net, bound >> 16);
		KUNIT_EXPECT_EQ(test, fixture_bind(test, rival, "0.0.0.0", bound & U16_MAX),
				-EADDRNOTAVAIL);
	}
}

static void port_refused_bind_can_be_retried(struct kunit *test)
{
	struct rdma_cm_id *holder = port_tcp_id(test), *late = port_tcp_id(test);

	KUNIT_ASSERT_EQ(test, fixture_bind(test, holder, HOST4, 5000), 0);
	KUNIT_EXPECT_EQ(test, fixture_bind(test, late, HOST4, 5000), -EADDRINUSE);
	KUNIT_EXPECT_EQ(test, fixture_reason(late), KCMA_REASON_PORT_HELD);
	KUNIT_EXPECT_NULL(test, late->device);

	fixture_destroy(test, holder);
	KUNIT_EXPECT_EQ(test, fixture_bind(test, late, HOST4, 5000), 0);
}

static void port_range_is_used_up_exactly(struct kunit *test)
{
	struct rdma_cm_id *ids[32], *extra = port_tcp_id(test);
	const u16 low = 65536 - ARRAY_SIZE(ids);
	u32 taken = 0;
	u16 freed;

	fixture_port_range(test, low, ARRAY_SIZE(ids));
	for (int i = 0; i < ARRAY_SIZE(ids); i++) {
		ids[i] = port_tcp_id(test);
		KUNIT_ASSERT_EQ(test, fixture_bind(test, ids[i], "0.0.0.0", 0), 0);
		KUNIT_ASSERT_GE(test, fixture_port(ids[i]), low);
		taken |= BIT(fixture_port(ids[i]) - low);
	}
	KUNIT_EXPECT_EQ(test, taken, U32_MAX);
	KUNIT_EXPECT_EQ(test, fixture_bind(test, extra, "0.0.0.0", 0), -EADDRNOTAVAIL);
	KUNIT_EXPECT_EQ(test, fixture_reason(extra), KCMA_REASON_PORTS_EXHAUSTED);

	/* The port that was handed out last is passed over, even if no other is free. */
	fixture_destroy(test, ids[ARRAY_SIZE(ids) - 1]);
	KUNIT_EXPECT_EQ(test, fixture_bind(test, extra, "0.0.0.0", 0), -EADDRNOTAVAIL);

	freed = fixture_port(ids[0]);
	fixture_destroy(test, ids[0]);
	KUNIT_EXPECT_EQ(test, fixture_bind(test, extra, "0.0.0.0", 0), 0);
	KUNIT_EXPECT_EQ(test, fixture_port(extra), freed);
}

static int port_resolve(struct kunit *test, const char *dst, u16 dst_port)
{
	return rdma_resolve_addr(port_tcp_id(test), NULL, &fixture_addr(test, dst, dst_port)->sa,
				 1000);
}

static void port_full_range_serves_other_destinations(struct kunit *test)
{
	fixture_port_range(test, 41000, 2);
	KUNIT_EXPECT_EQ(test, port_resolve(test, HOST4, 80), 0);
	KUNIT_EXPECT_EQ(test, port_resolve(test, HOST4, 80), 0);
	KUNIT_EXPECT_EQ(test, port_resolve(test, HOST4, 80), -EADDRNOTAVAIL);
	KUNIT_EXPECT_EQ(test, port_resolve(test, HOST4, 81), 0);
	KUNIT_EXPECT_EQ(test, port_resolve(test, OTHER_HOST4, 80), 0);
	KUNIT_EXPECT_EQ(test, fixture_bind(test, port_tcp_id(test), "0.0.0.0", 0), -EADDRNOTAVAIL);
}

static struct kunit_case port_cases[] = {
	KUNIT_CASE(port_conflicts),
	KUNIT_CASE(port_sharing_needs_a_specific_difference),
	KUNIT_CASE(port_tables_are_independent),
	KUNIT_CASE(port_service_id_chooses_the_table),
	KUNIT_CASE(port_refused_bind_can_be_retried),
	KUNIT_CASE(port_range_is_used_up_exactly),
	KUNIT_CASE(port_full_range_serves_other_destinations),
	{}
};

static struct kunit_suite port_suite = {
	.name		= "kcma_port",
	.suite_init	= fixture_note_net,
	.test_cases	= port_cases,
};

kunit_test_suite(port_suite);
