// SPDX-License-Identifier: GPL-2.0
/* Situations that look alike on the stock modules, each told apart by one kcma command. */
#include "explain.h"

/* The output of a command that is expected to exit with @status. */
static char *run_kcma(int status, const char *arguments)
{
	return output_of(format("kcma %s; [ $? = %d ]", arguments, status));
}

TEST(silent_peer_idle_listener_and_full_backlog)
{
	struct end idle = listening(channel(), RDMA_PS_TCP, ADDR(local4(), 7002), 0);
	struct end full = listening(channel(), RDMA_PS_TCP, ADDR(local4(), 7003), 1);
	struct end clients[3];
	char *text;

	call(&full, local4());
	EXPECT(event_within(full.fd, -1));
	clients[0] = connect_within(SILENT4, 7001, TIME_FOR_A_RETRY_MS);
	clients[1] = connect_within(local4(), local_port(&idle), TIME_FOR_A_RETRY_MS);
	clients[2] = connect_within(local4(), local_port(&full), TIME_FOR_A_RETRY_MS);
	for (size_t i = 0; i < ARRAY_SIZE(clients); i++)
		EXPECT_EVENT(clients[i].fd, UNREACHABLE, -ETIMEDOUT);

	text = run_kcma(0, "why :7001");
	EXPECT_IN(text, "peer_silent:");
	EXPECT_NOT_IN(text, "backlog_full:");
	text = run_kcma(0, "why :7002");
	EXPECT_IN(text, "peer_not_accepting:");
	EXPECT_NOT_IN(text, "peer_silent:");
	EXPECT_IN(run_kcma(0, "why :7003"), "backlog_full:");
}

TEST(the_kernels_refusal_and_the_applications_reject)
{
	struct end listener = listening(channel(), RDMA_PS_TCP, ADDR(local4(), 7004), 0), client;
	char *text;

	EXPECT_EVENT(call(&listener, SECOND4).fd, REJECTED, 28);
	text = run_kcma(0, "why :7004");
	EXPECT_IN(text, "request " SECOND4 ":7004 from ");
	EXPECT_IN(text, "address_mismatch:");
	EXPECT_NOT_IN(text, "rejected_locally:");

	listener = listening(channel(), RDMA_PS_TCP, ADDR(local4(), 7005), 0);
	client = call(&listener, local4());
	OK(kcma_reject(listener.fd, requested(&listener, NULL).id, 0, NULL, 0));
	EXPECT_EVENT(client.fd, REJECTED, 28);
	text = run_kcma(0, "why :7005");
	EXPECT_IN(text, format("explain/%d reject ", getpid()));
	EXPECT_IN(text, "rejected_locally:");
	EXPECT_NOT_IN(text, "address_mismatch:");
}

TEST(the_client_learns_why_the_servers_kernel_refused)
{
	struct end listener = listening(channel(), RDMA_PS_TCP, ADDR(local4(), 7014), 0);
	struct ucma_abi_event_resp event = EXPECT_EVENT(call(&listener, SECOND4).fd, REJECTED, 28);
	static const char zeros[148];

	EXPECT(!memcmp(event.param.conn.private_data, zeros, sizeof(zeros)));
	EXPECT_WHY("peer_rejected", ":7014", "peer_reason=address_mismatch",
		   "The peer says: The port has a listener, but not for this address");

	set_for_this_case(CM_SYSCTL "send_reject_reason", "0");
	listener = listening(channel(), RDMA_PS_TCP, ADDR(local4(), 7015), 0);
	EXPECT_EVENT(call(&listener, SECOND4).fd, REJECTED, 28);
	EXPECT_NOT_IN(run_kcma(0, "why :7015 reason=peer_rejected"), "peer_reason");
}

/* As nfsd does when it stops. */
TEST(a_kernel_consumer_that_disconnects_before_it_destroys_has_not_failed)
{
	long long before = counter("reason.wrong_state");

	write_file(PROVOKE "hold", local4());
	EXPECT_ERR(try_write_file(PROVOKE "disconnect", "1"), EINVAL);
	write_file(PROVOKE "hold", "-");
	EXPECT_EQ(counter("reason.wrong_state"), before);
}

