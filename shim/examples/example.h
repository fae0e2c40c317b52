/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What the examples share: a connection that carries one message and its answer. */
#ifndef EXAMPLE_H
#define EXAMPLE_H

#include <err.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <libkcma.h>

#define TIMEOUT_MS 30000

struct connection {
	int fd;
	uint32_t id;
	struct ibv_mr *mr;
	struct ibv_cq *cq;
	struct ibv_qp *qp;
	struct {
		char in[1024], out[1024];
	} buffers;
};

/* Prints why, if @result is a failure, and returns @result. */
int report(const struct connection *c, const char *what, int result);

/* Each returns 0 or a negative errno. */
int set_timeout(const struct connection *c);
int open_pd(const struct connection *c, struct ibv_pd **pd);
int create_qp(struct connection *c, struct ibv_pd *pd, struct ibv_comp_channel *completions);
int accept_request(struct connection *c);
int post_send(struct connection *c, size_t size);
int post_answer(struct connection *c, size_t size);

/* Each exits with a message if it fails. */
void check(const struct connection *c, const char *what, int result);
struct sockaddr_storage look_up(const char *host, const char *port);
void open_id(struct connection *c, int flags);
void listen_on(struct connection *c, const struct sockaddr_storage *addr);
struct ucma_abi_event_resp next_event(const struct connection *c);
/* Returns the size of the message, if it was a receive that completed. */
size_t await_completion(const struct connection *c);

#endif
