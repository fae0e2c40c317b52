// SPDX-License-Identifier: GPL-2.0
/* kcma ping. */
#include <arpa/inet.h>
#include <signal.h>
#include <sys/time.h>
#include <time.h>
#include "command.h"

struct ping {
	int fd;
	uint32_t id, timeout_ms;
	struct sockaddr_storage src, dst;
	struct queue_pair queue;
};

/* Returns 0 for the event wanted; else its status, which may be a positive reject code. */
static int await(struct ping *ping, enum rdma_cm_event_type wanted)
{
	struct ucma_abi_event_resp event;
	int error = kcma_get_event(ping->fd, &event);

	if (error)
		return error;
	if (event.event == RDMA_CM_EVENT_CONNECT_RESPONSE)
		return kcma_accept(ping->fd, ping->id, 0, NULL, NULL);
	if (event.event == RDMA_CM_EVENT_DEVICE_REMOVAL)
		return -ENODEV;
	return event.status ? (int)event.status : event.event == wanted ? 0 : -EPROTO;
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
		    create_queue_pair(&ping->queue, ping->fd, ping->id);

	if (ping->queue.verbs) {
		add_text(step, "dev", escaped(ibv_get_device_name(ping->queue.verbs->device)));
		add_number(step, "port", route.port_num);
	}
	if (error)
		add_text(step, "advice", "Check that 'ibv_devinfo' can open the device.");
	else
		add_number(step, "qpn", ping->queue.qp->qp_num);
	return error;
}

static int connect_qp(struct ping *ping, json_object *step)
{
	struct ucma_abi_conn_param param = { .qp_num = ping->queue.qp->qp_num };

	return kcma_connect(ping->fd, ping->id, &param, NULL) ?:
	       await(ping, RDMA_CM_EVENT_ESTABLISHED);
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

static int64_t now_us(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000LL + now.tv_nsec / 1000;
}

static void print_step(json_object *step, bool ok)
{
	static const char *const details[] = {
		"src", "dst", "sgid", "dgid", "slid", "dlid", "pkey", "mtu", "sl", "tclass", "dev",
		"port", "qpn",
	};

	printf("%-14s %-6s %9.3f ms", text_of(step, "step", ""), ok ? "ok" : "FAILED",
	       number_of(step, "time_us") / 1000.0);
	for (size_t i = 0; i < ARRAY_SIZE(details); i++)
		if (text_of(step, details[i], NULL))
			printf(" %s=%s", details[i], text_of(step, details[i], NULL));
	putchar('\n');
	if (!ok)
		print_explanation(step, true);
	fflush(stdout);
}

static json_object *take_step(struct ping *ping, const struct step *step)
{
	json_object *record = json_object_new_object();
	int64_t start = now_us();
	int error;

	add_text(record, "step", step->name);
	set_deadline(ping->timeout_ms);
	error = step->run(ping, record);
	set_deadline(0);
	add_number(record, "time_us", now_us() - start);
	if (error == -EINTR) {
		add_number(record, "error", -ETIMEDOUT);
		add_text(record, "advice", "The kernel was still waiting; try a longer --timeout.");
	} else if (error) {
		add_failure(record, ping->fd, ping->id, error);
	}
	return record;
}

int run_ping(const struct options *options)
{
	struct ping ping = { .timeout_ms = options->timeout_ms };
	json_object *report = json_object_new_object(), *taken = json_object_new_array();
	bool ok = true;
	int error;

	if (options->source)
		ping.src = look_up(options->source, "0", AF_UNSPEC);
	ping.dst = look_up(options->words[0], options->words[1], ping.src.ss_family);
	ping.fd = open_channel();
	error = kcma_create_id(ping.fd, 1, RDMA_PS_TCP, IBV_QPT_RC, &ping.id);
	if (error)
		errx(EXIT_NO, "cannot create an id: %s; see 'kcma why'", strerror(-error));
	/* Only the stock modules refuse this, and set_deadline() covers them. */
	kcma_set_connect_timeout(ping.fd, ping.id, ping.timeout_ms);

	for (size_t i = 0; ok && i < ARRAY_SIZE(steps); i++) {
		json_object *step = take_step(&ping, &steps[i]);

		ok = !number_of(step, "error");
		if (!options->json)
			print_step(step, ok);
		json_object_array_add(taken, step);
	}
	json_object_object_add(report, "ok", json_object_new_boolean(ok));
	json_object_object_add(report, "steps", taken);
	if (options->json)
		puts(json_text(report));
	json_object_put(report);
	return ok ? EXIT_YES : EXIT_NO;
}
