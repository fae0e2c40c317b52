// SPDX-License-Identifier: GPL-2.0
/* Ids of a container keep off the host's ports and devices. */
#include <fcntl.h>
#include <sched.h>
#include "weather.h"

/* Makes an id in a new network namespace, which lives as long as the id. */
static struct end in_container(enum rdma_port_space ps)
{
	int home = OK(SYS(open("/proc/self/ns/net", O_RDONLY)));
	struct end end;

	OK(SYS(unshare(CLONE_NEWNET)));
	link_set("lo", true);
	end = created(channel(), ps);
	OK(SYS(setns(home, CLONE_NEWNET)));
	return end;
}

static void listen_in_container(void)
{
	struct end wildcard = in_container(RDMA_PS_TCP);

	OK(kcma_bind(wildcard.fd, wildcard.id, ADDR("0.0.0.0", PORT)));
	OK(kcma_listen(wildcard.fd, wildcard.id, 0));
}

static bool tcp_port_is_free(void)
{
	int fd = OK(SYS(socket(AF_INET, SOCK_STREAM, 0)));
	bool unused = !bind(fd, ADDR("0.0.0.0", PORT), sizeof(struct sockaddr_in));

	close(fd);
	return unused;
}

TEST(a_containers_wildcard_leaves_a_new_siw_device_to_the_host, .only = OURS, .seconds = 9000)
{
	struct end listener, client, child;

	listen_in_container();
	SHELL("exec rdma link add spare type siw netdev spare");
	EXPECT(tcp_port_is_free());
	SHELL("exec rdma link delete spare");

	listener = listening(channel(), RDMA_PS_TCP, ADDR("0.0.0.0", PORT), 0);
	SHELL("exec rdma link add spare type siw netdev spare");
	setenv("DEVICE", "siw", 1);
	client = calling(channel(), SPARE, SPARE, PORT);
	child = requested(&listener, NULL);
	establish(&client, &child);
}

/* For these the suite has set `rdma system set netns exclusive`. */
TEST(exclusive_devices_get_no_listener_from_a_container, .only = OURS | BY_NAME, .seconds = 9000)
{
	listen_in_container();
	EXPECT_EQ(strlen(output_of("rdma resource show cm_id")), 0);
}

TEST(exclusive_devices_are_no_loopback_for_a_container, .only = BY_NAME)
{
	struct end end = in_container(RDMA_PS_IB);
	union address any = ib_address("::", RDMA_PS_IB, PORT);
	int err = kcma_resolve_addr(end.fd, end.id, NULL, &any.sa, RESOLVE_MS);

	EXPECT_ERR(err, OURS_OR_STOCK(ENODEV, 0));
}
