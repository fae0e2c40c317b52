// SPDX-License-Identifier: GPL-2.0
/* Runs one case for each read of a group's debugfs file, and reports on it in KTAP. */
#include <linux/debugfs.h>
#include <linux/kthread.h>
#include <linux/seq_buf.h>
#include "internal.h"

static char server[64], client[64], only[64];
module_param_string(server, server, sizeof(server), 0644);
module_param_string(client, client, sizeof(client), 0644);
module_param_string(only, only, sizeof(only), 0644);

static bool stock;
module_param(stock, bool, 0644);

static unsigned int wait = 30;
module_param(wait, uint, 0644);

struct deferred {
	struct list_head node;
	void (*fn)(void *arg);
	void *arg;
};

static struct dentry *directory;
static DEFINE_MUTEX(run_mutex);
static DEFINE_MUTEX(devices_mutex);
static DEFINE_XARRAY(devices);

/* The running case. The lock guards the report and both lists. */
static DEFINE_SPINLOCK(case_lock);
static LIST_HEAD(actions);
static LIST_HEAD(allocations);
static char report_text[PAGE_SIZE];
static struct seq_buf report;
static struct task_struct *case_thread;
static DECLARE_COMPLETION(case_ended);
static unsigned int transport;
static char device_name[IB_DEVICE_NAME_MAX];
static bool failed, wedged;

bool is_case_thread(void)
{
	return in_task() && current == READ_ONCE(case_thread);
}

bool cmtest_on(unsigned int transports)
{
	return transport & transports;
}
EXPORT_SYMBOL_GPL(cmtest_on);

bool cmtest_stock(void)
{
	return stock;
}
EXPORT_SYMBOL_GPL(cmtest_stock);

unsigned long cmtest_patience(void)
{
	return (unsigned long)wait * HZ;
}
EXPORT_SYMBOL_GPL(cmtest_patience);

void cmtest_note(const char *fmt, ...)
{
	unsigned long flags;
	va_list args;

	va_start(args, fmt);
	spin_lock_irqsave(&case_lock, flags);
	/* Leave room for the verdict. */
	if (seq_buf_used(&report) < sizeof(report_text) - 1024)
		seq_buf_printf(&report, "# %pV\n", &(struct va_format){ fmt, &args });
	spin_unlock_irqrestore(&case_lock, flags);
	va_end(args);
}
EXPORT_SYMBOL_GPL(cmtest_note);

static void __noreturn end_case(void)
{
	WRITE_ONCE(case_thread, NULL);
	kthread_complete_and_exit(&case_ended, 0);
}

void cmtest_fail(struct place at, const char *fmt, ...)
{
	va_list args;

	WRITE_ONCE(failed, true);
	va_start(args, fmt);
	cmtest_note("%s:%d: %pV", kbasename(at.file), at.line, &(struct va_format){ fmt, &args });
	va_end(args);
	if (is_case_thread())
		end_case();
}
EXPORT_SYMBOL_GPL(cmtest_fail);

void cmtest_expect_eq(struct place at, const char *what, long long got, long long want)
{
	if (got != want)
		cmtest_fail(at, "%s is %lld, not %lld", what, got, want);
}
EXPORT_SYMBOL_GPL(cmtest_expect_eq);

static void push(struct list_head *list, void (*fn)(void *arg), void *arg)
{
	struct deferred *entry = kmalloc(sizeof(*entry), GFP_KERNEL | __GFP_NOFAIL);

	entry->fn = fn;
	entry->arg = arg;
	spin_lock_irq(&case_lock);
	list_add(&entry->node, list);
	spin_unlock_irq(&case_lock);
}

static void unwind(struct list_head *list)
{
	struct deferred *entry;

	for (;;) {
		spin_lock_irq(&case_lock);
		entry = list_first_entry_or_null(list, struct deferred, node);
		if (entry)
			list_del(&entry->node);
		spin_unlock_irq(&case_lock);
		if (!entry)
			return;
		entry->fn(entry->arg);
		kfree(entry);
	}
}

