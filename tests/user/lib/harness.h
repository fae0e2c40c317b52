/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A harness for user-space tests of the connection manager.
 *
 *	TEST(a_second_bind_is_refused, .only = ROCE | OURS, .seconds = 120)
 *	{
 *		struct end e = bound(channel(), RDMA_PS_TCP, ADDR(local4(), 0));
 *
 *		EXPECT_ERR(kcma_bind(e.fd, e.id, ADDR(local4(), 0)), EINVAL);
 *	}
 *
 * The program reports in KTAP. Each case runs in its own process. The first expectation
 * that fails ends it, and its exit releases whatever it opened. Cases are selected by globs
 * as arguments and by the regular expression $CASE. A program may also define its own main().
 * With $TIMES set, each case's duration is printed too.
 */
#ifndef HARNESS_H
#define HARNESS_H

#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <infiniband/ib.h>
#include <libkcma.h>

#define ARRAY_SIZE(a) (sizeof(a) / sizeof(*(a)))

/* Cases: runner.c */

/* A case that does not apply to this boot is reported as such, and not run. */
enum {
	OURS = 1,	/* not with MODULES=stock */
	ROCE = 2,	/* not on iWARP */
	IWARP = 4,	/* only on iWARP */
	BY_NAME = 8,	/* only if an argument selects it */
	INFINIBAND = 16,
};

struct test_case {
	const char *name;
	void (*run)(void);
	unsigned int only;
	unsigned int seconds;	/* the deadline; 0 means 60 */
	unsigned int since[2];	/* the oldest kernel series that it applies to */
	struct test_case *next;
};

void register_case(struct test_case *test);
int run_cases(int argc, char **argv);

#define TEST(title, ...)							\
	static void test_##title(void);						\
	static __attribute__((constructor)) void register_##title(void)		\
	{									\
		static struct test_case test = {				\
			.name = #title, .run = test_##title, __VA_ARGS__	\
		};								\
		register_case(&test);						\
	}									\
	static void test_##title(void)

/* Writes a sysctl, which gets its old value back however the case ends. */
void set_for_this_case(const char *path, const char *text);

bool on_stock(void);
bool on_rxe(void);
bool on_siw(void);
bool on_iwarp(void);
bool on_infiniband(void);
bool kernel_since(unsigned int major, unsigned int minor);

/* An expected value that differs on purpose, or by transport. */
#define OURS_OR_STOCK(ours, stock) (on_stock() ? (stock) : (ours))
#define ROCE_OR_IWARP(roce, iwarp) (on_iwarp() ? (iwarp) : (roce))

/* Expectations: expect.c */

#define HERE __FILE__, __LINE__

_Noreturn void fail_at(const char *file, int line, const char *format, ...)
	__attribute__((format(printf, 3, 4)));
void expect_equal(const char *file, int line, const char *what, long long got, long long want);
long expect_result(const char *file, int line, const char *what, long got, int error);

#define FAIL(...) fail_at(HERE, __VA_ARGS__)
#define EXPECT(condition) ((condition) ? (void)0 : FAIL("expected %s", #condition))
#define EXPECT_EQ(got, want) expect_equal(HERE, #got, got, want)
/* For calls that return a negative errno. OK() has the call's value. */
#define OK(call) expect_result(HERE, #call, call, 0)
#define EXPECT_ERR(call, error) expect_result(HERE, #call, call, error)
/* Adapts a libc call to those two: OK(SYS(pipe(fds))). */
#define SYS(call) ({ long result_ = (call); result_ < 0 ? -errno : result_; })
/* Polls until @condition holds; the deadline of the case bounds it. */
#define AWAIT(condition) ({ waiting_for(HERE, #condition); while (!(condition)) usleep(10000); })

/* Sets text to print if the case fails, such as the row of a table. */
void context(const char *format, ...) __attribute__((format(printf, 1, 2)));
void waiting_for(const char *file, int line, const char *what);
_Noreturn void fail_at_deadline(int signal);
long long now_ms(void);

