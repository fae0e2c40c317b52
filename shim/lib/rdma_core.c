// SPDX-License-Identifier: GPL-2.0
/* Bridges to librdmacm and libibverbs. */
#include <fcntl.h>
#include "command.h"

/*
 * librdmacm has no accessor for the handle, but puts it in every command. So the id is lent a
 * channel that is really a pipe, for one command that the kernel never sees.
 */
int kcma_handle_of(struct rdma_cm_id *cm_id, uint32_t *id)
{
	struct rdma_event_channel *channel = cm_id->channel, lent;
	struct ucma_abi_set_option m;
	int ends[2], err = 0;
	uint8_t tos = 0;

	if (pipe2(ends, O_CLOEXEC | O_NONBLOCK))
		return -errno;
	lent.fd = ends[1];
	cm_id->channel = &lent;
	if (rdma_set_option(cm_id, RDMA_OPTION_ID, RDMA_OPTION_ID_TOS, &tos, sizeof(tos)) ||
	    read(ends[0], &m, sizeof(m)) != sizeof(m) || m.cmd != UCMA_CMD_SET_OPTION)
		err = -EPROTO;
	else
		*id = m.id;
	cm_id->channel = channel;
	close(ends[0]);
	close(ends[1]);
	return err;
}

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

int kcma_modify_qp(int fd, uint32_t id, struct ibv_qp *qp, enum ibv_qp_state state)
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
		.max_rd_atomic = from.max_rd_atomic,
		.max_dest_rd_atomic = from.max_dest_rd_atomic,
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

int kcma_open_verbs(int fd, uint32_t id, struct ibv_context **verbs)
{
	struct ucma_abi_query_route_resp route;
	struct ibv_device **devices;
	int err = kcma_query_route(fd, id, &route);

	if (err)
		return err;
	if (!route.port_num)
		return -ENODEV;
	devices = ibv_get_device_list(NULL);
	if (!devices)
		return -errno;
	err = -ENODEV;
	for (struct ibv_device **device = devices; *device; device++) {
		if (ibv_get_device_index(*device) != (int)route.ibdev_index)
			continue;
		*verbs = ibv_open_device(*device);
		err = *verbs ? 0 : -errno;
	}
	ibv_free_device_list(devices);
	return err;
}
