// SPDX-License-Identifier: GPL-2.0
/*
 * Several threads walk through the ABI on the same few ids and files, with kernel consumers among
 * them, while another removes devices, changes neighbours and ends namespaces.
 */
#include <pthread.h>
#include <sched.h>
#include <sys/resource.h>
#include "torture.h"

#define WALKERS 8
#define STEPS_PER_EPISODE 1500
#define STEPS_PER_REPORT 10000
#define HANG_SECONDS 300

struct worker {
	pthread_t thread;
	unsigned int number;
	long long last_seen;	/* 0 once it has finished */
};

static unsigned long steps, goal;

static void check_in(struct worker *worker, long long now)
{
	__atomic_store_n(&worker->last_seen, now, __ATOMIC_RELAXED);
}

/* How far a short walk gets depends on the scheduler, so it may take longer than asked. */
static bool goes_on(unsigned long step)
{
	return step <= goal || (!walk_is_deep() && step <= 20 * goal);
}

static void *walk(void *argument)
{
	struct worker *worker = argument;
	unsigned long step;

	seed_dice(worker->number);
	/* Or the walkers outrun the kernel's workers, and few connections are ever made. */
	OK(SYS(setpriority(PRIO_PROCESS, gettid(), 10)));
	while (goes_on(step = __atomic_add_fetch(&steps, 1, __ATOMIC_RELAXED))) {
		if (step % STEPS_PER_EPISODE == 0) {
			/* A damaged address could stop rxe: see would_stop_rxe(). */
			damage = chance(15) && (on_iwarp() || on_infiniband()) ? MUTATED : CLUMSY;
			walk_restart(step / STEPS_PER_EPISODE);
			OK(order_peers((struct peers_order){ .verb = PEERS_DESTROY_ALL }, NULL));
		}
		if (step % STEPS_PER_REPORT == 0)
			printf("# %lu operations and %lu ESTABLISHED events at %lld s\n", step,
			       walk_events_read(RDMA_CM_EVENT_ESTABLISHED), now_ms() / 1000);
		walk_step();
		check_in(worker, now_ms());
	}
	check_in(worker, 0);
	return NULL;
}

static void replug(void)
{
	unplug();
	plug();
}

/* The id is the last thing to hold its namespace. */
static void end_namespace(void)
{
	int fd = channel();

	OK(SYS(unshare(CLONE_NEWNET)));
	listening(fd, RDMA_PS_UDP, ADDR("0.0.0.0", 0), 1);
	OK(read_proc_files());
	OK(SYS(setns(fixed_home()->net, CLONE_NEWNET)));
	close(fd);
}

/* Completes the resolutions that wait for this neighbour, then changes it, then forgets it. */
static void change_neighbour(void)
{
	enter(fixed_home());
	EXPECT_EQ(shell("%s", getenv("CHANGE_NEIGHBOUR")), 0);
}

static void *upheave(void *argument)
{
	static void (*const upheavals[])(void) = { change_neighbour, end_namespace, replug };
	struct worker *worker = argument;
	/* Adding an rxe device takes seconds under the sanitizers. */
	unsigned long interval = on_iwarp() || on_infiniband() ? 2000 : 15000;
	unsigned long step, done = 0, next = 0;

	seed_dice(worker->number);
	while ((step = __atomic_load_n(&steps, __ATOMIC_RELAXED)) < goal) {
		if (step >= next) {
			upheavals[done++ % ARRAY_SIZE(upheavals)]();
			next = step + interval;
		}
		OK(read_proc_files());
		check_in(worker, now_ms());
		usleep(500000);
	}
	printf("# %lu upheavals\n", done);
	check_in(worker, 0);
	return NULL;
}

static bool any_at_work(struct worker *workers, size_t count)
{
	bool any = false;

	for (size_t i = 0; i < count; i++) {
		long long seen = __atomic_load_n(&workers[i].last_seen, __ATOMIC_RELAXED);

		if (seen && now_ms() - seen > HANG_SECONDS * 1000) {
			shell("echo w >/proc/sysrq-trigger");
			FAIL("thread %zu hangs after %lu operations", i, steps);
		}
		any = any || seen;
	}
	return any;
}

TEST(soak, .only = BY_NAME | OURS, .seconds = 1000000)
{
	struct worker workers[WALKERS + 1];

	goal = setting("OPERATIONS", 2500);
	walk_open(true);
	walk_restart(0);
	for (unsigned int i = 0; i < ARRAY_SIZE(workers); i++) {
		workers[i] = (struct worker){ .number = i, .last_seen = now_ms() };
		EXPECT_EQ(pthread_create(&workers[i].thread, NULL, i < WALKERS ? walk : upheave,
					 &workers[i]), 0);
	}
	while (any_at_work(workers, ARRAY_SIZE(workers)))
		usleep(200000);
	alarm(HANG_SECONDS);
	walk_restart(0);
	OK(order_peers((struct peers_order){ .verb = PEERS_DESTROY_ALL }, NULL));
	release_qps();
	walk_expect_depth();
}
