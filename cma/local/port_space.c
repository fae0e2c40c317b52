// SPDX-License-Identifier: GPL-2.0
/*
 * Port numbers: one table for each namespace and port space, shared by all
 * address families and devices. An id is listed under its number alone, so its
 * addresses and options may change while it holds the port.
 */
#include <kcma/sdp.h>
#include <net/ip.h>
#include <net/netns/generic.h>

#include "core/failure.h"
#include "local/port_space.h"

enum cma_space_index {
	CMA_SPACE_TCP,
	CMA_SPACE_UDP,
	CMA_SPACE_IPOIB,
	CMA_SPACE_IB,
	CMA_SPACE_SDP,
	CMA_SPACE_COUNT
};

#define CMA_PORT_BLOCKS	BITS_TO_LONGS(U16_MAX + 1)
#define CMA_PORT_LOCKS	32

/* Ports are kept in blocks, one for each word of @held, that exist while that is not 0. */
struct cma_port_space {
	struct mutex locks[CMA_PORT_LOCKS];		/* each for some blocks, and their words */
	struct hlist_head *blocks[CMA_PORT_BLOCKS];	/* a list of holders for each port */
	unsigned long held[CMA_PORT_BLOCKS];
	struct hlist_head *spare_block;			/* by xchg() */
	u16 last_chosen;
};

struct cma_port_net {
	struct cma_port_space *spaces[CMA_SPACE_COUNT];	/* each made by its first bind */
};

static unsigned int cma_port_net_id __read_mostly;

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
	struct cma_facts *facts;	/* gets the holder that conflicts; may be NULL */
	int (*conflict)(const struct cma_port_claim *a, const struct cma_port_claim *b);
};

/* The test for a port that the consumer has named. */
static struct cma_port_test cma_port_named_test(struct cma_id *id, const struct cma_id *predecessor,
						struct cma_facts *facts)
{
	return (struct cma_port_test) {
		.id		= id,
		.claim		= cma_port_claim(id),
		.ignore		= predecessor,
		.facts		= facts,
		.conflict	= cma_port_conflict,
	};
}

static int cma_port_test(const struct cma_port_test *test, struct hlist_head *holders)
{
	struct cma_port_claim claim;
	struct cma_id *holder;
	int err;

	hlist_for_each_entry(holder, holders, port_link) {
		if (holder->listed_as_reusing && test->claim.reuseaddr)
			break;
		if (holder == test->id || holder == test->ignore)
			continue;
		spin_lock_irq(&holder->lock);
		claim = cma_port_claim(holder);
		err = test->conflict(&test->claim, &claim);
		spin_unlock_irq(&holder->lock);
		if (err && test->facts)
			cma_facts_name_holder(test->facts, holder);
		if (err)
			return err;
	}
	return 0;
}

/* Holders with reuseaddr come last, so that the next such bind need not visit them. */
static void cma_port_insert(struct cma_id *id, struct hlist_head *holders)
{
	struct cma_id *holder, *last_exclusive = NULL;

	id->listed_as_reusing = READ_ONCE(id->reuseaddr);
	hlist_for_each_entry(holder, holders, port_link) {
		if (!id->listed_as_reusing || holder->listed_as_reusing)
			break;
		last_exclusive = holder;
	}
	if (last_exclusive)
		hlist_add_behind(&id->port_link, &last_exclusive->port_link);
	else
		hlist_add_head(&id->port_link, holders);
}

static struct mutex *cma_port_lock(struct cma_port_space *space, u16 port)
{
	return &space->locks[BIT_WORD(port) % CMA_PORT_LOCKS];
}

/* Adds the port's block if need be, and returns NULL if it cannot. */
static struct hlist_head *cma_port_holders(struct cma_port_space *space, u16 port)
{
	struct hlist_head **block = &space->blocks[BIT_WORD(port)];

	lockdep_assert_held(cma_port_lock(space, port));
	/* Random ports seldom share a block, so short connections would each need a new one. */
	if (!*block)
		*block = xchg(&space->spare_block, NULL) ?:
			 kcalloc(BITS_PER_LONG, sizeof(**block), GFP_KERNEL);
	return *block ? *block + port % BITS_PER_LONG : NULL;
}

/* Takes @port if @test passes, as it does for one that nobody holds. */
static int cma_port_take(struct cma_port_space *space, const struct cma_port_test *test, u16 port)
{
	struct hlist_head *holders;
	struct cma_id *id = test->id;
	int err;

	mutex_lock(cma_port_lock(space, port));
	holders = cma_port_holders(space, port);
	err = holders ? cma_port_test(test, holders) : -ENOMEM;
	if (!err) {
		cma_port_insert(id, holders);
		set_bit(port, space->held);
		id->port_space = space;
		id->held_port = port;

		spin_lock_irq(&id->lock);
		cma_addr_set_port(cma_src(id), port);
		spin_unlock_irq(&id->lock);
	}
	mutex_unlock(cma_port_lock(space, port));
	return err;
}

static int cma_port_take_named(struct cma_port_space *space, struct cma_id *id,
			       const struct cma_id *predecessor, u16 port)
{
	struct cma_facts facts = {};
	struct cma_port_test test = cma_port_named_test(id, predecessor, &facts);
	int err = cma_port_take(space, &test, port);

	return err ? cma_blame_with(id, KCMA_REASON_PORT_HELD, err, &facts) : 0;
}

