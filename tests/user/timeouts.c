// SPDX-License-Identifier: GPL-2.0
/*
 * The connect time-out and retries. The guest counts instructions and skips idle time, so the
 * durations are exact and cost nothing. Kernel timers may be an eighth late.
 */
#include <fcntl.h>
#include <sched.h>
#include <sys/mman.h>
#include "harness.h"

#define SILENT4 "192.0.2.99"
#define IWARP4 "198.51.100.1"
#define TIMEOUT "/proc/sys/net/rdma_cm/connect_timeout_ms"
#define RETRIES "/proc/sys/net/rdma_cm/connect_retries"

static long long started;

static void expect_elapsed(long long least, long long most)
{
	long long elapsed = now_ms() - started;

	printf("# %lld ms\n", elapsed);
	if (elapsed < least || elapsed > most)
		FAIL("took %lld ms, expected %lld to %lld", elapsed, least, most);
}

static void expect_deadline(long long ms)
{
	expect_elapsed(ms - 10, ms + ms / 8 + 100);
}

static void expect_reason(const struct end *end, enum kcma_reason reason)
{
	struct kcma_why why;

	OK(kcma_why(end->fd, end->id, &why));
	EXPECT_EQ(why.reason, reason);
}

static struct end towards(const char *ip, uint16_t port)
{
	return routed(channel(), RDMA_PS_TCP, ADDR(ip, port));
}

static void start_connect(struct end *end)
{
	struct ucma_abi_conn_param param = conn_param(end);

	started = now_ms();
	OK(kcma_connect(end->fd, end->id, &param, NULL));
}

static void connect_in_vain(struct end end)
{
	start_connect(&end);
	EXPECT_EVENT(end.fd, UNREACHABLE, -ETIMEDOUT);
}

static long packets_sent(void)
{
	return atol(read_file("/sys/class/infiniband/rxe0/ports/1/hw_counters/sent_pkts"));
}

TEST(the_default_is_stocks_timing, .seconds = 200)
{
	EXPECT_EQ(atoi(read_file(TIMEOUT)), 0);
	EXPECT_EQ(atoi(read_file(RETRIES)), 15);
	connect_in_vain(towards(SILENT4, 1));
	expect_elapsed(70000, 115000);
}

TEST(a_sysctl_of_3000_ends_a_connect_within_four_seconds)
{
	set_for_this_case(TIMEOUT, "3000");
	connect_in_vain(towards(SILENT4, 1));
	expect_elapsed(2990, 4000);
}

TEST(the_option_overrides_the_sysctl_with_any_value, .seconds = 300)
{
	static const uint32_t timeouts[] = { 1, 100, 10000, 120000 };

	set_for_this_case(TIMEOUT, "3000");
	for (size_t i = 0; i < ARRAY_SIZE(timeouts); i++) {
		struct end end = towards(SILENT4, 1);

		OK(kcma_set_connect_timeout(end.fd, end.id, timeouts[i]));
		connect_in_vain(end);
		expect_deadline(timeouts[i]);
		expect_reason(&end, KCMA_REASON_PEER_SILENT);
	}
}

TEST(an_option_of_zero_lifts_the_sysctls_deadline)
{
	struct end end = towards(SILENT4, 1);

	set_for_this_case(TIMEOUT, "3000");
	OK(kcma_set_connect_timeout(end.fd, end.id, 0));
	start_connect(&end);
	EXPECT(!event_within(end.fd, 10000));
}

TEST(retries_set_how_many_requests_are_sent)
{
	struct end end = towards(SILENT4, 1);
	long before = packets_sent();

	set_for_this_case(RETRIES, "2");
	connect_in_vain(towards(SILENT4, 1));
	expect_elapsed(3 * 4096, 3 * 7000);
	EXPECT_EQ(packets_sent() - before, 3);

	OK(kcma_set_connect_retries(end.fd, end.id, 4));
	OK(kcma_set_connect_timeout(end.fd, end.id, 20000));
	before = packets_sent();
	connect_in_vain(end);
	expect_deadline(20000);
	EXPECT(packets_sent() - before >= 4);
	EXPECT(packets_sent() - before <= 5 + 1);	/* and the REJ that withdraws it */
}

