// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Bridges to libibverbs. */
#include "command.h"

static struct ibv_ah_attr verbs_ah_attr(const struct ib_uverbs_ah_attr *from)
{
	struct ibv_ah_attr to = {
		.grh.flow_label = from->grh.flow_label,
		.grh.sgid_index = from->grh.sgid_index,
		.grh.hop_limit = from->grh.hop_limit,
		.grh.traffic_class = from->grh.traffic_class,
		.dlid = from->dlid,
		.sl = from->sl,
		.src_path_bits = from->src_path_bits,
		.static_rate = from->static_rate,
		.is_global = from->is_global,
		.port_num = from->port_num,
	};

	memcpy(to.grh.dgid.raw, from->grh.dgid, sizeof(to.grh.dgid));
	return to;
}

/* The kernel gives the depths that the peer named. Those of @param, if given, replace them. */
static int move_qp(int fd, uint32_t id, struct ibv_qp *qp, enum ibv_qp_state state,
		   const struct ucma_abi_conn_param *param)
{
	struct ib_uverbs_qp_attr from;
	struct ibv_qp_attr to;
	int err = kcma_init_qp_attr(fd, id, state, &from);

	if (err)
		return err;
	to = (struct ibv_qp_attr){
		.qp_state = state,
		.path_mtu = from.path_mtu,
		.path_mig_state = from.path_mig_state,
		.qkey = from.qkey,
		.rq_psn = from.rq_psn,
		.sq_psn = from.sq_psn,
		.dest_qp_num = from.dest_qp_num,
		.qp_access_flags = from.qp_access_flags,
		.ah_attr = verbs_ah_attr(&from.ah_attr),
		.alt_ah_attr = verbs_ah_attr(&from.alt_ah_attr),
		.pkey_index = from.pkey_index,
		.alt_pkey_index = from.alt_pkey_index,
		.max_rd_atomic = param ? param->initiator_depth : from.max_rd_atomic,
		.max_dest_rd_atomic = param ? param->responder_resources : from.max_dest_rd_atomic,
		.min_rnr_timer = from.min_rnr_timer,
		.port_num = from.port_num,
		.timeout = from.timeout,
		.retry_cnt = from.retry_cnt,
		.rnr_retry = from.rnr_retry,
		.alt_port_num = from.alt_port_num,
		.alt_timeout = from.alt_timeout,
	};
	return -ibv_modify_qp(qp, &to, from.qp_attr_mask);
}

int kcma_modify_qp(int fd, uint32_t id, struct ibv_qp *qp, enum ibv_qp_state state)
{
	return move_qp(fd, id, qp, state, NULL);
}

/* INIT comes again because a client learns its access flags only from the reply. */
int kcma_activate_qp(int fd, uint32_t id, struct ibv_qp *qp,
		     const struct ucma_abi_conn_param *param)
{
	return move_qp(fd, id, qp, IBV_QPS_INIT, param) ?:
	       move_qp(fd, id, qp, IBV_QPS_RTR, param) ?:
	       move_qp(fd, id, qp, IBV_QPS_RTS, param);
}

int kcma_device_index(int fd, uint32_t id)
{
	struct ucma_abi_query_route_resp route;
	int err = kcma_query_route(fd, id, &route);

	if (err)
		return err;
	return route.port_num ? (int)route.ibdev_index : -ENODEV;
}

int kcma_open_verbs(int fd, uint32_t id, struct ibv_context **verbs)
{
	int index = kcma_device_index(fd, id), err = -ENODEV;
	struct ibv_device **devices;

	if (index < 0)
		return index;
	devices = ibv_get_device_list(NULL);
	if (!devices)
		return -errno;
	for (struct ibv_device **device = devices; *device; device++) {
		if (ibv_get_device_index(*device) != index)
			continue;
		*verbs = ibv_open_device(*device);
		err = *verbs ? 0 : -errno;
	}
	ibv_free_device_list(devices);
	return err;
}
