// SPDX-License-Identifier: GPL-2.0
/* kcma ping. */
#include <arpa/inet.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <netdb.h>
#include <signal.h>
#include <sys/time.h>
#include "endpoint.h"

/* Anything shorter was probably meant in seconds. */
#define PLAUSIBLE_TIMEOUT_MS 100

struct ping {
	const struct options *options;
	int fd;
	uint32_t timeout_ms;

	/* The attempt in hand */
	bool has_id, offered;
	uint32_t id;
	struct sockaddr_storage src, dst;
	struct queue_pair queue;
	struct ucma_abi_event_resp event;	/* the latest */
	struct offer offer;

	/* The attempts that passed, and their connect steps */
	unsigned long passed;
	int64_t min_us, max_us, total_us;
};

/* Returns 0 for the event wanted; else its status, which may be a positive reject code. */
static int await(struct ping *ping, enum rdma_cm_event_type wanted)
{
	struct ucma_abi_event_resp *event = &ping->event;
	int error = kcma_get_event(ping->fd, event);

	if (error)
		return error;
	if (event->event == RDMA_CM_EVENT_DEVICE_REMOVAL)
		return -ENODEV;
	if (event->event == RDMA_CM_EVENT_CONNECT_RESPONSE && wanted == RDMA_CM_EVENT_ESTABLISHED)
		return 0;
	return event->status ? (int)event->status : event->event == wanted ? 0 : -EPROTO;
}

static int resolve_address(struct ping *ping, json_object *step)
{
	int error = kcma_resolve_addr(ping->fd, ping->id, (struct sockaddr *)&ping->src,
				      (struct sockaddr *)&ping->dst, ping->timeout_ms) ?:
		    await(ping, RDMA_CM_EVENT_ADDR_RESOLVED);

	add_addresses(step, ping->fd, ping->id);
	return error;
}

static void add_gid(json_object *step, const char *key, const uint8_t *gid)
{
	char text[INET6_ADDRSTRLEN];

	add_text(step, key, inet_ntop(AF_INET6, gid, text, sizeof(text)));
}

static int resolve_route(struct ping *ping, json_object *step)
{
	struct ucma_abi_query_route_resp route;
	const struct ib_user_path_rec *path = route.ib_route;
	int error = kcma_resolve_route(ping->fd, ping->id, ping->timeout_ms) ?:
		    await(ping, RDMA_CM_EVENT_ROUTE_RESOLVED) ?:
		    kcma_query_route(ping->fd, ping->id, &route);

	if (error || !route.num_paths)
		return error;
	add_gid(step, "sgid", path->sgid);
	add_gid(step, "dgid", path->dgid);
	if (path->dlid) {
		add_number(step, "slid", ntohs(path->slid));
		add_number(step, "dlid", ntohs(path->dlid));
		add_number(step, "pkey", ntohs(path->pkey));
	}
	add_number(step, "mtu", 128 << path->mtu);
	add_number(step, "sl", path->sl);
	add_number(step, "tclass", path->traffic_class);
	return 0;
}

static int create_qp(struct ping *ping, json_object *step)
{
	struct ucma_abi_query_route_resp route;
	int error = kcma_query_route(ping->fd, ping->id, &route) ?:
		    create_queue_pair(&ping->queue, ping->fd, ping->id, step);

	if (ping->queue.verbs) {
		add_text(step, "dev", escaped(ibv_get_device_name(ping->queue.verbs->device)));
		add_number(step, "port", route.port_num);
	}
	if (!error)
		add_number(step, "qpn", ping->queue.qp->qp_num);
	return error;
}

/* An NFS server refuses a client that allows it no RDMA reads. */
static int connect_qp(struct ping *ping, json_object *step)
{
	struct ucma_abi_conn_param param = {
		.qp_num = ping->queue.qp->qp_num, .responder_resources = 1, .initiator_depth = 1,
		.retry_count = 7,
	};
	int error = kcma_connect(ping->fd, ping->id, &param, NULL) ?:
		    await(ping, RDMA_CM_EVENT_ESTABLISHED);

	if (ping->event.event == RDMA_CM_EVENT_REJECTED)
		add_rejection(step, &ping->event);
	if (error)
		return error;
	ping->offered = take_offer(&ping->event.param.conn, &ping->offer);
	if (ping->event.event != RDMA_CM_EVENT_CONNECT_RESPONSE)
		return 0;
	return (ping->offered ? activate_queue_pair(&ping->queue, ping->fd, ping->id) : 0) ?:
	       kcma_accept(ping->fd, ping->id, 0, NULL, NULL);
}

static int send_to_listen(struct ping *ping, json_object *step)
{
	return send_message(&ping->queue, &ping->offer, ping->timeout_ms, step);
}

static int disconnect_qp(struct ping *ping, json_object *step)
{
	return kcma_disconnect(ping->fd, ping->id) ?: await(ping, RDMA_CM_EVENT_DISCONNECTED);
}

