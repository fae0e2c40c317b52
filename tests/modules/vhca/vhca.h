/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A virtual InfiniBand subnet for tests: adapters and one switch. A subnet manager such as opensm
 * runs it, or else it comes up by itself with a built-in subnet administrator.
 * Documentation/virtual-hca.md describes it.
 *
 * A message travels from ib_post_send() to the receiver's completion queue in one go, under
 * vhca_lock, which guards everything that is declared here. Only completion handlers are deferred.
 */
#ifndef VHCA_H
#define VHCA_H

#include <kcma/compat.h>
#include <linux/kfifo.h>
#include <linux/sizes.h>
#include <rdma/ib_mad.h>
#include <rdma/ib_sa.h>
#include <rdma/ib_smi.h>
#include <rdma/ib_verbs.h>

#include "control.h"

#define VHCA_DEVICES	4
#define VHCA_PORTS	2
#define VHCA_SWITCH_PORTS (VHCA_DEVICES * VHCA_PORTS)
#define VHCA_GIDS	2
#define VHCA_PKEYS	8
#define VHCA_SGES	4
#define VHCA_MESSAGE_MAX SZ_16M
#define VHCA_SM_LID	1
#define VHCA_PREFIX	0xfe80000000000000ULL
#define VHCA_GUID_BASE	0x0200000000000000ULL
#define VHCA_MTU	IB_MTU_2048
#define VHCA_RATE	IB_RATE_10_GBPS

#define VHCA_SMP_UNSUPPORTED		cpu_to_be16(IB_MGMT_MAD_STATUS_UNSUPPORTED_METHOD_ATTRIB)
#define VHCA_SMP_INVALID		cpu_to_be16(IB_MGMT_MAD_STATUS_INVALID_ATTRIB_VALUE)

#define VHCA_SA_STATUS(code)		((code) << 8)
#define VHCA_SA_NO_RESOURCES		VHCA_SA_STATUS(1)
#define VHCA_SA_INVALID			VHCA_SA_STATUS(2)
#define VHCA_SA_NO_RECORDS		VHCA_SA_STATUS(3)

/* A port of an adapter, or of the switch. */
struct vhca_port {
	struct ib_device *device;	/* NULL on the switch */
	u32 num;
	struct vhca_port *peer;		/* the other end of the cable */
	struct list_head on_fabric;
	struct list_head datagram_qps;
	enum ib_port_state state;
	u16 lid, sm_lid;
	u8 lmc, sm_sl, subnet_timeout;
	u32 capabilities;
	u16 pkeys[VHCA_PKEYS];
	union ib_gid gids[VHCA_GIDS];
	struct ib_port_info settings;	/* the last Set, for the fields that have no effect */
};

struct vhca_device {
	struct ib_device ib;
	bool opa;
	struct vhca_port ports[VHCA_PORTS];
};

struct vhca_ah {
	struct ib_ah ib;
	struct rdma_ah_attr attr;
	union ib_gid sgid;
};

struct vhca_cq {
	struct ib_cq ib;
	struct list_head completed;
	struct work_struct notify;
	bool armed;
};

struct vhca_qp {
	struct ib_qp ib;
	struct ib_qp_attr attr;
	bool signal_all;
	bool from_user;
	struct list_head on_port;
	struct list_head receives;
	struct list_head sends;		/* RC messages that wait for the peer */
	struct list_head arrived;	/* datagrams that wait for a receive */
	unsigned int arrived_count;
	struct list_head attachments;
};

/* A work request, which becomes its own completion. */
struct vhca_wqe {
	struct list_head entry;
	struct ib_wc wc;
	struct ib_sge sges[VHCA_SGES];
	int sge_count;

	/* For sends only. */
	enum ib_wr_opcode opcode;
	bool signaled;
	__be32 immediate;
	struct ib_sge remote;		/* its length is that of the whole message */
};

