// SPDX-License-Identifier: GPL-2.0
/* The subnet administrator's service records, and the RMPP transfer of a table of them. */
#include "vhca.h"

#define SERVICES_MAX	64
#define BY_ID		IB_SA_COMP_MASK(0)
#define BY_NAME		IB_SA_COMP_MASK(6)

/* ServiceRecord, as on the wire. */
struct record {
	__be64 id;
	union ib_gid gid;
	__be16 pkey;
	__be16 reserved;
	__be32 lease;
	u8 key[16];
	char name[64];
	u8 data[64];
};

struct transfer {
	struct list_head entry;
	struct vhca_packet *request;
	u32 size;
	struct record table[];
};

static struct record services[SERVICES_MAX];
static unsigned int service_count;
static LIST_HEAD(transfers);

int vhca_service_add(u16 lid, u64 id, const char *name)
{
	struct vhca_port *port = vhca_port_by_lid(lid);
	struct record *service;
	int i;

	if (!port)
		return -ENODEV;
	if (service_count == SERVICES_MAX)
		return -ENOSPC;
	if (strlen(name) > sizeof(service->name))
		return -ENAMETOOLONG;
	service = &services[service_count];
	*service = (struct record) {
		.id = cpu_to_be64(id),
		.gid = port->gids[0],
		.pkey = cpu_to_be16(port->pkeys[0]),
		.lease = cpu_to_be32(U32_MAX),
	};
	memcpy(service->name, name, strlen(name));
	/* Every byte differs from its neighbours, so a slip in reassembly shows. */
	for (i = 0; i < sizeof(service->data); i++)
		service->data[i] = service_count + i;
	service_count++;
	return 0;
}

static bool matches(const struct record *service, const struct record *asked, ib_sa_comp_mask mask)
{
	return (!(mask & BY_ID) || service->id == asked->id) &&
	       (!(mask & BY_NAME) || !memcmp(service->name, asked->name, sizeof(asked->name)));
}

/* An empty table takes one segment too. */
static u32 segment_count(const struct transfer *transfer)
{
	return DIV_ROUND_UP(transfer->size, IB_MGMT_SA_DATA) ?: 1;
}

/* Each segment repeats the SA header, and RMPP counts that as payload. */
static void send_segment(const struct transfer *transfer, u32 number)
{
	struct vhca_packet *packet = vhca_sa_reply(transfer->request, 0);
	u32 offset = (number - 1) * IB_MGMT_SA_DATA;
	u32 size = min_t(u32, transfer->size - offset, IB_MGMT_SA_DATA);
	u8 flags = IB_MGMT_RMPP_FLAG_ACTIVE;
	struct ib_sa_mad *mad;
	u32 payload = 0;

	if (!packet)
		return;
	if (number == 1) {
		flags |= IB_MGMT_RMPP_FLAG_FIRST;
		payload = transfer->size + segment_count(transfer) * sizeof(struct ib_sa_hdr);
	}
	if (number == segment_count(transfer)) {
		flags |= IB_MGMT_RMPP_FLAG_LAST;
		payload = size + sizeof(struct ib_sa_hdr);
	}
	mad = (struct ib_sa_mad *)packet->data;
	mad->rmpp_hdr.rmpp_version = IB_MGMT_RMPP_VERSION;
	mad->rmpp_hdr.rmpp_type = IB_MGMT_RMPP_TYPE_DATA;
	mad->rmpp_hdr.seg_num = cpu_to_be32(number);
	mad->rmpp_hdr.paylen_newwin = cpu_to_be32(payload);
	ib_set_rmpp_flags(&mad->rmpp_hdr, flags);
	mad->sa_hdr.attr_offset = cpu_to_be16(transfer->size ? sizeof(struct record) / 8 : 0);
	memcpy_and_pad(mad->data, sizeof(mad->data), (u8 *)transfer->table + offset, size, 0);
	vhca_tap_send(packet);
}

static struct transfer *find_transfer(const struct vhca_packet *packet)
{
	struct transfer *transfer;

	list_for_each_entry(transfer, &transfers, entry)
		if (transfer->request->slid == packet->slid &&
		    vhca_sa_mad(transfer->request)->mad_hdr.tid == vhca_sa_mad(packet)->mad_hdr.tid)
			return transfer;
	return NULL;
}

static void end_transfer(struct transfer *transfer)
{
	list_del(&transfer->entry);
	kfree(transfer->request);
	kfree(transfer);
}

static struct transfer *start_transfer(const struct vhca_packet *request)
{
	const struct ib_sa_mad *mad = vhca_sa_mad(request);
	struct transfer *transfer;
	unsigned int i, found = 0;
	struct record asked;

	transfer = kmalloc(struct_size(transfer, table, service_count), GFP_ATOMIC);
	if (!transfer)
		return NULL;
	transfer->request = vhca_packet_clone(request);
	if (!transfer->request) {
		kfree(transfer);
		return NULL;
	}
	memcpy(&asked, mad->data, sizeof(asked));
	for (i = 0; i < service_count; i++)
		if (matches(&services[i], &asked, mad->sa_hdr.comp_mask))
			transfer->table[found++] = services[i];
	transfer->size = found * sizeof(struct record);
	list_add(&transfer->entry, &transfers);
	return transfer;
}

/* There is no timer: after a loss it is the repeated query that sets the transfer going again. */
u16 vhca_service_query(const struct vhca_packet *request)
{
	struct transfer *transfer = find_transfer(request) ?: start_transfer(request);

	if (!transfer)
		return VHCA_SA_NO_RESOURCES;
	send_segment(transfer, 1);
	return 0;
}

/* Takes the receiver's ACK, STOP or ABORT. */
void vhca_service_continue(const struct vhca_packet *ack)
{
	const struct ib_rmpp_hdr *rmpp = &vhca_sa_mad(ack)->rmpp_hdr;
	struct transfer *transfer = find_transfer(ack);
	u32 number = be32_to_cpu(rmpp->seg_num);

	if (!transfer)
		return;
	if (rmpp->rmpp_type != IB_MGMT_RMPP_TYPE_ACK || number >= segment_count(transfer)) {
		end_transfer(transfer);
		return;
	}
	while (++number <= min(segment_count(transfer), be32_to_cpu(rmpp->paylen_newwin)))
		send_segment(transfer, number);
}

void vhca_services_reset(void)
{
	struct transfer *transfer, *next;

	lockdep_assert_held(&vhca_lock);
	service_count = 0;
	list_for_each_entry_safe(transfer, next, &transfers, entry)
		end_transfer(transfer);
}
