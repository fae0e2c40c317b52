// SPDX-License-Identifier: GPL-2.0
/* Changes to the devices that topology.sh made. */
#include "cmtest.h"
#include "topology.h"

static int unregister_spare(void *unused)
{
	struct ib_device *device = ib_device_get_by_name("spare", RDMA_DRIVER_UNKNOWN);

	if (!device)
		return -ENODEV;
	ib_unregister_device_and_put(device);
	return 0;
}

static void drop_spare(void *unused)
{
	unregister_spare(NULL);
}

void spare_add(void)
{
	SHELL("exec rdma link add spare type %s netdev spare", cmtest_on(ON_IWARP) ? "siw" : "rxe");
	cmtest_defer(drop_spare, NULL);
}
EXPORT_SYMBOL_GPL(spare_add);

struct job *spare_remove(void)
{
	return job_start(unregister_spare, NULL);
}
EXPORT_SYMBOL_GPL(spare_remove);

static void restore_bond(void *unused)
{
	SHELL("echo bonda >/sys/class/net/bond/bonding/active_slave");
}

void bond_fail_over(void)
{
	SHELL(FAIL_OVER("bond"));
	cmtest_defer(restore_bond, NULL);
}
EXPORT_SYMBOL_GPL(bond_fail_over);
