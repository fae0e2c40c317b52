// SPDX-License-Identifier: GPL-2.0
/*
 * /sys/kernel/config/rdma_cm/<device>/ports/<n>/: a port's RoCE defaults. The
 * values live in the device, which every access finds anew by its name.
 */
#include <kcma/ib_core.h>
#include <linux/configfs.h>

#include "configfs.h"
#include "local/device.h"

struct cma_port_dir {
	struct config_group group;
	struct config_item *device_item;
	u32 num;
};

struct cma_device_dir {
	struct config_group group;
	struct config_group ports_group;
	struct cma_port_dir ports[];
};

/* Put the port's device when done. */
static struct cma_dev_port *cma_configfs_get_port(struct config_item *item)
{
	struct cma_port_dir *dir = container_of(to_config_group(item), struct cma_port_dir, group);
	struct cma_dev *dev = cma_dev_get_by_name(config_item_name(dir->device_item));

	if (!dev)
		return ERR_PTR(-ENODEV);
	/* The name may have passed to a device with fewer ports. */
	if (rdma_is_port_valid(dev->ib, dir->num))
		return cma_dev_port(dev, dir->num);
	cma_dev_put(dev);
	return ERR_PTR(-EINVAL);
}

static ssize_t default_roce_mode_show(struct config_item *item, char *buf)
{
	struct cma_dev_port *port = cma_configfs_get_port(item);
	enum ib_gid_type type;

	if (IS_ERR(port))
		return PTR_ERR(port);
	type = READ_ONCE(port->default_gid_type);
	cma_dev_put(port->dev);
	return sysfs_emit(buf, "%s\n", ib_cache_gid_type_str(type));
}

static ssize_t default_roce_mode_store(struct config_item *item, const char *buf, size_t count)
{
	struct cma_dev_port *port = cma_configfs_get_port(item);
	int type = ib_cache_gid_parse_type_str(buf);
	bool valid;

	if (IS_ERR(port))
		return PTR_ERR(port);

	/* "IB/RoCE v1" names both types, and parses as the first. */
	if (type == IB_GID_TYPE_IB && rdma_protocol_roce_eth_encap(port->dev->ib, port->num))
		type = IB_GID_TYPE_ROCE;
	valid = type >= 0 && (roce_gid_type_mask_support(port->dev->ib, port->num) & BIT(type));
	if (valid)
		WRITE_ONCE(port->default_gid_type, type);
	cma_dev_put(port->dev);
	return valid ? count : -EINVAL;
}

static ssize_t default_roce_tos_show(struct config_item *item, char *buf)
{
	struct cma_dev_port *port = cma_configfs_get_port(item);
	u8 tos;

	if (IS_ERR(port))
		return PTR_ERR(port);
	tos = READ_ONCE(port->default_tos);
	cma_dev_put(port->dev);
	return sysfs_emit(buf, "%u\n", tos);
}

static ssize_t default_roce_tos_store(struct config_item *item, const char *buf, size_t count)
{
	struct cma_dev_port *port;
	u8 tos;
	int err = kstrtou8(buf, 0, &tos);

	if (err)
		return err;
	port = cma_configfs_get_port(item);
	if (IS_ERR(port))
		return PTR_ERR(port);
	WRITE_ONCE(port->default_tos, tos);
	cma_dev_put(port->dev);
	return count;
}

CONFIGFS_ATTR(, default_roce_mode);
CONFIGFS_ATTR(, default_roce_tos);

static struct configfs_attribute *cma_port_attrs[] = {
	&attr_default_roce_mode,
	&attr_default_roce_tos,
	NULL
};

static const struct config_item_type cma_port_type = {
	.ct_attrs	= cma_port_attrs,
	.ct_owner	= THIS_MODULE,
};

static const struct config_item_type cma_ports_type = {
	.ct_owner	= THIS_MODULE,
};

static struct cma_device_dir *to_cma_device_dir(struct config_item *item)
{
	return container_of(to_config_group(item), struct cma_device_dir, group);
}

static void cma_device_dir_release(struct config_item *item)
{
	kfree(to_cma_device_dir(item));
}

static struct configfs_item_operations cma_device_ops = {
	.release	= cma_device_dir_release,
};

static const struct config_item_type cma_device_type = {
	.ct_item_ops	= &cma_device_ops,
	.ct_owner	= THIS_MODULE,
};

static struct config_group *cma_device_dir_make(struct config_group *parent, const char *name)
{
	struct cma_dev *dev = cma_dev_get_by_name(name);
	struct cma_device_dir *dir;
	unsigned int count, i;

	if (!dev)
		return ERR_PTR(-ENODEV);
	count = dev->ib->phys_port_cnt;
	cma_dev_put(dev);

	dir = kzalloc(struct_size(dir, ports, count), GFP_KERNEL);
	if (!dir)
		return ERR_PTR(-ENOMEM);

	config_group_init_type_name(&dir->group, name, &cma_device_type);
	config_group_init_type_name(&dir->ports_group, "ports", &cma_ports_type);
	configfs_add_default_group(&dir->ports_group, &dir->group);
	for (i = 0; i < count; i++) {
		struct cma_port_dir *port = &dir->ports[i];
		char number[sizeof("4294967295")];

		port->device_item = &dir->group.cg_item;
		port->num = i + 1;
		snprintf(number, sizeof(number), "%u", port->num);
		config_group_init_type_name(&port->group, number, &cma_port_type);
		configfs_add_default_group(&port->group, &dir->ports_group);
	}
	return &dir->group;
}

static void cma_device_dir_drop(struct config_group *parent, struct config_item *item)
{
	struct cma_device_dir *dir = to_cma_device_dir(item);

	configfs_remove_default_groups(&dir->ports_group);
	configfs_remove_default_groups(&dir->group);
	config_item_put(item);
}

static struct configfs_group_operations cma_root_ops = {
	.make_group	= cma_device_dir_make,
	.drop_item	= cma_device_dir_drop,
};

static const struct config_item_type cma_root_type = {
	.ct_group_ops	= &cma_root_ops,
	.ct_owner	= THIS_MODULE,
};

static struct configfs_subsystem cma_subsystem;

int __init cma_configfs_init(void)
{
	config_group_init_type_name(&cma_subsystem.su_group, "rdma_cm", &cma_root_type);
	mutex_init(&cma_subsystem.su_mutex);
	return configfs_register_subsystem(&cma_subsystem);
}

void cma_configfs_exit(void)
{
	configfs_unregister_subsystem(&cma_subsystem);
}
