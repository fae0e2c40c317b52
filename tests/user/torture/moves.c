// SPDX-License-Identifier: GPL-2.0
/*
 * The commands of the walk, with arguments that are mostly sensible.
 *
 * Rolls of the dice are separate statements wherever their order matters.
 */
#include <sched.h>
#include "walk.h"

#define NO_SUCH_HANDLE 0x7fffff
/* Shorter than the differential test's short wait, and longer than the steps between waits. */
#define TIMEOUT_MS 1000

#define REPLY ((uintptr_t)reply_buffer())
#define SEND(fd, name, m, out) noted(issue(fd, UCMA_CMD_##name, &(m), sizeof(m), out))

__thread int last_result;

static int noted(int result)
{
	last_result = result;
	note(" = %s", result ? strerrorname_np(-result) ?: "ENOTSUPP" : "0");
	return result;
}

static int fd_of(const struct slot *slot)
{
	if (chance(1)) {
		note(" (another file)");
		return model.fds[(slot->file + 1) % FILES];
	}
	return model.fds[slot->file];
}

static uint32_t handle_of(const struct slot *slot)
{
	if (chance(1)) {
		note(" (unknown handle)");
		return NO_SUCH_HANDLE;
	}
	return slot->handle;
}

static uint32_t reply_word(void)
{
	return *(uint32_t *)reply_buffer();
}

/* A reply that cannot be copied does not undo a destroy, a leave or a migration. */
static bool took_effect(int result)
{
	if (!result)
		note(" reported %u", reply_word());
	return !result || result == -EFAULT;
}

static void advance(struct slot *slot, enum phase phase)
{
	if (slot->phase != VACANT)
		slot->phase = phase;
}

static uint16_t some_port(void)
{
	return model.first_port + below(PORTS);
}

static uint16_t source_port(void)
{
	return model.first_port + PORTS + below(SOURCE_PORTS);
}

static void note_address(const char *label, union address addr)
{
	if (port_of(&addr) >= 32768)
		addr = with_port(addr, 0, 0xffff);
	note(" %s", label);
	note_bytes(&addr, address_size(&addr));
}

static struct slot *some_listener(void)
{
	unsigned int first = below(SLOTS);

	for (unsigned int i = 0; i < SLOTS; i++) {
		struct slot *slot = &model.slots[(first + i) % SLOTS];

		if (slot->phase == LISTENING && slot->port)
			return slot;
	}
	return NULL;
}

void move_create(struct slot *slot)
{
	struct ucma_abi_create_id m = { .uid = ++model.last_uid, .response = REPLY };
	struct slot new = { .phase = NEW, .uid = m.uid, .file = below(FILES) };

	new.server = chance(85) ? some_listener() : NULL;
	if (new.server && chance(95)) {
		new.ps = new.server->ps;
		new.home = home_near(new.server->home);
		m.qp_type = new.server->datagram ? IBV_QPT_UD : IBV_QPT_RC;
	} else {
		new.ps = chance(80) ? model.favourite_ps :
			 ONE_OF(RDMA_PS_TCP, RDMA_PS_UDP, RDMA_PS_IB, RDMA_PS_IPOIB, 7);
		new.home = chance(50) ? model.favourite_home : some_home();
		m.qp_type = ONE_OF(IBV_QPT_RC, IBV_QPT_UD);
	}
	if (chance(10))
		m.qp_type = ONE_OF(0, IBV_QPT_UC, IBV_QPT_XRC_SEND, IBV_QPT_XRC_RECV, 200);
	m.ps = new.ps;
	new.datagram = new.ps == RDMA_PS_IB ? m.qp_type == IBV_QPT_UD : new.ps != RDMA_PS_TCP;

	note("create uid=%llu file=%u ps=%#x type=%u", m.uid, new.file, m.ps, m.qp_type);
	enter(new.home);
	if (SEND(model.fds[new.file], CREATE_ID, m, sizeof(uint32_t)))
		return;
	new.handle = reply_word();
	*slot = new;
}

