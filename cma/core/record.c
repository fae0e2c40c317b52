// SPDX-License-Identifier: GPL-2.0
/* Copies into a record what an id knows about itself. Nothing here sleeps. */
#include <rdma/ib_addr.h>
#include <rdma/ib_cache.h>

#include "core/record.h"

void cma_summarise_task(struct task_struct *task, struct cma_summary *who)
{
	who->pid = get_task_pid(task, PIDTYPE_TGID);
	memcpy(who->owner, task->comm, TASK_COMM_LEN);
	who->owner[TASK_COMM_LEN - 1] = 0;
}

/* @who starts as zeros. The id must still be published, which keeps its owner alive. */
void cma_failure_summarise(struct cma_id *id, struct cma_summary *who)
{
	lockdep_assert_held(&id->lock);
	who->number = id->roster.number;
	who->uid = id->uid;
	who->ps = id->pub.ps;
	who->kernel = !id->res.user;
	who->role = id->role;
	who->src = *cma_src(id);
	who->dst = *cma_dst(id);
	if (id->res.user)
		cma_summarise_task(id->res.task, who);
	else
		strscpy(who->owner, id->res.kern_name, sizeof(who->owner));
	if (id->pub.device)
		memcpy(who->dev, id->pub.device->name, sizeof(who->dev) - 1);
}

/* The id's path, if it has one that can no longer be replaced. */
const struct sa_path_rec *cma_settled_path(struct cma_id *id)
{
	lockdep_assert_held(&id->lock);
	switch (id->shown_state) {
	case CMA_SHOWN_ROUTE_RESOLVED:
	case CMA_SHOWN_CONNECT:
	case CMA_SHOWN_DISCONNECT:
	case CMA_SHOWN_DEVICE_REMOVAL:
		return id->pub.route.path_rec;
	default:
		return NULL;
	}
}

static enum kcma_transport cma_record_transport(const struct ib_device *device, u32 port_num)
{
	if (!device || !rdma_is_port_valid(device, port_num))
		return KCMA_TRANSPORT_NONE;
	if (rdma_cap_iw_cm(device, port_num))
		return KCMA_TRANSPORT_IWARP;
	return rdma_protocol_roce(device, port_num) ? KCMA_TRANSPORT_ROCE :
						      KCMA_TRANSPORT_INFINIBAND;
}

static void cma_record_add_netdev(struct cma_facts *facts, struct cma_id *id)
{
	struct net_device *netdev;

	rcu_read_lock();
	netdev = dev_get_by_index_rcu(cma_id_net(id), READ_ONCE(cma_dev_addr(id)->bound_dev_if));
	if (netdev)
		memcpy(facts->netdev, netdev->name, sizeof(facts->netdev) - 1);
	rcu_read_unlock();
}

static void cma_record_add_subnet(struct cma_facts *facts, struct cma_id *id)
{
	const struct sa_path_rec *path = cma_settled_path(id);

	if (!facts->pkey)
		facts->pkey = path ? be16_to_cpu(path->pkey) : ib_addr_get_pkey(cma_dev_addr(id));
	if (!facts->peer_lid && path)
		facts->peer_lid = be32_to_cpu(sa_path_get_dlid((struct sa_path_rec *)path));
	if (!rdma_is_zero_gid(&facts->peer_gid))
		return;
	if (path)
		facts->peer_gid = path->dgid;
	else
		rdma_addr_get_dgid(cma_dev_addr(id), &facts->peer_gid);
}

/* Says whose @record is, and fills in those facts that it lacks and the id has. */
void cma_record_describe(struct cma_record *record, struct cma_id *id)
{
	struct cma_facts *facts = &record->facts;
	enum kcma_transport transport = cma_record_transport(id->pub.device, id->pub.port_num);

	cma_failure_summarise(id, &record->who);
	if (!facts->netdev[0])
		cma_record_add_netdev(facts, id);
	if (!facts->port_num)
		facts->port_num = id->pub.port_num;
	if (!facts->transport)
		facts->transport = transport;
	if (transport == KCMA_TRANSPORT_INFINIBAND)
		cma_record_add_subnet(facts, id);
}

void cma_record_set_netns(struct cma_record *record, const struct net *net)
{
	record->netns.cookie = net->net_cookie;
	record->netns.inode = net->ns.inum;
}

/* An address of no family reads "-". */
void cma_addr_to_text(char text[CMA_ADDR_TEXT_SIZE], const union cma_addr *addr, bool with_port)
{
	const char *open = with_port ? "[" : "", *close = with_port ? "]" : "";
	const size_t size = CMA_ADDR_TEXT_SIZE;
	size_t used;

	if (addr->sa.sa_family == AF_INET) {
		used = scnprintf(text, size, "%pI4", &addr->in.sin_addr);
	} else if (cma_addr_is_link_local(addr) && addr->in6.sin6_scope_id) {
		used = scnprintf(text, size, "%s%pI6c%%%u%s", open, &addr->in6.sin6_addr,
				 addr->in6.sin6_scope_id, close);
	} else if (addr->sa.sa_family == AF_INET6) {
		used = scnprintf(text, size, "%s%pI6c%s", open, &addr->in6.sin6_addr, close);
	} else if (cma_addr_is_ib(addr)) {
		used = scnprintf(text, size, "ib[%pI6c]", &addr->ib.sib_addr);
	} else {
		strscpy(text, "-", size);
		return;
	}
	if (with_port)
		scnprintf(text + used, size - used, ":%u", cma_addr_port(addr));
}
