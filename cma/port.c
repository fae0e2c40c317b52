// SPDX-License-Identifier: GPL-2.0
/*
 * Port numbers: one table for each namespace and port space, shared by all
 * address families and devices. An id is filed under its number alone, so its
 * addresses and options may change while it holds the port.
 */
#include <kcma/sdp.h>
#include <net/ip.h>

#include "net.h"
#include "port.h"

/* Two lists, so that binding with reuseaddr need not visit those who did too. */
struct cma_port_holders {
	struct hlist_head exclusive;
	struct hlist_head reusing;
};

/* Ports are kept in blocks, so that most binds allocate nothing. */
#define CMA_PORT_BLOCK 32

/* Returns 0, or the errno with which binding @a fails while @b has the port. */
int cma_port_conflict(const struct cma_port_claim *a, const struct cma_port_claim *b)
{
	if (a->reuseaddr && b->reuseaddr)
		return 0;
	if (a->afonly && b->afonly && a->src->sa.sa_family != b->src->sa.sa_family)
		return 0;
	if (cma_addr_is_wildcard(a->src) || cma_addr_is_wildcard(b->src))
		return -EADDRNOTAVAIL;
	return cma_addr_equal(a->src, b->src) ? -EADDRINUSE : 0;
}
EXPORT_SYMBOL_IF_KUNIT(cma_port_conflict);

static bool cma_port_addrs_differ(const union cma_addr *a, const union cma_addr *b)
{
	return !cma_addr_is_wildcard(a) && !cma_addr_is_wildcard(b) && !cma_addr_equal(a, b);
}

/* An ephemeral port can serve two ids whose connections cannot be confused. */
bool cma_port_shareable(const struct cma_port_claim *a, const struct cma_port_claim *b)
{
	u16 a_port = cma_addr_port(a->dst), b_port = cma_addr_port(b->dst);

	return (a_port && b_port && a_port != b_port) || cma_port_addrs_differ(a->src, b->src) ||
	       cma_port_addrs_differ(a->dst, b->dst);
}
EXPORT_SYMBOL_IF_KUNIT(cma_port_shareable);

static int cma_port_share_conflict(const struct cma_port_claim *a, const struct cma_port_claim *b)
{
	return cma_port_shareable(a, b) ? 0 : -EADDRNOTAVAIL;
}

static struct cma_port_claim cma_port_claim(struct cma_id *id)
{
	return (struct cma_port_claim) {
		.src		= cma_src(id),
		.dst		= cma_dst(id),
		.reuseaddr	= READ_ONCE(id->reuseaddr),
		.afonly		= READ_ONCE(id->afonly.value),
	};
}

struct cma_port_test {
	struct cma_id *id;
	struct cma_port_claim claim;
	const struct cma_id *ignore;
	int (*conflict)(const struct cma_port_claim *a, const struct cma_port_claim *b);
};

static int cma_port_test_list(const struct cma_port_test *test, struct hlist_head *list)
{
	struct cma_port_claim claim;
	struct cma_id *holder;
	int err;

	hlist_for_each_entry(holder, list, port_link) {
		if (holder == test->id || holder == test->ignore)
			continue;
		spin_lock_irq(&holder->lock);
		claim = cma_port_claim(holder);
		err = test->conflict(&test->claim, &claim);
		spin_unlock_irq(&holder->lock);
		if (err)
			return err;
	}
	return 0;
}

static int cma_port_test(const struct cma_port_test *test, struct cma_port_holders *holders)
{
	int err = cma_port_test_list(test, &holders->exclusive);

	if (err || test->claim.reuseaddr)
		return err;
	return cma_port_test_list(test, &holders->reusing);
}

/* NULL if no port of its block is held. */
static struct cma_port_holders *cma_port_holders(struct cma_port_space *space, u16 port)
{
	struct cma_port_holders *block = xa_load(&space->blocks, port / CMA_PORT_BLOCK);

	lockdep_assert_held(&space->lock);
	return block ? &block[port % CMA_PORT_BLOCK] : NULL;
}

static struct cma_port_holders *cma_port_add_block(struct cma_port_space *space, u16 port)
{
	struct cma_port_holders *block = kcalloc(CMA_PORT_BLOCK, sizeof(*block), GFP_KERNEL);

