// SPDX-License-Identifier: GPL-2.0
/* Refuses to load over an ib_core that would misread our ids. */
#include <kcma/compat.h>
#include <kcma/ib_core.h>

#include "layout_probe.h"

struct cma_fake_device {
	struct ib_device device;
	struct rdma_restrack_root roots[RDMA_RESTRACK_MAX];
};

struct cma_layout_probe {
	struct cma_fake_device expected;
	struct cma_fake_device decoy;
	struct ib_device *slots[1024];
	struct rdma_restrack_entry res;
};

static void cma_fake_device_init(struct cma_fake_device *fake)
{
	unsigned int i;

	fake->device.res = fake->roots;
	for (i = 0; i < RDMA_RESTRACK_MAX; i++)
		xa_init_flags(&fake->roots[i].xa, XA_FLAGS_ALLOC);
}

/*
 * ib_core finds an entry's device at a fixed distance before it, and follows
 * whatever is there. Track an entry that has a decoy device at every distance
 * but @distance: a wrong layout then shows without a wild pointer being followed.
 */
int cma_check_layout(size_t distance)
{
	struct cma_layout_probe *probe = kvzalloc(sizeof(*probe), GFP_KERNEL);
	bool matches;

	if (!probe)
		return -ENOMEM;

	BUILD_BUG_ON(sizeof(struct cma_id) > sizeof(probe->slots));
	cma_fake_device_init(&probe->expected);
	cma_fake_device_init(&probe->decoy);
	memset_p((void **)probe->slots, &probe->decoy.device, ARRAY_SIZE(probe->slots));
	probe->slots[ARRAY_SIZE(probe->slots) - distance / sizeof(void *)] =
		&probe->expected.device;

	rdma_restrack_new(&probe->res, RDMA_RESTRACK_CM_ID);
	rdma_restrack_add(&probe->res);
	matches = !xa_empty(&probe->expected.roots[RDMA_RESTRACK_CM_ID].xa);
	rdma_restrack_del(&probe->res);
	kvfree(probe);

	if (matches)
		return 0;
	pr_err("kcma: cannot run on this kernel, whose ib_core expects another struct layout\n");
	return -ENOEXEC;
}
EXPORT_SYMBOL_IF_KUNIT(cma_check_layout);
