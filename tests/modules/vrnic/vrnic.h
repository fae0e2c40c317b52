/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A virtual iWARP adapter that makes connections to itself and carries no data. It lets iw_cm and
 * the modules above it run under the sanitizers, which siw's own endpoints do not survive.
 */
#ifndef VRNIC_H
#define VRNIC_H

#include <rdma/ib_verbs.h>

extern const struct ib_device_ops vrnic_cm_ops;

void vrnic_cm_init(void);
void vrnic_cm_exit(void);

#endif
