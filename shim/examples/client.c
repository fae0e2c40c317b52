// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Sends a message to an example server and prints the answer. */
#include <ctype.h>
#include "example.h"

int main(int argc, char **argv)
{
	struct ucma_abi_conn_param param = { .retry_count = 7, .rnr_retry_count = 7 };
	struct sockaddr_storage server;
	struct connection c = {};
	struct ibv_pd *pd;
	size_t size;

	if (argc != 4 || strlen(argv[3]) > sizeof(c.buffers.out))
		errx(2, "usage: %s HOST PORT MESSAGE (up to 1024 bytes)", argv[0]);
	server = look_up(argv[1], argv[2]);
	open_id(&c, 0);

	check(&c, "resolve address",
	      kcma_resolve_addr(c.fd, c.id, NULL, (struct sockaddr *)&server, TIMEOUT_MS));
	next_event(&c);
	check(&c, "resolve route", kcma_resolve_route(c.fd, c.id, TIMEOUT_MS));
	next_event(&c);

	check(&c, "set time-out", set_timeout(&c));
	check(&c, "create QP", open_pd(&c, &pd) ?: create_qp(&c, pd, NULL));
	param.qp_num = c.qp->qp_num;
	check(&c, "connect", kcma_connect(c.fd, c.id, &param, NULL));
	/* iWARP reports ESTABLISHED at once. On InfiniBand and RoCE the last step is ours. */
	if (next_event(&c).event == RDMA_CM_EVENT_CONNECT_RESPONSE) {
		check(&c, "activate QP", kcma_activate_qp(c.fd, c.id, c.qp, NULL));
		check(&c, "establish", kcma_accept(c.fd, c.id, 0, NULL, NULL));
	}

	size = strlen(argv[3]);
	memcpy(c.buffers.out, argv[3], size);
	check(&c, "send", post_send(&c, size));
	size = await_completion(&c) + await_completion(&c);	/* the send and the answer */
	for (size_t i = 0; i < size; i++)
		printf(isprint((unsigned char)c.buffers.in[i]) ? "%c" : "\\%03o",
		       (unsigned char)c.buffers.in[i]);
	putchar('\n');

	check(&c, "disconnect", kcma_disconnect(c.fd, c.id));
	next_event(&c);
	return 0;
}
