/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KCMA_LAYOUT_H
#define _KCMA_LAYOUT_H

#include <rdma/rdma_cm.h>

/*
 * ib_core is compiled against the stock connection manager's private struct:
 * from @res it reaches @id, @state and @qp_num at fixed offsets. The offsets
 * move with lock debugging, so they are derived from members of the same types.
 * Nothing but those offsets is taken from this struct.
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