static const struct step {
	const char *name;
	int (*run)(struct ping *ping, json_object *step);
} steps[] = {
	{ "resolve_addr", resolve_address },
	{ "resolve_route", resolve_route },
	{ "create_qp", create_qp },
	{ "connect", connect_qp },
	{ "send", send_to_listen },
	{ "disconnect", disconnect_qp },
};

static void interrupt(int signal)
{
}

/*
 * The kernel's time-out comes first and brings a reason. This one is for iWARP and the stock
 * modules, which have none. It repeats in case it falls between two calls.
 */
static void set_deadline(uint32_t timeout_ms)
{
	uint32_t ms = timeout_ms ? timeout_ms + timeout_ms / 4 + 1000 : 0;
	struct itimerval timer = { { 0, 100000 }, { ms / 1000, ms % 1000 * 1000 } };

	sigaction(SIGALRM, &(struct sigaction){ .sa_handler = interrupt }, NULL);
	setitimer(ITIMER_REAL, &timer, NULL);
}

static void print_step(const struct ping *ping, json_object *step, bool ok)
{
	static const char *const details[] = {
		"src", "dst", "sgid", "dgid", "slid", "dlid", "pkey", "mtu", "sl", "tclass", "dev",
		"port", "qpn", "bytes", NULL
	};
	static const char *const place[] = { "src", "dst", "dev", NULL };

	printf("%-14s %-6s %9.3f ms", text_of(step, "step", ""), ok ? "ok" : "FAILED",
	       number_of(step, "time_us") / 1000.0);
	print_facts_of(step, ok ? details : place);
	if (!ok)
		print_failure_facts(step);
	putchar('\n');
	if (text_of(step, "problem", NULL))
		printf("    %s\n", text_of(step, "problem", NULL));
	if (text_of(step, "private_data", NULL))
		printf("    Private data: %s\n", text_of(step, "private_data", NULL));
	if (text_of(step, "private_text", NULL))
		printf("    As text: \"%s\"\n", text_of(step, "private_text", NULL));
	if (!ok)
		print_explanation(step, true);
	if (number_of(step, "error") == -ETIMEDOUT && ping->timeout_ms < PLAUSIBLE_TIMEOUT_MS)
		printf("    The time-out was only %u ms. For seconds, write -t %us.\n",
		       ping->timeout_ms, ping->timeout_ms);
	fflush(stdout);
}

static json_object *take_step(struct ping *ping, const struct step *step)
{
	json_object *record = json_object_new_object();
	int64_t start = now_ns(CLOCK_MONOTONIC);
	int error;

	add_text(record, "step", step->name);
	set_deadline(ping->timeout_ms);
	error = step->run(ping, record);
	set_deadline(0);
	add_number(record, "time_us", (now_ns(CLOCK_MONOTONIC) - start) / 1000);
	if (error == -EINTR) {
		add_number(record, "error", -ETIMEDOUT);
		add_text(record, "advice", "The kernel was still waiting; try a longer --timeout.");
	} else if (error && text_of(record, "advice", NULL)) {
		add_number(record, "error", error);
	} else if (error) {
		add_failure(record, ping->fd, ping->id, error);
	}
	return record;
}

/* The last id stays until now, because destroying it can take long on iWARP. */
static void begin_attempt(struct ping *ping)
{
	int error;

	if (ping->has_id)
		kcma_destroy_id(ping->fd, ping->id, NULL);
	destroy_queue_pair(&ping->queue);
	ping->offered = false;
	ping->event = (struct ucma_abi_event_resp){};

	error = kcma_create_id(ping->fd, 1, RDMA_PS_TCP, IBV_QPT_RC, &ping->id);
	if (error)
		errx(EXIT_NO, "cannot create an id: %s; see 'kcma why'", strerror(-error));
	ping->has_id = true;
	/* Where this is refused, set_deadline() covers it. */
	kcma_set_connect_timeout(ping->fd, ping->id, ping->timeout_ms);
}

static void count_pass(struct ping *ping, int64_t us)
{
	if (!ping->passed++ || us < ping->min_us)
		ping->min_us = us;
	if (us > ping->max_us)
		ping->max_us = us;
	ping->total_us += us;
}

/* Only 'kcma listen' is sent to, so "steps" has that step only if it is the one that failed. */
static bool attempt(struct ping *ping, json_object *report)
{
	json_object *taken = json_object_new_array();
	int64_t connect_us = 0;
	bool ok = true;

	begin_attempt(ping);
	for (const struct step *step = steps; ok && step < steps + ARRAY_SIZE(steps); step++) {
		bool sends = step->run == send_to_listen;
		json_object *record;

		if (sends && !ping->offered)
			continue;
		record = take_step(ping, step);
		ok = !number_of(record, "error");
		if (!ping->options->json)
			print_step(ping, record, ok);
		if (step->run == connect_qp)
			connect_us = number_of(record, "time_us");
		if (sends)
			json_object_object_add(report, "send", json_object_get(record));
		if (!sends || !ok)
			json_object_array_add(taken, json_object_get(record));
		json_object_put(record);
	}
	json_object_object_add(report, "ok", json_object_new_boolean(ok));
	json_object_object_add(report, "steps", taken);
	if (ok)
		count_pass(ping, connect_us);
	return ok;
}

