// SPDX-License-Identifier: GPL-2.0
/* What an administrator configures in opensm: partitions, QoS and LMC. See tests/vhca/opensm/. */
#include "opensm.h"

#define SERVED		0x8004
#define CLOSED		0x8005
#define LIMITED(pkey)	((pkey) & 0x7fff)
#define NEAR4_SERVED	"198.18.4.1"
#define FAR4_SERVED	"198.18.4.2"
#define QOS_PORT	7100

static struct end resolved_in(uint16_t pkey, const char *src, const char *dst)
{
	return resolve(near_rc(), PARTITION_GID(src, 0, pkey), PARTITION_GID(dst, PORT, pkey));
}

static struct pair connect_in(uint16_t pkey, const char *src, const char *dst)
{
	return live_connection(listen_on(near_rc(), PARTITION_GID(dst, PORT, pkey)),
			       find_route(resolved_in(pkey, src, dst)));
}

static void expect_no_path(struct end client)
{
	OK(kcma_resolve_route(client.fd, client.id, RESOLVE_MS));
	SAW(client, ROUTE_ERROR, -EINVAL);
}

OPENSM_COMPARED(opensm_limited_member_calls_a_full_one)
{
	struct pair pair = live_connection(listen_on(far_rc(), ADDR(FAR4_SERVED, PORT)),
					   route(near_rc(), NULL, ADDR(FAR4_SERVED, PORT)));

	EXPECT_EQ(LIMITED(be16toh(path_of(&pair.server).pkey)), LIMITED(SERVED));
	disconnect(&pair);
}

OPENSM_COMPARED(opensm_full_member_calls_a_limited_one)
{
	struct pair pair = live_connection(listen_on(near_rc(), ADDR(NEAR4_SERVED, PORT)),
					   route(far_rc(), NULL, ADDR(NEAR4_SERVED, PORT)));

	disconnect(&pair);
}

OPENSM_COMPARED(opensm_limited_member_by_gid)
{
	connect_in(SERVED, NEAR_GID, FAR_GID);
}

OPENSM_COMPARED(opensm_limited_member_by_gid_and_its_own_pkey)
{
	connect_in(LIMITED(SERVED), NEAR_GID, FAR_GID);
}

OPENSM_COMPARED(opensm_limited_member_of_the_default_partition)
{
	connect_in(0xffff, SECOND_PORT_GID, FAR_GID);
}

OPENSM_COMPARED(opensm_limited_member_uses_sidr)
{
	struct pair pair = request(listen_on(far_id(RDMA_PS_UDP, IBV_QPT_UD), ADDR(FAR4_SERVED, PORT)),
				   route(near_id(RDMA_PS_UDP, IBV_QPT_UD), NULL,
					 ADDR(FAR4_SERVED, PORT)));

	send_reply(&pair);
	EXPECT_EQ(SAW(pair.client, ESTABLISHED, 0).param.ud.ah_attr.dlid, FAR_LID);
}

OPENSM_COMPARED(opensm_limited_member_joins_a_group)
{
	struct end member = bound(channel(), RDMA_PS_UDP, ADDR(NEAR4_SERVED, 0));
	uint32_t group;

	OK(kcma_join_ip_mcast(member.fd, member.id, 1, ADDR("239.1.2.3", 0), &group));
	SAW(member, MULTICAST_JOIN, 0);
	EXPECT(!strcmp(memberships(), "ff12:4001:8004::f01:203 11 1\n"));
}

OPENSM_COMPARED(opensm_limited_members_have_no_path)
{
	expect_no_path(resolved_in(SERVED, NEAR_GID, SECOND_PORT_GID));
}

OPENSM_COMPARED(opensm_no_path_leaves_a_partition)
{
	expect_no_path(resolved_in(CLOSED, FAR_GID, NEAR_GID));
}

