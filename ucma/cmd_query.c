// SPDX-License-Identifier: GPL-2.0
/*
 * Commands that describe an id. Resolution completes under the handler lock, so
 * holding it gives a consistent picture.
 */
#include <linux/slab.h>
#include <rdma/ib.h>
#include <rdma/ib_marshall.h>

#include "command.h"

/* Before there is a path, the first record still tells the GIDs and the P_Key. */
static void ucma_describe_paths(struct rdma_cm_id *cm_id, struct rdma_ucm_query_route_resp *resp)
{
	struct ib_user_path_rec *first = &resp->ib_route[0];
	struct rdma_route *route = &cm_id->route;
	bool iwarp = rdma_protocol_iwarp(cm_id->device, cm_id->port_num);
	int i;

	if (route->num_pri_alt_paths && !iwarp) {
		resp->num_paths = route->num_pri_alt_paths;
		for (i = 0; i < route->num_pri_alt_paths; i++)
			ib_copy_path_rec_to_user(&resp->ib_route[i], &route->path_rec[i]);
		return;
	}

	rdma_read_gids(cm_id, (union ib_gid *)first->sgid, (union ib_gid *)first->dgid);
	if (rdma_protocol_roce(cm_id->device, cm_id->port_num))
		first->pkey = cpu_to_be16(IB_DEFAULT_PKEY_FULL);
	else if (!iwarp)
		first->pkey = cpu_to_be16(ib_addr_get_pkey(&route->addr.dev_addr));
}

int ucma_query_route(struct ucma_call *call, const struct rdma_ucm_query *cmd)
{
	struct rdma_ucm_query_route_resp resp = {};
	int err = ucma_acquire(call, cmd->id, UCMA_NEEDS_ID);
	struct rdma_cm_id *cm_id;

	if (err)
		return err;

	cm_id = call->ctx->cm_id;
	rdma_lock_handler(cm_id);
	memcpy(&resp.src_addr, &cm_id->route.addr.src_addr, sizeof(resp.src_addr));
	memcpy(&resp.dst_addr, &cm_id->route.addr.dst_addr, sizeof(resp.dst_addr));
	if (cm_id->device) {
		resp.node_guid = (__force u64)cm_id->device->node_guid;
		resp.ibdev_index = cm_id->device->index;
		resp.port_num = cm_id->port_num;
		ucma_describe_paths(cm_id, &resp);
	}
	rdma_unlock_handler(cm_id);
	return ucma_reply(call, cmd->response, &resp, min_t(size_t, call->out, sizeof(resp)));
}

static u16 ucma_describe_addr(struct __kernel_sockaddr_storage *to,
			      const struct sockaddr_storage *from)
{
	u16 size = rdma_addr_size((const struct sockaddr *)from);

	memcpy(to, from, size);
	return size;
}

/* An IP address, spelt as the AF_IB address that leads to the same place. */
static u16 ucma_describe_gid(struct rdma_cm_id *cm_id, struct __kernel_sockaddr_storage *to,
			     struct sockaddr_storage *from, const union ib_gid *gid, u16 pkey)
{
	struct sockaddr_ib *ib = (struct sockaddr_ib *)to;

	if (from->ss_family == AF_IB)
		return ucma_describe_addr(to, from);

	ib->sib_family = AF_IB;
	ib->sib_pkey = (__force __be16)pkey;
	memcpy(&ib->sib_addr, gid, sizeof(*gid));
	ib->sib_sid = rdma_get_service_id(cm_id, (struct sockaddr *)from);
	return sizeof(*ib);
}

static int ucma_query_addr(struct ucma_call *call, u64 response, bool as_gids)
{
	struct rdma_cm_id *cm_id = call->ctx->cm_id;
	struct rdma_addr *addr = &cm_id->route.addr;
	struct rdma_ucm_query_addr_resp resp = {};
	union ib_gid sgid, dgid;

	if (call->out < offsetof(struct rdma_ucm_query_addr_resp, ibdev_index))
		return ucma_refuse(call, KCMA_REASON_BAD_COMMAND, -ENOSPC);

	rdma_lock_handler(cm_id);
	if (cm_id->device) {
		resp.node_guid = (__force u64)cm_id->device->node_guid;
		resp.ibdev_index = cm_id->device->index;
		resp.port_num = cm_id->port_num;
		resp.pkey = (__force u16)cpu_to_be16(ib_addr_get_pkey(&addr->dev_addr));
	}
	if (as_gids) {
		rdma_read_gids(cm_id, &sgid, &dgid);
		resp.src_size = ucma_describe_gid(cm_id, &resp.src_addr, &addr->src_addr, &sgid,
						  resp.pkey);
		resp.dst_size = ucma_describe_gid(cm_id, &resp.dst_addr, &addr->dst_addr, &dgid,
						  resp.pkey);
	} else {
		resp.src_size = ucma_describe_addr(&resp.src_addr, &addr->src_addr);
		resp.dst_size = ucma_describe_addr(&resp.dst_addr, &addr->dst_addr);
	}
	rdma_unlock_handler(cm_id);
	return ucma_reply(call, response, &resp, min_t(size_t, call->out, sizeof(resp)));
}

