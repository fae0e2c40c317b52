// SPDX-License-Identifier: GPL-2.0
/* The guest's network: soft-RoCE on a dummy netdev, which sends ARP that nothing answers. */
#include <fcntl.h>
#include <net/if_arp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "bench.h"

void file_write(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY);

	if (fd < 0 || write(fd, text, strlen(text)) < 0)
		err(1, "%s", path);
	close(fd);
}

/* An IPv4 address in the room that the device ABI gives it. */
struct sockaddr_in6 net_address(uint32_t addr, int port)
{
	union {
		struct sockaddr_in6 room;
		struct sockaddr_in in;
	} address = {};

	address.in.sin_family = AF_INET;
	address.in.sin_port = htons(port);
	address.in.sin_addr.s_addr = htonl(addr);
	return address.room;
}

/* GIDs and IPv6 autoconfiguration follow a change. Idle time costs the host nothing. */
static void let_settle(void)
{
	sleep(10);
}

static void run(const char *command)
{
	if (system(command))
		errx(1, "failed: %s", command);
}

static void add_address_and_device(void)
{
	run("ip address add 198.18.0.1/15 dev bench0");
	run("rdma link add rxe0 type rxe netdev bench0");
	let_settle();
}

void net_create(void)
{
	run("ip link add bench0 up arp on type dummy");
	add_address_and_device();
}

/* Takes the RDMA device, addresses and neighbours with it. */
void net_destroy(void)
{
	run("ip link delete bench0");
	if (!access("/sys/class/net/slave0", F_OK))
		run("ip link delete slave0 && ip link delete slave1");
	let_settle();
}

void net_add_aliases(int addresses)
{
	FILE *ip = popen("ip -batch -", "w");

	CHECK(ip);
	for (int i = 2; i <= addresses; i++)
		fprintf(ip, "address add 198.18.%d.%d/32 dev bench0\n", i / 256, i % 256);
	CHECK(!pclose(ip));
	let_settle();
}

void net_add_dead_range(void)
{
	run("ip route add 100.64.0.0/10 dev bench0");
	/* ARP's own retries would be charged only to runs that last over a second. */
	file_write("/proc/sys/net/ipv4/neigh/bench0/retrans_time_ms", "600000");
}

void net_move_to_bond(void)
{
	net_destroy();
	run("modprobe bonding max_bonds=0");
	run("ip link add bench0 up type bond mode active-backup fail_over_mac active");
	run("ip link add slave0 master bench0 type dummy");
	run("ip link add slave1 master bench0 type dummy");
	add_address_and_device();
}

/* The MAC is always the same, so flipping @permanent is a harmless update. */
void net_set_neighbour(uint32_t addr, bool permanent)
{
	struct sockaddr_in6 address = net_address(addr, 0);
	struct arpreq request = {
		.arp_ha = { ARPHRD_ETHER, { 2, 0, 0, 0, 0, 1 } },
		.arp_flags = ATF_COM | (permanent ? ATF_PERM : 0),
	};
	static int sock;

	if (!sock)
		sock = socket(AF_INET, SOCK_DGRAM, 0);
	memcpy(&request.arp_pa, &address, sizeof(request.arp_pa));
	CHECK(!ioctl(sock, SIOCSARP, &request));
}
