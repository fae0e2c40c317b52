// SPDX-License-Identifier: GPL-2.0
/*
 * Injects requests with damaged IP headers into the virtual fabric, for listeners of every kind.
 * A request that gets through must say what its header said. With the transcript, the rig also
 * checks that stock gives each request to the same listener, or to none.
 */
#include <fcntl.h>
#include "torture.h"

#define SENDER_LID 0x21
#define RECEIVER_LID 0x11
#define SENDER_GID "fe80::200:0:0:21"
#define RECEIVER_GID "fe80::200:0:0:11"
#define FIRST_PORT 9000

/* Offsets in a MAD, from the InfiniBand specification, volume 1, chapters 12 and 13. */
enum {
	MAD_TID = 8, MAD_ATTRIBUTE = 16, MAD_SIZE = 256,
	CM_ID = 24, CM_SERVICE_ID = 32,
	REQ = 0x10, REQ_GUID = 40, REQ_QPN = 56, REQ_PKEY = 72, REQ_MTU = 74, REQ_LIDS = 76,
	REQ_GIDS = 80, REQ_DATA = 164,
	SIDR_REQ = 0x17, SIDR_PKEY = 28, SIDR_DATA = 40,
};

struct ip_header {
	uint8_t version;
	uint8_t ip_version;
	uint16_t port;
	uint8_t source[16];
	uint8_t destination[16];
};

struct request {
	bool datagram;
	uint16_t port;
	struct ip_header header;
};

/* Each listens on the port FIRST_PORT + its index, in both port spaces. */
static const char *const listeners[] = { "192.0.2.1", "2001:db8::1", "0.0.0.0", "::", NULL };

static void put(uint8_t *to, uint64_t value, size_t size)
{
	while (size--) {
		to[size] = value;
		value >>= 8;
	}
}

static void put_ip(uint8_t *to, const char *text)
{
	union address addr = parse_address(text, 0);

	if (addr.sa.sa_family == AF_INET)
		memcpy(to + 12, &addr.in.sin_addr, 4);
	else
		memcpy(to, &addr.in6.sin6_addr, 16);
}

static struct request request_number(uint32_t serial)
{
	static const char *const odd[] = {
		"0.0.0.0", "127.0.0.1", "255.255.255.255", "224.0.0.1", "192.0.2.1", "198.51.100.1",
		"::", "::1", "fe80::1", "ff02::1", "::ffff:192.0.2.1", "2001:db8::1",
	};
	struct request request = {};
	bool v6;

	seed_dice(serial);
	request.datagram = chance(35);
	v6 = chance(50);
	request.port = FIRST_PORT + below(ARRAY_SIZE(listeners));
	request.header.ip_version = v6 ? 0x60 : 0x40;
	request.header.port = htons(1 + below(30000));
	put_ip(request.header.source, chance(15) ? PICK(odd) : v6 ? "2001:db8::2" : "192.0.2.2");
	put_ip(request.header.destination, chance(15) ? PICK(odd) : listeners[v6]);
	if (chance(5))
		scramble(&request.header, sizeof(request.header));
	else if (chance(60))
		mutate(&request.header, chance(35) ? 4 : sizeof(request.header));
	return request;
}

static void send_request(int control, const struct request *request, uint32_t serial)
{
	uint8_t mad[MAD_SIZE] = { 1, 7, 2, 3 };		/* version 1, CM class, version 2, Send */
	enum rdma_port_space ps = request->datagram ? RDMA_PS_UDP : RDMA_PS_TCP;
	size_t data = request->datagram ? SIDR_DATA : REQ_DATA;
	char line[32 + 2 * MAD_SIZE];
	int length = sprintf(line, "inject %x %x ffff ", SENDER_LID, RECEIVER_LID);

	put(mad + MAD_TID, serial, 8);
	put(mad + MAD_ATTRIBUTE, request->datagram ? SIDR_REQ : REQ, 2);
	put(mad + CM_ID, serial, 4);
	put(mad + CM_SERVICE_ID, ps << 16 | request->port, 8);
	put(mad + (request->datagram ? SIDR_PKEY : REQ_PKEY), 0xffff, 2);
	if (!request->datagram) {
		put(mad + REQ_GUID, SENDER_LID, 8);
		put(mad + REQ_QPN, serial, 3);
		put(mad + REQ_MTU, IBV_MTU_1024 << 4, 1);
		put(mad + REQ_LIDS, SENDER_LID << 16 | RECEIVER_LID, 4);
		put_ip(mad + REQ_GIDS, SENDER_GID);
		put_ip(mad + REQ_GIDS + 16, RECEIVER_GID);
	}
	memset(mad + data, 0x5a, MAD_SIZE - data);
	memcpy(mad + data, &request->header, sizeof(request->header));
	memcpy(mad + data + sizeof(request->header), &serial, sizeof(serial));
	for (int i = 0; i < MAD_SIZE; i++)
		length += sprintf(line + length, "%02x", mad[i]);
	OK(SYS(write(control, line, length)));
}