void move_destroy(struct slot *slot)
{
	struct ucma_abi_destroy_id m = { .response = REPLY };
	int result;

	note("destroy");
	m.id = handle_of(slot);
	result = SEND(fd_of(slot), DESTROY_ID, m, sizeof(uint32_t));
	/* Damage and other threads can make the model lose track of an id. */
	if (took_effect(result) || (result && !transcribing()))
		vacate(slot);
}

/*
 * A documented difference: on stock, a bind or a resolution that fails leaves parts of its
 * addresses in the id, and they decide what later calls do.
 */
static void discard_if_stained(struct slot *slot)
{
	if (!transcribing() || (slot->phase != NEW && slot->phase != BOUND))
		return;
	note(" discarded");
	OK(kcma_destroy_id(model.fds[slot->file], slot->handle, NULL));
	vacate(slot);
}

static union address source_address(const struct slot *slot, uint16_t port)
{
	union address addr = slot->home->addr;

	if (chance(6))
		addr = odd_address();
	else if (chance(slot->server ? 15 : 40))
		addr = wildcard_of(&addr);
	return with_port(addr, slot->ps, port);
}

static bool use_ip_form(const union address *addr)
{
	bool ip_form = chance(addr->sa.sa_family == AF_IB ? 3 : 30);

	note(ip_form ? " (ip form)" : "");
	return ip_form;
}

void move_bind(struct slot *slot)
{
	uint16_t port = chance(slot->server ? 30 : 5) ? 0 :
			slot->server && chance(70) ? source_port() : some_port();
	union address addr = source_address(slot, port);
	int result;

	note_address("bind", addr);
	if (use_ip_form(&addr)) {
		struct ucma_abi_bind_ip m = { .id = handle_of(slot), .addr = addr.in6 };

		result = SEND(fd_of(slot), BIND_IP, m, 0);
	} else {
		struct ucma_abi_bind m = { .id = handle_of(slot), .addr = addr.storage };

		m.addr_size = address_size(&addr);
		result = SEND(fd_of(slot), BIND, m, 0);
	}
	if (!result) {
		slot->port = port;
		advance(slot, BOUND);
	} else if (slot->phase == NEW) {
		discard_if_stained(slot);
	}
}

void move_listen(struct slot *slot)
{
	struct ucma_abi_listen m = { .backlog = ONE_OF(1, 2, 8, 8, 8, 8, 8, 0) };

	note("listen backlog=%u", m.backlog);
	m.id = handle_of(slot);
	if (!SEND(fd_of(slot), LISTEN, m, 0))
		advance(slot, LISTENING);
}

static union address destination(const struct slot *slot)
{
	const struct slot *server = slot->server;

	if (!server || server->phase != LISTENING)
		server = some_listener();
	if (chance(slot->server ? 6 : 40))
		return with_port(odd_address(), slot->ps, model.first_port);
	if (server && chance(95))
		return with_port(server->home->addr, slot->ps, server->port);
	return with_port(home_near(slot->home)->addr, slot->ps, model.first_port);
}

void move_resolve(struct slot *slot)
{
	union address src = { .storage = {} }, dst = destination(slot);
	int result;

	if (slot->has_resolved && transcribing()) {
		read_events(slot->file);
		discard_if_stained(slot);
		if (slot->phase == VACANT)
			return;
	}
	/* A known source port keeps the flow label in the transcript. */
	if (chance(60))
		src = source_address(slot, chance(25) ? 0 : source_port());
	note_address("resolve", dst);
	note_address("from", src);
	if (use_ip_form(&dst)) {
		struct ucma_abi_resolve_ip m = {
			.id = handle_of(slot), .timeout_ms = TIMEOUT_MS,
			.src_addr = src.in6, .dst_addr = dst.in6,
		};

		result = SEND(fd_of(slot), RESOLVE_IP, m, 0);
	} else {
		struct ucma_abi_resolve_addr m = {
			.id = handle_of(slot), .timeout_ms = TIMEOUT_MS,
			.src_addr = src.storage, .src_size = address_size(&src),
			.dst_addr = dst.storage, .dst_size = address_size(&dst),
		};

		result = SEND(fd_of(slot), RESOLVE_ADDR, m, 0);
	}
	if (result) {
		discard_if_stained(slot);
		return;
	}
	slot->has_resolved = true;
	advance(slot, RESOLVED);
}

