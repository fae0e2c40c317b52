// SPDX-License-Identifier: GPL-2.0
/* Unreliable datagram ids: service resolution (SIDR) and multicast. */
#include "abi.h"

#define ENOTSUPP 524
#define GROUP_UID 0x6700000001

static struct end ud_bound(void)
{
	return bound(channel(), RDMA_PS_UDP, ADDR(local4(), 0));
}

static int try_join(const struct end *end, const char *ip, uint32_t *group)
{
	return kcma_join_mcast(end->fd, end->id, GROUP_UID, ADDR(ip, 0),
			       RDMA_MC_JOIN_FLAG_FULLMEMBER, group);
}

static struct pair sidr_pair(struct ucma_abi_event_resp *request)
{
	struct pair pair = { .listener = listening(channel(), RDMA_PS_UDP, ADDR(local4(), 0), 0) };
	struct ucma_abi_conn_param param = { .private_data_len = 181 };

	memset(param.private_data, 0x5a, sizeof(param.private_data));
	pair.client = routed(channel(), RDMA_PS_UDP, ADDR(local4(), local_port(&pair.listener)));
	EXPECT_ERR(kcma_connect(pair.client.fd, pair.client.id, &param, NULL), EINVAL);
	param.private_data_len = 179;
	OK(kcma_connect(pair.client.fd, pair.client.id, &param, NULL));
	pair.server = requested(&pair.listener, request);
	return pair;
}

static bool igmp_member(void)
{
	char *groups = read_file("/proc/net/igmp"), wanted[9];
	bool found;

	snprintf(wanted, sizeof(wanted), "%08X", inet_addr(GROUP4));
	found = strstr(groups, wanted);
	free(groups);
	return found;
}

TEST(sidr_resolves_a_service, .only = ROCE)
{
	struct ucma_abi_event_resp event;
	const struct ucma_abi_ud_param *ud = &event.param.ud;
	struct pair pair = sidr_pair(&event);
	struct ucma_abi_conn_param param = {
		.qp_num = 0x1234, .reserved = 0x777, .private_data = "abc", .private_data_len = 3,
	};

	EXPECT_EQ(ud->private_data_len, 180);
	EXPECT(all_bytes(ud->private_data, 179, 0x5a) && all_bytes(ud->private_data + 179, 77, 0));
	OK(kcma_accept(pair.server.fd, pair.server.id, 1, &param, NULL));
	event = EXPECT_EVENT(pair.client.fd, ESTABLISHED, 0);
	EXPECT_EQ(ud->qp_num, 0x1234);
	EXPECT_EQ(ud->qkey, DEFAULT_QKEY);	/* the caller's counts only with AF_IB */
	EXPECT_EQ(ud->private_data_len, 136);
	EXPECT(!strcmp((const char *)ud->private_data, "abc"));
	EXPECT(ud->ah_attr.is_global && ud->ah_attr.port_num == 1);
	EXPECT(!memcmp(ud->ah_attr.grh.dgid, query_route(&pair.client).ib_route[0].dgid, 16));
	EXPECT_NO_EVENT(pair.server.fd);
}

TEST(sidr_refusals, .only = ROCE)
{
	struct pair pair = sidr_pair(NULL);
	struct ucma_abi_conn_param param = { .private_data_len = 137 };
	struct ucma_abi_event_resp event;

	OK(kcma_reject(pair.server.fd, pair.server.id, 0, "no", 2));
	event = EXPECT_EVENT(pair.client.fd, UNREACHABLE, SIDR_REJECT);
	EXPECT(!strcmp((const char *)event.param.ud.private_data, "no"));

	pair = sidr_pair(NULL);
	EXPECT_ERR(kcma_accept(pair.server.fd, pair.server.id, 1, &param, NULL), EINVAL);
	EXPECT_EVENT(pair.client.fd, UNREACHABLE, SIDR_REJECT);

	pair = sidr_pair(NULL);
	destroy(&pair.server);
	EXPECT_EVENT(pair.client.fd, UNREACHABLE, SIDR_REJECT);

	EXPECT_EVENT(connecting(channel(), RDMA_PS_UDP, ADDR(local4(), 7)).fd, UNREACHABLE,
		     SIDR_UNSUPPORTED);
}

TEST(datagram_qp_attributes, .only = ROCE)
{
	struct end end = ud_bound();
	struct ib_uverbs_qp_attr attr;

	OK(kcma_init_qp_attr(end.fd, end.id, IBV_QPS_INIT, &attr));
	EXPECT_EQ(attr.qp_attr_mask, IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_QKEY);
	EXPECT_EQ(attr.qkey, DEFAULT_QKEY);
}

