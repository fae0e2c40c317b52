// SPDX-License-Identifier: GPL-2.0
/* Requests that other CMs send and Linux does not: a captured REQ, altered and put back. */
#include <arpa/inet.h>
#include "subnet.h"

/* Offsets in the MAD. */
#define COMMUNICATION_ID	24
#define LOCAL_QPN		56
#define PRIMARY_PATH		76
#define ALTERNATE_PATH		120
#define PATH_SIZE		44
#define IP_HEADER		164
#define REJ_REASON		34

struct forgery {
	struct end listener;
	uint8_t req[MAD_SIZE];
};

static struct forgery forge(void)
{
	struct forgery forgery = { .listener = far_listener() };
	struct end client = routed_to_far();

	fabric("drop req all");
	send_request(&client);
	memcpy(forgery.req, first_mad("req"), MAD_SIZE);
	forgery.req[COMMUNICATION_ID] = 1;
	forgery.req[LOCAL_QPN] = 1;
	return forgery;
}

static void put_back(const uint8_t *mad, uint16_t pkey)
{
	char hex[2 * MAD_SIZE + 1];

	for (int i = 0; i < MAD_SIZE; i++)
		sprintf(hex + 2 * i, "%02x", mad[i]);
	fabric("inject %x %x %x %s", NEAR_LID, FAR_LID, pkey, hex);
}

static struct end expect_child(const struct forgery *forgery)
{
	struct ucma_abi_event_resp event;
	struct end child = requested(&forgery->listener, &event);

	note_event(event);
	note_id("child", &child);
	return child;
}

COMPARED(request_with_an_alternate_path)
{
	struct ucma_abi_query_route_resp reply;
	struct forgery forgery = forge();
	uint8_t *alternate = forgery.req + ALTERNATE_PATH;
	struct end child;

	memcpy(alternate, forgery.req + PRIMARY_PATH, PATH_SIZE);
	alternate[1] = 0x12;
	inet_pton(AF_INET6, "fe80::200:0:0:12", alternate + 4);
	put_back(forgery.req, 0xffff);
	child = expect_child(&forgery);
	OK(kcma_query_route(child.fd, child.id, &reply));
	EXPECT_EQ(reply.num_paths, 2);
	EXPECT_EQ(be16toh(reply.ib_route[1].dlid), 0x12);
}

COMPARED(request_names_another_partition_than_it_travels_in)
{
	struct forgery forgery = forge();
	struct end child;

	put_back(forgery.req, 0x8001);
	child = expect_child(&forgery);
	EXPECT_EQ(query_addr(&child).pkey, 0xffff);
}

static void expect_refusal(int offset, uint8_t value)
{
	struct forgery forgery = forge();

	forgery.req[IP_HEADER + offset] = value;
	put_back(forgery.req, 0xffff);
	AWAIT(sent("rej"));
	EXPECT_EQ(first_mad("rej")[REJ_REASON + 1], REJ_CONSUMER);
	EXPECT_NO_EVENT(forgery.listener.fd);
}

COMPARED(request_of_an_unknown_version)
{
	expect_refusal(0, 1);
}

/* 192.51.100.1: the far host has no route back. */
COMPARED(request_from_a_source_without_a_route)
{
	expect_refusal(16, 192);
}

COMPARED(request_for_an_address_of_no_interface)
{
	expect_refusal(35, 77);
}

/* With ipv6.disable=1 there is not even a table to look in. */
UNCOMPARED(request_with_an_ipv6_header_and_no_route, OURS)
{
	fabric("capture on");
	expect_refusal(1, 0x60);
}
