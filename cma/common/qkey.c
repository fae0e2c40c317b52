// SPDX-License-Identifier: GPL-2.0
/* The Q_Key of a datagram id. 0 means that it has none yet. */
#include <rdma/rdma_cm_ib.h>

#include "common/qkey.h"
#include "core/failure.h"
#include "local/diagnose.h"

/* Refuses a key that differs from the one that the id has. */
int cma_qkey_set(struct cma_id *id, u32 qkey)
{
	if (!qkey || (id->qkey && id->qkey != qkey))
		return cma_blame(id, KCMA_REASON_QKEY_MISMATCH, -EINVAL);
	id->qkey = qkey;
	return 0;
}

/* Replaces any key with that of the port space, if it has one. */
int cma_qkey_set_default(struct cma_id *id)
{
	struct ib_sa_mcmember_rec broadcast;
	int err;

	lockdep_assert_held(&id->op_mutex);
	if (id->pub.ps == RDMA_PS_UDP || id->pub.ps == RDMA_PS_IB)
		id->qkey = RDMA_UDP_QKEY;
	if (id->pub.ps != RDMA_PS_IPOIB)
		return 0;

	ib_addr_get_mgid(cma_dev_addr(id), &broadcast.mgid);
	err = ib_sa_get_mcmember_rec(id->pub.device, id->pub.port_num, &broadcast.mgid, &broadcast);
	if (err)
		return cma_blame(id, cma_diagnose_no_broadcast(id), err);
	id->qkey = be32_to_cpu(broadcast.qkey);
	return 0;
}
