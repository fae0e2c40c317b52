// SPDX-License-Identifier: GPL-2.0
/* The files in /proc/net/rdma_cm, who may see what in them, and the tracepoints. */
#include <pthread.h>
#include <sys/prctl.h>
#include <time.h>
#include "explain.h"

#define TRACING "/sys/kernel/tracing/"
#define RING_SIZE 512
#define MANY_IDS 100000

static long long field(const char *line, const char *key)
{
	EXPECT_IN(line, format(" %s=", key));
	return atoll(strstr(line, format(" %s=", key)) + strlen(key) + 2);
}

static struct end with_a_failure(void)
{
	struct end end = created(channel(), RDMA_PS_TCP);

	EXPECT_ERR(kcma_bind(end.fd, end.id, ADDR(SILENT4, 1234)), EADDRNOTAVAIL);
	return end;
}

static int lines_in(FILE *file)
{
	static char buffer[65536];
	int lines = 0;
	size_t size;

	while ((size = fread(buffer, 1, sizeof(buffer), file)))
		for (char *at = buffer; (at = memchr(at, '\n', buffer + size - at)); at++)
			lines++;
	return lines;
}

TEST(ids_shows_each_state_of_a_connection)
{
	struct end listener = listening(channel(), RDMA_PS_TCP, ADDR(local6(), 7010), 3), server;
	struct end end = created(channel(), RDMA_PS_TCP);
	struct ucma_abi_conn_param param = conn_param(&end);
	char *line;

	EXPECT(in_state(&end, "idle"));
	OK(kcma_bind(end.fd, end.id, ADDR(local6(), 7011)));
	EXPECT(in_state(&end, "bound"));
	OK(kcma_resolve_addr(end.fd, end.id, NULL, ADDR(local6(), 7010), RESOLVE_MS));
	EXPECT_EVENT(end.fd, ADDR_RESOLVED, 0);
	EXPECT(in_state(&end, "addr_resolved"));
	OK(kcma_resolve_route(end.fd, end.id, RESOLVE_MS));
	EXPECT_EVENT(end.fd, ROUTE_RESOLVED, 0);
	EXPECT(in_state(&end, "route_resolved"));
	OK(kcma_connect(end.fd, end.id, &param, NULL));
	EXPECT(event_within(listener.fd, -1));
	EXPECT_IN(line_of(&listener), " backlog=1/3 ");
	server = requested(&listener, NULL);
	EXPECT_IN(line_of(&listener), " backlog=0/3 ");
	EXPECT(in_state(&server, "request_received"));

	usleep(50000);
	line = line_of(&end);
	EXPECT_IN(line, format(" uid=0 pid=%d owner=explain ps=tcp qp_type=rc ", getpid()));
	EXPECT_IN(line, format(" src=[%s]:7011 dst=[%s]:7010 ", local6(), local6()));
	EXPECT_IN(line, format(" dev=rxe0 port=1 qpn=%u ", param.qp_num));
	EXPECT_NOT_IN(line, " reason=");
	EXPECT(field(line, "state_ms") >= 40 && field(line, "age_ms") >= field(line, "state_ms"));

	param = conn_param(&server);
	OK(kcma_accept(server.fd, server.id, server.uid, &param, NULL));
	EXPECT_EVENT(end.fd, CONNECT_RESPONSE, 0);
	EXPECT(in_state(&server, "reply_sent") && in_state(&end, "reply_received"));
	OK(kcma_accept(end.fd, end.id, 0, NULL, NULL));
	EXPECT_EVENT(server.fd, ESTABLISHED, 0);
	EXPECT(in_state(&server, "established") && in_state(&end, "established"));
	EXPECT(field(line_of(&end), "age_ms") - field(line_of(&end), "state_ms") >= 30);
	OK(kcma_disconnect(end.fd, end.id));
	EXPECT_EVENT(server.fd, DISCONNECTED, 0);
	EXPECT(in_state(&server, "disconnected") && in_state(&end, "disconnecting"));
}

