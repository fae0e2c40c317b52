/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The objects behind /dev/infiniband/rdma_cm. Locks nest as context mutex, the
 * id's handler lock, file lock. No lock is held while user memory can fault in,
 * so a process cannot stall a handler or a device's removal.
 */
#ifndef _UCMA_H
#define _UCMA_H

#include <kcma/ucm.h>
#include <linux/fs.h>
#include <linux/refcount.h>

struct ucma_user;

struct ucma_file {
	spinlock_t lock;		/* the lists and counts here and in its contexts */
	struct list_head events;
	unsigned int event_count;
	u32 reads;			/* events read so far; wraps */
	struct list_head contexts;
	wait_queue_head_t readers;
	struct ucma_user *user;
};

/* An id as user space knows it. */
struct ucma_context {
	refcount_t refs;		/* pin the memory, nothing else */
	u32 handle;
	struct mutex mutex;		/* one command at a time; @cm_id and @groups */
	struct rdma_cm_id *cm_id;	/* NULL once its device has been removed */
	struct hlist_head groups;
	struct ucma_user *user;

	/*
	 * NULL while user space cannot use the handle: before it has been told
	 * and after the destroy. Changes otherwise under @mutex and the handler
	 * lock, so either keeps it still.
	 */
	struct ucma_file *file;
	u64 cookie;			/* the ABI's "uid"; like @file; 0 discards events */

	union {
		struct list_head link;
		struct rcu_head rcu;
	};
	struct list_head events;
	u32 events_reported;
	u32 last_read;			/* the file's @reads after its latest event */
	u32 backlog;
	atomic_t unread_requests;
};

/* A multicast membership. Belongs to its context, under that one's mutex. */
struct ucma_group {
	struct hlist_node link;
	struct ucma_context *context;
	struct cma_group *membership;	/* gone with the context's id */
	struct list_head events;	/* unread, under the file's lock */
	u64 cookie;
	u32 handle;
	u32 events_reported;
};

/* Most events have no parameters, so only those that are used take memory. */
struct ucma_event {
	struct list_head file_link;
	struct list_head context_link;
	struct list_head group_link;
	struct ucma_context *context;	/* for a request, the listener */
	struct ucma_context *child;	/* a request owns it until it is read */
	struct ucma_group *group;
	u64 cookie;
	u32 handle;
	u32 event;
	u32 status;
	struct rdma_ucm_ece ece;
	u32 param_size;
	u8 param[] __aligned(8);
};

/* Requests wait for user space in our queue, whose cost does not grow with its length. */
#define UCMA_DEFAULT_MAX_BACKLOG	16384
#define UCMA_STOCK_MAX_BACKLOG		1024U

extern const struct file_operations ucma_file_ops;
extern unsigned int ucma_max_backlog;
extern unsigned int ucma_max_ids_per_user;
extern unsigned int ucma_max_events_per_file;

/* user.c */
struct ucma_user *ucma_user_get_current(void);
void ucma_user_put(struct ucma_user *user);
bool ucma_user_charge_id(struct ucma_user *user);
void ucma_user_uncharge_id(struct ucma_user *user);

/* event.c */
struct ucma_event *ucma_event_alloc(struct ucma_context *ctx, u32 type, u32 status,
				    const void *param, size_t size, gfp_t gfp);
int ucma_event_copy_nofault(const struct ucma_event *event, void __user *to, size_t size);
#if IS_ENABLED(CONFIG_KUNIT)
void ucma_event_expand(const struct ucma_event *event, struct rdma_ucm_event_resp *resp);
#endif

/* queue.c */
bool ucma_queue_is_full(const struct ucma_file *file);
void ucma_queue_link(struct ucma_file *file, struct ucma_event *event);
void ucma_queue_unlink(struct ucma_file *file, struct ucma_event *event);
void ucma_queue_wake(struct ucma_file *file);
void ucma_queue_add(struct ucma_event *event);
void ucma_queue_consume(struct ucma_file *file, struct ucma_event *event);
u32 ucma_queue_drop_group(struct ucma_group *group);

/* owner.c */
void ucma_owner_adopt_locked(struct ucma_file *file, struct ucma_context *ctx);
void ucma_owner_adopt(struct ucma_file *file, struct ucma_context *ctx);
void ucma_owner_evict(struct ucma_context *ctx, struct list_head *events);
u32 ucma_owner_move(struct ucma_context *ctx, struct ucma_file *to);

/* context.c */
struct ucma_context *ucma_context_alloc(struct ucma_user *user, u64 cookie);
enum kcma_reason ucma_context_alloc_reason(int err);
void ucma_context_set_id(struct ucma_context *ctx, struct rdma_cm_id *cm_id);
int ucma_context_check(const struct ucma_context *ctx, const struct ucma_file *file);
struct ucma_context *ucma_context_get(struct ucma_file *file, u32 handle);
void ucma_context_put(struct ucma_context *ctx);
int ucma_context_lock(struct ucma_context *ctx, struct ucma_file *file);
void ucma_context_close_id(struct ucma_context *ctx);
u32 ucma_context_destroy(struct ucma_context *ctx);

/* group.c */
struct ucma_group *ucma_group_alloc(struct ucma_context *ctx, u64 cookie);
struct ucma_context *ucma_group_get_context(struct ucma_file *file, u32 handle);
struct ucma_group *ucma_group_find(struct ucma_context *ctx, u32 handle);
void ucma_group_free(struct ucma_group *group);

/* read.c */
ssize_t ucma_read_events(struct file *filp, void __user *buf, size_t size, size_t count);

/* closer.c */
void ucma_close_later(struct ucma_context *ctx, const struct rdma_cm_id *cm_id);
int ucma_closer_init(void);
void ucma_closer_exit(void);

/* handler.c */
int ucma_handler(struct rdma_cm_id *cm_id, struct rdma_cm_event *event);

#endif /* _UCMA_H */
