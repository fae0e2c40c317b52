// SPDX-License-Identifier: GPL-2.0
/*
 * An iWARP adapter takes the host's traffic for the TCP ports that it uses,
 * unknown to the host's stack. If net.rdma_cm.reserve_tcp_ports is set, a bound
 * socket keeps the two apart.
 */
#include <linux/net.h>
#include <net/ipv6.h>

#include "core/netns.h"
#include "local/device.h"
#include "local/port_space.h"

static bool cma_tcp_port_wanted(struct cma_id *id)
{
	return READ_ONCE(cma_net(cma_id_net(id))->reserve_tcp_ports) &&
	       id->pub.ps == RDMA_PS_TCP && !cma_addr_is_ib(cma_src(id)) &&
	       (!id->dev_port || cma_transport(id)->uses_tcp_ports);
}

/* Reserves the port of the id's source address, if that is called for. */
int cma_tcp_port_reserve(struct cma_id *id)
{
	union cma_addr src = *cma_src(id);
	struct socket *sock;
	int err;

	lockdep_assert_held(&id->op_mutex);
	if (!cma_tcp_port_wanted(id))
		return 0;

	err = sock_create_kern(cma_id_net(id), src.sa.sa_family, SOCK_STREAM, IPPROTO_TCP, &sock);
	if (err)
		return err;

	sock->sk->sk_ipv6only = src.sa.sa_family == AF_INET6 && READ_ONCE(id->afonly.value);
	err = kernel_bind(sock, (struct sockaddr_unsized *)&src, rdma_addr_size(&src.sa));
	if (err) {
		sock_release(sock);
		return err == -EADDRINUSE ? cma_blame(id, KCMA_REASON_TCP_PORT_HELD, err) : err;
	}
	id->tcp_reservation = sock;
	return 0;
}

void cma_tcp_port_release(struct cma_id *id)
{
	lockdep_assert_held(&id->op_mutex);
	if (id->tcp_reservation)
		sock_release(id->tcp_reservation);
	id->tcp_reservation = NULL;
}
