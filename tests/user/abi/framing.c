// SPDX-License-Identifier: GPL-2.0
/* The checks that every command passes: header, reply size, pointers and handles. */
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include "abi.h"

#define COMMAND(title, type, ...) {						\
	.name = #title, .cmd = UCMA_CMD_##title, .size = sizeof(struct ucma_abi_##type),	\
	.id_at = offsetof(struct ucma_abi_##type, id), __VA_ARGS__ }
#define REPLY(type, least) .reply_at = offsetof(struct ucma_abi_##type, response), .out = (least)

/* Every command that names an id. */
static const struct command {
	const char *name;
	uint32_t cmd;
	size_t size, id_at, reply_at, out;
	bool needs_device;
} commands[] = {
	COMMAND(DESTROY_ID, destroy_id, REPLY(destroy_id, 4)),
	COMMAND(BIND_IP, bind_ip),
	COMMAND(RESOLVE_IP, resolve_ip),
	COMMAND(RESOLVE_ROUTE, resolve_route, .needs_device = true),
	COMMAND(QUERY_ROUTE, query, REPLY(query, 200)),
	COMMAND(CONNECT, connect, .needs_device = true),
	COMMAND(LISTEN, listen),
	COMMAND(ACCEPT, accept, .needs_device = true),
	COMMAND(REJECT, reject, .needs_device = true),
	COMMAND(DISCONNECT, disconnect, .needs_device = true),
	COMMAND(INIT_QP_ATTR, init_qp_attr, REPLY(init_qp_attr, 144), .needs_device = true),
	COMMAND(SET_OPTION, set_option),
	COMMAND(NOTIFY, notify, .needs_device = true),
	COMMAND(JOIN_IP_MCAST, join_ip_mcast, REPLY(join_ip_mcast, 4), .needs_device = true),
	COMMAND(QUERY, query, REPLY(query, 272)),
	COMMAND(BIND, bind),
	COMMAND(RESOLVE_ADDR, resolve_addr),
	COMMAND(JOIN_MCAST, join_mcast, REPLY(join_mcast, 4), .needs_device = true),
};

union message {
	uint8_t bytes[512];
	struct ucma_abi_bind_ip bind_ip;
	struct ucma_abi_bind bind;
	struct ucma_abi_resolve_ip resolve_ip;
	struct ucma_abi_resolve_addr resolve_addr;
	struct ucma_abi_resolve_route resolve_route;
	struct ucma_abi_connect connect;
	struct ucma_abi_set_option set_option;
	struct ucma_abi_join_ip_mcast join_ip_mcast;
	struct ucma_abi_join_mcast join_mcast;
};

/* A body with nothing wrong in it, so that the one fault a case adds decides the errno. */
static union message well_formed(const struct command *command, uint32_t id)
{
	static uint8_t reply[512], tos;
	uint64_t pointer = (uintptr_t)reply;
	union address addr = parse_address(local4(), 0), group = parse_address(GROUP4, 0);
	union message m = { .bytes = {} };

	switch (command->cmd) {
	case UCMA_CMD_BIND_IP:
		m.bind_ip.addr = addr.in6;
		break;
	case UCMA_CMD_BIND:
		m.bind.addr = addr.storage;
		m.bind.addr_size = sizeof(addr.in);
		break;
	case UCMA_CMD_RESOLVE_IP:
		m.resolve_ip.dst_addr = addr.in6;
		break;
	case UCMA_CMD_RESOLVE_ADDR:
		m.resolve_addr.dst_addr = addr.storage;
		m.resolve_addr.dst_size = sizeof(addr.in);
		break;
	case UCMA_CMD_RESOLVE_ROUTE:
		m.resolve_route.timeout_ms = RESOLVE_MS;
		break;
	case UCMA_CMD_CONNECT:
		m.connect.conn_param.valid = 1;
		break;
	case UCMA_CMD_SET_OPTION:
		m.set_option.optval = (uintptr_t)&tos;
		m.set_option.optlen = sizeof(tos);
		break;
	case UCMA_CMD_JOIN_IP_MCAST:
		m.join_ip_mcast.addr = group.in6;
		break;
	case UCMA_CMD_JOIN_MCAST:
		m.join_mcast.addr = group.storage;
		m.join_mcast.addr_size = sizeof(group.in);
		break;
	}
	memcpy(m.bytes + command->id_at, &id, sizeof(id));
	if (command->out)
		memcpy(m.bytes + command->reply_at, &pointer, sizeof(pointer));
	context("%s", command->name);
	return m;
}

static long run_command(int fd, const struct command *command, uint32_t id)
{
	union message m = well_formed(command, id);

	return write_command(fd, command->cmd, command->size - 8, command->out, &m, command->size);
}

void expect_from_every_command(int fd, uint32_t id, int error)
{
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		if (commands[i].cmd != UCMA_CMD_DESTROY_ID || error != ENXIO)
			EXPECT_ERR(run_command(fd, &commands[i], id), error);
}

/* Only an id that is still idle and unbound can do all this. */
static void expect_untouched(const struct end *end)
{
	EXPECT_NO_EVENT(end->fd);
	EXPECT_EQ(query_addr(end).src_size, 0);
	OK(set_int(end, RDMA_OPTION_ID_REUSEADDR, 0));
	OK(kcma_bind(end->fd, end->id, ADDR(local4(), 0)));
	EXPECT_EQ(destroy(end), 0);
}

TEST(device_is_a_misc_node_that_cannot_seek)
{
	struct stat st;
	int fd = channel();

	OK(SYS(fstat(fd, &st)));
	EXPECT(S_ISCHR(st.st_mode));
	EXPECT_EQ(major(st.st_rdev), 10);
	EXPECT_EQ(st.st_mode & 0777, 0666);
	EXPECT_ERR(SYS(lseek(fd, 0, SEEK_SET)), ESPIPE);
	EXPECT_ERR(SYS(pwrite(fd, &st, 8, 0)), ESPIPE);
}

TEST(write_shorter_than_a_header)
{
	struct ucma_abi_cmd_hdr header = { .cmd = UCMA_CMD_GET_OPTION };
	int fd = channel();

	for (size_t length = 0; length < sizeof(header); length++)
		EXPECT_ERR(SYS(write(fd, &header, length)), EINVAL);
	EXPECT_ERR(SYS(write(fd, &header, sizeof(header))), ENOSYS);
}

TEST(unknown_command)
{
	static const uint32_t numbers[] = { 25, 26, 63, 0x10000, 0x7fffffff, 0xffffffff };
	union message m = { .bytes = {} };
	int fd = channel();

	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
		EXPECT_ERR(write_command(fd, numbers[i], 256, 256, &m, sizeof(m)), EINVAL);
}

TEST(body_longer_than_the_write)
{
	struct end end = created(channel(), RDMA_PS_TCP);

	for (const struct command *c = commands; c < commands + ARRAY_SIZE(commands); c++) {
		union message m = well_formed(c, end.id);

		EXPECT_ERR(write_command(end.fd, c->cmd, c->size - 7, c->out, &m, c->size), EINVAL);
		EXPECT_ERR(write_command(end.fd, c->cmd, 0xffff, c->out, &m, c->size), EINVAL);
	}
	expect_untouched(&end);
}

TEST(body_declared_short_is_read_whole_and_the_write_length_returned)
{
	struct end end = created(channel(), RDMA_PS_TCP);
	union message m = well_formed(&commands[1], end.id);

	EXPECT_EQ(write_command(end.fd, UCMA_CMD_BIND_IP, 0, 0, &m, sizeof(m)), sizeof(m));
	EXPECT(local_port(&end));

	end = created(end.fd, RDMA_PS_TCP);
	m = well_formed(&commands[1], end.id);
	EXPECT_EQ(write_command(end.fd, UCMA_CMD_BIND_IP, 0, 0, &m, 8), 8);
	EXPECT(local_port(&end));
}

TEST(reply_buffer_too_small)
{
	struct end end = created(channel(), RDMA_PS_TCP);
	union message m;

	for (const struct command *c = commands; c < commands + ARRAY_SIZE(commands); c++) {
		m = well_formed(c, end.id);
		if (c->out)
			EXPECT_ERR(write_command(end.fd, c->cmd, c->size - 8, c->out - 1, &m,
						 c->size), ENOSPC);
	}
	memset(&m, 0, sizeof(m));
	EXPECT_ERR(write_command(end.fd, UCMA_CMD_CREATE_ID, 24, 3, &m, 32), ENOSPC);
	EXPECT_ERR(write_command(end.fd, UCMA_CMD_LEAVE_MCAST, 16, 3, &m, 24), ENOSPC);
	EXPECT_ERR(write_command(end.fd, UCMA_CMD_GET_EVENT, 8, 323, &m, 16), ENOSPC);
	expect_untouched(&end);
}

TEST(body_that_runs_into_an_unmapped_page)
{
	size_t page = getpagesize();
	uint8_t *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
			      -1, 0);
	struct end end = created(channel(), RDMA_PS_TCP);

	OK(SYS(mprotect(pages + page, page, PROT_NONE)));
	EXPECT_ERR(SYS(write(end.fd, pages + page, 8)), EFAULT);
	for (uint32_t cmd = 0; cmd <= UCMA_CMD_JOIN_MCAST; cmd++) {
		context("command %u", cmd);
		EXPECT_ERR(write_command(end.fd, cmd, 320, 512, pages + page - 8, 328),
			   cmd == UCMA_CMD_GET_OPTION ? ENOSYS : EFAULT);
	}
	expect_untouched(&end);
}

