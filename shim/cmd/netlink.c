// SPDX-License-Identifier: GPL-2.0
/* Asks the generic netlink family "kcma", or listens to it. */
#include <linux/genetlink.h>
#include <linux/sock_diag.h>
#include <poll.h>
#include "kernel.h"

/* The most that the kernel puts in one part of a dump. */
#define PART_SIZE 32768
#define MONITOR_BUFFER_SIZE (8 << 20)

struct family {
	const char *name, *group_name;
	uint16_t id;
	uint32_t group;
};

struct receiver {
	row_fn *take;
	void *context;
	uint16_t family;
};

static _Alignas(struct nlmsghdr) char buffer[PART_SIZE];

static struct nlmsghdr *begin_request(uint16_t family, uint8_t command, uint16_t flags)
{
	struct nlmsghdr *request = mnl_nlmsg_put_header(buffer);
	struct genlmsghdr *header = mnl_nlmsg_put_extra_header(request, sizeof(*header));

	request->nlmsg_type = family;
	request->nlmsg_flags = NLM_F_REQUEST | flags;
	header->cmd = command;
	header->version = KCMA_NL_VERSION;
	return request;
}

static int converse(struct mnl_socket *socket, const struct nlmsghdr *request, mnl_cb_t take,
		    void *context)
{
	int result = mnl_socket_sendto(socket, request, request->nlmsg_len);

	while (result > 0) {
		result = mnl_socket_recvfrom(socket, buffer, sizeof(buffer));
		if (result > 0)
			result = mnl_cb_run(buffer, result, 0, 0, take, context);
	}
	return result ? -errno : 0;
}

static void note_group(struct family *family, const struct nlattr *group)
{
	const struct nlattr *attr;
	bool wanted = false;
	uint32_t id = 0;

	mnl_attr_for_each_nested(attr, group) {
		if (mnl_attr_get_type(attr) == CTRL_ATTR_MCAST_GRP_ID)
			id = mnl_attr_get_u32(attr);
		if (mnl_attr_get_type(attr) == CTRL_ATTR_MCAST_GRP_NAME)
			wanted = !strcmp(mnl_attr_get_str(attr), family->group_name);
	}
	if (wanted)
		family->group = id;
}

static int note_family(const struct nlmsghdr *message, void *context)
{
	const struct nlattr *attr, *group;
	struct family *family = context;

	mnl_attr_for_each(attr, message, GENL_HDRLEN) {
		if (mnl_attr_get_type(attr) == CTRL_ATTR_FAMILY_ID)
			family->id = mnl_attr_get_u16(attr);
		if (mnl_attr_get_type(attr) == CTRL_ATTR_MCAST_GROUPS && family->group_name)
			mnl_attr_for_each_nested(group, attr)
				note_group(family, group);
	}
	return MNL_CB_STOP;
}

static int find_family(struct mnl_socket *socket, struct family *family)
{
	struct nlmsghdr *request = begin_request(GENL_ID_CTRL, CTRL_CMD_GETFAMILY, 0);

	mnl_attr_put_strz(request, CTRL_ATTR_FAMILY_NAME, family->name);
	return converse(socket, request, note_family, family);
}

static bool is_well_formed(const struct nlattr *attr, enum kcma_field_type type)
{
	const struct sockaddr *addr = mnl_attr_get_payload(attr);
	size_t size = mnl_attr_get_payload_len(attr);

	switch (type) {
	case KCMA_TYPE_FLAG:
		return true;
	case KCMA_TYPE_U32:
	case KCMA_TYPE_HEX:
	case KCMA_TYPE_S32:
		return size == sizeof(uint32_t);
	case KCMA_TYPE_U64:
	case KCMA_TYPE_TIME:
		return size == sizeof(uint64_t);
	case KCMA_TYPE_WORD:
	case KCMA_TYPE_TEXT:
		return size && size <= FIELD_TEXT_SIZE / 4 && !mnl_attr_get_str(attr)[size - 1];
	case KCMA_TYPE_ADDR:
	case KCMA_TYPE_HOST:
		return size >= sizeof(*addr) &&
		       size == (addr->sa_family == AF_INET ? sizeof(struct sockaddr_in) :
				addr->sa_family == AF_INET6 ? sizeof(struct sockaddr_in6) :
				sizeof(struct sockaddr_ib));
	case KCMA_TYPE_GID:
		return size == sizeof(struct in6_addr);
	default:
		return false;
	}
}

/* The controller tells of every family that goes, and ours goes with the module. */
static int take_notice(const struct nlmsghdr *message, const struct receiver *receiver)
{
	const struct genlmsghdr *header = mnl_nlmsg_get_payload(message);
	struct family family = {};

	note_family(message, &family);
	errno = ENOENT;
	return header->cmd == CTRL_CMD_DELFAMILY && family.id == receiver->family ? MNL_CB_ERROR :
										    MNL_CB_OK;
}

/* A newer kernel's fields are passed over. */
static int take_row(const struct nlmsghdr *message, void *context)
{
	const struct receiver *receiver = context;
	const struct nlattr *attr;
	struct row row = {};

	if (message->nlmsg_type == GENL_ID_CTRL)
		return take_notice(message, receiver);
	mnl_attr_for_each(attr, message, GENL_HDRLEN) {
		unsigned int field = attr->nla_type;

		if (field < KCMA_FIELD_COUNT && is_well_formed(attr, fields[field].type))
			row.attrs[field] = attr;
	}
	receiver->take(&row, receiver->context);
	return MNL_CB_OK;
}

