// SPDX-License-Identifier: GPL-2.0
/*
 * A random walk through the ABI. Most steps take an id further, so that it gets as far as a
 * connection; the rest try any command in whatever state the id is in.
 */
#include <poll.h>
#include "walk.h"

#define CREATED_SLOTS 6		/* the others are for children */
#define BATCH 64
/* The layers below can hold up a destroy for a minute, which must not trap every thread. */
#define THREADS_PER_SLOT 2

typedef void move_t(struct slot *slot);

struct model model;

static unsigned int threads_on[SLOTS];
static unsigned long events_read[KCMA_EVENT_INTERNAL + 1];

void vacate(struct slot *slot)
{
	slot->phase = VACANT;
	for (int i = 0; i < GROUPS; i++)
		if (model.groups[i].member == slot)
			model.groups[i].member = NULL;
}

static struct slot *slot_with(uint64_t uid)
{
	for (int i = 0; i < SLOTS; i++)
		if (model.slots[i].phase != VACANT && model.slots[i].uid == uid)
			return &model.slots[i];
	return NULL;
}

static void adopt(const struct slot *listener, unsigned int file, uint32_t handle)
{
	for (int i = SLOTS - 1; listener && i >= 0; i--) {
		struct slot *child = &model.slots[i];

		if (child->phase != VACANT)
			continue;
		*child = *listener;
		child->phase = REQUESTED;
		child->file = file;
		child->handle = handle;
		child->uid = ++model.last_uid;
		note(" child=#%d uid=%lu", i, child->uid);
		return;
	}
	give_turn();
	kcma_destroy_id(model.fds[file], handle, NULL);
	take_turn();
}

static void follow(unsigned int file, struct ucma_abi_event_resp *event)
{
	struct slot *slot = slot_with(event->uid);

	if (event->event < ARRAY_SIZE(events_read))
		events_read[event->event]++;
	note_event(model.fds[file], slot && slot->datagram, event);
	if (event->event == RDMA_CM_EVENT_CONNECT_REQUEST) {
		adopt(slot, file, event->id);
		return;
	}
	if (!slot)
		return;
	if (transcribing())
		EXPECT_EQ(event->id, slot->handle);

	switch (event->event) {
	case RDMA_CM_EVENT_ADDR_RESOLVED:
	case RDMA_CM_EVENT_ROUTE_RESOLVED:
	case KCMA_EVENT_USER:
	case KCMA_EVENT_INTERNAL:
		break;
	case RDMA_CM_EVENT_ADDR_ERROR:
		slot->phase = BOUND;
		break;
	case RDMA_CM_EVENT_CONNECT_RESPONSE:
		slot->phase = RESPONDED;
		break;
	case RDMA_CM_EVENT_ESTABLISHED:
		slot->phase = CONNECTED;
		break;
	default:
		slot->phase = ENDED;
	}
}

/* Only the events of one id have a defined order, so they are sorted by uid, stably. */
void read_events(unsigned int file)
{
	struct ucma_abi_get_event m = { .response = (uintptr_t)reply_buffer() };
	struct ucma_abi_event_resp events[BATCH], *event = reply_buffer();
	int count = 0;

	while (count < BATCH &&
	       !issue(model.fds[file], UCMA_CMD_GET_EVENT, &m, sizeof(m), sizeof(*event))) {
		int at = count++;

		for (; at && events[at - 1].uid > event->uid; at--)
			events[at] = events[at - 1];
		events[at] = *event;
	}
	note("read file=%u", file);
	for (int i = 0; i < count; i++)
		follow(file, &events[i]);
}

static void move_read(struct slot *slot)
{
	read_events(slot->file);
}

/* The descriptor keeps its number, so other threads always have a file to write to. */
static void replace_file(unsigned int file)
{
	int fd = channel();

	for (int i = 0; i < SLOTS; i++)
		if (model.slots[i].file == file)
			vacate(&model.slots[i]);
	give_turn();
	OK(SYS(dup2(fd, model.fds[file])));
	close(fd);
	take_turn();
}

static void move_close(struct slot *slot)
{
	note("close file=%u", slot->file);
	replace_file(slot->file);
}

static move_t *const any_move[] = {
	move_bind, move_listen, move_resolve, move_route, move_set_path, move_connect, move_accept,
	move_reject, move_notify, move_disconnect, move_join, move_leave, move_destroy,
	move_migrate, move_migrate, move_set_option, move_set_option, move_read, move_read,
	move_inspect, move_inspect, move_inspect, move_inspect, move_inspect, move_inspect,
	move_extension, move_extension,
};

