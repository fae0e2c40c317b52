// SPDX-License-Identifier: GPL-2.0
/* Loading rdma_ucm.ko: the device node, how libraries discover it, and its limits. */
#include <kcma/compat.h>
#include <kcma/ib_core.h>
#include <kcma/version.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/sysctl.h>
#include <rdma/rdma_netlink.h>

#include "ucma.h"

unsigned int ucma_max_backlog = UCMA_DEFAULT_MAX_BACKLOG;
unsigned int ucma_max_ids_per_user = 262144;
unsigned int ucma_max_events_per_file = 1048576;

#define UCMA_LIMIT(name) {					\
	.procname	= #name,				\
	.data		= &ucma_##name,				\
	.maxlen		= sizeof(unsigned int),			\
	.mode		= 0644,					\
	.proc_handler	= proc_dointvec_minmax,			\
	.extra1		= SYSCTL_ZERO,				\
}

static struct ctl_table ucma_sysctls[3 + KCMA_SYSCTL_TERMINATORS] = {
	UCMA_LIMIT(max_backlog),
	UCMA_LIMIT(max_ids_per_user),
	UCMA_LIMIT(max_events_per_file),
};

static struct ctl_table_header *ucma_sysctl_header;

static ssize_t abi_version_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%d\n", RDMA_USER_CM_ABI_VERSION);
}
static DEVICE_ATTR_RO(abi_version);

static struct attribute *ucma_attrs[] = { &dev_attr_abi_version.attr, NULL };
ATTRIBUTE_GROUPS(ucma);

static struct miscdevice ucma_device = {
	.minor		= MISC_DYNAMIC_MINOR,
	.name		= "rdma_cm",
	.nodename	= "infiniband/rdma_cm",
	.mode		= 0666,
	.fops		= &ucma_file_ops,
	.groups		= ucma_groups,
};

static int ucma_get_global_nl_info(struct ib_client_nl_info *info)
{
	info->abi = RDMA_USER_CM_ABI_VERSION;
	info->cdev = ucma_device.this_device;
	return 0;
}

static struct ib_client ucma_client = {
	.name			= "rdma_cm",
	.get_global_nl_info	= ucma_get_global_nl_info,
};

static int __init ucma_init(void)
{
	int err = ucma_closer_init();

	if (err)
		return err;

	err = -ENOMEM;
	ucma_sysctl_header = register_net_sysctl(&init_net, "net/rdma_ucm", ucma_sysctls);
	if (!ucma_sysctl_header)
		goto exit_closer;
	err = misc_register(&ucma_device);
	if (err)
		goto unregister_sysctls;
	err = ib_register_client(&ucma_client);
	if (err)
		goto deregister_device;
	return 0;

deregister_device:
	misc_deregister(&ucma_device);
unregister_sysctls:
	unregister_net_sysctl_table(ucma_sysctl_header);
exit_closer:
	ucma_closer_exit();
	return err;
}
module_init(ucma_init);

static void __exit ucma_exit(void)
{
	ib_unregister_client(&ucma_client);
	misc_deregister(&ucma_device);
	unregister_net_sysctl_table(ucma_sysctl_header);
	ucma_closer_exit();
}
module_exit(ucma_exit);

MODULE_DESCRIPTION("kcma RDMA connection manager: access from user space");
MODULE_LICENSE("GPL");
MODULE_VERSION(KCMA_MODULE_VERSION);
MODULE_ALIAS_RDMA_CLIENT("rdma_cm");
