// SPDX-License-Identifier: GPL-2.0
/* Many connects at once, to servers that are slow, far away or busy. */
#include "weather.h"

#define CROWD	700
#define STORM	1100	/* more than stock's backlog holds */
#define MASS	3000	/* several times what the receive queue of a port's QP1 holds */

static int read_requests(const struct end *listener, struct end *children)
{
	int count = 0;

	while (event_within(listener->fd, 20))
		children[count++] = requested(listener, NULL);
	return count;
}

TEST(a_server_that_answers_slowly_is_sent_every_request)
{
	struct end listener = server_on_the_right(0), children[CROWD];
	struct crowd crowd = crowd_for_server(CROWD);
	int arrived = 0, answered = 0;

	for (int i = 1; i <= CROWD; i++) {
		start_connect(&crowd.ends[i - 1]);
		if (i % 50)
			continue;
		arrived += read_requests(&listener, children + arrived);
		refuse(children[answered++]);
	}
	arrived += read_requests(&listener, children + arrived);
	EXPECT_EQ(arrived, kernel_limits_mads() ? MAD_LIMIT + answered : CROWD);

	for (; answered < CROWD; answered++)
		refuse(answered < arrived ? children[answered] : requested(&listener, NULL));
	crowd_expect(&crowd, CROWD, RDMA_CM_EVENT_REJECTED, REJ_CONSUMER);
}

/* The suite delays the cable for this case. */
TEST(distant_server_is_sent_every_request_in_the_first_round_trip, .only = BY_NAME)
{
	struct end listener = server_on_the_right(0);
	struct crowd crowd = crowd_for_server(CROWD);
	long before = packets_from_the_left();

	crowd_connect(&crowd);
	/* The gate sends half of the limit to a host that it has not heard from. */
	EXPECT(packets_from_the_left() - before >= (kernel_limits_mads() ? MAD_LIMIT / 2 : CROWD));
	for (int i = 0; i < CROWD; i++)
		refuse(requested(&listener, NULL));
	crowd_expect(&crowd, CROWD, RDMA_CM_EVENT_REJECTED, REJ_CONSUMER);
}

TEST(a_storm_overflows_no_default_backlog, .only = OURS)
{
	struct end listener = server_on_the_right(0);
	struct crowd crowd = crowd_for_server(STORM);
	long dropped = counter("reason.backlog_full");

	crowd_connect(&crowd);
	sleep(1);
	for (int i = 0; i < STORM; i++)
		refuse(requested(&listener, NULL));
	crowd_expect(&crowd, STORM, RDMA_CM_EVENT_REJECTED, REJ_CONSUMER);
	EXPECT_EQ(counter("reason.backlog_full"), dropped);
}

TEST(a_full_backlog_makes_a_connection_wait_for_its_retry)
{
	struct end listener = server_on_the_right(1);
	struct crowd crowd = crowd_for_server(2);

	crowd_connect(&crowd);
	sleep(1);
	refuse(requested(&listener, NULL));
	EXPECT(!event_within(listener.fd, 1000));
	refuse(requested(&listener, NULL));
	crowd_expect(&crowd, 2, RDMA_CM_EVENT_REJECTED, REJ_CONSUMER);
}

TEST(a_full_backlog_rejects_a_datagram_client_for_good)
{
	struct end listener = listening(channel(), RDMA_PS_UDP, ADDR(local4(), PORT), 1);
	struct end first = connecting(channel(), RDMA_PS_UDP, ADDR(local4(), PORT));
	struct end second = connecting(channel(), RDMA_PS_UDP, ADDR(local4(), PORT));

	EXPECT(event_within(second.fd, 1000));
	EXPECT_EVENT(second.fd, UNREACHABLE, 2);
	refuse(requested(&listener, NULL));
	EXPECT_EVENT(first.fd, UNREACHABLE, 2);
	EXPECT(!event_within(listener.fd, 2 * RETRY_MS));
}

/* A removed device's DREQ is sent once, so a peer that has no room for it is never told. */
TEST(every_peer_is_told_of_a_removal, .only = OURS)
{
	struct end listener = server_on_the_right(0);
	struct crowd crowd = crowd_for_server(MASS);
	int told = 0;

	for (int i = 0; i < MASS; i++) {
		struct end child;

		start_connect(&crowd.ends[i]);
		child = requested(&listener, NULL);
		establish(&crowd.ends[i], &child);
	}
	device_delete("left");
	device_add("left");
	for (; event_within(listener.fd, 1000); told++)
		EXPECT_EVENT(listener.fd, DISCONNECTED, 0);
	EXPECT_EQ(told, MASS);
}