TEST(a_connection_counts_its_events_and_no_failure)
{
	struct pair pair;
	char *failures = read_file(PROC "failures");
	long long established = counter("event.established");
	long long requests = counter("event.connect_request");

	pair = connected_pair(local4());
	EXPECT_EQ(counter("ids"), 3);
	EXPECT_EQ(counter("event.established"), established + 1);
	EXPECT_EQ(counter("event.connect_request"), requests + 1);
	OK(kcma_disconnect(pair.client.fd, pair.client.id));
	EXPECT_EVENT(pair.server.fd, DISCONNECTED, 0);
	OK(kcma_disconnect(pair.server.fd, pair.server.id));
	EXPECT_EVENT(pair.client.fd, DISCONNECTED, 0);
	close(pair.client.fd);
	close(pair.server.fd);
	AWAIT(counter("ids") == 0);
	EXPECT(!strcmp(read_file(PROC "failures"), failures));
}

TEST(each_namespace_has_its_own_files_and_a_bounded_ring)
{
	int home = open("/proc/self/ns/net", O_RDONLY);
	long long at_home = counter("reason.bad_argument");
	struct end outside = with_a_failure(), inside;
	char *ring;

	OK(SYS(unshare(CLONE_NEWNET)));
	EXPECT(!*read_file(PROC "ids") && !*read_file(PROC "failures"));
	inside = created(channel(), RDMA_PS_TCP);
	for (int i = 0; i < 600; i++)
		EXPECT_ERR(kcma_bind(inside.fd, inside.id, ADDR("fe80::1", 2000 + i)), EINVAL);
	EXPECT_EQ(counter("ids"), 1);
	EXPECT_EQ(counter("reason.bad_argument"), 600);
	ring = read_file(PROC "failures");
	EXPECT_EQ(field(format(" %s", ring), "seq"), 600 - RING_SIZE + 1);
	EXPECT_EQ(field(line_with(ring, " seq="), "seq"), 600);
	EXPECT(llabs(field(line_with(ring, " seq="), "time") - time(NULL)) < 60);
	EXPECT_EQ(lines_in(fopen(PROC "failures", "r")), RING_SIZE);

	OK(SYS(setns(home, CLONE_NEWNET)));
	EXPECT(*line_of(&outside) && !*line_of(&inside));
	EXPECT_EQ(counter("reason.bad_argument"), at_home);
}

TEST(a_failed_bind_is_recorded_with_the_address_asked_for)
{
	with_a_failure();
	EXPECT_IN(line_with(read_file(PROC "failures"), " seq="), " src=" SILENT4 ":1234 ");
}

TEST(another_user_sees_neither_owners_nor_failures)
{
	struct end roots = with_a_failure(), own;
	char *number = format(" id=%llu ", why_of(&roots).number), *line;

	OK(kcma_bind(roots.fd, roots.id, ADDR(local4(), 7012)));
	OK(SYS(setuid(NOBODY)));
	own = with_a_failure();
	line = line_with(read_file(PROC "ids"), number);
	EXPECT_IN(line, " state=bound ");
	EXPECT_IN(line, " uid=0 ");
	EXPECT_IN(line, ":7012 ");
	EXPECT_NOT_IN(line, " pid=");
	EXPECT_NOT_IN(line, " owner=");
	EXPECT_NOT_IN(line, " reason=");
	EXPECT_IN(line_of(&own), format(" uid=%d pid=%d owner=explain ", NOBODY, getpid()));
	EXPECT_IN(line_of(&own), " reason=address_not_local ");

	line = read_file(PROC "failures");
	EXPECT_IN(line, format(" id=%llu ", why_of(&own).number));
	EXPECT_EQ(*line_with(line, " uid=0 "), '\0');
	EXPECT_IN(output_of("kcma ids :7012"), " uid=0\n");
	EXPECT_ERR(try_write_file(CM_SYSCTL "connect_timeout_ms", "1"), EACCES);
}

