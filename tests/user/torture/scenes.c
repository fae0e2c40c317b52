// SPDX-License-Identifier: GPL-2.0
/* The scenes. Each ends at the first step that fails, which only a disturbance may cause. */
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <sys/syscall.h>
#include "scene.h"

#define POLL_MS 30
#define TIMEOUT_MS 30000
#define HOUR_MS 3600000
#define CROWD 8
#define NOBODY 65534

/* A call that a disturbance has failed must have changed nothing, so that a retry works. */
#define TRY(call) (succeeded(#call, call) || (!stage.may_miss_events() && !OK(call)))
#define TRY_ONCE(call) succeeded(#call, call)
#define ON(part) stage.actors[part].fd, stage.actors[part].id
#define GETS(part, type) gets_event(part, RDMA_CM_EVENT_##type)

static bool succeeded(const char *call, int result)
{
	if (result && !stage.disturbed())
		FAIL("%s: %s, though nothing disturbed it", call, strerror(-result));
	return !result;
}

/* Waits for the actor's next event, and returns whether it is the one wanted. */
static bool gets_event(enum part part, uint32_t type)
{
	struct actor *actor = &stage.actors[part];
	struct ucma_abi_event_resp event;

	waiting_for(HERE, kcma_event_name(type));
	do {
		while (!stage_read(actor->fd, &event))
			if (!event_within(actor->fd, POLL_MS) && stage.may_miss_events())
				return false;
	} while (event.uid != part + 1u);

	if (event.event == RDMA_CM_EVENT_CONNECT_REQUEST) {
		stage.actors[SERVER].fd = actor->fd;
		stage.actors[SERVER].id = event.id;
	}
	if (event.event != type && !stage.disturbed())
		FAIL("got %s status %d for %s, though nothing disturbed it",
		     kcma_event_name(event.event), event.status, kcma_event_name(type));
	return event.event == type;
}

static bool creates(enum part part, const struct home *home, enum rdma_port_space ps)
{
	struct actor *actor = &stage.actors[part];
	uint32_t id;

	enter(home);
	if (!TRY(kcma_create_id(actor->fd, part + 1, ps, 0, &id)))
		return false;
	actor->id = id;
	return true;
}

static bool listens(enum rdma_port_space ps, union address addr)
{
	return creates(LISTENER, fixed_home(), ps) && TRY(kcma_bind(ON(LISTENER), &addr.sa)) &&
	       TRY(kcma_listen(ON(LISTENER), 2));
}

static bool routes(const struct home *home, enum rdma_port_space ps, union address addr)
{
	return creates(CLIENT, home, ps) &&
	       TRY(kcma_resolve_addr(ON(CLIENT), NULL, &addr.sa, TIMEOUT_MS)) &&
	       GETS(CLIENT, ADDR_RESOLVED) && TRY(kcma_resolve_route(ON(CLIENT), TIMEOUT_MS)) &&
	       GETS(CLIENT, ROUTE_RESOLVED);
}

static struct ucma_abi_conn_param new_param(void)
{
	struct ucma_abi_conn_param param = { .private_data_len = 8 };

	take_turn();
	param.qp_num = new_qp_num();
	give_turn();
	return param;
}

/* A request that fails on its way is dropped and sent again, or refused: it never vanishes. */
static bool request_arrives(void)
{
	waiting_for(HERE, "the request or its refusal");
	while (!event_within(stage.actors[LISTENER].fd, POLL_MS)) {
		if (stage.may_miss_events())
			return false;
		if (event_within(stage.actors[CLIENT].fd, 0))
			return GETS(CLIENT, ESTABLISHED);
	}
	return GETS(LISTENER, CONNECT_REQUEST);
}

static bool is_accepted(void)
{
	struct ucma_abi_conn_param call = new_param(), answer = new_param();

	if (!TRY(kcma_connect(ON(CLIENT), &call, NULL)) || !request_arrives())
		return false;
	if (TRY_ONCE(kcma_accept(ON(SERVER), SERVER + 1, &answer, NULL)))
		return true;
	actor_destroy(SERVER);
	GETS(CLIENT, REJECTED);
	return false;
}

