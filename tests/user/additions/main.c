// SPDX-License-Identifier: GPL-2.0
#include <sys/mman.h>
#include "additions.h"

int main(int argc, char **argv)
{
	/* A wait for the host's files would add to the times that the cases measure. */
	OK(SYS(mlockall(MCL_CURRENT)));
	return run_cases(argc, argv);
}
