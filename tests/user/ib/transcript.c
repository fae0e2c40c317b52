// SPDX-License-Identifier: GPL-2.0
/*
 * The transcript. Whatever is random is masked: ids, QP numbers, PSNs and ephemeral ports.
 * So are opensm's multicast LIDs, which depend on the groups that IPoIB has at the time.
 */
#include <fcntl.h>
#include <stdarg.h>
#include <sys/mman.h>
#include "subnet.h"

#define TID_OFFSET	8
#define MADS_MAX	256
#define FIRST_EPHEMERAL	32768
#define MULTICAST_QPN	0xffffff
#define ATTRIBUTE	17
#define MEMBER_RECORD	0x38
#define MLID_OFFSET	92

struct mad {
	char envelope[64];
	uint8_t bytes[MAD_SIZE];
};

static const struct {
	const char *kind;
	struct { int offset, size; } random[4];
	int private_data;	/* where an IP header may be */
} layouts[] = {
	{ "req ", { { 24, 4 }, { 56, 3 }, { 68, 3 } }, 164 },
	{ "rep ", { { 24, 8 }, { 36, 3 }, { 40, 3 }, { 44, 3 } }, 0 },
	{ "mra ", { { 24, 8 } }, 0 },
	{ "rej ", { { 24, 8 } }, 0 },
	{ "rtu ", { { 24, 8 } }, 0 },
	{ "dreq ", { { 24, 11 } }, 0 },
	{ "drep ", { { 24, 8 } }, 0 },
	{ "sidr_req ", { { 24, 4 } }, 40 },
	{ "sidr_rep ", { { 24, 4 }, { 32, 3 } }, 0 },
};

static FILE *transcript;
static struct mad mads[MADS_MAX];
static int mad_count;

void note(const char *format, ...)
{
	va_list args;

	if (!transcript)
		return;
	va_start(args, format);
	vfprintf(transcript, format, args);
	va_end(args);
	fputc('\n', transcript);
	fflush(transcript);
}

/* Prints "offset:bytes" for each stretch of words that are not zero. */
static void note_bytes(const char *role, const char *what, int result, const void *data, int size)
{
	char text[4096] = "", *end = text;
	const uint32_t *words = data;

	for (int i = 0; !result && i < size / 4; i++) {
		if (words[i] && (!i || !words[i - 1]))
			end += sprintf(end, " %d:", i * 4);
		if (words[i])
			end += sprintf(end, "%08x", be32toh(words[i]));
	}
	note("%s %s = %d%s", role, what, result, text);
}

static void mask_port(uint8_t *port)
{
	if ((port[0] << 8) >= FIRST_EPHEMERAL)
		memset(port, 0xff, 2);
}

static void mask_address(void *addr)
{
	if (*(sa_family_t *)addr == AF_IB)
		mask_port(addr + offsetof(struct sockaddr_ib, sib_sid) + 6);
	else
		mask_port(addr + offsetof(struct sockaddr_in, sin_port));
}

/* vhca2 gets a new index each time, and cases that stock does not run plug it too. */
static void mask_device_index(uint32_t *index)
{
	*index = *index < 2 ? *index : 2;
}

static void note_addresses(const char *role, const struct end *end, int query, const char *what)
{
	struct ucma_abi_query_addr_resp reply = {};
	int result = kcma_query(end->fd, end->id, query, &reply, sizeof(reply));

	mask_address(&reply.src_addr);
	mask_address(&reply.dst_addr);
	mask_device_index(&reply.ibdev_index);
	note_bytes(role, what, result, &reply, sizeof(reply));
}

static void note_route(const char *role, const struct end *end)
{
	/* The header, two paths, and the room to spare that stock 6.18 wants. */
	uint64_t paths[2 + 2 * sizeof(struct ibv_path_data) / 8] = {};
	struct ucma_abi_query_route_resp reply = {};
	int result = kcma_query_route(end->fd, end->id, &reply);

	/* An AF_IB address is cut off before its service ID here. */
	if (reply.src_addr.sin6_family != AF_IB) {
		mask_port((uint8_t *)&reply.src_addr.sin6_port);
		mask_port((uint8_t *)&reply.dst_addr.sin6_port);
	}
	mask_device_index(&reply.ibdev_index);
	note_bytes(role, "route", result, &reply, sizeof(reply));
	result = kcma_query(end->fd, end->id, UCMA_QUERY_PATH, paths, sizeof(paths));
	note_bytes(role, "paths", result, paths, sizeof(paths));
}

