// SPDX-License-Identifier: GPL-2.0
/* The tap on the way into the switch: it names each MAD, counts it, records it and meddles. */
#include <linux/seq_file.h>

#include "vhca.h"

#define CM_FIRST_ATTRIBUTE	0x10

/* The connection manager's messages come first, in the order of their attribute numbers. */
enum kind {
	REQ, MRA, REJ, REP, RTU, DREQ, DREP, SIDR_REQ, SIDR_REP, LAP, APR,
	PATH, JOIN, LEAVE, SERVICE, SA_REPLY, IPOIB, OTHER, KINDS
};

static const char *const kind_names[KINDS] = {
	"req", "mra", "rej", "rep", "rtu", "dreq", "drep", "sidr_req", "sidr_rep", "lap", "apr",
	"path", "join", "leave", "service", "sa_reply", "ipoib", "other",
};

static const char *const fates[] = {
	[VHCA_PASS] = "passed",
	[VHCA_DROP] = "dropped",
	[VHCA_DELAY] = "delayed",
	[VHCA_DUPLICATE] = "duplicated",
	[VHCA_HOLD] = "held",
	[VHCA_FAIL] = "failed",
};

static struct rule {
	enum vhca_action action;
	u32 remaining;
	u32 argument;	/* milliseconds of delay, or the status of a failure */
} rules[KINDS];

static void deliver_due(struct work_struct *work);

static unsigned int counts[KINDS];
static LIST_HEAD(held);
static LIST_HEAD(delayed);
static DECLARE_DELAYED_WORK(delay_timer, deliver_due);
static bool capturing;
struct kfifo vhca_captured;

/* IPoIB talks to the SA when it pleases. Tests get repeatable counts by leaving that apart. */
static bool is_from_ipoib(const struct ib_sa_mad *mad)
{
	switch (be16_to_cpu(mad->mad_hdr.attr_id)) {
	case IB_SA_ATTR_PATH_REC:
		return !(mad->sa_hdr.comp_mask & IB_SA_PATH_REC_SERVICE_ID);
	case IB_SA_ATTR_MC_MEMBER_REC:
		return vhca_group_is_ipoib_own((const union ib_gid *)mad->data);
	default:
		return false;
	}
}

static enum kind classify_sa(const struct ib_sa_mad *mad)
{
	u8 method = mad->mad_hdr.method & ~IB_MGMT_METHOD_RESP;
	enum kind kind;

	if (mad->rmpp_hdr.rmpp_type > IB_MGMT_RMPP_TYPE_DATA)
		return OTHER;
	switch (be16_to_cpu(mad->mad_hdr.attr_id)) {
	case IB_SA_ATTR_PATH_REC:
		kind = PATH;
		break;
	case IB_SA_ATTR_MC_MEMBER_REC:
		if (method == IB_SA_METHOD_GET_TABLE)
			return OTHER;
		kind = method == IB_SA_METHOD_DELETE ? LEAVE : JOIN;
		break;
	case IB_SA_ATTR_SERVICE_REC:
		kind = SERVICE;
		break;
	default:
		return OTHER;
	}
	if (is_from_ipoib(mad))
		return IPOIB;
	return mad->mad_hdr.method & IB_MGMT_METHOD_RESP ? SA_REPLY : kind;
}

static enum kind classify(const struct ib_sa_mad *mad)
{
	u16 attribute = be16_to_cpu(mad->mad_hdr.attr_id);

	if (mad->mad_hdr.mgmt_class == IB_MGMT_CLASS_CM &&
	    attribute >= CM_FIRST_ATTRIBUTE && attribute <= CM_FIRST_ATTRIBUTE + APR)
		return attribute - CM_FIRST_ATTRIBUTE;
	return mad->mad_hdr.mgmt_class == IB_MGMT_CLASS_SUBN_ADM ? classify_sa(mad) : OTHER;
}

static void record(const struct vhca_packet *packet, enum kind kind, enum vhca_action action)
{
	static char line[64 + 2 * IB_MGMT_MAD_SIZE];
	char *end = line;

	end += sprintf(end, "%s %s %x %x %x %u ", kind_names[kind], fates[action],
		       packet->slid, packet->dlid, packet->pkey, packet->sl);
	end = bin2hex(end, packet->data, IB_MGMT_MAD_SIZE);
	*end++ = '\n';
	if (kfifo_avail(&vhca_captured) >= end - line)
		kfifo_in(&vhca_captured, line, end - line);
	else
		pr_warn_once("vhca: the capture is full and loses MADs\n");
}

