/* SPDX-License-Identifier: GPL-2.0 */
/* Hooks with which a test module makes vrnic act like some real adapter. Set them while it is idle. */
#ifndef VRNIC_QUIRKS_H
#define VRNIC_QUIRKS_H

#include <rdma/iw_cm.h>

struct vrnic_quirks {
	/* These two may sleep. An error fails the call. */
	int (*before_listen)(struct iw_cm_id *id);
	int (*before_connect)(struct iw_cm_id *id);
	void (*edit_event)(struct iw_cm_event *event);
};

extern struct vrnic_quirks vrnic_quirks;

#endif
