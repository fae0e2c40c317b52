// SPDX-License-Identifier: GPL-2.0
/*
 * The steps of kcma check. They go through librdmacm, as programs do. Each returns 0, a negative
 * errno or a reject code, and may explain a failure that the connection manager knows nothing of.
 */
#include <poll.h>
#include <sys/random.h>
#include <time.h>
#include <rdma/rdma_verbs.h>
#include "check.h"

#define DATA_SIZE	65536	/* many packets at any MTU */
#define TOKEN_SIZE	16

struct end {
	struct rdma_cm_id *id;
	struct ibv_mr *mr;
	unsigned int events;	/* a bit for each type that has come */
	int status;		/* of the first that told of a failure */
	bool token_came;
	char data[DATA_SIZE];
};

struct trial {
	const struct sockaddr *addr;
	unsigned int timeout_ms;
	int64_t deadline_us;
	json_object *step;
	struct rdma_event_channel *channel;
	struct end listener, client, server, unwanted, rejecter;
	struct end *suspect;	/* whose id to ask about a failure */
	struct end *next_child;	/* takes the next request */
	char token[TOKEN_SIZE];	/* all private data, and what tells our requests from a stranger's */
};

static int64_t monotonic_us(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000LL + now.tv_nsec / 1000;
}

static int errno_if(int failed)
{
	return failed ? -errno : 0;
}

static int explained(struct trial *trial, int error, const char *problem)
{
	add_text(trial->step, "problem", problem);
	return error;
}

static int await_input(struct trial *trial, int fd)
{
	int64_t left_ms = (trial->deadline_us - monotonic_us()) / 1000;
	int ready = poll(&(struct pollfd){ fd, POLLIN, 0 }, 1, left_ms > 0 ? left_ms : 0);

	return ready ? errno_if(ready < 0) : -ETIMEDOUT;
}

static bool has_token(struct trial *trial, const struct rdma_conn_param *param)
{
	return param->private_data_len >= TOKEN_SIZE &&
	       !memcmp(param->private_data, trial->token, TOKEN_SIZE);
}

static int read_event(struct trial *trial)
{
	struct rdma_cm_id *stranger = NULL;
	struct rdma_cm_event *event;
	struct end *end;
	int error = await_input(trial, trial->channel->fd) ?:
		    errno_if(rdma_get_cm_event(trial->channel, &event));

	if (error)
		return error;
	if (event->event == RDMA_CM_EVENT_CONNECT_REQUEST) {
		if (trial->next_child->id || !has_token(trial, &event->param.conn)) {
			stranger = event->id;
		} else {
			trial->next_child->id = event->id;
			event->id->context = trial->next_child;
		}
	}
	if (!stranger) {
		end = event->id->context;
		end->events |= 1U << event->event;
		end->token_came |= has_token(trial, &event->param.conn);
		end->status = end->status ?: event->status;
	}
	rdma_ack_cm_event(event);
	if (stranger)
		rdma_destroy_id(stranger);
	return 0;
}

/* Gives up as soon as @end or @other fails. */
static int await_event(struct trial *trial, struct end *end, enum rdma_cm_event_type type,
		       struct end *other)
{
	while (!(end->events & 1U << type)) {
		int error;

		trial->suspect = other && (other->status || !end->id) ? other : end;
		error = trial->suspect->status ?: read_event(trial);
		if (error)
			return error;
	}
	return 0;
}

static int create_id(struct trial *trial, struct end *end)
{
	trial->suspect = end;
	return errno_if(rdma_create_id(trial->channel, &end->id, end, RDMA_PS_TCP));
}

static int create_qp(struct trial *trial, struct end *end)
{
	struct ibv_qp_init_attr attr = { .qp_type = IBV_QPT_RC, .cap = { 2, 2, 1, 1, 0 } };

	trial->suspect = end;
	if (rdma_create_qp(end->id, NULL, &attr))
		return explained(trial, -errno, "The device made no queue pair.");
	return 0;
}

static int register_data(struct trial *trial, struct end *end)
{
	end->mr = ibv_reg_mr(end->id->pd, end->data, DATA_SIZE, IBV_ACCESS_LOCAL_WRITE |
			     IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_WRITE);
	return end->mr ? 0 : explained(trial, -errno, "No memory was registered; see 'ulimit -l'.");
}

