// SPDX-License-Identifier: GPL-2.0
/* A device goes away under an id in each state. The removal must end without the id's owner. */
#include <net/if.h>
#include <sys/ioctl.h>
#include "subnet.h"

static struct end spare_listener(void)
{
	fabric("plug 2");
	return listen_on(near_rc(), TCP_GID(SPARE_GID, PORT));
}

static struct end spare_resolved(enum rdma_port_space ps)
{
	fabric("plug 2");
	return resolve(near_id(ps, IBV_QPT_RC), GID(SPARE_GID, ps, 0), GID(FAR_GID, ps, PORT));
}

static struct end spare_routed(enum rdma_port_space ps)
{
	fabric("plug 2");
	return route(near_id(ps, IBV_QPT_RC), GID(SPARE_GID, ps, 0), GID(FAR_GID, ps, PORT));
}

static struct pair request_from_spare(void)
{
	return request(listen_on(near_rc(), TCP_GID(FAR_GID, PORT)), spare_routed(RDMA_PS_TCP));
}

/* The child gets a channel of its own, apart from the listener's DEVICE_REMOVAL. */
static struct pair request_to_spare(void)
{
	struct end listener = spare_listener();
	struct pair pair = request(listener, route(near_rc(), TCP_GID(NEAR_GID, 0),
						   TCP_GID(SPARE_GID, PORT)));

	pair.server.fd = channel();
	OK(kcma_migrate_id(pair.server.fd, pair.server.id, listener.fd, NULL));
	return pair;
}

static void expect_removed(struct end end)
{
	EXPECT_EQ(SAW(end, DEVICE_REMOVAL, 0).id, end.id);
	EXPECT_ERR(kcma_disconnect(end.fd, end.id), ENXIO);
	fabric("release");
	EXPECT(!event_within(end.fd, 10000));
	OK(kcma_destroy_id(end.fd, end.id, NULL));
}

static void unplug_under(struct end end)
{
	fabric("unplug 2");
	expect_removed(end);
}

COMPARED(unplug_bound)
{
	fabric("plug 2");
	unplug_under(bound(channel(), RDMA_PS_TCP, TCP_GID(SPARE_GID, PORT)));
}

COMPARED(unplug_listening)
{
	unplug_under(spare_listener());
}

COMPARED(unplug_with_an_unread_request)
{
	struct end listener = spare_listener();
	struct end client = route(near_rc(), TCP_GID(NEAR_GID, 0), TCP_GID(SPARE_GID, PORT));

	send_request(&client);
	event_within(listener.fd, -1);
	fabric("unplug 2");
	SAW(client, REJECTED, REJ_CONSUMER);
	OK(kcma_destroy_id(listener.fd, listener.id, NULL));
	EXPECT_NO_EVENT(listener.fd);
}

COMPARED(wildcard_listener_outlives_a_device)
{
	struct end listener = listen_on(near_rc(), TCP_GID("::", PORT));

	for (int round = 0; round < 2; round++) {
		struct pair pair;

		fabric("plug 2");
		pair = whole_connection(listener, route(near_rc(), TCP_GID(NEAR_GID, 0),
							TCP_GID(SPARE_GID, PORT)));
		unplug_under(pair.server);
	}
}

COMPARED(unplug_address_resolved)
{
	unplug_under(spare_resolved(RDMA_PS_TCP));
}

COMPARED(unplug_during_a_path_query)
{
	struct end client = spare_resolved(RDMA_PS_TCP);
	long long start = now_ms();

	fabric("hold sa_reply all");
	OK(kcma_resolve_route(client.fd, client.id, 100000));
	settle();
	fabric("unplug 2");
	EXPECT(now_ms() - start < 10000);
	expect_removed(client);
}

COMPARED(unplug_route_resolved)
{
	unplug_under(spare_routed(RDMA_PS_TCP));
}

COMPARED(unplug_request_sent)
{
	struct pair pair = request_from_spare();

	unplug_under(pair.client);
	EXPECT_EQ(sent("rej"), 1);
}

COMPARED(unplug_sidr_request_sent)
{
	struct end client = spare_routed(RDMA_PS_UDP);

	fabric("hold sidr_rep");
	send_request(&client);
	settle();
	unplug_under(client);
}

