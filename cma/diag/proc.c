// SPDX-License-Identifier: GPL-2.0
/*
 * /proc/net/rdma_cm: ids, failures and stats. Documentation/diagnostics.md has
 * the formats. A reader copies one row under a lock and prints it without.
 */
#include <linux/proc_fs.h>
#include <linux/seq_file.h>

#include "core/netns.h"
#include "diag/proc.h"
#include "diag/proc_format.h"
#include "local/device.h"

#define CMA_NAME(upper, lower) #lower,
static const char *const cma_reason_names[] = { KCMA_REASONS(CMA_NAME) };
static const char *const cma_step_names[] = { KCMA_STEPS(CMA_NAME) };
static const char *const cma_event_names[] = { CMA_EVENTS(CMA_NAME) };

static const char *const cma_qp_type_names[] = {
	[IB_QPT_RC]		= "rc",
	[IB_QPT_UC]		= "uc",
	[IB_QPT_UD]		= "ud",
	[IB_QPT_XRC_INI]	= "xrc_ini",
	[IB_QPT_XRC_TGT]	= "xrc_tgt",
};

struct cma_id_row {
	enum cma_state state;
	unsigned long created;
	unsigned long state_changed;
	u32 qp_type;
	u32 port_num;
	u32 qp_num;
	u32 backlog;
	u32 unread;
	bool holds_removal;
};

struct cma_reader {
	struct net *net;
	struct cma_net *cnet;
	kuid_t uid;
	bool admin;

	/* Keeps our place in the roster, so that the next row costs no search. */
	struct cma_roster_entry cursor;
	u64 position;			/* of a failure */
	u64 remaining;			/* rows that existed when we began */

	bool has_row;
	struct cma_failure row;		/* an id uses its .who and .why too */
	struct cma_id_row id;
};

static bool cma_reader_owns(const struct cma_reader *reader, const struct cma_summary *who)
{
	return reader->admin || uid_eq(reader->uid, who->uid);
}

static void cma_reader_drop_row(struct cma_reader *reader)
{
	if (reader->has_row)
		put_pid(reader->row.who.pid);
	reader->has_row = false;
}

static void cma_ids_copy(struct cma_reader *reader, struct cma_id *id)
{
	const atomic_t *unread = READ_ONCE(id->unread_requests);

	spin_lock_irq(&id->lock);
	cma_failure_summarise(id, &reader->row.who);
	reader->row.why = id->why;
	reader->id = (struct cma_id_row) {
		.state		= id->state,
		.created	= id->created,
		.state_changed	= id->state_changed,
		.qp_type	= id->pub.qp_type,
		.port_num	= id->pub.port_num,
		.qp_num		= READ_ONCE(id->qp_num),
		.backlog	= READ_ONCE(id->backlog),
		.unread		= unread ? atomic_read(unread) : 0,
		.holds_removal	= id->dev_port && READ_ONCE(id->dev_port->dev->closing),
	};
	spin_unlock_irq(&id->lock);
	reader->has_row = true;
}

static void cma_ids_fetch(struct cma_reader *reader, bool rewind)
{
	struct cma_roster_entry *entry = &reader->cursor;
	struct cma_net *cnet = reader->cnet;

	spin_lock(&cnet->roster_lock);
	if (rewind) {
		list_move(&reader->cursor.link, &cnet->roster);
		reader->remaining = cnet->id_count;
	}
	list_for_each_entry_continue(entry, &cnet->roster, link) {
		if (!reader->remaining)
			break;
		if (entry->is_cursor)
			continue;
		cma_ids_copy(reader, container_of(entry, struct cma_id, roster));
		list_move(&reader->cursor.link, &entry->link);
		reader->remaining--;
		break;
	}
	spin_unlock(&cnet->roster_lock);
}

