// SPDX-License-Identifier: GPL-2.0
/* The generic netlink family. Documentation/netlink.yaml describes it. */
#include <kcma/compat.h>
#include <linux/pid_namespace.h>
#include <net/genetlink.h>
#include <net/sock.h>

#include "core/netns.h"
#include "diag/counters.h"
#include "diag/netlink.h"
#include "diag/reader.h"

/* More than any record takes. */
#define CMA_NL_RECORD_SIZE 1536

enum cma_nl_group {
	CMA_NL_MONITOR,
	CMA_NL_MONITOR_ALL,	/* a second copy, in the initial namespace */
};

#define CMA_KIND_WORD(upper, lower) #lower,
static const char *const cma_kind_names[] = { KCMA_KINDS(CMA_KIND_WORD) };

static struct genl_family cma_nl_family;

struct cma_message {
	struct cma_sink sink;
	struct sk_buff *skb;
	void *header;
	bool full;
};

static struct cma_message *cma_message_of(struct cma_sink *sink)
{
	return container_of(sink, struct cma_message, sink);
}

static void cma_message_put(struct cma_sink *sink, enum kcma_field field, const void *data,
			    int size)
{
	if (nla_put(cma_message_of(sink)->skb, field, size, data))
		cma_message_of(sink)->full = true;
}

static void cma_message_number(struct cma_sink *sink, enum kcma_field field, s64 number)
{
	enum kcma_field_type type = cma_field_types[field];
	u32 word = number;

	if (type != KCMA_TYPE_U64 && type != KCMA_TYPE_TIME)
		cma_message_put(sink, field, &word, type == KCMA_TYPE_FLAG ? 0 : sizeof(word));
	else if (nla_put_u64_64bit(cma_message_of(sink)->skb, field, number, KCMA_F_PAD))
		cma_message_of(sink)->full = true;
}

static void cma_message_string(struct cma_sink *sink, enum kcma_field field, const char *string)
{
	cma_message_put(sink, field, string, strlen(string) + 1);
}

/* Only what /proc would print: a consumer's sockaddr has padding, and a flow label. */
static void cma_message_addr(struct cma_sink *sink, enum kcma_field field,
			     const union cma_addr *addr)
{
	union cma_addr bare;

	memset(&bare, 0, sizeof(bare));
	bare.sa.sa_family = addr->sa.sa_family;
	if (addr->sa.sa_family == AF_INET) {
		bare.in.sin_addr = addr->in.sin_addr;
		bare.in.sin_port = addr->in.sin_port;
	} else if (addr->sa.sa_family == AF_INET6) {
		bare.in6.sin6_addr = addr->in6.sin6_addr;
		bare.in6.sin6_port = addr->in6.sin6_port;
		if (cma_addr_is_link_local(addr))
			bare.in6.sin6_scope_id = addr->in6.sin6_scope_id;
	} else {
		bare.ib.sib_addr = addr->ib.sib_addr;
		bare.ib.sib_sid = cpu_to_be64(cma_addr_port(addr));
		bare.ib.sib_sid_mask = cpu_to_be64(U16_MAX);
	}
	cma_message_put(sink, field, &bare, rdma_addr_size(&bare.sa));
}

static void cma_message_gid(struct cma_sink *sink, enum kcma_field field, const union ib_gid *gid)
{
	cma_message_put(sink, field, gid, sizeof(*gid));
}

/* The reply to a dump's @request, or a notification if that is NULL. */
static bool cma_message_begin(struct cma_message *message, struct sk_buff *skb,
			      const struct netlink_callback *request)
{
	*message = (struct cma_message) {
		.sink	= { cma_message_number, cma_message_string, cma_message_addr,
			    cma_message_gid },
		.skb	= skb,
	};
	if (request)
		message->header = genlmsg_put(skb, NETLINK_CB(request->skb).portid,
					      request->nlh->nlmsg_seq, &cma_nl_family, NLM_F_MULTI,
					      ((struct genlmsghdr *)nlmsg_data(request->nlh))->cmd);
	else
		message->header = genlmsg_put(skb, 0, 0, &cma_nl_family, 0, KCMA_NL_LOG_NTF);
	return message->header;
}

/* Returns whether the message had room. */
static bool cma_message_end(struct cma_message *message)
{
	if (message->full)
		genlmsg_cancel(message->skb, message->header);
	else
		genlmsg_end(message->skb, message->header);
	return !message->full;
}