/* A child that has not been accepted has no uid, so its event is discarded. */
COMPARED(unplug_request_received)
{
	struct pair pair = request_to_spare();

	unplug_under(pair.listener);
	SAW(pair.client, REJECTED, REJ_CONSUMER);
	EXPECT_NO_EVENT(pair.server.fd);
	EXPECT_ERR(kcma_reject(pair.server.fd, pair.server.id, 0, NULL, 0), ENXIO);
}

COMPARED(unplug_reply_sent)
{
	struct pair pair = request_to_spare();

	send_reply(&pair);
	SAW(pair.client, CONNECT_RESPONSE, 0);
	unplug_under(pair.server);
	SAW(pair.client, REJECTED, REJ_CONSUMER);
}

COMPARED(unplug_reply_received)
{
	struct pair pair = request_from_spare();

	send_reply(&pair);
	SAW(pair.client, CONNECT_RESPONSE, 0);
	unplug_under(pair.client);
	SAW(pair.server, REJECTED, REJ_CONSUMER);
}

COMPARED(unplug_established_client)
{
	struct pair pair = request_from_spare();

	complete(&pair);
	unplug_under(pair.client);
	SAW(pair.server, DISCONNECTED, 0);
}

COMPARED(unplug_established_server)
{
	struct pair pair = request_to_spare();

	complete(&pair);
	unplug_under(pair.server);
	SAW(pair.client, DISCONNECTED, 0);
}

static struct pair half_disconnected(struct pair pair)
{
	complete(&pair);
	OK(kcma_disconnect(pair.client.fd, pair.client.id));
	SAW(pair.server, DISCONNECTED, 0);
	return pair;
}

COMPARED(unplug_dreq_sent)
{
	unplug_under(half_disconnected(request_from_spare()).client);
}

COMPARED(unplug_dreq_received)
{
	struct pair pair = half_disconnected(request_to_spare());

	unplug_under(pair.server);
	SAW(pair.client, DISCONNECTED, 0);
}

COMPARED(unplug_rejected)
{
	struct end client = spare_routed(RDMA_PS_TCP);

	send_request(&client);
	SAW(client, REJECTED, REJ_NO_LISTENER);
	unplug_under(client);
}

/* A join needs IPoIB's broadcast group. The interface gives itself a link-local address. */
static struct end spare_joining(void)
{
	struct ifreq up = { .ifr_name = "ib0", .ifr_flags = IFF_UP | IFF_MULTICAST };
	struct end end;
	uint32_t group;

	fabric("plug 2");
	OK(SYS(ioctl(socket(AF_INET, SOCK_DGRAM, 0), SIOCSIFFLAGS, &up)));
	sleep(5);
	end = bound(channel(), RDMA_PS_UDP, ADDR(SPARE_GID "%ib0", 0));
	OK(kcma_join_mcast(end.fd, end.id, 1, ADDR("239.1.2.3", 0), 0, &group));
	return end;
}

COMPARED(unplug_during_a_join)
{
	struct end end;

	fabric("hold sa_reply all");
	end = spare_joining();
	AWAIT(sent("sa_reply"));
	unplug_under(end);
}

COMPARED(unplug_joined)
{
	struct end end = spare_joining();

	SAW(end, MULTICAST_JOIN, 0);
	unplug_under(end);
	EXPECT(sent("leave"));
}

/* This one takes the near host away for good, so it runs last, by name. */
SUBNET_CASE(unplug_under_ipoib, BY_NAME, true)
{
	struct pair pair = request(far_listener(), routed_to_far());
	struct end asking = near_rc();
	struct ucma_abi_event_resp event;

	complete(&pair);
	OK(kcma_resolve_addr(asking.fd, asking.id, ADDR(NEAR4, 0), ADDR("198.51.100.99", PORT),
			     100000));
	fabric("unplug 0");
	expect_removed(pair.client);
	SAW(pair.server, DISCONNECTED, 0);

	/* The netdev goes first, and the resolver may notice in time. */
	event = next_event(asking.fd);
	if (event.event == RDMA_CM_EVENT_ADDR_ERROR)
		event = next_event(asking.fd);
	EXPECT_EQ(event.event, RDMA_CM_EVENT_DEVICE_REMOVAL);
}
