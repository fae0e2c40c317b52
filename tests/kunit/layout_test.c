// SPDX-License-Identifier: GPL-2.0
/* The probe that keeps the module off a kernel whose ib_core has another layout. */
#include <kunit/test.h>

#include "layout_probe.h"

static void layout_of_this_kernel_is_accepted(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, cma_check_layout(CMA_DEVICE_DISTANCE), 0);
}

static void layout_that_is_off_is_refused_without_harm(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, cma_check_layout(CMA_DEVICE_DISTANCE + sizeof(void *)), -ENOEXEC);
	KUNIT_EXPECT_EQ(test, cma_check_layout(CMA_DEVICE_DISTANCE - 256), -ENOEXEC);
}

static struct kunit_case layout_cases[] = {
	KUNIT_CASE(layout_of_this_kernel_is_accepted),
	KUNIT_CASE(layout_that_is_off_is_refused_without_harm),
	{}
};

static struct kunit_suite layout_suite = {
	.name		= "kcma_layout",
	.test_cases	= layout_cases,
};

kunit_test_suite(layout_suite);
