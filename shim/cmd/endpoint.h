/* SPDX-License-Identifier: GPL-2.0 */
/* What ping and listen share. */
#ifndef KCMA_ENDPOINT_H
#define KCMA_ENDPOINT_H

#include <linux/types.h>
#include "command.h"

/* Several packets of the largest MTU, and more than a jumbo frame. */
#define MESSAGE_SIZE 16384

struct queue_pair {
	struct ibv_context *verbs;
	struct ibv_pd *pd;
	struct ibv_cq *cq;
	struct ibv_qp *qp;
	struct ibv_mr *mr;
};

/* The private data with which listen accepts a ping: a buffer that it may write and read back. */
struct offer {
	char magic[12];
	__be32 rkey;
	__be64 address;
};

/* endpoint.c */
void add_address(json_object *record, const char *key, const struct sockaddr *addr);
void add_addresses(json_object *record, int fd, uint32_t id);
void add_rejection(json_object *record, const struct ucma_abi_event_resp *event);
int create_queue_pair(struct queue_pair *queue, int fd, uint32_t id, json_object *record);
void destroy_queue_pair(struct queue_pair *queue);

/* message.c */
int make_offer(struct queue_pair *queue, int fd, uint32_t id, struct ucma_abi_conn_param *param);
bool take_offer(const struct ucma_abi_conn_param *param, struct offer *offer);
int activate_queue_pair(struct queue_pair *queue, int fd, uint32_t id);
int send_message(struct queue_pair *queue, const struct offer *offer, uint32_t timeout_ms,
		 json_object *step);

#endif
