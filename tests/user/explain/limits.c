// SPDX-License-Identifier: GPL-2.0
/* Limits on ids and events, memory cgroups, and batch reads. */
#include <pthread.h>
#include <sys/wait.h>
#include "explain.h"

static int try_create(int fd)
{
	uint32_t id;

	return kcma_create_id(fd, 1, RDMA_PS_TCP, 0, &id);
}

static int queue_event(const struct end *end, int status)
{
	return kcma_write_cm_event(end->fd, end->id, KCMA_EVENT_USER, status, 0);
}

static long long charged(void)
{
	return atoll(read_file(CGROUP "memory.current"));
}

TEST(limits_have_their_stated_defaults_and_cannot_be_escaped)
{
	EXPECT_EQ(atoi(read_file(UCM_SYSCTL "max_ids_per_user")), 262144);
	EXPECT_EQ(atoi(read_file(UCM_SYSCTL "max_events_per_file")), 1048576);
	EXPECT_ERR(try_write_file(UCM_SYSCTL "max_ids_per_user", "-1"), EINVAL);
	set_for_this_case(UCM_SYSCTL "max_ids_per_user", "1");
	OK(try_create(channel()));
	OK(SYS(unshare(CLONE_NEWNET)));
	EXPECT_ERR(try_write_file(UCM_SYSCTL "max_ids_per_user", "9"), ENOENT);
	EXPECT_ERR(try_create(channel()), EMFILE);
}

TEST(the_id_limit_spans_a_users_files_and_spares_other_users)
{
	int first = channel(), second = channel();
	struct end end;

	set_for_this_case(UCM_SYSCTL "max_ids_per_user", "2");
	end = created(first, RDMA_PS_TCP);
	OK(try_create(second));
	EXPECT_ERR(try_create(second), EMFILE);
	OK(kcma_migrate_id(second, end.id, first, NULL));
	EXPECT_ERR(try_create(first), EMFILE);
	OK(kcma_destroy_id(second, end.id, NULL));
	OK(try_create(first));

	OK(SYS(setuid(NOBODY)));
	first = channel();
	OK(try_create(first));
	OK(try_create(first));
	EXPECT_ERR(try_create(first), EMFILE);
}

static int try_join(const struct end *end, const char *ip, uint32_t *group)
{
	return kcma_join_mcast(end->fd, end->id, 1, ADDR(ip, 0), 0, group);
}

TEST(a_group_counts_as_an_id_until_its_own_file_leaves_it)
{
	struct end end = created(channel(), RDMA_PS_UDP);
	uint32_t group, other;

	OK(kcma_bind(end.fd, end.id, ADDR(local4(), 0)));
	set_for_this_case(UCM_SYSCTL "max_ids_per_user", "2");
	OK(try_join(&end, "239.1.2.3", &group));
	EXPECT_ERR(try_join(&end, "239.1.2.4", &other), EMFILE);
	EXPECT_ERR(kcma_leave_mcast(channel(), group, NULL), EINVAL);
	EXPECT_ERR(try_create(end.fd), EMFILE);
	OK(kcma_leave_mcast(end.fd, group, NULL));
	OK(try_join(&end, "239.1.2.4", &other));
}

TEST(an_id_without_a_uid_takes_no_event)
{
	struct end end = { .fd = channel() };

	OK(kcma_create_id(end.fd, 0, RDMA_PS_TCP, 0, &end.id));
	EXPECT_ERR(queue_event(&end, 0), EINVAL);
	EXPECT_NO_EVENT(end.fd);
}

#define MANY_EVENTS 50000

struct drain {
	int fd;
	int next;		/* the status that must come next */
};

static void *drain_in_order(void *arg)
{
	struct ucma_abi_event_resp event;
	struct drain *drain = arg;

	while (!kcma_get_event(drain->fd, &event))
		EXPECT_EQ(event.status, drain->next++);
	return NULL;
}

/* The move lets go of the file's lock on its way, and so lets the reader in. */
TEST(a_long_queue_that_migrates_under_its_reader_stays_in_order)
{
	struct end end = created(channel(), RDMA_PS_TCP);
	struct drain drain = { .fd = end.fd };
	uint32_t reported;
	pthread_t reader;
	int to = channel();

	for (int i = 0; i < MANY_EVENTS; i++)
		OK(queue_event(&end, i));
	OK(-pthread_create(&reader, NULL, drain_in_order, &drain));
	OK(kcma_migrate_id(to, end.id, end.fd, &reported));
	OK(-pthread_join(reader, NULL));
	EXPECT_EQ(reported, drain.next);

	drain.fd = to;
	drain_in_order(&drain);
	EXPECT_EQ(drain.next, MANY_EVENTS);
}

/* The request is dropped while the limit holds, and its retry gets through afterwards. */
static void expect_request_to_wait(const struct end *listener, const char *limit, const char *low,
				   const char *reason)
{
	long long before = counter(reason);

	set_for_this_case(limit, low);
	connect_within(local4(), local_port(listener), 30000);
	AWAIT(counter(reason) > before);
	write_file(limit, "100");
}

TEST(a_request_past_the_id_limit_is_dropped_and_retried)
{
	struct end listener = listening(channel(), RDMA_PS_TCP, ADDR(local4(), 0), 0);

	expect_request_to_wait(&listener, UCM_SYSCTL "max_ids_per_user", "2", "reason.id_limit");
	requested(&listener, NULL);
}

