// SPDX-License-Identifier: GPL-2.0
/* The module, and its files in debugfs. Documentation/virtual-hca.md lists the commands. */
#include <linux/debugfs.h>
#include <linux/module.h>

#include "vhca.h"

#define CAPTURE_SIZE	SZ_256K

u8 vhca_lifetime = 14;
module_param_named(lifetime, vhca_lifetime, byte, 0644);
MODULE_PARM_DESC(lifetime, "Packet lifetime in the SA's records, as a power of two of 4.096 us");

bool vhca_managed;
module_param_named(managed, vhca_managed, bool, 0444);
MODULE_PARM_DESC(managed, "Leave the subnet to a subnet manager, without the built-in SA");

struct vhca_faults vhca_faults;
struct workqueue_struct *vhca_wq;
static struct dentry *directory;
static DEFINE_MUTEX(capture_reader);

static int parse_count(const char *word, u32 *count)
{
	*count = word ? U32_MAX : 1;
	return !word || !strcmp(word, "all") ? 0 : kstrtou32(word, 10, count);
}

/* KIND [COUNT] */
static int set_rule(char **words, int action)
{
	u32 count;

	return parse_count(words[1], &count) ?: vhca_tap_set_rule(words[0], action, count, 0);
}

/* KIND NUMBER [COUNT] */
static int set_rule_with_number(char **words, int action)
{
	u32 number, count;

	return kstrtou32(words[1], 0, &number) ?: parse_count(words[2], &count) ?:
	       vhca_tap_set_rule(words[0], action, count, number);
}

/* [COUNT] */
static int fail_ah(char **words, int unused)
{
	return parse_count(words[0], &vhca_faults.ah_failures);
}

/* [COUNT] */
static int destroy_event(char **words, int unused)
{
	return parse_count(words[0], &vhca_faults.destroy_events);
}

static int release(char **words, int unused)
{
	vhca_tap_release();
	return 0;
}

static int reset(char **words, int unused)
{
	vhca_tap_reset();
	vhca_services_reset();
	vhca_faults = (struct vhca_faults) {};
	return 0;
}

static int capture(char **words, int unused)
{
	bool on;

	if (kstrtobool(words[0], &on))
		return -EINVAL;
	vhca_tap_capture(on);
	return 0;
}

/* SLID DLID PKEY BYTES */
static int inject(char **words, int unused)
{
	size_t digits = strlen(words[3]);
	struct vhca_packet *packet;
	u16 slid, dlid, pkey;
	int err;

	if (kstrtou16(words[0], 16, &slid) || kstrtou16(words[1], 16, &dlid) ||
	    kstrtou16(words[2], 16, &pkey) || digits % 2 || digits / 2 > IB_MGMT_MAD_SIZE)
		return -EINVAL;
	packet = vhca_mad_alloc(slid, dlid, pkey);
	if (!packet)
		return -ENOMEM;
	err = hex2bin(packet->data, words[3], digits / 2);
	if (!err)
		vhca_fabric_deliver(packet);
	kfree(packet);
	return err;
}

/* LID ID NAME */
static int add_service(char **words, int unused)
{
	u16 lid;
	u64 id;

	if (vhca_managed)
		return -EOPNOTSUPP;
	return kstrtou16(words[0], 16, &lid) ?: kstrtou64(words[1], 16, &id) ?:
	       vhca_service_add(lid, id, words[2]);
}

/* INDEX [PORTS] */
static int plug(char **words, int opa)
{
	u32 index, ports;

	return kstrtou32(words[0], 10, &index) ?: parse_count(words[1], &ports) ?:
	       vhca_plug(index, ports, opa);
}

/* INDEX */
static int unplug(char **words, int unused)
{
	u32 index;

	return kstrtou32(words[0], 10, &index) ?: vhca_unplug(index);
}

/* PORT [VALUE [VALUE]] */
static int change_port(char **words, int change)
{
	u16 numbers[3] = {};
	int i;

	for (i = 0; words[i]; i++)
		if (kstrtou16(words[i], 16, &numbers[i]))
			return -EINVAL;
	return vhca_change_port(numbers[0], change, numbers + 1);
}

