// SPDX-License-Identifier: GPL-2.0
/*
 * Walks through the ABI with a third of the commands damaged. The intact ones keep taking ids to
 * deep states, which is where the damaged ones then land.
 */
#include "torture.h"

#define STEPS_PER_EPISODE 400

TEST(fuzz_commands, .only = BY_NAME | OURS, .seconds = 1000000)
{
	unsigned int first = setting("FIRST", 0), count = setting("EPISODES", 10);

	walk_open(false);
	damage = MUTATED;
	for (unsigned int i = first; i < first + count || (!walk_is_deep() && i < first + 20); i++) {
		context("episode %u", i);
		seed_dice(i);
		walk_restart(i);
		for (int step = 0; step < STEPS_PER_EPISODE; step++) {
			walk_step();
			settle();
		}
	}
	walk_restart(0);
	enter(fixed_home());
	expect_no_ids();
	walk_expect_depth();
}
