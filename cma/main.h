/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _CMA_MAIN_H
#define _CMA_MAIN_H

int cma_hotplug_init(void);
void cma_hotplug_exit(void);
int cma_proc_init(void);
void cma_proc_exit(void);
int cma_configfs_init(void);
void cma_configfs_exit(void);

#endif /* _CMA_MAIN_H */
