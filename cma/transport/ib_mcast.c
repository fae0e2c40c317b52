// SPDX-License-Identifier: GPL-2.0
/* InfiniBand multicast: the subnet administrator keeps the groups. */
#include "common/qkey.h"
#include "lib/mgid.h"
#include "local/diagnose.h"
#include "transport/ib.h"

/* Runs again, with -ENETRESET, if the fabric later forgets the membership. */
static int cma_ib_join_done(int status, struct ib_sa_multicast *member)
{
	struct cma_group *group = member->context;

	cma_group_post(group, status, cma_sa_reason(status), &member->rec);
	cma_pending_raise(group->id, CMA_PENDING_NOTICE);
	/* Non-zero would free the membership behind the back of its leave. */
	return 0;
}

int cma_ib_join(struct cma_id *id, struct cma_group *group)
{
	ib_sa_comp_mask mask = IB_SA_MCMEMBER_REC_MGID | IB_SA_MCMEMBER_REC_PORT_GID |
			       IB_SA_MCMEMBER_REC_PKEY | IB_SA_MCMEMBER_REC_JOIN_STATE |
			       IB_SA_MCMEMBER_REC_QKEY | IB_SA_MCMEMBER_REC_SL |
			       IB_SA_MCMEMBER_REC_FLOW_LABEL | IB_SA_MCMEMBER_REC_TRAFFIC_CLASS;
	struct rdma_dev_addr *dev_addr = cma_dev_addr(id);
	struct ib_sa_mcmember_rec rec = {};
	int err;

	/* A new group takes after the IPoIB broadcast group. */
	ib_addr_get_mgid(dev_addr, &rec.mgid);
	err = ib_sa_get_mcmember_rec(id->pub.device, id->pub.port_num, &rec.mgid, &rec);
	if (err)
		return cma_blame(id, cma_diagnose_no_broadcast(id), err);
	err = id->qkey ? 0 : cma_qkey_set_default(id);
	if (err)
		return err;

	cma_mgid_for_ib(id->pub.ps, &group->addr, dev_addr->broadcast, &rec.mgid);
	rdma_addr_get_sgid(dev_addr, &rec.port_gid);
	rec.qkey = cpu_to_be32(id->qkey);
	rec.pkey = cpu_to_be16(ib_addr_get_pkey(dev_addr));
	rec.join_state = group->join_state;
	if (id->pub.ps == RDMA_PS_IPOIB)
		mask |= IB_SA_MCMEMBER_REC_RATE | IB_SA_MCMEMBER_REC_RATE_SELECTOR |
			IB_SA_MCMEMBER_REC_MTU | IB_SA_MCMEMBER_REC_MTU_SELECTOR |
			IB_SA_MCMEMBER_REC_HOP_LIMIT;

	group->sa_member = ib_sa_join_multicast(&cma_sa_client, id->pub.device, id->pub.port_num,
						&rec, mask, GFP_KERNEL, cma_ib_join_done, group);
	err = PTR_ERR_OR_ZERO(group->sa_member);
	return err ? cma_sa_blame(id, err) : 0;
}

/* Waits for a running callback. */
void cma_ib_leave(struct cma_id *id, struct cma_group *group)
{
	ib_sa_free_multicast(group->sa_member);
}

int cma_ib_group_ah_attr(struct cma_id *id, struct cma_group *group,
			 struct ib_sa_mcmember_rec *rec, struct rdma_ah_attr *ah_attr)
{
	return ib_init_ah_from_mcmember(id->pub.device, id->pub.port_num, rec, NULL, IB_GID_TYPE_IB,
					ah_attr);
}
