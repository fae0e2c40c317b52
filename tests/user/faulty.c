// SPDX-License-Identifier: GPL-2.0
/* Goes wrong in the ways that the rig must notice. See tests/suites/rig-faults.sh. */
#include <signal.h>
#include "harness.h"

TEST(passes)
{
}

TEST(crashes, .only = BY_NAME)
{
	raise(SIGKILL);
}

TEST(kills_its_runner, .only = BY_NAME)
{
	kill(getppid(), SIGKILL);
}

TEST(needs_infiniband, .only = INFINIBAND)
{
}

/* An id without a device, which `rdma resource` does not list, outlives the case. */
TEST(leaves_an_id, .only = BY_NAME)
{
	pid_t holder;

	created(channel(), RDMA_PS_TCP);
	holder = OK(SYS(fork()));
	if (!holder)
		pause();
	OK(SYS(setpgid(holder, holder)));
}
