/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _CMA_HOTPLUG_H
#define _CMA_HOTPLUG_H

int cma_hotplug_init(void);
void cma_hotplug_exit(void);

#endif /* _CMA_HOTPLUG_H */
