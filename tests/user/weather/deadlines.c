// SPDX-License-Identifier: GPL-2.0
/* A connect time-out, short or long, must not make a lost packet cost more than it does without. */
#include "weather.h"

/* 0 is no time-out, and the only value that stock has. */
#define for_each_timeout(ms)								\
	for (const uint32_t *ms = (uint32_t[]){ 0, 1000, 3000, 6000, 600000, 3600000, -1 };	\
	     *ms != -1U && !(*ms && on_stock()); ms++)

static struct end client_with_timeout(uint32_t ms)
{
	struct end client = client_on_the_left();

	context("time-out %u ms", ms);
	if (ms)
		OK(kcma_set_connect_timeout(client.fd, client.id, ms));
	return client;
}

static void confirm(const struct end *client, const struct end *child)
{
	OK(kcma_accept(client->fd, client->id, 0, NULL, NULL));
	EXPECT_EVENT(child->fd, ESTABLISHED, 0);
}

TEST(a_lost_request_is_repeated_as_soon_as_on_stock, .seconds = 900)
{
	struct end listener = server_on_the_right(0);

	for_each_timeout(ms) {
		struct end client = client_with_timeout(*ms), child;
		long long start;

		deafen("right");
		start = start_connect(&client);
		EXPECT(!event_within(listener.fd, 20));
		restore_hearing("right");
		if (*ms && *ms < SOONEST_RETRY_MS) {
			EXPECT_EVENT(client.fd, UNREACHABLE, -ETIMEDOUT);
			EXPECT_WITHIN(start, SOONEST_RETRY_MS);
			continue;
		}
		child = requested(&listener, NULL);
		establish(&client, &child);
		EXPECT_WITHIN(start, RETRY_MS);
	}
}

TEST(a_lost_reply_is_repeated_within_the_deadline)
{
	struct end listener = server_on_the_right(0);

	for_each_timeout(ms) {
		struct end client = client_with_timeout(*ms), child;
		long long start = start_connect(&client);

		child = requested(&listener, NULL);
		deafen("left");
		start_accept(&child);
		EXPECT(!event_within(client.fd, 5));
		restore_hearing("left");
		EXPECT_EVENT(client.fd, CONNECT_RESPONSE, 0);
		confirm(&client, &child);
		EXPECT_WITHIN(start, RETRY_MS);
	}
}

/* The server repeats its reply sooner for a short time-out, and so would run out of tries sooner. */
TEST(a_short_deadline_leaves_the_client_time_to_confirm, .seconds = 300)
{
	struct end listener = server_on_the_right(0);

	for_each_timeout(ms) {
		struct end client = client_with_timeout(*ms), child;

		start_connect(&client);
		child = requested(&listener, NULL);
		start_accept(&child);
		EXPECT_EVENT(client.fd, CONNECT_RESPONSE, 0);
		EXPECT(!event_within(child.fd, 30000));
		confirm(&client, &child);
	}
}

TEST(a_lost_disconnect_is_repeated_as_soon_as_on_stock, .seconds = 900)
{
	struct end listener = server_on_the_right(0);

	for_each_timeout(ms) {
		struct end client = client_with_timeout(*ms), child;
		long long start;

		start_connect(&client);
		child = requested(&listener, NULL);
		establish(&client, &child);
		deafen("right");
		start = now_ms();
		OK(kcma_disconnect(client.fd, client.id));
		EXPECT(!event_within(child.fd, 20));
		restore_hearing("right");
		EXPECT_EVENT(child.fd, DISCONNECTED, 0);
		EXPECT_WITHIN(start, RETRY_MS);
		OK(kcma_destroy_id(child.fd, child.id, NULL));
	}
}

TEST(a_long_deadline_finds_a_peer_that_returns_after_all_retries, .only = OURS, .seconds = 900)
{
	struct end listener = server_on_the_right(0), client = client_with_timeout(600000), child;
	long long back;

	deafen("right");
	start_connect(&client);
	EXPECT(!event_within(client.fd, 2 * ALL_RETRIES_MS));
	restore_hearing("right");
	back = now_ms();
	child = requested(&listener, NULL);
	establish(&client, &child);
	EXPECT_WITHIN(back, RETRY_MS);
	EXPECT(!event_within(listener.fd, 2 * RETRY_MS));
}

/* A device's removal waits for this destroy. */
TEST(a_withdrawn_connect_holds_its_device_no_longer_than_on_stock, .seconds = 9000)
{
	deafen("right");
	for_each_timeout(ms) {
		struct end client = client_with_timeout(*ms);
		long long start = start_connect(&client);

		OK(kcma_reject(client.fd, client.id, 0, NULL, 0));
		OK(kcma_destroy_id(client.fd, client.id, NULL));
		EXPECT_WITHIN(start, ALL_RETRIES_MS);
	}
}
