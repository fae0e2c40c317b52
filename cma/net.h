/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _CMA_NET_H
#define _CMA_NET_H

#include <kcma/compat.h>
#include <linux/sysctl.h>
#include <net/netns/generic.h>

#include "failure.h"

#define CMA_SYSCTL_COUNT 3

enum cma_space_index {
	CMA_SPACE_TCP,
	CMA_SPACE_UDP,
	CMA_SPACE_IPOIB,
	CMA_SPACE_IB,
	CMA_SPACE_SDP,
	CMA_SPACE_COUNT
};

#define CMA_PORT_BLOCKS	BITS_TO_LONGS(U16_MAX + 1)
#define CMA_PORT_LOCKS	32

/* Ports are kept in blocks, one for each word of @held, that exist while that is not 0. */
struct cma_port_space {
	struct mutex locks[CMA_PORT_LOCKS];		/* each for some blocks, and their words */
	struct hlist_head *blocks[CMA_PORT_BLOCKS];	/* a list of holders for each port */
	unsigned long held[CMA_PORT_BLOCKS];
	struct hlist_head *spare_block;			/* by xchg() */
	u16 last_chosen;
};

struct cma_stats {
	u64 events[CMA_EVENT_COUNT];
	u64 reasons[KCMA_REASON_COUNT];
};

struct cma_net {
	struct cma_port_space *spaces[CMA_SPACE_COUNT];	/* each made by its first bind */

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

#endif /* _CMA_NET_H */
