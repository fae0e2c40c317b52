// SPDX-License-Identifier: GPL-2.0
/* Filters and times, as people type them. */
#include <time.h>
#include "log.h"

static void fail_to_connect(const char *ip, uint16_t port)
{
	EXPECT_EVENT(connecting(channel(), RDMA_PS_TCP, ADDR(ip, port)).fd, REJECTED, 8);
}

LOG_TEST(filters_take_any_spelling)
{
	static const struct { int matches; const char *filters; } rows[] = {
		{ 1, "dst=192.0.2.1 host=192.0.2.0/24 peer=::ffff:192.0.2.1 dst=192.0.2.1:7999" },
		{ 1, "'dst=[2001:DB8::1]:7999' host=2001:0db8:0:0::1" },
		{ 1, "'HOST=[2001:db8::]/33' host=::/0" },
		{ 2, "port=7999 port=1 dst_port=7999 'dst=*:7999' :7998,7999 device=RXE0" },
		{ 2, "Reason=NO_LISTENER reason=peer_silent,no-listener 'reason!=no_gid'" },
		{ 2, "uid=root kernel=0 error=8 'error!=ETIMEDOUT' owner=explain transport=RoCE" },
		{ 1, "'host!=192.0.2.0/24'" },
		{ 0, "host=192.0.2.128/25,2001:db8:8000::/33" },
		{ 0, "'reason!=no_listener'" },
	};

	fail_to_connect(local4(), 7999);
	fail_to_connect(local6(), 7999);
	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		context("%s", rows[i].filters);
		EXPECT_EQ(occurrences(said(!rows[i].matches, "why :7999 %s", rows[i].filters),
				      "no_listener: "), rows[i].matches);
	}
	listening(channel(), RDMA_PS_TCP, ADDR("0.0.0.0", 7000), 1);
	EXPECT_IN(said(0, "ids state=LISTEN local=0.0.0.0:7000 owner=explain/%d", getpid()),
		  " backlog=0/1\n");
}

LOG_TEST(a_filter_that_cannot_match_is_refused)
{
	static const char *const rows[][2] = {
		{ "why resaon=no_listener", ", reason, " },
		{ "why reason=nolistener", ", no_listener, " },
		{ "why state=listen", "no field 'state'" },
		{ "log how=crash", ": disconnect, destroy, exit" },
		{ "why reason=", "needs a value" },
		{ "why pid=abc", "must be a number" },
		{ "why host=192.0.2.010", "leading zeros" },
		{ "why host=192.0.2.0/33", "from 0 to 32" },
		{ "why netns=1", "needs --all-netns" },
		{ "why --by colour", "no field 'colour'" },
		{ "why --since 10", "not a time" },
		{ "why --since 2200-01-01", "in the future" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++)
		EXPECT_IN(said(2, "%s", rows[i][0]), rows[i][1]);
}

LOG_TEST(since_takes_the_times_that_are_printed)
{
	char *printed;

	setenv("TZ", "TEST-5:30", 1);
	enter_new_namespace();
	fail_binds(7330, 1, 0);
	usleep(20000);
	fail_binds(7331, 1, 0);
	printed = said(0, "log :7331");
	*strchr(printed, ' ') = '\0';
	EXPECT_EQ(strlen(printed), strlen("2026-01-31T14:44:57.120+0530"));
	EXPECT_IN(printed, "+0530");

	said(1, "log --since %.23s :7330", printed);
	said(0, "log --since '1 Hour ago' :7330");
	said(1, "log --since @%lld :7331", (long long)time(NULL) + 1);
	setenv("TZ", "UTC0", 1);
	printed = said(0, "log --since %s", printed);
	EXPECT_IN(printed, ":7331");
	EXPECT_NOT_IN(printed, ":7330");
}