TEST(bad_reply_pointer)
{
	struct end end = bound(channel(), RDMA_PS_TCP, ADDR(local4(), 0));

	EXPECT_ERR(kcma_create_id(end.fd, 1, RDMA_PS_TCP, 0, BAD_POINTER), EFAULT);
	EXPECT_EQ(created(end.fd, RDMA_PS_TCP).id, end.id + 1);
	EXPECT_ERR(kcma_query_route(end.fd, end.id, BAD_POINTER), EFAULT);
	for (uint32_t what = UCMA_QUERY_ADDR; what <= UCMA_QUERY_GID; what++)
		EXPECT_ERR(kcma_query(end.fd, end.id, what, BAD_POINTER, 280), EFAULT);
	EXPECT_ERR(kcma_init_qp_attr(end.fd, end.id, IBV_QPS_INIT, BAD_POINTER), EFAULT);
	EXPECT_ERR(kcma_set_option(end.fd, end.id, 0, RDMA_OPTION_ID_TOS, BAD_POINTER, 1), EFAULT);

	/* The reply is written last, so the id is gone all the same. */
	EXPECT_ERR(kcma_destroy_id(end.fd, end.id, BAD_POINTER), EFAULT);
	EXPECT_ERR(kcma_destroy_id(end.fd, end.id, NULL), ENOENT);
}