TEST(join_and_leave, .only = ROCE)
{
	struct end end = ud_bound();
	struct ucma_abi_event_resp event;
	uint32_t group, events;

	OK(kcma_join_ip_mcast(end.fd, end.id, GROUP_UID, ADDR(GROUP4, 0), &group));
	EXPECT_EQ(group, 0);
	event = EXPECT_EVENT(end.fd, MULTICAST_JOIN, 0);
	EXPECT(event.uid == GROUP_UID && event.id == group);
	EXPECT(event.param.ud.qp_num == 0xffffff && event.param.ud.qkey == DEFAULT_QKEY);
	EXPECT_EQ(event.param.ud.private_data_len, 0);
	EXPECT_EQ(event.param.ud.ah_attr.grh.hop_limit, 64);
	EXPECT(!memcmp(event.param.ud.ah_attr.grh.dgid, "\0\0\0\0\0\0\0\0\0\0\xff\xff\xe9\xfc\0\1",
		       16));
	EXPECT(igmp_member());

	EXPECT_ERR(kcma_leave_mcast(channel(), group, NULL), EINVAL);
	OK(kcma_leave_mcast(end.fd, group, &events));
	EXPECT_EQ(events, 1);
	EXPECT(!igmp_member());
	EXPECT_ERR(kcma_leave_mcast(end.fd, group, NULL), ENOENT);
	EXPECT_EQ(destroy(&end), 1);
}

TEST(a_send_only_member_stays_out_of_igmp, .only = ROCE)
{
	struct end end = ud_bound();
	uint32_t group;

	OK(kcma_join_mcast(end.fd, end.id, GROUP_UID, ADDR(GROUP4, 0),
			   RDMA_MC_JOIN_FLAG_SENDONLY_FULLMEMBER, &group));
	EXPECT_EVENT(end.fd, MULTICAST_JOIN, 0);
	EXPECT(!igmp_member());
}

TEST(leave_and_destroy_drop_the_groups_unread_events, .only = ROCE)
{
	struct end end = ud_bound();
	uint32_t group, events;

	OK(try_join(&end, GROUP4, &group));
	EXPECT(event_within(end.fd, -1));
	OK(kcma_leave_mcast(end.fd, group, &events));
	EXPECT_EQ(events, 0);
	EXPECT_NO_EVENT(end.fd);

	OK(try_join(&end, GROUP4, &group));
	EXPECT(event_within(end.fd, -1));
	EXPECT_EQ(destroy(&end), 0);
	EXPECT_NO_EVENT(end.fd);
	EXPECT(!igmp_member());
	EXPECT_ERR(kcma_leave_mcast(end.fd, group, NULL), ENOENT);
}

TEST(groups_migrate_with_their_id, .only = ROCE)
{
	struct end end = ud_bound();
	int fd = channel();
	uint32_t group;

	OK(try_join(&end, GROUP4, &group));
	EXPECT(event_within(end.fd, -1));
	OK(kcma_migrate_id(fd, end.id, end.fd, NULL));
	EXPECT_EVENT(fd, MULTICAST_JOIN, 0);
	EXPECT_ERR(kcma_leave_mcast(end.fd, group, NULL), EINVAL);
	OK(kcma_leave_mcast(fd, group, NULL));
}

TEST(joins_that_are_refused, .only = ROCE)
{
	struct end end = ud_bound(), rc = bound(end.fd, RDMA_PS_TCP, ADDR(local4(), 0));
	struct end listener = listening(end.fd, RDMA_PS_UDP, ADDR(local4(), 0), 0);
	uint32_t group;
	struct ucma_abi_join_mcast m = {
		.response = (uintptr_t)&group, .id = end.id, .addr_size = 28,
		.addr = parse_address(GROUP4, 0).storage,
	};

	EXPECT_ERR(try_join(&rc, GROUP4, &group), EINVAL);
	EXPECT_ERR(try_join(&listener, GROUP4, &group), EINVAL);
	EXPECT_ERR(try_join(&end, "0.0.0.0", &group), EINVAL);
	EXPECT_ERR(try_join(&end, "ff0e::db8:0:1", &group), ENOTSUPP);
	EXPECT_ERR(try_join(&end, GROUP4, BAD_POINTER), EFAULT);
	EXPECT_ERR(kcma_join_mcast(end.fd, end.id, 1, ADDR(GROUP4, 0), 2, &group), EINVAL);
	EXPECT_ERR(write_command(end.fd, UCMA_CMD_JOIN_MCAST, 152, 4, &m, sizeof(m)), EINVAL);
	EXPECT_NO_EVENT(end.fd);
	EXPECT(!igmp_member());
}

TEST(iwarp_has_no_multicast, .only = IWARP)
{
	struct end end = ud_bound();
	uint32_t group;

	EXPECT_ERR(try_join(&end, GROUP4, &group), ENOSYS);
}
