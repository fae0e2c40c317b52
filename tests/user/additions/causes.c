// SPDX-License-Identifier: GPL-2.0
/* kcma_why() gives the cause of the latest call or event, or none. */
#include "additions.h"

#define STATS "/proc/net/rdma_cm/stats"

TEST(a_failure_that_was_overcome_is_not_the_cause)
{
	struct end listener = listening(channel(), RDMA_PS_TCP, ADDR(local4(), 0), 0), server;
	struct sockaddr *taken = ADDR(local4(), local_port(&listener));
	struct end end = created(channel(), RDMA_PS_TCP);

	EXPECT_ERR(kcma_bind(end.fd, end.id, taken), EADDRINUSE);
	EXPECT_CAUSE(&end, "port_held");
	OK(kcma_bind(end.fd, end.id, ADDR(local4(), 0)));
	EXPECT_CAUSE(&end, "none");

	OK(kcma_resolve_addr(end.fd, end.id, NULL, taken, RESOLVE_MS));
	EXPECT_EVENT(end.fd, ADDR_RESOLVED, 0);
	EXPECT_ERR(try_connect(&end), EINVAL);
	EXPECT_CAUSE(&end, "wrong_state");
	OK(kcma_resolve_route(end.fd, end.id, RESOLVE_MS));
	EXPECT_EVENT(end.fd, ROUTE_RESOLVED, 0);
	EXPECT_CAUSE(&end, "none");

	OK(try_connect(&end));
	server = requested(&listener, NULL);
	establish(&end, &server);
	EXPECT_ERR(kcma_set_connect_retries(end.fd, end.id, UINT32_MAX), EINVAL);
	EXPECT_CAUSE(&end, "bad_argument");
	OK(kcma_disconnect(server.fd, server.id));
	EXPECT_EVENT(end.fd, DISCONNECTED, 0);
	EXPECT_CAUSE(&end, "none");
}

TEST(a_call_in_the_wrong_state_is_not_blamed_on_the_call_before)
{
	struct end end = created(channel(), RDMA_PS_TCP);

	EXPECT_ERR(kcma_bind(end.fd, end.id, ADDR(SILENT4, 0)), EADDRNOTAVAIL);
	EXPECT_CAUSE(&end, "address_not_local");
	EXPECT_ERR(kcma_resolve_route(end.fd, end.id, RESOLVE_MS), EINVAL);
	EXPECT_CAUSE(&end, "wrong_state");
}

TEST(questions_and_tidying_up_leave_the_cause_alone, .only = ROCE)
{
	struct end end = connecting(channel(), RDMA_PS_TCP, ADDR(local4(), 7));
	uint32_t handle = UINT32_MAX;

	EXPECT_EVENT(end.fd, REJECTED, 8);
	EXPECT_CAUSE(&end, "no_listener");
	local_port(&end);
	OK(kcma_device_index(end.fd, end.id));
	OK(kcma_set_option(end.fd, end.id, KCMA_OPTION_LEVEL, KCMA_OPTION_HANDLE, &handle, 4));
	kcma_disconnect(end.fd, end.id);
	EXPECT_ERR(try_connect(&end), EINVAL);
	EXPECT_CAUSE(&end, "no_listener");
}

static bool is_closed(const struct end *end)
{
	struct ucma_abi_query_route_resp route;

	return kcma_query_route(end->fd, end->id, &route) == -ENXIO;
}

TEST(a_removed_device_is_the_cause_and_asking_records_nothing)
{
	uint32_t handle = UINT32_MAX;
	struct end end;
	char *before;

	EXPECT_EQ(shell("rdma link add spare type $DEVICE netdev d1"), 0);
	end = bound(channel(), RDMA_PS_TCP, ADDR("198.51.100.1", 0));
	EXPECT_EQ(shell("rdma link delete spare"), 0);
	EXPECT_EVENT(end.fd, DEVICE_REMOVAL, 0);
	AWAIT(is_closed(&end));

	before = read_file(STATS);
	EXPECT_CAUSE(&end, "device_removed");
	OK(kcma_set_option(end.fd, end.id, KCMA_OPTION_LEVEL, KCMA_OPTION_HANDLE, &handle, 4));
	EXPECT_EQ(handle, end.id);
	EXPECT(!strcmp(strstr(read_file(STATS), "reason."), strstr(before, "reason.")));
}