void move_route(struct slot *slot)
{
	struct ucma_abi_resolve_route m = { .timeout_ms = chance(3) ? 0 : TIMEOUT_MS };

	note("route timeout=%u", m.timeout_ms);
	m.id = handle_of(slot);
	if (!SEND(fd_of(slot), RESOLVE_ROUTE, m, 0))
		advance(slot, ROUTED);
}

static void let_workers_run(void)
{
	if (transcribing())
		settle();
	else
		sched_yield();
}

static bool query_ends(const struct slot *slot, union address *src, union address *dst)
{
	struct ucma_abi_query_addr_resp ends;

	if (kcma_query(model.fds[slot->file], slot->handle, UCMA_QUERY_ADDR, &ends, sizeof(ends)))
		return false;
	src->storage = ends.src_addr;
	dst->storage = ends.dst_addr;
	return true;
}

/* Asks an id made for the purpose, with the same two addresses. */
static void find_path(const struct slot *slot, void *reply, size_t size)
{
	union address src, dst;
	uint32_t id;
	int fd;

	if (!query_ends(slot, &src, &dst))
		return;
	src = with_port(src, RDMA_PS_TCP, 0);
	dst = with_port(dst, RDMA_PS_TCP, 0);
	enter(slot->home);
	give_turn();
	fd = channel();
	if (!kcma_create_id(fd, 1, RDMA_PS_TCP, 0, &id) &&
	    !kcma_resolve_addr(fd, id, &src.sa, &dst.sa, TIMEOUT_MS)) {
		let_workers_run();
		kcma_resolve_route(fd, id, TIMEOUT_MS);
		let_workers_run();
		kcma_query(fd, id, UCMA_QUERY_PATH, reply, size);
	}
	close(fd);
	take_turn();
}

/* On RoCE the path stays true: see would_stop_rxe(). */
void move_set_path(struct slot *slot)
{
	struct {
		struct ucma_abi_query_path_resp head;
		struct ibv_path_data paths[2];
	} found = {};
	struct ucma_abi_set_option m = { .level = RDMA_OPTION_IB, .optname = RDMA_OPTION_IB_PATH };

	/* In the soak, another thread may give the handle to another id meanwhile. */
	if (model.with_peers && on_rxe()) {
		move_route(slot);
		return;
	}
	find_path(slot, &found, sizeof(found));
	found.paths[0].path.flowlabel_hoplimit &= htobe32(0xff);
	if (damage == MUTATED && on_infiniband() && chance(30))
		mutate(found.paths, sizeof(found.paths[0]));
	m.optval = lonely_copy(found.paths, sizeof(found.paths));
	m.optlen = chance(80) ? sizeof(found.paths[0]) : ONE_OF(0, 71, sizeof(found.paths));
	note("set_path size=%u", m.optlen);
	m.id = handle_of(slot);
	if (!SEND(fd_of(slot), SET_OPTION, m, 0))
		advance(slot, ROUTED);
}

static uint8_t fill_private_data(uint8_t *data)
{
	uint8_t size = chance(80) ? below(20) :
		       ONE_OF(56, 57, 92, 93, 136, 137, 148, 149, 180, 181, 196, 197, 220, 255);

	/* siw adds four bytes to an 8-bit length, and its peer then reads past the buffer. */
	if (on_siw() && size > UINT8_MAX - 4)
		size = UINT8_MAX - 4;
	memset(data, 1 + below(100), size);
	note(" data=%u", size);
	return size;
}

