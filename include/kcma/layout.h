/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KCMA_LAYOUT_H
#define _KCMA_LAYOUT_H

#include <kcma/compat.h>
#include <rdma/rdma_cm.h>

/*
 * This restates the shape of the kernel's private struct rdma_id_private, since
 * ib_core is compiled against it: from @res it reaches @id, @state and @qp_num at
 * fixed offsets. Those move with lock debugging and PREEMPT_RT, so they are
 * derived from members of the same types, and nothing else is taken from here.
 * The build checks them against ib_core's BTF.
 */
struct cma_stock_layout {
	struct rdma_cm_id id;
	struct {
		void *a;
		struct hlist_node b;
		struct list_head c[3];
		void *d;
		struct list_head e;
	} opaque0;
	int opaque1;
	u32 state;
#if KCMA_HAVE_RESTRICT_NODE_TYPE
	u8 opaque_node_type;
#endif
	spinlock_t opaque2;		/* only its size matters */
	struct mutex opaque3;		/* likewise */
	struct completion opaque4;
	refcount_t opaque5;
	struct mutex opaque6;		/* likewise */
	struct {
		int a[2];
		void *b;
		int c;
		void *d;
		u32 e[2];
	} opaque7;
	u32 qp_num;
	u32 opaque8;
	u8 opaque9[8];
	u32 opaque10;
	struct rdma_restrack_entry res;
};

#define CMA_STOCK_OFFSET(member) offsetof(struct cma_stock_layout, member)

#endif /* _KCMA_LAYOUT_H */