	if (block && !xa_err(xa_store(&space->blocks, port / CMA_PORT_BLOCK, block, GFP_KERNEL)))
		return &block[port % CMA_PORT_BLOCK];
	kfree(block);
	return NULL;
}

/* Takes @port if @test passes, as it does for one that nobody holds. */
static int cma_port_take(struct cma_port_space *space, const struct cma_port_test *test, u16 port)
{
	struct cma_port_holders *holders;
	struct cma_id *id = test->id;
	int err;

	holders = cma_port_holders(space, port) ?: cma_port_add_block(space, port);
	err = holders ? cma_port_test(test, holders) : -ENOMEM;
	if (err)
		return err;

	hlist_add_head(&id->port_link,
		       READ_ONCE(id->reuseaddr) ? &holders->reusing : &holders->exclusive);
	__set_bit(port, space->held);
	id->port_space = space;
	id->port = port;

	spin_lock_irq(&id->lock);
	cma_addr_set_port(cma_src(id), port);
	spin_unlock_irq(&id->lock);
	return 0;
}

/*
 * The first port from @low to @high that nobody holds, or 0. The one that was
 * chosen last is passed over, since its connection may linger.
 */
static u16 cma_port_find_unheld(struct cma_port_space *space, u32 low, u32 high)
{
	u32 port = find_next_zero_bit(space->held, high + 1, low);

	if (port == space->last_chosen)
		port = find_next_zero_bit(space->held, high + 1, port + 1);
	return port <= high ? port : 0;
}

/*
 * A random port will nearly always do. Failing that, the bitmap gives an unheld
 * one at once; only a range that is quite full is searched for one to share.
 */
static int cma_port_take_ephemeral(struct cma_port_space *space, struct cma_id *id)
{
	struct cma_port_test test = {
		.id		= id,
		.claim		= { .src = cma_src(id), .dst = cma_dst(id) },
		.conflict	= cma_port_share_conflict,
	};
	u32 count, start, port, i;
	int low, high, err;

	inet_get_local_port_range(cma_id_net(id), &low, &high);
	count = high - low + 1;
	start = get_random_u32_below(count);

	for (i = 0; i < count; i++) {
		port = low + (start + i) % count;
		if (port != space->last_chosen) {
			err = cma_port_take(space, &test, port);
			if (err != -EADDRNOTAVAIL)
				return err;
		}
		if (i) {
			cond_resched();
			continue;
		}
		port = cma_port_find_unheld(space, port + 1, high) ?:
		       cma_port_find_unheld(space, low, port);
		if (port)
			return cma_port_take(space, &test, port);
	}
	return -EADDRNOTAVAIL;
}

/* An AF_IB address names its table by the prefix of its service ID. */
static int cma_port_ib_space(struct cma_id *id, enum rdma_ucm_port_space *ps)
{
	static const enum rdma_ucm_port_space spaces[] = { RDMA_PS_IB, RDMA_PS_TCP, RDMA_PS_UDP };
	union cma_addr src = *cma_src(id);
	u64 mask = be64_to_cpu(src.ib.sib_sid_mask) & RDMA_IB_IP_PS_MASK;
	u64 prefix;
	int i;

	for (i = 0; i < ARRAY_SIZE(spaces); i++) {
		prefix = (u64)spaces[i] << 16;
		if ((*ps != RDMA_PS_IB && *ps != spaces[i]) ||
		    ((be64_to_cpu(src.ib.sib_sid) ^ prefix) & mask))
			continue;

		src.ib.sib_sid = cpu_to_be64(prefix | cma_addr_port(&src));
		src.ib.sib_sid_mask = cpu_to_be64(U64_MAX);
		cma_id_set_addrs(id, &src, NULL);
		*ps = spaces[i];
		return 0;
	}
	return -EPROTONOSUPPORT;
}

static struct cma_port_space *cma_port_find_space(struct cma_id *id)
{
	struct cma_port_space *spaces = cma_net(cma_id_net(id))->spaces;
	enum rdma_ucm_port_space ps = id->pub.ps;

