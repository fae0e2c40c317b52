// SPDX-License-Identifier: GPL-2.0
/* The kernel's NFS server, stopped at the worst moment. */
#include "weather.h"

#define NFS_PORT 20049

/* A server without threads stays for as long as we like where a restart passes through. */
TEST(nfsd_leaves_no_client_waiting_when_it_stops, .only = BY_NAME, .seconds = 9000)
{
	struct end client;

	write_file("/proc/fs/nfsd/portlist", "rdma 20049\n");
	client = connecting(channel(), RDMA_PS_TCP, ADDR(local4(), NFS_PORT));
	EXPECT(!event_within(client.fd, 2 * RETRY_MS));
	write_file("/proc/fs/nfsd/threads", "0\n");
	EXPECT(event_within(client.fd, 10000));
	EXPECT_EVENT(client.fd, REJECTED, REJ_CONSUMER);
}
