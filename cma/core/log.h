/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _CMA_LOG_H
#define _CMA_LOG_H

#include <linux/hashtable.h>
#include <linux/rbtree.h>

#include "core/record.h"

#define CMA_LOG_DEFAULT_SIZE	512
#define CMA_LOG_MAX_SIZE	65536

/* A namespace's failures and ends. */
struct cma_log {
	const struct user_namespace *user_ns;	/* that owns the namespace */

	spinlock_t lock;		/* the rest, with its rings and entries */
	struct rb_root entries;		/* by position */
	struct rb_node *newest;		/* the last of those */
	struct rb_root rings;
	DECLARE_HASHTABLE(failures, 6);	/* to find the one that a failure repeats */
	u64 position;			/* of the newest entry */
	u64 entry_count;
	u64 seq[CMA_KEPT_KINDS];
	u64 lost[CMA_KEPT_KINDS];

	/* What followers have been told, and what was lost before they could be. */
	u64 announced;
	u64 unannounced[CMA_KEPT_KINDS];
};

void cma_log_setup(struct cma_log *log, const struct user_namespace *user_ns);
void cma_log_add(struct cma_log *log, struct cma_record *record, unsigned int size, bool followed);
void cma_log_mark_timeout(struct cma_log *log, const struct cma_summary *who);
void cma_log_bequeath(struct cma_log *log, struct cma_log *heir, unsigned int size);
void cma_log_clear(struct cma_log *log);

u64 cma_log_count(struct cma_log *log);
bool cma_log_read(struct cma_log *log, u64 *position, struct cma_record *record);
bool cma_log_read_lost(struct cma_log *log, const kuid_t *uid, struct cma_record *record);
bool cma_log_read_news(struct cma_log *log, struct cma_record *record);

int cma_log_init(void);
void cma_log_exit(void);

#endif /* _CMA_LOG_H */
