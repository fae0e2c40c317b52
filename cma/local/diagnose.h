/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _CMA_DIAGNOSE_H
#define _CMA_DIAGNOSE_H

#include "core/failure.h"
#include "local/device.h"

enum kcma_reason cma_diagnose_port(struct cma_dev_port *port, u16 pkey, struct cma_facts *facts);
enum kcma_reason cma_diagnose_netdev(struct net *net, int ifindex, struct cma_facts *facts);
enum kcma_reason cma_diagnose_subnet(struct cma_id *id, struct cma_facts *facts);
bool cma_netdev_is_enslaved(struct net *net, int ifindex);
enum kcma_reason cma_diagnose_not_local(struct net *net, const union cma_addr *addr);
enum kcma_reason cma_diagnose_no_gid(struct cma_id *id, struct cma_facts *facts);
enum kcma_reason cma_diagnose_no_broadcast(struct cma_id *id);
bool cma_source_is_gone(struct cma_id *id);
enum kcma_reason cma_diagnose_own_end(struct cma_id *id, enum kcma_reason otherwise);

#endif /* _CMA_DIAGNOSE_H */
