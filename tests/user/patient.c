// SPDX-License-Identifier: GPL-2.0
/*
 * Preloaded into perftest's client. Its server listens anew for the second connection, and
 * nothing tells the client when. So each connect waits until its port has a listener.
 */
#include <arpa/inet.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <rdma/rdma_cma.h>

int rdma_connect(struct rdma_cm_id *id, struct rdma_conn_param *param)
{
	typeof(rdma_connect) *real = dlsym(RTLD_NEXT, "rdma_connect");
	char listens[80];

	snprintf(listens, sizeof(listens), "rdma resource show cm_id | grep -q 'LISTEN.*:%u '",
		 ntohs(rdma_get_dst_port(id)));
	unsetenv("LD_PRELOAD");
	while (system(listens))
		usleep(10000);
	return real(id, param);
}