TEST(the_deadline_holds_when_the_peer_asks_for_more_time)
{
	struct end listener = listening(channel(), RDMA_PS_TCP, ADDR(local4(), 0), 0);
	struct end end = towards(local4(), local_port(&listener));

	set_for_this_case(TIMEOUT, "3000");
	connect_in_vain(end);
	expect_deadline(3000);
	expect_reason(&end, KCMA_REASON_PEER_NOT_ACCEPTING);

	/* Nor does the abandoned request hold up the destroy. */
	started = now_ms();
	OK(kcma_destroy_id(end.fd, end.id, NULL));
	expect_elapsed(0, 100);
}

TEST(a_connection_made_in_time_outlives_the_deadline)
{
	struct pair pair;

	set_for_this_case(TIMEOUT, "3000");
	pair = pending_pair(local4());
	sleep(2);
	establish(&pair.client, &pair.server);
	EXPECT(!event_within(pair.client.fd, 20000) && !event_within(pair.server.fd, 0));
}

TEST(a_datagram_connect_is_bounded_too)
{
	set_for_this_case(TIMEOUT, "3000");
	connect_in_vain(routed(channel(), RDMA_PS_UDP, ADDR(SILENT4, 1)));
	expect_deadline(3000);
}

TEST(a_disconnect_is_bounded_at_either_end)
{
	struct pair pairs[] = { connected_pair(local4()), connected_pair(local4()) };
	const struct end *ends[] = { &pairs[0].client, &pairs[1].server };

	set_for_this_case(TIMEOUT, "3000");
	for (size_t i = 0; i < ARRAY_SIZE(ends); i++) {
		started = now_ms();
		OK(kcma_disconnect(ends[i]->fd, ends[i]->id));
		EXPECT_EVENT(ends[i]->fd, DISCONNECTED, -ETIMEDOUT);
		expect_deadline(3000);
		expect_reason(ends[i], KCMA_REASON_DISCONNECT_TIMEOUT);
	}
}

TEST(iwarp_keeps_the_providers_timing)
{
	struct end listener = listening(channel(), RDMA_PS_TCP, ADDR(IWARP4, 0), 0);
	struct end end = towards(IWARP4, local_port(&listener));

	setenv("DEVICE", "siw", 1);
	set_for_this_case(TIMEOUT, "3000");
	connect_in_vain(end);
	expect_deadline(10000);
}

TEST(values_out_of_range_are_refused)
{
	struct end end = created(channel(), RDMA_PS_TCP);
	uint32_t value = 0;

	OK(kcma_set_connect_timeout(end.fd, end.id, KCMA_MAX_CONNECT_TIMEOUT_MS));
	EXPECT_ERR(kcma_set_connect_timeout(end.fd, end.id, KCMA_MAX_CONNECT_TIMEOUT_MS + 1),
		   EINVAL);
	EXPECT_ERR(kcma_set_connect_retries(end.fd, end.id, KCMA_MAX_CONNECT_RETRIES + 1), EINVAL);
	EXPECT_ERR(kcma_set_option(end.fd, end.id, KCMA_OPTION_LEVEL, 0, &value, 1), EINVAL);
	EXPECT_ERR(kcma_set_option(end.fd, end.id, KCMA_OPTION_LEVEL, 99, &value, 4), ENOSYS);
	EXPECT_ERR(try_write_file(TIMEOUT, "3600001"), EINVAL);
	EXPECT_ERR(try_write_file(TIMEOUT, "-1"), EINVAL);
	EXPECT_ERR(try_write_file(RETRIES, "16"), EINVAL);
}

TEST(each_namespace_has_its_own_settings_and_starts_with_the_hosts)
{
	int home = open("/proc/self/ns/net", O_RDONLY);

	set_for_this_case(TIMEOUT, "3000");
	OK(SYS(unshare(CLONE_NEWNET)));
	EXPECT_EQ(atoi(read_file(TIMEOUT)), 3000);
	write_file(RETRIES, "3");
	OK(SYS(setns(home, CLONE_NEWNET)));
	EXPECT_EQ(atoi(read_file(RETRIES)), 15);
}

int main(int argc, char **argv)
{
	/* A wait for the host's files would add to the measured times, so read them first. */
	ibv_get_device_list(NULL);
	OK(SYS(mlockall(MCL_CURRENT)));
	return run_cases(argc, argv);
}