void cmtest_defer(void (*fn)(void *arg), void *arg)
{
	push(&actions, fn, arg);
}
EXPORT_SYMBOL_GPL(cmtest_defer);

static void free_allocation(void *memory)
{
	kfree(memory);
}

void *cmtest_alloc(size_t size)
{
	void *memory = kzalloc(size, GFP_KERNEL | __GFP_NOFAIL);

	push(&allocations, free_allocation, memory);
	return memory;
}
EXPORT_SYMBOL_GPL(cmtest_alloc);

struct sockaddr *server_addr(u16 port)
{
	return ip_addr(strim(server), port);
}
EXPORT_SYMBOL_GPL(server_addr);

struct sockaddr *client_addr(void)
{
	return *strim(client) ? ip_addr(strim(client), 0) : NULL;
}
EXPORT_SYMBOL_GPL(client_addr);

int cmtest_count_ids(void)
{
	struct ib_device *device;
	unsigned long index;
	int count = 0;

	mutex_lock(&devices_mutex);
	xa_for_each(&devices, index, device)
		count += rdma_restrack_count(device, RDMA_RESTRACK_CM_ID, true);
	mutex_unlock(&devices_mutex);
	return count;
}
EXPORT_SYMBOL_GPL(cmtest_count_ids);

static int add_device(struct ib_device *device)
{
	return xa_insert(&devices, device->index, device, GFP_KERNEL);
}

static void remove_device(struct ib_device *device, void *data)
{
	mutex_lock(&devices_mutex);
	xa_erase(&devices, device->index);
	mutex_unlock(&devices_mutex);
}

static struct ib_client device_tracker = {
	.name = KBUILD_MODNAME,
	.add = add_device,
	.remove = remove_device,
};

static int case_main(void *arg)
{
	const struct cmtest_case *test = arg;

	WRITE_ONCE(case_thread, current);
	test->run();
	end_case();
}

static int cleanup_main(void *arg)
{
	int ids_before = *(int *)arg;

	endpoints_destroy();
	jobs_join();
	AWAIT(cmtest_count_ids() <= ids_before);
	endpoints_free();
	unwind(&actions);
	jobs_join();
	unwind(&allocations);
	end_case();
}

/* A deadlocked thread cannot be stopped, and may still use its case's state. */
static void run_thread(int (*fn)(void *), void *arg, const char *name)
{
	struct task_struct *task;

	if (wedged)
		return;
	reinit_completion(&case_ended);
	task = kthread_run(fn, arg, "%s", name);
	if (IS_ERR(task)) {
		cmtest_fail(HERE, "no thread: %pe", task);
	} else if (wait_for_completion_interruptible_timeout(&case_ended,
							     3 * cmtest_patience()) <= 0) {
		wedged = true;
		__module_get(THIS_MODULE);
		cmtest_fail(HERE, "%s did not finish; no more cases can run", name);
	}
}

static void run_case(const struct cmtest_case *test)
{
	int ids_before = cmtest_count_ids();

	failed = wedged;
	run_thread(case_main, (void *)test, test->name);
	run_thread(cleanup_main, &ids_before, "cleanup");
}

static void find_transport(void)
{
	struct endpoint *probe = ep_create(NULL);
	struct rdma_cm_id *id = probe->id;

	OK(rdma_bind_addr(id, server_addr(0)));
	EXPECT(id->device);
	strscpy(device_name, id->device->name, sizeof(device_name));
	if (rdma_protocol_iwarp(id->device, id->port_num))
		transport = ON_IWARP;
	else
		transport = rdma_protocol_roce(id->device, id->port_num) ? ON_ROCE : ON_IB;
	if (transport == ON_IWARP && rcu_access_pointer(id->route.addr.dev_addr.sgid_attr->ndev))
		transport |= ON_GID_WITH_NETDEV;
}