static bool cma_nl_put_record(struct sk_buff *skb, const struct netlink_callback *request,
			      const struct cma_record *record, const struct cma_viewer *viewer,
			      bool with_netns)
{
	struct cma_message message;
	struct cma_sink *sink = &message.sink;

	if (!cma_message_begin(&message, skb, request))
		return false;
	if (record->kind != CMA_KIND_ID)
		cma_message_string(sink, KCMA_F_KIND, cma_kind_names[record->kind]);
	cma_record_emit(record, viewer, sink);
	if (with_netns && record->netns.inode) {
		cma_message_number(sink, KCMA_F_NETNS, record->netns.inode);
		cma_message_number(sink, KCMA_F_NETNS_COOKIE, record->netns.cookie);
	}
	if (record->netns.gone)
		cma_message_number(sink, KCMA_F_NETNS_GONE, true);
	return cma_message_end(&message);
}

static struct nlattr *cma_nl_attr(const struct netlink_callback *cb, enum kcma_field field)
{
	return nlmsg_find_attr(cb->nlh, GENL_HDRLEN, field);
}

/* The namespace that a dump is about, NULL for all of them, or an error. */
static struct net *cma_nl_scope(struct netlink_callback *cb)
{
	struct net *net = sock_net(cb->skb->sk);

	if (!cma_nl_attr(cb, KCMA_F_ALL_NETNS))
		return net;
	/* A privileged container has the capability too. */
	if (net_eq(net, &init_net) && netlink_capable(cb->skb, CAP_NET_ADMIN))
		return NULL;
	NL_SET_ERR_MSG(cb->extack, "all-netns needs CAP_NET_ADMIN in the host's namespace");
	return ERR_PTR(-EPERM);
}

/* As with a file in /proc, the viewer is whoever opened the socket. */
static int cma_nl_start_rows(struct netlink_callback *cb, unsigned long kinds)
{
	const struct cred *opener = NETLINK_CB(cb->skb).sk->sk_socket->file->f_cred;
	struct nlattr *only_id = cma_nl_attr(cb, KCMA_F_ID);
	struct net *net = cma_nl_scope(cb);
	struct cma_reader *reader;

	if (IS_ERR(net))
		return PTR_ERR(net);
	reader = kzalloc(sizeof(*reader), GFP_KERNEL_ACCOUNT);
	if (!reader)
		return -ENOMEM;

	cma_reader_setup(reader, net);
	reader->kinds = kinds;
	reader->only_id = only_id ? nla_get_u64(only_id) : 0;
	reader->viewer.uid = opener->euid;
	reader->viewer.user_ns = opener->user_ns;
	reader->viewer.admin = !net || netlink_net_capable(cb->skb, CAP_NET_ADMIN);
	cma_reader_next(reader);
	cb->args[0] = (long)reader;
	return 0;
}

static int cma_nl_start_ids(struct netlink_callback *cb)
{
	return cma_nl_start_rows(cb, BIT(CMA_KIND_ID));
}

static int cma_nl_start_log(struct netlink_callback *cb)
{
	return cma_nl_start_rows(cb, BIT(CMA_KIND_FAILURE) | BIT(CMA_KIND_END) |
				     BIT(CMA_KIND_LOST));
}

static int cma_nl_dump_rows(struct sk_buff *skb, struct netlink_callback *cb)
{
	struct cma_reader *reader = (struct cma_reader *)cb->args[0];
	bool all_netns = reader->first != reader->last;

	reader->viewer.pid_ns = task_active_pid_ns(current);
	while (reader->has_row &&
	       cma_nl_put_record(skb, cb, &reader->row, &reader->viewer, all_netns))
		cma_reader_next(reader);
	return skb->len;
}

static int cma_nl_end_rows(struct netlink_callback *cb)
{
	struct cma_reader *reader = (struct cma_reader *)cb->args[0];

	cma_reader_rewind(reader);
	kfree(reader);
	return 0;
}

static int cma_nl_start_stats(struct netlink_callback *cb)
{
	struct net *net = cma_nl_scope(cb);

	if (IS_ERR(net))
		return PTR_ERR(net);
	cb->args[0] = (long)cma_totals_take(net);
	return cb->args[0] ? 0 : -ENOMEM;
}

struct cma_nl_stats_pass {
	struct sk_buff *skb;
	struct netlink_callback *cb;	/* args[1] counts the counters sent */
	long seen;
};

static void cma_nl_put_counter(void *context, const char *name, u64 value)
{
	struct cma_nl_stats_pass *pass = context;
	struct cma_message message;

	if (pass->seen++ != pass->cb->args[1] || !cma_message_begin(&message, pass->skb, pass->cb))
		return;
	cma_message_string(&message.sink, KCMA_F_COUNTER, name);
	cma_message_number(&message.sink, KCMA_F_VALUE, value);
	if (cma_message_end(&message))
		pass->cb->args[1]++;
}