static void note_qp(const char *role, const struct end *end, int state, const char *what)
{
	struct ib_uverbs_qp_attr attr = {};
	int result = kcma_init_qp_attr(end->fd, end->id, state, &attr);

	attr.dest_qp_num = 0;
	attr.rq_psn = 0;
	attr.sq_psn = 0;
	note_bytes(role, what, result, &attr, sizeof(attr));
}

void note_id(const char *role, const struct end *end)
{
	note_addresses(role, end, UCMA_QUERY_ADDR, "addresses");
	note_addresses(role, end, UCMA_QUERY_GID, "gids");
	note_route(role, end);
	note_qp(role, end, IBV_QPS_INIT, "init");
	note_qp(role, end, IBV_QPS_RTR, "rtr");
	note_qp(role, end, IBV_QPS_RTS, "rts");
}

/* Settles too, so that the next step never races with the rest of this one. */
struct ucma_abi_event_resp note_event(struct ucma_abi_event_resp event)
{
	struct ucma_abi_event_resp masked = event;

	masked.uid = 0;
	masked.id = 0;
	if (masked.param.conn.qp_num != MULTICAST_QPN)
		masked.param.conn.qp_num = !!masked.param.conn.qp_num;
	else if (under_opensm())
		masked.param.ud.ah_attr.dlid = 0;
	note_bytes("event", kcma_event_name(event.event), 0, &masked, sizeof(masked));
	settle();
	return event;
}

static void mask_mad(struct mad *mad)
{
	memset(mad->bytes + TID_OFFSET, 0, sizeof(uint64_t));
	if (mad->bytes[ATTRIBUTE] == MEMBER_RECORD && under_opensm())
		memset(mad->bytes + MLID_OFFSET, 0, sizeof(uint16_t));
	for (size_t i = 0; i < ARRAY_SIZE(layouts); i++) {
		uint8_t *header = mad->bytes + layouts[i].private_data;

		if (strncmp(mad->envelope, layouts[i].kind, strlen(layouts[i].kind)))
			continue;
		for (size_t j = 0; j < ARRAY_SIZE(layouts[i].random); j++)
			memset(mad->bytes + layouts[i].random[j].offset, 0,
			       layouts[i].random[j].size);
		if (layouts[i].private_data && (header[1] == 0x40 || header[1] == 0x60))
			mask_port(header + 2);
	}
}

static uint8_t nibble(char digit)
{
	return digit <= '9' ? digit - '0' : digit - 'a' + 10;
}

static void read_capture(void)
{
	FILE *capture = fopen("/sys/kernel/debug/vhca/capture", "r");
	char line[1024];

	EXPECT(capture);
	while (fgets(line, sizeof(line), capture)) {
		char *hex = strrchr(line, ' ') + 1;
		struct mad *mad = &mads[mad_count];

		EXPECT(mad_count++ < MADS_MAX);
		*mad = (struct mad){};
		memcpy(mad->envelope, line, hex - 1 - line);
		for (int i = 0; i < MAD_SIZE; i++)
			mad->bytes[i] = nibble(hex[2 * i]) << 4 | nibble(hex[2 * i + 1]);
		mask_mad(mad);
	}
	fclose(capture);
}

const uint8_t *first_mad(const char *kind)
{
	read_capture();
	for (int i = 0; i < mad_count; i++)
		if (!strncmp(mads[i].envelope, kind, strlen(kind)) &&
		    mads[i].envelope[strlen(kind)] == ' ')
			return mads[i].bytes;
	FAIL("no %s was sent", kind);
}

static int compare_mads(const void *a, const void *b)
{
	return memcmp(a, b, sizeof(struct mad));
}

/* Sorted and without repeats: which of two timers fires first is not the CM's doing. */
void note_mads(void)
{
	settle();
	fabric("capture off");
	read_capture();
	qsort(mads, mad_count, sizeof(*mads), compare_mads);
	for (int i = 0; i < mad_count; i++)
		if (!i || compare_mads(&mads[i - 1], &mads[i]))
			note_bytes("mad", mads[i].envelope, 0, mads[i].bytes, MAD_SIZE);
	mad_count = 0;
}

/* A wait for the host's files would add to the times that the cases measure. */
static __attribute__((constructor)) void read_program_in(void)
{
	OK(SYS(mlockall(MCL_CURRENT)));
}

void begin_case(const char *name, bool transcribed)
{
	clean_fabric();
	read_capture();
	mad_count = 0;
	if (!transcribed)
		return;
	transcript = transcript ?: fopen("/run/transcript", "a");
	EXPECT(transcript);
	note("\n== %s", name);
	fabric("capture on");
}
