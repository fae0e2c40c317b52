// SPDX-License-Identifier: GPL-2.0
/* The subnet administrator's multicast groups. A group lives while it has a member. */
#include <linux/jhash.h>
#include <linux/seq_file.h>

#include "vhca.h"

#define IPOIB_V4_SIGNATURE	0x401b
#define IPOIB_V6_SIGNATURE	0x601b
#define ASSIGNED_SIGNATURE	0xa01b
#define BROADCAST_QKEY		0x0b1b
#define LINK_LOCAL_SCOPE	2
#define JOIN_STATE_BITS		0x0f
#define RECEIVING_STATES	(BIT(FULLMEMBER_JOIN) | BIT(NONMEMBER_JOIN))
#define CREATING_STATES		(BIT(FULLMEMBER_JOIN) | BIT(SENDONLY_FULLMEMBER_JOIN))
#define EXACTLY(value)		(IB_SA_EQ << 6 | (value))

/* MCMemberRecord, as on the wire. */
struct record {
	union ib_gid mgid;
	union ib_gid port_gid;
	__be32 qkey;
	__be16 mlid;
	u8 mtu;
	u8 traffic_class;
	__be16 pkey;
	u8 rate;
	u8 lifetime;
	__be32 sl_flow_hop;
	u8 scope_state;
	u8 reserved[7];
};

struct member {
	struct list_head entry;
	u16 lid;
	struct record record;
};

static LIST_HEAD(members);

static u16 signature(const union ib_gid *mgid)
{
	return mgid->raw[2] << 8 | mgid->raw[3];
}

static u32 group_number(const union ib_gid *mgid)
{
	return lower_32_bits(be64_to_cpu(mgid->global.interface_id));
}

static bool is_broadcast(const union ib_gid *mgid)
{
	return signature(mgid) == IPOIB_V4_SIGNATURE && group_number(mgid) == U32_MAX;
}

/* Broadcast, solicited-node and the well-known groups, which the IP stack joins unasked. */
bool vhca_group_is_ipoib_own(const union ib_gid *mgid)
{
	return (signature(mgid) == IPOIB_V4_SIGNATURE || signature(mgid) == IPOIB_V6_SIGNATURE) &&
	       (group_number(mgid) <= 0xff || group_number(mgid) >> 24 == 0xff);
}

/* With @lid 0, any member will do. */
static struct member *find_member(const union ib_gid *mgid, u16 lid)
{
	struct member *member;

	lockdep_assert_held(&vhca_lock);
	list_for_each_entry(member, &members, entry)
		if ((!lid || member->lid == lid) &&
		    !memcmp(&member->record.mgid, mgid, sizeof(*mgid)))
			return member;
	return NULL;
}

bool vhca_group_receives(const union ib_gid *mgid, u16 lid)
{
	struct member *member = find_member(mgid, lid);

	return member && (member->record.scope_state & RECEIVING_STATES);
}

static void assign_mgid(struct record *group)
{
	static u32 assigned;

	group->mgid.global.subnet_prefix =
		cpu_to_be64((u64)(0xff10 | LINK_LOCAL_SCOPE) << 48 | (u64)ASSIGNED_SIGNATURE << 32 |
			    upper_32_bits(VHCA_PREFIX));
	group->mgid.global.interface_id = cpu_to_be64(++assigned);
}

/* Turns a join request into a new group's record. */
static u16 create_group(struct record *group)
{
	if (is_broadcast(&group->mgid))
		group->qkey = cpu_to_be32(BROADCAST_QKEY);
	if (!(group->scope_state & CREATING_STATES))
		return VHCA_SA_INVALID;
	if (!memchr_inv(&group->mgid, 0, sizeof(group->mgid)))
		assign_mgid(group);
	if (group->mgid.raw[0] != 0xff)
		return VHCA_SA_INVALID;

	/* A hash keeps the MLID independent of the order of joins. The switch goes by MGID. */
	group->mlid = IB_MULTICAST_LID_BASE |
		      cpu_to_be16(jhash(&group->mgid, sizeof(group->mgid), 0) & 0xfff);
	group->mtu = EXACTLY(VHCA_MTU);
	group->rate = EXACTLY(VHCA_RATE);
	group->lifetime = EXACTLY(vhca_lifetime);
	return 0;
}