static int cma_nl_dump_stats(struct sk_buff *skb, struct netlink_callback *cb)
{
	struct cma_nl_stats_pass pass = { .skb = skb, .cb = cb };

	cma_totals_emit((struct cma_totals *)cb->args[0], cma_nl_put_counter, &pass);
	return skb->len;
}

static int cma_nl_end_stats(struct netlink_callback *cb)
{
	kfree((struct cma_totals *)cb->args[0]);
	return 0;
}

static bool cma_nl_listens(struct net *net)
{
	return genl_has_listeners(&cma_nl_family, net, CMA_NL_MONITOR) ||
	       genl_has_listeners(&cma_nl_family, &init_net, CMA_NL_MONITOR_ALL);
}

/* A member whose buffer is full loses the message, and its socket counts that. */
static void cma_nl_multicast(struct net *net, enum cma_nl_group group,
			     const struct cma_record *record)
{
	struct cma_viewer viewer = {
		.admin	 = true,
		.user_ns = net->user_ns,
		.pid_ns	 = net_eq(net, &init_net) ? &init_pid_ns : NULL,
	};
	struct sk_buff *skb;

	if (!genl_has_listeners(&cma_nl_family, net, group))
		return;
	skb = genlmsg_new(CMA_NL_RECORD_SIZE, GFP_KERNEL);
	if (skb && cma_nl_put_record(skb, NULL, record, &viewer, group == CMA_NL_MONITOR_ALL)) {
		genlmsg_multicast_netns(&cma_nl_family, net, skb, 0, group, GFP_KERNEL);
		return;
	}
	nlmsg_free(skb);
	genl_set_err(&cma_nl_family, net, 0, group, -ENOBUFS);
}

static void cma_nl_announce(struct net *net, const struct cma_record *record)
{
	cma_nl_multicast(net, CMA_NL_MONITOR, record);
	cma_nl_multicast(&init_net, CMA_NL_MONITOR_ALL, record);
}

static const struct cma_follower cma_nl_follower = {
	.listens	= cma_nl_listens,
	.announce	= cma_nl_announce,
};

static const struct nla_policy cma_nl_policy[KCMA_F_ID + 1] = {
	[KCMA_F_ALL_NETNS]	= { .type = NLA_FLAG },
	[KCMA_F_ID]		= { .type = NLA_U64 },
};

static const struct genl_ops cma_nl_ops[] = {
	{
		.cmd		= KCMA_NL_ID_GET,
		.start		= cma_nl_start_ids,
		.dumpit		= cma_nl_dump_rows,
		.done		= cma_nl_end_rows,
		.policy		= cma_nl_policy,
		.maxattr	= KCMA_F_ALL_NETNS,
	}, {
		.cmd		= KCMA_NL_LOG_GET,
		.start		= cma_nl_start_log,
		.dumpit		= cma_nl_dump_rows,
		.done		= cma_nl_end_rows,
		.policy		= cma_nl_policy,
		.maxattr	= KCMA_F_ID,
	}, {
		.cmd		= KCMA_NL_STATS_GET,
		.start		= cma_nl_start_stats,
		.dumpit		= cma_nl_dump_stats,
		.done		= cma_nl_end_stats,
		.policy		= cma_nl_policy,
		.maxattr	= KCMA_F_ALL_NETNS,
	},
};

static const struct genl_multicast_group cma_nl_groups[] = {
	[CMA_NL_MONITOR] = { .name = KCMA_NL_MONITOR, .flags = GENL_MCAST_CAP_NET_ADMIN },
	[CMA_NL_MONITOR_ALL] = { .name = KCMA_NL_MONITOR_ALL, .flags = GENL_MCAST_CAP_NET_ADMIN },
};

static struct genl_family cma_nl_family __ro_after_init = {
	.name		= KCMA_NL_FAMILY,
	.version	= KCMA_NL_VERSION,
	.module		= THIS_MODULE,
	.netnsok	= true,
	.parallel_ops	= true,
	.ops		= cma_nl_ops,
	.n_ops		= ARRAY_SIZE(cma_nl_ops),
	.mcgrps		= cma_nl_groups,
	.n_mcgrps	= ARRAY_SIZE(cma_nl_groups),
};

int __init cma_netlink_init(void)
{
	int err = genl_register_family(&cma_nl_family);

	if (!err)
		cma_net_set_follower(&cma_nl_follower);
	return err;
}

void cma_netlink_exit(void)
{
	cma_net_set_follower(NULL);
	genl_unregister_family(&cma_nl_family);
}
