// SPDX-License-Identifier: GPL-2.0
/* A real-time thread that never sleeps, as a polled storage engine has. No worker runs on its CPU. */
#include <sched.h>
#include "weather.h"

#define GROUP "233.252.0.1"

static void take_over_cpu(int cpu)
{
	cpu_set_t cpus = {};

	CPU_SET(cpu, &cpus);
	OK(SYS(sched_setaffinity(0, sizeof(cpus), &cpus)));
	OK(SYS(sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 10 })));
}

static void spin_for(const struct end *end, uint32_t type, int status)
{
	waiting_for(HERE, kcma_event_name(type));
	while (!event_within(end->fd, 0))
		;
	expect_event(HERE, end->fd, type, status);
}

/* The suite for these has a second CPU, and gives ordinary tasks no share of it. */
TEST(poller_hears_of_a_cold_neighbour, .only = BY_NAME, .seconds = 15)
{
	struct end client = created(channel(), RDMA_PS_TCP);

	neighbour_forget("left", RIGHT);
	take_over_cpu(1);
	OK(kcma_resolve_addr(client.fd, client.id, ADDR(LEFT, 0), ADDR(RIGHT, PORT), 5000));
	spin_for(&client, RDMA_CM_EVENT_ADDR_RESOLVED, 0);
}

TEST(poller_hears_of_a_time_out, .only = BY_NAME, .seconds = 15)
{
	struct end client = created(channel(), RDMA_PS_TCP);

	take_over_cpu(1);
	OK(kcma_resolve_addr(client.fd, client.id, ADDR(LEFT, 0), ADDR(NOBODY, PORT), 100));
	spin_for(&client, RDMA_CM_EVENT_ADDR_ERROR, -ETIMEDOUT);
}

TEST(poller_hears_of_a_join, .only = BY_NAME, .seconds = 15)
{
	struct end member = bound(channel(), RDMA_PS_UDP, ADDR(LEFT, 0));
	uint32_t group;

	take_over_cpu(1);
	OK(kcma_join_ip_mcast(member.fd, member.id, 1, ADDR(GROUP, 0), &group));
	spin_for(&member, RDMA_CM_EVENT_MULTICAST_JOIN, 0);
}

/* librdmacm stores the handle when the call returns, and its event thread may leave at once. */
TEST(a_join_returns_its_handle_before_its_event)
{
	struct end member = bound(channel(), RDMA_PS_UDP, ADDR(LEFT, 0));
	uint32_t group;

	take_over_cpu(0);
	OK(kcma_join_ip_mcast(member.fd, member.id, 1, ADDR(GROUP, 0), &group));
	EXPECT_NO_EVENT(member.fd);
	EXPECT_EQ(EXPECT_EVENT(member.fd, MULTICAST_JOIN, 0).id, group);
}
