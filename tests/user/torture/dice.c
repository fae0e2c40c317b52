// SPDX-License-Identifier: GPL-2.0
/* Seeded random numbers: SplitMix64, with a stream per thread. */
#include "torture.h"

static __thread uint64_t state;

unsigned long setting(const char *name, unsigned long fallback)
{
	const char *text = getenv(name);
	unsigned long value;
	char *end;

	if (!text || !*text)
		return fallback;
	value = strtoul(text, &end, 0);
	if (*end)
		FAIL("%s must be a number, not '%s'", name, text);
	return value;
}

uint64_t roll(void)
{
	uint64_t z = state += 0x9e3779b97f4a7c15;

	z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
	z = (z ^ z >> 27) * 0x94d049bb133111eb;
	return z ^ z >> 31;
}

void seed_dice(uint64_t stream)
{
	state = setting("SEED", 1) << 32 ^ stream;
	state = roll();
}

uint32_t below(uint32_t limit)
{
	return roll() % limit;
}

bool chance(unsigned int percent)
{
	return below(100) < percent;
}

void scramble(void *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++)
		((uint8_t *)bytes)[i] = roll();
}

void mutate(void *bytes, size_t size)
{
	do {
		size_t width = ONE_OF(1, 1, 2, 4), at = below(size / width) * width;
		uint8_t *field = (uint8_t *)bytes + at;
		uint32_t value = 0;

		memcpy(&value, field, width);
		value = ONE_OF(value + 1, value - 1, value ^ 1u << below(8 * width), below(32),
			       roll(), 0, -1, 1u << (8 * width - 1),
			       ONE_OF(AF_INET, AF_INET6, AF_IB));
		memcpy(field, &value, width);
	} while (chance(40));
}
