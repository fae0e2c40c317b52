// SPDX-License-Identifier: GPL-2.0
/* What the log keeps, for whom, and who may read it. */
#include "log.h"

#define LOG_SIZE CM_SYSCTL "log_size"

LOG_TEST(repeats_fold_and_take_a_new_seq)
{
	char *failures;

	enter_new_namespace();
	fail_binds(7310, 200, 0);
	fail_binds(7311, 1, 0);
	fail_binds(7310, 1, 0);
	failures = read_file(PROC "failures");
	EXPECT_EQ(occurrences(failures, "\n"), 2);
	EXPECT_IN(line_with(failures, " seq=201 "), ":7311 count=1 ");
	EXPECT_IN(line_with(failures, " seq="), " seq=202 ");
	EXPECT_IN(line_with(failures, " seq="), ":7310 count=201 first_seq=1 first_time=");
	EXPECT_IN(said(0, "why :7310"), " (201 times since 2");
	EXPECT(!strcmp(said(0, "why --by src_port"), "     201 7310\n       1 7311\n"));
}

LOG_TEST(retries_fold_though_their_ports_differ)
{
	for (int i = 0; i < 3; i++)
		EXPECT_EVENT(connecting(channel(), RDMA_PS_TCP, ADDR(local4(), 7312)).fd,
			     REJECTED, 8);
	EXPECT_EQ(member(said(0, "-j why :7312"), "count"), 3);
	EXPECT(!strcmp(said(0, "why --by peer :7312"), format("       3 %s\n", local4())));
}

static void flood_as_nobody(void)
{
	OK(SYS(setuid(NOBODY)));
	fail_binds(10000, 30, 1);
	EXPECT_IN(said(0, "why -a"), "Lost: 26 older failures");
}

static void look_as_another_user(void)
{
	OK(SYS(setuid(NOBODY - 1)));
	EXPECT(!strcmp(said(0, "log"), "No records in this network namespace that you may see.\n"));
}

LOG_TEST(a_user_pushes_out_only_their_own)
{
	set_for_this_case(LOG_SIZE, "4");
	enter_new_namespace();
	EXPECT_ERR(try_write_file(LOG_SIZE, "1000"), EACCES);
	fail_binds(7313, 1, 0);
	in_child(flood_as_nobody);
	in_child(look_as_another_user);
	EXPECT_EQ(occurrences(read_file(PROC "failures"), "\n"), 5);
	EXPECT_IN(said(0, "why :7313"), "Lost: 26 older failures");
	EXPECT_EQ(counter("lost.failures"), 26);
}

LOG_TEST(ends_push_out_no_failure)
{
	long long lost = counter("lost.ends");

	set_for_this_case(LOG_SIZE, "2");
	fail_binds(7314, 1, 0);
	for (int i = 0; i < 4; i++)
		close(connected_pair(local4()).client.fd);
	said(0, "why :7314");
	EXPECT_EQ(occurrences(said(0, "-j log kind=end role=client uid=root"), "\"kind\""), 2);
	EXPECT(counter("lost.ends") >= lost + 2);
}

LOG_TEST(the_size_has_limits)
{
	EXPECT_ERR(try_write_file(LOG_SIZE, "0"), EINVAL);
	EXPECT_ERR(try_write_file(LOG_SIZE, "65537"), EINVAL);
}

static void crash_in_a_container(void)
{
	enter_new_namespace();
	fail_binds(7315, 1, 0);
}

LOG_TEST(the_host_sees_dead_namespaces)
{
	long long before = member(said(0, "-j stats -A"), "bad_argument");

	in_child(crash_in_a_container);
	/* While it is dying too. */
	EXPECT_EQ(occurrences(said(0, "why -A :7315"), "bad_argument: "), 1);
	AWAIT(strstr(said(0, "why -A :7315"), "(gone)"));
	EXPECT_EQ(member(said(0, "-j stats -A"), "bad_argument"), before + 1);
	said(1, "why :7315");
}

static void crash_as_root(void)
{
	enter_new_namespace();
	fail_binds(7318, 1, 0);
}

static void crash_with_many_failures(void)
{
	enter_new_namespace();
	fail_binds(11000, 8, 1);
}

static void crash_loop_as_nobody(void)
{
	OK(SYS(setuid(NOBODY)));
	OK(SYS(unshare(CLONE_NEWUSER)));
	for (int i = 0; i < 3; i++)
		in_child(crash_with_many_failures);
}

LOG_TEST(a_users_containers_push_out_only_their_own)
{
	in_child(crash_as_root);
	AWAIT(strstr(said(0, "why -A :7318"), "(gone)"));
	set_for_this_case(LOG_SIZE, "8");
	in_child(crash_loop_as_nobody);
	AWAIT(strstr(said(0, "why -A --by src_port uid=nobody"), " 1 11007\n"));
	said(0, "why -A :7318 netns_gone=1");
}

/* The whole allowance of memory, were it all taken: a record is more than 512 bytes. */
static void fill_a_container_as_nobody(void)
{
	long long records = sysconf(_SC_PHYS_PAGES) * getpagesize() / 256 / 512;

	OK(SYS(setuid(NOBODY)));
	OK(SYS(unshare(CLONE_NEWUSER | CLONE_NEWNET)));
	fail_binds(10000, records, 1);
	EXPECT(counter("lost.failures") > records / 2);
}

static void fail_as_another_user(void)
{
	OK(SYS(setuid(NOBODY - 2)));
	fail_binds(12000, 20, 1);
	EXPECT_EQ(occurrences(read_file(PROC "failures"), "\n"), 20);
}

LOG_TEST(a_users_containers_leave_memory_for_others, .seconds = 200)
{
	set_for_this_case(LOG_SIZE, "65536");
	in_child(fill_a_container_as_nobody);
	in_child(fail_as_another_user);
}

LOG_TEST(a_container_sees_only_its_own)
{
	int home = open("/proc/self/ns/net", O_RDONLY);
	struct end outside = bound(channel(), RDMA_PS_TCP, ADDR("0.0.0.0", 7316));

	EXPECT_EQ(shell("ip netns add tenant"), 0);
	enter_namespace("tenant");
	listening(channel(), RDMA_PS_TCP, ADDR("0.0.0.0", 7317), 1);
	said(1, "ids id=%llu", why_of(&outside).number);
	EXPECT_IN(said(0, "log"), "No records");
	EXPECT_IN(said(3, "log -A"), "in the host's own network namespace");
	said(3, "ids -A");
	said(3, "stats -A");
	said(3, "monitor -A");
	EXPECT_IN(said(0, "status"), "rdma_ucm: kcma, ");

	OK(SYS(setns(home, CLONE_NEWNET)));
	said(1, "ids :7317");
	EXPECT_IN(said(0, "ids -A :7317"), " netns=tenant\n");
	EXPECT_NOT_IN(said(0, "ids -A netns=tenant"), ":7316");
	EXPECT_EQ(shell("ip netns delete tenant"), 0);
	OK(SYS(setuid(NOBODY)));
	said(3, "why -A");
	EXPECT_IN(said(3, "monitor"), "needs CAP_NET_ADMIN");
}
