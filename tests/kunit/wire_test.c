// SPDX-License-Identifier: GPL-2.0
/* What goes into a request, against bytes that are spelt out here. */
#include <kcma/sdp.h>

#include "lib/timing.h"
#include "lib/wire.h"
#include "fixture.h"

#define REQ_ROOM	92
#define SIDR_ROOM	216
#define SID(number)	cpu_to_be64(number)

#define BYTES4(last)	0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 192, 0, 2, last
#define BYTES6(last)	0x20, 0x01, 0x0d, 0xb8, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, last

static const struct wire_family {
	const char *src, *dst;
	u8 header[36];
} wire_families[] = {
	{ "192.0.2.1", "192.0.2.2", { 0, 0x40, 0x12, 0x34, BYTES4(1), BYTES4(2) } },
	{ "2001:db8::1", "2001:db8::2", { 0, 0x60, 0x12, 0x34, BYTES6(1), BYTES6(2) } },
};

KUNIT_ARRAY_PARAM_DESC(wire_family, wire_families, src);

/* No longer than asked for, so that KASAN guards its end. */
static u8 *wire_buffer(struct kunit *test, size_t size, u8 fill)
{
	u8 *buffer = kunit_kmalloc(test, size, GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, buffer);
	return memset(buffer, fill, size);
}

static int wire_build(struct kunit *test, u8 *out, u8 room, enum rdma_ucm_port_space ps,
		      const void *data, u8 len)
{
	const struct wire_family *family = test->param_value;

	return cma_wire_build_request(out, room, ps, fixture_addr(test, family->src, 0x1234),
				      fixture_addr(test, family->dst, 0x5678), data, len);
}

static void wire_expect_ends(struct kunit *test, const u8 *in, __be64 service_id)
{
	const struct wire_family *family = test->param_value;
	union cma_addr local, remote;

	KUNIT_ASSERT_EQ(test, cma_wire_parse_request(in, service_id, &local, &remote), 0);
	KUNIT_EXPECT_MEMEQ(test, &local, fixture_addr(test, family->dst, 0x5678), sizeof(local));
	KUNIT_EXPECT_MEMEQ(test, &remote, fixture_addr(test, family->src, 0x1234), sizeof(remote));
}

static void wire_ip_header_is_built(struct kunit *test)
{
	const struct wire_family *family = test->param_value;
	u8 *out = wire_buffer(test, REQ_ROOM, 0xee);

	KUNIT_EXPECT_EQ(test, wire_build(test, out, REQ_ROOM, RDMA_PS_TCP, "hello", 5), 41);
	KUNIT_EXPECT_MEMEQ(test, out, family->header, 36);
	KUNIT_EXPECT_MEMEQ(test, out + 36, "hello", 5);

	KUNIT_EXPECT_EQ(test, wire_build(test, out, REQ_ROOM, RDMA_PS_TCP, NULL, 3), 39);
	KUNIT_EXPECT_MEMEQ(test, out + 36, "\0\0\0", 3);
}

static void wire_ip_header_is_parsed(struct kunit *test)
{
	const struct wire_family *family = test->param_value;
	u8 *in = memcpy(wire_buffer(test, REQ_ROOM, 0xee), family->header, 36);

	wire_expect_ends(test, in, SID(0x01065678));

	/* Neither the low nibble nor the padding of an IPv4 address is checked. */
	in[1] |= 0x0f;
	if (in[1] >> 4 == 4) {
		memset(in + 4, 0xee, 12);
		memset(in + 20, 0xee, 12);
	}
	wire_expect_ends(test, in, SID(0x01115678));
}

static void wire_only_version_0_is_spoken(struct kunit *test)
{
	u8 *in = wire_buffer(test, REQ_ROOM, 0);
	union cma_addr local, remote;

	in[1] = 0x40;
	for (in[0] = 1; in[0]; in[0]++)
		KUNIT_EXPECT_EQ(test, cma_wire_parse_request(in, SID(0x01060001), &local, &remote),
				-EINVAL);
}

static void wire_other_ip_versions_mean_af_ib(struct kunit *test)
{
	u8 *in = wire_buffer(test, REQ_ROOM, 0xee);
	const __be64 sid = SID(0x013f0001);
	union cma_addr local, remote;

	in[0] = 0;
	for (int version = 0; version < 16; version++) {
		in[1] = version << 4;
		KUNIT_ASSERT_EQ(test, cma_wire_parse_request(in, sid, &local, &remote), 0);
		KUNIT_EXPECT_EQ(test, local.sa.sa_family == AF_IB, version != 4 && version != 6);
		KUNIT_EXPECT_EQ(test, remote.sa.sa_family, local.sa.sa_family);
	}
}