/* Commands and files: system.c */

/* Runs a shell command and returns its exit status. */
int shell(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Both return allocated text. The command must succeed. */
char *output_of(const char *command);
char *read_file(const char *path);
int try_write_file(const char *path, const char *text);
void write_file(const char *path, const char *text);
/* A netlink socket that gets the kernel's questions for a local service, as ibacm's does. */
int become_local_service(void);

/* Addresses: address.c */

union address {
	struct sockaddr sa;
	struct sockaddr_in in;
	struct sockaddr_in6 in6;
	struct sockaddr_ib ib;
	struct sockaddr_storage storage;
};

/* Takes "192.0.2.1", "2001:db8::1" or "fe80::1%d0". */
union address parse_address(const char *text, uint16_t port);
/* A struct sockaddr * that lives as long as the enclosing block. */
#define ADDR(text, port) (&((union address[]){ parse_address(text, port) })->sa)
/* AF_IB with the default P_Key; @gid is written like an IPv6 address. */
union address ib_address(const char *gid, enum rdma_port_space ps, uint16_t port);
uint16_t port_of(const void *sockaddr);
/* Whether the family and the address, port aside, are those of @text. */
bool address_is(const void *sockaddr, const char *text);
/* The addresses of the RDMA device's netdev: $ADDR4 and $ADDR6, or 192.0.2.1 and 2001:db8::1. */
const char *local4(void);
const char *local6(void);

/* Ids and events: ends.c */

struct end {
	int fd;
	uint32_t id;
	uint64_t uid;
	struct ibv_qp *qp;	/* made by conn_param() on iWARP */
};

struct pair {
	struct end listener, client, server;
};

#define RESOLVE_MS 10000

/* A new non-blocking event channel. */
int channel(void);
/* Whether an event is queued, or arrives within @ms. */
bool event_within(int fd, int ms);
struct ucma_abi_event_resp next_event(int fd);
struct ucma_abi_event_resp expect_event(const char *file, int line, int fd, uint32_t type,
					int status);
void expect_no_event(const char *file, int line, int fd);
/* Both pass over TIMEWAIT_EXIT unless it is the event wanted. */
#define EXPECT_EVENT(fd, type, status) expect_event(HERE, fd, RDMA_CM_EVENT_##type, status)
#define EXPECT_NO_EVENT(fd) expect_no_event(HERE, fd)

/* Each makes a new id on @fd and takes it to the state in its name. */
struct ibv_qp *create_qp_on(struct ibv_context *verbs);
struct end created(int fd, enum rdma_port_space ps);
struct end bound(int fd, enum rdma_port_space ps, const struct sockaddr *addr);
struct end listening(int fd, enum rdma_port_space ps, const struct sockaddr *addr, int backlog);
struct end resolved(int fd, enum rdma_port_space ps, const struct sockaddr *dst);
struct end routed(int fd, enum rdma_port_space ps, const struct sockaddr *dst);
struct end connecting(int fd, enum rdma_port_space ps, const struct sockaddr *dst);
/* Reads the listener's next CONNECT_REQUEST, into @event unless NULL, and returns the child. */
struct end requested(const struct end *listener, struct ucma_abi_event_resp *event);
/* Accepts on @server and waits until both RC ends are established. */
void establish(struct end *client, struct end *server);
/* A listener on a free port of @ip and a client on another channel, before or after accept. */
struct pair pending_pair(const char *ip);
struct pair connected_pair(const char *ip);

struct ucma_abi_query_addr_resp query_addr(const struct end *end);
uint16_t local_port(const struct end *end);

/* Queue pairs: qp.c */

/* Valid parameters to connect or accept with: an unused QP number, or on iWARP a real QP's. */
struct ucma_abi_conn_param conn_param(struct end *end);

#endif
