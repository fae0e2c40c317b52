// SPDX-License-Identifier: GPL-2.0
/*
 * Plays a scene on CPU 0, which freeze.ko stops just before our modules take their Nth lock. A
 * rival then acts on CPU 1. Workers and callbacks run on CPU 0 too, so they are frozen as well.
 *
 * STRIDE=1 tries each rival at every lock; a larger stride takes a seeded sample.
 */
#include <pthread.h>
#include <sched.h>
#include "scene.h"

#define COUNTDOWN "/sys/kernel/debug/freeze/countdown"
#define SCENE_SECONDS 120

struct rival {
	const char *name;
	void (*act)(enum part part);
	enum part part;
};

static _Atomic bool scene_over, rival_ready, rival_started;

static bool has_started(void)
{
	return rival_started;
}

static void close_file(enum part part)
{
	int fd = channel();

	stage.actors[part].id = NO_HANDLE;
	OK(SYS(dup2(fd, stage.actors[part].fd)));
	close(fd);
}

static void read_all(enum part part)
{
	struct ucma_abi_event_resp event;

	while (stage_read(stage.actors[part].fd, &event))
		;
}

static void migrate_and_close(enum part part)
{
	actor_migrate(part);
	close_file(part);
}

static void bind_elsewhere(enum part part)
{
	kcma_bind(stage.actors[part].fd, stage.actors[part].id, ADDR(local6(), stage.port));
}

static void listen_on(enum part part)
{
	kcma_listen(stage.actors[part].fd, stage.actors[part].id, 1);
}

static void resolve_elsewhere(enum part part)
{
	kcma_resolve_addr(stage.actors[part].fd, stage.actors[part].id, NULL,
			  ADDR("198.51.100.9", 7), 10);
}

/* Group handles start at 0, so this can name one whose join has not returned yet. */
static void leave_group(enum part part)
{
	kcma_leave_mcast(stage.actors[part].fd, 0, NULL);
}

static void destroy_peer(enum part part)
{
	OK(order_peers((struct peers_order){ .verb = PEERS_DESTROY, .seed = part }, NULL));
}

static void read_proc(enum part part)
{
	OK(read_proc_files());
}

/* Leaves an id on the device that is coming or going, for the removal to find. */
static void bind_to_spare(enum part part)
{
	uint32_t id;

	OK(kcma_create_id(stage.spare_fd, 0, RDMA_PS_TCP, 0, &id));
	kcma_bind(stage.spare_fd, id, &spare_home()->addr.sa);
	kcma_listen(stage.spare_fd, id, 1);
}

static void replug(enum part part)
{
	unplug();
	plug();
}

static void run_on(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	OK(SYS(sched_setaffinity(0, sizeof(set), &set)));
}

static void *lie_in_wait(void *argument)
{
	const struct rival *rival = argument;

	run_on(1);
	rival_ready = true;
	while (read_number(COUNTDOWN)) {
		if (scene_over)
			return NULL;
		usleep(500);
	}
	rival_started = true;
	rival->act(rival->part);
	write_number(COUNTDOWN, -1);
	return NULL;
}

/* Returns false if the scene took fewer than @nth locks. */
static bool race_at(const struct scene *scene, const struct rival *rival, unsigned int nth)
{
	pthread_t thread;

	context("%s against %s, at lock %u", rival->name, scene->name, nth);
	alarm(SCENE_SECONDS);
	scene_over = false;
	rival_started = false;
	stage_set(scene);
	rival_ready = false;
	EXPECT_EQ(pthread_create(&thread, NULL, lie_in_wait, (void *)rival), 0);
	while (!rival_ready)
		sched_yield();
	write_number(COUNTDOWN, nth);
	scene->play();
	scene_over = true;
	waiting_for(HERE, "the rival");
	EXPECT_EQ(pthread_join(thread, NULL), 0);
	write_number(COUNTDOWN, -1);
	stage_clear();
	return rival_started;
}

static void race(const struct scene *scene, const struct rival *rivals, size_t count)
{
	unsigned int stride = setting("STRIDE", 100), races = 0;

	site_open();
	run_on(0);
	seed_dice(0);
	stage.disturbed = has_started;
	stage.may_miss_events = has_started;
	write_number(COUNTDOWN, -1);
	for (size_t i = 0; i < count; i++)
		for (int nth = 1 + below(stride); race_at(scene, &rivals[i], nth); nth += stride)
			races++;
	/* A short scene can fall between two strides. */
	if (!races)
		races = race_at(scene, rivals, 1 + below(5));
	printf("# %u races\n", races);
	EXPECT(races);
}

#define silent_neighbour_and_replug_scene silent_neighbour_scene

#define RIVAL(act, part) { #act " " #part, act, part }
#define RACES(name, transports, ...)					\
	TEST(races_in_##name, .only = BY_NAME | OURS | (transports))	\
	{								\
		static const struct rival rivals[] = { __VA_ARGS__ };	\
									\
		race(&name##_scene, rivals, ARRAY_SIZE(rivals));	\
	}

RACES(connection, 0,
	RIVAL(actor_destroy, LISTENER), RIVAL(actor_destroy, SERVER), RIVAL(close_file, LISTENER),
	RIVAL(actor_migrate, LISTENER), RIVAL(actor_migrate, CLIENT), RIVAL(read_all, LISTENER),
	RIVAL(migrate_and_close, LISTENER), RIVAL(bind_elsewhere, CLIENT), RIVAL(listen_on, CLIENT),
	RIVAL(resolve_elsewhere, LISTENER), RIVAL(read_proc, 0))
RACES(wildcard, ROCE,
	RIVAL(actor_destroy, LISTENER), RIVAL(actor_destroy, CLIENT), RIVAL(close_file, CLIENT),
	RIVAL(migrate_and_close, CLIENT), RIVAL(read_all, CLIENT))
RACES(datagram, ROCE,
	RIVAL(actor_destroy, LISTENER), RIVAL(actor_destroy, CLIENT), RIVAL(actor_destroy, SERVER))
RACES(multicast, ROCE,
	RIVAL(leave_group, CLIENT), RIVAL(actor_destroy, CLIENT), RIVAL(actor_migrate, CLIENT),
	RIVAL(close_file, CLIENT), RIVAL(read_all, CLIENT))
RACES(silent_neighbour, 0,
	RIVAL(actor_destroy, CLIENT), RIVAL(resolve_elsewhere, CLIENT))
RACES(silent_neighbour_and_replug, 0, RIVAL(replug, 0))
RACES(router, INFINIBAND, RIVAL(actor_destroy, CLIENT), RIVAL(resolve_elsewhere, CLIENT))
RACES(gated, INFINIBAND, RIVAL(actor_destroy, CLIENT), RIVAL(actor_destroy, LISTENER))
RACES(kernel, 0,
	RIVAL(destroy_peer, LISTENER), RIVAL(destroy_peer, CLIENT), RIVAL(destroy_peer, SERVER))
RACES(kernel_multicast, ROCE, RIVAL(destroy_peer, 0))
RACES(extras, 0, RIVAL(actor_destroy, CLIENT), RIVAL(actor_destroy, SERVER))
RACES(namespace, 0, RIVAL(close_file, LISTENER), RIVAL(read_proc, 0))
RACES(replug, 0,
	RIVAL(actor_destroy, LISTENER), RIVAL(actor_destroy, CLIENT), RIVAL(close_file, CLIENT),
	RIVAL(actor_migrate, CLIENT), RIVAL(leave_group, CLIENT), RIVAL(bind_to_spare, 0))