TEST(process_names_are_escaped)
{
	const char *escaped = "a\\040id\\0751\\012\\033[m\"\\134\\377";
	char *in_json = "a\\\\040id\\\\0751\\\\012\\\\033[m\\\"\\\\134\\\\377";
	struct end end;

	OK(SYS(prctl(PR_SET_NAME, "a id=1\n\033[m\"\\\377")));
	end = with_a_failure();
	EXPECT_IN(line_of(&end), format(" owner=%s ", escaped));
	EXPECT_IN(line_with(read_file(PROC "failures"), " seq="), format(" owner=%s ", escaped));
	EXPECT_IN(output_of("kcma ids"), escaped);
	EXPECT_IN(output_of("kcma why -c 1"), escaped);
	EXPECT_IN(output_of("kcma status"), escaped);
	EXPECT_IN(output_of("kcma --json ids"), format("\"owner\":\"%s\"", in_json));
}

TEST(tracepoints_follow_an_id_from_its_creation)
{
	struct pair pair;
	char *trace, *id, *where;

	write_file(TRACING "events/kcma/enable", "1");
	pair = pending_pair(local4());
	OK(kcma_reject(pair.server.fd, pair.server.id, 0, NULL, 0));
	EXPECT_EVENT(pair.client.fd, REJECTED, 28);
	write_file(TRACING "events/kcma/enable", "0");
	trace = read_file(TRACING "trace");

	id = format("id=%llu ", why_of(&pair.client).number);
	EXPECT_IN(trace, format("kcma_create: %sparent=0 ", id));
	EXPECT_IN(trace, format("kcma_create: id=%llu parent=%llu ", why_of(&pair.server).number,
				why_of(&pair.listener).number));
	EXPECT_IN(trace, format("kcma_state: %sfrom=idle to=bound ", id));
	EXPECT_IN(trace, format("kcma_state: %sfrom=route_resolved to=request_sent ", id));
	EXPECT_IN(trace, format("kcma_event: %sevent=rejected status=28", id));
	EXPECT_IN(trace, format("kcma_failure: %sstep=connect reason=peer_rejected error=28", id));

	where = format(" src=%s:%u dst=%s:%u dev=rxe0 netns=", local4(), local_port(&pair.client),
		       local4(), local_port(&pair.listener));
	EXPECT_IN(line_with(trace, format("kcma_state: %s", id)), where);
	EXPECT_IN(line_with(trace, format("kcma_event: %s", id)), where);
	EXPECT_IN(line_with(trace, format("kcma_failure: %s", id)), where);
}

static bool finished_reading;

static void *count_remaining_lines(void *file)
{
	long lines = lines_in(file);

	__atomic_store_n(&finished_reading, true, __ATOMIC_RELEASE);
	return (void *)lines;
}

TEST(connections_are_made_while_100000_ids_are_read, .only = BY_NAME, .seconds = 200)
{
	int fd = channel(), connections = 0;
	pthread_t reader;
	char first[256];
	void *lines;
	FILE *file;

	for (int i = 0; i < MANY_IDS; i++)
		created(fd, RDMA_PS_TCP);
	EXPECT_EQ(counter("ids"), MANY_IDS);

	/* A reader that stops half-way holds nothing. */
	file = fopen(PROC "ids", "r");
	EXPECT(fgets(first, sizeof(first), file));
	connected_pair(local4());

	OK(-pthread_create(&reader, NULL, count_remaining_lines, file));
	while (connections < 10 && !__atomic_load_n(&finished_reading, __ATOMIC_ACQUIRE)) {
		connected_pair(local4());
		connections++;
	}
	OK(-pthread_join(reader, &lines));
	EXPECT(connections > 1);
	/* Ids made after the first read are left out, so that a reader always comes to the end. */
	EXPECT_EQ((long)lines + 1, MANY_IDS);
}
