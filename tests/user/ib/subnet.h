/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Cases on the virtual InfiniBand subnet of tests/vhca/fabric.sh.
 *
 * Each asserts what it is about. It also writes what it sees, events, replies and MADs, to a
 * transcript that must come out the same on the stock modules.
 *
 * The guest has one CPU, and a clock that counts instructions and skips idle time. A time-out of
 * a minute costs nothing, and a short sleep ends only after the kernel has run out of work.
 */
#ifndef SUBNET_H
#define SUBNET_H

#include <endian.h>
#include "harness.h"

#define NEAR4		"198.51.100.1"
#define FAR4		"198.51.100.2"
#define NEAR6		"2001:db8:1b::1"
#define FAR6		"2001:db8:1b::2"
#define NEAR4_8001	"203.0.113.1"
#define FAR4_8001	"203.0.113.2"
#define NEAR_GID	"fe80::200:0:0:11"
#define FAR_GID		"fe80::200:0:0:21"
#define SECOND_PORT_GID	"fe80::200:0:0:12"
#define SPARE_GID	"fe80::200:0:0:31"	/* vhca2, which cases plug for themselves */
#define NEAR_LID	0x11
#define FAR_LID		0x21
#define SPARE_LID	0x31
#define PORT		7000
#define MAD_SIZE	256
#define SA_HEADER_SIZE	56

#define USABLE_PATH (IBV_PATH_FLAG_GMP | IBV_PATH_FLAG_PRIMARY | IBV_PATH_FLAG_BIDIRECTIONAL)

#define UDP_QKEY	0x01234567
#define BROADCAST_QKEY	0x0b1b

#define REJ_TIMEOUT		4
#define REJ_NO_LISTENER		8
#define REJ_STALE		10
#define REJ_CONSUMER		28

#define SUBNET_CASE(title, when, transcribed)				\
	static void title(void);					\
	TEST(title, .seconds = 600, .only = (when))			\
	{								\
		begin_case(#title, transcribed);			\
		title();						\
		note_mads();						\
	}								\
	static void title(void)

#define COMPARED(title)		SUBNET_CASE(title, 0, true)
#define UNCOMPARED(title, when)	SUBNET_CASE(title, when, false)
/* Service lookups. The suites name them where they can run, and only newer stock has them. */
#define LOOKUP_CASE(title)	SUBNET_CASE(title, BY_NAME, getenv("STOCK_HAS_LOOKUPS"))

/* The fabric: fabric.c */

bool under_opensm(void);
void fabric(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* How many MADs of a kind have been sent in this case. */
int sent(const char *kind);
/* The SA's multicast memberships, as lines of "MGID LID STATE". */
const char *memberships(void);
void settle(void);
/* Resets the fabric and removes what the last case left. */
void clean_fabric(void);

/* The transcript: transcript.c */

void begin_case(const char *name, bool transcribed);
void note(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Everything that the queries and INIT_QP_ATTR say about an id. */
void note_id(const char *role, const struct end *end);
void note_mads(void);
/* The first MAD of a kind that was sent in this case. */
const uint8_t *first_mad(const char *kind);
struct ucma_abi_event_resp note_event(struct ucma_abi_event_resp event);

#define SAW(end, type, status) note_event(EXPECT_EVENT((end).fd, type, status))

/* Steps: steps.c. Every id has a channel of its own. */

#define GID(text, ps, port) (&((union address[]){ ib_address(text, ps, port) })->sa)
#define TCP_GID(text, port) GID(text, RDMA_PS_TCP, port)
#define PARTITION_GID(text, port, pkey) (&((union address[]){ in_partition(text, port, pkey) })->sa)

union address in_partition(const char *gid, uint16_t port, uint16_t pkey);

/* An id in the initial namespace, which is also where AF_IB lives, or in the far host's. */
struct end near_id(enum rdma_port_space ps, enum ibv_qp_type type);
struct end far_id(enum rdma_port_space ps, enum ibv_qp_type type);
struct end near_rc(void);
struct end far_rc(void);
struct end with_tos(uint8_t tos);

struct end listen_on(struct end end, const struct sockaddr *addr);
struct end resolve(struct end end, const struct sockaddr *src, const struct sockaddr *dst);
struct end find_route(struct end end);
/* Both of those. */
struct end route(struct end end, const struct sockaddr *src, const struct sockaddr *dst);
/* Connects, with private data; the second also reads the request. */
void send_request(struct end *client);
struct pair request(struct end listener, struct end client);
void send_reply(struct pair *pair);
void complete(struct pair *pair);
void disconnect(struct pair *pair);
/* All of the above, with both ends' attributes checked against each other. */
struct pair whole_connection(struct end listener, struct end client);
/* A request from the near host to the far one, over IPv4. */
struct end far_listener(void);
struct end routed_to_far(void);

struct ibv_path_record path_of(const struct end *end);
struct ib_uverbs_qp_attr qp_attr(const struct end *end, enum ibv_qp_state state);
/* What the SA would answer for a path from @sgid to @dgid. */
struct ibv_path_data path_between(const char *sgid, const char *dgid, uint32_t flags);
bool gid_is(const void *gid, const char *text);

/* Real queue pairs: data.c */

struct pair live_connection(struct end listener, struct end client);
/* One each way. A failure leaves a QP in the error state. */
bool carries_messages(const struct pair *pair);

#endif
