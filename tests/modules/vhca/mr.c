// SPDX-License-Identifier: GPL-2.0
/* Memory regions of user space. Each is mapped whole, so that a message is a plain copy. */
#include <linux/mm.h>
#include <linux/vmalloc.h>

#include "vhca.h"

#define REMOTE_ACCESS	(IB_ACCESS_REMOTE_READ | IB_ACCESS_REMOTE_WRITE)

struct vhca_mr {
	struct ib_mr ib;
	struct ib_pd *pd;	/* ib_uverbs fills in @ib only after the key is in use */
	u64 iova, length;
	int access;
	void *mapping, *start;
	int pinned;
	struct page *pages[];
};

static DEFINE_XARRAY_FLAGS(regions, XA_FLAGS_ALLOC1 | XA_FLAGS_LOCK_IRQ);

/* Returns NULL if @qp may not have this access. The pointer is good while vhca_lock is held. */
void *vhca_memory(const struct vhca_qp *qp, const struct ib_sge *sge, int access)
{
	const struct vhca_mr *mr;

	lockdep_assert_held(&vhca_lock);
	if (!sge->length)
		return ZERO_SIZE_PTR;
	/* The device has no DMA engine, so ib_core puts kernel pointers into its SGEs. */
	if (!qp->from_user && !(access & REMOTE_ACCESS))
		return (void *)(uintptr_t)sge->addr;
	mr = xa_load(&regions, sge->lkey);
	if (!mr || mr->pd != qp->ib.pd || (access & ~mr->access) || sge->length > mr->length ||
	    sge->addr - mr->iova > mr->length - sge->length)
		return NULL;
	return mr->start + (sge->addr - mr->iova);
}

static void free_region(struct vhca_mr *mr)
{
	vunmap(mr->mapping);
	unpin_user_pages_dirty_lock(mr->pages, mr->pinned, ib_access_writable(mr->access));
	kvfree(mr);
}

static int map_region(struct vhca_mr *mr, u64 start, int page_count)
{
	unsigned int flags = FOLL_LONGTERM | (ib_access_writable(mr->access) ? FOLL_WRITE : 0);

	mr->pinned = max(pin_user_pages_fast(start & PAGE_MASK, page_count, flags, mr->pages), 0);
	if (mr->pinned < page_count)
		return -EFAULT;
	mr->mapping = vmap(mr->pages, page_count, VM_MAP, PAGE_KERNEL);
	if (!mr->mapping)
		return -ENOMEM;
	mr->start = mr->mapping + offset_in_page(start);
	return 0;
}

static struct ib_mr *reg_user_mr(struct ib_pd *pd, u64 start, u64 length, u64 iova, int access,
				 KCMA_REG_MR_ARGS *udata)
{
	int page_count = PFN_UP(offset_in_page(start) + length), err;
	struct vhca_mr *mr;

	if (!length || length > VHCA_MESSAGE_MAX)
		return ERR_PTR(-EINVAL);
	mr = kvzalloc(struct_size(mr, pages, page_count), GFP_KERNEL);
	if (!mr)
		return ERR_PTR(-ENOMEM);
	mr->pd = pd;
	mr->iova = iova;
	mr->length = length;
	mr->access = access;
	err = map_region(mr, start, page_count) ?:
	      xa_alloc_irq(&regions, &mr->ib.lkey, mr, xa_limit_31b, GFP_KERNEL);
	if (err) {
		free_region(mr);
		return ERR_PTR(err);
	}
	mr->ib.rkey = mr->ib.lkey;
	return &mr->ib;
}

static int dereg_mr(struct ib_mr *ib, struct ib_udata *udata)
{
	spin_lock_irq(&vhca_lock);
	xa_erase(&regions, ib->lkey);
	spin_unlock_irq(&vhca_lock);
	free_region(container_of(ib, struct vhca_mr, ib));
	return 0;
}

/* ib_core hides a device without this from kernel clients. */
static struct ib_mr *get_dma_mr(struct ib_pd *pd, int access)
{
	return ERR_PTR(-EOPNOTSUPP);
}

const struct ib_device_ops vhca_mr_ops = {
	.reg_user_mr = reg_user_mr,
	.dereg_mr = dereg_mr,
	.get_dma_mr = get_dma_mr,
};
