// SPDX-License-Identifier: GPL-2.0
/*
 * The built-in subnet administrator: dispatch, replies, ClassPortInfo and PathRecord. It answers
 * as opensm does, but leaves it to opensm to check that a request is well formed.
 */
#include "vhca.h"

#define PATH_RECORD_SIZE	64
#define SERVICE_LEVELS		8

/* The request's headers and record, turned round. */
struct vhca_packet *vhca_sa_reply(const struct vhca_packet *request, u16 status)
{
	struct vhca_packet *reply = vhca_mad_alloc(request->dlid, request->slid, request->pkey);
	struct ib_sa_mad *mad;

	if (!reply)
		return NULL;
	mad = (struct ib_sa_mad *)reply->data;
	*mad = *vhca_sa_mad(request);
	if (mad->mad_hdr.method == IB_MGMT_METHOD_SET)
		mad->mad_hdr.method = IB_MGMT_METHOD_GET;
	mad->mad_hdr.method |= IB_MGMT_METHOD_RESP;
	mad->mad_hdr.status = cpu_to_be16(status);
	memset(&mad->rmpp_hdr, 0, sizeof(mad->rmpp_hdr));
	return reply;
}

void vhca_sa_refuse(const struct vhca_packet *request, u16 status)
{
	struct vhca_packet *reply = vhca_sa_reply(request, status);

	if (reply)
		vhca_tap_send(reply);
}

void vhca_sa_answer(const struct vhca_packet *request, const void *record, size_t size)
{
	struct vhca_packet *reply = vhca_sa_reply(request, 0);
	struct ib_sa_mad *mad;

	if (!reply)
		return;
	mad = (struct ib_sa_mad *)reply->data;
	mad->sa_hdr.attr_offset = cpu_to_be16(DIV_ROUND_UP(size, 8));
	memcpy_and_pad(mad->data, sizeof(mad->data), record, size, 0);
	vhca_tap_send(reply);
}

/* It claims no capability, so ib_sa asks for InfiniBand path records on OPA ports too. */
static u16 get_class_port_info(const struct vhca_packet *request)
{
	struct ib_class_port_info info = {
		.base_version = IB_MGMT_BASE_VERSION,
		.class_version = IB_SA_CLASS_VERSION,
	};

	vhca_sa_answer(request, &info, sizeof(info));
	return 0;
}

/* A QoS policy that lets a test see in the answer what was asked for. */
static u8 service_level(const struct sa_path_rec *query, ib_sa_comp_mask mask)
{
	if (mask & IB_SA_PATH_REC_QOS_CLASS)
		return be16_to_cpu(query->qos_class) % SERVICE_LEVELS;
	if (mask & IB_SA_PATH_REC_TRAFFIC_CLASS)
		return query->traffic_class % SERVICE_LEVELS;
	return 0;
}

static u16 get_path(const struct vhca_packet *request)
{
	ib_sa_comp_mask mask = vhca_sa_mad(request)->sa_hdr.comp_mask;
	struct vhca_port *source, *destination;
	struct sa_path_rec path = {};
	u8 record[PATH_RECORD_SIZE];

	memcpy(record, vhca_sa_mad(request)->data, sizeof(record));
	ib_sa_unpack_path(record, &path);
	if (!(mask & IB_SA_PATH_REC_PKEY))
		path.pkey = cpu_to_be16(IB_DEFAULT_PKEY_FULL);

	source = vhca_port_by_gid(&path.sgid);
	destination = vhca_port_by_gid(&path.dgid);
	if (!source || !destination || vhca_pkey_index(source, be16_to_cpu(path.pkey)) < 0 ||
	    vhca_pkey_index(destination, be16_to_cpu(path.pkey)) < 0)
		return VHCA_SA_NO_RECORDS;

	path.ib.slid = cpu_to_be16(source->lid);
	path.ib.dlid = cpu_to_be16(destination->lid);
	path.sl = service_level(&path, mask);
	path.service_id = 0;
	path.qos_class = 0;
	path.traffic_class = 0;
	path.reversible = 1;
	path.numb_path = 0;
	path.mtu_selector = IB_SA_EQ;
	path.mtu = VHCA_MTU;
	path.rate_selector = IB_SA_EQ;
	path.rate = VHCA_RATE;
	path.packet_life_time_selector = IB_SA_EQ;
	path.packet_life_time = source == destination ? 0 : vhca_lifetime;
	ib_sa_pack_path(&path, record);
	vhca_sa_answer(request, record, sizeof(record));
	return 0;
}

/* A handler either answers and returns 0, or returns the status to refuse with. */
static const struct {
	u16 attribute;
	u8 method;
	u16 (*handle)(const struct vhca_packet *request);
} handlers[] = {
	{ IB_SA_ATTR_CLASS_PORTINFO, IB_MGMT_METHOD_GET, get_class_port_info },
	{ IB_SA_ATTR_PATH_REC, IB_MGMT_METHOD_GET, get_path },
	{ IB_SA_ATTR_MC_MEMBER_REC, IB_MGMT_METHOD_SET, vhca_group_join },
	{ IB_SA_ATTR_MC_MEMBER_REC, IB_SA_METHOD_DELETE, vhca_group_leave },
	{ IB_SA_ATTR_SERVICE_REC, IB_SA_METHOD_GET_TABLE, vhca_service_query },
};

void vhca_sa_receive(const struct vhca_packet *request)
{
	u16 status = IB_MGMT_MAD_STATUS_UNSUPPORTED_METHOD_ATTRIB;
	const struct ib_sa_mad *mad = vhca_sa_mad(request);
	const struct ib_mad_hdr *header = &mad->mad_hdr;
	int i;

	if (request->dest_qpn != 1 || request->qkey != IB_QP1_QKEY ||
	    header->mgmt_class != IB_MGMT_CLASS_SUBN_ADM || (header->method & IB_MGMT_METHOD_RESP))
		return;
	if (mad->rmpp_hdr.rmpp_type > IB_MGMT_RMPP_TYPE_DATA) {
		vhca_service_continue(request);
		return;
	}
	for (i = 0; i < ARRAY_SIZE(handlers); i++)
		if (handlers[i].attribute == be16_to_cpu(header->attr_id) &&
		    handlers[i].method == header->method)
			status = handlers[i].handle(request);
	if (status)
		vhca_sa_refuse(request, status);
}