static void expect_ip(const void *sockaddr, int ip_version, const uint8_t *want)
{
	const union address *addr = sockaddr;

	EXPECT_EQ(addr->sa.sa_family, ip_version == 4 ? AF_INET : AF_INET6);
	if (ip_version == 4)
		EXPECT(!memcmp(&addr->in.sin_addr, want + 12, 4));
	else
		EXPECT(!memcmp(&addr->in6.sin6_addr, want, 16));
}

/* A request may be overtaken by the next, so each carries its number after the header. */
static void expect_faithful(int fd, struct ucma_abi_event_resp *event)
{
	struct end child = { .fd = fd, .id = event->id };
	struct ucma_abi_query_addr_resp ends = query_addr(&child);
	bool datagram = event->uid == RDMA_PS_UDP;
	bool sees_header = ends.src_addr.ss_family == AF_IB;
	const uint8_t *data = datagram ? event->param.ud.private_data :
					 event->param.conn.private_data;
	struct request request;
	uint32_t serial;
	int ip_version;

	EXPECT_EQ(event->event, RDMA_CM_EVENT_CONNECT_REQUEST);
	memcpy(&serial, data + (sees_header ? sizeof(request.header) : 0), sizeof(serial));
	context("header %u", serial);
	request = request_number(serial);
	ip_version = request.header.ip_version >> 4;
	EXPECT_EQ(request.datagram, datagram);
	EXPECT_EQ(request.header.version, 0);
	EXPECT_EQ(sees_header, !listeners[request.port - FIRST_PORT]);
	if (sees_header) {
		EXPECT(!memcmp(data, &request.header, sizeof(request.header)));
	} else {
		EXPECT(ip_version == 4 || ip_version == 6);
		expect_ip(&ends.src_addr, ip_version, request.header.destination);
		expect_ip(&ends.dst_addr, ip_version, request.header.source);
		EXPECT_EQ(port_of(&ends.src_addr), request.port);
		EXPECT_EQ(port_of(&ends.dst_addr), ntohs(request.header.port));
		EXPECT_EQ(data[sizeof(serial)], 0x5a);
	}
	note_bytes(&ends, sizeof(ends));
	note_event(fd, datagram, event);
}

/* A listener's uid is its port space. */
static void listen_everywhere(int fd, enum rdma_port_space ps)
{
	for (size_t i = 0; i < ARRAY_SIZE(listeners); i++) {
		union address addr = listeners[i] ? parse_address(listeners[i], FIRST_PORT + i) :
						    ib_address("::", ps, FIRST_PORT + i);
		uint32_t id;

		OK(kcma_create_id(fd, ps, ps, 0, &id));
		OK(kcma_bind(fd, id, &addr.sa));
		OK(kcma_listen(fd, id, 8));
	}
}

TEST(fuzz_headers, .only = BY_NAME, .seconds = 1000000)
{
	int control = OK(SYS(open("/sys/kernel/debug/vhca/control", O_WRONLY))), fd = channel();
	unsigned int count = setting("HEADERS", 1000), accepted = 0;

	transcript_open();
	listen_everywhere(fd, RDMA_PS_TCP);
	listen_everywhere(fd, RDMA_PS_UDP);
	for (unsigned int serial = 1; serial <= count; serial++) {
		struct request request = request_number(serial);

		note("\nheader %u port=%u datagram=%d", serial, request.port, request.datagram);
		note_bytes(&request.header, sizeof(request.header));
		send_request(control, &request, serial);
		settle();
		for (; event_within(fd, 0); accepted++) {
			struct ucma_abi_event_resp event = next_event(fd);

			expect_faithful(fd, &event);
			OK(kcma_destroy_id(fd, event.id, NULL));
		}
	}
	transcript_close();
	printf("# %u of %u requests reached a listener\n", accepted, count);
	EXPECT(accepted > count / 10 && accepted < count - count / 10);
}