static bool establishes(void)
{
	if (on_iwarp())
		return GETS(CLIENT, ESTABLISHED) && GETS(SERVER, ESTABLISHED);
	return GETS(CLIENT, CONNECT_RESPONSE) && TRY_ONCE(kcma_accept(ON(CLIENT), 0, NULL, NULL)) &&
	       GETS(SERVER, ESTABLISHED);
}

static void destroy_actors(void)
{
	actor_destroy(LISTENER);
	actor_destroy(SERVER);
	if (!on_iwarp() || !stage.disturbed())
		actor_destroy(CLIENT);
}

static void connect_to(union address listener)
{
	if (listens(RDMA_PS_TCP, listener) &&
	    routes(calling_home(), RDMA_PS_TCP, stage_address()) && is_accepted() &&
	    establishes() && TRY_ONCE(kcma_disconnect(ON(CLIENT))) && GETS(SERVER, DISCONNECTED) &&
	    TRY_ONCE(kcma_disconnect(ON(SERVER))) && GETS(CLIENT, DISCONNECTED))
		destroy_actors();
}

static void play_connection(void)
{
	connect_to(stage_address());
}

static void play_wildcard(void)
{
	connect_to(parse_address("0.0.0.0", stage.port));
}

static void play_datagram(void)
{
	if (listens(RDMA_PS_UDP, stage_address()) &&
	    routes(calling_home(), RDMA_PS_UDP, stage_address()) && is_accepted() &&
	    GETS(CLIENT, ESTABLISHED))
		destroy_actors();
}

static bool joins(const char *group)
{
	uint32_t handle;

	if (!TRY(kcma_join_mcast(ON(CLIENT), CLIENT + 1, ADDR(group, 0), 0, &handle)))
		return false;
	stage.group = handle;
	return true;
}

/* One group is left after its event, one before it, and one by the destroy. */
static void play_multicast(void)
{
	union address addr = stage_address();

	if (creates(CLIENT, fixed_home(), RDMA_PS_UDP) && TRY(kcma_bind(ON(CLIENT), &addr.sa)) &&
	    joins("239.1.2.3") && GETS(CLIENT, MULTICAST_JOIN) &&
	    TRY_ONCE(kcma_leave_mcast(stage.actors[CLIENT].fd, stage.group, NULL)) &&
	    joins("239.1.2.4") &&
	    TRY_ONCE(kcma_leave_mcast(stage.actors[CLIENT].fd, stage.group, NULL)) &&
	    joins("239.1.2.5"))
		actor_destroy(CLIENT);
}

/* One wait runs out, and the next is cancelled. */
static void play_silent_neighbour(void)
{
	union address silent = parse_address("198.51.100.9", stage.port);

	if (creates(CLIENT, spare_home(), RDMA_PS_TCP) &&
	    TRY(kcma_resolve_addr(ON(CLIENT), NULL, &silent.sa, 20)) && GETS(CLIENT, ADDR_ERROR) &&
	    TRY(kcma_resolve_addr(ON(CLIENT), NULL, &silent.sa, TIMEOUT_MS)))
		actor_destroy(CLIENT);
}

/* Likewise, where ib_core asks a local service for the GID. That service never answers. */
static void play_router(void)
{
	union address beyond = parse_address(getenv("BEYOND_ROUTER"), stage.port);
	int service = become_local_service();

	if (creates(CLIENT, fixed_home(), RDMA_PS_TCP) &&
	    TRY(kcma_resolve_addr(ON(CLIENT), NULL, &beyond.sa, 20)) && GETS(CLIENT, ADDR_ERROR) &&
	    TRY(kcma_resolve_addr(ON(CLIENT), NULL, &beyond.sa, TIMEOUT_MS)))
		actor_destroy(CLIENT);
	close(service);
}

