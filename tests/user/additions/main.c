// SPDX-License-Identifier: GPL-2.0
#include <sys/mman.h>
#include "additions.h"

int main(int argc, char **argv)
{
	/* The clock races ahead while the guest waits for the host's files. */
	OK(SYS(mlockall(MCL_CURRENT)));
	return run_cases(argc, argv);
}
