// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Names for the numbers that the kernel reports. */
#include "libkcma.h"

#define ARRAY_SIZE(a) (sizeof(a) / sizeof(*(a)))

const char *kcma_event_name(uint32_t event)
{
	static const char *const names[] = {
		"ADDR_RESOLVED", "ADDR_ERROR", "ROUTE_RESOLVED", "ROUTE_ERROR", "CONNECT_REQUEST",
		"CONNECT_RESPONSE", "CONNECT_ERROR", "UNREACHABLE", "REJECTED", "ESTABLISHED",
		"DISCONNECTED", "DEVICE_REMOVAL", "MULTICAST_JOIN", "MULTICAST_ERROR",
		"ADDR_CHANGE", "TIMEWAIT_EXIT", "ADDRINFO_RESOLVED", "ADDRINFO_ERROR", "USER",
		"INTERNAL",
	};

	return event < ARRAY_SIZE(names) ? names[event] : "UNKNOWN";
}

#define NAME(upper, lower) #lower,

const char *kcma_reason_name(uint32_t reason)
{
	static const char *const names[] = { KCMA_REASONS(NAME) };

	return reason < ARRAY_SIZE(names) ? names[reason] : "unknown";
}

const char *kcma_step_name(uint32_t step)
{
	static const char *const names[] = { KCMA_STEPS(NAME) };

	return step < ARRAY_SIZE(names) ? names[step] : "unknown";
}