static bool is_link_local(const struct sockaddr *addr)
{
	return addr->sa_family == AF_INET6 &&
	       IN6_IS_ADDR_LINKLOCAL(&((const struct sockaddr_in6 *)addr)->sin6_addr);
}

static void copy_address(struct sockaddr_storage *to, const struct sockaddr *from)
{
	memcpy(to, from, from->sa_family == AF_INET ? sizeof(struct sockaddr_in) :
						      sizeof(struct sockaddr_in6));
}

static void find_interface_address(const char *name, const struct sockaddr *dst,
				   struct sockaddr_storage *src)
{
	struct ifaddrs *all;

	if (getifaddrs(&all))
		err(EXIT_UNAVAILABLE, "cannot list this host's addresses");
	for (struct ifaddrs *one = all; one && !src->ss_family; one = one->ifa_next)
		if (one->ifa_addr && one->ifa_addr->sa_family == dst->sa_family &&
		    is_link_local(one->ifa_addr) == is_link_local(dst) &&
		    !strcmp(one->ifa_name, name))
			copy_address(src, one->ifa_addr);
	freeifaddrs(all);
}

/* Returns false if --source has no address of the destination's kind. */
static bool choose_addresses(struct ping *ping, const struct sockaddr *dst)
{
	const char *source = ping->options->source;
	struct addrinfo *found;
	char *host, *port;

	copy_address(&ping->dst, dst);
	ping->src = (struct sockaddr_storage){};
	if (!source)
		return true;
	if (if_nametoindex(source)) {
		find_interface_address(source, dst, &ping->src);
		return ping->src.ss_family;
	}
	split_endpoint(strdupa(source), &host, &port);
	found = look_up(host, port ? parse_port(port) : 0, AF_UNSPEC);
	for (struct addrinfo *one = found; one && !ping->src.ss_family; one = one->ai_next)
		if (one->ai_family == dst->sa_family)
			copy_address(&ping->src, one->ai_addr);
	freeaddrinfo(found);
	return ping->src.ss_family;
}

/* Tries each address until one passes. */
static void ping_once(struct ping *ping, const struct addrinfo *addresses, json_object *attempts)
{
	bool ok = false;

	for (const struct addrinfo *one = addresses; one && !ok; one = one->ai_next) {
		json_object *report;

		if (!choose_addresses(ping, one->ai_addr))
			continue;
		if (json_object_array_length(attempts) && !ping->options->json)
			putchar('\n');
		report = json_object_new_object();
		add_address(report, "dst", one->ai_addr);
		ok = attempt(ping, report);
		/* Text needs only their number, however long it runs. */
		if (!ping->options->json)
			json_object_array_del_idx(attempts, 0, json_object_array_length(attempts));
		json_object_array_add(attempts, report);
	}
	if (!json_object_array_length(attempts))
		errx(EXIT_USAGE, "the source %s has no address of the destination's IP version",
		     escaped(ping->options->source));
}

/* The last attempt, which alone is all that a single one needs, and then the whole. */
static void print_json(const struct ping *ping, json_object *attempts, bool ok)
{
	size_t count = json_object_array_length(attempts);
	json_object *report = NULL;

	json_object_deep_copy(json_object_array_get_idx(attempts, count - 1), &report, NULL);
	json_object_object_add(report, "ok", json_object_new_boolean(ok));
	add_number(report, "passed", ping->passed);
	if (count > 1)
		json_object_object_add(report, "attempts", json_object_get(attempts));
	puts(json_text(report));
	json_object_put(report);
}

static void print_summary(const struct ping *ping, unsigned long count)
{
	printf("\n%lu of %lu passed", ping->passed, count);
	if (ping->passed)
		printf("; connect min/mean/max %.3f/%.3f/%.3f ms", ping->min_us / 1e3,
		       ping->total_us / 1e3 / ping->passed, ping->max_us / 1e3);
	putchar('\n');
}

static struct addrinfo *look_up_destination(const struct options *options)
{
	char *host, *port;

	split_endpoint(strdupa(options->words[0]), &host, &port);
	if (!port == !options->words[1])
		errx(EXIT_USAGE, "usage: kcma ping HOST PORT, or HOST:PORT, or [IPV6]:PORT");
	return look_up(host, parse_port(port ?: options->words[1]), options->family);
}

int run_ping(const struct options *options)
{
	struct ping ping = { .options = options, .timeout_ms = options->timeout_ms };
	struct addrinfo *addresses = look_up_destination(options);
	json_object *attempts = json_object_new_array();
	unsigned long count = options->count ?: 1;

	ping.fd = open_channel();
	for (unsigned long i = 0; i < count; i++)
		ping_once(&ping, addresses, attempts);
	if (options->json)
		print_json(&ping, attempts, ping.passed == count);
	else if (count > 1)
		print_summary(&ping, count);
	json_object_put(attempts);
	freeaddrinfo(addresses);
	return ping.passed == count ? EXIT_YES : EXIT_NO;
}
