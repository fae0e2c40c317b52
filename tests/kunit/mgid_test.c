// SPDX-License-Identifier: GPL-2.0
/* The multicast GID that a group's address stands for. */
#include "lib/mgid.h"
#include "fixture.h"

static void mgid_expect(struct kunit *test, const union ib_gid *mgid, const char *expected,
			const char *group)
{
	KUNIT_EXPECT_MEMEQ_MSG(test, mgid, &fixture_addr(test, expected, 0)->in6.sin6_addr,
			       sizeof(*mgid), "for %s", group);
}

static void mgid_on_infiniband(struct kunit *test)
{
	/* IPoIB's broadcast address, with scope 5 and P_Key 0x8123. */
	static const u8 broadcast[MAX_ADDR_LEN] = {
		0x00, 0xff, 0xff, 0xff, 0xff, 0x15, 0x40, 0x1b, 0x81, 0x23,
		0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0xff, 0xff, 0xff, 0xff,
	};
	static const struct {
		const char *group, *ipoib, *udp;
	} rows[] = {
		{ "0.0.0.0", "::", "::" },
		{ "127.0.0.1", "::", "::" },
		{ "::", "::", "::" },
		{ "ib:::1", "::", "::" },
		{ "ib:ff12:401b::7", "ff12:401b::7", "ff12:401b::7" },
		{ "ff12:a01b:1::7", "ff12:a01b:1::7", "ff12:a01b:1::7" },
		{ "ff1e:a01b::7", "ff1e:a01b::7", "ff1e:a01b::7" },
		{ "ff02:a01b::7", "ff15:601b:8123::7", "ff15:6001:8123::7" },
		{ "ff0e:1:2:3:4:5:6:7", "ff15:601b:8123:3:4:5:6:7", "ff15:6001:8123:3:4:5:6:7" },
		{ "239.1.2.3", "ff15:401b:8123::f01:203", "ff15:4001:8123::f01:203" },
	};

	for (int i = 0; i < ARRAY_SIZE(rows); i++) {
		union cma_addr *group = fixture_addr(test, rows[i].group, 9);
		union ib_gid mgid;

		memset(&mgid, 0xee, sizeof(mgid));
		cma_mgid_for_ib(RDMA_PS_IPOIB, group, broadcast, &mgid);
		mgid_expect(test, &mgid, rows[i].ipoib, rows[i].group);
		cma_mgid_for_ib(RDMA_PS_UDP, group, broadcast, &mgid);
		mgid_expect(test, &mgid, rows[i].udp, rows[i].group);
	}
}

static void mgid_on_roce(struct kunit *test)
{
	static const struct {
		const char *group, *v1, *v2;
	} rows[] = {
		{ "127.0.0.1", "::", "::" },
		{ "239.1.2.3", "ff0e::ffff:239.1.2.3", "::ffff:239.1.2.3" },
		{ "ff05::1:3", "ff05::1:3", "ff05::1:3" },
		{ "ib:ff12::7", "ff12::7", "ff12::7" },
	};

	for (int i = 0; i < ARRAY_SIZE(rows); i++) {
		union cma_addr *group = fixture_addr(test, rows[i].group, 9);
		union ib_gid mgid;

		memset(&mgid, 0xee, sizeof(mgid));
		cma_mgid_for_roce(IB_GID_TYPE_ROCE, group, &mgid);
		mgid_expect(test, &mgid, rows[i].v1, rows[i].group);
		cma_mgid_for_roce(IB_GID_TYPE_ROCE_UDP_ENCAP, group, &mgid);
		mgid_expect(test, &mgid, rows[i].v2, rows[i].group);
	}
}

static struct kunit_case mgid_cases[] = {
	KUNIT_CASE(mgid_on_infiniband),
	KUNIT_CASE(mgid_on_roce),
	{}
};

static struct kunit_suite mgid_suite = {
	.name		= "kcma_mgid",
	.test_cases	= mgid_cases,
};

kunit_test_suite(mgid_suite);