/* The first port from @low to @high, other than @avoid, that nobody seems to hold, or 0. */
static u16 cma_port_find_unheld(struct cma_port_space *space, u32 low, u32 high, u16 avoid)
{
	u32 port = find_next_zero_bit(space->held, high + 1, low);

	if (port == avoid)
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
	/* The peer may still remember the connection that had the last port. */
	u16 avoid = READ_ONCE(space->last_chosen);
	int low, high, err = -EADDRNOTAVAIL;
	u32 count, start, port, i;

	inet_get_local_port_range(cma_id_net(id), &low, &high);
	count = high - low + 1;
	start = get_random_u32_below(count);

	for (i = 0; i < count && err == -EADDRNOTAVAIL; i++) {
		port = low + (start + i) % count;
		if (port != avoid)
			err = cma_port_take(space, &test, port);
		if (i) {
			cond_resched();
		} else if (err == -EADDRNOTAVAIL) {
			port = cma_port_find_unheld(space, port + 1, high, avoid) ?:
			       cma_port_find_unheld(space, low, port, avoid);
			if (port)
				err = cma_port_take(space, &test, port);
		}
	}
	if (!err)
		WRITE_ONCE(space->last_chosen, id->held_port);
	return err;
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

static struct cma_port_space **cma_port_find_space(struct cma_id *id)
{
	struct cma_port_net *tables = net_generic(cma_id_net(id), cma_port_net_id);
	struct cma_port_space **spaces = tables->spaces;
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

static struct cma_port_space *cma_port_open_space(struct cma_port_space **slot)
{
	struct cma_port_space *space = READ_ONCE(*slot), *rival;
	unsigned int i;

	if (space)
		return space;

	space = kvzalloc(sizeof(*space), GFP_KERNEL_ACCOUNT);
	if (!space)
		return NULL;
	for (i = 0; i < CMA_PORT_LOCKS; i++)
		mutex_init(&space->locks[i]);

	rival = cmpxchg(slot, NULL, space);
	if (rival)
		kvfree(space);
	return rival ?: space;
}

/*
 * Gives the id the port of its source address, or an ephemeral one for 0.
 * @predecessor, which may be NULL, is about to let go and does not conflict.
 */
int cma_port_acquire(struct cma_id *id, const struct cma_id *predecessor)
{
	struct cma_port_space **slot = cma_port_find_space(id), *space;
	u16 port = cma_addr_port(cma_src(id));
	int err;

	lockdep_assert_held(&id->op_mutex);
	if (!slot)
		return cma_blame(id, KCMA_REASON_NOT_SUPPORTED, -EPROTONOSUPPORT);
	if (port && port < PROT_SOCK && !capable(CAP_NET_BIND_SERVICE))
		return cma_blame(id, KCMA_REASON_PORT_PRIVILEGED, -EACCES);

	space = cma_port_open_space(slot);
	if (!space)
		return -ENOMEM;

	if (port)
		return cma_port_take_named(space, id, predecessor, port);
	err = cma_port_take_ephemeral(space, id);
	return err ? cma_blame(id, KCMA_REASON_PORTS_EXHAUSTED, err) : 0;
}

/* A listener cannot share its address, so it must do without reuseaddr. */
int cma_port_make_exclusive(struct cma_id *id, const struct cma_id *predecessor)
{
	struct cma_port_space *space = id->port_space;
	struct cma_facts facts = {};
	struct hlist_head *holders;
	struct cma_port_test test = cma_port_named_test(id, predecessor, &facts);
	int err;

	lockdep_assert_held(&id->op_mutex);
	if (!test.claim.reuseaddr)
		return 0;
	test.claim.reuseaddr = false;

	mutex_lock(cma_port_lock(space, id->held_port));
	holders = cma_port_holders(space, id->held_port);
	err = cma_port_test(&test, holders);
	if (!err) {
		spin_lock_irq(&id->lock);
		WRITE_ONCE(id->reuseaddr, false);
		spin_unlock_irq(&id->lock);
		hlist_del(&id->port_link);
		cma_port_insert(id, holders);
	}
	mutex_unlock(cma_port_lock(space, id->held_port));
	return err ? cma_blame_with(id, KCMA_REASON_PORT_HELD, err, &facts) : 0;
}

void cma_port_release(struct cma_id *id)
{
	struct cma_port_space *space = id->port_space;
	unsigned int block = BIT_WORD(id->held_port);

	lockdep_assert_held(&id->op_mutex);
	if (!space)
		return;

	mutex_lock(cma_port_lock(space, id->held_port));
	hlist_del(&id->port_link);
	if (hlist_empty(cma_port_holders(space, id->held_port)))
		clear_bit(id->held_port, space->held);
	if (!space->held[block]) {
		kfree(xchg(&space->spare_block, space->blocks[block]));
		space->blocks[block] = NULL;
	}
	mutex_unlock(cma_port_lock(space, id->held_port));
	id->port_space = NULL;
}

static void __net_exit cma_port_net_destroy(struct net *net)
{
	struct cma_port_net *tables = net_generic(net, cma_port_net_id);
	unsigned int i;

	for (i = 0; i < CMA_SPACE_COUNT; i++) {
		struct cma_port_space *space = tables->spaces[i];

		if (!space)
			continue;
		WARN_ON(!bitmap_empty(space->held, U16_MAX + 1));
		kfree(space->spare_block);
		kvfree(space);
	}
}

static struct pernet_operations cma_port_net_ops = {
	.exit	= cma_port_net_destroy,
	.id	= &cma_port_net_id,
	.size	= sizeof(struct cma_port_net),
};

int __init cma_port_init(void)
{
	return register_pernet_subsys(&cma_port_net_ops);
}

void cma_port_exit(void)
{
	unregister_pernet_subsys(&cma_port_net_ops);
}
