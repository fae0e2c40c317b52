/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A harness for tests of the kernel API; Debian's kernels have no KUnit.
 *
 * A file in cases/ lists its cases and ends in CMTEST_GROUP(). Once it is
 * loaded, reading /sys/kernel/debug/cmtest/GROUP runs them and yields "ok NAME"
 * or "not ok NAME" for each. The parameters of cmtest.ko may change between runs:
 *
 *	server	address that listeners bind and clients resolve
 *	client	source address of clients; empty leaves the choice to routing
 *	only	run just the cases whose name contains this
 *	stock	the stock modules are loaded: leave out the cases marked OURS
 *	wait	seconds before a wait fails
 *
 * A failed expectation ends the case. In a hook or a job it fails the case and
 * carries on. The harness then destroys the case's endpoints and checks that no
 * id is left on any device.
 */
#ifndef CMTEST_H
#define CMTEST_H

#include <linux/delay.h>
#include <linux/module.h>
#include <rdma/ib.h>
#include <rdma/ib_cm.h>
#include <rdma/rdma_cm.h>

/* Cases */

enum {
	ON_IB = BIT(0),
	ON_ROCE = BIT(1),
	ON_IWARP = BIT(2),
	ON_IB_CM = ON_IB | ON_ROCE,
	ON_ALL = ON_IB_CM | ON_IWARP,
	ON_SOFT = ON_ROCE | ON_IWARP,	/* for cases that need topology.sh */
	OURS = BIT(3),		/* a deliberate difference from stock */
	ON_GID_WITH_NETDEV = BIT(4),	/* iWARP, if ib_core records the GID's netdev */
};

struct cmtest_case {
	const char *name;
	void (*run)(void);
	unsigned int flags;
};

struct cmtest_group {
	const char *name;
	const struct cmtest_case *cases;
	size_t count;
	struct module *owner;
	struct dentry *file;
};

int cmtest_register(struct cmtest_group *group);
void cmtest_unregister(struct cmtest_group *group);

#define CASE(fn, on) { .name = #fn, .run = fn, .flags = (on) }

#define CMTEST_GROUP(group_name, table)						\
	static struct cmtest_group this_group = {				\
		group_name, table, ARRAY_SIZE(table), THIS_MODULE		\
	};									\
	module_driver(this_group, cmtest_register, cmtest_unregister)

/* Whether the server address is on one of these transports. */
bool cmtest_on(unsigned int transports);
bool cmtest_stock(void);

/* The status of a consumer's reject; the iWARP one is siw's choice. */
#define REFUSED (cmtest_on(ON_IWARP) ? -ECONNRESET : IB_CM_REJ_CONSUMER_DEFINED)

/* Expectations */

struct place {
	const char *file;
	int line;
};

#define HERE ((struct place){ __FILE__, __LINE__ })

__printf(2, 3) void cmtest_fail(struct place at, const char *fmt, ...);
__printf(1, 2) void cmtest_note(const char *fmt, ...);
void cmtest_expect_eq(struct place at, const char *what, long long got, long long want);
unsigned long cmtest_patience(void);

#define EXPECT(cond) cmtest_expect_eq(HERE, #cond, !!(cond), 1)
#define EXPECT_EQ(got, want) cmtest_expect_eq(HERE, #got, got, want)
#define OK(call) cmtest_expect_eq(HERE, #call, call, 0)

