// SPDX-License-Identifier: GPL-2.0
/*
 * Decides which fields of a record apply and who may see them, for /proc and
 * netlink alike. The order is that of the lines in /proc: add only at the end.
 */
#include <kcma/sdp.h>
#include <linux/pid_namespace.h>
#include <rdma/ib_cache.h>

#include "diag/emit.h"

#define CMA_WORD(upper, lower) #lower,
#define CMA_FIELD_TYPE(upper, lower, type) KCMA_TYPE_##type,

const u8 cma_field_types[KCMA_FIELD_COUNT] = {
	[KCMA_F_UNSPEC] = KCMA_TYPE_PAD, KCMA_FIELDS(CMA_FIELD_TYPE)
};
const char *const cma_reason_names[] = { KCMA_REASONS(CMA_WORD) };
const char *const cma_ender_names[] = { KCMA_ENDERS(CMA_WORD) };
static const char *const cma_step_names[] = { KCMA_STEPS(CMA_WORD) };
static const char *const cma_transport_names[] = { KCMA_TRANSPORTS(CMA_WORD) };
static const char *const cma_ending_names[] = { KCMA_ENDINGS(CMA_WORD) };
static const char *const cma_role_names[] = { KCMA_ROLES(CMA_WORD) };

static const char *cma_ps_name(u32 ps)
{
	switch (ps) {
	case RDMA_PS_TCP:	return "tcp";
	case RDMA_PS_UDP:	return "udp";
	case RDMA_PS_IB:	return "ib";
	case RDMA_PS_IPOIB:	return "ipoib";
	case RDMA_PS_SDP:	return "sdp";
	default:		return NULL;
	}
}

static const char *cma_qp_type_name(u32 qp_type)
{
	switch (qp_type) {
	case IB_QPT_RC:		return "rc";
	case IB_QPT_UC:		return "uc";
	case IB_QPT_UD:		return "ud";
	case IB_QPT_XRC_INI:	return "xrc_ini";
	case IB_QPT_XRC_TGT:	return "xrc_tgt";
	default:		return NULL;
	}
}

static void cma_emit_name_or_number(struct cma_sink *sink, enum kcma_field field, const char *name,
				    u32 number)
{
	char digits[sizeof("4294967295")];

	if (!name)
		snprintf(digits, sizeof(digits), "%u", number);
	sink->string(sink, field, name ?: digits);
}

static void cma_emit_nonzero(struct cma_sink *sink, enum kcma_field field, u64 number)
{
	if (number)
		sink->number(sink, field, number);
}

static void cma_emit_nonempty(struct cma_sink *sink, enum kcma_field field, const char *string)
{
	if (*string)
		sink->string(sink, field, string);
}

static void cma_emit_addr(struct cma_sink *sink, enum kcma_field field, const union cma_addr *addr)
{
	if (addr->sa.sa_family == AF_INET || addr->sa.sa_family == AF_INET6 || cma_addr_is_ib(addr))
		sink->addr(sink, field, addr);
}

static void cma_emit_process(const struct cma_summary *who, const struct cma_viewer *viewer,
			     struct cma_sink *sink)
{
	pid_t pid;

	if (viewer->pid_ns) {
		pid = pid_nr_ns(who->pid, viewer->pid_ns);
		if (!pid)
			return;
	} else {
		/* A container's process has one number inside and another outside. */
		pid = who->pid && !who->pid->level ? pid_nr(who->pid) : 0;
	}
	cma_emit_nonzero(sink, KCMA_F_PID, pid);
	sink->string(sink, KCMA_F_OWNER, who->owner);
}

/* Anybody may see a module or a uid, but a process only if it is theirs. */
static void cma_emit_owner(const struct cma_summary *who, const struct cma_viewer *viewer,
			   struct cma_sink *sink)
{
	if (who->kernel) {
		sink->number(sink, KCMA_F_KERNEL, true);
		sink->string(sink, KCMA_F_OWNER, who->owner);
	} else if (who->number || who->pid) {
		sink->number(sink, KCMA_F_UID, from_kuid_munged(viewer->user_ns, who->uid));
		if (cma_viewer_owns(viewer, who->uid))
			cma_emit_process(who, viewer, sink);
	}
	if (who->ps)
		cma_emit_name_or_number(sink, KCMA_F_PS, cma_ps_name(who->ps), who->ps);
}

