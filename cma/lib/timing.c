// SPDX-License-Identifier: GPL-2.0
/*
 * How often a message is repeated within a deadline. No interval is ever longer
 * than stock's, and without a deadline each is stock's.
 */
#include <kcma/compat.h>
#include <linux/export.h>
#include <linux/math.h>
#include <linux/minmax.h>

#include "lib/timing.h"

#define CMA_REPLY_TRIES 4U

/* ib_cm's approximation of 4.096 us << @exponent. */
static u64 cma_timing_ms(u8 exponent)
{
	return 1ULL << clamp(exponent - 8, 0, 31);
}

/* Between one REQ and the next. */
u64 cma_timing_interval_ms(u8 response_timeout, u8 packet_lifetime)
{
	return 2 * cma_timing_ms(packet_lifetime) + cma_timing_ms(response_timeout);
}

/* The shortest interval with which a REQ's retries last until the deadline. */
u8 cma_timing_request(u32 deadline_ms, u8 retries, u8 packet_lifetime)
{
	u8 timeout = deadline_ms ? CMA_MIN_RESPONSE_TIMEOUT : CMA_STOCK_RESPONSE_TIMEOUT;

	while (timeout < CMA_STOCK_RESPONSE_TIMEOUT &&
	       (retries + 1) * cma_timing_interval_ms(timeout, packet_lifetime) < deadline_ms)
		timeout++;
	return timeout;
}
EXPORT_SYMBOL_IF_KUNIT(cma_timing_request);

/*
 * The longest interval with which the server repeats a lost REP a few times within
 * our deadline. It is also how long the server waits for our RTU and DREP.
 */
u8 cma_timing_reply(u32 deadline_ms, u8 retries)
{
	u32 most_ms = deadline_ms / min(CMA_REPLY_TRIES, retries + 1U);
	u8 timeout = CMA_STOCK_RESPONSE_TIMEOUT;

	while (deadline_ms && timeout > CMA_MIN_RESPONSE_TIMEOUT &&
	       cma_timing_ms(timeout) > most_ms)
		timeout--;
	return timeout;
}
EXPORT_SYMBOL_IF_KUNIT(cma_timing_reply);

u32 cma_timing_sidr_ms(u32 deadline_ms, u8 retries)
{
	u32 stock_ms = cma_timing_ms(CMA_STOCK_RESPONSE_TIMEOUT);

	return min_not_zero(DIV_ROUND_UP(deadline_ms, retries + 1U), stock_ms);
}
EXPORT_SYMBOL_IF_KUNIT(cma_timing_sidr_ms);
