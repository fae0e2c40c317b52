// SPDX-License-Identifier: GPL-2.0
/* Routes from the real ibacm, which ib_sa asks before the SA. */
#include "opensm.h"

/* It ends with the case. It serves a port once it has joined its group there. */
static pid_t start_ibacm(void)
{
	pid_t pid = OK(SYS(fork()));

	if (!pid) {
		execl("/run/daemons/ibacm", "ibacm", "-P", NULL);
		FAIL("ibacm: %m");
	}
	AWAIT(sent("join"));
	sleep(5);
	return pid;
}

OPENSM_CASE(ibacm_answers_paths)
{
	struct end listener = listen_on(far_rc(), ADDR(FAR4, PORT + 1)), client;
	pid_t ibacm = start_ibacm();
	long long start;
	int queries;

	context("from its cache, without the SA, and for another service");
	routed_to_far();
	queries = sent("path");
	signal_opensm(FIRST_SM, SIGSTOP);
	client = route(near_rc(), NULL, ADDR(FAR4, PORT + 1));
	signal_opensm(FIRST_SM, SIGCONT);
	EXPECT_EQ(sent("path"), queries);
	EXPECT_EQ(be16toh(path_of(&client).dlid), FAR_LID);
	live_connection(listener, client);

	context("a GID that nobody has");
	client = resolve(near_rc(), TCP_GID(NEAR_GID, 0), TCP_GID("fe80::200:0:0:99", PORT));
	OK(kcma_resolve_route(client.fd, client.id, RESOLVE_MS));
	EXPECT_EVENT(client.fd, ROUTE_ERROR, -EINVAL);

	context("ib_sa gives a hung ibacm two seconds, and then asks the SA");
	queries = sent("path");
	OK(SYS(kill(ibacm, SIGSTOP)));
	start = now_ms();
	routed_to_far();
	EXPECT(now_ms() - start >= 2000);
	EXPECT(sent("path") > queries);
}
