/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _CMA_NETNS_H
#define _CMA_NETNS_H

#include <kcma/compat.h>
#include <linux/sysctl.h>
#include <net/netns/generic.h>

#include "core/failure.h"
#include "core/log.h"
#include "core/stats.h"

#define CMA_SYSCTL_COUNT 5

struct cma_net {
	struct net *net;		/* NULL for the one that stands for the dead */
	u32 index;			/* in cma_nets */

	spinlock_t roster_lock;		/* @roster and @id_count */
	struct list_head roster;
	unsigned int id_count;

	struct cma_stats __percpu *stats;
	struct cma_log log;
	struct work_struct announcer;

	unsigned int connect_timeout_ms;
	unsigned int connect_retries;
	unsigned int reserve_tcp_ports;
	unsigned int send_reject_reason;
	struct ctl_table sysctls[CMA_SYSCTL_COUNT + KCMA_SYSCTL_TERMINATORS];
	struct ctl_table_header *sysctl_header;
};

/* Whoever passes on records as they are made. */
struct cma_follower {
	/* In any context. */
	bool (*listens)(struct net *net);
	/* From a worker, one record at a time. */
	void (*announce)(struct net *net, const struct cma_record *record);
};

extern unsigned int cma_net_id;

/* Every namespace, oldest first, and last what the dead ones have left. */
#define CMA_DEAD_NETS INT_MAX
extern struct xarray cma_nets;
extern struct mutex cma_nets_mutex;

static inline struct cma_net *cma_net(const struct net *net)
{
	return net_generic(net, cma_net_id);
}

static inline void cma_count(const struct net *net, enum cma_counter counter)
{
	this_cpu_inc(cma_net(net)->stats->counters[counter]);
}

void cma_net_log(struct net *net, struct cma_record *record);
void cma_net_set_follower(const struct cma_follower *follower);
void cma_net_add_stats(const struct cma_net *cnet, struct cma_stats *sum);

int cma_net_init(void);
void cma_net_exit(void);

#endif /* _CMA_NETNS_H */
