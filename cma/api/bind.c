// SPDX-License-Identifier: GPL-2.0
/* Giving an id its local address and port. */
#include <linux/delay.h>

#include "api/bind.h"
#include "common/listener.h"
#include "core/op.h"
#include "core/restrack.h"
#include "local/attach.h"
#include "local/port_space.h"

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
static int cma_bind_attach(struct cma_id *id, const union cma_addr *src, bool in_failover)
{
	int polls = in_failover ? CMA_GID_POLLS : 0;
	int err;

	for (;;) {
		err = cma_attach_for_source(id, src, NULL, 0);
		if (err != -ENODEV || !polls--)
			return err;
		cma_clear_blame(id);
		msleep(CMA_GID_POLL_MS);
	}
}

static int cma_bind_device(struct cma_id *id, const union cma_addr *src, bool in_failover)
{
	if (cma_addr_is_link_local(src)) {
		if (!src->in6.sin6_scope_id)
			return cma_blame(id, KCMA_REASON_BAD_ARGUMENT, -EINVAL);
		cma_dev_addr(id)->bound_dev_if = src->in6.sin6_scope_id;
	}
	if (cma_addr_is_wildcard(src))
		return 0;
	return cma_describe_source(id, src) ?: cma_bind_attach(id, src, in_failover);
}

static int cma_bind_port(struct cma_id *id, const union cma_addr *src,
			 const struct cma_id *predecessor)
{
	int tries = cma_addr_port(src) ? 1 : CMA_TCP_PORT_TRIES;
	int err;

	for (;;) {
		err = cma_port_acquire(id, predecessor);
		if (err)
			return err;
		err = cma_tcp_port_reserve(id);
		if (!err)
			return 0;

		cma_port_release(id);
		if (err != -EADDRINUSE || !--tries)
			return err;
		cma_clear_blame(id);
		cma_id_set_addrs(id, src, NULL);
	}
}

/* The failure is recorded with the address that was asked for; only then is it undone. */
static void cma_bind_undo(struct cma_id *id, int err)
{
	static const union cma_addr none = { .ib = {} };

	cma_failure_record(id, KCMA_STEP_BIND, cma_take_blame(id, err), err);
	cma_blame(id, CMA_NEEDS_NO_RECORD, err);

	cma_detach(id);
	cma_id_set_addrs(id, &none, &none);
	*cma_dev_addr(id) = (struct rdma_dev_addr){ .net = cma_id_net(id) };
}

/*
 * @dst, if it is known, lets the id share an ephemeral port. @predecessor is from
 * cma_listen_predecessor(). Failure changes nothing.
 */
int cma_bind(struct cma_id *id, const struct sockaddr *addr, const union cma_addr *dst,
	     const struct cma_id *predecessor)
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

	err = cma_bind_device(id, &src, predecessor) ?: cma_bind_port(id, &src, predecessor);
	if (err) {
		cma_bind_undo(id, err);
		return err;
	}
	cma_id_apply(id, CMA_IN_BIND);
	cma_restrack_add(id);
	return 0;
}

/**
 * rdma_bind_addr - give an id its local address and port
 * @cm_id: an idle id
 * @addr: a local address or a wildcard; port 0 picks a free port
 *
 * Any address but a wildcard also ties the id to a device. A failure changes
 * nothing.
 *
 * Context: Process context, the id's handler included.
 * Return: 0, -EADDRNOTAVAIL if @addr is not local, -ENODEV if it has no RDMA
 * device, or another errno. A taken port is -EADDRINUSE, or -EADDRNOTAVAIL if
 * either address is a wildcard.
 */
int rdma_bind_addr(struct rdma_cm_id *cm_id, struct sockaddr *addr)
{
	struct cma_id *id = to_cma_id(cm_id);

	cma_op_begin(id);
	return cma_op_end(id, KCMA_STEP_BIND, cma_bind(id, addr, NULL, cma_listen_predecessor()));
}
EXPORT_SYMBOL(rdma_bind_addr);
