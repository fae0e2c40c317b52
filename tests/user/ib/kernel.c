// SPDX-License-Identifier: GPL-2.0
/* Runs the cases of tests/modules/ib_consumer/ one at a time, each on a clean fabric. */
#include <fcntl.h>
#include "subnet.h"

#define NOTE "# = "

/* Each read runs a case, and yields its notes and its verdict. */
static bool run_next_case(int group)
{
	char report[8192], *rest = report, *line;

	begin_case("kernel consumer", true);
	report[OK(SYS(read(group, report, sizeof(report) - 1)))] = '\0';
	while (*(line = strsep(&rest, "\n"))) {
		note("%s", line);
		if (strncmp(line, NOTE, strlen(NOTE)))
			puts(line);
	}
	note_mads();
	return *report;
}

static void run_group(const char *path)
{
	int group = OK(SYS(open(path, O_RDONLY))), count = 0;

	while (run_next_case(group))
		count++;
	EXPECT(count);
}

TEST(kernel_connections, .seconds = 3600)
{
	run_group("/sys/kernel/debug/cmtest/ib_connect");
}

TEST(kernel_datagrams, .seconds = 3600)
{
	run_group("/sys/kernel/debug/cmtest/ib_datagram");
}

TEST(kernel_faults, .seconds = 3600)
{
	run_group("/sys/kernel/debug/cmtest/ib_faults");
}
