// SPDX-License-Identifier: GPL-2.0
/*
 * One case for each member of enum kcma_reason: provoke it, then find it in the counters, the
 * ring, the id, "kcma why" and the manual. The provokers are in provoke_*.c.
 */
#include "explain.h"

static char *last_in_ring(const char *reason)
{
	return line_with(read_file(PROC "failures"), format(" reason=%s ", reason));
}

static void check_reason(enum kcma_reason reason, struct failure (*provoke)(void))
{
	const char *name = kcma_reason_name(reason), *count = format("reason.%s", name);
	long long before = counter(count);
	char *manual = format("%s/Documentation/reasons.md", getenv("TREE")), *text;
	char *earlier = last_in_ring(name);
	struct failure want;

	EXPECT_IN(read_file(manual), format("\n| `%s` |", name));
	EXPECT(kcma_reason_text(reason) && kcma_reason_advice(reason));
	if (!provoke)
		FAIL("nothing provokes %s", name);
	want = provoke();

	context("the ring ends '%s'", line_with(read_file(PROC "failures"), " seq="));
	AWAIT(strcmp(last_in_ring(name), earlier));
	EXPECT_EQ(counter(count), before + 1);
	text = last_in_ring(name);
	EXPECT_IN(text, format(" step=%s ", kcma_step_name(want.step)));
	if (want.error)
		EXPECT_IN(text, format(" error=%d ", want.error));
	if (want.end.fd) {
		struct kcma_why why = why_of(&want.end);

		EXPECT_EQ(why.reason, reason);
		EXPECT_EQ(why.step, want.step);
		EXPECT_EQ(why.error, want.error);
		EXPECT_IN(line_of(&want.end), format(" reason=%s ", name));
	}
	expect_why(name, want.says);
}

/* The reference is weak, so that a new reason builds and then fails its case. */
#define CASE(upper, lower)								\
	TEST(reason_##lower, .only = WHEN(KCMA_REASON_##upper))				\
	{										\
		PROVOKER(lower) __attribute__((weak));					\
											\
		check_reason(KCMA_REASON_##upper, provoke_##lower);			\
	}
/* "none" is not a failure, and the suite hides a device before it makes a namespace. */
#define WHEN(reason) ((reason) == KCMA_REASON_DEVICE_HIDDEN ? BY_NAME : (reason) ? 0 : ROCE | IWARP)
KCMA_REASONS(CASE)
