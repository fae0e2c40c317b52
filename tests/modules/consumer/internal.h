/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CMTEST_INTERNAL_H
#define CMTEST_INTERNAL_H

#include "cmtest.h"

bool is_case_thread(void);
void endpoints_destroy(void);
void endpoints_free(void);
void jobs_join(void);

#endif