/* Requests that stay unanswered, from a namespace whose ids the stage does not count. */
static int gather_crowd(void)
{
	union address src = ib_address(getenv("CALLING_GID"), RDMA_PS_TCP, 0);
	union address dst = ib_address(getenv("CALLING_GID"), RDMA_PS_TCP, 1);
	struct ibv_path_data nowhere = {
		.flags = IBV_PATH_FLAG_GMP | IBV_PATH_FLAG_PRIMARY | IBV_PATH_FLAG_BIDIRECTIONAL,
		.path = { .dlid = htobe16(0x99), .pkey = 0xffff, .mtu = IBV_MTU_1024 },
	};
	int fd = channel();

	set_for_this_case("/proc/sys/net/rdma_cm/mad_slots", "16");
	OK(SYS(unshare(CLONE_NEWNET)));
	for (int i = 0; i < CROWD; i++) {
		struct end end = created(fd, RDMA_PS_TCP);
		struct ucma_abi_conn_param param = new_param();

		OK(kcma_set_connect_timeout(fd, end.id, HOUR_MS));
		OK(kcma_resolve_addr(fd, end.id, &src.sa, &dst.sa, TIMEOUT_MS));
		EXPECT_EVENT(fd, ADDR_RESOLVED, 0);
		memcpy(&nowhere.path.sgid, &src.ib.sib_addr, sizeof(nowhere.path.sgid));
		OK(kcma_set_option(fd, end.id, RDMA_OPTION_IB, RDMA_OPTION_IB_PATH, &nowhere,
				   sizeof(nowhere)));
		EXPECT_EVENT(fd, ROUTE_RESOLVED, 0);
		OK(kcma_connect(fd, end.id, &param, NULL));
	}
	enter(fixed_home());
	return fd;
}

/* While the crowd waits, every further request from its port needs a probe. */
static void prepare_gate(void)
{
	static int crowd;

	crowd = crowd ?: gather_crowd();
	EXPECT_NO_EVENT(crowd);
}

static void prepare_replug(void)
{
	EXPECT(listens(RDMA_PS_TCP, parse_address("0.0.0.0", stage.port)));
	EXPECT(creates(CLIENT, spare_home(), RDMA_PS_UDP));
	OK(kcma_bind(ON(CLIENT), &spare_home()->addr.sa));
	if (!on_iwarp())
		EXPECT(joins("239.1.2.3") && GETS(CLIENT, MULTICAST_JOIN));
}

static void play_replug(void)
{
	unplug();
	EXPECT(GETS(CLIENT, DEVICE_REMOVAL) || stage.may_miss_events());
	plug();
}

static bool peer_starts(const struct home *home, struct peers_order order, union address addr)
{
	enter(home);
	return TRY(order_peers(order, &addr));
}

/* A rival that destroys one end may leave the other waiting for a time-out. */
static void await_peers(void)
{
	waiting_for(HERE, "each kernel peer's outcome");
	while (peers_owed_events() && !stage.may_miss_events())
		usleep(2000);
}

static void play_kernel(void)
{
	struct peers_order listen = { .verb = PEERS_LISTEN, .ps = RDMA_PS_TCP, .with_qp = true };
	struct peers_order call = { .verb = PEERS_CALL, .ps = RDMA_PS_TCP, .with_qp = true };

	if (peer_starts(fixed_home(), listen, stage_address()) &&
	    peer_starts(calling_home(), call, stage_address()))
		await_peers();
}

static void play_kernel_multicast(void)
{
	struct peers_order join = { .verb = PEERS_JOIN, .ps = RDMA_PS_UDP };

	memcpy(join.group, ADDR("239.1.2.3", 0), sizeof(struct sockaddr_in));
	if (peer_starts(fixed_home(), join, stage_address()))
		await_peers();
}

