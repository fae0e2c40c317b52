// SPDX-License-Identifier: GPL-2.0
/* Address and route resolution, and the queries that report their results. */
#include <sys/utsname.h>
#include "abi.h"

#define MAPPED4 "::ffff:192.0.2.1"

static bool gid_is(const void *gid, const char *text)
{
	return !memcmp(gid, &((union address[]){ parse_address(text, 0) })->in6.sin6_addr, 16);
}

static int stock_packet_lifetime(void)
{
	struct utsname name;

	OK(SYS(uname(&name)));
	return strncmp(name.release, "6.1.", 4) ? 16 : 18;
}

TEST(resolve_binds_and_fills_both_addresses)
{
	const char *const ips[] = { local4(), local6() };

	for (size_t i = 0; i < ARRAY_SIZE(ips); i++) {
		struct end end = created(channel(), RDMA_PS_TCP);
		struct ucma_abi_query_route_resp route;
		struct ucma_abi_event_resp event;

		OK(kcma_resolve_ip(end.fd, end.id, NULL, ADDR(ips[i], 99), RESOLVE_MS));
		event = EXPECT_EVENT(end.fd, ADDR_RESOLVED, 0);
		EXPECT_EQ(event.uid, end.uid);
		EXPECT(all_bytes(&event.param, sizeof(event.param) + sizeof(event.ece), 0));
		route = query_route(&end);
		EXPECT(address_is(&route.src_addr, ips[i]) && port_of(&route.src_addr));
		EXPECT(address_is(&route.dst_addr, ips[i]));
		EXPECT_EQ(port_of(&route.dst_addr), 99);
		EXPECT(route.node_guid);
		EXPECT_EQ(route.port_num, 1);
		EXPECT_EQ(route.num_paths, 0);
	}
}

TEST(resolve_takes_the_source_only_from_an_idle_id)
{
	struct end idle = created(channel(), RDMA_PS_TCP);
	struct end end = bound(idle.fd, RDMA_PS_TCP, ADDR(local4(), 7001));

	OK(kcma_resolve_addr(idle.fd, idle.id, ADDR(SECOND4, 7002), ADDR(SILENT4, 1), RESOLVE_MS));
	EXPECT_EVENT(idle.fd, ADDR_RESOLVED, 0);
	EXPECT_EQ(local_port(&idle), 7002);
	OK(kcma_resolve_addr(end.fd, end.id, ADDR(SECOND4, 7003), ADDR(SILENT4, 1), RESOLVE_MS));
	EXPECT_EVENT(end.fd, ADDR_RESOLVED, 0);
	EXPECT_EQ(local_port(&end), 7001);
}

TEST(resolve_reports_routing_errors_at_once)
{
	struct end end = created(channel(), RDMA_PS_TCP);

	EXPECT_ERR(kcma_resolve_addr(end.fd, end.id, NULL, ADDR(UNROUTED4, 1), 1000), ENETUNREACH);
	EXPECT(local_port(&end));
	EXPECT_ERR(kcma_resolve_addr(end.fd, end.id, NULL, ADDR(local6(), 1), 1000), EINVAL);
	EXPECT_NO_EVENT(end.fd);
	OK(kcma_resolve_addr(end.fd, end.id, NULL, ADDR(local4(), 1), RESOLVE_MS));
	EXPECT_EVENT(end.fd, ADDR_RESOLVED, 0);
	EXPECT_ERR(kcma_resolve_addr(end.fd, end.id, NULL, ADDR(local4(), 1), 1000), EINVAL);
}

TEST(address_errors_leave_the_id_bound_for_another_try)
{
	struct end end = created(channel(), RDMA_PS_TCP);
	struct ucma_abi_query_addr_resp reply;

	OK(kcma_resolve_addr(end.fd, end.id, NULL, ADDR(PLAIN_PEER4, 1), RESOLVE_MS));
	EXPECT_EVENT(end.fd, ADDR_ERROR, -ENODEV);
	reply = query_addr(&end);
	EXPECT(address_is(&reply.src_addr, "0.0.0.0") && port_of(&reply.src_addr));

	end = bound(end.fd, RDMA_PS_TCP, ADDR(local4(), 0));
	OK(kcma_resolve_addr(end.fd, end.id, NULL, ADDR(ABSENT4, 1), 100));
	EXPECT_EVENT(end.fd, ADDR_ERROR, -ETIMEDOUT);
	OK(kcma_resolve_addr(end.fd, end.id, NULL, ADDR(SILENT4, 1), RESOLVE_MS));
	EXPECT_EVENT(end.fd, ADDR_RESOLVED, 0);
}

