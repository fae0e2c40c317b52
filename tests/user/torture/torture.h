/* SPDX-License-Identifier: GPL-2.0 */
/* Seeded tests of the two modules. Documentation/evidence.md says what each one shows. */
#ifndef TORTURE_H
#define TORTURE_H

#include "../../modules/torture/peers.h"
#include "harness.h"
#include <kcma.h>

/* Random numbers, a stream per thread: dice.c */

/* The number in an environment variable. */
unsigned long setting(const char *name, unsigned long fallback);
/* Starts stream number @stream of $SEED. */
void seed_dice(uint64_t stream);
uint64_t roll(void);
uint32_t below(uint32_t limit);
bool chance(unsigned int percent);
void scramble(void *bytes, size_t size);
/* Damages a few bytes, favouring the values at which checks tend to be off by one. */
void mutate(void *bytes, size_t size);

#define PICK(array) ((array)[below(ARRAY_SIZE(array))])
#define ONE_OF(...) PICK(((const uint32_t[]){ __VA_ARGS__ }))

/* The guest's devices and addresses, as tests/lib/torture.sh made them: site.c */

struct home {
	union address addr;	/* local, and on an RDMA device */
	int net;		/* a descriptor of its network namespace */
};

void site_open(void);
const struct home *some_home(void);
/* A home from which @home can be reached. */
const struct home *home_near(const struct home *home);
void enter(const struct home *home);
union address wildcard_of(const union address *addr);
/* Absent, unroutable, silent, of an unknown family and so on. */
union address odd_address(void);
union address group_address(void);
union address with_port(union address addr, enum rdma_port_space ps, uint16_t port);
uint16_t address_size(const union address *addr);
/* A number to connect or accept with; on siw, that of a new QP on the fixed device. */
uint32_t new_qp_num(void);
void release_qps(void);
/* One device can be removed and added again; the others are fixed. */
void unplug(void);
void plug(void);
/* The first home, one on the device that is unplugged, and one from which to reach the first. */
const struct home *fixed_home(void);
const struct home *spare_home(void);
const struct home *calling_home(void);

/* The kernel's side: kernel.c */

long read_number(const char *path);
void write_number(const char *path, long value);
void write_address(const char *path, unsigned long address);
/* Reads each of our files in /proc. Returns 0 or a negative errno. */
int read_proc_files(void);
/* Waits until our modules hold no id in the calling thread's namespace. */
void expect_no_ids(void);
/* Yields until no other task is runnable: every worker has then done what it can. */
void settle(void);
/* These take one of our two, and return 0 or a negative errno. */
int load_module(const char *name);
int unload_module(const char *name);
/* Gives peers.ko an order. Returns 0 or a negative errno. */
int order_peers(struct peers_order order, const union address *addr);
unsigned int peers_owed_events(void);

/* Raw commands: command.c */

#define REPLY_ROOM 1024
#define UNWRITTEN 0xa5

enum damage {
	INTACT,
	CLUMSY,		/* now and then a wrong length or pointer, with a repeatable result */
	MUTATED,	/* any byte of any command */
};

extern enum damage damage;
/* This thread's buffer for replies. Nothing else is mapped anywhere near it. */
void *reply_buffer(void);
/* Likewise for an option's value, since a damaged command may take its address for a reply's. */
uintptr_t lonely_copy(const void *value, size_t size);
/* Writes a command and checks what holds for any input. Returns 0 or a negative errno. */
int issue(int fd, uint32_t number, void *command, size_t size, uint16_t out);
unsigned long commands_issued(void);

/* Threads take turns at the model of the walk, and give up their turn for each system call. */
void take_turn(void);
void give_turn(void);

/* What must be the same on stock: transcript.c. These do nothing until it is open. */

void transcript_open(void);
void transcript_close(void);
bool transcribing(void);
void note(const char *format, ...) __attribute__((format(printf, 1, 2)));
void note_bytes(const void *bytes, size_t size);
/* Each of these blanks what is random. @fd and @id say whose reply it is. */
void note_route(int fd, uint32_t id, struct ucma_abi_query_route_resp *reply);
void note_query(int fd, uint32_t id, uint32_t what, void *reply);
void note_qp_attr(int fd, uint32_t id, struct ib_uverbs_qp_attr *attr);
void note_event(int fd, bool datagram, struct ucma_abi_event_resp *event);

/* A random walk through the ABI: walk.c and moves.c */

/* @with_peers mixes in the kernel consumers of peers.ko. */
void walk_open(bool with_peers);
void walk_step(void);
void walk_read_all(void);
/* Closes every file, which destroys every id, and starts over on other ports. */
void walk_restart(unsigned int episode);
/* These episodes favour the device that can be removed. */
#define unplugs_in(episode) ((episode) % 16 == 3)
unsigned long walk_events_read(enum rdma_cm_event_type type);
/* Whether it has reached a connection, a reject, a disconnect and a group. */
bool walk_is_deep(void);
/* Prints how often each event was read; fails if the walk stayed shallow. */
void walk_expect_depth(void);

#endif
