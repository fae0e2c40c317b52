/* SPDX-License-Identifier: GPL-2.0 */
/* The steps of kcma check, which connect an address to itself. */
#ifndef KCMA_CHECK_H
#define KCMA_CHECK_H

#include "command.h"

/* Keeps the record of a step. */
typedef void (*step_reporter)(struct json_object *step, void *context);

/* Takes every step up to the first that fails, and gives the record of each to @report. */
bool check_address(const struct sockaddr *addr, unsigned int timeout_ms, step_reporter report,
		   void *context);

#endif
