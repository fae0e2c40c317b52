// SPDX-License-Identifier: GPL-2.0
/* Accepts one connection and answers its message in capitals. */
#include <ctype.h>
#include "example.h"

int main(int argc, char **argv)
{
	struct ucma_abi_conn_param param = { .rnr_retry_count = 7 };
	struct connection listener = {}, c = {};
	struct sockaddr_storage addr;
	size_t size;

	if (argc != 3)
		errx(2, "usage: %s HOST PORT", argv[0]);
	addr = look_up(argv[1], argv[2]);
	open_id(&listener);
	check(&listener, "bind", kcma_bind(listener.fd, listener.id, (struct sockaddr *)&addr));
	check(&listener, "listen", kcma_listen(listener.fd, listener.id, 1));

	/* The request brings a new id on the listener's channel, and outlives the listener. */
	c.fd = listener.fd;
	c.id = next_event(&listener).id;
	check(&listener, "destroy", kcma_destroy_id(listener.fd, listener.id, NULL));
	create_qp(&c);
	activate_qp(&c);
	param.qp_num = c.qp->qp_num;
	check(&c, "accept", kcma_accept(c.fd, c.id, (uintptr_t)&c, &param, NULL));
	next_event(&c);		/* ESTABLISHED */

	size = await_completion(&c);
	for (size_t i = 0; i < size; i++)
		c.buffers.out[i] = toupper((unsigned char)c.buffers.in[i]);
	post_send(&c, size);

	next_event(&c);		/* DISCONNECTED: the client has its answer */
	check(&c, "disconnect", kcma_disconnect(c.fd, c.id));
	return 0;
}
