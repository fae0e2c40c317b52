// SPDX-License-Identifier: GPL-2.0
/* /proc/net/rdma_cm: ids, failures and stats. Documentation/diagnostics.md has the formats. */
#include <linux/proc_fs.h>
#include <linux/seq_file.h>

#include "diag/counters.h"
#include "diag/proc.h"
#include "diag/proc_format.h"
#include "diag/reader.h"

/* seq_file may show a row twice, so the reader keeps the current one. */
static void *cma_table_start(struct seq_file *seq, loff_t *pos)
{
	struct cma_reader *reader = seq->private;

	if (!*pos) {
		cma_reader_rewind(reader);
		cma_reader_next(reader);
	}
	return reader->has_row ? reader : NULL;
}

static void *cma_table_next(struct seq_file *seq, void *reader, loff_t *pos)
{
	++*pos;
	return cma_reader_next(reader) ? reader : NULL;
}

static void cma_table_stop(struct seq_file *seq, void *reader)
{
}

static int cma_table_show(struct seq_file *seq, void *unused)
{
	const struct cma_reader *reader = seq->private;

	cma_print_record(seq, &reader->row, &reader->viewer);
	return 0;
}

static const struct seq_operations cma_table_seq_ops = {
	.start	= cma_table_start,
	.next	= cma_table_next,
	.stop	= cma_table_stop,
	.show	= cma_table_show,
};

/* The namespace cannot finish dying while one of its files is being opened. */
static int cma_table_open(struct inode *inode, struct file *file)
{
	struct cma_reader *reader = __seq_open_private(file, &cma_table_seq_ops, sizeof(*reader));
	struct net *net = proc_get_parent_data(inode);

	if (!reader)
		return -ENOMEM;
	cma_reader_setup(reader, net);
	reader->kinds = (unsigned long)pde_data(inode);
	reader->viewer = (struct cma_viewer) {
		.uid	 = current_euid(),
		.admin	 = ns_capable_noaudit(net->user_ns, CAP_NET_ADMIN),
		.user_ns = file->f_cred->user_ns,
		.pid_ns	 = proc_pid_ns(inode->i_sb),
	};
	return 0;
}

static int cma_table_release(struct inode *inode, struct file *file)
{
	cma_reader_rewind(((struct seq_file *)file->private_data)->private);
	return seq_release_private(inode, file);
}

static const struct proc_ops cma_table_ops = {
	.proc_open	= cma_table_open,
	.proc_read	= seq_read,
	.proc_lseek	= seq_lseek,
	.proc_release	= cma_table_release,
};

static void cma_stats_print(void *seq, const char *name, u64 value)
{
	seq_printf(seq, "%s %llu\n", name, value);
}

static int cma_stats_show(struct seq_file *seq, void *unused)
{
	struct cma_totals *totals = cma_totals_take(seq_file_single_net(seq));

	if (!totals)
		return -ENOMEM;
	cma_totals_emit(totals, cma_stats_print, seq);
	kfree(totals);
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
	if (proc_create_data("ids", 0444, dir, &cma_table_ops, (void *)BIT(CMA_KIND_ID)) &&
	    proc_create_data("failures", 0444, dir, &cma_table_ops,
			     (void *)BIT(CMA_KIND_FAILURE)) &&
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
