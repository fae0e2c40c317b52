// SPDX-License-Identifier: GPL-2.0
/* The address helpers. */
#include "fixture.h"

static void sockaddr_kinds(struct kunit *test)
{
	static const struct {
		const char *text;
		bool zero, wildcard, link_local;
	} rows[] = {
		{ "0.0.0.0", true, true },
		{ "127.0.0.1", false, true },
		{ "127.255.0.9", false, true },
		{ "128.0.0.1" },
		{ "169.254.0.1" },
		{ "::", true, true },
		{ "::1", false, true },
		{ "::2" },
		{ "::ffff:127.0.0.1" },
		{ "2001:db8::1" },
		{ "fe80::1", false, false, true },
		{ "ib:::", true, true },
		{ "ib:::1", false, true },
		{ "ib:fe80::1" },
	};

	for (int i = 0; i < ARRAY_SIZE(rows); i++) {
		const char *text = rows[i].text;
		union cma_addr *addr = fixture_addr(test, text, 7);

		KUNIT_EXPECT_EQ_MSG(test, cma_addr_is_zero(addr), rows[i].zero, "%s", text);
		KUNIT_EXPECT_EQ_MSG(test, cma_addr_is_wildcard(addr), rows[i].wildcard, "%s", text);
		KUNIT_EXPECT_EQ_MSG(test, cma_addr_is_link_local(addr), rows[i].link_local, "%s",
				    text);
	}
}

static void sockaddr_equality(struct kunit *test)
{
	static const char *const distinct[] = {
		"0.0.0.0", "192.0.2.1", "192.0.2.2", "::", "::ffff:192.0.2.1", "2001:db8::1",
		"2001:db8::2", "fe80::1%1", "fe80::1%2", "ib:::", "ib:fe80::1", "ib:fe80::2",
	};

	for (int i = 0; i < ARRAY_SIZE(distinct); i++) {
		union cma_addr *a = fixture_addr(test, distinct[i], 1);

		for (int j = 0; j < ARRAY_SIZE(distinct); j++) {
			union cma_addr *b = fixture_addr(test, distinct[j], 2);

			KUNIT_EXPECT_EQ_MSG(test, cma_addr_equal(a, b), i == j, "%s and %s",
					    distinct[i], distinct[j]);
		}
	}
	KUNIT_EXPECT_TRUE(test, cma_addr_equal(fixture_addr(test, "2001:db8::1%1", 0),
					       fixture_addr(test, "2001:db8::1%2", 0)));
}

/* The source is exactly as long as its family, so KASAN sees any excess. */
static void sockaddr_import_copies_one_family(struct kunit *test)
{
	static const struct {
		const char *text;
		size_t size;
	} rows[] = { { "192.0.2.1", 16 }, { "fe80::1%3", 28 }, { "ib:fe80::1", 48 } };

	for (int i = 0; i < ARRAY_SIZE(rows); i++) {
		union cma_addr *expected = fixture_addr(test, rows[i].text, 7), addr;
		void *from = kunit_kmalloc(test, rows[i].size, GFP_KERNEL);

		KUNIT_ASSERT_NOT_NULL(test, from);
		memcpy(from, expected, rows[i].size);
		memset(&addr, 0xee, sizeof(addr));
		KUNIT_EXPECT_EQ(test, cma_addr_import(&addr, from), 0);
		KUNIT_EXPECT_MEMEQ(test, &addr, expected, sizeof(addr));
	}
}

static void sockaddr_import_refuses_other_families(struct kunit *test)
{
	union cma_addr addr;

	for (int family = 0; family <= AF_MAX; family++) {
		struct sockaddr from = { .sa_family = family };

		if (family != AF_INET && family != AF_INET6 && family != AF_IB)
			KUNIT_EXPECT_EQ(test, cma_addr_import(&addr, &from), -EAFNOSUPPORT);
	}
}

static void sockaddr_port_and_loopback(struct kunit *test)
{
	static const char *const rows[][2] = {
		{ "192.0.2.1", "127.0.0.1" }, { "2001:db8::1", "::1" }, { "ib:fe80::9", "ib:::1" },
	};

	for (int i = 0; i < ARRAY_SIZE(rows); i++) {
		union cma_addr *addr = fixture_addr(test, rows[i][0], 0x1234);

		KUNIT_EXPECT_EQ(test, cma_addr_port(addr), 0x1234);
		cma_addr_set_port(addr, 0xfe);
		KUNIT_EXPECT_MEMEQ(test, addr, fixture_addr(test, rows[i][0], 0xfe), sizeof(*addr));
		cma_addr_set_loopback(addr);
		KUNIT_EXPECT_MEMEQ(test, addr, fixture_addr(test, rows[i][1], 0xfe), sizeof(*addr));
	}
}

static void sockaddr_ib_port_is_masked(struct kunit *test)
{
	union cma_addr *addr = fixture_addr(test, "ib:::", 0x1234);

	addr->ib.sib_sid_mask = cpu_to_be64(0xffffff00);
	KUNIT_EXPECT_EQ(test, cma_addr_port(addr), 0x1200);

	addr->ib.sib_sid = cpu_to_be64(0xaa00000001061234);
	cma_addr_set_port(addr, 0x5678);
	KUNIT_EXPECT_EQ(test, be64_to_cpu(addr->ib.sib_sid), 0x01065678);
	KUNIT_EXPECT_EQ(test, be64_to_cpu(addr->ib.sib_sid_mask), U64_MAX);
}

static struct kunit_case sockaddr_cases[] = {
	KUNIT_CASE(sockaddr_kinds),
	KUNIT_CASE(sockaddr_equality),
	KUNIT_CASE(sockaddr_import_copies_one_family),
	KUNIT_CASE(sockaddr_import_refuses_other_families),
	KUNIT_CASE(sockaddr_port_and_loopback),
	KUNIT_CASE(sockaddr_ib_port_is_masked),
	{}
};

static struct kunit_suite sockaddr_suite = {
	.name		= "kcma_sockaddr",
	.test_cases	= sockaddr_cases,
};

kunit_test_suite(sockaddr_suite);
