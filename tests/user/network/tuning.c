// SPDX-License-Identifier: GPL-2.0
/* The port defaults in configfs, and the way from a ToS to a service level. */
#include <fcntl.h>
#include <sys/stat.h>
#include "network.h"

#define CONFIGFS "/sys/kernel/config/rdma_cm/"
#define TOS(device) CONFIGFS device "/ports/1/default_roce_tos"
#define MODE(device) CONFIGFS device "/ports/1/default_roce_mode"
#define EXPECT_TEXT(path, text) EXPECT(!strcmp(read_file(path), text))

static struct ib_user_path_rec path_with_tos(const char *src, const char *dst, int tos)
{
	struct end end = created(channel(), RDMA_PS_TCP);

	AWAIT(!kcma_bind(end.fd, end.id, ADDR(src, 0)));
	if (tos >= 0)
		OK(kcma_set_option(end.fd, end.id, RDMA_OPTION_ID, RDMA_OPTION_ID_TOS,
				   &(uint8_t){ tos }, 1));
	OK(kcma_resolve_addr(end.fd, end.id, NULL, ADDR(dst, PORT), RESOLVE_MS));
	EXPECT_EVENT(end.fd, ADDR_RESOLVED, 0);
	OK(kcma_resolve_route(end.fd, end.id, RESOLVE_MS));
	EXPECT_EVENT(end.fd, ROUTE_RESOLVED, 0);
	return path_of(&end);
}

TEST(configfs_takes_what_the_port_supports)
{
	const char *mode = ROCE_OR_IWARP("RoCE v2\n", "IB/RoCE v1\n");

	EXPECT_ERR(SYS(mkdir(CONFIGFS "nonesuch", 0755)), ENODEV);
	OK(SYS(mkdir(CONFIGFS "right", 0755)));
	EXPECT_ERR(SYS(access(CONFIGFS "right/ports/0", F_OK)), ENOENT);
	EXPECT_ERR(SYS(access(CONFIGFS "right/ports/2", F_OK)), ENOENT);

	EXPECT_TEXT(MODE("right"), mode);
	write_file(MODE("right"), mode);
	EXPECT_ERR(try_write_file(MODE("right"), ROCE_OR_IWARP("IB/RoCE v1", "RoCE v2")), EINVAL);
	EXPECT_ERR(try_write_file(MODE("right"), "RoCE v3"), EINVAL);
	EXPECT_TEXT(MODE("right"), mode);

	EXPECT_TEXT(TOS("right"), "0\n");
	EXPECT_ERR(try_write_file(TOS("right"), "256"), ERANGE);
	EXPECT_ERR(try_write_file(TOS("right"), "high"), EINVAL);
	OK(SYS(rmdir(CONFIGFS "right")));
}

TEST(configfs_values_belong_to_the_device)
{
	char text[8];

	device_add("spare");
	OK(SYS(mkdir(CONFIGFS "spare", 0755)));
	write_file(TOS("spare"), "0x6a\n");
	OK(SYS(rmdir(CONFIGFS "spare")));
	OK(SYS(mkdir(CONFIGFS "spare", 0755)));
	EXPECT_TEXT(TOS("spare"), "106\n");

	device_delete("spare");
	EXPECT_ERR(SYS(read(open(TOS("spare"), O_RDONLY), text, sizeof(text))), ENODEV);
	EXPECT_ERR(try_write_file(MODE("spare"), "RoCE v2"), ENODEV);
	device_add("spare");
	EXPECT_TEXT(TOS("spare"), "0\n");
	OK(SYS(rmdir(CONFIGFS "spare")));
	device_delete("spare");
}

TEST(the_default_tos_serves_ids_that_set_none, .only = ROCE)
{
	struct pair pair;

	OK(SYS(mkdir(CONFIGFS "left", 0755)));
	set_for_this_case(TOS("left"), "16");
	EXPECT_EQ(path_with_tos(LEFT, RIGHT, 0).traffic_class, 0);
	EXPECT_EQ(path_with_tos(RIGHT, LEFT, -1).traffic_class, 0);

	pair = connected_between(LEFT_VLAN, RIGHT_VLAN);
	EXPECT_EQ(path_of(&pair.client).traffic_class, 16);
	EXPECT_EQ(path_of(&pair.server).traffic_class, 16);
	EXPECT_EQ(path_of(&pair.server).sl, 5);
}

/* A ToS of 0, 8, 16 or 24 means priority 0, 2, 6 or 4. */
static void expect_levels(const char *ip, int at_0, int at_8, int at_16, int at_24)
{
	context("from %s", ip);
	EXPECT_EQ(path_with_tos(ip, ip, 0).sl, at_0);
	EXPECT_EQ(path_with_tos(ip, ip, 8).sl, at_8);
	EXPECT_EQ(path_with_tos(ip, ip, 16).sl, at_16);
	EXPECT_EQ(path_with_tos(ip, ip, 24).sl, at_24);
}

TEST(the_service_level_is_the_vlan_priority, .only = ROCE)
{
	SHELL("ip link add upper link left.5 up type macvlan\n"
	      "ip address add 203.0.113.145/28 dev upper");
	expect_levels(LEFT, 0, 0, 0, 0);
	expect_levels(LEFT_VLAN, 1, 3, 5, 0);
	expect_levels("203.0.113.145", 1, 3, 5, 0);
}

TEST(traffic_classes_win_over_the_vlan_priority, .only = ROCE)
{
	SHELL("ip -batch - <<EOF\n"
	      "link add classes up numtxqueues 3 type dummy\n"
	      "link add classes.5 link classes up type vlan id 5 egress-qos-map 0:7 2:7 6:7\n"
	      "link add classes.mac link classes up type macvlan\n"
	      "address add 203.0.113.161/32 dev classes\n"
	      "address add 203.0.113.162/32 dev classes.5\n"
	      "address add 203.0.113.163/32 dev classes.mac\n"
	      "EOF\n");
	SHELL("tc qdisc add dev classes root mqprio num_tc 3 map %s queues 1@0 1@1 1@2 hw 0",
	      "0 0 1 0 0 0 2 0");
	device_add("classes");
	expect_levels("203.0.113.161", 0, 1, 2, 0);
	expect_levels("203.0.113.162", 0, 1, 2, 0);
	expect_levels("203.0.113.163", 0, 1, 2, 0);
}
