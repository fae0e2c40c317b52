// SPDX-License-Identifier: GPL-2.0
/* refuser ADDRESS PORT TEXT: rejects one request, with the text as private data. */
#include "harness.h"

int main(int argc, char **argv)
{
	struct end listener, request;

	EXPECT_EQ(argc, 4);
	listener = listening(channel(), RDMA_PS_TCP, ADDR(argv[1], atoi(argv[2])), 1);
	request = requested(&listener, NULL);
	OK(kcma_reject(request.fd, request.id, 0, argv[3], strlen(argv[3])));
	return 0;
}