static const struct command {
	const char *name;
	int min_words, max_words;
	int (*run)(char **words, int variant);
	int variant;
	bool sleeps;
} commands[] = {
	{ "pass", 1, 1, set_rule, VHCA_PASS },
	{ "drop", 1, 2, set_rule, VHCA_DROP },
	{ "duplicate", 1, 2, set_rule, VHCA_DUPLICATE },
	{ "hold", 1, 2, set_rule, VHCA_HOLD },
	{ "delay", 2, 3, set_rule_with_number, VHCA_DELAY },
	{ "fail", 2, 3, set_rule_with_number, VHCA_FAIL },
	{ "fail-ah", 0, 1, fail_ah },
	{ "destroy-event", 0, 1, destroy_event },
	{ "release", 0, 0, release },
	{ "reset", 0, 0, reset },
	{ "capture", 1, 1, capture },
	{ "inject", 4, 4, inject },
	{ "service", 3, 3, add_service },
	{ "plug", 1, 2, plug, false, .sleeps = true },
	{ "plug-opa", 1, 2, plug, true, .sleeps = true },
	{ "unplug", 1, 1, unplug, .sleeps = true },
	{ "down", 1, 1, change_port, VHCA_DOWN, .sleeps = true },
	{ "init", 1, 1, change_port, VHCA_INIT, .sleeps = true },
	{ "up", 1, 1, change_port, VHCA_UP, .sleeps = true },
	{ "reregister", 1, 1, change_port, VHCA_REREGISTER, .sleeps = true },
	{ "lid", 2, 2, change_port, VHCA_LID, .sleeps = true },
	{ "pkey", 3, 3, change_port, VHCA_PKEY, .sleeps = true },
};

static int dispatch(char **words, int count)
{
	const struct command *command;
	int err;

	for (command = commands; count && command < commands + ARRAY_SIZE(commands); command++) {
		if (strcmp(command->name, words[0]) ||
		    count - 1 < command->min_words || count - 1 > command->max_words)
			continue;
		if (command->sleeps)
			return command->run(words + 1, command->variant);
		spin_lock_irq(&vhca_lock);
		err = command->run(words + 1, command->variant);
		spin_unlock_irq(&vhca_lock);
		return err;
	}
	return -EINVAL;
}

int vhca_command(const char *line)
{
	int count, err;
	char **words = argv_split(GFP_KERNEL, line, &count);

	if (!words)
		return -ENOMEM;
	err = dispatch(words, count);
	argv_free(words);
	return err;
}
EXPORT_SYMBOL_GPL(vhca_command);

static ssize_t control_write(struct file *file, const char __user *buffer, size_t size, loff_t *pos)
{
	char *line;
	int err;

	if (size > PAGE_SIZE)
		return -E2BIG;
	line = memdup_user_nul(buffer, size);
	if (IS_ERR(line))
		return PTR_ERR(line);
	err = vhca_command(line);
	kfree(line);
	return err ?: size;
}

static const struct file_operations control_fops = {
	.owner = THIS_MODULE,
	.write = control_write,
};

static ssize_t capture_read(struct file *file, char __user *buffer, size_t size, loff_t *pos)
{
	unsigned int copied;
	int err;

	mutex_lock(&capture_reader);
	err = kfifo_to_user(&vhca_captured, buffer, size, &copied);
	mutex_unlock(&capture_reader);
	return err ? err : (ssize_t)copied;
}

static const struct file_operations capture_fops = {
	.owner = THIS_MODULE,
	.read = capture_read,
};

static int table_show(struct seq_file *file, void *unused)
{
	void (*show)(struct seq_file *file) = file->private;

	spin_lock_irq(&vhca_lock);
	show(file);
	spin_unlock_irq(&vhca_lock);
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(table);

static int __init vhca_init(void)
{
	int err = kfifo_alloc(&vhca_captured, CAPTURE_SIZE, GFP_KERNEL);

	if (err)
		return err;
	vhca_wq = alloc_workqueue("vhca", WQ_MEM_RECLAIM | WQ_PERCPU, 0);
	if (!vhca_wq) {
		kfifo_free(&vhca_captured);
		return -ENOMEM;
	}
	vhca_devices_init();
	vhca_switch_init();
	directory = debugfs_create_dir("vhca", NULL);
	debugfs_create_file("control", 0200, directory, NULL, &control_fops);
	debugfs_create_file("capture", 0400, directory, NULL, &capture_fops);
	debugfs_create_file("counts", 0400, directory, vhca_tap_show_counts, &table_fops);
	debugfs_create_file("groups", 0400, directory, vhca_groups_show, &table_fops);
	return 0;
}

static void __exit vhca_exit(void)
{
	int i;

	debugfs_remove(directory);
	for (i = 0; i < VHCA_DEVICES; i++)
		vhca_unplug(i);
	spin_lock_irq(&vhca_lock);
	reset(NULL, 0);
	spin_unlock_irq(&vhca_lock);
	vhca_tap_exit();
	destroy_workqueue(vhca_wq);
	kfifo_free(&vhca_captured);
}

module_init(vhca_init);
module_exit(vhca_exit);
MODULE_DESCRIPTION("Virtual InfiniBand subnet for tests");
MODULE_LICENSE("GPL");
