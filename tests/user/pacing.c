// SPDX-License-Identifier: GPL-2.0
/* Requests that a storm holds back all go out in the end, and harm nobody meanwhile. */
#include "harness.h"

#define SILENT	"192.0.2.99"
#define PORT	7000
#define CROWD	800	/* more than go out at once */
#define STORM	1500	/* more than the default backlog */

static struct end crowd[STORM];

static int connect_crowd(const char *ip, int count, uint32_t timeout_ms)
{
	int fd = channel();

	for (int i = 0; i < count; i++) {
		crowd[i] = routed(fd, RDMA_PS_TCP, ADDR(ip, PORT));
		OK(kcma_set_connect_timeout(fd, crowd[i].id, timeout_ms));
	}
	for (int i = 0; i < count; i++) {
		struct ucma_abi_conn_param param = conn_param(&crowd[i]);

		OK(kcma_connect(fd, crowd[i].id, &param, NULL));
	}
	return fd;
}

static long dropped_requests(void)
{
	static const char name[] = "reason.backlog_full ";

	return atol(strstr(read_file("/proc/net/rdma_cm/stats"), name) + strlen(name));
}

static void refuse(struct end child)
{
	OK(kcma_reject(child.fd, child.id, 0, NULL, 0));
}

static void expect_each_once(int fd, int count, uint32_t type, int status)
{
	bool seen[STORM] = {};

	for (int i = 0; i < count; i++) {
		uint64_t index = expect_event(HERE, fd, type, status).uid - crowd->uid;

		EXPECT(index < (uint64_t)count && !seen[index]);
		seen[index] = true;
	}
	EXPECT_NO_EVENT(fd);
}

TEST(a_storm_overflows_no_backlog, .only = OURS | BY_NAME)
{
	struct end listener = listening(channel(), RDMA_PS_TCP, ADDR(local4(), PORT), 0);
	long dropped = dropped_requests();
	int fd = connect_crowd(local4(), STORM, 0);

	/* The server is busy for long enough that all 1,500 could arrive. */
	usleep(90000);
	for (int i = 0; i < STORM; i++)
		refuse(requested(&listener, NULL));
	expect_each_once(fd, STORM, RDMA_CM_EVENT_REJECTED, 28);
	EXPECT_EQ(dropped_requests(), dropped);
}

TEST(a_server_may_collect_all_requests_before_it_answers, .only = OURS)
{
	struct end listener = listening(channel(), RDMA_PS_TCP, ADDR(local4(), PORT), 0);
	int fd = connect_crowd(local4(), CROWD, 0);
	static struct end children[CROWD];

	for (int i = 0; i < CROWD; i++)
		children[i] = requested(&listener, NULL);
	EXPECT_NO_EVENT(fd);
	for (int i = 0; i < CROWD; i++)
		refuse(children[i]);
	expect_each_once(fd, CROWD, RDMA_CM_EVENT_REJECTED, 28);
}

TEST(a_dead_peer_holds_up_no_live_one, .only = OURS)
{
	struct end listener = listening(channel(), RDMA_PS_TCP, ADDR(local4(), PORT), 0);
	struct end live = routed(channel(), RDMA_PS_TCP, ADDR(local4(), PORT));
	struct ucma_abi_conn_param param = conn_param(&live);
	struct ib_uverbs_qp_attr attr;
	int fd = connect_crowd(SILENT, CROWD, 0);
	struct end server;

	OK(kcma_connect(live.fd, live.id, &param, NULL));
	/* ib_cm gives the access flags only for a request that has gone out. */
	OK(kcma_init_qp_attr(live.fd, live.id, IBV_QPS_INIT, &attr));
	EXPECT(attr.qp_access_flags);
	OK(kcma_init_qp_attr(fd, crowd[CROWD - 1].id, IBV_QPS_INIT, &attr));
	EXPECT_EQ(attr.qp_access_flags, 0);

	server = requested(&listener, NULL);
	establish(&live, &server);
	EXPECT_NO_EVENT(fd);
}

TEST(a_held_request_keeps_its_deadline, .only = OURS)
{
	expect_each_once(connect_crowd(SILENT, CROWD, 60), CROWD, RDMA_CM_EVENT_UNREACHABLE,
			 -ETIMEDOUT);
}

TEST(a_held_request_can_be_withdrawn, .only = OURS)
{
	struct end listener = listening(channel(), RDMA_PS_TCP, ADDR(local4(), PORT), 0);
	int fd = connect_crowd(local4(), CROWD, 0);

	OK(kcma_reject(fd, crowd[CROWD - 1].id, 0, NULL, 0));
	OK(kcma_destroy_id(fd, crowd[CROWD - 2].id, NULL));
	for (int i = 0; i < CROWD - 2; i++)
		refuse(requested(&listener, NULL));
	expect_each_once(fd, CROWD - 2, RDMA_CM_EVENT_REJECTED, 28);
	EXPECT_NO_EVENT(listener.fd);
}
