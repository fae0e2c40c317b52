/* SPDX-License-Identifier: GPL-2.0 */
/* What the tests share. Everything that these functions return ends with the test. */
#ifndef _KUNIT_FIXTURE_H
#define _KUNIT_FIXTURE_H

#include <kcma/ucm.h>
#include <kunit/test.h>

#include "lib/sockaddr.h"

/* tests/suites/kunit.sh puts these on a RoCE device in the initial namespace. */
#define HOST4		"192.0.2.1"
#define OTHER_HOST4	"192.0.2.11"
#define HOST6		"2001:db8::1"

/* The namespace that loaded the module, which nothing else uses. */
extern struct net *fixture_net;
int fixture_note_net(struct kunit_suite *suite);

/* "192.0.2.1", "fe80::1%2" with a scope, or "ib:fe80::1" in the TCP port space. */
union cma_addr *fixture_addr(struct kunit *test, const char *text, u16 port);

struct rdma_cm_id *fixture_id(struct kunit *test, struct net *net, enum rdma_ucm_port_space ps);
void fixture_destroy(struct kunit *test, struct rdma_cm_id *cm_id);
int fixture_bind(struct kunit *test, struct rdma_cm_id *cm_id, const char *text, u16 port);
u16 fixture_port(struct rdma_cm_id *cm_id);
enum kcma_reason fixture_reason(struct rdma_cm_id *cm_id);

/* Narrows ip_local_port_range in the initial namespace. */
void fixture_port_range(struct kunit *test, u16 low, u16 count);

#endif /* _KUNIT_FIXTURE_H */