static void cma_emit_place(const struct cma_record *record, struct cma_sink *sink)
{
	const struct cma_summary *who = &record->who;

	cma_emit_addr(sink, KCMA_F_SRC, &who->src);
	if (!cma_addr_is_zero(&who->dst) || cma_addr_port(&who->dst))
		cma_emit_addr(sink, KCMA_F_DST, &who->dst);
	cma_emit_nonempty(sink, KCMA_F_DEV, who->dev);
	cma_emit_nonzero(sink, KCMA_F_PORT, record->facts.port_num);
}

static void cma_emit_holder(const struct cma_facts *facts, const struct cma_viewer *viewer,
			    struct cma_sink *sink)
{
	sink->number(sink, KCMA_F_HOLDER, facts->holder);
	if (facts->holder_kernel)
		sink->number(sink, KCMA_F_HOLDER_KERNEL, true);
	else
		sink->number(sink, KCMA_F_HOLDER_UID,
			     from_kuid_munged(viewer->user_ns, facts->holder_uid));
	if (facts->holder_kernel || cma_viewer_owns(viewer, facts->holder_uid))
		cma_emit_nonempty(sink, KCMA_F_HOLDER_OWNER, facts->holder_owner);
}

static void cma_emit_facts(const struct cma_record *record, const struct cma_viewer *viewer,
			   struct cma_sink *sink)
{
	const struct cma_facts *facts = &record->facts;

	if (record->who.role)
		sink->string(sink, KCMA_F_ROLE, cma_role_names[record->who.role]);
	if (facts->transport)
		sink->string(sink, KCMA_F_TRANSPORT, cma_transport_names[facts->transport]);
	cma_emit_nonempty(sink, KCMA_F_NETDEV, facts->netdev);
	cma_emit_addr(sink, KCMA_F_NEXT_HOP, &facts->next_hop);
	cma_emit_addr(sink, KCMA_F_GROUP, &facts->group);
	if (!rdma_is_zero_gid(&facts->peer_gid))
		sink->gid(sink, KCMA_F_PEER_GID, &facts->peer_gid);
	cma_emit_nonzero(sink, KCMA_F_PEER_LID, facts->peer_lid);
	cma_emit_nonzero(sink, KCMA_F_PKEY, facts->pkey);
	cma_emit_nonzero(sink, KCMA_F_SA_STATUS, facts->sa_status);
	cma_emit_nonzero(sink, KCMA_F_MTU, facts->mtu);
	cma_emit_nonzero(sink, KCMA_F_PORT_MTU, facts->port_mtu);
	/* A newer peer has reasons that we lack. */
	if (facts->peer_reason)
		cma_emit_name_or_number(sink, KCMA_F_PEER_REASON,
					facts->peer_reason < KCMA_REASON_COUNT ?
					cma_reason_names[facts->peer_reason] : NULL,
					facts->peer_reason);
	if (facts->holder)
		cma_emit_holder(facts, viewer, sink);
}

static void cma_emit_path(const struct cma_record *record, struct cma_sink *sink)
{
	sink->gid(sink, KCMA_F_GID, &record->id.gid);
	sink->number(sink, KCMA_F_TOS, record->id.tos);
	sink->number(sink, KCMA_F_SL, record->id.sl);
	cma_emit_nonzero(sink, KCMA_F_ROCE_VERSION, record->id.roce_version);
	cma_emit_nonzero(sink, KCMA_F_PEER_QPN, record->id.peer_qp_num);
}

static void cma_emit_id(const struct cma_record *record, const struct cma_viewer *viewer,
			struct cma_sink *sink)
{
	bool theirs = cma_viewer_owns(viewer, record->who.uid);
	bool listens = record->id.state == CMA_ST_LISTEN;
	char backlog[sizeof("4294967295/4294967295")];

