// SPDX-License-Identifier: GPL-2.0
/* Connections between chosen addresses, and changes to the network under them. */
#include <net/if.h>
#include <net/if_arp.h>
#include <netinet/ether.h>
#include <sys/ioctl.h>
#include "network.h"

struct end routed_from(int fd, const char *src, const char *dst, uint16_t port)
{
	struct end end = created(fd, RDMA_PS_TCP);

	OK(kcma_resolve_addr(fd, end.id, src ? ADDR(src, 0) : NULL, ADDR(dst, port), RESOLVE_MS));
	EXPECT_EVENT(fd, ADDR_RESOLVED, 0);
	OK(kcma_resolve_route(fd, end.id, RESOLVE_MS));
	EXPECT_EVENT(fd, ROUTE_RESOLVED, 0);
	return end;
}

struct end calling(int fd, const char *src, const char *dst, uint16_t port)
{
	struct end end = routed_from(fd, src, dst, port);
	struct ucma_abi_conn_param param = conn_param(&end);

	OK(kcma_connect(fd, end.id, &param, NULL));
	return end;
}

struct pair pending_between(const char *src, const char *dst)
{
	struct pair pair;

	pair.listener = listening(channel(), RDMA_PS_TCP, ADDR(dst, 0), 0);
	pair.client = calling(channel(), src, dst, local_port(&pair.listener));
	pair.server = requested(&pair.listener, NULL);
	return pair;
}

struct pair connected_between(const char *src, const char *dst)
{
	struct pair pair = pending_between(src, dst);

	establish(&pair.client, &pair.server);
	return pair;
}

struct end served(const struct end *listener, const char *src, const char *dst)
{
	struct end client = calling(channel(), src, dst, local_port(listener));
	struct end server = requested(listener, NULL);

	establish(&client, &server);
	return server;
}

void hang_up(const struct pair *pair)
{
	OK(kcma_disconnect(pair->client.fd, pair->client.id));
	EXPECT_EVENT(pair->server.fd, DISCONNECTED, 0);
	OK(kcma_disconnect(pair->server.fd, pair->server.id));
	EXPECT_EVENT(pair->client.fd, DISCONNECTED, 0);
}

void expect_device(const struct end *end, const char *name)
{
	struct ucma_abi_query_addr_resp reply = query_addr(end);
	struct ibv_device **device = ibv_get_device_list(NULL);

	while (*device && ibv_get_device_index(*device) != (int)reply.ibdev_index)
		device++;
	EXPECT(*device);
	if (strcmp(ibv_get_device_name(*device), name))
		FAIL("the id is on %s, not %s", ibv_get_device_name(*device), name);
	EXPECT_EQ(reply.node_guid, ibv_get_device_guid(*device));
}

struct ib_user_path_rec path_of(const struct end *end)
{
	struct ucma_abi_query_route_resp reply;

	OK(kcma_query_route(end->fd, end->id, &reply));
	return reply.ib_route[0];
}

static int network_ioctl(unsigned long request, void *argument)
{
	int fd = OK(SYS(socket(AF_INET, SOCK_DGRAM, 0)));
	int result = SYS(ioctl(fd, request, argument));

	close(fd);
	return result;
}

static struct arpreq arp_request(const char *netdev, const char *ip)
{
	struct arpreq request = { .arp_pa = *ADDR(ip, 0), .arp_ha.sa_family = ARPHRD_ETHER };

	snprintf(request.arp_dev, sizeof(request.arp_dev), "%s", netdev);
	return request;
}

void neighbour_set(const char *netdev, const char *ip, const char *mac)
{
	struct arpreq request = arp_request(netdev, ip);

	memcpy(request.arp_ha.sa_data, ether_aton(mac), ETH_ALEN);
	request.arp_flags = ATF_COM | ATF_PERM;
	OK(network_ioctl(SIOCSARP, &request));
}

void neighbour_forget(const char *netdev, const char *ip)
{
	struct arpreq request = arp_request(netdev, ip);
	int err = network_ioctl(SIOCDARP, &request);

	EXPECT(!err || err == -ENXIO);
}

bool neighbour_known(const char *netdev, const char *ip)
{
	struct arpreq request = arp_request(netdev, ip);

	return !network_ioctl(SIOCGARP, &request) && (request.arp_flags & ATF_COM);
}

void link_set(const char *netdev, bool up)
{
	struct ifreq request = {};

	snprintf(request.ifr_name, sizeof(request.ifr_name), "%s", netdev);
	OK(network_ioctl(SIOCGIFFLAGS, &request));
	request.ifr_flags = up ? request.ifr_flags | IFF_UP : request.ifr_flags & ~IFF_UP;
	OK(network_ioctl(SIOCSIFFLAGS, &request));
}

void device_add(const char *netdev)
{
	SHELL("n=%s; [ ! -e /sys/class/infiniband/$n ] || rdma link delete $n\n"
	      "exec rdma link add $n type $DEVICE netdev $n", netdev);
}

void device_delete(const char *netdev)
{
	SHELL("exec rdma link delete %s", netdev);
}
