// SPDX-License-Identifier: GPL-2.0
/*
 * The calls of the current librdmacm that need command 24. The suite "current" runs these with
 * that library on LD_LIBRARY_PATH; the one that we link against lacks them.
 */
#include <dlfcn.h>
#include "abi.h"

#define RAI_DNS_MODE 0x20

static void *function(const char *name)
{
	void *found = dlsym(RTLD_DEFAULT, name);

	if (!found)
		FAIL("this librdmacm has no %s", name);
	return found;
}

static struct rdma_cm_id *new_cm_id(void)
{
	struct rdma_event_channel *events = rdma_create_event_channel();
	struct rdma_cm_id *id;

	EXPECT(events);
	OK(SYS(rdma_create_id(events, &id, NULL, RDMA_PS_TCP)));
	return id;
}

TEST(current_librdmacm_writes_an_event, .only = OURS | BY_NAME)
{
	int (*write_event)(struct rdma_cm_id *id, int event, int status, uint64_t arg);
	struct rdma_cm_id *id = new_cm_id();
	uint64_t arg = 0x1122334455667788;
	struct rdma_cm_event *event;

	write_event = function("rdma_write_cm_event");
	OK(SYS(write_event(id, KCMA_EVENT_USER, 5, arg)));
	OK(SYS(rdma_get_cm_event(id->channel, &event)));
	EXPECT(event->id == id);
	EXPECT_EQ(event->event, KCMA_EVENT_USER);
	EXPECT_EQ(event->status, 5);
	EXPECT(!memcmp(&event->param, &arg, sizeof(arg)));
	rdma_ack_cm_event(event);
	OK(SYS(rdma_destroy_id(id)));
}

TEST(current_librdmacm_resolves_addrinfo_by_dns, .only = OURS | BY_NAME)
{
	int (*resolve)(struct rdma_cm_id *id, const char *node, const char *service,
		       const struct rdma_addrinfo *hints);
	int (*query)(struct rdma_cm_id *id, struct rdma_addrinfo **info);
	struct rdma_addrinfo hints = { .ai_flags = RAI_DNS_MODE, .ai_port_space = RDMA_PS_TCP };
	struct rdma_cm_id *id = new_cm_id();
	struct rdma_cm_event *event;
	struct rdma_addrinfo *info;

	resolve = function("rdma_resolve_addrinfo");
	query = function("rdma_query_addrinfo");
	OK(SYS(resolve(id, local4(), "7471", &hints)));
	OK(SYS(rdma_get_cm_event(id->channel, &event)));
	EXPECT_EQ(event->event, KCMA_EVENT_ADDRINFO_RESOLVED);
	rdma_ack_cm_event(event);
	OK(SYS(query(id, &info)));
	EXPECT(address_is(info->ai_dst_addr, local4()));
	EXPECT_EQ(port_of(info->ai_dst_addr), 7471);
	OK(SYS(rdma_destroy_id(id)));
}

TEST(current_librdmacm_gives_up_its_handles, .only = OURS | BY_NAME)
{
	struct rdma_cm_id *first = new_cm_id(), *id = new_cm_id();
	struct end end = { .fd = id->channel->fd };

	OK(SYS(rdma_bind_addr(first, ADDR(local4(), 7001))));
	OK(SYS(rdma_bind_addr(id, ADDR(local4(), 7002))));
	OK(kcma_handle_of(id, &end.id));
	EXPECT_EQ(local_port(&end), 7002);
}
