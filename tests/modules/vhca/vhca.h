/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A virtual InfiniBand subnet for tests: adapters, one switch and a subnet administrator.
 * Documentation/infiniband.md describes it.
 *
 * A datagram travels from ib_post_send() to the receiver's completion queue in one go, under
 * vhca_lock, which guards everything that is declared here. Only completion handlers are deferred.
 */
#ifndef VHCA_H
#define VHCA_H

#include <kcma/compat.h>
#include <linux/kfifo.h>
#include <rdma/ib_mad.h>
#include <rdma/ib_sa.h>
#include <rdma/ib_verbs.h>

#include "control.h"

#define VHCA_DEVICES	4
#define VHCA_PORTS	2
#define VHCA_GIDS	2
#define VHCA_PKEYS	4
#define VHCA_SGES	4
#define VHCA_SM_LID	1
#define VHCA_MTU	IB_MTU_2048
#define VHCA_RATE	IB_RATE_10_GBPS

#define VHCA_SA_STATUS(code)		((code) << 8)
#define VHCA_SA_NO_RESOURCES		VHCA_SA_STATUS(1)
#define VHCA_SA_INVALID			VHCA_SA_STATUS(2)
#define VHCA_SA_NO_RECORDS		VHCA_SA_STATUS(3)
#define VHCA_SA_INVALID_GID		VHCA_SA_STATUS(5)
#define VHCA_SA_TOO_FEW_COMPONENTS	VHCA_SA_STATUS(6)

struct vhca_port {
	struct list_head on_fabric;
	struct list_head datagram_qps;
	u16 lid;
	bool active;
	u16 pkeys[VHCA_PKEYS];
	union ib_gid gids[VHCA_GIDS];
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
	struct list_head on_port;
	struct list_head receives;
	struct list_head arrived;	/* packets that wait for a receive */
	unsigned int arrived_count;
	struct list_head attachments;
};

/* A work request, which becomes its own completion. */
struct vhca_wqe {
	struct list_head entry;
	struct ib_wc wc;
	struct ib_sge buffer;
};

struct vhca_packet {
	struct list_head entry;
	unsigned long due;
	u16 slid, dlid, pkey;
	u8 sl;
	bool has_grh;
	u32 source_qpn, dest_qpn, qkey;
	struct ib_grh grh;
	u32 length;
	u8 data[] __aligned(8);		/* never shorter than a MAD */
};

enum vhca_action { VHCA_PASS, VHCA_DROP, VHCA_DELAY, VHCA_DUPLICATE, VHCA_HOLD, VHCA_FAIL };

extern spinlock_t vhca_lock;
extern struct workqueue_struct *vhca_wq;
extern u8 vhca_lifetime;
extern struct kfifo vhca_captured;

static inline struct vhca_port *vhca_port_of(struct ib_device *ib, u32 port_num)
{
	return &container_of(ib, struct vhca_device, ib)->ports[port_num - 1];
}

static inline const struct ib_sa_mad *vhca_sa_mad(const struct vhca_packet *packet)
{
	return (const struct ib_sa_mad *)packet->data;
}

/* device.c: these sleep and take vhca_lock themselves. */
void vhca_devices_init(void);
int vhca_plug(unsigned int index, unsigned int port_count, bool opa);
int vhca_unplug(unsigned int index);
int vhca_port_event(u16 lid, enum ib_event_type type, unsigned int pkey_index, u16 pkey);

/* cq.c */
extern const struct ib_device_ops vhca_cq_ops;
void vhca_cq_complete(struct ib_cq *cq, struct vhca_wqe *wqe);
void vhca_cq_forget(struct ib_cq *cq, const struct ib_qp *qp);

/* qp.c */
extern const struct ib_device_ops vhca_qp_ops;
bool vhca_qp_attached(const struct vhca_qp *qp, const union ib_gid *mgid);
void vhca_qp_receive(struct vhca_qp *qp, const struct vhca_packet *packet);

/* fabric.c */
extern struct list_head vhca_ports;
struct vhca_packet *vhca_packet_alloc(u32 length);
struct vhca_packet *vhca_mad_alloc(u16 slid, u16 dlid, u16 pkey);
struct vhca_packet *vhca_packet_clone(const struct vhca_packet *packet);
void vhca_packets_free(struct list_head *packets);
struct vhca_port *vhca_port_by_lid(u16 lid);
struct vhca_port *vhca_port_by_gid(const union ib_gid *gid);
int vhca_pkey_index(const struct vhca_port *port, u16 pkey);
void vhca_fabric_deliver(const struct vhca_packet *packet);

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
