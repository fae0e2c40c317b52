/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _CMA_NETNS_H
#define _CMA_NETNS_H

#include <kcma/compat.h>
#include <linux/sysctl.h>
#include <net/netns/generic.h>

#include "core/failure.h"

#define CMA_SYSCTL_COUNT 3

struct cma_stats {
	u64 events[CMA_EVENT_COUNT];
	u64 reasons[KCMA_REASON_COUNT];
};

struct cma_net {
	spinlock_t roster_lock;		/* @roster and @id_count */
	struct list_head roster;
	unsigned int id_count;

	struct cma_stats __percpu *stats;
	struct cma_failure_ring *failures;

	unsigned int connect_timeout_ms;
	unsigned int connect_retries;
	unsigned int reserve_tcp_ports;
	struct ctl_table sysctls[CMA_SYSCTL_COUNT + KCMA_SYSCTL_TERMINATORS];
	struct ctl_table_header *sysctl_header;
};

extern unsigned int cma_net_id;

static inline struct cma_net *cma_net(const struct net *net)
{
	return net_generic(net, cma_net_id);
}

int cma_net_init(void);
void cma_net_exit(void);

#endif /* _CMA_NETNS_H */
