/* SPDX-License-Identifier: GPL-2.0 */
/* A real id that notes its events, and whose memory outlives its destruction. */
#ifndef _KUNIT_PROBE_H
#define _KUNIT_PROBE_H

#include "core/pending.h"
#include "fixture.h"

#define PROBE_PATIENCE (60 * HZ)

struct probe_sighting {
	enum rdma_cm_event_type event;
	int status;
	enum cma_state state;
	struct task_struct *task;
};

struct probe {
	struct kunit *test;
	struct cma_id *id;
	int verdict;			/* what the handler returns */
	bool stalls;			/* the handler waits for @go */
	struct completion go;
	struct completion called;
	unsigned int count;
	struct probe_sighting seen[8];
};

struct probe *probe_create(struct kunit *test, struct net *net);
struct probe *probe_create_resolved(struct kunit *test);
void probe_drive(struct probe *probe, const enum cma_input *inputs, size_t count);
void probe_tell(struct probe *probe, enum cma_input input, int status);
void probe_set_deadline(struct probe *probe, unsigned long timeout_ms);
void probe_await_call(struct probe *probe);
void probe_settle(struct probe *probe);

/* Moves the id through the table without telling its handler. */
#define DRIVE(probe, ...) ({					\
	const enum cma_input inputs[] = { __VA_ARGS__ };	\
								\
	probe_drive(probe, inputs, ARRAY_SIZE(inputs));		\
})

#define TO_REQUEST_SENT \
	CMA_IN_BIND, CMA_IN_RESOLVE_ADDR, CMA_IN_ADDR_RESOLVED, CMA_IN_SET_PATH, CMA_IN_CONNECT

#endif /* _KUNIT_PROBE_H */
