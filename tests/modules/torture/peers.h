/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Orders for peers.ko, written to /sys/kernel/debug/peers. Reading the file gives a __u32: how many
 * peers are still owed an event.
 */
#ifndef PEERS_H
#define PEERS_H

#include <linux/types.h>

enum peers_verb {
	PEERS_LISTEN,		/* accepts every request */
	PEERS_CALL,		/* resolves, connects and, once established, disconnects */
	PEERS_JOIN,		/* binds, then joins @group */
	PEERS_DESTROY,		/* the live peer number @seed, modulo their count */
	PEERS_DESTROY_ALL,
};

struct peers_order {
	__u32 verb;
	__u32 seed;
	__u16 ps;
	__u8 with_qp;		/* only on a device that is never removed */
	__u8 quit_percent;	/* the chance that a handler returns non-zero for no reason */
	__u32 reserved;
	__u64 address[16];
	__u64 group[16];
};

#endif