struct vhca_packet {
	struct list_head entry;
	unsigned long due;
	u8 ingress;			/* the switch's port, or 0 if no adapter sent it */
	u16 slid, dlid, pkey;
	u8 sl;
	bool has_grh, has_immediate;
	__be32 immediate;
	u32 source_qpn, dest_qpn, qkey;
	struct ib_grh grh;
	u32 length;
	u8 data[] __aligned(8);		/* never shorter than a MAD */
};

enum vhca_action { VHCA_PASS, VHCA_DROP, VHCA_DELAY, VHCA_DUPLICATE, VHCA_HOLD, VHCA_FAIL };
enum vhca_change { VHCA_DOWN, VHCA_INIT, VHCA_UP, VHCA_REREGISTER, VHCA_LID, VHCA_PKEY };

/* How many more times each happens. */
struct vhca_faults {
	u32 ah_failures;
	u32 destroy_events;
};

extern spinlock_t vhca_lock;
extern struct workqueue_struct *vhca_wq;
extern u8 vhca_lifetime;
extern bool vhca_managed;
extern struct vhca_faults vhca_faults;
extern struct kfifo vhca_captured;

static inline struct vhca_port *vhca_port_of(struct ib_device *ib, u32 port_num)
{
	return &container_of(ib, struct vhca_device, ib)->ports[port_num - 1];
}

static inline const struct ib_sa_mad *vhca_sa_mad(const struct vhca_packet *packet)
{
	return (const struct ib_sa_mad *)packet->data;
}

static inline struct vhca_qp *vhca_qp(struct ib_qp *ib)
{
	return container_of(ib, struct vhca_qp, ib);
}

static inline struct vhca_port *vhca_qp_port(const struct vhca_qp *qp)
{
	return vhca_port_of(qp->ib.device, qp->attr.port_num);
}

static inline bool vhca_qp_is_datagram(const struct vhca_qp *qp)
{
	return qp->ib.qp_type == IB_QPT_SMI || qp->ib.qp_type == IB_QPT_GSI ||
	       qp->ib.qp_type == IB_QPT_UD;
}

static inline bool vhca_qp_can_receive(const struct vhca_qp *qp)
{
	return qp->attr.qp_state == IB_QPS_RTR || qp->attr.qp_state == IB_QPS_RTS;
}

/* With LMC above 0 a port has several LIDs, which differ in these bits. */
static inline u16 vhca_path_bits(const struct vhca_port *port, u16 lid)
{
	return lid & (BIT(port->lmc) - 1);
}

/* device.c: these sleep and take vhca_lock themselves. */
void vhca_devices_init(void);
int vhca_plug(unsigned int index, unsigned int port_count, bool opa);
int vhca_unplug(unsigned int index);
int vhca_change_port(u16 name, enum vhca_change change, const u16 *values);

/* port.c */
extern const struct ib_device_ops vhca_port_ops;
void vhca_port_connect(struct ib_device *ib, unsigned int index, u32 port_num);
void vhca_port_disconnect(struct vhca_port *port);
void vhca_port_announce(struct vhca_port *port, enum ib_event_type type);
void vhca_port_set_state(struct vhca_port *port, enum ib_port_state state);
void vhca_port_set_lid(struct vhca_port *port, u16 lid, u8 lmc);
void vhca_port_set_sm(struct vhca_port *port, u16 lid, u8 sl);
int vhca_port_change(struct vhca_port *port, enum vhca_change change, const u16 *values);

/* sma.c */
extern const struct ib_device_ops vhca_sma_ops;
bool vhca_sma_answer(struct vhca_port *arrival, struct ib_smp *smp);

/* switch.c */
extern struct vhca_port vhca_switch_ports[VHCA_SWITCH_PORTS + 1];
void vhca_switch_init(void);
void vhca_switch_link_changed(void);
__be16 vhca_switch_attribute(struct ib_smp *smp);
struct vhca_port *vhca_switch_route(u16 lid);
bool vhca_switch_replicates(u16 mlid, const struct vhca_port *port);
void vhca_switch_smp(struct vhca_packet *packet);

