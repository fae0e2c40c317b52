/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _CMA_LISTENER_H
#define _CMA_LISTENER_H

#include "local/device.h"

struct cma_listen_key {
	const struct net *net;
	const struct ib_device *device;
	__be64 service_id;
	struct in6_addr ip;		/* zero for a wildcard and for AF_IB */
};

/* What a listener asks of a request beyond its key. */
struct cma_listen_filter {
	sa_family_t family;
	bool any_ip_version;
	u32 port_num;			/* 0: any */
	int ifindex;			/* 0: any */
};

/* Where a request arrived, and for whom. */
struct cma_listen_target {
	const struct net *net;
	const struct ib_device *device;
	__be64 service_id;
	union cma_addr local;		/* AF_IB if the request has no IP header */
	u32 port_num;
	int ifindex;
};

/*
 * The listening part of an id. An id that is attached to a device is its own
 * endpoint. A wildcard owns a hidden id, an endpoint, on each device.
 */
struct cma_listener {
	struct cma_id *id;		/* a reference */
	struct cma_id *owner;		/* whose handler gets the requests; a reference */
	int iwarp_backlog;
	struct cma_id *successor;	/* see cma_listen_predecessor(); a reference */

	/* An endpoint's. The key and the filter never change. */
	struct hlist_node hash;
	struct cma_listen_key key;
	struct cma_listen_filter filter;
	struct list_head link;		/* under the owner's op_mutex */

	/* A wildcard's. */
	struct list_head endpoints;	/* under its op_mutex */
	u32 wildcard_index;		/* 0: not a wildcard */

	struct rcu_head rcu;
};

/* As on stock, a request that arrives while rdma_listen() is still running is served. */
static inline bool cma_listen_is_open(const struct cma_id *owner)
{
	enum cma_state state = READ_ONCE(owner->state);

	return state == CMA_ST_LISTEN ||
	       (state == CMA_ST_BOUND && READ_ONCE(owner->takes_requests));
}

struct cma_id *cma_listen_predecessor(void);
int cma_listen_start(struct cma_id *id, int backlog, int iwarp_backlog, struct cma_id *predecessor,
		     struct list_head *unwanted);
void cma_listen_destroy_endpoints(struct list_head *unwanted);
void cma_listen_stop(struct cma_id *id);
void cma_listen_free(struct cma_id *id);
void cma_listen_add_device(struct cma_dev *dev);
void cma_listen_remove_endpoint(struct cma_id *endpoint);

bool cma_listen_filter_accepts(const struct cma_listen_filter *filter,
			       const struct cma_listen_target *target);
void cma_listen_table_add(struct cma_listener *listener);
void cma_listen_table_del(struct cma_listener *listener);
struct cma_id *cma_listen_table_find(const struct cma_listen_target *target,
				     struct cma_id **endpoint);
int cma_listen_table_init(void);
void cma_listen_table_exit(void);

#endif /* _CMA_LISTENER_H */