static struct rdma_conn_param conn_param(struct trial *trial)
{
	return (struct rdma_conn_param){
		.private_data = trial->token, .private_data_len = TOKEN_SIZE,
		.responder_resources = 1, .initiator_depth = 1,
		.retry_count = 7, .rnr_retry_count = 7,
	};
}

static int bind_listener(struct trial *trial)
{
	trial->channel = rdma_create_event_channel();
	return errno_if(!trial->channel) ?: create_id(trial, &trial->listener) ?:
	       errno_if(rdma_bind_addr(trial->listener.id, (struct sockaddr *)trial->addr));
}

static int start_listener(struct trial *trial)
{
	return errno_if(rdma_listen(trial->listener.id, 8));
}

static int resolve(struct trial *trial, struct end *end)
{
	struct sockaddr *dst = rdma_get_local_addr(trial->listener.id);

	return create_id(trial, end) ?:
	       errno_if(rdma_resolve_addr(end->id, (struct sockaddr *)trial->addr, dst,
					  trial->timeout_ms)) ?:
	       await_event(trial, end, RDMA_CM_EVENT_ADDR_RESOLVED, NULL) ?:
	       errno_if(rdma_resolve_route(end->id, trial->timeout_ms)) ?:
	       await_event(trial, end, RDMA_CM_EVENT_ROUTE_RESOLVED, NULL);
}

static int resolve_client(struct trial *trial)
{
	return resolve(trial, &trial->client);
}

static int request(struct trial *trial, struct end *from, struct end *child)
{
	struct rdma_conn_param param = conn_param(trial);

	trial->next_child = child;
	return create_qp(trial, from) ?: errno_if(rdma_connect(from->id, &param)) ?:
	       await_event(trial, child, RDMA_CM_EVENT_CONNECT_REQUEST, from);
}

static int expect_token(struct trial *trial, struct end *end)
{
	return end->token_came ? 0 : explained(trial, -EBADMSG, "The private data did not arrive.");
}

static int connect_ends(struct trial *trial)
{
	struct end *client = &trial->client, *server = &trial->server;
	struct rdma_conn_param param = conn_param(trial);

	return request(trial, client, server) ?: create_qp(trial, server) ?:
	       errno_if(rdma_accept(server->id, &param)) ?:
	       await_event(trial, client, RDMA_CM_EVENT_ESTABLISHED, server) ?:
	       await_event(trial, server, RDMA_CM_EVENT_ESTABLISHED, client) ?:
	       expect_token(trial, client);
}

static int await_completion(struct trial *trial, struct ibv_cq *cq)
{
	struct ibv_wc wc;
	int count;

	while (!(count = ibv_poll_cq(cq, 1, &wc))) {
		if (monotonic_us() > trial->deadline_us)
			return explained(trial, -ETIMEDOUT, "The transfer did not complete.");
		usleep(200);
	}
	if (count < 0)
		return explained(trial, -EIO, "The completion queue cannot be read.");
	return wc.status ? explained(trial, -EIO, ibv_wc_status_str(wc.status)) : 0;
}

static int randomize(void *data, size_t size)
{
	return errno_if(getrandom(data, size, 0) < 0);
}

static int compare_data(struct trial *trial)
{
	if (memcmp(trial->client.data, trial->server.data, DATA_SIZE))
		return explained(trial, -EBADMSG, "The data that arrived is not what was sent.");
	return 0;
}

static int send_data(struct trial *trial)
{
	struct end *client = &trial->client, *server = &trial->server;

	return register_data(trial, client) ?: register_data(trial, server) ?:
	       randomize(client->data, DATA_SIZE) ?:
	       errno_if(rdma_post_recv(server->id, NULL, server->data, DATA_SIZE, server->mr)) ?:
	       errno_if(rdma_post_send(client->id, NULL, client->data, DATA_SIZE, client->mr,
				       IBV_SEND_SIGNALED)) ?:
	       await_completion(trial, client->id->send_cq) ?:
	       await_completion(trial, server->id->recv_cq) ?: compare_data(trial);
}