/* mr.c */
extern const struct ib_device_ops vhca_mr_ops;
void *vhca_memory(const struct vhca_qp *qp, const struct ib_sge *sge, int access);

/* cq.c */
extern const struct ib_device_ops vhca_cq_ops;
void vhca_cq_complete(struct ib_cq *cq, struct vhca_wqe *wqe);
void vhca_cq_forget(struct ib_cq *cq, const struct ib_qp *qp);

/* qp.c */
extern const struct ib_device_ops vhca_qp_ops;
struct vhca_qp *vhca_qp_find(u32 qpn);

/* work.c */
extern const struct ib_device_ops vhca_work_ops;
bool vhca_copy_message(const struct vhca_qp *qp, const struct vhca_wqe *wqe, void *message);
void vhca_send_done(struct vhca_qp *qp, struct vhca_wqe *wqe, enum ib_wc_status status);
void vhca_qp_flush(struct vhca_qp *qp);

/* ud.c */
extern const struct ib_device_ops vhca_ud_ops;
int vhca_ud_send(struct vhca_qp *qp, struct vhca_wqe *wqe, const struct ib_ud_wr *wr);
bool vhca_ud_attached(const struct vhca_qp *qp, const union ib_gid *mgid);
void vhca_ud_receive(struct vhca_qp *qp, const struct vhca_packet *packet);
void vhca_ud_resume(struct vhca_qp *qp);

/* rc.c */
int vhca_rc_send(struct vhca_qp *qp, struct vhca_wqe *wqe, const struct ib_send_wr *wr);
void vhca_rc_resume_peer(const struct vhca_qp *qp);

/* fabric.c */
extern struct list_head vhca_ports;
struct vhca_packet *vhca_packet_alloc(u32 length);
struct vhca_packet *vhca_mad_alloc(u16 slid, u16 dlid, u16 pkey);
struct vhca_packet *vhca_packet_clone(const struct vhca_packet *packet);
void vhca_packets_free(struct list_head *packets);
struct vhca_port *vhca_port_by_lid(u16 lid);
struct vhca_port *vhca_port_by_gid(const union ib_gid *gid);
bool vhca_pkeys_match(u16 a, u16 b);
int vhca_pkey_index(const struct vhca_port *port, u16 pkey);
void vhca_port_receive(struct vhca_port *port, const struct vhca_packet *packet);
void vhca_fabric_deliver(struct vhca_packet *packet);

/* tap.c */
void vhca_tap_send(struct vhca_packet *packet);
int vhca_tap_set_rule(const char *kind, enum vhca_action action, u32 count, u32 argument);
void vhca_tap_release(void);
void vhca_tap_capture(bool on);
void vhca_tap_reset(void);
void vhca_tap_show_counts(struct seq_file *file);
void vhca_tap_exit(void);

/* sa.c */
struct vhca_packet *vhca_sa_reply(const struct vhca_packet *request, u16 status);
void vhca_sa_refuse(const struct vhca_packet *request, u16 status);
void vhca_sa_answer(const struct vhca_packet *request, const void *record, size_t size);
void vhca_sa_receive(const struct vhca_packet *request);

/* sa_group.c */
bool vhca_group_is_ipoib_own(const union ib_gid *mgid);
bool vhca_group_receives(const union ib_gid *mgid, u16 lid);
u16 vhca_group_join(const struct vhca_packet *request);
u16 vhca_group_leave(const struct vhca_packet *request);
void vhca_groups_forget(u16 lid);
void vhca_groups_show(struct seq_file *file);

/* sa_service.c */
int vhca_service_add(u16 lid, u64 id, const char *name);
u16 vhca_service_query(const struct vhca_packet *request);
void vhca_service_continue(const struct vhca_packet *ack);
void vhca_services_reset(void);

#endif
