/* SPDX-License-Identifier: GPL-2.0 */
/* The walk's model: enough of a guess at each id's state to know what would take it further. */
#ifndef WALK_H
#define WALK_H

#include "torture.h"

#define FILES 3
#define SLOTS 12
#define GROUPS 4
#define PORTS 4
#define SOURCE_PORTS 16

enum phase {
	VACANT, NEW, BOUND, LISTENING, RESOLVED, ROUTED, CONNECTING, REQUESTED, RESPONDED,
	CONNECTED, ENDED, PHASES
};

struct slot {
	enum phase phase;
	unsigned int file;
	uint32_t handle;
	uint64_t uid;
	enum rdma_port_space ps;
	bool datagram;
	bool has_resolved;
	const struct home *home;
	struct slot *server;	/* the listener that it was made to call, if any */
	uint16_t port;
	unsigned int failures;	/* of commands that should have taken it further */
};

struct group {
	struct slot *member;
	uint32_t handle;
};

struct model {
	int fds[FILES];
	struct slot slots[SLOTS];
	struct group groups[GROUPS];
	uint64_t last_uid;
	uint16_t first_port;
	bool with_peers;
	const struct home *favourite_home;
	enum rdma_port_space favourite_ps;
};

extern struct model model;

/* The result of the calling thread's last move. */
extern __thread int last_result;

void vacate(struct slot *slot);
void read_events(unsigned int file);

/* Each issues one command, in whatever state the id is: moves.c */
void move_create(struct slot *slot);
void move_destroy(struct slot *slot);
void move_bind(struct slot *slot);
void move_listen(struct slot *slot);
void move_resolve(struct slot *slot);
void move_route(struct slot *slot);
void move_set_path(struct slot *slot);
void move_connect(struct slot *slot);
void move_accept(struct slot *slot);
void move_reject(struct slot *slot);
void move_notify(struct slot *slot);
void move_disconnect(struct slot *slot);
void move_inspect(struct slot *slot);
void move_set_option(struct slot *slot);
void move_join(struct slot *slot);
void move_leave(struct slot *slot);
void move_migrate(struct slot *slot);
void move_extension(struct slot *slot);
void move_peer(struct slot *slot);

#endif