static bool contradicts(const struct record *asked, ib_sa_comp_mask mask,
			const struct record *group)
{
	return ((mask & IB_SA_MCMEMBER_REC_QKEY) && asked->qkey != group->qkey) ||
	       ((mask & IB_SA_MCMEMBER_REC_PKEY) && asked->pkey != group->pkey);
}

static u16 read_request(const struct vhca_packet *request, struct record *asked)
{
	const struct ib_sa_mad *mad = vhca_sa_mad(request);
	struct vhca_port *port;

	memcpy(asked, mad->data, sizeof(*asked));
	asked->scope_state &= JOIN_STATE_BITS;
	port = vhca_port_by_gid(&asked->port_gid);
	if (!port)
		return VHCA_SA_INVALID;
	if ((mad->sa_hdr.comp_mask & IB_SA_MCMEMBER_REC_PKEY) &&
	    vhca_pkey_index(port, be16_to_cpu(asked->pkey)) < 0)
		return VHCA_SA_INVALID;
	return 0;
}

u16 vhca_group_join(const struct vhca_packet *request)
{
	ib_sa_comp_mask mask = vhca_sa_mad(request)->sa_hdr.comp_mask;
	struct record asked, group;
	struct member *member;
	u16 status;

	status = read_request(request, &asked);
	if (status)
		return status;
	member = find_member(&asked.mgid, 0);
	group = member ? member->record : asked;
	if (!member)
		status = create_group(&group);
	else if (contradicts(&asked, mask, &group))
		status = VHCA_SA_INVALID;
	if (status)
		return status;

	member = find_member(&group.mgid, request->slid);
	if (!member) {
		member = kzalloc(sizeof(*member), GFP_ATOMIC);
		if (!member)
			return VHCA_SA_NO_RESOURCES;
		member->lid = request->slid;
		member->record = group;
		member->record.port_gid = asked.port_gid;
		member->record.scope_state = LINK_LOCAL_SCOPE << 4;
		list_add_tail(&member->entry, &members);
	}
	member->record.scope_state |= asked.scope_state;
	vhca_sa_answer(request, &member->record, sizeof(member->record));
	return 0;
}

static void remove_member(struct member *member)
{
	list_del(&member->entry);
	kfree(member);
}

u16 vhca_group_leave(const struct vhca_packet *request)
{
	struct member *member;
	struct record asked;
	u16 status;

	status = read_request(request, &asked);
	if (status)
		return status;
	member = find_member(&asked.mgid, request->slid);
	if (!member || !(member->record.scope_state & asked.scope_state))
		return VHCA_SA_INVALID;
	member->record.scope_state &= ~asked.scope_state;
	vhca_sa_answer(request, &member->record, sizeof(member->record));
	if (!(member->record.scope_state & JOIN_STATE_BITS))
		remove_member(member);
	return 0;
}

void vhca_groups_forget(u16 lid)
{
	struct member *member, *next;

	lockdep_assert_held(&vhca_lock);
	list_for_each_entry_safe(member, next, &members, entry)
		if (member->lid == lid)
			remove_member(member);
}

void vhca_groups_show(struct seq_file *file)
{
	struct member *member;

	lockdep_assert_held(&vhca_lock);
	list_for_each_entry(member, &members, entry)
		if (!vhca_group_is_ipoib_own(&member->record.mgid))
			seq_printf(file, "%pI6c %x %u\n", &member->record.mgid, member->lid,
				   member->record.scope_state & JOIN_STATE_BITS);
}
