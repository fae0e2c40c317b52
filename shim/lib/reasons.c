// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Each reason in plain words. The command words them for the record in hand. */
#include "libkcma.h"

#define REASON(name, text, advice) \
	[KCMA_REASON_##name] = { text, advice },

static const struct {
	const char *text, *advice;
} reasons[KCMA_REASON_COUNT] = {
#include "wording.h"
};

const char *kcma_reason_text(uint32_t reason)
{
	return reason < KCMA_REASON_COUNT ? reasons[reason].text :
	       "The kernel gave a reason that is newer than this library.";
}

const char *kcma_reason_advice(uint32_t reason)
{
	return reason < KCMA_REASON_COUNT ? reasons[reason].advice :
	       "Install the libkcma that came with the modules.";
}
