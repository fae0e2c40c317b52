/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _CMA_WATCH_H
#define _CMA_WATCH_H

#include "core/id.h"

int cma_watch_netdev(struct cma_id *id);
int cma_watch_next_hop(struct cma_id *id, const struct neighbour *neigh);
bool cma_watch_lacks_neighbour(struct cma_id *id);
int cma_watch_peer(struct cma_id *id);
void cma_unwatch_next_hop(struct cma_id *id);
void cma_unwatch(struct cma_watcher *watcher);

int cma_watch_init(void);
void cma_watch_exit(void);

#endif /* _CMA_WATCH_H */
