/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _CMA_CONFIGFS_H
#define _CMA_CONFIGFS_H

int cma_configfs_init(void);
void cma_configfs_exit(void);

#endif /* _CMA_CONFIGFS_H */
