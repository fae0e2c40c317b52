// SPDX-License-Identifier: GPL-2.0
/* What each network namespace has of its own, and its sysctls. */
#include <net/net_namespace.h>

#include "core/netns.h"

unsigned int cma_net_id __read_mostly;
DEFINE_XARRAY_ALLOC(cma_nets);
DEFINE_MUTEX(cma_nets_mutex);	/* keeps the members of cma_nets alive */

static struct cma_net cma_dead_nets = { .index = CMA_DEAD_NETS };
static unsigned int cma_log_size = CMA_LOG_DEFAULT_SIZE;
static const struct cma_follower *cma_follower;
static struct workqueue_struct *cma_announcer_wq;

static const unsigned int cma_max_timeout_ms = KCMA_MAX_CONNECT_TIMEOUT_MS;
static const unsigned int cma_max_retries = KCMA_MAX_CONNECT_RETRIES;
static const unsigned int cma_max_log_size = CMA_LOG_MAX_SIZE;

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

/* There is one size, which a container can only read. */
static struct ctl_table cma_log_size_sysctl(const struct net *net)
{
	struct ctl_table row = cma_sysctl("log_size", &cma_log_size, &cma_max_log_size);

	row.extra1 = SYSCTL_ONE;
	if (!net_eq(net, &init_net))
		row.mode = 0444;
	return row;
}

/* A container starts with the host's settings. The initial namespace is made first. */
static void __net_init cma_net_set_defaults(struct net *net, struct cma_net *cnet)
{
	const struct cma_net *host = cma_net(&init_net);

	if (net_eq(net, &init_net)) {
		cnet->connect_retries = KCMA_MAX_CONNECT_RETRIES;
		cnet->send_reject_reason = 1;
		return;
	}
	cnet->connect_timeout_ms = READ_ONCE(host->connect_timeout_ms);
	cnet->connect_retries = READ_ONCE(host->connect_retries);
	cnet->reserve_tcp_ports = READ_ONCE(host->reserve_tcp_ports);
	cnet->send_reject_reason = READ_ONCE(host->send_reject_reason);
}

static int __net_init cma_net_add_sysctls(struct net *net, struct cma_net *cnet)
{
	struct ctl_table *row = cnet->sysctls;

	cma_net_set_defaults(net, cnet);
	*row++ = cma_sysctl("connect_timeout_ms", &cnet->connect_timeout_ms, &cma_max_timeout_ms);
	*row++ = cma_sysctl("connect_retries", &cnet->connect_retries, &cma_max_retries);
	*row++ = cma_sysctl("reserve_tcp_ports", &cnet->reserve_tcp_ports, SYSCTL_ONE);
	*row++ = cma_sysctl("send_reject_reason", &cnet->send_reject_reason, SYSCTL_ONE);
	*row++ = cma_log_size_sysctl(net);

	cnet->sysctl_header = register_net_sysctl(net, "net/rdma_cm", cnet->sysctls);
	return cnet->sysctl_header ? 0 : -ENOMEM;
}

/* Any context. Takes over the record's reference to a pid. */
void cma_net_log(struct net *net, struct cma_record *record)
{
	const struct cma_follower *follower = READ_ONCE(cma_follower);
	bool followed = follower && follower->listens(net);
	struct cma_net *cnet = cma_net(net);

	cma_record_set_netns(record, net);
	cma_log_add(&cnet->log, record, READ_ONCE(cma_log_size), followed);
	if (followed)
		queue_work(cma_announcer_wq, &cnet->announcer);
}

static void cma_net_announce(struct work_struct *work)
{
	struct cma_net *cnet = container_of(work, struct cma_net, announcer);
	const struct cma_follower *follower = READ_ONCE(cma_follower);
	struct cma_record record;

	while (follower && cma_log_read_news(&cnet->log, &record)) {
		cma_record_set_netns(&record, cnet->net);
		follower->announce(cnet->net, &record);
		put_pid(record.who.pid);
		cond_resched();
	}
}

