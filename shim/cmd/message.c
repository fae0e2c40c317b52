// SPDX-License-Identifier: GPL-2.0
/*
 * The message with which ping tests a path's MTU. It is an RDMA write into a
 * buffer that listen offers, and a read back, so listen has nothing more to do.
 */
#include <endian.h>
#include "endpoint.h"

#define MAGIC "kcma listen"

static int register_buffer(struct queue_pair *queue, size_t size, unsigned int access)
{
	void *buffer = calloc(1, size);
	int error;

	if (!buffer)
		return -ENOMEM;
	queue->mr = ibv_reg_mr(queue->pd, buffer, size, IBV_ACCESS_LOCAL_WRITE | access);
	if (queue->mr)
		return 0;
	error = -errno;
	free(buffer);
	return error;
}

/* On iWARP the connection takes the QP the rest of the way. */
int activate_queue_pair(struct queue_pair *queue, int fd, uint32_t id)
{
	int error = kcma_modify_qp(fd, id, queue->qp, IBV_QPS_INIT);

	if (error || queue->verbs->device->transport_type == IBV_TRANSPORT_IWARP)
		return error;
	return kcma_modify_qp(fd, id, queue->qp, IBV_QPS_RTR) ?:
	       kcma_modify_qp(fd, id, queue->qp, IBV_QPS_RTS);
}

/* Makes @param accept with an offer. */
int make_offer(struct queue_pair *queue, int fd, uint32_t id, struct ucma_abi_conn_param *param)
{
	struct offer offer = { .magic = MAGIC };
	int error = register_buffer(queue, MESSAGE_SIZE,
				    IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_READ) ?:
		    activate_queue_pair(queue, fd, id);

	if (error)
		return error;
	offer.rkey = htobe32(queue->mr->rkey);
	offer.address = htobe64((uintptr_t)queue->mr->addr);
	memcpy(param->private_data, &offer, sizeof(offer));
	param->private_data_len = sizeof(offer);
	param->responder_resources = 1;
	param->initiator_depth = 1;
	return 0;
}

bool take_offer(const struct ucma_abi_conn_param *param, struct offer *offer)
{
	memcpy(offer, param->private_data, sizeof(*offer));
	return param->private_data_len >= sizeof(*offer) &&
	       !memcmp(offer->magic, MAGIC, sizeof(offer->magic));
}

/* A read lands behind what a write sends. */
static int transfer(struct queue_pair *queue, const struct offer *offer, enum ibv_wr_opcode opcode,
		    uint32_t size, int64_t deadline_ns)
{
	size_t offset = opcode == IBV_WR_RDMA_READ ? MESSAGE_SIZE : 0;
	struct ibv_sge sge = { (uintptr_t)queue->mr->addr + offset, size, queue->mr->lkey };
	struct ibv_send_wr *bad, wr = {
		.sg_list = &sge, .num_sge = 1, .opcode = opcode, .send_flags = IBV_SEND_SIGNALED,
		.wr.rdma = { .remote_addr = be64toh(offer->address), .rkey = be32toh(offer->rkey) },
	};
	int error = -ibv_post_send(queue->qp, &wr, &bad), found = 0;
	struct ibv_wc wc;

	while (!error && !(found = ibv_poll_cq(queue->cq, 1, &wc))) {
		if (now_ns(CLOCK_MONOTONIC) > deadline_ns)
			return -ETIMEDOUT;
		usleep(100);
	}
	if (error || found < 0)
		return error ?: -EIO;
	if (wc.status == IBV_WC_SUCCESS)
		return 0;
	return wc.status == IBV_WC_RETRY_EXC_ERR ? -ETIMEDOUT : -EIO;
}

/* On iWARP a write completes once it is queued, so only the read shows that it arrived. */
static int echo(struct queue_pair *queue, const struct offer *offer, uint32_t size,
		int64_t deadline_ns)
{
	const char *sent = queue->mr->addr;

	return transfer(queue, offer, IBV_WR_RDMA_WRITE, size, deadline_ns) ?:
	       transfer(queue, offer, IBV_WR_RDMA_READ, size, deadline_ns) ?:
	       memcmp(sent, sent + MESSAGE_SIZE, size) ? -EBADMSG : 0;
}

static int give_up(json_object *step, int error, const char *problem, const char *advice)
{
	add_text(step, "problem", problem);
	add_text(step, "advice", advice);
	return error;
}

/* One byte goes first, to tell a path that is too narrow from one that carries nothing. */
int send_message(struct queue_pair *queue, const struct offer *offer, uint32_t timeout_ms,
		 json_object *step)
{
	int64_t deadline_ns = now_ns(CLOCK_MONOTONIC) + timeout_ms * NS_PER_MS;
	/* iWARP delivers a read's answer as a remote write. */
	int error = register_buffer(queue, 2 * MESSAGE_SIZE, IBV_ACCESS_REMOTE_WRITE);

	if (error)
		return give_up(step, error, "The message's memory could not be registered.",
			       "Check 'ulimit -l'.");
	for (size_t i = 0; i < MESSAGE_SIZE; i++)
		((uint8_t *)queue->mr->addr)[i] = 1 + i % 251;

	error = echo(queue, offer, 1, deadline_ns);
	if (error)
		return give_up(step, error, "The connection is up, but not one byte came back.",
			       "See whether 'kcma listen' still runs, and check the filters and priorities of the path.");
	error = echo(queue, offer, MESSAGE_SIZE, deadline_ns);
	if (error == -EBADMSG)
		return give_up(step, error, "The message came back changed.",
			       "Run 'kcma check' at both ends.");
	if (error)
		return give_up(step, error, "One byte came back, but full-sized packets did not.",
			       "Compare the MTU of both ends, in 'ip link' and 'ibv_devinfo', and of the switches between.");
	add_number(step, "bytes", MESSAGE_SIZE);
	return 0;
}
