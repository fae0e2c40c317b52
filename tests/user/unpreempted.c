// SPDX-License-Identifier: GPL-2.0
/*
 * Preloaded into servers on siw, which has two races whichever CM is loaded:
 *
 * - It never accepts a connection that arrives before its listen has returned, and frees the
 *   listener when that connection closes.
 * - It misses data that arrives between its reply and the end of its accept.
 *
 * On one CPU nothing can arrive during a call that runs at real-time priority.
 */
#include <dlfcn.h>
#include <err.h>
#include <errno.h>
#include <sched.h>
#include <rdma/rdma_cma.h>

static void set_policy(int policy)
{
	struct sched_param param = { .sched_priority = policy == SCHED_FIFO };
	int saved = errno;

	if (sched_setscheduler(0, policy, &param))
		err(1, "sched_setscheduler");
	errno = saved;
}

#define UNPREEMPTED(function, ...) ({					\
	typeof(function) *real = dlsym(RTLD_NEXT, #function);		\
	int policy = sched_getscheduler(0), result;			\
									\
	set_policy(SCHED_FIFO);						\
	result = real(__VA_ARGS__);					\
	set_policy(policy);						\
	result;								\
})

int rdma_listen(struct rdma_cm_id *id, int backlog)
{
	return UNPREEMPTED(rdma_listen, id, backlog);
}

int rdma_accept(struct rdma_cm_id *id, struct rdma_conn_param *param)
{
	return UNPREEMPTED(rdma_accept, id, param);
}
