/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _CMA_TIMING_H
#define _CMA_TIMING_H

#include <linux/types.h>

/* Times on the wire are exponents: 4.096 us << 20 is about 4 s. */
#define CMA_STOCK_RESPONSE_TIMEOUT	20
#define CMA_MIN_RESPONSE_TIMEOUT	14

u64 cma_timing_interval_ms(u8 response_timeout, u8 packet_lifetime);
u8 cma_timing_request(u32 deadline_ms, u8 retries, u8 packet_lifetime);
u8 cma_timing_reply(u32 deadline_ms, u8 retries);
u32 cma_timing_sidr_ms(u32 deadline_ms, u8 retries);

#endif /* _CMA_TIMING_H */
