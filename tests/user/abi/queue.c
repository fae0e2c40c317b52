// SPDX-License-Identifier: GPL-2.0
/* The event queue: reading, polling, counting, the backlog and migration. */
#include <pthread.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/syscall.h>
#include "abi.h"

#define MAX_BACKLOG "/proc/sys/net/rdma_ucm/max_backlog"

/* A thread, because a child process has other credentials and may not use the file. */
struct reader {
	pthread_t thread;
	pid_t tid;
	int fd, result;
	struct ucma_abi_event_resp event;
};

static void *read_one_event(void *argument)
{
	struct reader *reader = argument;

	__atomic_store_n(&reader->tid, gettid(), __ATOMIC_RELAXED);
	reader->result = kcma_get_event(reader->fd, &reader->event);
	return NULL;
}

static bool in_write(pid_t tid)
{
	char path[32], *call;
	bool writing;

	snprintf(path, sizeof(path), "/proc/%d/syscall", tid);
	call = read_file(path);
	writing = atoi(call) == SYS_write;
	free(call);
	return writing;
}

static void block_in_get_event(struct reader *reader)
{
	*reader = (struct reader){ .fd = OK(kcma_open(0)) };
	OK(-pthread_create(&reader->thread, NULL, read_one_event, reader));
	AWAIT(__atomic_load_n(&reader->tid, __ATOMIC_RELAXED) && in_write(reader->tid));
}

static int result_of(struct reader *reader)
{
	OK(-pthread_join(reader->thread, NULL));
	return reader->result;
}

/* Returns once the listener's file has been offered every request sent before. */
static void flush_requests(void)
{
	struct pair pair = pending_pair(local4());

	close(pair.listener.fd);
	close(pair.client.fd);
}

static struct end call(const struct end *listener)
{
	return connecting(channel(), RDMA_PS_TCP, ADDR(local4(), local_port(listener)));
}

TEST(poll_reports_only_a_non_empty_queue)
{
	struct pollfd p = { .fd = channel(), .events = POLLIN | POLLRDNORM | POLLOUT | POLLPRI };
	struct ucma_abi_event_resp event;

	EXPECT_EQ(poll(&p, 1, 0), 0);
	EXPECT_ERR(kcma_get_event(p.fd, &event), EAGAIN);
	with_unread_event(p.fd);
	EXPECT_EQ(poll(&p, 1, 0), 1);
	EXPECT_EQ(p.revents, POLLIN | POLLRDNORM);
	OK(kcma_get_event(p.fd, &event));
	EXPECT_EQ(poll(&p, 1, 0), 0);
}

TEST(edge_triggered_epoll_sees_every_event)
{
	struct end end = created(channel(), RDMA_PS_TCP);
	struct epoll_event wanted = { .events = EPOLLIN | EPOLLET };
	int epoll = epoll_create1(0);

	OK(SYS(epoll_ctl(epoll, EPOLL_CTL_ADD, end.fd, &wanted)));
	OK(kcma_resolve_addr(end.fd, end.id, NULL, ADDR(local4(), 1), RESOLVE_MS));
	EXPECT_EQ(epoll_wait(epoll, &wanted, 1, -1), 1);
	OK(kcma_resolve_route(end.fd, end.id, RESOLVE_MS));
	EXPECT_EQ(epoll_wait(epoll, &wanted, 1, -1), 1);
}

TEST(a_blocked_reader_does_not_block_commands)
{
	struct reader reader;
	struct end end;

	block_in_get_event(&reader);
	end = created(reader.fd, RDMA_PS_TCP);
	OK(kcma_resolve_addr(end.fd, end.id, NULL, ADDR(local4(), 1), RESOLVE_MS));
	OK(result_of(&reader));
	EXPECT_EQ(reader.event.uid, end.uid);
}

static void ignore(int signal)
{
}

TEST(a_signal_interrupts_the_wait)
{
	struct reader reader;

	sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = ignore }, NULL);
	block_in_get_event(&reader);
	pthread_kill(reader.thread, SIGUSR1);
	EXPECT_ERR(result_of(&reader), EINTR);
}

