/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _CMA_PROC_H
#define _CMA_PROC_H

int cma_proc_init(void);
void cma_proc_exit(void);

#endif /* _CMA_PROC_H */