OPENSM_COMPARED(opensm_no_path_to_an_unknown_gid)
{
	expect_no_path(resolved_in(0xffff, NEAR_GID, "fe80::200:0:0:99"));
}

static void expect_service_level(struct pair pair, int sl)
{
	EXPECT_EQ(be16toh(path_of(&pair.client).qosclass_sl) & 0xf, sl);
	EXPECT_EQ(qp_attr(&pair.client, IBV_QPS_RTR).ah_attr.sl, sl);
	EXPECT_EQ(qp_attr(&pair.server, IBV_QPS_RTR).ah_attr.sl, sl);
}

static struct end resolved_with_tos(uint8_t tos)
{
	return resolve(with_tos(tos), NULL, ADDR(FAR4, PORT));
}

/* The two queries are in flight together, and differ in nothing else. */
OPENSM_COMPARED(opensm_qos_by_tos)
{
	struct end listener = far_listener();
	struct end plain = resolved_with_tos(0x44), marked = resolved_with_tos(0x45);

	fabric("hold path 2");
	OK(kcma_resolve_route(plain.fd, plain.id, RESOLVE_MS));
	OK(kcma_resolve_route(marked.fd, marked.id, RESOLVE_MS));
	fabric("release");
	SAW(plain, ROUTE_RESOLVED, 0);
	SAW(marked, ROUTE_RESOLVED, 0);
	expect_service_level(live_connection(listener, plain), 0);
	expect_service_level(live_connection(listener, marked), 5);
}

OPENSM_COMPARED(opensm_qos_by_port_number)
{
	struct pair pair = live_connection(listen_on(far_rc(), ADDR(FAR4, QOS_PORT)),
					   route(near_rc(), NULL, ADDR(FAR4, QOS_PORT)));

	expect_service_level(pair, 3);
	EXPECT_EQ(qp_attr(&pair.client, IBV_QPS_RTR).path_mtu, IBV_MTU_1024);
	EXPECT_EQ(qp_attr(&pair.server, IBV_QPS_RTR).path_mtu, IBV_MTU_1024);
	EXPECT_EQ(qp_attr(&pair.client, IBV_QPS_RTR).ah_attr.static_rate, IBV_RATE_2_5_GBPS);
}

OPENSM_COMPARED(opensm_qos_by_partition)
{
	expect_service_level(connect_in(0x8002, NEAR_GID, FAR_GID), 2);
}

/* The SA answers with base LIDs. A caller that spreads its load brings a path with the others. */
OPENSM_COMPARED(opensm_lmc_gives_each_port_four_lids)
{
	struct ibv_path_data other = { .flags = USABLE_PATH };
	struct end listener = far_listener(), client;
	struct pair base, offset;

	restart_opensm("11:110:113 12:120:123 21:210:213 41:4:7 42:8:b f0:3:3", "--lmc 2");
	EXPECT_EQ(near_port("lid_mask_count"), 2);
	base = live_connection(listener, routed_to_far());
	other.path = path_of(&base.client);
	EXPECT_EQ(be16toh(other.path.slid), 0x110);
	EXPECT_EQ(be16toh(other.path.dlid), 0x210);

	other.path.slid = htobe16(0x111);
	other.path.dlid = htobe16(0x212);
	client = resolve(near_rc(), NULL, ADDR(FAR4, PORT));
	OK(kcma_set_option(client.fd, client.id, RDMA_OPTION_IB, RDMA_OPTION_IB_PATH, &other,
			   sizeof(other)));
	SAW(client, ROUTE_RESOLVED, 0);
	offset = live_connection(listener, client);
	note_id("client", &offset.client);
	EXPECT_EQ(qp_attr(&offset.client, IBV_QPS_RTR).ah_attr.src_path_bits, 1);
	EXPECT_EQ(qp_attr(&offset.server, IBV_QPS_RTR).ah_attr.src_path_bits, 2);
	disconnect(&offset);
	disconnect(&base);
}
