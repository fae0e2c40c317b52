// SPDX-License-Identifier: GPL-2.0
/* Changes to the devices that topology.sh made. */
#include <linux/inet.h>
#include "cmtest.h"
#include "topology.h"

static int unregister_spare(void *unused)
{
	struct net_device *netdev = dev_get_by_name(&init_net, "spare");
	struct ib_device *device;

	if (!netdev)
		return -ENODEV;
	device = ib_device_get_by_netdev(netdev, RDMA_DRIVER_UNKNOWN);
	dev_put(netdev);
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

/*
 * After a failover ib_core drops the bond's GIDs and adds them again, on an ordered work queue.
 * That is over once an address that was added later has its GID.
 */
void bond_await_gids(void)
{
	static u8 serial;
	char marker[INET_ADDRSTRLEN];

	if (cmtest_on(ON_IWARP))
		return;
	snprintf(marker, sizeof(marker), "198.18.1.%u", ++serial);
	SHELL("exec ip address add %s/32 dev bond", marker);
	AWAIT(can_bind(ip_addr(marker, 0)));
	SHELL("exec ip address delete %s/32 dev bond", marker);
}
EXPORT_SYMBOL_GPL(bond_await_gids);

static void restore_bond(void *unused)
{
	SHELL("echo bonda >/sys/class/net/bond/bonding/active_slave");
}

void bond_fail_over(void)
{
	SHELL(FAIL_OVER("bond"));
	cmtest_defer(restore_bond, NULL);
	bond_await_gids();
}
EXPORT_SYMBOL_GPL(bond_fail_over);