TEST(an_event_stays_queued_after_a_fault_and_is_cut_to_the_room_given)
{
	struct end end = with_unread_event(channel());
	struct ucma_abi_event_resp event;
	struct ucma_abi_get_event m = { .response = (uintptr_t)&event };

	EXPECT_ERR(kcma_get_event(end.fd, BAD_POINTER), EFAULT);
	memset(&event, 0xa5, sizeof(event));
	OK(write_command(end.fd, UCMA_CMD_GET_EVENT, 8, 324, &m, sizeof(m)));
	EXPECT_EQ(event.uid, end.uid);
	EXPECT(all_bytes((char *)&event + 320, 4, 0) && all_bytes((char *)&event + 324, 12, 0xa5));
	EXPECT_EQ(destroy(&end), 1);
}

TEST(events_reported_counts_exactly_what_was_read)
{
	struct pair pair = connected_pair(local4());

	EXPECT_EQ(destroy(&pair.client), 3);
	EXPECT(event_within(pair.server.fd, -1));
	EXPECT_EQ(destroy(&pair.server), 1);
	EXPECT_NO_EVENT(pair.server.fd);
	EXPECT_EQ(destroy(&pair.listener), 1);
}

TEST(events_of_an_id_without_a_uid_are_discarded)
{
	int fd = channel();
	uint32_t id;

	OK(kcma_create_id(fd, 0, RDMA_PS_TCP, 0, &id));
	OK(kcma_resolve_addr(fd, id, NULL, ADDR(local4(), 1), RESOLVE_MS));
	AWAIT(!kcma_resolve_route(fd, id, RESOLVE_MS));
	EXPECT_NO_EVENT(fd);
}

TEST(an_unaccepted_child_hears_nothing_of_its_peer_leaving, .only = ROCE)
{
	struct pair pair = pending_pair(local4());
	struct ucma_abi_conn_param param = conn_param(&pair.server);
	struct ib_uverbs_qp_attr attr;

	OK(kcma_init_qp_attr(pair.server.fd, pair.server.id, IBV_QPS_RTR, &attr));
	destroy(&pair.client);
	AWAIT(kcma_init_qp_attr(pair.server.fd, pair.server.id, IBV_QPS_RTR, &attr) == -EINVAL);
	EXPECT_ERR(kcma_accept(pair.server.fd, pair.server.id, 0, &param, NULL), EINVAL);
	EXPECT_NO_EVENT(pair.server.fd);
}

TEST(an_unread_request_dies_with_the_listener)
{
	struct end listener = listening(channel(), RDMA_PS_TCP, ADDR(local4(), 0), 0);
	struct end client = call(&listener);

	EXPECT(event_within(listener.fd, -1));
	EXPECT_EQ(destroy(&listener), 0);
	EXPECT_EVENT(client.fd, REJECTED, BY_CONSUMER);
	EXPECT_NO_EVENT(listener.fd);
	EXPECT_ERR(kcma_destroy_id(listener.fd, client.id + 1, NULL), ENOENT);
}

/* Fills a backlog of two, and has a third request dropped on RoCE or refused on iWARP. */
static struct end overflow_backlog_of_two(uint32_t asked)
{
	struct end listener = listening(channel(), RDMA_PS_TCP, ADDR(local4(), 0), asked), third;

	call(&listener);
	call(&listener);
	AWAIT(ids_in_state("CONNECT") == 4);
	third = call(&listener);
	if (on_iwarp()) {
		EXPECT_EVENT(third.fd, REJECTED, BY_CONSUMER);
	} else {
		flush_requests();
		EXPECT_NO_EVENT(third.fd);
	}
	requested(&listener, NULL);
	requested(&listener, NULL);
	return listener;
}

TEST(backlog_counts_unread_requests)
{
	struct end listener = overflow_backlog_of_two(2);

	/* Reading freed the slots, although nothing was accepted. RoCE's peer asks again. */
	if (on_iwarp())
		call(&listener);
	requested(&listener, NULL);
	EXPECT_NO_EVENT(listener.fd);
}

TEST(backlog_is_capped_by_the_sysctl)
{
	EXPECT(!strcmp(read_file(MAX_BACKLOG), OURS_OR_STOCK("16384\n", "1024\n")));
	set_for_this_case(MAX_BACKLOG, "2");
	overflow_backlog_of_two(100);
}

TEST(backlog_zero_means_the_sysctl)
{
	set_for_this_case(MAX_BACKLOG, "2");
	overflow_backlog_of_two(0);
}

