/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _CMA_RECORD_H
#define _CMA_RECORD_H

#include <linux/inet.h>
#include <uapi/kcma_netlink.h>

#include "core/facts.h"
#include "core/id.h"

#define CMA_KIND_ENUM(upper, lower)	CMA_KIND_##upper,
#define CMA_ENDER_ENUM(upper, lower)	CMA_BY_##upper,
#define CMA_ENDING_ENUM(upper, lower)	CMA_END_##upper,
#define CMA_ROLE_ENUM(upper, lower)	CMA_ROLE_##upper,

enum cma_kind { KCMA_KINDS(CMA_KIND_ENUM) };
enum cma_ender { KCMA_ENDERS(CMA_ENDER_ENUM) CMA_BY_COUNT };
enum cma_ending { KCMA_ENDINGS(CMA_ENDING_ENUM) };
enum cma_role { KCMA_ROLES(CMA_ROLE_ENUM) };

/* Failures and ends are kept. The other kinds are made for a reader. */
#define CMA_KEPT_KINDS		(CMA_KIND_END + 1)
#define CMA_ADDR_TEXT_SIZE	(INET6_ADDRSTRLEN + sizeof("[%4294967295]:65535"))

/* Who and where: as much as identifies an id to an operator. */
struct cma_summary {
	u64 number;
	struct pid *pid;		/* a reference; NULL for the kernel's */
	kuid_t uid;
	u32 ps;
	bool kernel;
	enum cma_role role:8;
	char owner[32];
	char dev[IB_DEVICE_NAME_MAX];
	union cma_addr src;
	union cma_addr dst;
};

struct cma_record_netns {
	u64 cookie;			/* never reused */
	u32 inode;			/* what lsns shows */
	bool gone;
};

/* All that a reader is ever told, of a live id, a failure or a connection's end. */
struct cma_record {
	enum cma_kind kind;
	struct cma_summary who;
	struct cma_why why;
	struct cma_facts facts;
	struct cma_record_netns netns;
	u64 seq;			/* each kind counts its own */
	ktime_t time;

	union {
		struct {
			u64 count;
			u64 first_seq;
			ktime_t first_time;
			u32 step_ms;
			bool timed;
		} failure;
		struct {
			u64 lived_ms;
			enum cma_ender by;
			enum cma_ending how;
			u32 signal;
		} end;
		struct {
			enum cma_state state;
			u32 qp_type;
			unsigned long created;
			unsigned long state_changed;
			u32 qp_num;
			u32 peer_qp_num;
			u32 backlog;
			u32 unread;
			bool holds_removal;
			bool has_path;
			u8 tos;
			u8 sl;
			u8 roce_version;
			union ib_gid gid;
		} id;
		u64 lost[CMA_KEPT_KINDS];
	};
};

void cma_failure_summarise(struct cma_id *id, struct cma_summary *who);
void cma_summarise_task(struct task_struct *task, struct cma_summary *who);
const struct sa_path_rec *cma_settled_path(struct cma_id *id);
void cma_record_describe(struct cma_record *record, struct cma_id *id);
void cma_record_set_netns(struct cma_record *record, const struct net *net);
void cma_addr_to_text(char text[CMA_ADDR_TEXT_SIZE], const union cma_addr *addr, bool with_port);

#endif /* _CMA_RECORD_H */
