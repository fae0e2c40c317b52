// SPDX-License-Identifier: GPL-2.0
/* A server hears that a waiting client has left, and one listener serves both families. */
#include "additions.h"

#define REJ_TIMEOUT 4	/* what ib_cm sends to withdraw a request */

static int set_uid(const struct end *end)
{
	return kcma_set_uid(end->fd, end->id, end->uid);
}

TEST(a_request_with_a_uid_hears_that_its_client_left, .only = ROCE)
{
	struct pair pair = pending_pair(local4());
	struct ucma_abi_event_resp event;

	OK(set_uid(&pair.server));
	OK(kcma_destroy_id(pair.client.fd, pair.client.id, NULL));
	event = EXPECT_EVENT(pair.server.fd, REJECTED, REJ_TIMEOUT);
	EXPECT(event.uid == pair.server.uid && event.id == pair.server.id);
	EXPECT_CAUSE(&pair.server, "peer_gave_up");
}

TEST(setting_the_uid_tells_of_a_client_that_left_before, .only = ROCE)
{
	struct pair pair = pending_pair(local4());

	OK(kcma_destroy_id(pair.client.fd, pair.client.id, NULL));
	AWAIT(strcmp(cause_of(&pair.server), "none"));
	EXPECT_ERR(set_uid(&pair.server), ECONNRESET);
	EXPECT_CAUSE(&pair.server, "peer_gave_up");
	EXPECT_NO_EVENT(pair.server.fd);
}

TEST(the_accept_replaces_an_early_uid)
{
	struct pair pair = pending_pair(local4());
	int fd = pair.server.fd;

	OK(kcma_set_uid(fd, pair.server.id, 5));
	establish(&pair.client, &pair.server);
	OK(kcma_disconnect(pair.client.fd, pair.client.id));
	EXPECT_EQ(EXPECT_EVENT(fd, DISCONNECTED, 0).uid, pair.server.uid);
}

TEST(a_listener_on_any_ipv6_address_serves_both_families)
{
	struct end listener = listening(channel(), RDMA_PS_TCP, ADDR("::", 0), 0);
	const char *ips[2] = { local4(), local6() };

	for (size_t i = 0; i < ARRAY_SIZE(ips); i++) {
		struct end client = connecting(channel(), RDMA_PS_TCP,
					       ADDR(ips[i], local_port(&listener)));
		struct ucma_abi_query_addr_resp addresses;
		struct end server;

		context("%s", ips[i]);
		EXPECT(event_within(listener.fd, 5000));
		server = requested(&listener, NULL);
		establish(&client, &server);
		addresses = query_addr(&server);
		EXPECT(address_is(&addresses.src_addr, ips[i]));
		EXPECT(address_is(&addresses.dst_addr, ips[i]));
		EXPECT_EQ(port_of(&addresses.dst_addr), local_port(&client));
	}
}

TEST(a_listener_confined_to_ipv6_refuses_ipv4)
{
	struct end listener = created(channel(), RDMA_PS_TCP), client;
	int on = 1;

	OK(kcma_set_option(listener.fd, listener.id, RDMA_OPTION_ID, RDMA_OPTION_ID_AFONLY, &on,
			   sizeof(on)));
	OK(kcma_bind(listener.fd, listener.id, ADDR("::", 0)));
	OK(kcma_listen(listener.fd, listener.id, 0));
	client = routed(channel(), RDMA_PS_TCP, ADDR(local4(), local_port(&listener)));
	if (!try_connect(&client))
		EXPECT_EQ(next_event(client.fd).event, RDMA_CM_EVENT_REJECTED);
	EXPECT_NO_EVENT(listener.fd);
}
