/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _CMA_PROC_FORMAT_H
#define _CMA_PROC_FORMAT_H

#include <linux/seq_file.h>

#include "diag/emit.h"

void cma_print_record(struct seq_file *seq, const struct cma_record *record,
		      const struct cma_viewer *viewer);

#endif /* _CMA_PROC_FORMAT_H */