#define AWAIT(cond)								\
	do {									\
		unsigned long deadline = jiffies + cmtest_patience();		\
										\
		while (!(cond)) {						\
			if (time_after(jiffies, deadline)) {			\
				cmtest_fail(HERE, "never true: %s", #cond);	\
				break;						\
			}							\
			usleep_range(1000, 2000);				\
		}								\
	} while (0)

/* Zeroed memory that outlives the case's endpoints and jobs. */
void *cmtest_alloc(size_t size);

/* Runs fn(arg) when the case ends, however it ends, after its endpoints are gone. */
void cmtest_defer(void (*fn)(void *arg), void *arg);

/* The ids that ib_core tracks, over all devices. */
int cmtest_count_ids(void);

/* Addresses; they last as long as the case. */

struct sockaddr *ip_addr(const char *text, u16 port);
struct sockaddr *server_addr(u16 port);
struct sockaddr *client_addr(void);	/* NULL if routing chooses */
u16 port_of(const struct sockaddr *addr);
bool same_ip(const struct sockaddr *a, const struct sockaddr *b);

/* Endpoints: an id, the events it has received, and its verbs objects. */

struct endpoint;

/* Runs inside the handler and gives its result. A child inherits it, and @data. */
typedef int (*ep_hook)(struct endpoint *ep, struct rdma_cm_event *event);

/* An event, recorded once its hook has returned. */
struct record {
	struct list_head node;
	struct rdma_cm_event event;	/* private data points into @data; no GID reference */
	u8 data[256];
	u8 len;
	struct endpoint *child;		/* CONNECT_REQUEST, which the listener records */
};

struct endpoint {
	struct rdma_cm_id *id;		/* dangles once ep_gone() */
	ep_hook hook;
	void *data;
	struct endpoint *last_child;	/* set before the child's hook runs */
	struct ib_pd *pd;
	struct ib_cq *cq;
	struct ib_qp *qp;
	atomic_t seen[RDMA_CM_EVENT_TIMEWAIT_EXIT + 1];

	/* private: */
	struct list_head node, unread;
	struct completion paused, resumed;
	unsigned long flags;
};

struct endpoint *ep_create_in(struct net *net, enum rdma_ucm_port_space ps, enum ib_qp_type type,
			      ep_hook hook);
struct endpoint *ep_create(ep_hook hook);	/* PS_TCP, RC */
struct endpoint *ep_create_ud(ep_hook hook);	/* PS_UDP, UD */
void ep_destroy(struct endpoint *ep);		/* the QP, then the id */
void ep_destroy_id(struct endpoint *ep);	/* the id alone */
bool ep_gone(struct endpoint *ep);		/* destroyed, or its hook returned non-zero */
int ep_handler(struct rdma_cm_id *id, struct rdma_cm_event *event);

int ep_create_qp(struct endpoint *ep);		/* with rdma_create_qp() */
int ep_create_own_qp(struct endpoint *ep);	/* unknown to the id, as in user space */
void ep_destroy_qp(struct endpoint *ep);
void ep_free_verbs(struct endpoint *ep);	/* QP, CQ and PD, behind the back of the id */
struct ib_qp_attr *ep_query_qp(struct endpoint *ep);

static inline struct sockaddr *ep_src(struct endpoint *ep)
{
	return (struct sockaddr *)&ep->id->route.addr.src_addr;
}

static inline struct sockaddr *ep_dst(struct endpoint *ep)
{
	return (struct sockaddr *)&ep->id->route.addr.dst_addr;
}

/* The oldest unread event, or NULL if none comes in time. */
struct record *ep_next_event(struct endpoint *ep);
struct record *ep_expect_event(struct place at, struct endpoint *ep, enum rdma_cm_event_type type,
			       int status);
bool ep_has_event(struct endpoint *ep);
/* Gives a stray event a moment to arrive. TIMEWAIT_EXIT is not one. */
void ep_expect_quiet(struct place at, struct endpoint *ep);

#define EXPECT_EVENT(ep, type, status) ep_expect_event(HERE, ep, RDMA_CM_EVENT_##type, status)
#define EXPECT_QUIET(ep) ep_expect_quiet(HERE, ep)
#define SEEN(ep, type) atomic_read(&(ep)->seen[RDMA_CM_EVENT_##type])

/* A hook that sleeps in the handler until ep_resume() or the end of the case. */
int ep_pause(struct endpoint *ep, struct rdma_cm_event *event);
void ep_await_pause(struct endpoint *ep);
void ep_resume(struct endpoint *ep);

/* Steps of a connection. Each expects success and reads the events it causes. */

struct pair {
	struct endpoint *listener, *client, *server;
};

struct endpoint *ep_bind(struct endpoint *ep, struct sockaddr *addr);
bool can_bind(struct sockaddr *addr);			/* with a new PS_TCP id */
struct endpoint *ep_listen_on(struct endpoint *ep, struct sockaddr *addr);
struct endpoint *ep_listen(struct endpoint *ep);	/* server address, any port */
struct endpoint *ep_resolve(struct endpoint *ep, struct sockaddr *dst);
struct endpoint *ep_route(struct endpoint *ep, struct sockaddr *dst);	/* address, route */
struct endpoint *ep_connect(struct endpoint *ep, struct sockaddr *dst);	/* ... QP, request */
struct pair ep_request(struct endpoint *listener, struct endpoint *client);
void ep_establish(struct pair pair);			/* accepts a request */
int ep_accept(struct endpoint *ep);			/* QP, then accept under the lock */
struct pair ep_pair(ep_hook server_hook, ep_hook client_hook);		/* established */
struct rdma_conn_param *conn_param(const void *data, u8 len);

/* Jobs: a call on another thread. The harness waits for them when the case ends. */

struct job;

struct job *job_start(int (*fn)(void *arg), void *arg);
struct job *job_destroy(struct endpoint *ep);
__printf(1, 2) struct job *job_shell(const char *fmt, ...);
bool job_done(struct job *job);
bool job_blocked(struct job *job);	/* in an uninterruptible sleep */
int job_wait(struct job *job);		/* the result of fn */

#define SHELL(...) OK(job_wait(job_shell(__VA_ARGS__)))

/* Fixtures on the network of topology.h. */

void spare_add(void);			/* removed when the case ends, at the latest */
struct job *spare_remove(void);
void bond_await_gids(void);
void bond_fail_over(void);

#endif
