// SPDX-License-Identifier: GPL-2.0
/* libkcma beside librdmacm, and its additions on either pair of modules. */
#include "harness.h"

#define NEW_CALL OURS_OR_STOCK(0, ENOSYS)

static void expect_cm_event(struct rdma_cm_id *id, enum rdma_cm_event_type type)
{
	struct rdma_cm_event *event;

	OK(SYS(rdma_get_cm_event(id->channel, &event)));
	EXPECT_EQ(event->event, type);
	rdma_ack_cm_event(event);
}

TEST(additions_work_or_say_that_they_cannot)
{
	struct end end = created(channel(), RDMA_PS_TCP);
	struct ucma_abi_event_resp event;
	struct kcma_why why = {};

	EXPECT_ERR(kcma_set_connect_timeout(end.fd, end.id, 3000), NEW_CALL);
	EXPECT_ERR(kcma_set_connect_retries(end.fd, end.id, 3), NEW_CALL);
	EXPECT_ERR(kcma_why(end.fd, end.id, &why), NEW_CALL);
	EXPECT_EQ(why.reason, KCMA_REASON_NONE);
	OK(kcma_resolve_addr(end.fd, end.id, NULL, ADDR(local4(), 1), RESOLVE_MS));
	EXPECT(event_within(end.fd, -1));
	EXPECT_ERR(kcma_read_events(end.fd, &event, 0), EINVAL);
	EXPECT_ERR(kcma_read_events(end.fd, &event, 1), NEW_CALL);
	EXPECT_EQ(event_within(end.fd, 0), OURS_OR_STOCK(false, true));
}

TEST(a_librdmacm_program_adopts_one_call_at_a_time)
{
	struct rdma_event_channel *events = rdma_create_event_channel();
	struct end other = created(channel(), RDMA_PS_TCP), end;
	struct rdma_cm_id *cm_id;
	struct kcma_why why;

	OK(SYS(rdma_create_id(events, &cm_id, NULL, RDMA_PS_TCP)));
	end.fd = events->fd;
	OK(kcma_handle_of(cm_id, &end.id));
	EXPECT(end.id != other.id);
	EXPECT_ERR(SYS(rdma_bind_addr(cm_id, ADDR("192.0.2.99", 0))), EADDRNOTAVAIL);
	EXPECT_ERR(kcma_why(end.fd, end.id, &why), NEW_CALL);
	EXPECT(on_stock() || why.reason == KCMA_REASON_ADDRESS_NOT_LOCAL);

	OK(kcma_resolve_addr(end.fd, end.id, NULL, ADDR(local4(), 1), RESOLVE_MS));
	expect_cm_event(cm_id, RDMA_CM_EVENT_ADDR_RESOLVED);
	EXPECT_EQ(port_of(rdma_get_local_addr(cm_id)), local_port(&end));
	OK(SYS(rdma_resolve_route(cm_id, RESOLVE_MS)));
	expect_cm_event(cm_id, RDMA_CM_EVENT_ROUTE_RESOLVED);
	OK(SYS(rdma_destroy_id(cm_id)));
}

TEST(numbers_from_a_newer_kernel_still_have_words)
{
	EXPECT(!strcmp(kcma_event_name(KCMA_EVENT_INTERNAL), "INTERNAL"));
	EXPECT(!strcmp(kcma_event_name(KCMA_EVENT_INTERNAL + 1), "UNKNOWN"));
	EXPECT(!strcmp(kcma_reason_name(KCMA_REASON_COUNT), "unknown"));
	EXPECT(!strcmp(kcma_step_name(UINT32_MAX), "unknown"));
	EXPECT(*kcma_reason_text(UINT32_MAX) && *kcma_reason_advice(KCMA_REASON_COUNT));
}
