// SPDX-License-Identifier: GPL-2.0
/* Unloads the modules the moment that the last file closes, with work of every kind under way. */
#include <pthread.h>
#include <sched.h>
#include "torture.h"

static void *unload_when_unused(void *unused)
{
	int result;

	while ((result = unload_module("rdma_ucm")) == -EWOULDBLOCK)
		usleep(100);
	OK(result);
	OK(unload_module("rdma_cm"));
	return NULL;
}

static void *replug(void *unused)
{
	unplug();
	plug();
	return NULL;
}

static void start_work(int fd)
{
	struct end listener = listening(fd, RDMA_PS_TCP, ADDR("0.0.0.0", 0), 1);
	struct end member = bound(fd, RDMA_PS_UDP, &spare_home()->addr.sa);
	struct end waiter = created(fd, RDMA_PS_TCP);
	uint32_t group;

	if (!on_iwarp()) {
		connecting(fd, RDMA_PS_TCP, ADDR(local4(), local_port(&listener)));
		OK(kcma_join_mcast(fd, member.id, 1, ADDR("239.1.2.3", 0), 0, &group));
	}
	OK(kcma_resolve_addr(fd, waiter.id, NULL, ADDR("198.51.100.9", 7), 1 + below(50)));
	OK(SYS(unshare(CLONE_NEWNET)));
	listening(fd, RDMA_PS_UDP, ADDR("0.0.0.0", 0), 1);
	OK(SYS(setns(fixed_home()->net, CLONE_NEWNET)));
}

TEST(unload_against_everything, .only = BY_NAME | OURS, .seconds = 3600)
{
	site_open();
	for (unsigned int round = setting("UNLOADS", 3); round; round--) {
		pthread_t unloader, replugger;
		int fd = channel();

		seed_dice(round);
		start_work(fd);
		EXPECT_EQ(pthread_create(&replugger, NULL, replug, NULL), 0);
		EXPECT_EQ(pthread_create(&unloader, NULL, unload_when_unused, NULL), 0);
		usleep(below(500000));
		close(fd);
		EXPECT_EQ(pthread_join(unloader, NULL), 0);
		OK(load_module("rdma_cm"));
		OK(load_module("rdma_ucm"));
		EXPECT_EQ(pthread_join(replugger, NULL), 0);
	}
}