TEST(destroy_cancels_a_resolution)
{
	struct end end = created(channel(), RDMA_PS_TCP);

	OK(kcma_resolve_addr(end.fd, end.id, NULL, ADDR(ABSENT4, 1), 600000));
	EXPECT_ERR(kcma_resolve_route(end.fd, end.id, RESOLVE_MS), EINVAL);
	EXPECT_EQ(destroy(&end), 0);
	EXPECT_NO_EVENT(end.fd);
}

TEST(iwarp_cannot_resolve_a_wildcard_destination, .only = IWARP)
{
	static const char *const wildcards[] = { "0.0.0.0", "127.0.0.1", "::1" };
	int fd = channel();

	for (size_t i = 0; i < ARRAY_SIZE(wildcards); i++)
		EXPECT_ERR(kcma_resolve_addr(fd, created(fd, RDMA_PS_TCP).id, NULL,
					     ADDR(wildcards[i], 1), RESOLVE_MS), EINVAL);
	EXPECT_NO_EVENT(fd);
}

TEST(a_wildcard_destination_resolves_to_the_first_device, .only = ROCE)
{
	struct end end = resolved(channel(), RDMA_PS_TCP, ADDR("0.0.0.0", 1));
	struct ucma_abi_query_addr_resp reply = query_addr(&end);

	EXPECT(reply.node_guid);
	EXPECT(address_is(&reply.src_addr, "127.0.0.1"));
	end = resolved(end.fd, RDMA_PS_TCP, ADDR("::1", 1));
	reply = query_addr(&end);
	EXPECT(address_is(&reply.src_addr, "::1"));
}

TEST(route_needs_a_resolved_address_and_a_timeout)
{
	struct end end = bound(channel(), RDMA_PS_TCP, ADDR(local4(), 0));

	EXPECT_ERR(kcma_resolve_route(end.fd, end.id, RESOLVE_MS), EINVAL);
	end = resolved(end.fd, RDMA_PS_TCP, ADDR(local4(), 1));
	EXPECT_ERR(kcma_resolve_route(end.fd, end.id, 0), EINVAL);
	EXPECT_ERR(kcma_listen(end.fd, end.id, 0), EINVAL);
	OK(kcma_resolve_route(end.fd, end.id, RESOLVE_MS));
	EXPECT_EVENT(end.fd, ROUTE_RESOLVED, 0);
	EXPECT_ERR(kcma_resolve_route(end.fd, end.id, RESOLVE_MS), EINVAL);
	EXPECT_EQ(query_route(&end).num_paths, ROCE_OR_IWARP(1, 0));
}

TEST(roce_path_record, .only = ROCE)
{
	struct end end = resolved(channel(), RDMA_PS_TCP, ADDR(SILENT4, 4420));
	struct ib_user_path_rec path = query_route(&end).ib_route[0];

	EXPECT(gid_is(path.sgid, MAPPED4) && gid_is(path.dgid, "::ffff:" SILENT4));
	EXPECT_EQ(path.pkey, 0xffff);
	OK(kcma_resolve_route(end.fd, end.id, RESOLVE_MS));
	EXPECT_EVENT(end.fd, ROUTE_RESOLVED, 0);
	path = query_route(&end).ib_route[0];
	EXPECT(gid_is(path.sgid, MAPPED4) && gid_is(path.dgid, "::ffff:" SILENT4));
	EXPECT_EQ(path.pkey, 0xffff);
	EXPECT_EQ(path.reversible, 1);
	EXPECT_EQ(path.mtu, IBV_MTU_1024);
	EXPECT_EQ(path.hop_limit, 64);
	EXPECT_EQ(path.traffic_class, 0);
	EXPECT_EQ(path.packet_life_time, stock_packet_lifetime());
	EXPECT_EQ(ntohl(path.flow_label), (local_port(&end) * 31 + 4420) & 0xfffff);
}

TEST(a_path_that_only_just_fits_is_returned, .only = ROCE | OURS)
{
	struct end end = routed(channel(), RDMA_PS_TCP, ADDR(local4(), 1));
	struct {
		uint32_t count, reserved;
		struct ibv_path_data data;
	} reply = {};

	OK(kcma_query(end.fd, end.id, UCMA_QUERY_PATH, &reply, sizeof(reply)));
	EXPECT_EQ(reply.count, 1);
	EXPECT_EQ(reply.data.path.pkey, 0xffff);
}