static void fill_param(struct ucma_abi_conn_param *param, struct ucma_abi_ece *ece, bool in_turn)
{
	param->private_data_len = fill_private_data(param->private_data);
	/* QPs are slow to make, so a command that is bound to fail names none. */
	param->qp_num = in_turn || !on_siw() ? new_qp_num() : NO_SUCH_HANDLE;
	param->reserved = chance(80) ? 0 : ONE_OF(RDMA_UDP_QKEY, 0x1234);
	param->srq = below(2);
	param->responder_resources = below(4);
	param->initiator_depth = below(4);
	param->flow_control = below(2);
	param->retry_count = below(10);
	param->rnr_retry_count = below(10);
	param->valid = chance(98);
	if (chance(30))
		scramble(ece, sizeof(*ece));
	note(" qkey=%#x valid=%u", param->reserved, param->valid);
}

/* One MAD that rxe cannot route stops its QP1 for good, and it has no route to :: or ::1. */
static bool would_stop_rxe(const struct slot *slot)
{
	union address src, dst;

	return on_rxe() && query_ends(slot, &src, &dst) &&
	       dst.sa.sa_family == AF_INET6 && !dst.in6.sin6_addr.s6_addr32[0];
}

/* A documented difference: over siw, stock's listener on [::] rejects IPv4 clients. */
static bool would_cross_families_on_siw(const struct slot *slot)
{
	union address dst, heard, unused;

	if (!transcribing() || !on_siw() || !query_ends(slot, &unused, &dst) ||
	    dst.sa.sa_family != AF_INET)
		return false;
	for (const struct slot *other = model.slots; other < model.slots + SLOTS; other++)
		if (other->phase == LISTENING && query_ends(other, &heard, &unused) &&
		    heard.sa.sa_family == AF_INET6 &&
		    IN6_IS_ADDR_UNSPECIFIED(&heard.in6.sin6_addr) &&
		    port_of(&heard) == port_of(&dst))
			return true;
	return false;
}

void move_connect(struct slot *slot)
{
	struct ucma_abi_connect m = {};

	if (would_stop_rxe(slot) || would_cross_families_on_siw(slot)) {
		move_destroy(slot);
		return;
	}
	note("connect");
	fill_param(&m.conn_param, &m.ece, slot->phase == ROUTED);
	m.id = handle_of(slot);
	if (!SEND(fd_of(slot), CONNECT, m, 0))
		advance(slot, CONNECTING);
}

/*
 * Answering one's own request reaches a BUG() in iw_cm on stock. On either module it makes ib_cm
 * sit out its retries in destroy, as does answering twice, which only a simulated clock can afford.
 */
static bool would_upset_lower_layer(const struct slot *slot)
{
	if (on_iwarp())
		return slot->phase == CONNECTING && transcribing();
	return (slot->phase == CONNECTING || slot->phase == CONNECTED) && !transcribing() &&
	       chance(99);
}

void move_accept(struct slot *slot)
{
	struct ucma_abi_accept m = { .uid = slot->uid };

	if (would_upset_lower_layer(slot))
		return;
	note("accept");
	if (chance(slot->phase == RESPONDED ? 3 : slot->phase == REQUESTED ? 97 : 50))
		fill_param(&m.conn_param, &m.ece, slot->phase == REQUESTED);
	m.id = handle_of(slot);
	if (!SEND(fd_of(slot), ACCEPT, m, 0))
		advance(slot, CONNECTED);
	else if (slot->phase == REQUESTED || slot->phase == RESPONDED)
		advance(slot, ENDED);
}

void move_reject(struct slot *slot)
{
	struct ucma_abi_reject m = { .reason = ONE_OF(0, 0, 28, 28, 35, 35, 9) };

	if (would_upset_lower_layer(slot))
		return;
	note("reject reason=%u", m.reason);
	m.private_data_len = fill_private_data(m.private_data);
	m.id = handle_of(slot);
	if (!SEND(fd_of(slot), REJECT, m, 0))
		advance(slot, ENDED);
}

