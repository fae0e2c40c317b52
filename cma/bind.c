// SPDX-License-Identifier: GPL-2.0
/* Giving an id its local address and port. */
#include <linux/delay.h>

#include "attach.h"
#include "bind.h"
#include "listen.h"
#include "op.h"
#include "port.h"
#include "restrack.h"

/* How many ephemeral ports to try when the host's TCP table has a say too. */
#define CMA_TCP_PORT_TRIES	64

#define CMA_GID_POLLS		50
#define CMA_GID_POLL_MS		20

static void cma_bind_default_afonly(struct cma_id *id)
{
	sa_family_t family = cma_src(id)->sa.sa_family;

	spin_lock_irq(&id->lock);
	if (!id->afonly.set)
		id->afonly.value = family == AF_INET ||
				   (family == AF_INET6 && cma_id_net(id)->ipv6.sysctl.bindv6only);
	spin_unlock_irq(&id->lock);
}

/* A failover makes ib_core drop and re-add the bond's GIDs, just as a listener hears of it. */
static int cma_bind_attach(struct cma_id *id, const union cma_addr *src)
{
	int polls = cma_listen_predecessor() ? CMA_GID_POLLS : 0;
	int err;

	for (;;) {
		err = cma_attach_by_link(id, src, NULL, 0);
		if (err != -ENODEV || !polls--)
			return err;
		cma_take_blame(id, 0);
		msleep(CMA_GID_POLL_MS);
	}
}

static int cma_bind_device(struct cma_id *id, const union cma_addr *src)
{
	if (cma_addr_is_link_local(src)) {
		if (!src->in6.sin6_scope_id)
			return cma_blame(id, KCMA_REASON_BAD_ARGUMENT, -EINVAL);
		cma_link(id)->bound_dev_if = src->in6.sin6_scope_id;
	}
	if (cma_addr_is_wildcard(src))
		return 0;
	return cma_link_from_addr(id, src) ?: cma_bind_attach(id, src);
}

static int cma_bind_port(struct cma_id *id, const union cma_addr *src)
{
	int tries = cma_addr_port(src) ? 1 : CMA_TCP_PORT_TRIES;
	int err;

	for (;;) {
		err = cma_port_acquire(id, cma_listen_predecessor());
		if (err)
			return err;
		err = cma_tcp_port_reserve(id);
		if (!err)
			return 0;

		cma_port_release(id);
		if (err != -EADDRINUSE || !--tries)
			return err;
		cma_take_blame(id, 0);
		cma_id_set_addrs(id, src, NULL);
	}
}

/* The failure is recorded with the address that was asked for; only then is it undone. */
static void cma_bind_undo(struct cma_id *id, int err)
{
	static const union cma_addr none = { .ib = {} };

	cma_failure_record(id, KCMA_STEP_BIND, cma_take_blame(id, err), err);
	cma_blame(id, CMA_ALREADY_RECORDED, err);

	cma_detach(id);
	cma_id_set_addrs(id, &none, &none);
	*cma_link(id) = (struct rdma_dev_addr){ .net = cma_id_net(id) };
}

/* @dst, if it is known, lets the id share an ephemeral port. Failure changes nothing. */
int cma_bind(struct cma_id *id, const struct sockaddr *addr, const union cma_addr *dst)
{
	union cma_addr src, peer = { .ib = {} };
	int err;

	if (cma_addr_import(&src, addr))
		return cma_blame(id, KCMA_REASON_BAD_ARGUMENT, -EAFNOSUPPORT);
	err = cma_op_check(id, CMA_IN_BIND);
	if (err)
		return err;

	if (dst)
		peer = *dst;
	peer.sa.sa_family = src.sa.sa_family;
	cma_id_set_addrs(id, &src, &peer);
	cma_bind_default_afonly(id);

	err = cma_bind_device(id, &src) ?: cma_bind_port(id, &src);
	if (err) {
		cma_bind_undo(id, err);
		return err;
	}
	cma_id_apply(id, CMA_IN_BIND);
	cma_restrack_add(id);
	return 0;
}

int rdma_bind_addr(struct rdma_cm_id *cm_id, struct sockaddr *addr)
{
	struct cma_id *id = to_cma_id(cm_id);

	cma_op_begin(id);
	return cma_op_end(id, KCMA_STEP_BIND, cma_bind(id, addr, NULL));
}
EXPORT_SYMBOL(rdma_bind_addr);