static void wire_af_ib_has_no_header(struct kunit *test)
{
	union cma_addr *gid = fixture_addr(test, "ib:fe80::1", 1);
	u8 *out = wire_buffer(test, REQ_ROOM, 0xee);

	KUNIT_EXPECT_EQ(test, cma_wire_header_size(RDMA_PS_IB, gid), 0);
	KUNIT_EXPECT_EQ(test, cma_wire_build_request(out, REQ_ROOM, RDMA_PS_IB, gid, gid, "abc", 3),
			3);
	KUNIT_EXPECT_MEMEQ(test, out, "\0bc", 3);
}

static void wire_every_length(struct kunit *test)
{
	static const struct {
		const char *addr;
		u8 room, most;
	} rows[] = {
		{ "192.0.2.1", REQ_ROOM, 56 }, { "192.0.2.1", SIDR_ROOM, 180 },
		{ "ib:fe80::1", REQ_ROOM, 92 }, { "ib:fe80::1", SIDR_ROOM, 216 },
	};
	u8 *data = wire_buffer(test, U8_MAX, 0xdd);

	for (int i = 0; i < ARRAY_SIZE(rows); i++) {
		union cma_addr *addr = fixture_addr(test, rows[i].addr, 1);
		u8 room = rows[i].room, most = rows[i].most, *out = wire_buffer(test, room, 0);

		for (int len = 0; len <= U8_MAX; len++) {
			int got = cma_wire_build_request(out, room, RDMA_PS_TCP, addr, addr, data,
							 len);

			KUNIT_EXPECT_EQ(test, got, len > most ? -EMSGSIZE : len + room - most);
		}
	}
}

static u8 *wire_hello(struct kunit *test)
{
	u8 *hello = wire_buffer(test, REQ_ROOM, 0xdd);

	hello[16] = 0x2a;
	return hello;
}

static void wire_sdp_hello_is_completed(struct kunit *test)
{
	const struct wire_family *family = test->param_value;
	u8 *out = wire_buffer(test, REQ_ROOM, 0xee), *expected = wire_hello(test);
	const u8 *hello = wire_hello(test);

	expected[17] = family->header[1] | 0x0d;
	memcpy(expected + 28, family->header + 2, 2);
	memcpy(expected + 32, family->header + 4, 32);

	KUNIT_EXPECT_EQ(test, wire_build(test, out, REQ_ROOM, RDMA_PS_SDP, hello, 70), 70);
	KUNIT_EXPECT_MEMEQ(test, out, expected, 70);
	wire_expect_ends(test, expected, SID(0x00015678));
}

static void wire_sdp_needs_major_version_2(struct kunit *test)
{
	u8 *out = wire_buffer(test, REQ_ROOM, 0), *hello = wire_hello(test);
	const __be64 sid = SID(0x00010001);
	union cma_addr local, remote;

	KUNIT_EXPECT_EQ(test, wire_build(test, out, REQ_ROOM, RDMA_PS_SDP, hello, 63), -EPROTO);
	KUNIT_EXPECT_EQ(test, wire_build(test, out, REQ_ROOM, RDMA_PS_SDP, NULL, 64), -EPROTO);
	/* The IP version is still 0xd, and SDP has no AF_IB form. */
	KUNIT_EXPECT_EQ(test, cma_wire_parse_request(hello, sid, &local, &remote), -EINVAL);

	hello[17] = 0x40;
	for (int major = 0; major < 16; major++) {
		hello[16] = major << 4 | 2;
		KUNIT_EXPECT_EQ(test, wire_build(test, out, REQ_ROOM, RDMA_PS_SDP, hello, 64),
				major == 2 ? 64 : -EPROTO);
		KUNIT_EXPECT_EQ(test, cma_wire_parse_request(hello, sid, &local, &remote),
				major == 2 ? 0 : -EINVAL);
		KUNIT_EXPECT_EQ(test, cma_wire_reply_is_valid(RDMA_PS_SDP, hello), major == 2);
		KUNIT_EXPECT_TRUE(test, cma_wire_reply_is_valid(RDMA_PS_TCP, hello));
	}
}

static void wire_service_ids(struct kunit *test)
{
	static const struct {
		enum rdma_ucm_port_space ps;
		u64 expected;
	} rows[] = {
		{ RDMA_PS_SDP, 0x0001fedc }, { RDMA_PS_IPOIB, 0x0002fedc },
		{ RDMA_PS_TCP, 0x0106fedc }, { RDMA_PS_UDP, 0x0111fedc },
		{ RDMA_PS_IB, 0x013ffedc },
	};
	union cma_addr *ipv4 = fixture_addr(test, "192.0.2.1", 0xfedc);
	union cma_addr *ipv6 = fixture_addr(test, "2001:db8::1", 0xfedc);
	const u64 verbatim = 0x1122334455667788;
	union cma_addr gid = { .ib = { .sib_family = AF_IB, .sib_sid = SID(verbatim) } };

	for (int i = 0; i < ARRAY_SIZE(rows); i++) {
		enum rdma_ucm_port_space ps = rows[i].ps;

		KUNIT_EXPECT_EQ(test, be64_to_cpu(cma_wire_service_id(ps, ipv4)), rows[i].expected);
		KUNIT_EXPECT_EQ(test, be64_to_cpu(cma_wire_service_id(ps, ipv6)), rows[i].expected);
		KUNIT_EXPECT_EQ(test, be64_to_cpu(cma_wire_service_id(ps, &gid)), verbatim);
	}
}

