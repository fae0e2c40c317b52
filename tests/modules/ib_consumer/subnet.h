/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A kernel consumer's cases on the virtual InfiniBand subnet. Unlike ids of the device, these
 * own their QPs. tests/user/ib/kernel.c runs them and adds their notes to its transcript.
 */
#ifndef SUBNET_H
#define SUBNET_H

#include "../consumer/cmtest.h"
#include "../vhca/control.h"

#define NEAR4		"198.51.100.1"
#define FAR4		"198.51.100.2"
#define NEAR_LID	0x11
#define FAR_LID		0x21
#define SPARE_LID	0x31
#define PORT		7000

/* The capture ends with the case, because the order of the harness's clean-up is open. */
#define SUBNET_CASE(name)			\
	static void name##_body(void);		\
	static void name(void)			\
	{					\
		name##_body();			\
		settle();			\
		fabric("capture off");		\
	}					\
	static void name##_body(void)

extern struct cmtest_group connect_cases, datagram_cases, fault_cases;

#define GROUP(variable, title, table) \
	struct cmtest_group variable = { title, table, ARRAY_SIZE(table), THIS_MODULE }

__printf(1, 2) void fabric(const char *format, ...);
void settle(void);

struct record *note_event(struct record *record);
void note_endpoint(const char *role, struct endpoint *ep);

#define SAW(ep, type, status) note_event(EXPECT_EVENT(ep, type, status))

/* The AF_IB address of the port with @lid. */
struct sockaddr *gid_addr(u16 lid, enum rdma_ucm_port_space ps, u16 port);
#define TCP_GID(lid, port) gid_addr(lid, RDMA_PS_TCP, port)

struct endpoint *far_endpoint(enum rdma_ucm_port_space ps, enum ib_qp_type type);
struct endpoint *far_listener(const char *ip);
struct endpoint *resolve(struct endpoint *ep, struct sockaddr *src, struct sockaddr *dst);
struct endpoint *route(struct endpoint *ep, struct sockaddr *src, struct sockaddr *dst);
struct endpoint *routed_to(const char *ip);
void send_request(struct endpoint *client);
struct pair request(struct endpoint *listener, struct endpoint *client);
void send_reply(struct endpoint *server);
struct pair establish(struct pair pair);
void disconnect(struct pair pair);
void whole_connection(struct endpoint *listener, struct endpoint *client);

#endif
