// SPDX-License-Identifier: GPL-2.0
/* Loading and unloading rdma_cm.ko. */
#include <kcma/version.h>
#include <linux/module.h>

#include "common/listener.h"
#include "common/orphan.h"
#include "common/teardown.h"
#include "configfs.h"
#include "core/netns.h"
#include "core/pending.h"
#include "core/restrack.h"
#include "diag/netlink.h"
#include "diag/proc.h"
#include "hotplug.h"
#include "ibcm/gate.h"
#include "layout_probe.h"
#include "local/port_space.h"
#include "local/watch.h"
#include "transport/ib.h"

/* Each part may use those before it. The queues drain before the tables go. */
static const struct cma_part {
	int (*init)(void);
	void (*exit)(void);
} cma_parts[] __refconst = {
	{ NULL, cma_restrack_exit },
	{ cma_id_init, cma_id_exit },
	{ NULL, cma_orphan_exit },
	{ cma_log_init, cma_log_exit },
	{ cma_net_init, cma_net_exit },
	{ cma_port_init, cma_port_exit },
	{ cma_watch_init, cma_watch_exit },
	{ cma_listen_table_init, cma_listen_table_exit },
	{ cma_ib_init, cma_ib_exit },
	{ cma_gate_init, cma_gate_exit },
	{ cma_teardown_init, cma_teardown_exit },
	{ cma_pending_init, cma_pending_exit },
	{ cma_hotplug_init, cma_hotplug_exit },
	{ cma_proc_init, cma_proc_exit },
	{ cma_netlink_init, cma_netlink_exit },
#if IS_ENABLED(CONFIG_INFINIBAND_ADDR_TRANS_CONFIGFS)
	{ cma_configfs_init, cma_configfs_exit },
#endif
};

static void cma_unwind(unsigned int count)
{
	while (count--)
		cma_parts[count].exit();
}

static int __init cma_init(void)
{
	int err = cma_check_layout(CMA_DEVICE_DISTANCE);
	unsigned int i;

	for (i = 0; !err && i < ARRAY_SIZE(cma_parts); i++) {
		err = cma_parts[i].init ? cma_parts[i].init() : 0;
		if (err)
			cma_unwind(i);
	}
	return err;
}
module_init(cma_init);

static void __exit cma_exit(void)
{
	cma_unwind(ARRAY_SIZE(cma_parts));
}
module_exit(cma_exit);

MODULE_DESCRIPTION("kcma RDMA connection manager");
MODULE_LICENSE("GPL");
MODULE_VERSION(KCMA_MODULE_VERSION);
