/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _CMA_TRANSPORTS_H
#define _CMA_TRANSPORTS_H

#include "local/transport.h"

extern const struct cma_transport cma_ib_transport;
extern const struct cma_transport cma_roce_transport;
extern const struct cma_transport cma_iwarp_transport;

#endif /* _CMA_TRANSPORTS_H */
