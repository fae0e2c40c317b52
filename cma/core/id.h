/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _CMA_ID_H
#define _CMA_ID_H

#include <kcma/layout.h>
#include <linux/refcount.h>
#include <linux/timer.h>

#include "lib/sockaddr.h"
#include "lib/state.h"

struct cma_dev_port;
struct cma_id;
struct cma_listener;
struct cma_noted_facts;
struct cma_notice;
struct cma_port_space;
struct cma_report;
struct cma_watch;

/* A place in a namespace's list of ids. */
struct cma_roster_entry {
	union {
		struct list_head link;
		struct rcu_head rcu;	/* frees the id, long after it has left the list */
	};
	u64 number:63;
	u64 is_cursor:1;	/* a reader's place, and no id */
};

/* An id's subscription to a netdev or a neighbour: see watch.c. */
struct cma_watcher {
	struct list_head link;
	struct cma_watch *watch;
};

struct cma_why {
	int error;
	enum kcma_reason reason:8;
	enum kcma_step step:8;
	bool overcome;		/* see cma_failure_forget() */
};

/* A report that waits for delivery: CMA_PENDING_OUTCOME or CMA_PENDING_DEFERRED. */
struct cma_outcome {
	int status;
	enum cma_input input:8;
	enum kcma_reason reason:8;
};

/*
 * An operation that waits for the network. Whoever has news raises
 * CMA_PENDING_QUERY; both methods run under the id's op_mutex.
 */
struct cma_query {
	/* Fills in @report if the wait is over. */
	void (*poll)(struct cma_id *id, bool expired, struct cma_report *report);
	/* Called once, over or not. Nothing may touch the id afterwards. */
	void (*release)(struct cma_id *id);
};

/* Work for an id's worker, in the order in which it is done. */
enum cma_pending {
	CMA_PENDING_OUTCOME	= BIT(0),
	CMA_PENDING_QUERY	= BIT(1),
	CMA_PENDING_DEADLINE	= BIT(2),
	CMA_PENDING_DEFERRED	= BIT(3),
	CMA_PENDING_NOTICE	= BIT(4),
	CMA_PENDING_ADDR_CHANGE	= BIT(5),
	CMA_PENDING_NEIGHBOUR	= BIT(6),
};

struct cma_services {
	unsigned int count;
	struct kcma_service_rec recs[];
};

/* An option that falls back to a default until it is set. */
struct cma_u8_option {
	u8 value;
	bool set;
};

/*
 * The private side of an rdma_cm_id. Documentation/lifetimes.md has the lock
 * order. Unless noted, a field is written under @op_mutex.
 *
 * ib_core reads @pub, @shown_state, @qp_num and @res at stock's offsets, so the
 * struct is four overlaid runs, each starting at one of them and ending before
 * the next.
 */
struct cma_id {
	union {
		struct {
			struct rdma_cm_id pub;
			struct cma_dev_port *dev_port;	/* also under @lock */
			void *lower;			/* ib_cm_id or iw_cm_id; also @lock */
			struct list_head dev_link;	/* under the device's lock */
			struct hlist_node port_link;	/* under the port's lock */
			struct cma_watcher netdev_watcher;
			struct cma_listener *listener;
			struct cma_query *query;
			enum cma_state state;		/* also under @lock */
		};
		struct {
			u8 before_shown_state[CMA_STOCK_OFFSET(state)];
			enum cma_shown_state shown_state;
			/* For atomic callers; also covers both addresses in @pub. */
			spinlock_t lock;
			refcount_t refs;		/* pin the memory, nothing else */
			/* Held while the consumer's handler runs. */
			struct mutex handler_mutex;
			/* Held while the id changes; never across the handler. */
			struct mutex op_mutex;
			struct timer_list deadline;
			struct cma_watcher neigh_watcher;
			struct cma_port_space *port_space;
			const atomic_t *unread_requests;	/* for /proc */
		};
		struct {
			u8 before_qp_num[CMA_STOCK_OFFSET(qp_num)];
			u32 qp_num;
			u32 psn;
			u32 qkey;
			struct rdma_ucm_ece ece;
			u32 pending;			/* enum cma_pending, under @lock */
		};
		struct {
			u8 before_res[CMA_STOCK_OFFSET(res)];
			struct rdma_restrack_entry res;
		};
	};

	struct cma_roster_entry roster;		/* under the namespace's roster_lock */
	struct work_struct reaper;
	struct hlist_head groups;
	struct list_head notices;		/* under @lock */
	const struct cma_notice *notice_in_hand;	/* its handler is running */
	struct socket *tcp_reservation;
	struct cma_services *services;
	unsigned long created;
	unsigned long state_changed;
	struct cma_outcome outcome;
	struct cma_why why;			/* under @lock */
	kuid_t uid;
	u32 backlog;
	u32 connect_timeout_ms;
	u16 held_port;				/* in @port_space */
	enum kcma_reason blame:8;		/* see cma_blame() */
	enum ib_gid_type gid_type:8;

