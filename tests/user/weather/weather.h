/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Cases in which the network, the peer or the host misbehaves, and kcma must do no worse than
 * stock. They run on the cable of topology.h, with clients on its left and servers on its right.
 *
 * The guest's clock counts instructions and skips idle time, so no duration depends on the host.
 * It races ahead while a program starts or prints, so a case does neither while it times a step.
 */
#ifndef WEATHER_H
#define WEATHER_H

#include "../network/network.h"

#define SYSCTL(name)	"/proc/sys/net/" name
#define MAD_SLOTS	SYSCTL("rdma_cm/mad_slots")

/* What ib_mad lets a port leave unanswered, on the kernels that have a limit. */
#define MAD_LIMIT	128
/*
 * ib_cm repeats a message after 4.1 to 4.6 s, on a timer that may be an eighth late.
 * With the longer packet lifetime of Linux 6.1 it is 6.1 s, on stock too.
 */
#define RETRY_MS	(kernel_since(6, 2) ? 5300 : 7000)
/* ib_cm adds twice the packet lifetime to any interval. */
#define SOONEST_RETRY_MS (kernel_since(6, 2) ? 512U : 2048U)
#define ALL_RETRIES_MS	(16 * RETRY_MS)

#define REJ_CONSUMER	28

#define EXPECT_WITHIN(since, most_ms) expect_within(HERE, since, most_ms)

/* Ids on one channel, with consecutive uids. */
struct crowd {
	int fd;
	int count;
	struct end *ends;
};

/* Routed to RIGHT, or in turn to @hosts addresses on the cable at which nothing answers. */
struct crowd crowd_for_server(int count);
struct crowd crowd_for_dead_hosts(int count, int hosts);
void crowd_connect(const struct crowd *crowd);
void crowd_expect(const struct crowd *crowd, int count, uint32_t type, int status);

struct end server_on_the_right(int backlog);
struct end client_on_the_left(void);
/* Both return the time of the call. */
long long start_connect(struct end *client);
long long start_accept(struct end *child);
void refuse(struct end child);

/* Makes "left" or "right" lose all that it receives, or stop doing so. */
void deafen(const char *netdev);
void restore_hearing(const char *netdev);
long packets_from_the_left(void);

long counter(const char *name);
void expect_reason(const struct end *end, enum kcma_reason reason);
void expect_within(const char *file, int line, long long since, long long most_ms);
bool kernel_limits_mads(void);

#endif