static bool takes_own_path(void)
{
	struct {
		struct ucma_abi_query_path_resp head;
		struct ibv_path_data path;
	} found;
	union address addr = stage_address();

	if (!TRY(kcma_query(ON(CLIENT), UCMA_QUERY_PATH, &found, sizeof(found))))
		return false;
	return creates(LISTENER, calling_home(), RDMA_PS_TCP) &&
	       TRY(kcma_resolve_addr(ON(LISTENER), NULL, &addr.sa, TIMEOUT_MS)) &&
	       GETS(LISTENER, ADDR_RESOLVED) &&
	       TRY(kcma_set_option(ON(LISTENER), RDMA_OPTION_IB, RDMA_OPTION_IB_PATH, &found.path,
				   sizeof(found.path))) &&
	       GETS(LISTENER, ROUTE_RESOLVED);
}

static bool looks_up_service(void)
{
	return creates(SERVER, fixed_home(), RDMA_PS_TCP) &&
	       TRY(kcma_bind(ON(SERVER), &fixed_home()->addr.sa)) &&
	       TRY(kcma_resolve_ib_service(ON(SERVER), 0, "torture")) &&
	       gets_event(SERVER, KCMA_EVENT_ADDRINFO_RESOLVED);
}

/* The plain system call changes only this thread. */
static void *open_as_nobody(void *fd)
{
	OK(SYS(syscall(SYS_setresuid, NOBODY, -1, -1)));
	*(int *)fd = SYS(open("/dev/infiniband/rdma_cm", O_RDWR));
	return NULL;
}

/* A user's first file. A thread that changes its credentials can no longer use its older ones. */
static int open_and_close(void)
{
	pthread_t thread;
	int fd;

	OK(-pthread_create(&thread, NULL, open_as_nobody, &fd));
	OK(-pthread_join(thread, NULL));
	return fd < 0 ? fd : SYS(close(fd));
}

/* The commands that the other scenes do not need. */
static void play_extras(void)
{
	if (TRY(open_and_close()) && routes(calling_home(), RDMA_PS_TCP, stage_address()) &&
	    TRY(kcma_write_cm_event(ON(CLIENT), KCMA_EVENT_USER, 0, 0)) &&
	    gets_event(CLIENT, KCMA_EVENT_USER) && TRY(read_proc_files()) &&
	    (on_iwarp() || takes_own_path()) && (!on_infiniband() || looks_up_service()))
		actor_migrate(CLIENT);
}

/* The id is the last thing to hold its namespace. */
static void play_namespace(void)
{
	struct actor *listener = &stage.actors[LISTENER];
	uint32_t id;

	if (!TRY(SYS(unshare(CLONE_NEWNET))))
		return;
	if (TRY(kcma_create_id(listener->fd, LISTENER + 1, RDMA_PS_UDP, 0, &id))) {
		listener->id = id;
		if (TRY(kcma_listen(ON(LISTENER), 1)))
			(void)TRY(read_proc_files());
	}
	OK(SYS(setns(fixed_home()->net, CLONE_NEWNET)));
	actor_destroy(LISTENER);
}

const struct scene connection_scene = { "connection", NULL, play_connection };
const struct scene wildcard_scene = { "wildcard", NULL, play_wildcard };
const struct scene datagram_scene = { "datagram", NULL, play_datagram };
const struct scene multicast_scene = { "multicast", NULL, play_multicast };
const struct scene silent_neighbour_scene = { "silent neighbour", NULL, play_silent_neighbour };
const struct scene router_scene = { "router", NULL, play_router };
const struct scene gated_scene = { "gated", prepare_gate, play_connection };
const struct scene replug_scene = { "replug", prepare_replug, play_replug };
const struct scene kernel_scene = { "kernel", NULL, play_kernel };
const struct scene kernel_multicast_scene = { "kernel multicast", NULL, play_kernel_multicast };
const struct scene extras_scene = { "extras", NULL, play_extras };
const struct scene namespace_scene = { "namespace", NULL, play_namespace };