TEST(unknown_handle)
{
	expect_from_every_command(channel(), NO_SUCH_HANDLE, ENOENT);
	expect_from_every_command(channel(), UINT32_MAX, ENOENT);
	EXPECT_ERR(kcma_leave_mcast(channel(), NO_SUCH_HANDLE, NULL), ENOENT);
}

TEST(another_files_handle)
{
	struct end end = created(channel(), RDMA_PS_TCP);

	expect_from_every_command(channel(), end.id, EINVAL);
	expect_untouched(&end);
}

TEST(commands_that_need_a_device)
{
	struct end end = created(channel(), RDMA_PS_UDP);

	for (const struct command *c = commands; c < commands + ARRAY_SIZE(commands); c++)
		if (c->needs_device)
			EXPECT_ERR(run_command(end.fd, c, end.id), EINVAL);
	expect_untouched(&end);
}

TEST(credentials_other_than_the_openers)
{
	int fd = channel();
	pid_t child = OK(SYS(fork()));
	uint32_t id;

	/* Credentials are compared by identity, and a child has a copy. */
	if (!child)
		_exit(kcma_create_id(fd, 1, RDMA_PS_TCP, 0, &id) != -EACCES);
	expect_success(child);
	OK(SYS(setuid(65534)));
	EXPECT_ERR(kcma_create_id(fd, 1, RDMA_PS_TCP, 0, &id), EACCES);
	EXPECT_ERR(SYS(write(fd, "", 1)), EACCES);
	OK(kcma_create_id(channel(), 1, RDMA_PS_TCP, 0, &id));
}

