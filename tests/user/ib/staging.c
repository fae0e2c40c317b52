// SPDX-License-Identifier: GPL-2.0
/* A port that no subnet manager has set up, a LID that has changed, and an adapter that fails. */
#include "subnet.h"

static struct end resolved_to_spare(void)
{
	return resolve(near_rc(), TCP_GID(NEAR_GID, 0), TCP_GID(SPARE_GID, PORT));
}

COMPARED(port_in_init_resolves_once_it_is_up)
{
	struct end client;

	fabric("plug 2");
	fabric("init 31");
	client = resolve(near_rc(), TCP_GID(SPARE_GID, 0), TCP_GID(FAR_GID, PORT));
	EXPECT_ERR(kcma_resolve_route(client.fd, client.id, RESOLVE_MS), EAGAIN);
	fabric("up 31");
	OK(kcma_resolve_route(client.fd, client.id, RESOLVE_MS));
	SAW(client, ROUTE_RESOLVED, 0);
	EXPECT_EQ(be16toh(path_of(&client).slid), SPARE_LID);
}

COMPARED(stale_lid_is_unreachable)
{
	struct end listener, stale, fresh;
	struct pair old;

	fabric("plug 2");
	listener = listen_on(near_rc(), TCP_GID(SPARE_GID, PORT));
	old = live_connection(listener, find_route(resolved_to_spare()));
	stale = find_route(resolved_to_spare());
	fabric("lid 31 99");
	EXPECT(!carries_messages(&old));
	send_request(&stale);
	SAW(stale, UNREACHABLE, -ETIMEDOUT);
	fresh = find_route(resolved_to_spare());
	EXPECT_EQ(be16toh(path_of(&fresh).dlid), 0x99);
	live_connection(listener, fresh);
}

COMPARED(connect_without_an_address_handle)
{
	struct end client = routed_to_far();
	struct ucma_abi_conn_param param = conn_param(&client);

	fabric("fail-ah all");
	EXPECT_ERR(kcma_connect(client.fd, client.id, &param, NULL), ENOMEM);
	fabric("fail-ah 0");
	EXPECT_EQ(sent("req"), 0);
}
