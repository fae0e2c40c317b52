/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _CMA_READER_H
#define _CMA_READER_H

#include "diag/emit.h"

/* Somebody's walk through the ids or the log, of one namespace or of all. */
struct cma_reader {
	struct cma_viewer viewer;
	unsigned long kinds;		/* a BIT() for each enum cma_kind wanted */
	u64 only_id;			/* of the log's records, unless 0 */

	/* The namespaces to read, as indexes of cma_nets. */
	unsigned long first, last, index;
	bool entered;			/* the one at @index */
	u64 remaining;			/* rows of it, so that the walk ends however busy it is */
	u64 position;			/* in its log */
	struct net *net;		/* a reference, while @cursor is in its roster */
	struct cma_roster_entry cursor;

	bool has_row;
	struct cma_record row;
};

void cma_reader_setup(struct cma_reader *reader, const struct net *net);
void cma_reader_rewind(struct cma_reader *reader);
bool cma_reader_next(struct cma_reader *reader);

#endif /* _CMA_READER_H */
