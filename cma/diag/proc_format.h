/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _CMA_PROC_FORMAT_H
#define _CMA_PROC_FORMAT_H

#include <linux/seq_file.h>

#include "core/failure.h"

void cma_print_ps(struct seq_file *seq, u32 ps);
void cma_print_owner(struct seq_file *seq, const struct cma_summary *who, bool theirs);
void cma_print_ends(struct seq_file *seq, const struct cma_summary *who);

#endif /* _CMA_PROC_FORMAT_H */