static int cma_ids_show(struct seq_file *seq, void *unused)
{
	const struct cma_reader *reader = seq->private;
	const struct cma_summary *who = &reader->row.who;
	const struct cma_why *why = &reader->row.why;
	const struct cma_id_row *id = &reader->id;

	seq_printf(seq, "id=%llu state=%s age_ms=%llu state_ms=%llu", who->number,
		   cma_state_name(id->state), jiffies64_to_msecs(jiffies - id->created),
		   jiffies64_to_msecs(jiffies - id->state_changed));
	cma_print_owner(seq, who, cma_reader_owns(reader, who));
	cma_print_ps(seq, who->ps);
	if (id->qp_type < ARRAY_SIZE(cma_qp_type_names) && cma_qp_type_names[id->qp_type])
		seq_printf(seq, " qp_type=%s", cma_qp_type_names[id->qp_type]);
	else
		seq_printf(seq, " qp_type=%u", id->qp_type);
	cma_print_ends(seq, who);

	if (id->port_num)
		seq_printf(seq, " port=%u", id->port_num);
	if (id->qp_num)
		seq_printf(seq, " qpn=%u", id->qp_num);
	if (id->state == CMA_ST_LISTEN)
		seq_printf(seq, " backlog=%u/%u", id->unread, id->backlog);
	if (why->reason && cma_reader_owns(reader, who))
		seq_printf(seq, " reason=%s step=%s error=%d", cma_reason_names[why->reason],
			   cma_step_names[why->step], why->error);
	if (id->holds_removal)
		seq_puts(seq, " holds_removal=1");
	seq_putc(seq, '\n');
	return 0;
}

static void cma_failures_fetch(struct cma_reader *reader, bool rewind)
{
	struct cma_failure_ring *ring = reader->cnet->failures;
	u64 oldest;

	spin_lock_irq(&ring->lock);
	if (rewind) {
		reader->position = 0;
		reader->remaining = CMA_FAILURE_RING_SIZE;
	}
	oldest = ring->total - min_t(u64, ring->total, CMA_FAILURE_RING_SIZE);
	reader->position = max(reader->position, oldest);
	if (reader->remaining && reader->position < ring->total) {
		reader->row = ring->entries[reader->position++ % CMA_FAILURE_RING_SIZE];
		get_pid(reader->row.who.pid);
		reader->remaining--;
		reader->has_row = true;
	}
	spin_unlock_irq(&ring->lock);
}

static int cma_failures_show(struct seq_file *seq, void *unused)
{
	const struct cma_reader *reader = seq->private;
	const struct cma_failure *failure = &reader->row;
	struct timespec64 time = ktime_to_timespec64(failure->time);

	if (!cma_reader_owns(reader, &failure->who))
		return SEQ_SKIP;

	seq_printf(seq, "seq=%llu time=%lld.%03ld", reader->position, time.tv_sec,
		   time.tv_nsec / NSEC_PER_MSEC);
	if (failure->who.number)
		seq_printf(seq, " id=%llu", failure->who.number);
	seq_printf(seq, " step=%s reason=%s error=%d", cma_step_names[failure->why.step],
		   cma_reason_names[failure->why.reason], failure->why.error);
	cma_print_owner(seq, &failure->who, true);
	cma_print_ps(seq, failure->who.ps);
	cma_print_ends(seq, &failure->who);
	seq_putc(seq, '\n');
	return 0;
}

/* A file of rows. seq_file may show a row twice, so the reader keeps the current one. */
struct cma_table {
	const struct seq_operations seq_ops;
	void (*fetch)(struct cma_reader *reader, bool rewind);
};

static void *cma_table_fetch(struct seq_file *seq, bool rewind)
{
	struct cma_reader *reader = seq->private;

	cma_reader_drop_row(reader);
	container_of(seq->op, struct cma_table, seq_ops)->fetch(reader, rewind);
	return reader->has_row ? reader : NULL;
}

static void *cma_table_start(struct seq_file *seq, loff_t *pos)
{
	struct cma_reader *reader = seq->private;

	if (!*pos)
		return cma_table_fetch(seq, true);
	return reader->has_row ? reader : NULL;
}

static void *cma_table_next(struct seq_file *seq, void *row, loff_t *pos)
{
	++*pos;
	cond_resched();
	return cma_table_fetch(seq, false);
}

