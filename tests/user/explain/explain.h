/* SPDX-License-Identifier: GPL-2.0 */
/* What the cases of the explain suite share. tests/suites/explain.sh makes the network. */
#ifndef EXPLAIN_H
#define EXPLAIN_H

#include <fcntl.h>
#include <sched.h>
#include "harness.h"

#define SECOND4 "192.0.2.2"		/* also on rxe0 */
#define SILENT4 "192.0.2.99"		/* has a neighbour entry, never answers */
#define ABSENT4 "192.0.2.98"		/* never answers ARP */
#define IWARP4 "10.0.1.1"		/* on siw0 */
#define PLAIN4 "10.0.2.1"		/* on a netdev with no RDMA device */
#define SPARE4 "10.0.3.1"		/* on bond0, for cases that add a device */
#define WIRE4 "10.0.5.1"		/* on w0: see add_wire() */
#define WIRE_PEER4 "10.0.5.99"		/* has a neighbour entry there, never answers */
#define UNROUTED4 "10.9.9.9"
#define NEAR4 "198.51.100.1"		/* InfiniBand: see Documentation/virtual-hca.md */
#define NEAR_GID "fe80::200:0:0:11"
#define FAR_GID "fe80::200:0:0:21"

#define PROC "/proc/net/rdma_cm/"
#define CM_SYSCTL "/proc/sys/net/rdma_cm/"
#define UCM_SYSCTL "/proc/sys/net/rdma_ucm/"
#define PROVOKE "/sys/module/provoke/parameters/"
#define VHCA "/sys/kernel/debug/vhca/"
#define CGROUP "/sys/fs/cgroup/explain/"
#define NOBODY 65534
/* A peer acknowledges only a repeated request, and 6.1 repeats after two seconds at best. */
#define TIME_FOR_A_RETRY_MS 6000

enum {
	REJ_TIMEOUT = 4,
	REJ_NO_LISTENER = 8,
	REJ_STALE = 10,
	REJ_INVALID_GID = 12,
	REJ_CONSUMER = 28,
};

/* What a reason's provoker expects to have been recorded. */
struct failure {
	enum kcma_step step;
	int error;
	struct end end;		/* whose last failure it is, if the id is still there */
	const char *says[5];	/* facts and words that "kcma why" must print */
};

/* reasons.c makes a case of each. One that nobody defines fails. */
#define PROVOKER(name) struct failure provoke_##name(void)
#define FAILURE(at, code, ...) \
	((struct failure){ .step = KCMA_STEP_##at, .error = code, .end = __VA_ARGS__ })
#define SAYS(...) .says = { __VA_ARGS__ }

/* helpers.c */

char *format(const char *pattern, ...) __attribute__((format(printf, 1, 2)));
void expect_in(const char *file, int line, const char *text, const char *part, bool wanted);
#define EXPECT_IN(text, part) expect_in(HERE, text, part, true)
#define EXPECT_NOT_IN(text, part) expect_in(HERE, text, part, false)
/* The last line that contains @part, between spaces in place of newlines; "" if there is none. */
char *line_with(const char *text, const char *part);
long long counter(const char *name);
struct kcma_why why_of(const struct end *end);
/* The id's line in /proc/net/rdma_cm/ids. */
char *line_of(const struct end *end);
bool in_state(const struct end *end, const char *state);

struct end call(const struct end *listener, const char *ip);
struct end connect_within(const char *ip, uint16_t port, uint32_t timeout_ms);
void use_iwarp(void);
void enter_namespace(const char *name);
void add_spare_device(void);
void remove_spare_device(void);
void enter_cgroup(const char *memory_max);
/* Runs these lines of "ip -batch" now, and @undo when the case ends. */
void ip_for_this_case(const char *lines, const char *undo);
/* A netdev w0 with a soft-RoCE device "wire", which the case may break. */
void add_wire(void);
struct end unresolved(const char *src, const char *dst, int error);
struct end connect_in_vain(struct end end, uint32_t timeout_ms);
void expect_why(const char *reason, const char *const *says);
/* Waits for a record of @reason, and finds each text in what "kcma why" prints of it. */
#define EXPECT_WHY(reason, ...) expect_why(reason, (const char *const[]){ __VA_ARGS__, NULL })

/* provoke_ib.c */

void fabric(const char *command);
void intercept(const char *kind);
char *intercepted(const char *kind);
struct end far_listener(enum rdma_port_space ps);
struct end near_client(enum rdma_port_space ps);
struct end routed_near_client(enum rdma_port_space ps);

#endif
