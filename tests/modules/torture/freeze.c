// SPDX-License-Identifier: GPL-2.0
/*
 * Makes a race repeatable: freezes CPU 0 just before the modules under test take their Nth lock.
 *
 * Write N to freeze/countdown in debugfs. It reads 0 once CPU 0 is frozen; act on another CPU, then
 * write -1. CPU 0 also thaws by itself, because the other may be waiting for a lock that it holds.
 */
#include <linux/debugfs.h>
#include <linux/module.h>
#include <linux/sched/clock.h>
#include <linux/tracepoint.h>

#define LONGEST_FREEZE_NS (20 * NSEC_PER_MSEC)

static unsigned long text[4];
module_param_array(text, ulong, NULL, 0);
MODULE_PARM_DESC(text, "Start and end of the code of each of the two modules");

static atomic_t countdown = ATOMIC_INIT(-1);
static struct tracepoint *before_lock;
static struct dentry *directory;

static bool under_test(unsigned long ip)
{
	return (ip >= text[0] && ip < text[1]) || (ip >= text[2] && ip < text[3]);
}

static void count_lock(void *data, struct lockdep_map *lock, unsigned int subclass, int trylock,
		       int read, int check, struct lockdep_map *next_lock, unsigned long ip)
{
	u64 end;

	if (!under_test(ip) || raw_smp_processor_id() || atomic_dec_if_positive(&countdown))
		return;
	end = local_clock() + LONGEST_FREEZE_NS;
	while (!atomic_read(&countdown) && local_clock() < end)
		cpu_relax();
}

static void find_tracepoint(struct tracepoint *tracepoint, void *unused)
{
	if (!strcmp(tracepoint->name, "lock_acquire"))
		before_lock = tracepoint;
}

static int __init freeze_init(void)
{
	int err;

	for_each_kernel_tracepoint(find_tracepoint, NULL);
	if (!before_lock) {
		pr_err("freeze: needs a kernel with lockdep and tracepoints\n");
		return -EOPNOTSUPP;
	}
	err = tracepoint_probe_register(before_lock, count_lock, NULL);
	if (err)
		return err;
	directory = debugfs_create_dir("freeze", NULL);
	debugfs_create_atomic_t("countdown", 0600, directory, &countdown);
	return 0;
}

static void __exit freeze_exit(void)
{
	debugfs_remove(directory);
	tracepoint_probe_unregister(before_lock, count_lock, NULL);
	tracepoint_synchronize_unregister();
}

module_init(freeze_init);
module_exit(freeze_exit);
MODULE_DESCRIPTION("Freezes a CPU before a chosen lock, for tests");
MODULE_LICENSE("GPL");