static void cma_table_stop(struct seq_file *seq, void *row)
{
}

#define CMA_TABLE(name) {						\
	.seq_ops = {							\
		.start	= cma_table_start,				\
		.next	= cma_table_next,				\
		.stop	= cma_table_stop,				\
		.show	= cma_##name##_show,				\
	},								\
	.fetch = cma_##name##_fetch,					\
}

static const struct cma_table cma_ids_table = CMA_TABLE(ids);
static const struct cma_table cma_failures_table = CMA_TABLE(failures);

static int cma_table_open(struct inode *inode, struct file *file)
{
	const struct cma_table *table = pde_data(inode);
	struct net *net = maybe_get_net(proc_get_parent_data(inode));
	struct cma_reader *reader;

	if (!net)
		return -ENXIO;
	reader = __seq_open_private(file, &table->seq_ops, sizeof(*reader));
	if (!reader) {
		put_net(net);
		return -ENOMEM;
	}
	reader->net = net;
	reader->cnet = cma_net(net);
	reader->uid = current_euid();
	reader->admin = ns_capable_noaudit(net->user_ns, CAP_NET_ADMIN);
	reader->cursor.is_cursor = true;
	INIT_LIST_HEAD(&reader->cursor.link);
	return 0;
}

static int cma_table_release(struct inode *inode, struct file *file)
{
	struct cma_reader *reader = ((struct seq_file *)file->private_data)->private;

	spin_lock(&reader->cnet->roster_lock);
	list_del(&reader->cursor.link);
	spin_unlock(&reader->cnet->roster_lock);
	cma_reader_drop_row(reader);
	put_net(reader->net);
	return seq_release_private(inode, file);
}

static const struct proc_ops cma_table_ops = {
	.proc_open	= cma_table_open,
	.proc_read	= seq_read,
	.proc_lseek	= seq_lseek,
	.proc_release	= cma_table_release,
};

static int cma_stats_show(struct seq_file *seq, void *unused)
{
	struct cma_net *cnet = cma_net(seq_file_single_net(seq));
	struct cma_stats sum = {};
	unsigned int cpu, i;

	for_each_possible_cpu(cpu) {
		const struct cma_stats *stats = per_cpu_ptr(cnet->stats, cpu);

		for (i = 0; i < CMA_EVENT_COUNT; i++)
			sum.events[i] += READ_ONCE(stats->events[i]);
		for (i = 0; i < KCMA_REASON_COUNT; i++)
			sum.reasons[i] += READ_ONCE(stats->reasons[i]);
	}

	seq_printf(seq, "ids %u\n", READ_ONCE(cnet->id_count));
	for (i = 0; i < CMA_EVENT_COUNT; i++)
		seq_printf(seq, "event.%s %llu\n", cma_event_names[i], sum.events[i]);
	for (i = KCMA_REASON_NONE + 1; i < KCMA_REASON_COUNT; i++)
		seq_printf(seq, "reason.%s %llu\n", cma_reason_names[i], sum.reasons[i]);
	return 0;
}

static void cma_proc_remove(struct net *net)
{
	remove_proc_subtree("rdma_cm", net->proc_net);
}

static int __net_init cma_proc_create(struct net *net)
{
	struct proc_dir_entry *dir = proc_net_mkdir(net, "rdma_cm", net->proc_net);

	if (!dir)
		return -ENOMEM;
	if (proc_create_data("ids", 0444, dir, &cma_table_ops, (void *)&cma_ids_table) &&
	    proc_create_data("failures", 0444, dir, &cma_table_ops, (void *)&cma_failures_table) &&
	    proc_create_net_single("stats", 0444, dir, cma_stats_show, NULL))
		return 0;

	cma_proc_remove(net);
	return -ENOMEM;
}

static struct pernet_operations cma_proc_net_ops = {
	.init	= cma_proc_create,
	.exit	= cma_proc_remove,
};

int __init cma_proc_init(void)
{
	return register_pernet_subsys(&cma_proc_net_ops);
}

void cma_proc_exit(void)
{
	unregister_pernet_subsys(&cma_proc_net_ops);
}
