// SPDX-License-Identifier: GPL-2.0
/* Service lookups through the current librdmacm. The suite registers the services. */
#include <arpa/inet.h>
#include <dlfcn.h>
#include <endian.h>
#include "harness.h"

/* Newer than the headers that this is compiled with. */
#define RAI_SA 0x10

#define STORE_ID	0x1061b58
#define STORE_RECORDS	9	/* more than the library asks for at first */

static struct rdma_cm_id *look_up(const char *service, int event_type)
{
	int (*resolve)(struct rdma_cm_id *id, const char *node, const char *service,
		       const struct rdma_addrinfo *hints);
	struct rdma_addrinfo hints = { .ai_flags = RAI_SA, .ai_port_space = RDMA_PS_IB };
	struct rdma_event_channel *events = rdma_create_event_channel();
	union address port = ib_address("fe80::200:0:0:11", RDMA_PS_IB, 0);
	struct rdma_cm_event *event;
	struct rdma_cm_id *id;

	resolve = dlsym(RTLD_DEFAULT, "rdma_resolve_addrinfo");
	EXPECT(events && resolve);
	OK(SYS(rdma_create_id(events, &id, NULL, RDMA_PS_IB)));
	OK(SYS(rdma_bind_addr(id, &port.sa)));
	OK(SYS(resolve(id, NULL, service, &hints)));
	OK(SYS(rdma_get_cm_event(events, &event)));
	EXPECT_EQ(event->event, event_type);
	OK(SYS(rdma_ack_cm_event(event)));
	return id;
}

static void expect_store(const char *service)
{
	int (*query)(struct rdma_cm_id *id, struct rdma_addrinfo **info);
	struct rdma_cm_id *id = look_up(service, KCMA_EVENT_ADDRINFO_RESOLVED);
	union address far = ib_address("fe80::200:0:0:21", RDMA_PS_IB, 0);
	struct rdma_addrinfo *info;
	int count = 0;

	query = dlsym(RTLD_DEFAULT, "rdma_query_addrinfo");
	OK(SYS(query(id, &info)));
	for (; info; info = info->ai_next, count++) {
		const struct sockaddr_ib *addr = (const struct sockaddr_ib *)info->ai_dst_addr;

		EXPECT_EQ(addr->sib_family, AF_IB);
		EXPECT_EQ(be64toh(addr->sib_sid), STORE_ID);
		EXPECT(!memcmp(&addr->sib_addr, &far.ib.sib_addr, sizeof(addr->sib_addr)));
	}
	EXPECT_EQ(count, STORE_RECORDS);
	OK(SYS(rdma_destroy_id(id)));
}

TEST(librdmacm_finds_a_service_by_name)
{
	expect_store("store");
}

TEST(librdmacm_finds_a_service_by_id)
{
	char id[24];

	sprintf(id, "%d", STORE_ID);
	expect_store(id);
}

TEST(librdmacm_reports_an_unknown_service)
{
	OK(SYS(rdma_destroy_id(look_up("unknown", KCMA_EVENT_ADDRINFO_ERROR))));
}