TEST(a_bound_wildcard_id_that_blocks_a_port)
{
	char *line;

	bound(channel(), RDMA_PS_TCP, ADDR("0.0.0.0", 7006));
	EXPECT_IN(run_kcma(1, format("listen %s 7006", local4())), "port_held:");
	line = line_with(run_kcma(0, "ids :7006"), ":7006");
	EXPECT_IN(line, " bound ");
	EXPECT_IN(line, " 0.0.0.0:7006 ");
	EXPECT_IN(line, format(" explain/%d ", getpid()));
}

TEST(pending_established_and_rejected_ids)
{
	struct pair pending = pending_pair(local4()), established = connected_pair(local4());
	struct end rejected = connecting(channel(), RDMA_PS_TCP, ADDR(local4(), 7));
	const struct { const struct end *end; const char *words; } rows[] = {
		{ &pending.client, " request_" },
		{ &pending.server, " request_received " },
		{ &established.client, " established " },
		{ &established.server, " established " },
		{ &rejected, " failed " },
		{ &rejected, " connect:no_listener " },
		{ &pending.listener, " backlog=0/16384 " },
	};
	char *text, *rest;

	EXPECT_EVENT(rejected.fd, REJECTED, 8);
	text = run_kcma(0, "ids");
	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		rest = strstr(text, format("\n%llu ", why_of(rows[i].end).number));
		EXPECT(rest);
		EXPECT_IN(format("%.*s ", (int)strcspn(rest + 1, "\n"), rest + 1), rows[i].words);
	}
}

TEST(fifty_seven_bytes_of_private_data)
{
	struct end end = routed(channel(), RDMA_PS_TCP, ADDR(local4(), 7007));
	struct ucma_abi_conn_param param = { .qp_num = 2, .private_data_len = 57 };
	char *text;

	EXPECT_ERR(kcma_connect(end.fd, end.id, &param, NULL), EINVAL);
	/* Tidying up in the wrong state does not hide the cause. */
	EXPECT_ERR(kcma_disconnect(end.fd, end.id), EINVAL);
	EXPECT_EQ(why_of(&end).reason, KCMA_REASON_PRIVATE_DATA_TOO_LONG);
	text = run_kcma(0, "why :7007");
	EXPECT_IN(text, "private_data_too_long:");
	EXPECT_IN(text, "56 bytes");
}

TEST(an_id_that_holds_up_a_device_removal)
{
	long long before = counter("reason.device_removed");
	FILE *removal;

	add_spare_device();
	write_file(PROVOKE "hold", SPARE4);
	EXPECT_NOT_IN(read_file(PROC "ids"), "holds_removal");
	removal = popen("rdma link delete spare", "r");
	AWAIT(counter("reason.device_removed") > before);
	EXPECT_IN(run_kcma(0, "ids holds_removal=1"), "spare    [provoke] ");
	write_file(PROVOKE "hold", "-");
	EXPECT_EQ(pclose(removal), 0);
}

TEST(iwarp_tells_a_closed_port_from_a_reject)
{
	struct end end = routed(channel(), RDMA_PS_TCP, ADDR(IWARP4, 7));
	struct ucma_abi_conn_param param;
	struct pair pair;

	use_iwarp();
	param = conn_param(&end);
	EXPECT_ERR(kcma_connect(end.fd, end.id, &param, NULL), ECONNREFUSED);
	EXPECT_EQ(why_of(&end).reason, KCMA_REASON_NO_LISTENER);

	pair = pending_pair(IWARP4);
	OK(kcma_reject(pair.server.fd, pair.server.id, 0, NULL, 0));
	EXPECT_EVENT(pair.client.fd, REJECTED, -ECONNRESET);
	EXPECT_EQ(why_of(&pair.client).reason, KCMA_REASON_PEER_REJECTED);
	EXPECT_EQ(why_of(&pair.server).reason, KCMA_REASON_REJECTED_LOCALLY);
}