	if (cma_addr_is_ib(cma_src(id)) && cma_port_ib_space(id, &ps))
		return NULL;

	switch ((u32)ps) {
	case RDMA_PS_TCP:
		return &spaces[CMA_SPACE_TCP];
	case RDMA_PS_UDP:
		return &spaces[CMA_SPACE_UDP];
	case RDMA_PS_IPOIB:
		return &spaces[CMA_SPACE_IPOIB];
	case RDMA_PS_IB:
		return &spaces[CMA_SPACE_IB];
	case RDMA_PS_SDP:
		return &spaces[CMA_SPACE_SDP];
	}
	return NULL;
}

/*
 * Gives the id the port of its source address, or an ephemeral one for 0.
 * @predecessor, which may be NULL, is about to let go and does not conflict.
 */
int cma_port_acquire(struct cma_id *id, const struct cma_id *predecessor)
{
	struct cma_port_space *space = cma_port_find_space(id);
	struct cma_port_test test = {
		.id		= id,
		.claim		= cma_port_claim(id),
		.ignore		= predecessor,
		.conflict	= cma_port_conflict,
	};
	u16 port = cma_addr_port(cma_src(id));
	int err;

	lockdep_assert_held(&id->op_mutex);
	if (!space)
		return cma_blame(id, KCMA_REASON_NOT_SUPPORTED, -EPROTONOSUPPORT);
	if (port && port < PROT_SOCK && !capable(CAP_NET_BIND_SERVICE))
		return cma_blame(id, KCMA_REASON_PORT_PRIVILEGED, -EACCES);

	mutex_lock(&space->lock);
	if (!space->held)
		space->held = bitmap_zalloc(U16_MAX + 1, GFP_KERNEL);
	if (!space->held) {
		err = -ENOMEM;
	} else if (port) {
		err = cma_port_take(space, &test, port);
	} else {
		err = cma_port_take_ephemeral(space, id);
		if (!err)
			space->last_chosen = id->port;
	}
	mutex_unlock(&space->lock);

	if (err)
		cma_blame(id, port ? KCMA_REASON_PORT_HELD : KCMA_REASON_PORTS_EXHAUSTED, err);
	return err;
}

/* A listener cannot share its address, so it must do without reuseaddr. */
int cma_port_make_exclusive(struct cma_id *id, const struct cma_id *predecessor)
{
	struct cma_port_space *space = id->port_space;
	struct cma_port_holders *holders;
	struct cma_port_test test = {
		.id		= id,
		.claim		= cma_port_claim(id),
		.ignore		= predecessor,
		.conflict	= cma_port_conflict,
	};
	int err;

	lockdep_assert_held(&id->op_mutex);
	if (!test.claim.reuseaddr)
		return 0;
	test.claim.reuseaddr = false;

	mutex_lock(&space->lock);
	holders = cma_port_holders(space, id->port);
	err = cma_port_test(&test, holders);
	if (!err) {
		spin_lock_irq(&id->lock);
		WRITE_ONCE(id->reuseaddr, false);
		spin_unlock_irq(&id->lock);
		hlist_del(&id->port_link);
		hlist_add_head(&id->port_link, &holders->exclusive);
	}
	mutex_unlock(&space->lock);
	return err ? cma_blame(id, KCMA_REASON_PORT_HELD, err) : 0;
}

void cma_port_release(struct cma_id *id)
{
	u32 first = round_down(id->port, CMA_PORT_BLOCK);
	struct cma_port_space *space = id->port_space;
	struct cma_port_holders *holders;

	lockdep_assert_held(&id->op_mutex);
	if (!space)
		return;

	mutex_lock(&space->lock);
	hlist_del(&id->port_link);
	holders = cma_port_holders(space, id->port);
	if (hlist_empty(&holders->exclusive) && hlist_empty(&holders->reusing))
		__clear_bit(id->port, space->held);
	if (find_next_bit(space->held, first + CMA_PORT_BLOCK, first) == first + CMA_PORT_BLOCK)
		kfree(xa_erase(&space->blocks, id->port / CMA_PORT_BLOCK));
	mutex_unlock(&space->lock);
	id->port_space = NULL;
}
