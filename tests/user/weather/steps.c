// SPDX-License-Identifier: GPL-2.0
/* Steps that the cases share. */
#include <pthread.h>
#include <sys/mman.h>
#include "weather.h"

#include "../network/helpers.c"

#define FIRST_DEAD_HOST 100

static struct crowd crowd_alloc(int count)
{
	struct crowd crowd = { channel(), count, calloc(count, sizeof(struct end)) };

	EXPECT(crowd.ends);
	return crowd;
}

struct crowd crowd_for_server(int count)
{
	struct crowd crowd = crowd_alloc(count);

	for (int i = 0; i < count; i++)
		crowd.ends[i] = routed_from(crowd.fd, LEFT, RIGHT, PORT);
	return crowd;
}

struct crowd crowd_for_dead_hosts(int count, int hosts)
{
	struct crowd crowd = crowd_alloc(count);
	char ip[INET_ADDRSTRLEN + 8];

	for (int i = 0; i < count; i++) {
		snprintf(ip, sizeof(ip), "198.51.100.%d", FIRST_DEAD_HOST + i % hosts);
		if (i < hosts)
			neighbour_set("left", ip, OTHER_MAC);
		crowd.ends[i] = routed_from(crowd.fd, LEFT, ip, PORT);
	}
	return crowd;
}

void crowd_connect(const struct crowd *crowd)
{
	for (int i = 0; i < crowd->count; i++)
		start_connect(&crowd->ends[i]);
}

/* @count of the ids get the event, each once. */
void crowd_expect(const struct crowd *crowd, int count, uint32_t type, int status)
{
	bool *seen = calloc(crowd->count, sizeof(*seen));

	while (count--) {
		uint64_t index = expect_event(HERE, crowd->fd, type, status).uid - crowd->ends->uid;

		EXPECT(index < (uint64_t)crowd->count && !seen[index]);
		seen[index] = true;
	}
	EXPECT_NO_EVENT(crowd->fd);
	free(seen);
}

struct end server_on_the_right(int backlog)
{
	return listening(channel(), RDMA_PS_TCP, ADDR(RIGHT, PORT), backlog);
}

struct end client_on_the_left(void)
{
	return routed_from(channel(), LEFT, RIGHT, PORT);
}

long long start_connect(struct end *client)
{
	struct ucma_abi_conn_param param = conn_param(client);
	long long now = now_ms();

	OK(kcma_connect(client->fd, client->id, &param, NULL));
	return now;
}

long long start_accept(struct end *child)
{
	struct ucma_abi_conn_param param = conn_param(child);
	long long now = now_ms();

	OK(kcma_accept(child->fd, child->id, child->uid, &param, NULL));
	return now;
}

void refuse(struct end child)
{
	OK(kcma_reject(child.fd, child.id, 0, NULL, 0));
}

/* Both ends of the cable are on this host, so without accept_local each takes the other for forged. */
static const char *hearing_of(const char *netdev)
{
	static char path[64];

	snprintf(path, sizeof(path), SYSCTL("ipv4/conf/%s/accept_local"), netdev);
	return path;
}

void deafen(const char *netdev)
{
	set_for_this_case(hearing_of(netdev), "0");
}

void restore_hearing(const char *netdev)
{
	write_file(hearing_of(netdev), "1");
}

long packets_from_the_left(void)
{
	long before, count = -1;

	/* rxe sends from a worker, and ib_core keeps a count that it has read for 10 ms. */
	do {
		before = count;
		usleep(20000);
		count = atol(read_file("/sys/class/infiniband/left/ports/1/hw_counters/sent_pkts"));
	} while (count != before);
	return count;
}

long counter(const char *name)
{
	char *lines = read_file("/proc/net/rdma_cm/stats"), *line;

	while ((line = strsep(&lines, "\n")))
		if (!strcmp(strsep(&line, " "), name))
			return atol(line);
	FAIL("the statistics lack %s", name);
}

void expect_reason(const struct end *end, enum kcma_reason reason)
{
	struct kcma_why why;

	OK(kcma_why(end->fd, end->id, &why));
	EXPECT_EQ(why.reason, reason);
}

void expect_within(const char *file, int line, long long since, long long most_ms)
{
	long long elapsed = now_ms() - since;

	if (elapsed > most_ms)
		fail_at(file, line, "took %lld ms, expected %lld at most", elapsed, most_ms);
}

bool kernel_limits_mads(void)
{
	return kernel_since(6, 18);
}

static void introduce_the_ends(void)
{
	neighbour_set("left", RIGHT, RIGHT_MAC);
}

int main(int argc, char **argv)
{
	/* Each case is forked, and so starts with the neighbour that another may have changed. */
	pthread_atfork(NULL, NULL, introduce_the_ends);
	/* A page that comes from the host later would let the clock race. */
	OK(SYS(mlockall(MCL_CURRENT)));
	return run_cases(argc, argv);
}