TEST(queries_are_cut_to_the_room_given)
{
	struct end end = routed(channel(), RDMA_PS_TCP, ADDR(local4(), 1));
	uint32_t reply[128];
	struct ucma_abi_query m = { .response = (uintptr_t)reply, .id = end.id };
	static const struct { uint32_t cmd, what, out, written; } rows[] = {
		{ UCMA_CMD_QUERY_ROUTE, 0, 200, 200 },
		{ UCMA_CMD_QUERY_ROUTE, 0, 500, 208 },
		{ UCMA_CMD_QUERY, UCMA_QUERY_ADDR, 272, 272 },
		{ UCMA_CMD_QUERY, UCMA_QUERY_ADDR, 500, 280 },
		{ UCMA_CMD_QUERY, UCMA_QUERY_GID, 272, 272 },
		{ UCMA_CMD_QUERY, UCMA_QUERY_GID, 500, 280 },
		{ UCMA_CMD_QUERY, UCMA_QUERY_PATH, 8, 8 },
		{ UCMA_CMD_QUERY, UCMA_QUERY_PATH, 79, 8 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		context("row %zu", i);
		memset(reply, 0xa5, sizeof(reply));
		m.option = rows[i].what;
		OK(write_command(end.fd, rows[i].cmd, 16, rows[i].out, &m, sizeof(m)));
		EXPECT(reply[rows[i].written / 4 - 1] != 0xa5a5a5a5);
		EXPECT(all_bytes(reply + rows[i].written / 4, 512 - rows[i].written, 0xa5));
	}
	EXPECT_EQ(reply[0], ROCE_OR_IWARP(1, 0));
	EXPECT_ERR(kcma_query(end.fd, end.id, UCMA_QUERY_PATH, reply, 7), ENOSPC);
	EXPECT_ERR(kcma_query(end.fd, end.id, UCMA_QUERY_GID, reply, 271), ENOSPC);
	EXPECT_ERR(kcma_query(end.fd, end.id, 4, reply, sizeof(reply)), ENOSYS);
}

TEST(query_gid_gives_both_ends_as_af_ib, .only = ROCE)
{
	struct end end = routed(channel(), RDMA_PS_TCP, ADDR(SILENT4, 4420));
	struct ucma_abi_query_addr_resp reply;
	union address src, dst;

	OK(kcma_query(end.fd, end.id, UCMA_QUERY_GID, &reply, sizeof(reply)));
	src.storage = reply.src_addr;
	dst.storage = reply.dst_addr;
	EXPECT_EQ(reply.src_size, sizeof(src.ib));
	EXPECT_EQ(reply.dst_size, sizeof(dst.ib));
	EXPECT(src.ib.sib_family == AF_IB && dst.ib.sib_family == AF_IB);
	EXPECT(gid_is(&src.ib.sib_addr, MAPPED4) && gid_is(&dst.ib.sib_addr, "::ffff:" SILENT4));
	EXPECT_EQ(be64toh(src.ib.sib_sid), RDMA_PS_TCP << 16 | local_port(&end));
	EXPECT_EQ(be64toh(dst.ib.sib_sid), RDMA_PS_TCP << 16 | 4420);
	EXPECT_EQ(dst.ib.sib_pkey, reply.pkey);
}

TEST(qp_attributes_before_connecting)
{
	struct end end = resolved(channel(), RDMA_PS_TCP, ADDR(local4(), 1));
	int mask = IBV_QP_STATE | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS;
	struct ib_uverbs_qp_attr attr;

	OK(kcma_init_qp_attr(end.fd, end.id, IBV_QPS_INIT, &attr));
	EXPECT_EQ(attr.qp_attr_mask, ROCE_OR_IWARP(mask | IBV_QP_PKEY_INDEX, mask));
	EXPECT_EQ(attr.qp_state, IBV_QPS_INIT);
	EXPECT_EQ(attr.port_num, 1);
	EXPECT_EQ(attr.qp_access_flags, 0);
	EXPECT_ERR(kcma_init_qp_attr(end.fd, end.id, IBV_QPS_ERR + 1, &attr), EINVAL);
}
