// SPDX-License-Identifier: GPL-2.0
/* Writes down what every pair of source and destination resolves to, to compare with stock. */
#include <arpa/inet.h>
#include "network.h"

static FILE *transcript;

static void print_address(const char *label, int family, const void *address)
{
	char text[INET6_ADDRSTRLEN];

	fprintf(transcript, " %s=%s", label, inet_ntop(family, address, text, sizeof(text)) ?: "-");
}

static void print_sockaddr(const char *label, const void *sockaddr)
{
	const union address *addr = sockaddr;

	if (addr->sa.sa_family == AF_INET) {
		print_address(label, AF_INET, &addr->in.sin_addr);
	} else {
		print_address(label, addr->sa.sa_family, &addr->in6.sin6_addr);
		fprintf(transcript, "%%%u", addr->in6.sin6_scope_id);
	}
}

/* Prints a call's result and then its event. True if both are good. */
static bool step(const char *name, int result, int fd)
{
	struct ucma_abi_event_resp event;

	fprintf(transcript, " %s=%d", name, result);
	if (result)
		return false;
	event = next_event(fd);
	fprintf(transcript, " %s/%d", kcma_event_name(event.event), event.status);
	return !event.status;
}

static void print_path(const struct end *end)
{
	struct ib_user_path_rec path = path_of(end);

	print_address("sgid", AF_INET6, path.sgid);
	print_address("dgid", AF_INET6, path.dgid);
	fprintf(transcript, " hops=%u mtu=%u sl=%u class=%u life=%u rate=%u label=%#x",
		path.hop_limit, path.mtu, path.sl, path.traffic_class, path.packet_life_time,
		path.rate, ntohl(path.flow_label));
}

static void resolve(const struct end *end, const char *src, const char *dst)
{
	struct ucma_abi_query_addr_resp reply;
	int err;

	fprintf(transcript, "\n%s > %s:", src, dst);
	err = kcma_resolve_addr(end->fd, end->id, ADDR(src, PORT + 7), ADDR(dst, PORT), RESOLVE_MS);
	if (!step("addr", err, end->fd))
		return;
	reply = query_addr(end);
	print_sockaddr("src", &reply.src_addr);
	print_sockaddr("dst", &reply.dst_addr);
	fprintf(transcript, " device=%u/%u", reply.ibdev_index, reply.port_num);
	err = kcma_resolve_route(end->fd, end->id, RESOLVE_MS);
	if (step("route", err, end->fd) && !on_iwarp())
		print_path(end);
}

static void resolve_all(const char * const *sources, const char * const *destinations)
{
	int fd = channel();

	for (; *sources; sources++) {
		for (const char * const *dst = destinations; *dst; dst++) {
			struct end end = created(fd, RDMA_PS_TCP);

			context("%s > %s", *sources, *dst);
			resolve(&end, *sources, *dst);
			OK(kcma_destroy_id(fd, end.id, NULL));
		}
	}
}

#define LIST(...) ((const char * const[]){ __VA_ARGS__, NULL })

TEST(transcript_of_resolutions, .only = BY_NAME)
{
	/* Stock 6.18 takes it for an address of this host, and fails. */
	const char *broadcast = kernel_since(6, 18) && !kernel_since(6, 19) ? NULL :
									      "255.255.255.255";

	transcript = fopen(getenv("TRANSCRIPT"), "w");
	EXPECT(transcript);
	resolve_all(LIST("0.0.0.0", "127.0.0.1", local4(), PLAIN, UNROUTED),
		    LIST("0.0.0.0", "127.0.0.1", local4(), "192.0.2.77", RIGHT, RIGHT_VLAN, PLAIN,
			 DISTANT, UNROUTED, "233.252.0.1", broadcast));
	resolve_all(LIST(LEFT), LIST("0.0.0.0", LEFT, RIGHT, DISTANT, "233.252.0.1", "::1"));
	resolve_all(LIST(LEFT_VLAN), LIST(LEFT_VLAN, RIGHT_VLAN));
	resolve_all(LIST(IN_VRF), LIST(VRF_PEER));
	resolve_all(LIST("::", "::1", local6(), LEFT6, "fe80::1%left"),
		    LIST("::", "::1", local6(), "2001:db8::77", RIGHT6, DISTANT6, "2001:db8:bad::1",
			 "fe80::1%left", "fe80::2%left", "fe80::2", "::ffff:192.0.2.1"));
	fputc('\n', transcript);
	OK(SYS(fclose(transcript)));
}