static move_t *next_move(const struct slot *slot)
{
	bool may_join = slot->datagram && chance(25);

	if (slot->failures >= 2)
		return move_destroy;
	switch (slot->phase) {
	case NEW:
		if (chance(20))
			return move_set_option;
		return chance(slot->server ? 85 : 5) ? move_resolve : move_bind;
	case BOUND:
		if (may_join)
			return move_join;
		return chance(slot->server ? 95 : 5) ? move_resolve : move_listen;
	case RESOLVED:
		return may_join ? move_join : chance(90) ? move_route : move_set_path;
	case ROUTED:
		return move_connect;
	case REQUESTED:
	case RESPONDED:
		return chance(85) ? move_accept : move_reject;
	case CONNECTED:
		return chance(50) ? move_inspect : move_disconnect;
	case ENDED:
		return chance(40) ? move_disconnect : chance(70) ? move_destroy : move_read;
	case LISTENING:
		return slot->port ? move_read : move_destroy;
	default:
		return chance(30) ? move_destroy : move_read;
	}
}

static void take_further(struct slot *slot)
{
	last_result = 0;
	next_move(slot)(slot);
	slot->failures += !!last_result;
}

static struct slot *some_slot(void)
{
	for (;;) {
		struct slot *slot = &PICK(model.slots);
		bool is_waiting = slot->phase == LISTENING || slot->phase == CONNECTING;

		if (threads_on[slot - model.slots] == THREADS_PER_SLOT)
			continue;
		if (slot->phase == VACANT ? slot - model.slots < CREATED_SLOTS && chance(10) :
					    chance(is_waiting ? 8 : 100))
			return slot;
	}
}

static unsigned int readable_files(void)
{
	struct pollfd fds[FILES];
	unsigned int readable = 0;

	for (int i = 0; i < FILES; i++)
		fds[i] = (struct pollfd){ .fd = model.fds[i], .events = POLLIN | POLLOUT };
	OK(SYS(poll(fds, FILES, 0)));
	for (int i = 0; i < FILES; i++) {
		EXPECT_EQ(fds[i].revents & ~POLLIN, 0);
		readable |= !!fds[i].revents << i;
	}
	return readable;
}

void walk_step(void)
{
	unsigned int readable = readable_files(), file = below(FILES);
	struct slot *slot;

	take_turn();
	slot = some_slot();
	threads_on[slot - model.slots]++;
	note("\n[%u] #%td ", readable, slot - model.slots);
	if (readable & 1 << file && chance(45))
		read_events(file);
	else if (slot->phase == VACANT)
		move_create(slot);
	else if (model.with_peers && chance(8))
		move_peer(slot);
	else if (chance(75))
		take_further(slot);
	else if (chance(99))
		PICK(any_move)(slot);
	else
		move_close(slot);
	threads_on[slot - model.slots]--;
	give_turn();
}

void walk_read_all(void)
{
	take_turn();
	for (int i = 0; i < FILES; i++) {
		note("\n");
		read_events(i);
	}
	give_turn();
}

void walk_restart(unsigned int episode)
{
	take_turn();
	for (int i = 0; i < FILES; i++)
		replace_file(i);
	model.last_uid = transcribing() ? 0 : model.last_uid;
	/* TCP remembers the ports of iWARP connections for a minute. */
	model.first_port = 10000 + episode % 1000 * (PORTS + SOURCE_PORTS);
	model.favourite_home = unplugs_in(episode) ? spare_home() : some_home();
	model.favourite_ps = on_iwarp() || chance(65) ? RDMA_PS_TCP :
			     ONE_OF(RDMA_PS_UDP, RDMA_PS_UDP, RDMA_PS_IB,
				    on_infiniband() ? RDMA_PS_IPOIB : RDMA_PS_IB);
	give_turn();
}

static void expect_request_arrives(void)
{
	union address addr = with_port(fixed_home()->addr, 0, 9999);
	struct end listener, client;

	enter(fixed_home());
	listener = listening(channel(), RDMA_PS_TCP, &addr.sa, 1);
	enter(calling_home());
	client = connecting(channel(), RDMA_PS_TCP, &addr.sa);
	EXPECT(event_within(listener.fd, 120000));
	close(listener.fd);
	close(client.fd);
}

/* The first connection also loads the libraries and modules that later ones need. */
void walk_open(bool with_peers)
{
	model.with_peers = with_peers;
	site_open();
	expect_request_arrives();
	for (int i = 0; i < FILES; i++)
		model.fds[i] = channel();
}

unsigned long walk_events_read(enum rdma_cm_event_type type)
{
	return events_read[type];
}

bool walk_is_deep(void)
{
	return events_read[RDMA_CM_EVENT_ESTABLISHED] && events_read[RDMA_CM_EVENT_REJECTED] &&
	       events_read[RDMA_CM_EVENT_DISCONNECTED] &&
	       (events_read[RDMA_CM_EVENT_MULTICAST_JOIN] || on_iwarp());
}

void walk_expect_depth(void)
{
	printf("# %lu commands; events:", commands_issued());
	for (unsigned int i = 0; i < ARRAY_SIZE(events_read); i++)
		if (events_read[i])
			printf(" %s %lu", kcma_event_name(i), events_read[i]);
	printf("\n");
	/* A device that stopped answering half-way would make the rest of the walk shallow. */
	context("the devices still work");
	expect_request_arrives();
	EXPECT(walk_is_deep());
}
