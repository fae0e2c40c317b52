// SPDX-License-Identifier: GPL-2.0
/*
 * Walks through the ABI and writes a transcript, which the rig compares with stock's.
 *
 * The guest's clock counts instructions and skips idle time, so a wait costs little. Protocol
 * timers must fire between the same two steps on both modules: a stretch of steps is shorter than
 * any of them, and each wait ends well clear of all.
 */
#include "torture.h"

#define STEPS_PER_STRETCH 70
/* After time-wait and resolution have run out, and before the first retransmission. */
#define SHORT_WAIT_S 3
/* After the last retry of a message that gets no answer. */
#define LONG_WAIT_S (on_iwarp() ? 15 : 130)
#define STALL_MS 1000

static void wait_for(unsigned int seconds)
{
	note("\nwait %u", seconds);
	sleep(seconds);
}

static void stretch(void)
{
	for (int i = 0; i < STEPS_PER_STRETCH; i++) {
		long long start = now_ms();

		walk_step();
		/* iw_cm holds up a destroy until the connect times out, and others do meanwhile. */
		if (now_ms() - start > STALL_MS)
			wait_for(LONG_WAIT_S);
		settle();
	}
}

static void episode(unsigned int number)
{
	bool unplugged = false;

	seed_dice(number);
	walk_restart(number);
	release_qps();
	sleep(SHORT_WAIT_S);
	note("\n\nepisode %u", number);

	stretch();
	stretch();
	wait_for(SHORT_WAIT_S);
	stretch();
	if (number % 8 == 3) {
		wait_for(LONG_WAIT_S);
		unplugged = unplugs_in(number);
		if (unplugged) {
			note("\nunplug");
			unplug();
			wait_for(LONG_WAIT_S);
		}
		stretch();
	}
	walk_read_all();
	if (unplugged)
		plug();
}

TEST(differential, .only = BY_NAME, .seconds = 1000000)
{
	unsigned int first = setting("FIRST", 0), count = setting("EPISODES", 80);

	walk_open(false);
	transcript_open();
	damage = CLUMSY;
	for (unsigned int i = first; i < first + count; i++) {
		context("episode %u", i);
		episode(i);
	}
	transcript_close();
	walk_expect_depth();
}