/* A write can complete before its data is placed. A message that follows it cannot. */
static int write_data(struct trial *trial)
{
	struct end *client = &trial->client, *server = &trial->server;

	return randomize(client->data, DATA_SIZE) ?:
	       errno_if(rdma_post_recv(server->id, NULL, server->data, 1, server->mr)) ?:
	       errno_if(rdma_post_write(client->id, NULL, client->data, DATA_SIZE, client->mr, 0,
					(uintptr_t)server->data, server->mr->rkey)) ?:
	       errno_if(rdma_post_send(client->id, NULL, client->data, 1, client->mr,
				       IBV_SEND_SIGNALED)) ?:
	       await_completion(trial, client->id->send_cq) ?:
	       await_completion(trial, server->id->recv_cq) ?: compare_data(trial);
}

static int read_data(struct trial *trial)
{
	struct end *client = &trial->client, *server = &trial->server;

	return randomize(server->data, DATA_SIZE) ?:
	       errno_if(rdma_post_read(client->id, NULL, client->data, DATA_SIZE, client->mr,
				       IBV_SEND_SIGNALED, (uintptr_t)server->data,
				       server->mr->rkey)) ?:
	       await_completion(trial, client->id->send_cq) ?: compare_data(trial);
}

static int disconnect_ends(struct trial *trial)
{
	struct end *client = &trial->client, *server = &trial->server;
	int error;

	trial->suspect = client;
	error = errno_if(rdma_disconnect(client->id)) ?:
		await_event(trial, server, RDMA_CM_EVENT_DISCONNECTED, NULL);
	if (error)
		return error;
	/* InfiniBand waits for this answer. iWARP has closed already, and may refuse it. */
	rdma_disconnect(server->id);
	return await_event(trial, client, RDMA_CM_EVENT_DISCONNECTED, NULL);
}

static int reject_request(struct trial *trial)
{
	struct end *unwanted = &trial->unwanted;

	return resolve(trial, unwanted) ?: request(trial, unwanted, &trial->rejecter) ?:
	       errno_if(rdma_reject(trial->rejecter.id, trial->token, TOKEN_SIZE)) ?:
	       await_event(trial, unwanted, RDMA_CM_EVENT_REJECTED, NULL) ?:
	       expect_token(trial, unwanted);
}

static const struct {
	const char *name;
	int (*take)(struct trial *trial);
} check_steps[] = {
	{ "bind", bind_listener },
	{ "listen", start_listener },
	{ "resolve", resolve_client },
	{ "connect", connect_ends },
	{ "send", send_data },
	{ "write", write_data },
	{ "read", read_data },
	{ "disconnect", disconnect_ends },
	{ "reject", reject_request },
};

static void add_cause(struct trial *trial, int error)
{
	struct rdma_cm_id *id = trial->suspect ? trial->suspect->id : NULL;
	uint32_t handle;

	if (id && !text_of(trial->step, "problem", NULL) && !kcma_handle_of(id, &handle))
		add_failure(trial->step, trial->channel->fd, handle, error);
	else
		add_number(trial->step, "error", error);
}

static void destroy_end(struct end *end)
{
	if (!end->id)
		return;
	if (end->id->qp)
		rdma_destroy_qp(end->id);
	if (end->mr)
		ibv_dereg_mr(end->mr);
	rdma_destroy_id(end->id);
}

bool check_address(const struct sockaddr *addr, unsigned int timeout_ms, step_reporter report,
		   void *context)
{
	struct trial *trial = calloc(1, sizeof(*trial));
	int error = 0;

	if (!trial || randomize(trial->token, TOKEN_SIZE))
		err(EXIT_UNAVAILABLE, "cannot start the check");
	trial->addr = addr;
	trial->timeout_ms = timeout_ms;
	trial->next_child = &trial->server;
	for (size_t i = 0; !error && i < ARRAY_SIZE(check_steps); i++) {
		int64_t start_us = monotonic_us();

		trial->step = json_object_new_object();
		trial->deadline_us = start_us + timeout_ms * 1000LL;
		add_text(trial->step, "step", check_steps[i].name);
		error = check_steps[i].take(trial);
		add_number(trial->step, "time_us", monotonic_us() - start_us);
		if (error)
			add_cause(trial, error);
		report(trial->step, context);
	}
	destroy_end(&trial->rejecter);
	destroy_end(&trial->unwanted);
	destroy_end(&trial->server);
	destroy_end(&trial->client);
	destroy_end(&trial->listener);
	if (trial->channel)
		rdma_destroy_event_channel(trial->channel);
	free(trial);
	return !error;
}