	sink->number(sink, KCMA_F_ID, record->who.number);
	sink->string(sink, KCMA_F_STATE, cma_state_name(record->id.state));
	sink->number(sink, KCMA_F_AGE_MS, jiffies64_to_msecs(jiffies - record->id.created));
	sink->number(sink, KCMA_F_STATE_MS, jiffies64_to_msecs(jiffies - record->id.state_changed));
	cma_emit_owner(&record->who, viewer, sink);
	cma_emit_name_or_number(sink, KCMA_F_QP_TYPE, cma_qp_type_name(record->id.qp_type),
				record->id.qp_type);
	cma_emit_place(record, sink);
	cma_emit_nonzero(sink, KCMA_F_QPN, record->id.qp_num);
	if (listens) {
		snprintf(backlog, sizeof(backlog), "%u/%u", record->id.unread, record->id.backlog);
		sink->string(sink, KCMA_F_BACKLOG, backlog);
	}
	if (record->why.reason && theirs) {
		sink->string(sink, KCMA_F_REASON, cma_reason_names[record->why.reason]);
		sink->string(sink, KCMA_F_STEP, cma_step_names[record->why.step]);
		sink->number(sink, KCMA_F_ERROR, record->why.error);
	}
	cma_emit_nonzero(sink, KCMA_F_HOLDS_REMOVAL, record->id.holds_removal);
	if (listens) {
		sink->number(sink, KCMA_F_UNREAD, record->id.unread);
		sink->number(sink, KCMA_F_MAX_UNREAD, record->id.backlog);
	}
	if (theirs)
		cma_emit_facts(record, viewer, sink);
	if (theirs && record->id.has_path)
		cma_emit_path(record, sink);
}

static void cma_emit_stamp(const struct cma_record *record, struct cma_sink *sink)
{
	sink->number(sink, KCMA_F_SEQ, record->seq);
	sink->number(sink, KCMA_F_TIME, ktime_to_ns(record->time));
	cma_emit_nonzero(sink, KCMA_F_ID, record->who.number);
}

static void cma_emit_failure(const struct cma_record *record, const struct cma_viewer *viewer,
			     struct cma_sink *sink)
{
	cma_emit_stamp(record, sink);
	sink->string(sink, KCMA_F_STEP, cma_step_names[record->why.step]);
	sink->string(sink, KCMA_F_REASON, cma_reason_names[record->why.reason]);
	sink->number(sink, KCMA_F_ERROR, record->why.error);
	cma_emit_owner(&record->who, viewer, sink);
	cma_emit_place(record, sink);
	cma_emit_facts(record, viewer, sink);
	if (record->failure.timed)
		sink->number(sink, KCMA_F_STEP_MS, record->failure.step_ms);
	sink->number(sink, KCMA_F_COUNT, record->failure.count);
	if (record->failure.count > 1) {
		sink->number(sink, KCMA_F_FIRST_SEQ, record->failure.first_seq);
		sink->number(sink, KCMA_F_FIRST_TIME, ktime_to_ns(record->failure.first_time));
	}
}

static void cma_emit_end(const struct cma_record *record, const struct cma_viewer *viewer,
			 struct cma_sink *sink)
{
	cma_emit_stamp(record, sink);
	sink->string(sink, KCMA_F_ENDED_BY, cma_ender_names[record->end.by]);
	sink->string(sink, KCMA_F_HOW, cma_ending_names[record->end.how]);
	cma_emit_nonzero(sink, KCMA_F_SIGNAL, record->end.signal);
	sink->number(sink, KCMA_F_LIVED_MS, record->end.lived_ms);
	cma_emit_owner(&record->who, viewer, sink);
	cma_emit_place(record, sink);
	cma_emit_facts(record, viewer, sink);
}

/* The caller has left out the failures and ends that are not the viewer's. */
void cma_record_emit(const struct cma_record *record, const struct cma_viewer *viewer,
		     struct cma_sink *sink)
{
	switch (record->kind) {
	case CMA_KIND_ID:
		cma_emit_id(record, viewer, sink);
		break;
	case CMA_KIND_FAILURE:
		cma_emit_failure(record, viewer, sink);
		break;
	case CMA_KIND_END:
		cma_emit_end(record, viewer, sink);
		break;
	case CMA_KIND_LOST:
		sink->number(sink, KCMA_F_LOST_FAILURES, record->lost[CMA_KIND_FAILURE]);
		sink->number(sink, KCMA_F_LOST_ENDS, record->lost[CMA_KIND_END]);
		break;
	}
}
