/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _CMA_EMIT_H
#define _CMA_EMIT_H

#include "core/record.h"

/* Who is reading, and so what may be shown, in which numbers. */
struct cma_viewer {
	kuid_t uid;
	bool admin;			/* of the record's network namespace */
	struct user_namespace *user_ns;
	struct pid_namespace *pid_ns;	/* NULL for a multicast group, which has many */
};

/* Where a record's fields go. Flags and times are numbers. */
struct cma_sink {
	void (*number)(struct cma_sink *sink, enum kcma_field field, s64 number);
	void (*string)(struct cma_sink *sink, enum kcma_field field, const char *string);
	void (*addr)(struct cma_sink *sink, enum kcma_field field, const union cma_addr *addr);
	void (*gid)(struct cma_sink *sink, enum kcma_field field, const union ib_gid *gid);
};

extern const u8 cma_field_types[KCMA_FIELD_COUNT];	/* enum kcma_field_type */
extern const char *const cma_reason_names[];
extern const char *const cma_ender_names[];

static inline bool cma_viewer_owns(const struct cma_viewer *viewer, kuid_t uid)
{
	return viewer->admin || uid_eq(viewer->uid, uid);
}

void cma_record_emit(const struct cma_record *record, const struct cma_viewer *viewer,
		     struct cma_sink *sink);

#endif /* _CMA_EMIT_H */
