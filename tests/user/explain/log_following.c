// SPDX-License-Identifier: GPL-2.0
/* kcma monitor. */
#include <signal.h>
#include <sys/pidfd.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include "log.h"

struct monitor {
	int pid;
	FILE *output;
};

static char *next_line(const struct monitor *monitor)
{
	char *line = NULL;
	size_t room;

	EXPECT(getline(&line, &room, monitor->output) > 0);
	return line;
}

/* It has joined its group by the time it waits for a message. */
static struct monitor start_monitor(const char *arguments)
{
	struct monitor monitor;
	int ends[2];

	OK(SYS(pipe(ends)));
	monitor.pid = OK(SYS(fork()));
	if (!monitor.pid) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		dup2(ends[1], STDOUT_FILENO);
		dup2(ends[1], STDERR_FILENO);
		execl("/bin/sh", "sh", "-c", format("exec kcma %s", arguments), NULL);
		_exit(1);
	}
	close(ends[1]);
	monitor.output = fdopen(ends[0], "r");
	AWAIT(strstr(read_file(format("/proc/%d/wchan", monitor.pid)), "wait_for_more_packets"));
	return monitor;
}

static int exit_status(const struct monitor *monitor)
{
	int status;

	OK(SYS(waitpid(monitor->pid, &status, 0)));
	EXPECT(WIFEXITED(status));
	return WEXITSTATUS(status);
}

LOG_TEST(monitor_tells_as_it_happens)
{
	struct monitor monitor;
	struct pair pair;
	char *line;

	fail_binds(7320, 1, 0);
	monitor = start_monitor("-j monitor -c 3 'role!=server' 'src!=:7321'");
	fail_binds(7321, 1, 0);
	for (int count = 2; count <= 3; count++) {
		fail_binds(7320, 1, 0);
		line = next_line(&monitor);
		EXPECT_IN(line, format("\"pid\":%d,", getpid()));
		EXPECT_IN(line, "\"advice\":");
		EXPECT_EQ(member(line, "src_port"), 7320);
		EXPECT_EQ(member(line, "count"), count);
	}
	pair = connected_pair(local4());
	OK(kcma_disconnect(pair.client.fd, pair.client.id));
	EXPECT_IN(next_line(&monitor), "\"ended_by\":\"local\"");
	EXPECT_EQ(exit_status(&monitor), 0);
}

static void fail_in_a_container(void)
{
	enter_new_namespace();
	fail_binds(7322, 1, 0);
}

LOG_TEST(monitor_hears_containers_only_if_asked)
{
	struct monitor all = start_monitor("-j monitor -A"), own = start_monitor("-j monitor");
	char *line;

	in_child(fail_in_a_container);
	line = next_line(&all);
	EXPECT_EQ(member(line, "src_port"), 7322);
	EXPECT(member(line, "netns_cookie"));
	fail_binds(7323, 1, 0);
	EXPECT_EQ(member(next_line(&own), "src_port"), 7323);
}

#define FLOOD 400

/* Returns how many of the flood's records the monitor says it has lost. It shows all the rest. */
static long long losses_of(const struct monitor *monitor, const char *key)
{
	long long told = 0, lost = 0;

	while (told + lost < FLOOD) {
		char *line = next_line(monitor);

		if (strstr(line, "\"kind\":\"lost\""))
			lost += member(line, key);
		else
			told++;
	}
	EXPECT_EQ(told + lost, FLOOD);
	return lost;
}

static void shrink_buffer(const struct monitor *monitor)
{
	int process = OK(SYS(pidfd_open(monitor->pid, 0))), size = 8192;

	for (int fd = 3; fd < 32; fd++)
		setsockopt(pidfd_getfd(process, fd, 0), SOL_SOCKET, SO_RCVBUF, &size, sizeof(size));
}

LOG_TEST(a_stopped_monitor_delays_nobody_and_is_told_what_it_lost)
{
	struct monitor stopped, running;

	enter_new_namespace();
	stopped = start_monitor("-j monitor");
	running = start_monitor("-j monitor");
	shrink_buffer(&stopped);
	kill(stopped.pid, SIGSTOP);
	fail_binds(20000, FLOOD, 1);
	EXPECT_EQ(losses_of(&running, "dropped"), 0);
	kill(stopped.pid, SIGCONT);
	EXPECT(losses_of(&stopped, "dropped") > 0);
}

LOG_TEST(a_monitor_is_told_what_the_log_lost_before_it_could_be_sent)
{
	struct monitor monitor;

	set_for_this_case(CM_SYSCTL "log_size", "1");
	enter_new_namespace();
	monitor = start_monitor("-j monitor");
	/* The guest's one CPU is then ours, and the kernel's worker has to wait. */
	OK(SYS(sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 1 })));
	fail_binds(20000, FLOOD, 1);
	EXPECT(losses_of(&monitor, "lost_failures") > 0);
}
