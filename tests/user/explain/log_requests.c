// SPDX-License-Identifier: GPL-2.0
/* The netlink family, asked directly: damaged requests, and dumps that are left half-read. */
#include <kcma_netlink.h>
#include <linux/genetlink.h>
#include <linux/rtnetlink.h>
#include <stddef.h>
#include "log.h"

static _Alignas(struct nlmsghdr) char request_buffer[256], reply[32768];

static struct nlmsghdr *request_for(uint16_t family, uint8_t command, uint16_t flags)
{
	struct nlmsghdr *request = memset(request_buffer, 0, sizeof(request_buffer));

	request->nlmsg_len = NLMSG_LENGTH(GENL_HDRLEN);
	request->nlmsg_type = family;
	request->nlmsg_flags = NLM_F_REQUEST | flags;
	((struct genlmsghdr *)NLMSG_DATA(request))->cmd = command;
	return request;
}

static void put(struct nlmsghdr *request, uint16_t type, const void *data, size_t size)
{
	struct rtattr *attr = (void *)request + request->nlmsg_len;

	*attr = (struct rtattr){ RTA_LENGTH(size), type };
	memcpy(RTA_DATA(attr), data, size);
	request->nlmsg_len += RTA_SPACE(size);
}

/* The attribute's payload, or NULL. */
static const void *find(const struct nlmsghdr *message, uint16_t type)
{
	struct rtattr *attr = NLMSG_DATA(message) + GENL_HDRLEN;
	int left = NLMSG_PAYLOAD(message, GENL_HDRLEN);

	while (RTA_OK(attr, left) && attr->rta_type != type)
		attr = RTA_NEXT(attr, left);
	return RTA_OK(attr, left) ? RTA_DATA(attr) : NULL;
}

static int open_socket(void)
{
	return OK(SYS(socket(AF_NETLINK, SOCK_RAW | SOCK_NONBLOCK, NETLINK_GENERIC)));
}

static void send_request(int fd, const struct nlmsghdr *request)
{
	OK(SYS(send(fd, request, request->nlmsg_len, 0)));
}

static uint16_t find_family(void)
{
	struct nlmsghdr *request = request_for(GENL_ID_CTRL, CTRL_CMD_GETFAMILY, 0);
	int fd = open_socket();

	put(request, CTRL_ATTR_FAMILY_NAME, KCMA_NL_FAMILY, sizeof(KCMA_NL_FAMILY));
	send_request(fd, request);
	OK(SYS(recv(fd, reply, sizeof(reply), 0)));
	return *(uint16_t *)find((struct nlmsghdr *)reply, CTRL_ATTR_FAMILY_ID);
}

struct answer {
	int rows, error;
	bool with_uid_0, with_netns;
};

static void note(struct answer *answer, const struct nlmsghdr *message)
{
	const struct genlmsghdr *header = NLMSG_DATA(message);
	const uint32_t *uid;

	if (message->nlmsg_type < NLMSG_MIN_TYPE) {
		answer->error = answer->error ?: -*(int *)NLMSG_DATA(message);
		return;
	}
	answer->rows++;
	uid = find(message, KCMA_F_UID);
	answer->with_netns |= !!find(message, KCMA_F_NETNS);
	answer->with_uid_0 |= header->cmd == KCMA_NL_LOG_GET && uid && !*uid;
}

/* The kernel answers inside send() and recv(), so an empty socket is the end. */
static struct answer read_answer(int fd)
{
	struct answer answer = {};
	int size;

	while ((size = recv(fd, reply, sizeof(reply), 0)) > 0)
		for (struct nlmsghdr *at = (void *)reply; NLMSG_OK(at, size);
		     at = NLMSG_NEXT(at, size))
			note(&answer, at);
	EXPECT_EQ(errno, EAGAIN);
	return answer;
}

static struct answer answer_to(const struct nlmsghdr *request)
{
	int fd = open_socket();

	send_request(fd, request);
	return read_answer(fd);
}

LOG_TEST(bad_requests_are_refused)
{
	uint16_t family = find_family();
	struct nlmsghdr *request;

	EXPECT_EQ(answer_to(request_for(family, KCMA_NL_ID_GET, 0)).error, EOPNOTSUPP);
	EXPECT_EQ(answer_to(request_for(family, KCMA_NL_LOG_NTF, NLM_F_DUMP)).error, EOPNOTSUPP);
	request = request_for(family, KCMA_NL_LOG_GET, NLM_F_DUMP);
	put(request, KCMA_F_ID, &(uint32_t){ 1 }, sizeof(uint32_t));
	EXPECT_EQ(answer_to(request).error, EINVAL);
	request = request_for(family, KCMA_NL_ID_GET, NLM_F_DUMP);
	put(request, KCMA_F_ID, &(uint64_t){ 1 }, sizeof(uint64_t));
	EXPECT_EQ(answer_to(request).error, EINVAL);
}

LOG_TEST(a_half_read_dump_holds_nothing)
{
	int channel_fd = channel(), fd = open_socket();

	for (int i = 0; i < 1000; i++)
		created(channel_fd, RDMA_PS_TCP);
	send_request(fd, request_for(find_family(), KCMA_NL_ID_GET, NLM_F_DUMP));
	connected_pair(local4());
	EXPECT_EQ(read_answer(fd).rows, 1000);

	send_request(fd, request_for(find_family(), KCMA_NL_ID_GET, NLM_F_DUMP));
	close(channel_fd);
	EXPECT(read_answer(fd).rows < 1000);
}

/* The first bytes stay, so that each request reaches our family and no other. */
static void damage(struct nlmsghdr *request, size_t size)
{
	const size_t first = offsetof(struct nlmsghdr, nlmsg_flags);

	do
		((uint8_t *)request)[first + random() % (size - first)] =
			random() % 2 ? random() % 12 : random();
	while (random() % 2);
	if (random() % 4 == 0)
		request->nlmsg_len = random() % (size + 8);
}

static void fuzz(void)
{
	static const uint8_t commands[] = { KCMA_NL_ID_GET, KCMA_NL_LOG_GET, KCMA_NL_STATS_GET };
	int fd = open_socket(), answered = 0, refused = 0;
	int rounds = atoi(getenv("REQUESTS") ?: "600");
	uint16_t family = find_family();

	srandom(atoi(getenv("SEED") ?: "1") + getuid());
	for (int round = 0; round < rounds; round++) {
		struct nlmsghdr *request = request_for(family, commands[random() % 3], NLM_F_DUMP);
		struct answer answer;
		size_t size;

		context("round %d", round);
		if (random() % 2)
			put(request, KCMA_F_ALL_NETNS, "", 0);
		if (random() % 4 == 0)
			put(request, KCMA_F_ID, &(uint64_t){ random() % 64 }, sizeof(uint64_t));
		size = request->nlmsg_len;
		if (random() % 3)
			damage(request, size);
		OK(SYS(send(fd, request, size, 0)));

		/* Some dumps meet the next request, and some a closed socket. */
		if (random() % 4 == 0)
			continue;
		if (random() % 4 == 0) {
			close(fd);
			fd = open_socket();
			continue;
		}
		answer = read_answer(fd);
		answered += !!answer.rows;
		refused += !!answer.error;
		EXPECT(!getuid() || (!answer.with_uid_0 && !answer.with_netns));
	}
	EXPECT(answered > rounds / 20 && refused > rounds / 20);
}

LOG_TEST(fuzz_requests, .seconds = 3600)
{
	connected_pair(local4());
	fail_binds(7340, 20, 1);
	in_child(fuzz);
	OK(SYS(setuid(NOBODY)));
	fuzz();
}
