// SPDX-License-Identifier: GPL-2.0
/*
 * Preloaded into both ends on siw, if the server sends first, as those of ucmatose and rsockets do.
 * siw fails a connect if data arrives with the reply, and misses data that arrives just after it,
 * whichever CM is loaded. So an accept returns only when its client has seen ESTABLISHED.
 *
 * The client says so with a file in its log directory, which a second guest can see too.
 */
#include <arpa/inet.h>
#include <dlfcn.h>
#include <err.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <rdma/rdma_cma.h>

static void name_mark(char path[PATH_MAX], const char *directory, __be16 own, __be16 other)
{
	snprintf(path, PATH_MAX, "%s/established.%u.%u", directory, ntohs(own), ntohs(other));
}

int rdma_get_cm_event(struct rdma_event_channel *channel, struct rdma_cm_event **event)
{
	typeof(rdma_get_cm_event) *real = dlsym(RTLD_NEXT, "rdma_get_cm_event");
	int result = real(channel, event);
	char mark[PATH_MAX];

	if (result || (*event)->event != RDMA_CM_EVENT_ESTABLISHED)
		return result;
	name_mark(mark, getenv("OUT"), rdma_get_src_port((*event)->id),
		  rdma_get_dst_port((*event)->id));
	if (close(creat(mark, 0644)))
		err(1, "%s", mark);
	return 0;
}

int rdma_accept(struct rdma_cm_id *id, struct rdma_conn_param *param)
{
	typeof(rdma_accept) *real = dlsym(RTLD_NEXT, "rdma_accept");
	const char *clients_out = getenv(*getenv("PEER_OUT") ? "PEER_OUT" : "OUT");
	char mark[PATH_MAX];
	int result;

	name_mark(mark, clients_out, rdma_get_dst_port(id), rdma_get_src_port(id));
	result = real(id, param);
	while (!result && access(mark, F_OK))
		usleep(10000);
	return result;
}
