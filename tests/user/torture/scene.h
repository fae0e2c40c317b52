/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Scenes: whole scenarios that must succeed unless something disturbs them. faults.c disturbs them
 * with a failed allocation, races.c with a rival thread.
 */
#ifndef SCENE_H
#define SCENE_H

#include <stdatomic.h>
#include "torture.h"

#define NO_HANDLE UINT32_MAX

enum part { LISTENER, CLIENT, SERVER, PARTS };

struct actor {
	_Atomic int fd;
	_Atomic uint32_t id;
	_Atomic long events_read;
	_Atomic long events_reported;	/* by its destroy; -1 until then */
	_Atomic bool removed;
};

struct stage {
	struct actor actors[PARTS];
	int spare_fd;
	_Atomic uint32_t group;
	uint16_t port;
	bool (*disturbed)(void);
	/* Whether a rival may have taken away what an event was to come to. */
	bool (*may_miss_events)(void);
};

struct scene {
	const char *name;
	void (*prepare)(void);		/* undisturbed; may be NULL */
	void (*play)(void);
};

extern struct stage stage;
extern const struct scene connection_scene, wildcard_scene, datagram_scene, multicast_scene,
	silent_neighbour_scene, router_scene, gated_scene, replug_scene, kernel_scene,
	kernel_multicast_scene, extras_scene, namespace_scene;

void stage_set(const struct scene *scene);
/* Destroys what is left, and checks the event counts and that no id or port remains. */
void stage_clear(void);

/* For rivals too. */
union address stage_address(void);
void actor_destroy(enum part part);
void actor_migrate(enum part part);
/* Reads and counts one event. Returns false if there is none. */
bool stage_read(int fd, struct ucma_abi_event_resp *event);

#endif