static void deliver_and_free(struct vhca_packet *packet)
{
	vhca_fabric_deliver(packet);
	kfree(packet);
}

static void arm_delay_timer(void)
{
	struct vhca_packet *first = list_first_entry_or_null(&delayed, struct vhca_packet, entry);

	if (first)
		mod_delayed_work(vhca_wq, &delay_timer, max_t(long, first->due - jiffies, 0));
}

static void deliver_due(struct work_struct *work)
{
	struct vhca_packet *packet;

	spin_lock_irq(&vhca_lock);
	while ((packet = list_first_entry_or_null(&delayed, struct vhca_packet, entry)) &&
	       time_after_eq(jiffies, packet->due)) {
		list_del(&packet->entry);
		deliver_and_free(packet);
	}
	arm_delay_timer();
	spin_unlock_irq(&vhca_lock);
}

static void delay(struct vhca_packet *packet, u32 milliseconds)
{
	struct vhca_packet *earlier;
	struct list_head *place = &delayed;

	packet->due = jiffies + msecs_to_jiffies(milliseconds);
	list_for_each_entry_reverse(earlier, &delayed, entry) {
		if (time_before_eq(earlier->due, packet->due)) {
			place = &earlier->entry;
			break;
		}
	}
	list_add(&packet->entry, place);
	arm_delay_timer();
}

/* Takes @packet over. */
void vhca_tap_send(struct vhca_packet *packet)
{
	enum vhca_action action = VHCA_PASS;
	struct rule *rule;
	enum kind kind;

	lockdep_assert_held(&vhca_lock);
	if (packet->dest_qpn != 1) {
		deliver_and_free(packet);
		return;
	}
	kind = classify(vhca_sa_mad(packet));
	counts[kind]++;
	rule = &rules[kind];
	if (rule->remaining) {
		rule->remaining--;
		action = rule->action;
	}
	if (capturing && kind < IPOIB)
		record(packet, kind, action);

	switch (action) {
	case VHCA_DELAY:
		delay(packet, rule->argument);
		return;
	case VHCA_HOLD:
		list_add_tail(&packet->entry, &held);
		return;
	case VHCA_DUPLICATE:
		vhca_fabric_deliver(packet);
		fallthrough;
	case VHCA_PASS:
		vhca_fabric_deliver(packet);
		break;
	case VHCA_FAIL:
		vhca_sa_refuse(packet, rule->argument);
		break;
	case VHCA_DROP:
		break;
	}
	kfree(packet);
}

int vhca_tap_set_rule(const char *kind_name, enum vhca_action action, u32 count, u32 argument)
{
	int kind = match_string(kind_names, KINDS, kind_name);

	lockdep_assert_held(&vhca_lock);
	if (kind < 0 || (action == VHCA_FAIL && (kind < PATH || kind > SERVICE)))
		return -EINVAL;
	rules[kind] = (struct rule) { action, count, argument };
	return 0;
}

/* An answer to a released MAD may be held in its turn, and then stays held. */
void vhca_tap_release(void)
{
	struct vhca_packet *packet, *next;
	LIST_HEAD(released);

	lockdep_assert_held(&vhca_lock);
	list_splice_init(&held, &released);
	list_for_each_entry_safe(packet, next, &released, entry)
		deliver_and_free(packet);
}

void vhca_tap_capture(bool on)
{
	lockdep_assert_held(&vhca_lock);
	capturing = on;
}

void vhca_tap_reset(void)
{
	lockdep_assert_held(&vhca_lock);
	memset(rules, 0, sizeof(rules));
	memset(counts, 0, sizeof(counts));
	vhca_packets_free(&held);
	vhca_packets_free(&delayed);
}

void vhca_tap_show_counts(struct seq_file *file)
{
	int kind;

	for (kind = 0; kind < KINDS; kind++)
		seq_printf(file, "%s %u\n", kind_names[kind], counts[kind]);
}

int vhca_count(const char *kind_name)
{
	int kind = match_string(kind_names, KINDS, kind_name);

	return kind < 0 ? kind : READ_ONCE(counts[kind]);
}
EXPORT_SYMBOL_GPL(vhca_count);

void vhca_tap_exit(void)
{
	cancel_delayed_work_sync(&delay_timer);
}
