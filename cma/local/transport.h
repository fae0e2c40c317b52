/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What differs between InfiniBand, RoCE and iWARP. Each port of a device has
 * one transport. Transports turn the lower layers' events into reports; they
 * never write an id's state. Methods run under the id's op_mutex unless noted.
 */
#ifndef _CMA_TRANSPORT_H
#define _CMA_TRANSPORT_H

#include <rdma/ib_cm.h>

#include "core/id.h"

struct cma_group;

/* A connection protocol: ib_cm's or iw_cm's. */
struct cma_protocol {
	/* These two set id->lower on success. */
	int (*listen)(struct cma_id *endpoint, struct cma_id *owner);
	int (*connect)(struct cma_id *id, const struct rdma_conn_param *param);

	int (*accept)(struct cma_id *id, const struct rdma_conn_param *param);
	int (*reject)(struct cma_id *id, const void *data, u8 len, u8 reason);
	/* Rejects a request for the kernel's @reason, which the client may be told. Optional. */
	void (*refuse)(struct net *net, void *lower, enum kcma_reason reason);
	int (*init_qp_attr)(struct cma_id *id, struct ib_qp_attr *attr, int *mask);

	/* Moves an established id on. May drop the op_mutex while it waits. */
	int (*disconnect)(struct cma_id *id);
	/* Gives up on a connect or accept after so long, unless 0. Optional. */
	void (*await_answer)(struct cma_id *id, u32 timeout_ms);
	/* Under RCU alone, in any context. Optional. */
	int (*notify)(void *lower, enum ib_event_type event);
	/* Under no lock: waits for the lower id's callbacks. */
	void (*release)(void *lower);
	/* Whether release() would wait for the current task. Optional. */
	bool (*in_callback)(void);

	const char *(*reject_msg)(int reason);
	int consumer_reject_status;
	bool has_af_ib;
};

/* Methods that are left NULL are not supported. */
struct cma_transport {
	const struct cma_protocol *protocol;
	enum kcma_transport kind;
	bool gids_are_ip_addresses;
	bool uses_tcp_ports;

	/* In process context, without locks. */
	void (*port_init)(struct cma_dev_port *port);
	void (*port_exit)(struct cma_dev_port *port);

	/* Under RCU. Returns a reference to the GID that @id would use, or NULL. */
	const struct ib_gid_attr *(*find_gid)(const struct cma_dev_port *port, struct cma_id *id,
					      const union cma_addr *src);

	/* Without locks. Returns a reference to the netdev that an ib_cm request is for. */
	struct net_device *(*request_netdev)(const struct cma_dev_port *port,
					     const struct ib_gid_attr *gid_attr, u16 pkey,
					     const union ib_gid *gid, const union cma_addr *local);

	/* These end in cma_pending_set_outcome(), or leave a query behind. */
	int (*resolve_route)(struct cma_id *id, unsigned long timeout_ms);
	int (*resolve_service)(struct cma_id *id, const struct kcma_ib_service *service);

	/* Adjusts a path that the consumer supplied. Optional. */
	int (*complete_path)(struct cma_id *id, struct sa_path_rec *path);

	int (*join)(struct cma_id *id, struct cma_group *group);
	/* Under no lock. Undoes join(), and ends its reports. */
	void (*leave)(struct cma_id *id, struct cma_group *group);
	int (*group_ah_attr)(struct cma_id *id, struct cma_group *group,
			     struct ib_sa_mcmember_rec *rec, struct rdma_ah_attr *ah_attr);
};

#endif /* _CMA_TRANSPORT_H */