TEST(handles_are_the_lowest_free_across_files)
{
	struct end first = created(channel(), RDMA_PS_TCP);
	struct end second = created(channel(), RDMA_PS_UDP);

	EXPECT_EQ(first.id, 0);
	EXPECT_EQ(second.id, 1);
	destroy(&first);
	EXPECT_EQ(created(second.fd, RDMA_PS_IB).id, 0);
	EXPECT_EQ(created(first.fd, RDMA_PS_IPOIB).id, 2);
}

TEST(create_checks_the_port_space_but_not_the_qp_type)
{
	int fd = channel();
	uint32_t id;

	EXPECT_ERR(kcma_create_id(fd, 1, 0, IBV_QPT_RC, &id), EINVAL);
	EXPECT_ERR(kcma_create_id(fd, 1, 1, IBV_QPT_RC, &id), EINVAL);	/* SDP is kernel-only */
	EXPECT_ERR(kcma_create_id(fd, 1, 0x107, IBV_QPT_RC, &id), EINVAL);
	OK(kcma_create_id(fd, 1, RDMA_PS_IB, 0xee, &id));
}

TEST(address_sizes_must_be_exact)
{
	struct end end = created(channel(), RDMA_PS_TCP);
	union address addr = parse_address(local4(), 0), unix_addr = { .sa.sa_family = AF_UNIX };
	union address ib = ib_address("::", RDMA_PS_TCP, 0);
	static const uint16_t sizes[] = { 0, 15, 17, 28, 128, 0xffff };
	struct ucma_abi_bind b = { .id = end.id, .addr = addr.storage };
	struct ucma_abi_resolve_addr r = {
		.id = end.id, .src_addr = addr.storage, .dst_addr = addr.storage,
	};

	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		context("size %u", sizes[i]);
		b.addr_size = sizes[i];
		EXPECT_ERR(write_command(end.fd, UCMA_CMD_BIND, 136, 0, &b, sizeof(b)), EINVAL);
		r.src_size = sizes[i] ?: 1;
		r.dst_size = 16;
		EXPECT_ERR(write_command(end.fd, UCMA_CMD_RESOLVE_ADDR, 0, 0, &r, 8), EINVAL);
		r.src_size = 16;
		r.dst_size = sizes[i];
		EXPECT_ERR(write_command(end.fd, UCMA_CMD_RESOLVE_ADDR, 0, 0, &r, 8), EINVAL);
	}
	context("reserved fields and families");
	b.addr_size = 16;
	b.reserved = 1;
	EXPECT_ERR(write_command(end.fd, UCMA_CMD_BIND, 136, 0, &b, sizeof(b)), EINVAL);
	r.dst_size = 16;
	r.reserved = 1;
	EXPECT_ERR(write_command(end.fd, UCMA_CMD_RESOLVE_ADDR, 0, 0, &r, 8), EINVAL);
	EXPECT_ERR(kcma_bind(end.fd, end.id, &unix_addr.sa), EINVAL);
	EXPECT_ERR(kcma_bind_ip(end.fd, end.id, &unix_addr.sa), EINVAL);
	EXPECT_ERR(kcma_bind_ip(end.fd, end.id, &ib.sa), EINVAL);
	EXPECT_ERR(kcma_resolve_ip(end.fd, end.id, NULL, &ib.sa, RESOLVE_MS), EINVAL);
	EXPECT_ERR(kcma_resolve_ip(end.fd, end.id, &ib.sa, &addr.sa, RESOLVE_MS), EINVAL);
	EXPECT_ERR(kcma_resolve_ip(end.fd, end.id, &addr.sa, NULL, RESOLVE_MS), EINVAL);
	expect_untouched(&end);
}
