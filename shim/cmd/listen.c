// SPDX-License-Identifier: GPL-2.0
/* kcma listen. Each connection's uid points to its queue pair. */
#include "command.h"

struct server {
	const struct options *options;
	int fd;
	uint32_t listener;
	unsigned long finished;
};

static void report(const struct server *server, const char *what, uint32_t id, int error)
{
	json_object *record = json_object_new_object();

	add_text(record, "event", what);
	add_addresses(record, server->fd, id);
	if (error)
		add_failure(record, server->fd, id, error);
	if (server->options->json) {
		puts(json_text(record));
	} else {
		printf("%-16s %s", what, text_of(record, "src", "-"));
		if (text_of(record, "dst", NULL))
			printf(" from %s", text_of(record, "dst", NULL));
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

static void accept_request(struct server *server, uint32_t id)
{
	struct queue_pair *queue = calloc(1, sizeof(*queue));
	struct ucma_abi_conn_param param = {};
	int error;

	if (!queue)
		err(EXIT_UNAVAILABLE, "calloc");
	error = create_queue_pair(queue, server->fd, id);
	if (!error) {
		param.qp_num = queue->qp->qp_num;
		error = kcma_accept(server->fd, id, (uintptr_t)queue, &param, NULL);
	}
	if (error) {
		report(server, "ACCEPT_FAILED", id, error);
		finish(server, id, queue);
	}
}

/* Returns false once the listener is gone. */
static bool handle(struct server *server, const struct ucma_abi_event_resp *event)
{
	report(server, kcma_event_name(event->event), event->id, event->status);
	if (event->id == server->listener)
		return false;
	if (event->event == RDMA_CM_EVENT_CONNECT_REQUEST)
		accept_request(server, event->id);
	else if (event->event != RDMA_CM_EVENT_ESTABLISHED)
		finish(server, event->id, (struct queue_pair *)(uintptr_t)event->uid);
	return true;
}

int run_listen(const struct options *options)
{
	const char *host = options->word_count > 1 ? options->words[0] : "0.0.0.0";
	struct sockaddr_storage addr = look_up(host, options->words[options->word_count - 1],
					       AF_UNSPEC);
	struct server server = { .options = options, .fd = open_channel() };
	int error = kcma_create_id(server.fd, 1, RDMA_PS_TCP, IBV_QPT_RC, &server.listener);

	if (error)
		errx(EXIT_NO, "cannot create an id: %s; see 'kcma why'", strerror(-error));
	error = kcma_bind(server.fd, server.listener, (struct sockaddr *)&addr) ?:
		kcma_listen(server.fd, server.listener, options->backlog);
	report(&server, error ? "LISTEN_FAILED" : "LISTENING", server.listener, error);
	if (error)
		return EXIT_NO;

	while (!options->count || server.finished < options->count) {
		struct ucma_abi_event_resp event;

		error = kcma_get_event(server.fd, &event);
		if (error)
			errx(EXIT_UNAVAILABLE, "cannot read an event: %s", strerror(-error));
		if (!handle(&server, &event))
			return EXIT_NO;
	}
	return EXIT_YES;
}
