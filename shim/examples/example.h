/* SPDX-License-Identifier: GPL-2.0 */
/* What the example client and server share: one connection that carries one message at a time. */
#ifndef EXAMPLE_H
#define EXAMPLE_H

#include <err.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <libkcma.h>

struct connection {
	int fd;
	uint32_t id;
	struct ibv_qp *qp;
	struct ibv_mr *mr;
	struct {
		char in[1024], out[1024];
	} buffers;
};

/* Each exits with a message if it fails. */
void open_id(struct connection *c);
struct sockaddr_storage look_up(const char *host, const char *port);
void check(const struct connection *c, const char *what, int result);
struct ucma_abi_event_resp next_event(const struct connection *c);
void create_qp(struct connection *c);
void activate_qp(const struct connection *c);
void post_send(struct connection *c, size_t size);
/* Returns the size of the message, if it was a receive that completed. */
size_t await_completion(const struct connection *c);

#endif
