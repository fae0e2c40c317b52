// SPDX-License-Identifier: GPL-2.0
/* How the device is found, how ids show in netlink, and what removing an RDMA device does. */
#include <linux/netlink.h>
#include <rdma/rdma_netlink.h>
#include <sys/stat.h>
#include "abi.h"

/* Returns the reply's attribute of type @wanted. */
static const void *ask_for_chardev(int wanted)
{
	static uint32_t reply[256];
	struct {
		struct nlmsghdr header;
		struct nlattr attr;
		char type[8];
	} request = {
		.header.nlmsg_len = sizeof(request),
		.header.nlmsg_type = RDMA_NL_GET_TYPE(RDMA_NL_NLDEV, RDMA_NLDEV_CMD_GET_CHARDEV),
		.header.nlmsg_flags = NLM_F_REQUEST,
		.attr = { NLA_HDRLEN + sizeof(request.type), RDMA_NLDEV_ATTR_CHARDEV_TYPE },
		.type = "rdma_cm",
	};
	int sock = socket(AF_NETLINK, SOCK_RAW, NETLINK_RDMA);
	char *at = (char *)reply + NLMSG_HDRLEN, *end = (char *)reply;

	OK(SYS(send(sock, &request, sizeof(request), 0)));
	end += OK(SYS(recv(sock, reply, sizeof(reply), 0)));
	while (at < end && ((struct nlattr *)at)->nla_len) {
		if (((struct nlattr *)at)->nla_type == wanted)
			return at + NLA_HDRLEN;
		at += NLA_ALIGN(((struct nlattr *)at)->nla_len);
	}
	FAIL("no attribute %d", wanted);
}

static int count(const char *text, const char *word)
{
	int found = 0;

	for (text = strstr(text, word); text; text = strstr(text + 1, word))
		found++;
	return found;
}

int ids_in_state(const char *state)
{
	char word[32];

	snprintf(word, sizeof(word), " state %s ", state);
	return count(output_of("rdma resource show cm_id"), word);
}

static void add_spare_device(void)
{
	EXPECT_EQ(shell("rdma link add spare type $DEVICE netdev spare0"), 0);
}

static void remove_spare_device(void)
{
	EXPECT_EQ(shell("rdma link delete spare"), 0);
}

TEST(discovery_by_sysfs_and_netlink)
{
	struct stat st;
	uint64_t value;

	EXPECT(!strcmp(read_file("/sys/class/misc/rdma_cm/abi_version"), "4\n"));
	EXPECT(!strcmp(ask_for_chardev(RDMA_NLDEV_ATTR_CHARDEV_NAME), "rdma_cm"));
	memcpy(&value, ask_for_chardev(RDMA_NLDEV_ATTR_CHARDEV_ABI), sizeof(value));
	EXPECT_EQ(value, 4);
	memcpy(&value, ask_for_chardev(RDMA_NLDEV_ATTR_CHARDEV), sizeof(value));
	OK(SYS(stat(KCMA_DEVICE, &st)));
	EXPECT_EQ(value, st.st_rdev);
}

TEST(the_netlink_query_loads_the_module)
{
	EXPECT_EQ(shell("rmmod rdma_ucm"), 0);
	EXPECT_ERR(kcma_open(0), ENOENT);
	ask_for_chardev(RDMA_NLDEV_ATTR_CHARDEV_ABI);
	channel();
}

TEST(rdma_resource_lists_ids_that_have_a_device)
{
	struct pair pair = connected_pair(local4());
	int fd = channel();
	char wanted[128], *list;

	created(fd, RDMA_PS_TCP);
	bound(fd, RDMA_PS_TCP, ADDR("0.0.0.0", 7201));
	bound(fd, RDMA_PS_UDP, ADDR(local4(), 7202));
	listening(fd, RDMA_PS_TCP, ADDR("0.0.0.0", 7203), 0);
	resolved(fd, RDMA_PS_TCP, ADDR(local4(), 7204));
	routed(fd, RDMA_PS_TCP, ADDR(local4(), 7205));
	list = output_of("rdma resource show cm_id");
	context("%s", list);

	snprintf(wanted, sizeof(wanted), " pid %d comm abi ", getpid());
	EXPECT_EQ(count(list, wanted), 7);
	EXPECT_EQ(count(list, "\n"), 7);
	EXPECT_EQ(count(list, "state ADDR_BOUND ps UDP"), 1);
	EXPECT_EQ(count(list, "state LISTEN ps TCP"), 2);
	EXPECT_EQ(count(list, "state ADDR_RESOLVED"), 1);
	EXPECT_EQ(count(list, "state ROUTE_RESOLVED"), 1);
	EXPECT_EQ(count(list, "qp-type RC state CONNECT"), 2);
	EXPECT_EQ(count(list, "src-addr 0.0.0.0:7203"), 1);
	snprintf(wanted, sizeof(wanted), "src-addr %s:%u dst-addr %s:%u", local4(),
		 local_port(&pair.server), local4(), local_port(&pair.client));
	EXPECT_EQ(count(list, wanted), 1);
}

TEST(device_removal_does_not_wait_for_user_space)
{
	struct end wildcard = listening(channel(), RDMA_PS_TCP, ADDR("0.0.0.0", 0), 0), client;
	struct end end = created(channel(), RDMA_PS_TCP), listener, server;

	add_spare_device();
	/* The GID table is filled in the background. */
	AWAIT(!kcma_bind(end.fd, end.id, ADDR(SPARE4, 7206)));
	OK(kcma_resolve_addr(end.fd, end.id, NULL, ADDR(SPARE4, 1), RESOLVE_MS));
	EXPECT(event_within(end.fd, -1));
	listener = listening(channel(), RDMA_PS_TCP, ADDR(SPARE4, 0), 0);
	remove_spare_device();

	EXPECT_EVENT(end.fd, ADDR_RESOLVED, 0);
	EXPECT_EQ(EXPECT_EVENT(end.fd, DEVICE_REMOVAL, 0).uid, end.uid);
	EXPECT_EVENT(listener.fd, DEVICE_REMOVAL, 0);
	expect_from_every_command(end.fd, end.id, ENXIO);
	context("after the commands");
	EXPECT_ERR(kcma_migrate_id(channel(), end.id, end.fd, NULL), ENXIO);
	AWAIT(!kcma_bind(end.fd, created(end.fd, RDMA_PS_TCP).id, ADDR("0.0.0.0", 7206)));
	EXPECT_EQ(destroy(&end), 2);

	EXPECT_NO_EVENT(wildcard.fd);
	client = connecting(channel(), RDMA_PS_TCP, ADDR(local4(), local_port(&wildcard)));
	server = requested(&wildcard, NULL);
	establish(&client, &server);
}

TEST(device_removal_ends_each_of_many_ids)
{
	struct end ends[100];
	int fd = channel();

	add_spare_device();
	for (size_t i = 0; i < ARRAY_SIZE(ends); i++) {
		ends[i] = created(fd, RDMA_PS_TCP);
		AWAIT(!kcma_bind(fd, ends[i].id, ADDR(SPARE4, 0)));
	}
	remove_spare_device();

	for (size_t i = 0; i < ARRAY_SIZE(ends); i++)
		EXPECT_EVENT(fd, DEVICE_REMOVAL, 0);
	EXPECT_NO_EVENT(fd);
	for (size_t i = 0; i < ARRAY_SIZE(ends); i++) {
		EXPECT_ERR(kcma_listen(fd, ends[i].id, 0), ENXIO);
		EXPECT_EQ(destroy(&ends[i]), 1);
	}
}
