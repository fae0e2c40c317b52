// SPDX-License-Identifier: GPL-2.0
/* libkcma beside librdmacm, and its additions on either pair of modules. */
#include <sys/mman.h>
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
	EXPECT_ERR(kcma_set_uid(end.fd, end.id, end.uid), NEW_CALL);
	EXPECT_ERR(kcma_why(end.fd, end.id, &why), NEW_CALL);
	EXPECT_EQ(why.reason, KCMA_REASON_NONE);
	OK(kcma_resolve_addr(end.fd, end.id, NULL, ADDR(local4(), 1), RESOLVE_MS));
	EXPECT(event_within(end.fd, -1));
	EXPECT_ERR(kcma_read_events(end.fd, &event, 0), EINVAL);
	EXPECT_ERR(kcma_read_events(end.fd, &event, 1), NEW_CALL);
	EXPECT_EQ(event_within(end.fd, 0), OURS_OR_STOCK(false, true));
}

TEST(a_librdmacm_program_adopts_one_call_at_a_time, .only = OURS)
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
	OK(kcma_handle_of(cm_id, &end.id));
	OK(kcma_why(end.fd, end.id, &why));
	EXPECT_EQ(why.reason, KCMA_REASON_ADDRESS_NOT_LOCAL);

	OK(kcma_resolve_addr(end.fd, end.id, NULL, ADDR(local4(), 1), RESOLVE_MS));
	expect_cm_event(cm_id, RDMA_CM_EVENT_ADDR_RESOLVED);
	EXPECT_EQ(port_of(rdma_get_local_addr(cm_id)), local_port(&end));
	OK(SYS(rdma_resolve_route(cm_id, RESOLVE_MS)));
	expect_cm_event(cm_id, RDMA_CM_EVENT_ROUTE_RESOLVED);
	OK(SYS(rdma_destroy_id(cm_id)));
}

/* Another thread may be using the id, so it is made read-only here. */
TEST(finding_a_handle_does_not_write_to_the_id)
{
	uintptr_t page_size = getpagesize();
	struct rdma_cm_id *cm_id;
	uint32_t handle = 0;
	void *page;
	int result;

	OK(SYS(rdma_create_id(NULL, &cm_id, NULL, RDMA_PS_TCP)));
	page = (void *)((uintptr_t)&cm_id->channel & -page_size);
	OK(SYS(mprotect(page, page_size, PROT_READ)));
	result = kcma_handle_of(cm_id, &handle);
	OK(SYS(mprotect(page, page_size, PROT_READ | PROT_WRITE)));
	EXPECT_ERR(result, NEW_CALL);
	EXPECT_ERR(kcma_bind(cm_id->channel->fd, handle, ADDR(local4(), 0)),
		   OURS_OR_STOCK(0, ENOENT));
}

static struct ibv_context *verbs_of(const struct end *end)
{
	struct ibv_context *verbs;

	OK(kcma_open_verbs(end->fd, end->id, &verbs));
	return verbs;
}

TEST(an_id_names_its_device)
{
	static const char *const names[] = { "rxe0", "siw0" };
	const char *ips[2] = { local4(), getenv("IWARP4") };
	struct end end = bound(channel(), RDMA_PS_TCP, ADDR("0.0.0.0", 0));

	EXPECT_ERR(kcma_device_index(end.fd, end.id), ENODEV);
	for (size_t i = 0; i < ARRAY_SIZE(ips); i++) {
		struct ibv_device *device;

		end = bound(end.fd, RDMA_PS_TCP, ADDR(ips[i], 0));
		device = verbs_of(&end)->device;
		EXPECT(!strcmp(device->name, names[i]));
		EXPECT_EQ(kcma_device_index(end.fd, end.id), ibv_get_device_index(device));
	}
}

static void expect_ready(struct ibv_qp *qp, int reads_out, int reads_in)
{
	int mask = IBV_QP_STATE | IBV_QP_ACCESS_FLAGS | IBV_QP_MAX_QP_RD_ATOMIC |
		   IBV_QP_MAX_DEST_RD_ATOMIC;
	struct ibv_qp_attr attr;

	OK(-ibv_query_qp(qp, &attr, mask, &(struct ibv_qp_init_attr){}));
	EXPECT_EQ(attr.qp_state, IBV_QPS_RTS);
	EXPECT_EQ(attr.max_rd_atomic, reads_out);
	EXPECT_EQ(attr.max_dest_rd_atomic, reads_in);
	EXPECT(attr.qp_access_flags & IBV_ACCESS_REMOTE_WRITE);
	EXPECT(attr.qp_access_flags & IBV_ACCESS_REMOTE_READ);
}

/* Soft-RoCE has 128, and rounds a depth up to a power of two. */
TEST(a_server_grants_lower_read_depths_than_the_client_asks, .only = ROCE)
{
	struct end listener = listening(channel(), RDMA_PS_TCP, ADDR(local4(), 0), 0);
	struct ibv_context *verbs = verbs_of(&listener);
	static const uint8_t asked[] = { 16, 255 };

	for (size_t i = 0; i < ARRAY_SIZE(asked); i++) {
		struct end server, client = routed(channel(), RDMA_PS_TCP,
						   ADDR(local4(), local_port(&listener)));
		struct ucma_abi_conn_param param;

		context("%d asked", asked[i]);
		client.qp = create_qp_on(verbs);
		OK(kcma_modify_qp(client.fd, client.id, client.qp, IBV_QPS_INIT));
		param = conn_param(&client);
		param.responder_resources = asked[i];
		param.initiator_depth = asked[i];
		OK(kcma_connect(client.fd, client.id, &param, NULL));

		server = requested(&listener, NULL);
		server.qp = create_qp_on(verbs);
		param = conn_param(&server);
		param.initiator_depth = 2;
		param.responder_resources = 4;
		OK(kcma_activate_qp(server.fd, server.id, server.qp, &param));
		expect_ready(server.qp, 2, 4);
		OK(kcma_accept(server.fd, server.id, server.uid, &param, NULL));

		EXPECT_EVENT(client.fd, CONNECT_RESPONSE, 0);
		OK(kcma_activate_qp(client.fd, client.id, client.qp, NULL));
		expect_ready(client.qp, 4, 2);
		OK(kcma_accept(client.fd, client.id, 0, NULL, NULL));
		EXPECT_EVENT(server.fd, ESTABLISHED, 0);
	}
}

TEST(numbers_from_a_newer_kernel_still_have_words)
{
	EXPECT(!strcmp(kcma_event_name(KCMA_EVENT_INTERNAL), "INTERNAL"));
	EXPECT(!strcmp(kcma_event_name(KCMA_EVENT_INTERNAL + 1), "UNKNOWN"));
	EXPECT(!strcmp(kcma_reason_name(KCMA_REASON_COUNT), "unknown"));
	EXPECT(!strcmp(kcma_step_name(UINT32_MAX), "unknown"));
	EXPECT(*kcma_reason_text(UINT32_MAX) && *kcma_reason_advice(KCMA_REASON_COUNT));
}
