// SPDX-License-Identifier: GPL-2.0
/* A program that destroys an id on one event of a batch meets no other event of that id. */
#include "additions.h"

#define BATCH 64

static struct ucma_abi_event_resp events[BATCH];

static void post(const struct end *end)
{
	OK(kcma_write_cm_event(end->fd, end->id, KCMA_EVENT_USER, 0, 0));
}

static int read_batch(int fd)
{
	return kcma_read_events(fd, events, BATCH);
}

TEST(a_batch_ends_before_an_ids_second_event)
{
	int fd = channel();
	struct end a = created(fd, RDMA_PS_TCP), b = created(fd, RDMA_PS_TCP);
	struct end c = created(fd, RDMA_PS_TCP);
	const struct end *order[] = { &a, &b, &a, &c, &b, &b };

	for (size_t i = 0; i < ARRAY_SIZE(order); i++)
		post(order[i]);
	EXPECT_EQ(read_batch(fd), 2);
	EXPECT(events[0].uid == a.uid && events[1].uid == b.uid);
	OK(kcma_destroy_id(fd, a.id, NULL));
	EXPECT_EQ(read_batch(fd), 2);
	EXPECT(events[0].uid == c.uid && events[1].uid == b.uid);
	EXPECT_EQ(read_batch(fd), 1);
	EXPECT_ERR(read_batch(fd), EAGAIN);
}

TEST(each_batch_takes_one_event_of_every_id)
{
	struct end ends[BATCH / 2];
	int fd = channel();

	for (size_t i = 0; i < ARRAY_SIZE(ends); i++)
		ends[i] = created(fd, RDMA_PS_TCP);
	for (size_t i = 0; i < 3 * ARRAY_SIZE(ends); i++)
		post(&ends[i % ARRAY_SIZE(ends)]);
	for (int round = 0; round < 3; round++)
		EXPECT_EQ(read_batch(fd), ARRAY_SIZE(ends));
}

TEST(a_slow_loop_may_free_a_connection_on_disconnected, .only = ROCE)
{
	struct pair pair = connected_pair(local4());
	int fd = pair.client.fd;

	OK(kcma_disconnect(fd, pair.client.id));
	EXPECT_EVENT(pair.server.fd, DISCONNECTED, 0);
	OK(kcma_disconnect(pair.server.fd, pair.server.id));
	sleep(20);
	EXPECT_EQ(read_batch(fd), 1);
	EXPECT_EQ(events[0].event, RDMA_CM_EVENT_DISCONNECTED);
	EXPECT(event_within(fd, 0));	/* TIMEWAIT_EXIT */
	OK(kcma_destroy_id(fd, pair.client.id, NULL));
	EXPECT_ERR(read_batch(fd), EAGAIN);
}

TEST(a_server_may_free_its_listener_on_the_first_request)
{
	struct end listener = listening(channel(), RDMA_PS_TCP, ADDR(local4(), 0), 0), second;
	uint16_t port = local_port(&listener);

	connecting(channel(), RDMA_PS_TCP, ADDR(local4(), port));
	sleep(1);
	second = connecting(channel(), RDMA_PS_TCP, ADDR(local4(), port));
	sleep(1);
	EXPECT_EQ(read_batch(listener.fd), 1);
	EXPECT(event_within(listener.fd, 0));
	OK(kcma_destroy_id(listener.fd, listener.id, NULL));
	EXPECT_ERR(read_batch(listener.fd), EAGAIN);
	EXPECT_EVENT(second.fd, REJECTED, ROCE_OR_IWARP(28, -ECONNRESET));
}