static void ucma_pack_path(struct sa_path_rec path, struct ib_path_rec_data *to)
{
	struct sa_path_rec ib = path;

	/* User space knows only InfiniBand's record. This leaves any but OPA's alone. */
	sa_convert_path_opa_to_ib(&ib, &path);
	to->flags = IB_PATH_GMP | IB_PATH_PRIMARY | IB_PATH_BIDIRECTIONAL;
	ib_sa_pack_path(&ib, to->path_rec);
}

/* A list reply is a count of all the entries, and then those that fit. */
static void *ucma_list_alloc(struct ucma_call *call, size_t header, size_t entry,
			     unsigned int *room)
{
	void *resp;

	if (call->out < header)
		return ERR_PTR(ucma_refuse(call, KCMA_REASON_BAD_COMMAND, -ENOSPC));
	*room = (call->out - header) / entry;
	resp = kvzalloc(call->out, GFP_KERNEL_ACCOUNT);
	return resp ?: ERR_PTR(ucma_refuse(call, KCMA_REASON_NO_MEMORY, -ENOMEM));
}

static int ucma_query_path(struct ucma_call *call, u64 response)
{
	struct rdma_cm_id *cm_id = call->ctx->cm_id;
	struct rdma_ucm_query_path_resp *resp;
	unsigned int room, i;
	int err;

	resp = ucma_list_alloc(call, sizeof(*resp), sizeof(resp->path_data[0]), &room);
	if (IS_ERR(resp))
		return PTR_ERR(resp);

	rdma_lock_handler(cm_id);
	resp->num_paths = cm_id->route.num_pri_alt_paths;
	for (i = 0; i < min(resp->num_paths, room); i++)
		ucma_pack_path(cm_id->route.path_rec[i], &resp->path_data[i]);
	rdma_unlock_handler(cm_id);

	err = ucma_reply(call, response, resp, struct_size(resp, path_data, i));
	kvfree(resp);
	return err;
}

static int ucma_query_services(struct ucma_call *call, u64 response)
{
	struct kcma_query_ib_service_resp *resp;
	unsigned int room;
	int err, count;

	resp = ucma_list_alloc(call, sizeof(*resp), sizeof(resp->recs[0]), &room);
	if (IS_ERR(resp))
		return PTR_ERR(resp);

	count = kcma_read_services(call->ctx->cm_id, resp->recs, room);
	if (count < 0) {
		err = count;
	} else {
		resp->num_service_recs = count;
		err = ucma_reply(call, response, resp,
				 struct_size(resp, recs, min(resp->num_service_recs, room)));
	}
	kvfree(resp);
	return err;
}

static int ucma_query_why(struct ucma_call *call, u64 response)
{
	/* Nothing else takes an id from its context. */
	struct kcma_why why = { .reason = KCMA_REASON_DEVICE_REMOVED };

	if (call->out < sizeof(why))
		return ucma_refuse(call, KCMA_REASON_BAD_COMMAND, -ENOSPC);
	if (call->ctx->cm_id)
		kcma_why(call->ctx->cm_id, &why);
	return ucma_reply(call, response, &why, sizeof(why));
}

int ucma_query(struct ucma_call *call, const struct rdma_ucm_query *cmd)
{
	bool asks_why = cmd->option == KCMA_QUERY_WHY;
	int err = ucma_acquire(call, cmd->id, asks_why ? UCMA_ANY_CONTEXT : UCMA_NEEDS_ID);

	if (err)
		return err;

	switch (cmd->option) {
	case RDMA_USER_CM_QUERY_ADDR:
		return ucma_query_addr(call, cmd->response, false);
	case RDMA_USER_CM_QUERY_GID:
		return ucma_query_addr(call, cmd->response, true);
	case RDMA_USER_CM_QUERY_PATH:
		return ucma_query_path(call, cmd->response);
	case KCMA_QUERY_IB_SERVICE:
		return ucma_query_services(call, cmd->response);
	case KCMA_QUERY_WHY:
		return ucma_query_why(call, cmd->response);
	}
	return ucma_refuse(call, KCMA_REASON_NOT_SUPPORTED, -ENOSYS);
}