TEST(a_request_past_the_event_limit_is_dropped_and_retried)
{
	struct end listener = listening(channel(), RDMA_PS_TCP, ADDR(local4(), 0), 0);

	OK(queue_event(&listener, 0));
	expect_request_to_wait(&listener, UCM_SYSCTL "max_events_per_file", "1",
			       "reason.event_limit");
	expect_event(HERE, listener.fd, KCMA_EVENT_USER, 0);
	requested(&listener, NULL);
}

TEST(the_event_limit_refuses_new_work_but_loses_no_event)
{
	struct pair pair = connected_pair(local4());
	long long disconnects = counter("event.disconnected");

	set_for_this_case(UCM_SYSCTL "max_events_per_file", "2");
	OK(queue_event(&pair.client, 0));
	OK(queue_event(&pair.client, 0));
	EXPECT_ERR(queue_event(&pair.client, 0), ENOBUFS);
	OK(queue_event(&pair.server, 0));
	OK(kcma_disconnect(pair.server.fd, pair.server.id));
	AWAIT(counter("event.disconnected") > disconnects);
	expect_event(HERE, pair.client.fd, KCMA_EVENT_USER, 0);
	expect_event(HERE, pair.client.fd, KCMA_EVENT_USER, 0);
	EXPECT_EVENT(pair.client.fd, DISCONNECTED, 0);
	OK(queue_event(&pair.client, 0));
}

/* A cgroup takes its charges in batches of up to 256 KiB, hence the numbers. */
TEST(ids_and_events_are_charged_to_the_callers_cgroup)
{
	long long before;
	struct end end;
	int fd;

	enter_cgroup("max");
	fd = channel();
	before = charged();
	for (int i = 0; i < 4000; i++)
		end = created(fd, RDMA_PS_TCP);
	EXPECT(charged() - before > 4000 * 800);
	before = charged();
	for (int i = 0; i < 20000; i++)
		OK(queue_event(&end, 0));
	EXPECT(charged() - before > 20000 * 40);
}

TEST(requests_cost_the_listeners_cgroup_nothing)
{
	struct end listener;
	long long before;
	int clients;

	enter_cgroup("max");
	listener = listening(channel(), RDMA_PS_TCP, ADDR(local4(), 0), 0);
	write_file("/sys/fs/cgroup/cgroup.procs", "0");
	before = charged();
	clients = channel();
	for (int i = 0; i < 600; i++) {
		connecting(clients, RDMA_PS_TCP, ADDR(local4(), local_port(&listener)));
		/* Unanswered, they would use up ib_mad's slots. The new ids stay. */
		OK(kcma_reject(listener.fd, requested(&listener, NULL).id, 0, NULL, 0));
		EXPECT_EVENT(clients, REJECTED, REJ_CONSUMER);
	}
	EXPECT(charged() - before < 300000);
}

TEST(read_returns_whole_events_in_order)
{
	struct end end = created(channel(), RDMA_PS_TCP), ends[6];
	struct ucma_abi_event_resp events[8];
	uint32_t reported;

	EXPECT_ERR(kcma_read_events(end.fd, events, 8), EAGAIN);
	for (int i = 0; i < 6; i++) {
		ends[i] = i ? created(end.fd, RDMA_PS_TCP) : end;
		OK(queue_event(&ends[i], i));
	}
	EXPECT_ERR(SYS(read(end.fd, events, sizeof(*events) - 1)), EINVAL);
	EXPECT_ERR(kcma_read_events(end.fd, (void *)8, 8), EFAULT);
	EXPECT_EQ(read(end.fd, events, 3 * sizeof(*events) - 1), 2 * sizeof(*events));
	OK(kcma_get_event(end.fd, &events[2]));
	EXPECT_EQ(kcma_read_events(end.fd, &events[3], 5), 3);
	for (int i = 0; i < 6; i++) {
		EXPECT_EQ(events[i].status, i);
		EXPECT(events[i].id == ends[i].id && events[i].uid == ends[i].uid);
		events[i].status = 2;
		events[i].id = ends[2].id;
		events[i].uid = ends[2].uid;
	}
	for (int i = 0; i < 6; i++)
		EXPECT(!memcmp(&events[i], &events[2], sizeof(*events)));
	for (int i = 0; i < 6; i++) {
		OK(kcma_destroy_id(end.fd, ends[i].id, &reported));
		EXPECT_EQ(reported, 1);
	}
}

TEST(read_waits_for_the_first_event_and_hands_over_requests)
{
	struct end listener = listening(OK(kcma_open(0)), RDMA_PS_TCP, ADDR(local4(), 0), 1);
	struct end client = call(&listener, local4()), server = { .fd = listener.fd, .uid = 1 };
	struct ucma_abi_event_resp events[4];
	int status;

	EXPECT_EQ(kcma_read_events(listener.fd, events, 4), 1);
	EXPECT_EQ(events[0].event, RDMA_CM_EVENT_CONNECT_REQUEST);
	EXPECT_IN(line_of(&listener), " backlog=0/1 ");
	server.id = events[0].id;
	establish(&client, &server);

	OK(kcma_resolve_addr(listener.fd, created(listener.fd, RDMA_PS_TCP).id, NULL,
			     ADDR(ABSENT4, 1), 100));
	EXPECT_EQ(kcma_read_events(listener.fd, events, 4), 1);
	EXPECT_EQ(events[0].event, RDMA_CM_EVENT_ADDR_ERROR);

	if (!fork())
		_exit(kcma_read_events(client.fd, events, 4) != -EACCES);
	OK(SYS(wait(&status)));
	EXPECT_EQ(status, 0);
}