void move_notify(struct slot *slot)
{
	struct ucma_abi_notify m = {
		.event = ONE_OF(IBV_EVENT_COMM_EST, IBV_EVENT_COMM_EST, IBV_EVENT_QP_FATAL),
	};

	note("notify %u", m.event);
	m.id = handle_of(slot);
	SEND(fd_of(slot), NOTIFY, m, 0);
}

void move_disconnect(struct slot *slot)
{
	struct ucma_abi_disconnect m = {};

	note("disconnect");
	m.id = handle_of(slot);
	if (!SEND(fd_of(slot), DISCONNECT, m, 0))
		advance(slot, ENDED);
}

void move_inspect(struct slot *slot)
{
	struct ucma_abi_init_qp_attr attr = { .response = REPLY, .id = slot->handle };
	struct ucma_abi_query query = { .response = REPLY, .id = slot->handle };
	int fd = model.fds[slot->file];

	switch (below(3)) {
	case 0:
		note("query_route");
		if (!SEND(fd, QUERY_ROUTE, query, sizeof(struct ucma_abi_query_route_resp)))
			note_route(fd, query.id, reply_buffer());
		break;
	case 1:
		query.option = chance(3) ? 9 : below(3);
		note("query %u", query.option);
		if (!SEND(fd, QUERY, query, sizeof(struct ucma_abi_query_addr_resp)))
			note_query(fd, query.id, query.option, reply_buffer());
		break;
	default:
		attr.qp_state = chance(85) ? IBV_QPS_INIT + below(3) : below(9);
		note("qp_attr %u", attr.qp_state);
		if (!SEND(fd, INIT_QP_ATTR, attr, sizeof(struct ib_uverbs_qp_attr)))
			note_qp_attr(fd, attr.id, reply_buffer());
	}
}

void move_set_option(struct slot *slot)
{
	struct ucma_abi_set_option m = { .optname = chance(3) ? 9 : below(4) };
	bool is_flag = m.optname == RDMA_OPTION_ID_REUSEADDR || m.optname == RDMA_OPTION_ID_AFONLY;
	/* As an ACK time-out, 17 to 19 ends time-wait during the short wait and not before it. */
	uint32_t value = is_flag ? chance(70) : m.optname ? 17 + below(3) : below(256);

	m.optval = lonely_copy(&value, sizeof(value));
	m.optlen = chance(5) ? 2 : is_flag ? sizeof(int) : sizeof(uint8_t);
	m.level = chance(2) ? 5 : RDMA_OPTION_ID;
	note("option %u/%u size=%u value=%u", m.level, m.optname, m.optlen, value);
	m.id = handle_of(slot);
	SEND(fd_of(slot), SET_OPTION, m, 0);
}

void move_join(struct slot *slot)
{
	union address addr = chance(90) ? group_address() : odd_address();
	struct group *group = &PICK(model.groups);
	uint64_t uid = ++model.last_uid;
	int result;

	note("join uid=%lu", uid);
	note_address("group", addr);
	if (use_ip_form(&addr)) {
		struct ucma_abi_join_ip_mcast m = {
			.response = REPLY, .uid = uid, .id = handle_of(slot), .addr = addr.in6,
		};

		result = SEND(fd_of(slot), JOIN_IP_MCAST, m, sizeof(uint32_t));
	} else {
		struct ucma_abi_join_mcast m = {
			.response = REPLY, .uid = uid, .id = handle_of(slot), .addr = addr.storage,
			.addr_size = address_size(&addr),
		};

		m.join_flags = chance(3) ? 2 : below(2);
		note(" flags=%u", m.join_flags);
		result = SEND(fd_of(slot), JOIN_MCAST, m, sizeof(uint32_t));
	}
	if (!result)
		*group = (struct group){ slot, reply_word() };
}