static __printf(1, 2) void report_line(const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	spin_lock_irq(&case_lock);
	seq_buf_printf(&report, "%pV\n", &(struct va_format){ fmt, &args });
	spin_unlock_irq(&case_lock);
	va_end(args);
}

static bool selected(const struct cmtest_case *test)
{
	return strstr(test->name, strim(only));
}

static unsigned int count_selected(const struct cmtest_group *group, size_t end)
{
	unsigned int count = 0;

	while (end--)
		count += selected(&group->cases[end]);
	return count;
}

static const char *why_not_applicable(const struct cmtest_case *test)
{
	if (stock && (test->flags & OURS))
		return "to stock";
	return cmtest_on(test->flags) ? NULL : "to this transport";
}

/* Returns false if no case can run. */
static bool announce(const struct cmtest_group *group)
{
	static const struct cmtest_case probe = CASE(find_transport, ON_ALL);

	report_line("KTAP version 1\n# Subtest: %s\n1..%u", group->name,
		    count_selected(group, group->count));
	run_case(&probe);
	if (failed)
		report_line("not ok - %s.%s", group->name, probe.name);
	return !failed;
}

static void run_and_report(const struct cmtest_group *group, size_t index)
{
	const struct cmtest_case *test = &group->cases[index];
	unsigned int number = count_selected(group, index + 1);
	const char *reason = why_not_applicable(test);

	if (reason) {
		report_line("ok %u %s %s.%s # SKIP does not apply %s", number, device_name,
			    group->name, test->name, reason);
		return;
	}
	run_case(test);
	report_line("%sok %u %s %s.%s", failed ? "not " : "", number, device_name, group->name,
		    test->name);
}

/* The file position is the index of the next case. */
static ssize_t run_next(struct cmtest_group *group, char __user *buf, loff_t *next)
{
	size_t length;

	spin_lock_irq(&case_lock);
	seq_buf_init(&report, report_text, sizeof(report_text));
	spin_unlock_irq(&case_lock);
	if (!*next && !announce(group))
		*next = group->count;
	while (*next < group->count && !selected(&group->cases[*next]))
		++*next;
	if (*next < group->count)
		run_and_report(group, (*next)++);
	if (wedged) {
		__module_get(group->owner);
		*next = group->count;
	}
	length = seq_buf_used(&report);
	return copy_to_user(buf, report_text, length) ? -EFAULT : length;
}

static ssize_t group_read(struct file *file, char __user *buf, size_t size, loff_t *pos)
{
	struct cmtest_group *group = file->private_data;
	ssize_t ret;

	if (size < sizeof(report_text))
		return -EMSGSIZE;
	if (!try_module_get(group->owner))
		return -ENOENT;
	ret = mutex_lock_interruptible(&run_mutex);
	if (!ret) {
		ret = run_next(group, buf, pos);
		mutex_unlock(&run_mutex);
	}
	module_put(group->owner);
	return ret;
}

static const struct file_operations group_fops = {
	.owner = THIS_MODULE,
	.open = simple_open,
	.read = group_read,
};

int cmtest_register(struct cmtest_group *group)
{
	group->file = debugfs_create_file(group->name, 0400, directory, group, &group_fops);
	return PTR_ERR_OR_ZERO(group->file);
}
EXPORT_SYMBOL_GPL(cmtest_register);

void cmtest_unregister(struct cmtest_group *group)
{
	debugfs_remove(group->file);
}
EXPORT_SYMBOL_GPL(cmtest_unregister);

static int __init cmtest_init(void)
{
	int err = ib_register_client(&device_tracker);

	if (!err)
		directory = debugfs_create_dir(KBUILD_MODNAME, NULL);
	return err;
}
module_init(cmtest_init);

static void __exit cmtest_exit(void)
{
	debugfs_remove(directory);
	ib_unregister_client(&device_tracker);
}
module_exit(cmtest_exit);

MODULE_DESCRIPTION("Test harness for the RDMA connection manager's kernel API");
MODULE_LICENSE("GPL");
