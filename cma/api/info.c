// SPDX-License-Identifier: GPL-2.0
/* Exports that only answer a question. None sleeps or takes a lock. */
#include "lib/wire.h"
#include "local/device.h"

static const char *const cma_event_messages[] = {
	[RDMA_CM_EVENT_ADDR_RESOLVED]	 = "address resolved",
	[RDMA_CM_EVENT_ADDR_ERROR]	 = "address error",
	[RDMA_CM_EVENT_ROUTE_RESOLVED]	 = "route resolved ",	/* sic: log filters know it */
	[RDMA_CM_EVENT_ROUTE_ERROR]	 = "route error",
	[RDMA_CM_EVENT_CONNECT_REQUEST]	 = "connect request",
	[RDMA_CM_EVENT_CONNECT_RESPONSE] = "connect response",
	[RDMA_CM_EVENT_CONNECT_ERROR]	 = "connect error",
	[RDMA_CM_EVENT_UNREACHABLE]	 = "unreachable",
	[RDMA_CM_EVENT_REJECTED]	 = "rejected",
	[RDMA_CM_EVENT_ESTABLISHED]	 = "established",
	[RDMA_CM_EVENT_DISCONNECTED]	 = "disconnected",
	[RDMA_CM_EVENT_DEVICE_REMOVAL]	 = "device removal",
	[RDMA_CM_EVENT_MULTICAST_JOIN]	 = "multicast join",
	[RDMA_CM_EVENT_MULTICAST_ERROR]	 = "multicast error",
	[RDMA_CM_EVENT_ADDR_CHANGE]	 = "address change",
	[RDMA_CM_EVENT_TIMEWAIT_EXIT]	 = "timewait exit",
};

/**
 * rdma_event_msg - name an event
 * @event: its type
 *
 * Context: Any.
 * Return: a static string.
 */
const char *__attribute_const__ rdma_event_msg(enum rdma_cm_event_type event)
{
	if ((unsigned int)event >= ARRAY_SIZE(cma_event_messages))
		return "unrecognized event";
	return cma_event_messages[event];
}
EXPORT_SYMBOL(rdma_event_msg);

/**
 * rdma_reject_msg - name the status of a REJECTED event
 * @cm_id: the id, whose transport gives @reason its meaning
 * @reason: the status
 *
 * Context: Any.
 * Return: a static string.
 */
const char *__attribute_const__ rdma_reject_msg(struct rdma_cm_id *cm_id, int reason)
{
	if (!cm_id->device)
		return "unrecognized transport";
	return cma_protocol(to_cma_id(cm_id))->reject_msg(reason);
}
EXPORT_SYMBOL(rdma_reject_msg);

/**
 * rdma_consumer_reject_data - get the private data of a reject by the peer's consumer
 * @cm_id: the id
 * @ev: a REJECTED event
 * @data_len: gets the length
 *
 * Context: Any.
 * Return: the data, or NULL if something other than the consumer rejected.
 */
const void *rdma_consumer_reject_data(struct rdma_cm_id *cm_id, struct rdma_cm_event *ev,
				      u8 *data_len)
{
	bool by_consumer = cm_id->device &&
			   ev->status == cma_protocol(to_cma_id(cm_id))->consumer_reject_status;

	*data_len = by_consumer ? ev->param.conn.private_data_len : 0;
	return by_consumer ? ev->param.conn.private_data : NULL;
}
EXPORT_SYMBOL(rdma_consumer_reject_data);

/**
 * rdma_get_service_id - spell an address and the id's port space as a service ID
 * @cm_id: the id
 * @addr: the address
 *
 * Context: Any.
 * Return: the service ID.
 */
__be64 rdma_get_service_id(struct rdma_cm_id *cm_id, struct sockaddr *addr)
{
	return cma_wire_service_id(cm_id->ps, (const union cma_addr *)addr);
}
EXPORT_SYMBOL(rdma_get_service_id);

/**
 * rdma_read_gids - get the GIDs of both ends, or zeros without a device
 * @cm_id: the id
 * @sgid: gets ours; may be NULL
 * @dgid: gets the peer's; may be NULL
 *
 * Context: Any.
 */
void rdma_read_gids(struct rdma_cm_id *cm_id, union ib_gid *sgid, union ib_gid *dgid)
{
	struct cma_id *id = to_cma_id(cm_id);
	struct cma_dev_port *port = READ_ONCE(id->dev_port);
	union ib_gid src = {}, dst = {};

	if (port && port->transport->gids_are_ip_addresses) {
		rdma_ip2gid(&cma_src(id)->sa, &src);
		rdma_ip2gid(&cma_dst(id)->sa, &dst);
	} else if (port) {
		rdma_addr_get_sgid(cma_dev_addr(id), &src);
		rdma_addr_get_dgid(cma_dev_addr(id), &dst);
	}
	if (sgid)
		*sgid = src;
	if (dgid)
		*dgid = dst;
}
EXPORT_SYMBOL(rdma_read_gids);

/**
 * rdma_res_to_id - find the id of a resource tracker's entry
 * @res: the entry
 *
 * Context: Any.
 * Return: the id.
 */
#if KCMA_HAVE_RES_TO_ID
struct rdma_cm_id *rdma_res_to_id(struct rdma_restrack_entry *res)
{
	return &container_of(res, struct cma_id, res)->pub;
}
EXPORT_SYMBOL(rdma_res_to_id);
#endif
