/* SPDX-License-Identifier: GPL-2.0 */
/* What the cases of the abi suite share. tests/suites/abi.sh makes the network named here. */
#ifndef ABI_H
#define ABI_H

#include <arpa/inet.h>
#include <endian.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>
#include "harness.h"

#define SECOND4 "192.0.2.2"		/* also on the RDMA device's netdev */
#define SILENT4 "192.0.2.99"		/* has a neighbour entry, never answers */
#define ABSENT4 "192.0.2.98"		/* never answers ARP */
#define PLAIN4 "198.51.100.1"		/* on a netdev with no RDMA device */
#define PLAIN_PEER4 "198.51.100.2"
#define SPARE4 "203.0.113.1"		/* on netdev spare0, for cases that add a device */
#define UNROUTED4 "198.18.0.1"
#define GROUP4 "233.252.0.1"

#define NO_SUCH_HANDLE 0x7ffffff0
#define BAD_POINTER ((void *)8)
#define DEFAULT_QKEY 0x01234567

enum { REJ_NO_LISTENER = 8, REJ_CONSUMER = 28, REJ_VENDOR_OPTION = 35 };
enum { SIDR_UNSUPPORTED = 1, SIDR_REJECT = 2 };

/* The status of a refused request. siw says ECONNRESET where other providers say ECONNREFUSED. */
#define BY_CONSUMER ROCE_OR_IWARP(REJ_CONSUMER, -ECONNRESET)

/* Writes @message with its header as given, right or wrong. */
static inline long write_command(int fd, uint32_t cmd, uint16_t in, uint16_t out, void *message,
				 size_t length)
{
	memcpy(message, &(struct ucma_abi_cmd_hdr){ cmd, in, out }, 8);
	return SYS(write(fd, message, length));
}

static inline int set_int(const struct end *end, int name, int value)
{
	return kcma_set_option(end->fd, end->id, RDMA_OPTION_ID, name, &value, sizeof(value));
}

static inline int set_byte(const struct end *end, int name, uint8_t value)
{
	return kcma_set_option(end->fd, end->id, RDMA_OPTION_ID, name, &value, sizeof(value));
}

static inline struct ucma_abi_query_route_resp query_route(const struct end *end)
{
	struct ucma_abi_query_route_resp reply;

	OK(kcma_query_route(end->fd, end->id, &reply));
	return reply;
}

static inline uint32_t destroy(const struct end *end)
{
	uint32_t events;

	OK(kcma_destroy_id(end->fd, end->id, &events));
	return events;
}

static inline bool all_bytes(const void *data, size_t size, uint8_t value)
{
	for (size_t i = 0; i < size; i++)
		if (((const uint8_t *)data)[i] != value)
			return false;
	return true;
}

static inline void expect_success(pid_t child)
{
	int status;

	OK(SYS(waitpid(child, &status, 0)));
	EXPECT_EQ(status, 0);
}

/* An id with an ADDR_RESOLVED event that nobody has read. @fd must have had none. */
static inline struct end with_unread_event(int fd)
{
	struct end end = created(fd, RDMA_PS_TCP);

	OK(kcma_resolve_addr(fd, end.id, NULL, ADDR(local4(), 1), RESOLVE_MS));
	EXPECT(event_within(fd, -1));
	return end;
}

/* Sends each command that names an id. With ENXIO it leaves out DESTROY_ID, which still works. */
void expect_from_every_command(int fd, uint32_t id, int error);
/* How many ids in @state netlink lists. */
int ids_in_state(const char *state);

#endif