static struct mnl_socket *open_socket(void)
{
	struct mnl_socket *socket = mnl_socket_open2(NETLINK_GENERIC, SOCK_CLOEXEC);

	if (!socket || mnl_socket_bind(socket, 0, MNL_SOCKET_AUTOPID))
		err(EXIT_UNAVAILABLE, "cannot open a netlink socket");
	return socket;
}

/* @only_id, unless it is 0, chooses among the log's records. */
int dump_rows(enum kcma_nl_command command, bool all_netns, uint64_t only_id, row_fn *take,
	      void *context)
{
	struct receiver receiver = { .take = take, .context = context };
	struct family family = { .name = KCMA_NL_FAMILY };
	struct mnl_socket *socket = open_socket();
	int error = find_family(socket, &family);

	if (!error) {
		struct nlmsghdr *request = begin_request(family.id, command, NLM_F_DUMP);

		if (all_netns)
			mnl_attr_put(request, KCMA_F_ALL_NETNS, 0, "");
		if (only_id)
			mnl_attr_put_u64(request, KCMA_F_ID, only_id);
		error = converse(socket, request, take_row, &receiver);
	}
	mnl_socket_close(socket);
	return error;
}

static int join(struct mnl_socket *socket, struct family *family)
{
	return mnl_socket_setsockopt(socket, NETLINK_ADD_MEMBERSHIP, &family->group,
				     sizeof(family->group)) ? -errno : 0;
}

static uint32_t drops_of(int fd)
{
	uint32_t info[SK_MEMINFO_VARS] = {};

	getsockopt(fd, SOL_SOCKET, SO_MEMINFO, info, &(socklen_t){ sizeof(info) });
	return info[SK_MEMINFO_DROPS];
}

/* A socket that has overflowed drops everything until it is empty, so its count is due then. */
static int receive_for_ever(struct mnl_socket *socket, struct receiver *receiver,
			    void (*dropped)(uint32_t count, void *context))
{
	struct pollfd news = { .fd = mnl_socket_get_fd(socket), .events = POLLIN };
	uint32_t told = 0;

	for (;;) {
		int result;

		if (!poll(&news, 1, 0)) {
			uint32_t drops = drops_of(news.fd);

			if (drops != told)
				dropped(drops - told, receiver->context);
			told = drops;
		}
		result = mnl_socket_recvfrom(socket, buffer, sizeof(buffer));
		if (result > 0)
			result = mnl_cb_run(buffer, result, 0, 0, take_row, receiver);
		if (result < 0 && errno != ENOBUFS && errno != EINTR)
			return -errno;
	}
}

static void ignore_row(const struct row *row, void *context)
{
}

/* Returns only when it cannot go on. */
int follow_rows(bool all_netns, void (*ready)(void *context), row_fn *take,
		void (*dropped)(uint32_t count, void *context), void *context)
{
	struct family ours = {
		.name = KCMA_NL_FAMILY,
		.group_name = all_netns ? KCMA_NL_MONITOR_ALL : KCMA_NL_MONITOR,
	};
	struct family controller = { .name = "nlctrl", .group_name = "notify" };
	struct mnl_socket *socket = open_socket();
	int fd = mnl_socket_get_fd(socket), size = MONITOR_BUFFER_SIZE, error;

	/* A container could join the host's group, and would never hear a thing. */
	error = all_netns ? dump_rows(KCMA_NL_STATS_GET, true, 0, ignore_row, NULL) : 0;
	error = error ?: find_family(socket, &controller) ?: find_family(socket, &ours) ?:
		join(socket, &controller) ?: join(socket, &ours);
	if (!error) {
		/* Only the host's administrator may exceed net.core.rmem_max. */
		setsockopt(fd, SOL_SOCKET, SO_RCVBUF, &size, sizeof(size));
		setsockopt(fd, SOL_SOCKET, SO_RCVBUFFORCE, &size, sizeof(size));
		ready(context);
		error = receive_for_ever(socket, &(struct receiver){ take, context, ours.id },
					 dropped);
	}
	mnl_socket_close(socket);
	return error;
}

/* Exits with a message unless @error is 0. */
void insist(int error, bool all_netns)
{
	if (error == -ENOENT && module_version("rdma_cm"))
		errx(EXIT_UNAVAILABLE,
		     "this needs kcma's rdma_cm " VERSION ", and %s is loaded; see 'kcma status'",
		     escaped(module_version("rdma_cm")));
	if (error == -ENOENT)
		errx(EXIT_UNAVAILABLE, "this needs kcma's rdma_cm module; see 'kcma status'");
	if (error == -EPERM)
		errx(EXIT_UNAVAILABLE, all_netns ?
		     "--all-netns needs CAP_NET_ADMIN, in the host's own network namespace" :
		     "this needs CAP_NET_ADMIN");
	if (error)
		errx(EXIT_UNAVAILABLE, "netlink: %s", strerror(-error));
}
