/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Cases that need the real subnet manager: see tests/vhca/opensm.sh. Each finds one opensm running
 * on the first port of vhca3, with the usual LIDs, whatever the last case did to it.
 */
#ifndef OPENSM_H
#define OPENSM_H

#include <signal.h>
#include "subnet.h"

#define OPENSM_COMPARED(title)	SUBNET_CASE(title, BY_NAME, true)
/* For outcomes that are asserted, amid MADs whose number depends on timing. */
#define OPENSM_CASE(title)	SUBNET_CASE(title, BY_NAME, false)

enum manager { FIRST_SM = 0x41, SECOND_SM = 0x42 };

/* @lids is NULL, or LIDS for tests/vhca/start-opensm. */
void start_opensm(enum manager manager, const char *lids, const char *options);
void signal_opensm(enum manager manager, int signal);
void kill_opensm(enum manager manager);
void await_in_log(enum manager manager, const char *text);
/* Waits until @manager has brought the subnet up, and IPoIB has found its groups again. */
void await_subnet(enum manager manager);
void restart_opensm(const char *lids, const char *options);
/* Undoes all of the above, if any of it has happened. */
void restore_opensm(void);
const char *opensm_memberships(void);
/* A number from the near host's /sys/class/infiniband/vhca0/ports/1. */
int near_port(const char *attribute);

#endif