static void wire_flow_labels(struct kunit *test)
{
	union cma_addr *src = fixture_addr(test, "192.0.2.1", 40000);
	union cma_addr *dst = fixture_addr(test, "192.0.2.2", 4420);

	/* 40000 * 31 + 4420 is 0x12fd04. */
	KUNIT_EXPECT_EQ(test, cma_wire_flow_label(src, dst), 0x2fd04);

	src = fixture_addr(test, "2001:db8::1", 40000);
	dst = fixture_addr(test, "2001:db8::2", 4420);
	dst->in6.sin6_flowinfo = htonl(0x00054321);
	src->in6.sin6_flowinfo = htonl(0x0ab00000);
	KUNIT_EXPECT_EQ(test, cma_wire_flow_label(src, dst), 0x2fd04);
	src->in6.sin6_flowinfo = htonl(0x0ab12345);
	KUNIT_EXPECT_EQ(test, cma_wire_flow_label(src, dst), 0x12345);
}

/* How long ib_cm goes on with a REQ: cm_convert_to_ms() and ib_send_cm_req(). */
static u64 wire_patience_ms(u8 timeout, u8 retries, u8 lifetime)
{
	return (retries + 1) * (2 * BIT_ULL(max(lifetime - 8, 0)) + BIT_ULL(max(timeout - 8, 0)));
}

static void wire_expect_tight_timeout(struct kunit *test, u32 total_ms, u8 retries, u8 lifetime)
{
	u8 timeout = cma_timing_request(total_ms, retries, lifetime);
	u8 reply = cma_timing_reply(total_ms, retries);

	KUNIT_EXPECT_GE(test, timeout, 14);
	KUNIT_EXPECT_LE(test, timeout, 20);
	if (timeout < 20)
		KUNIT_EXPECT_GE(test, wire_patience_ms(timeout, retries, lifetime), total_ms);
	if (timeout > 14)
		KUNIT_EXPECT_LT(test, wire_patience_ms(timeout - 1, retries, lifetime), total_ms);

	/* A lost REP is repeated in time, and short of stock's interval the server outwaits us. */
	KUNIT_EXPECT_LE(test, reply, 20);
	if (reply > 14 && retries)
		KUNIT_EXPECT_LE(test, 2U << (reply - 8), total_ms);
	if (reply < 20 && retries == KCMA_MAX_CONNECT_RETRIES)
		KUNIT_EXPECT_GE(test, 16U << (reply - 8), total_ms);
	KUNIT_EXPECT_LE(test, cma_timing_sidr_ms(total_ms, retries), 4096);
}

static void wire_response_timeouts(struct kunit *test)
{
	static const u32 totals[] = { 1, 1000, 3000, 9216, 9217, KCMA_MAX_CONNECT_TIMEOUT_MS };

	for (int retries = 0; retries <= KCMA_MAX_CONNECT_RETRIES; retries++) {
		for (int lifetime = 0; lifetime < 32; lifetime++) {
			KUNIT_EXPECT_EQ(test, cma_timing_request(0, retries, lifetime), 20);
			KUNIT_EXPECT_EQ(test, cma_timing_reply(0, retries), 20);
			KUNIT_EXPECT_EQ(test, cma_timing_sidr_ms(0, retries), 4096);
			for (int i = 0; i < ARRAY_SIZE(totals); i++)
				wire_expect_tight_timeout(test, totals[i], retries, lifetime);
		}
	}
}

static struct kunit_case wire_cases[] = {
	KUNIT_CASE_PARAM(wire_ip_header_is_built, wire_family_gen_params),
	KUNIT_CASE_PARAM(wire_ip_header_is_parsed, wire_family_gen_params),
	KUNIT_CASE(wire_only_version_0_is_spoken),
	KUNIT_CASE(wire_other_ip_versions_mean_af_ib),
	KUNIT_CASE(wire_af_ib_has_no_header),
	KUNIT_CASE(wire_every_length),
	KUNIT_CASE_PARAM(wire_sdp_hello_is_completed, wire_family_gen_params),
	KUNIT_CASE_PARAM(wire_sdp_needs_major_version_2, wire_family_gen_params),
	KUNIT_CASE(wire_service_ids),
	KUNIT_CASE(wire_flow_labels),
	KUNIT_CASE(wire_response_timeouts),
	{}
};

static struct kunit_suite wire_suite = {
	.name		= "kcma_wire",
	.test_cases	= wire_cases,
};

kunit_test_suite(wire_suite);
