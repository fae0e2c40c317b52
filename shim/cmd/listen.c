// SPDX-License-Identifier: GPL-2.0
/* kcma listen. Each connection's uid points to its queue pair. */
#include <netdb.h>
#include "endpoint.h"

#define LISTENER_UID 1

struct server {
	const struct options *options;
	int fd;
	unsigned long finished;
};

/* Takes over @record, which may say something already. */
static void report(const struct server *server, json_object *record, const char *what, uint32_t id,
		   int error)
{
	add_text(record, "event", what);
	add_time(record, "time");
	add_addresses(record, server->fd, id);
	if (error && text_of(record, "advice", NULL))
		add_number(record, "error", error);
	else if (error)
		add_failure(record, server->fd, id, error);

	if (server->options->json) {
		puts(json_text(record));
	} else {
		printf("%s %-16s %s", time_of(record, "time"), what, text_of(record, "src", "-"));
		if (text_of(record, "dst", NULL))
			printf(" from %s", text_of(record, "dst", NULL));
		print_failure_facts(record);
		putchar('\n');
		if (error)
			print_explanation(record, true);
	}
	fflush(stdout);
	json_object_put(record);
}

static void finish(struct server *server, uint32_t id, struct queue_pair *queue)
{
	kcma_destroy_id(server->fd, id, NULL);
	destroy_queue_pair(queue);
	free(queue);
	server->finished++;
}

static bool may_be_ping(const struct ucma_abi_conn_param *request)
{
	return request->responder_resources == 1 && request->initiator_depth == 1;
}

static void accept_request(struct server *server, const struct ucma_abi_event_resp *request)
{
	struct queue_pair *queue = calloc(1, sizeof(*queue));
	json_object *record = json_object_new_object();
	struct ucma_abi_conn_param param = {};
	int error;

	if (!queue)
		err(EXIT_UNAVAILABLE, "calloc");
	error = create_queue_pair(queue, server->fd, request->id, record);
	if (!error && may_be_ping(&request->param.conn))
		error = make_offer(queue, server->fd, request->id, &param);
	if (!error) {
		param.qp_num = queue->qp->qp_num;
		error = kcma_accept(server->fd, request->id, (uintptr_t)queue, &param, NULL);
	}
	if (error) {
		report(server, json_object_get(record), "ACCEPT_FAILED", request->id, error);
		finish(server, request->id, queue);
	}
	json_object_put(record);
}

/* Returns false once a listener is gone. */
static bool handle(struct server *server, const struct ucma_abi_event_resp *event)
{
	json_object *record = json_object_new_object();

	if (event->event == RDMA_CM_EVENT_REJECTED)
		add_rejection(record, event);
	report(server, record, kcma_event_name(event->event), event->id, event->status);
	if (event->event == RDMA_CM_EVENT_CONNECT_REQUEST)
		accept_request(server, event);
	else if (event->uid == LISTENER_UID)
		return false;
	else if (event->event != RDMA_CM_EVENT_ESTABLISHED)
		finish(server, event->id, (struct queue_pair *)(uintptr_t)event->uid);
	return true;
}

/* Updates @port if the kernel picks it. With @own_family, the other IP version is left free. */
static int listen_on(struct server *server, const char *host, int family, uint16_t *port,
		     bool own_family)
{
	struct addrinfo *found = look_up(host, *port, family);
	json_object *record = json_object_new_object();
	struct ucma_abi_query_route_resp route;
	int afonly = 1, error;
	uint32_t id;

	error = kcma_create_id(server->fd, LISTENER_UID, RDMA_PS_TCP, IBV_QPT_RC, &id);
	if (error)
		errx(EXIT_NO, "cannot create an id: %s; see 'kcma why'", strerror(-error));
	if (own_family)
		error = kcma_set_option(server->fd, id, RDMA_OPTION_ID, RDMA_OPTION_ID_AFONLY,
					&afonly, sizeof(afonly));
	error = error ?: kcma_bind(server->fd, id, found->ai_addr) ?:
		kcma_listen(server->fd, id, server->options->backlog) ?:
		kcma_query_route(server->fd, id, &route);
	if (!error)
		*port = ntohs(route.src_addr.sin6_port);

	add_address(record, "src", found->ai_addr);
	report(server, record, error ? "LISTEN_FAILED" : "LISTENING", id, error);
	freeaddrinfo(found);
	return error;
}

/* Each IP version gets a listener, since stock's iWARP cannot serve both from one. */
static bool start(struct server *server)
{
	const struct options *options = server->options;
	char *host = NULL, *port_text = options->words[0];
	uint16_t port;
	int error;

	if (options->words[1] || strchr(port_text, ':'))
		split_endpoint(strdupa(options->words[0]), &host, &port_text);
	if (!port_text == !options->words[1])
		errx(EXIT_USAGE, "usage: kcma listen PORT, or HOST PORT, or HOST:PORT");
	port = parse_port(port_text ?: options->words[1]);
	server->fd = open_channel();

	if (host && *host && strcmp(host, "*"))
		return !listen_on(server, host, options->family, &port, options->family);
	if (options->family != AF_INET6 && listen_on(server, "0.0.0.0", AF_INET, &port, true))
		return false;
	error = options->family != AF_INET ? listen_on(server, "::", AF_INET6, &port, true) : 0;
	return !error || (error == -EAFNOSUPPORT && !options->family);
}

int run_listen(const struct options *options)
{
	struct server server = { .options = options };

	if (!start(&server))
		return EXIT_NO;
	while (!options->count || server.finished < options->count) {
		struct ucma_abi_event_resp event;
		int error = kcma_get_event(server.fd, &event);

		if (error)
			errx(EXIT_UNAVAILABLE, "cannot read an event: %s", strerror(-error));
		if (!handle(&server, &event))
			return EXIT_NO;
	}
	return EXIT_YES;
}
