/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _CMA_REQUEST_H
#define _CMA_REQUEST_H

#include "core/event.h"
#include "local/device.h"

/* An incoming connection request, whichever protocol brought it. */
struct cma_request {
	struct net *net;
	struct cma_dev_port *port;	/* that it came in on; on iWARP, the device's first */
	struct cma_id *endpoint;	/* that it came to: the listener, unless a wildcard */
	void *lower;
	enum rdma_ucm_port_space ps;
	enum ib_qp_type qp_type;
	bool qp_type_fits;		/* the listener's */
	union cma_addr local;
	union cma_addr remote;
	struct cma_facts facts;		/* for a record that has no child to describe */

	/* Attaches the child, points the lower id at it, and fills in the event. */
	int (*adopt)(struct cma_request *request, struct cma_id *child,
		     struct rdma_cm_event *event);
	/* Records trouble that will raise no error. The listener is locked. Optional. */
	void (*inspect)(struct cma_request *request, struct cma_id *listener);
	/* The consumer has taken the request but not answered yet. Optional. */
	void (*hold)(struct cma_id *child);
};

void cma_request_record(const struct cma_request *request, struct cma_id *listener,
			enum kcma_reason reason, int error);
void cma_request_give_up(struct cma_id *child);
int cma_request_refuse(const struct cma_request *request, struct cma_id *listener,
		       enum kcma_reason reason, int error);
int cma_request_offer(struct cma_request *request, struct cma_id *listener);

#endif /* _CMA_REQUEST_H */
