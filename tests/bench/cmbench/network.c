// SPDX-License-Identifier: GPL-2.0
/* The guest's network: soft-RoCE on a dummy netdev, which sends ARP that nothing answers. */
#include <fcntl.h>
#include <net/if_arp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <linux/netlink.h>
#include <rdma/rdma_netlink.h>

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

void net_run(const char *command)
{
	if (system(command))
		errx(1, "failed: %s", command);
}

static void add_address_and_device(void)
{
	net_run("ip address add 198.18.0.1/15 dev bench0");
	net_run("rdma link add rxe0 type rxe netdev bench0");
	let_settle();
}

void net_create(void)
{
	net_run("ip link add bench0 up arp on type dummy");
	add_address_and_device();
}

/* Takes the RDMA device, addresses and neighbours with it. */
void net_destroy(void)
{
	net_run("ip link delete bench0");
	if (!access("/sys/class/net/slave0", F_OK))
		net_run("ip link delete slave0 && ip link delete slave1");
	if (!access("/sys/class/net/near", F_OK))
		net_run("ip link delete near");
	let_settle();
}

/* From a source bound to one end, the other is routed over the cable. */
void net_lay_cable(void)
{
	net_run("ip -batch - <<EOF\n"
		"link add near up address 02:00:00:00:01:01 type veth peer far\n"
		"link set far address 02:00:00:00:01:02 up\n"
		"address add 172.16.0.1/16 dev near\n"
		"address add 172.16.0.2/16 dev far\n"
		"neighbour add 172.16.0.2 dev near lladdr 02:00:00:00:01:02\n"
		"neighbour add 172.16.0.1 dev far lladdr 02:00:00:00:01:01\n"
		"EOF\n"
		"for end in near far; do rdma link add $end type rxe netdev $end; done");
	file_write("/proc/sys/net/ipv4/conf/near/accept_local", "1");
	file_write("/proc/sys/net/ipv4/conf/far/accept_local", "1");
	source_addr = NEAR_ADDR;
	let_settle();
}

void net_shape_cable(const char *netem)
{
	CHECK(!setenv("NETEM", netem, 1));
	net_run("for end in near far; do tc qdisc add dev $end root netem limit 100000 $NETEM; done");
}

/* Not at random, so that every sample loses as many. */
void net_drop_every(int nth)
{
	char command[256];

	snprintf(command, sizeof(command),
		 "for end in near far; do tc qdisc add dev $end ingress &&\n"
		 "tc filter add dev $end ingress matchall action pass random determ drop %d; done",
		 nth);
	net_run(command);
}

/* Without starting a program, which would be measured. */
void net_delete_device(uint32_t index)
{
	struct {
		struct nlmsghdr header;
		struct nlattr attribute;
		uint32_t device;
	} request = {
		.header.nlmsg_len = sizeof(request),
		.header.nlmsg_type = RDMA_NL_GET_TYPE(RDMA_NL_NLDEV, RDMA_NLDEV_CMD_DELLINK),
		.header.nlmsg_flags = NLM_F_REQUEST,
		.attribute.nla_len = sizeof(request.attribute) + sizeof(request.device),
		.attribute.nla_type = RDMA_NLDEV_ATTR_DEV_INDEX,
		.device = index,
	};
	int sock = socket(AF_NETLINK, SOCK_RAW, NETLINK_RDMA);

	CHECK(send(sock, &request, sizeof(request), 0) > 0);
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
	net_run("ip route add 100.64.0.0/10 dev bench0");
	/* ARP's own retries would be charged only to runs that last over a second. */
	file_write("/proc/sys/net/ipv4/neigh/bench0/retrans_time_ms", "600000");
}

void net_move_to_bond(void)
{
	net_destroy();
	net_run("modprobe bonding max_bonds=0");
	net_run("ip link add bench0 up type bond mode active-backup fail_over_mac active");
	net_run("ip link add slave0 master bench0 type dummy");
	net_run("ip link add slave1 master bench0 type dummy");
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