void move_leave(struct slot *slot)
{
	struct ucma_abi_destroy_id m = { .response = REPLY, .id = NO_SUCH_HANDLE };
	struct group *group = &PICK(model.groups);

	for (int i = 0; i < GROUPS && !group->member; i++)
		group = &model.groups[i];
	if (group->member) {
		slot = group->member;
		m.id = group->handle;
	}
	note("leave group=%td", group->member ? group - model.groups : -1);
	if (took_effect(SEND(fd_of(slot), LEAVE_MCAST, m, sizeof(uint32_t))))
		group->member = NULL;
}

void move_migrate(struct slot *slot)
{
	struct ucma_abi_migrate_id m = { .response = REPLY };
	unsigned int file = below(FILES);

	/* A documented difference: stock leaves the children of unread requests behind. */
	if (slot->phase == LISTENING && transcribing())
		read_events(slot->file);
	note(" migrate to=%u", file);
	m.id = handle_of(slot);
	m.fd = chance(4) ? (int)ONE_OF(STDOUT_FILENO, 999) : fd_of(slot);
	if (took_effect(SEND(model.fds[file], MIGRATE_ID, m, sizeof(uint32_t))))
		slot->file = file;
}

/* What stock lacks, and so is left out of transcripts. */
void move_extension(struct slot *slot)
{
	struct ucma_abi_query query = { .response = REPLY, .id = slot->handle };
	uint32_t value = ONE_OF(0, 3, 15, 16, 300, 300);
	struct ucma_abi_set_option option = {
		.optval = lonely_copy(&value, sizeof(value)), .optlen = sizeof(value),
		.id = slot->handle, .level = KCMA_OPTION_LEVEL, .optname = below(3),
	};
	struct {
		struct ucma_abi_cmd_hdr header;
		struct kcma_cmd_resolve_ib_service body;
	} lookup = { .body = { .id = slot->handle, .service = { 7, "torture", below(4) } } };
	struct {
		struct ucma_abi_cmd_hdr header;
		struct kcma_cmd_write_cm_event body;
	} post = { .body = { .id = slot->handle, .event = KCMA_EVENT_USER + below(3) } };
	int fd = model.fds[slot->file];

	if (transcribing())
		return;
	switch (below(4)) {
	case 0:
		query.option = ONE_OF(KCMA_QUERY_WHY, KCMA_QUERY_IB_SERVICE);
		SEND(fd, QUERY, query, ONE_OF(sizeof(struct kcma_why), REPLY_ROOM));
		break;
	case 1:
		SEND(fd, SET_OPTION, option, 0);
		break;
	case 2:
		issue(fd, KCMA_CMD_RESOLVE_IB_SERVICE, &lookup, sizeof(lookup), 0);
		break;
	default:
		issue(fd, KCMA_CMD_WRITE_CM_EVENT, &post, sizeof(post), 0);
	}
}

/* Starts or destroys a kernel consumer, on the walk's own ports. */
void move_peer(struct slot *slot)
{
	struct peers_order order = { .seed = roll(), .quit_percent = 8 };
	union address addr = group_address();

	memcpy(order.group, &addr, sizeof(addr));
	order.verb = ONE_OF(PEERS_LISTEN, PEERS_CALL, PEERS_CALL, PEERS_CALL, PEERS_JOIN,
			    PEERS_DESTROY, PEERS_DESTROY, PEERS_DESTROY);
	order.ps = order.verb == PEERS_JOIN ? RDMA_PS_UDP : slot->ps;
	order.with_qp = slot->home == fixed_home() && chance(on_iwarp() ? 90 : 50);
	addr = with_port(slot->home->addr, order.ps,
			 order.verb == PEERS_JOIN ? 0 : slot->port ?: some_port());
	if (order.verb == PEERS_CALL && !order.with_qp && chance(15))
		addr = with_port(odd_address(), order.ps, some_port());
	enter(slot->home);
	give_turn();
	order_peers(order, &addr);
	take_turn();
}
