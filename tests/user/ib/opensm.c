// SPDX-License-Identifier: GPL-2.0
/* Starts and stops opensm, and asks it about its multicast groups. */
#include <arpa/inet.h>
#include <fcntl.h>
#include "opensm.h"

#define DISTURBED "/run/opensm/disturbed"

static const char *path_of_file(enum manager manager, const char *name)
{
	static char path[64];

	sprintf(path, "/run/opensm/%x/%s", manager, name);
	return path;
}

static pid_t pid_of(enum manager manager)
{
	pid_t pid = atoi(read_file(path_of_file(manager, "pid")));

	EXPECT(pid > 1);
	return pid;
}

void start_opensm(enum manager manager, const char *lids, const char *options)
{
	close(OK(SYS(creat(DISTURBED, 0600))));
	EXPECT_EQ(shell("LIDS='%s' /run/daemons/start-opensm %x %s", lids ?: "", manager, options), 0);
}

void signal_opensm(enum manager manager, int signal)
{
	close(OK(SYS(creat(DISTURBED, 0600))));
	OK(SYS(kill(pid_of(manager), signal)));
}

void kill_opensm(enum manager manager)
{
	pid_t pid = pid_of(manager);

	signal_opensm(manager, SIGKILL);
	AWAIT(kill(pid, 0));
	OK(SYS(unlink(path_of_file(manager, "pid"))));
}

void await_in_log(enum manager manager, const char *text)
{
	waiting_for(HERE, text);
	while (!strstr(read_file(path_of_file(manager, "log")), text))
		sleep(1);
}

void await_subnet(enum manager manager)
{
	await_in_log(manager, "SUBNET UP");
	sleep(5);
	AWAIT(!shell("busybox ping -q -c 1 -W 5 " FAR4 " >/dev/null"));
}

void restart_opensm(const char *lids, const char *options)
{
	kill_opensm(FIRST_SM);
	start_opensm(FIRST_SM, lids, options);
	await_subnet(FIRST_SM);
}

void restore_opensm(void)
{
	if (access(DISTURBED, F_OK))
		return;
	for (enum manager manager = FIRST_SM; manager <= SECOND_SM; manager++)
		if (!access(path_of_file(manager, "pid"), F_OK))
			kill_opensm(manager);
	fabric("up %x", FIRST_SM);
	start_opensm(FIRST_SM, NULL, "");
	await_subnet(FIRST_SM);
	OK(SYS(unlink(DISTURBED)));
}

int near_port(const char *attribute)
{
	char path[96];

	sprintf(path, "/sys/class/infiniband/vhca0/ports/1/%s", attribute);
	return strtol(read_file(path), NULL, 0);
}

/* Broadcast, solicited-node and the well-known groups, which the IP stack joins unasked. */
static bool is_housekeeping(const char *mgid)
{
	struct in6_addr group;

	EXPECT(inet_pton(AF_INET6, mgid, &group));
	return (group.s6_addr[2] == 0x40 || group.s6_addr[2] == 0x60) && group.s6_addr[3] == 0x1b &&
	       (be32toh(group.s6_addr32[3]) <= 0xff || group.s6_addr[12] == 0xff);
}

/* Only a query with the SM's key is told who the members are. */
const char *opensm_memberships(void)
{
	char *rest = output_of("saquery -C vhca0 -P 1 --smkey 1 MCMR"), *line, mgid[64] = "";
	static char text[4096];
	unsigned int port = 0, state;
	char *end = text;

	*end = '\0';
	while ((line = strsep(&rest, "\n"))) {
		sscanf(line, " MGID%*[.]%63s", mgid);
		sscanf(line, " PortGid%*[.]fe80::200:0:0:%x", &port);
		if (sscanf(line, " JoinState%*[.]%x", &state) == 1 && !is_housekeeping(mgid))
			end += sprintf(end, "%s %x %u\n", mgid, port, state);
	}
	/* IPoIB's groups at least must have been there. */
	EXPECT(*mgid);
	return text;
}
