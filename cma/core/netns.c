// SPDX-License-Identifier: GPL-2.0
/* What each network namespace has of its own, and its sysctls. */
#include <net/net_namespace.h>

#include "core/netns.h"

unsigned int cma_net_id __read_mostly;

static const unsigned int cma_max_timeout_ms = KCMA_MAX_CONNECT_TIMEOUT_MS;
static const unsigned int cma_max_retries = KCMA_MAX_CONNECT_RETRIES;

static struct ctl_table cma_sysctl(const char *name, unsigned int *value, const void *max)
{
	return (struct ctl_table) {
		.procname	= name,
		.data		= value,
		.maxlen		= sizeof(*value),
		.mode		= 0644,
		.proc_handler	= proc_douintvec_minmax,
		.extra2		= (void *)max,
	};
}

/* A container starts with the host's settings. The initial namespace is made first. */
static void __net_init cma_net_set_defaults(struct net *net, struct cma_net *cnet)
{
	const struct cma_net *host = cma_net(&init_net);

	if (net_eq(net, &init_net)) {
		cnet->connect_retries = KCMA_MAX_CONNECT_RETRIES;
		return;
	}
	cnet->connect_timeout_ms = READ_ONCE(host->connect_timeout_ms);
	cnet->connect_retries = READ_ONCE(host->connect_retries);
	cnet->reserve_tcp_ports = READ_ONCE(host->reserve_tcp_ports);
}

static int __net_init cma_net_add_sysctls(struct net *net, struct cma_net *cnet)
{
	struct ctl_table *row = cnet->sysctls;

	cma_net_set_defaults(net, cnet);
	*row++ = cma_sysctl("connect_timeout_ms", &cnet->connect_timeout_ms, &cma_max_timeout_ms);
	*row++ = cma_sysctl("connect_retries", &cnet->connect_retries, &cma_max_retries);
	*row++ = cma_sysctl("reserve_tcp_ports", &cnet->reserve_tcp_ports, SYSCTL_ONE);

	cnet->sysctl_header = register_net_sysctl(net, "net/rdma_cm", cnet->sysctls);
	return cnet->sysctl_header ? 0 : -ENOMEM;
}

static int __net_init cma_net_create(struct net *net)
{
	struct cma_net *cnet = cma_net(net);

	spin_lock_init(&cnet->roster_lock);
	INIT_LIST_HEAD(&cnet->roster);

	cnet->stats = alloc_percpu(struct cma_stats);
	if (!cnet->stats)
		return -ENOMEM;
	cnet->failures = cma_failure_ring_alloc();
	if (!cnet->failures)
		goto free_stats;
	if (cma_net_add_sysctls(net, cnet))
		goto free_ring;
	return 0;

free_ring:
	cma_failure_ring_free(cnet->failures);
free_stats:
	free_percpu(cnet->stats);
	return -ENOMEM;
}

/* Every id pins its namespace, so none is left. */
static void __net_exit cma_net_destroy(struct net *net)
{
	struct cma_net *cnet = cma_net(net);

	WARN_ON(cnet->id_count);
	unregister_net_sysctl_table(cnet->sysctl_header);
	cma_failure_ring_free(cnet->failures);
	free_percpu(cnet->stats);
}

static struct pernet_operations cma_net_ops = {
	.init	= cma_net_create,
	.exit	= cma_net_destroy,
	.id	= &cma_net_id,
	.size	= sizeof(struct cma_net),
};

int __init cma_net_init(void)
{
	return register_pernet_subsys(&cma_net_ops);
}

void cma_net_exit(void)
{
	unregister_pernet_subsys(&cma_net_ops);
}