TEST(migrate_moves_the_id_and_its_events_in_order)
{
	struct end end = with_unread_event(channel());
	struct end stays = created(end.fd, RDMA_PS_TCP), native = with_unread_event(channel());
	uint32_t events;

	OK(kcma_resolve_route(end.fd, end.id, RESOLVE_MS));
	OK(kcma_resolve_addr(end.fd, stays.id, NULL, ADDR(local4(), 1), RESOLVE_MS));
	OK(kcma_migrate_id(native.fd, end.id, end.fd, &events));
	EXPECT_EQ(events, 0);
	EXPECT_EQ(EXPECT_EVENT(native.fd, ADDR_RESOLVED, 0).id, native.id);
	EXPECT_EQ(EXPECT_EVENT(native.fd, ADDR_RESOLVED, 0).id, end.id);
	EXPECT_EQ(EXPECT_EVENT(native.fd, ROUTE_RESOLVED, 0).id, end.id);
	EXPECT_EQ(EXPECT_EVENT(end.fd, ADDR_RESOLVED, 0).id, stays.id);
	EXPECT_NO_EVENT(end.fd);
	EXPECT_ERR(kcma_destroy_id(end.fd, end.id, NULL), EINVAL);

	close(end.fd);
	OK(kcma_migrate_id(native.fd, end.id, native.fd, &events));
	EXPECT_EQ(events, 2);
	end.fd = native.fd;
	EXPECT_EQ(destroy(&end), 2);
}

TEST(migrate_checks_the_descriptor_and_the_handle)
{
	struct end end = created(channel(), RDMA_PS_TCP);
	int fd = channel();
	uint32_t events;
	struct ucma_abi_migrate_id m = {
		.response = (uintptr_t)&events, .id = end.id, .fd = end.fd,
	};

	EXPECT_ERR(kcma_migrate_id(fd, end.id, 999, NULL), ENOENT);
	EXPECT_ERR(kcma_migrate_id(fd, end.id, open("/dev/null", O_RDWR), NULL), EINVAL);
	EXPECT_ERR(kcma_migrate_id(fd, end.id, fd, NULL), EINVAL);
	EXPECT_ERR(kcma_migrate_id(fd, NO_SUCH_HANDLE, end.fd, NULL), ENOENT);
	/* This command alone does not look at the room for its reply. */
	OK(write_command(fd, UCMA_CMD_MIGRATE_ID, 16, 0, &m, sizeof(m)));
	OK(kcma_destroy_id(fd, end.id, NULL));
}

TEST(a_migrated_listener_hears_new_requests_on_the_new_file)
{
	struct end listener = listening(channel(), RDMA_PS_TCP, ADDR("0.0.0.0", 0), 0);
	struct end client, server;
	int old_fd = listener.fd;

	listener.fd = channel();
	OK(kcma_migrate_id(listener.fd, listener.id, old_fd, NULL));
	close(old_fd);
	client = call(&listener);
	server = requested(&listener, NULL);
	establish(&client, &server);
}

TEST(migrate_wakes_the_new_files_readers, .only = OURS)
{
	struct end end = with_unread_event(channel());
	struct reader reader;

	block_in_get_event(&reader);
	OK(kcma_migrate_id(reader.fd, end.id, end.fd, NULL));
	OK(result_of(&reader));
	EXPECT_EQ(reader.event.uid, end.uid);
}

TEST(an_unread_request_has_no_handle_yet, .only = OURS)
{
	struct end listener = listening(channel(), RDMA_PS_TCP, ADDR(local4(), 0), 0);
	struct end client = call(&listener);

	EXPECT(event_within(listener.fd, -1));
	EXPECT_ERR(kcma_destroy_id(listener.fd, client.id + 1, NULL), ENOENT);
	EXPECT_EQ(requested(&listener, NULL).id, client.id + 1);
}

TEST(unread_requests_migrate_with_their_children, .only = OURS)
{
	struct end listener = listening(channel(), RDMA_PS_TCP, ADDR(local4(), 0), 0);
	struct end client = call(&listener), server;
	int old_fd = listener.fd;

	EXPECT(event_within(old_fd, -1));
	listener.fd = channel();
	OK(kcma_migrate_id(listener.fd, listener.id, old_fd, NULL));
	close(old_fd);
	server = requested(&listener, NULL);
	establish(&client, &server);
}
