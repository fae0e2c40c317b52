// SPDX-License-Identifier: GPL-2.0
/* Addresses, and the steps of a connection. */
#include <linux/inet.h>
#include "cmtest.h"

#define RESOLVE_MS jiffies_to_msecs(cmtest_patience() / 2)

struct sockaddr *ip_addr(const char *text, u16 port)
{
	struct sockaddr_storage *addr = cmtest_alloc(sizeof(*addr));
	char service[6];

	snprintf(service, sizeof(service), "%u", port);
	if (inet_pton_with_scope(&init_net, AF_UNSPEC, text, service, addr))
		cmtest_fail(HERE, "\"%*pE\" is not an IP address", (int)strlen(text), text);
	return (struct sockaddr *)addr;
}
EXPORT_SYMBOL_GPL(ip_addr);

u16 port_of(const struct sockaddr *addr)
{
	if (addr->sa_family == AF_IB)
		return be64_to_cpu(((const struct sockaddr_ib *)addr)->sib_sid);
	/* IPv6 keeps the port in the same place. */
	return ntohs(((const struct sockaddr_in *)addr)->sin_port);
}
EXPORT_SYMBOL_GPL(port_of);

bool same_ip(const struct sockaddr *a, const struct sockaddr *b)
{
	union ib_gid gid_a, gid_b;

	return a->sa_family == b->sa_family && !rdma_ip2gid((struct sockaddr *)a, &gid_a) &&
	       !rdma_ip2gid((struct sockaddr *)b, &gid_b) && !memcmp(&gid_a, &gid_b, sizeof(gid_a));
}
EXPORT_SYMBOL_GPL(same_ip);

struct rdma_conn_param *conn_param(const void *data, u8 len)
{
	struct rdma_conn_param *param = cmtest_alloc(sizeof(*param));

	param->private_data = data;
	param->private_data_len = len;
	param->responder_resources = 1;
	param->initiator_depth = 1;
	return param;
}
EXPORT_SYMBOL_GPL(conn_param);

struct endpoint *ep_bind(struct endpoint *ep, struct sockaddr *addr)
{
	OK(rdma_bind_addr(ep->id, addr));
	return ep;
}
EXPORT_SYMBOL_GPL(ep_bind);

bool can_bind(struct sockaddr *addr)
{
	struct endpoint *probe = ep_create(NULL);
	int err = rdma_bind_addr(probe->id, addr);

	ep_destroy(probe);
	return !err;
}
EXPORT_SYMBOL_GPL(can_bind);

struct endpoint *ep_listen_on(struct endpoint *ep, struct sockaddr *addr)
{
	ep_bind(ep, addr);
	OK(rdma_listen(ep->id, 16));
	return ep;
}
EXPORT_SYMBOL_GPL(ep_listen_on);

struct endpoint *ep_listen(struct endpoint *ep)
{
	return ep_listen_on(ep, server_addr(0));
}
EXPORT_SYMBOL_GPL(ep_listen);

struct endpoint *ep_resolve(struct endpoint *ep, struct sockaddr *dst)
{
	OK(rdma_resolve_addr(ep->id, client_addr(), dst, RESOLVE_MS));
	EXPECT_EVENT(ep, ADDR_RESOLVED, 0);
	return ep;
}
EXPORT_SYMBOL_GPL(ep_resolve);

struct endpoint *ep_route(struct endpoint *ep, struct sockaddr *dst)
{
	ep_resolve(ep, dst);
	OK(rdma_resolve_route(ep->id, RESOLVE_MS));
	EXPECT_EVENT(ep, ROUTE_RESOLVED, 0);
	return ep;
}
EXPORT_SYMBOL_GPL(ep_route);

struct endpoint *ep_connect(struct endpoint *ep, struct sockaddr *dst)
{
	ep_route(ep, dst);
	OK(ep_create_qp(ep));
	OK(rdma_connect(ep->id, conn_param(NULL, 0)));
	return ep;
}
EXPORT_SYMBOL_GPL(ep_connect);

struct pair ep_request(struct endpoint *listener, struct endpoint *client)
{
	ep_connect(client, ep_src(listener));
	return (struct pair){ listener, client, EXPECT_EVENT(listener, CONNECT_REQUEST, 0)->child };
}
EXPORT_SYMBOL_GPL(ep_request);

int ep_accept(struct endpoint *ep)
{
	int err;

	rdma_lock_handler(ep->id);
	err = ep_create_qp(ep) ?: rdma_accept(ep->id, conn_param(NULL, 0));
	rdma_unlock_handler(ep->id);
	return err;
}
EXPORT_SYMBOL_GPL(ep_accept);

void ep_establish(struct pair pair)
{
	OK(ep_accept(pair.server));
	EXPECT_EVENT(pair.client, ESTABLISHED, 0);
	EXPECT_EVENT(pair.server, ESTABLISHED, 0);
}
EXPORT_SYMBOL_GPL(ep_establish);

struct pair ep_pair(ep_hook server_hook, ep_hook client_hook)
{
	struct endpoint *listener = ep_listen(ep_create(server_hook));
	struct pair pair = ep_request(listener, ep_create(client_hook));

	ep_establish(pair);
	return pair;
}
EXPORT_SYMBOL_GPL(ep_pair);
