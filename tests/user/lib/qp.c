// SPDX-License-Identifier: GPL-2.0
/* Queue pairs to connect with. ib_cm only passes the number on; siw looks the QP up. */
#include "harness.h"

/*
 * ib_cm takes a number that it still remembers for a stale connection. Starting from the clock
 * keeps this process's numbers clear of those that the previous cases used.
 */
static uint32_t unused_qp_num(void)
{
	static uint32_t last;

	if (!last)
		last = now_ms() * 32;
	return 0x800000 | (__atomic_add_fetch(&last, 1, __ATOMIC_RELAXED) & 0x7fffff);
}

struct ibv_qp *create_qp_on(struct ibv_context *verbs)
{
	struct ibv_qp_init_attr attr = { .qp_type = IBV_QPT_RC, .cap = { 1, 1, 1, 1, 0 } };
	static struct ibv_pd *pd;
	static struct ibv_cq *cq;
	struct ibv_qp *qp;

	if (!pd || pd->context != verbs) {
		pd = ibv_alloc_pd(verbs);
		cq = ibv_create_cq(verbs, 16, NULL, NULL, 0);
		EXPECT(pd && cq);
	}
	attr.send_cq = cq;
	attr.recv_cq = cq;
	qp = ibv_create_qp(pd, &attr);
	EXPECT(qp);
	return qp;
}

static struct ibv_qp *create_qp(const struct end *end)
{
	static struct ibv_context *verbs;

	if (!verbs || ibv_get_device_index(verbs->device) != (int)query_addr(end).ibdev_index)
		OK(kcma_open_verbs(end->fd, end->id, &verbs));
	return create_qp_on(verbs);
}

struct ucma_abi_conn_param conn_param(struct end *end)
{
	if (on_siw() && !end->qp)
		end->qp = create_qp(end);
	return (struct ucma_abi_conn_param){
		.qp_num = end->qp ? end->qp->qp_num : unused_qp_num(),
		.responder_resources = 1,
		.initiator_depth = 1,
		.retry_count = 7,
		.rnr_retry_count = 7,
		.valid = 1,
	};
}
