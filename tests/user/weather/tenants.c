// SPDX-License-Identifier: GPL-2.0
/* A server whose memory cgroup is at its limit. Its clients must not be able to harm it or others. */
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include "weather.h"

#define TENANT(file)	"/sys/fs/cgroup/tenant/" file
#define CLIENTS		400

/* Listens and stops, so it takes no more faults. Without swap, its memory cannot be reclaimed. */
static pid_t start_tenant(void)
{
	pid_t pid = OK(SYS(fork()));
	int status;

	if (!pid) {
		write_file(TENANT("cgroup.procs"), "0");
		EXPECT(mmap(NULL, 2 << 20, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0) != MAP_FAILED);
		server_on_the_right(0);
		raise(SIGSTOP);
	}
	EXPECT_EQ(waitpid(pid, &status, WUNTRACED), pid);
	EXPECT(WIFSTOPPED(status));
	return pid;
}

static void expect_no_harm(pid_t tenant)
{
	struct crowd crowd = crowd_for_server(CLIENTS);
	long long start = now_ms();

	crowd_connect(&crowd);
	usleep(100000);
	connected_pair(local4());
	EXPECT_WITHIN(start, 500 * atoi(getenv("SLOWDOWN")));
	EXPECT_EQ(waitpid(tenant, NULL, WNOHANG), 0);
	kill(tenant, SIGKILL);
	waitpid(tenant, NULL, 0);
}

TEST(a_cgroup_over_memory_high_delays_no_bystander, .seconds = 600)
{
	pid_t tenant = start_tenant();

	set_for_this_case(TENANT("memory.high"), "1M");
	expect_no_harm(tenant);
}

TEST(requests_do_not_kill_a_server_at_memory_max)
{
	pid_t tenant = start_tenant();

	/* The first write returns the charges that the CPU has taken in advance. */
	set_for_this_case(TENANT("memory.high"), "1M");
	write_file(TENANT("memory.high"), "max");
	set_for_this_case(TENANT("memory.max"), read_file(TENANT("memory.current")));
	expect_no_harm(tenant);
}
