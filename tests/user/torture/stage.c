// SPDX-License-Identifier: GPL-2.0
/* The ids of a scene, and what must hold for them however the scene went. */
#include "scene.h"

struct stage stage;

static int fds[PARTS];

union address stage_address(void)
{
	return with_port(fixed_home()->addr, 0, stage.port);
}

void stage_set(const struct scene *scene)
{
	for (int i = 0; i < PARTS; i++) {
		fds[i] = channel();
		stage.actors[i] = (struct actor){
			.fd = fds[i], .id = NO_HANDLE, .events_reported = -1,
		};
	}
	stage.spare_fd = fds[SERVER];
	stage.group = NO_HANDLE;
	/* TCP remembers the ports of iWARP connections for a minute. */
	stage.port = 10000 + (now_ms() / 4) % 20000;
	if (scene->prepare)
		scene->prepare();
}

/* An event's uid is its actor's part, plus one. */
bool stage_read(int fd, struct ucma_abi_event_resp *event)
{
	int result = kcma_get_event(fd, event);
	struct actor *actor;

	if (result == -EAGAIN)
		return false;
	OK(result);
	EXPECT(event->uid - 1 < PARTS);
	actor = &stage.actors[event->uid - 1];
	actor->events_read++;
	if (event->event == RDMA_CM_EVENT_DEVICE_REMOVAL)
		EXPECT(!atomic_exchange(&actor->removed, true));
	return true;
}

void actor_destroy(enum part part)
{
	struct actor *actor = &stage.actors[part];
	uint32_t id = atomic_exchange(&actor->id, NO_HANDLE), reported;
	int result;

	if (id == NO_HANDLE)
		return;
	result = kcma_destroy_id(actor->fd, id, &reported);
	if (result)
		EXPECT(stage.may_miss_events());
	else
		actor->events_reported = reported;
}

void actor_migrate(enum part part)
{
	struct actor *actor = &stage.actors[part];

	if (!kcma_migrate_id(stage.spare_fd, actor->id, actor->fd, NULL))
		actor->fd = stage.spare_fd;
}

static void expect_port_free(enum rdma_port_space ps)
{
	int fd = channel();

	bound(fd, ps, ADDR("0.0.0.0", stage.port));
	close(fd);
}

void stage_clear(void)
{
	/* In this order no iWARP connect is left waiting for an answer. */
	actor_destroy(LISTENER);
	actor_destroy(SERVER);
	close(fds[LISTENER]);
	close(fds[SERVER]);
	if (stage.actors[CLIENT].fd == fds[CLIENT])
		actor_destroy(CLIENT);
	close(fds[CLIENT]);
	OK(order_peers((struct peers_order){ .verb = PEERS_DESTROY_ALL }, NULL));
	release_qps();

	for (struct actor *actor = stage.actors; actor < stage.actors + PARTS; actor++)
		if (actor->events_reported >= 0)
			EXPECT_EQ(actor->events_reported, actor->events_read);
	enter(calling_home());
	expect_no_ids();
	enter(fixed_home());
	expect_no_ids();
	expect_port_free(RDMA_PS_TCP);
	expect_port_free(RDMA_PS_UDP);
}
