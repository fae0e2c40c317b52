// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Accepts one connection and answers its message in capitals. */
#include "example.h"

int main(int argc, char **argv)
{
	struct connection listener = {}, c = {};
	struct sockaddr_storage addr;
	struct ibv_pd *pd;

	if (argc != 3)
		errx(2, "usage: %s HOST PORT", argv[0]);
	addr = look_up(argv[1], argv[2]);
	open_id(&listener, 0);
	listen_on(&listener, &addr);

	/* The request brings a new id on the listener's channel, and outlives the listener. */
	c.fd = listener.fd;
	c.id = next_event(&listener).id;
	check(&listener, "destroy", kcma_destroy_id(listener.fd, listener.id, NULL));
	check(&c, "create QP", open_pd(&c, &pd) ?: create_qp(&c, pd, NULL));
	check(&c, "accept", accept_request(&c));
	next_event(&c);		/* ESTABLISHED */

	check(&c, "answer", post_answer(&c, await_completion(&c)));

	next_event(&c);		/* DISCONNECTED: the client has its answer */
	check(&c, "disconnect", kcma_disconnect(c.fd, c.id));
	return 0;
}
