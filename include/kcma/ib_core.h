/* SPDX-License-Identifier: GPL-2.0 */
/*
 * This restates the kernel's private declarations: what ib_core exports or
 * shares, but declares only in headers that are not installed. The build checks
 * them against ib_core's BTF; a new struct must be named in scripts/probes/run.
 */
#ifndef _KCMA_IB_CORE_H
#define _KCMA_IB_CORE_H

#include <rdma/ib_addr.h>
#include <rdma/ib_verbs.h>

void rdma_restrack_new(struct rdma_restrack_entry *res, enum rdma_restrack_type type);
void rdma_restrack_set_name(struct rdma_restrack_entry *res, const char *caller);
void rdma_restrack_parent_name(struct rdma_restrack_entry *dst,
			       const struct rdma_restrack_entry *parent);
void rdma_restrack_add(struct rdma_restrack_entry *res);
void rdma_restrack_del(struct rdma_restrack_entry *res);

void rdma_copy_src_l2_addr(struct rdma_dev_addr *dev_addr, const struct net_device *dev);

unsigned long roce_gid_type_mask_support(struct ib_device *ib_dev, u32 port);
const char *ib_cache_gid_type_str(enum ib_gid_type gid_type);
int ib_cache_gid_parse_type_str(const char *buf);

struct rdma_restrack_root {
	struct xarray xa;
	u32 next_id;
};

struct ib_client_nl_info {
	struct sk_buff *nl_msg;
	struct device *cdev;
	u32 port;
	u64 abi;
};

#endif /* _KCMA_IB_CORE_H */
