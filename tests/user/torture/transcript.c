// SPDX-License-Identifier: GPL-2.0
/* Writes down what the device answered, with all that is random by design blanked. */
#include <stdarg.h>
#include <sys/mman.h>
#include "torture.h"

#define FIRST_EPHEMERAL_PORT 32768

static FILE *transcript;
static char *text;
static size_t length;

/* In memory, because the time that the host's files take would differ between two runs. */
void transcript_open(void)
{
	OK(SYS(mlockall(MCL_CURRENT)));
	transcript = open_memstream(&text, &length);
	EXPECT(transcript);
}

void transcript_close(void)
{
	char path[256];
	FILE *file;

	note("\n");
	OK(SYS(fclose(transcript)));
	transcript = NULL;
	snprintf(path, sizeof(path), "%s/transcript", getenv("OUT") ?: ".");
	file = fopen(path, "ae");
	EXPECT(file && fwrite(text, length, 1, file) && !fclose(file));
}

bool transcribing(void)
{
	return transcript;
}

void note(const char *format, ...)
{
	va_list args;

	if (!transcript)
		return;
	va_start(args, format);
	vfprintf(transcript, format, args);
	va_end(args);
}

/* Prints OFFSET:BYTES for each run of words that are not zero, then the length written. */
void note_bytes(const void *bytes, size_t size)
{
	const uint8_t *byte = bytes;
	bool in_run = false;

	if (!transcript)
		return;
	while (size && byte[size - 1] == UNWRITTEN)
		size--;
	for (size_t at = 0; at < size; at += sizeof(uint32_t)) {
		uint32_t word;

		memcpy(&word, byte + at, sizeof(word));
		if (word && !in_run)
			note(" %zu:", at);
		if (word)
			note("%08x", be32toh(word));
		in_run = word;
	}
	note(" /%zu", size);
}

static bool is_ephemeral(const void *sockaddr)
{
	return port_of(sockaddr) >= FIRST_EPHEMERAL_PORT;
}

static void blank_port(void *sockaddr)
{
	union address *addr = sockaddr;

	if (!is_ephemeral(addr))
		return;
	if (addr->sa.sa_family == AF_IB)
		addr->ib.sib_sid |= htobe64(0xffff);
	else
		addr->in.sin_port = 0xffff;
}

/* A RoCE flow label is a function of both ports. */
static bool has_random_label(int fd, uint32_t id)
{
	struct ucma_abi_query_addr_resp ends;

	return kcma_query(fd, id, UCMA_QUERY_ADDR, &ends, sizeof(ends)) ||
	       is_ephemeral(&ends.src_addr) || is_ephemeral(&ends.dst_addr);
}

void note_route(int fd, uint32_t id, struct ucma_abi_query_route_resp *reply)
{
	if (!transcript)
		return;
	if (has_random_label(fd, id))
		reply->ib_route[0].flow_label = 0;
	/* Only the first 28 bytes of an AF_IB address fit, and its port is not among them. */
	if (reply->src_addr.sin6_family != AF_IB)
		blank_port(&reply->src_addr);
	if (reply->dst_addr.sin6_family != AF_IB)
		blank_port(&reply->dst_addr);
	note_bytes(reply, REPLY_ROOM);
}

void note_query(int fd, uint32_t id, uint32_t what, void *reply)
{
	struct ucma_abi_query_addr_resp *ends = reply;
	struct ucma_abi_query_path_resp *paths = reply;

	if (!transcript)
		return;
	if (what != UCMA_QUERY_PATH) {
		blank_port(&ends->src_addr);
		blank_port(&ends->dst_addr);
	} else if (paths->num_paths && has_random_label(fd, id)) {
		paths->path_data[0].path.service_id &= ~htobe64(0xffff);
		paths->path_data[0].path.flowlabel_hoplimit &= htobe32(0xff);
	}
	note_bytes(reply, REPLY_ROOM);
}

void note_qp_attr(int fd, uint32_t id, struct ib_uverbs_qp_attr *attr)
{
	if (!transcript)
		return;
	attr->rq_psn = 0;
	attr->sq_psn = 0;
	if (has_random_label(fd, id))
		attr->ah_attr.grh.flow_label = 0;
	note_bytes(attr, REPLY_ROOM);
}

void note_event(int fd, bool datagram, struct ucma_abi_event_resp *event)
{
	uint8_t *data = datagram ? event->param.ud.private_data : event->param.conn.private_data;

	if (!transcript)
		return;
	/* An AF_IB listener sees an IP client's header, and in it the source port. */
	if (event->event == RDMA_CM_EVENT_CONNECT_REQUEST && !data[0] &&
	    data[2] << 8 >= FIRST_EPHEMERAL_PORT)
		memset(data + 2, 0xff, sizeof(uint16_t));
	if (datagram && event->event == RDMA_CM_EVENT_ESTABLISHED &&
	    has_random_label(fd, event->id))
		event->param.ud.ah_attr.grh.flow_label = 0;
	note("\n    uid %llu %s %d", event->uid, kcma_event_name(event->event), event->status);
	note_bytes(&event->param, sizeof(*event) - offsetof(typeof(*event), param));
}