	struct cma_u8_option tos;
	struct cma_u8_option ack_timeout;
	struct cma_u8_option min_rnr_timer;
	struct cma_u8_option connect_retries;
	struct cma_u8_option afonly;		/* under @lock alone */
	u8 only_node_type;			/* under @lock alone; 0 for any */
	bool reuseaddr;				/* under @lock alone */
	bool listed_as_reusing;			/* @reuseaddr, when @port_link was set */
	bool published;				/* in the roster, with a number */
	bool hidden;				/* a wildcard's endpoint */
	bool handler_only_queues;		/* see kcma_set_queued() */
	bool takes_requests;			/* from just before it listens */
	bool listener_closing;			/* see cma_orphan_prevent() */
	bool server_stopped;			/* see cma_orphan_evict() */
	bool message_kept;			/* @query is a struct cma_kept_message */
	bool counted_in_gate;
	bool reply_acked;			/* the peer's kernel has our REP */
	bool destroying_qp;			/* see cma_id_qp() */
	bool connect_timeout_set;
	bool has_psn;				/* @psn has been drawn */
	bool srq;				/* the QP has a shared receive queue */
	bool deadline_armed;
	bool had_lower;				/* so the id is freed by RCU */
	bool abandoned;				/* we gave up on @lower */
	bool teardown_deferred;			/* to @reaper */
	bool in_addr_change;			/* under @handler_mutex */

	/* For records: see timeline.c and failure.c. */
	bool hanging_up;
	u8 ending;				/* enum cma_ending, if @hanging_up */
	u8 role;				/* enum cma_role */
	u8 timed_step;				/* enum kcma_step */
	u32 step_began;				/* jiffies */
	u32 connect_began_us;
	u32 peer_qp_num;
	struct cma_why misstep;			/* a wrong_state since @why; under @lock */
	struct cma_noted_facts *noted;		/* under @lock */
};

static_assert(offsetofend(struct cma_id, state) <= CMA_STOCK_OFFSET(state));
static_assert(offsetofend(struct cma_id, unread_requests) <= CMA_STOCK_OFFSET(qp_num));
static_assert(offsetofend(struct cma_id, pending) <= CMA_STOCK_OFFSET(res));
static_assert(offsetof(struct cma_id, shown_state) == CMA_STOCK_OFFSET(state));
static_assert(offsetof(struct cma_id, qp_num) == CMA_STOCK_OFFSET(qp_num));
static_assert(offsetof(struct cma_id, res) == CMA_STOCK_OFFSET(res));

static inline struct cma_id *to_cma_id(struct rdma_cm_id *cm_id)
{
	return container_of(cm_id, struct cma_id, pub);
}

static inline union cma_addr *cma_src(struct cma_id *id)
{
	return (union cma_addr *)&id->pub.route.addr.src_addr;
}

static inline union cma_addr *cma_dst(struct cma_id *id)
{
	return (union cma_addr *)&id->pub.route.addr.dst_addr;
}

static inline struct rdma_dev_addr *cma_dev_addr(struct cma_id *id)
{
	return &id->pub.route.addr.dev_addr;
}

static inline struct net *cma_id_net(const struct cma_id *id)
{
	return id->pub.route.addr.dev_addr.net;
}

static inline bool cma_id_is_datagram(const struct cma_id *id)
{
	return id->pub.qp_type == IB_QPT_UD;
}

static inline struct cma_id *cma_id_get(struct cma_id *id)
{
	refcount_inc(&id->refs);
	return id;
}

/* Lockdep's subclasses of the handler_mutex. Consumers nest their locks differently with each. */
enum cma_handler_class {
	CMA_HANDLER_PLAIN,
	CMA_HANDLER_LISTENER,
	CMA_HANDLER_NEW_CHILD,
};

static inline void cma_id_lock_handler(struct cma_id *id)
{
	mutex_lock_nested(&id->handler_mutex, READ_ONCE(id->state) == CMA_ST_LISTEN ?
					      CMA_HANDLER_LISTENER : CMA_HANDLER_PLAIN);
}

/* Queued work owns a reference, so nobody has to cancel it or wait for it. */
static inline void cma_id_queue_work(struct cma_id *id, struct workqueue_struct *wq,
				     struct work_struct *work)
{
	cma_id_get(id);
	if (!queue_work(wq, work))
		refcount_dec(&id->refs);
}

/* The QP that we may move. The consumer's QP events still see one that is being destroyed. */
static inline struct ib_qp *cma_id_qp(struct cma_id *id)
{
	lockdep_assert_held(&id->op_mutex);
	return id->destroying_qp ? NULL : id->pub.qp;
}

static inline bool cma_id_allows(struct cma_id *id, enum cma_input input)
{
	lockdep_assert_held(&id->op_mutex);
	return cma_state_next(id->state, input) != CMA_ST_REFUSED;
}

struct cma_id *cma_id_alloc(struct net *net, enum rdma_ucm_port_space ps, enum ib_qp_type qp_type,
			    gfp_t gfp);
void cma_id_put(struct cma_id *id);
void cma_id_publish(struct cma_id *id, const struct cma_id *parent);
void cma_id_unpublish(struct cma_id *id);

bool cma_id_apply(struct cma_id *id, enum cma_input input);
void cma_id_set_addrs(struct cma_id *id, const union cma_addr *src, const union cma_addr *dst);
void cma_id_set_lower(struct cma_id *id, void *lower);
int cma_id_set_paths(struct cma_id *id, const struct sa_path_rec *primary,
		     const struct sa_path_rec *alternate);
void cma_id_set_deadline(struct cma_id *id, unsigned long timeout_ms);
u32 cma_id_connect_timeout_ms(const struct cma_id *id);
u8 cma_id_connect_retries(const struct cma_id *id);

int cma_id_init(void);
void cma_id_exit(void);

#endif /* _CMA_ID_H */
