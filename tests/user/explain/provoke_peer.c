// SPDX-License-Identifier: GPL-2.0
/* Provokes the reasons that come of what the other end does, on soft-RoCE. */
#include "explain.h"

static struct pair rejected_pair(void)
{
	struct pair pair = pending_pair(local4());

	OK(kcma_reject(pair.server.fd, pair.server.id, 0, NULL, 0));
	EXPECT_EVENT(pair.client.fd, REJECTED, REJ_CONSUMER);
	return pair;
}

PROVOKER(no_listener)
{
	struct end end = connecting(channel(), RDMA_PS_TCP, ADDR(local4(), 7));

	EXPECT_EVENT(end.fd, REJECTED, REJ_NO_LISTENER);
	return FAILURE(CONNECT, REJ_NO_LISTENER, end,
		       SAYS("on the device that the request reached", "'kcma ids :7' on 192.0.2.1",
			    "arp_ignore"));
}

PROVOKER(peer_rejected)
{
	return FAILURE(CONNECT, REJ_CONSUMER, rejected_pair().client);
}

PROVOKER(rejected_locally)
{
	return FAILURE(REJECT, REJ_CONSUMER, rejected_pair().server);
}

PROVOKER(peer_silent)
{
	struct end end = connect_within(SILENT4, 1, 100);

	EXPECT_EVENT(end.fd, UNREACHABLE, -ETIMEDOUT);
	return FAILURE(CONNECT, -ETIMEDOUT, end,
		       SAYS("'kcma why :1' on " SILENT4, "route back to 192.0.2.1", "arp_ignore",
			    "UDP port 4791"));
}

PROVOKER(peer_not_accepting)
{
	struct end listener = listening(channel(), RDMA_PS_TCP, ADDR(local4(), 0), 0);
	struct end end = connect_within(local4(), local_port(&listener), TIME_FOR_A_RETRY_MS);

	EXPECT_EVENT(end.fd, UNREACHABLE, -ETIMEDOUT);
	return FAILURE(CONNECT, -ETIMEDOUT, end);
}

PROVOKER(peer_gave_up)
{
	struct pair pair = pending_pair(local4());

	close(pair.client.fd);
	return FAILURE(REQUEST, REJ_TIMEOUT, pair.server);
}

PROVOKER(stale_connection)
{
	struct pair pair = connected_pair(local4());
	struct end end = routed(channel(), RDMA_PS_TCP, ADDR(local4(), local_port(&pair.listener)));
	struct ucma_abi_conn_param param = {};
	struct ib_uverbs_qp_attr attr;

	OK(kcma_init_qp_attr(pair.server.fd, pair.server.id, IBV_QPS_RTR, &attr));
	param.qp_num = attr.dest_qp_num;
	OK(kcma_connect(end.fd, end.id, &param, NULL));
	EXPECT_EVENT(end.fd, REJECTED, REJ_STALE);
	return FAILURE(CONNECT, REJ_STALE, end);
}

PROVOKER(address_mismatch)
{
	struct end listener = listening(channel(), RDMA_PS_TCP, ADDR(local4(), 0), 0);

	EXPECT_EVENT(call(&listener, SECOND4).fd, REJECTED, REJ_CONSUMER);
	return FAILURE(REQUEST, 0, {});
}

PROVOKER(qp_type_mismatch)
{
	struct end listener = { .fd = channel() }, client;

	OK(kcma_create_id(listener.fd, 1, RDMA_PS_IB, IBV_QPT_UC, &listener.id));
	OK(kcma_listen(listener.fd, listener.id, 0));
	client = connecting(channel(), RDMA_PS_IB, ADDR(local4(), local_port(&listener)));
	EXPECT_EVENT(client.fd, REJECTED, REJ_CONSUMER);
	return FAILURE(REQUEST, 0, {});
}

PROVOKER(backlog_full)
{
	struct end listener = listening(channel(), RDMA_PS_TCP, ADDR(local4(), 0), 1);

	call(&listener, local4());
	EXPECT(event_within(listener.fd, -1));
	/* Every retry would count again. */
	set_for_this_case(CM_SYSCTL "connect_retries", "0");
	call(&listener, local4());
	return FAILURE(REQUEST, 0, {});
}

PROVOKER(request_unanswered)
{
	struct pair pair = pending_pair(local4());

	OK(kcma_destroy_id(pair.server.fd, pair.server.id, NULL));
	EXPECT_EVENT(pair.client.fd, REJECTED, REJ_CONSUMER);
	return FAILURE(REQUEST, 0, {});
}

PROVOKER(disconnect_timeout)
{
	struct end end = connected_pair(local4()).client;

	OK(kcma_set_connect_timeout(end.fd, end.id, 100));
	OK(kcma_disconnect(end.fd, end.id));
	EXPECT_EVENT(end.fd, DISCONNECTED, -ETIMEDOUT);
	return FAILURE(DISCONNECT, -ETIMEDOUT, end);
}

PROVOKER(neighbour_changed)
{
	const char *set = "ip neighbour replace 192.0.2.97 lladdr 02:00:00:00:00:%02x dev d0";
	struct end end;

	EXPECT_EQ(shell(set, 1), 0);
	end = connecting(channel(), RDMA_PS_TCP, ADDR("192.0.2.97", 1));
	EXPECT_EQ(shell(set, 2), 0);
	EXPECT_EVENT(end.fd, UNREACHABLE, -ETIMEDOUT);
	return FAILURE(CONNECT, -ETIMEDOUT, end);
}

PROVOKER(request_not_sent)
{
	struct end end;

	set_for_this_case(CM_SYSCTL "mad_slots", "2");
	connecting(channel(), RDMA_PS_TCP, ADDR(SILENT4, 1));
	end = connect_within(SILENT4, 1, 200);
	EXPECT_EVENT(end.fd, UNREACHABLE, -ETIMEDOUT);
	return FAILURE(CONNECT, -ETIMEDOUT, end);
}

PROVOKER(port_congested)
{
	int fd = channel();

	set_for_this_case(CM_SYSCTL "mad_slots", "100");
	for (int i = 0; i < 2; i++)
		connecting(fd, RDMA_PS_TCP, ADDR(SILENT4, 1));
	write_file(CM_SYSCTL "mad_slots", "2");
	return FAILURE(CONNECT, -ETIMEDOUT,
		       connect_in_vain(routed(channel(), RDMA_PS_TCP, ADDR(SILENT4, 1)), 100),
		       SAYS("may never have left"));
}

/* The client's time-out has the REP repeated each second, and it never reads its events. */
PROVOKER(peer_not_confirming)
{
	struct end listener = listening(channel(), RDMA_PS_TCP, ADDR(local4(), 0), 0), server;
	struct ucma_abi_conn_param param;

	connect_within(local4(), local_port(&listener), 8000);
	server = requested(&listener, NULL);
	param = conn_param(&server);
	OK(kcma_set_connect_timeout(server.fd, server.id, 4000));
	OK(kcma_accept(server.fd, server.id, server.uid, &param, NULL));
	EXPECT_EVENT(server.fd, UNREACHABLE, -ETIMEDOUT);
	return FAILURE(ACCEPT, -ETIMEDOUT, server, SAYS("not reading its events"));
}