/* It is taken away only when no id is left to make a record. */
void cma_net_set_follower(const struct cma_follower *follower)
{
	WRITE_ONCE(cma_follower, follower);
	flush_workqueue(cma_announcer_wq);
}

void cma_net_add_stats(const struct cma_net *cnet, struct cma_stats *sum)
{
	unsigned int cpu, i;

	for_each_possible_cpu(cpu) {
		const u64 *counts = (const u64 *)per_cpu_ptr(cnet->stats, cpu);

		for (i = 0; i < sizeof(*sum) / sizeof(u64); i++)
			((u64 *)sum)[i] += READ_ONCE(counts[i]);
	}
}

static int cma_net_setup(struct cma_net *cnet)
{
	spin_lock_init(&cnet->roster_lock);
	INIT_LIST_HEAD(&cnet->roster);
	cma_log_setup(&cnet->log, cnet->net ? cnet->net->user_ns : &init_user_ns);
	INIT_WORK(&cnet->announcer, cma_net_announce);
	cnet->stats = alloc_percpu(struct cma_stats);
	return cnet->stats ? 0 : -ENOMEM;
}

static void cma_net_release(struct cma_net *cnet)
{
	cma_log_clear(&cnet->log);
	free_percpu(cnet->stats);
}

static int __net_init cma_net_create(struct net *net)
{
	struct cma_net *cnet = cma_net(net);
	static u32 next_index;
	int err;

	cnet->net = net;
	err = cma_net_setup(cnet) ?: cma_net_add_sysctls(net, cnet);
	if (err)
		goto release;

	mutex_lock(&cma_nets_mutex);
	err = xa_alloc_cyclic(&cma_nets, &cnet->index, cnet, XA_LIMIT(0, CMA_DEAD_NETS - 1),
			      &next_index, GFP_KERNEL);
	mutex_unlock(&cma_nets_mutex);
	if (err >= 0)
		return 0;

	unregister_net_sysctl_table(cnet->sysctl_header);
release:
	cma_net_release(cnet);
	return err;
}

/* Every id pins its namespace, so none is left. Its records and counts outlive it. */
static void __net_exit cma_net_destroy(struct net *net)
{
	struct cma_net *cnet = cma_net(net);

	WARN_ON(cnet->id_count);
	unregister_net_sysctl_table(cnet->sysctl_header);
	flush_work(&cnet->announcer);

	mutex_lock(&cma_nets_mutex);
	xa_erase(&cma_nets, cnet->index);
	cma_log_bequeath(&cnet->log, &cma_dead_nets.log, READ_ONCE(cma_log_size));
	cma_net_add_stats(cnet, raw_cpu_ptr(cma_dead_nets.stats));
	mutex_unlock(&cma_nets_mutex);
	cma_net_release(cnet);
}

static struct pernet_operations cma_net_ops = {
	.init	= cma_net_create,
	.exit	= cma_net_destroy,
	.id	= &cma_net_id,
	.size	= sizeof(struct cma_net),
};

static void cma_net_forget_all(void)
{
	xa_destroy(&cma_nets);
	cma_net_release(&cma_dead_nets);
	destroy_workqueue(cma_announcer_wq);
}

int __init cma_net_init(void)
{
	int err;

	cma_announcer_wq = alloc_workqueue("rdma_cm_announce", WQ_UNBOUND, 0);
	if (!cma_announcer_wq)
		return -ENOMEM;
	err = cma_net_setup(&cma_dead_nets) ?:
	      xa_insert(&cma_nets, cma_dead_nets.index, &cma_dead_nets, GFP_KERNEL) ?:
	      register_pernet_subsys(&cma_net_ops);
	if (err)
		cma_net_forget_all();
	return err;
}

void cma_net_exit(void)
{
	unregister_pernet_subsys(&cma_net_ops);
	cma_net_forget_all();
}
