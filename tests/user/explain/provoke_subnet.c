// SPDX-License-Identifier: GPL-2.0
/* Provokes the reasons that are this host's own port's or partition's, on InfiniBand. */
#include "explain.h"

#define FAR4 "198.51.100.2"

static bool has_carrier(const char *netdev)
{
	return atoi(read_file(format("/sys/class/net/%s/carrier", netdev)));
}

static void await_far_host(void)
{
	AWAIT(!shell("busybox ping -q -c 1 -W 1 " FAR4 " >/dev/null"));
}

static void add_child(const char *pkey)
{
	ip_for_this_case(format("link add link near name child up type ipoib pkey 0x%s\n"
				"address add 10.0.8.1/24 dev child", pkey), "link delete child");
}

PROVOKER(no_subnet_manager)
{
	struct end end;

	fabric("init 11");
	AWAIT(!has_carrier("near"));
	end = unresolved(NULL, "198.51.100.77", ETIMEDOUT);
	fabric("up 11");
	await_far_host();
	return FAILURE(RESOLVE_ADDR, -ETIMEDOUT, end,
		       SAYS("transport=infiniband netdev=near", "'ibstat vhca0 1'"));
}

PROVOKER(no_pkey)
{
	add_child("8003");
	return FAILURE(RESOLVE_ADDR, -ETIMEDOUT, unresolved(NULL, "10.0.8.2", ETIMEDOUT),
		       SAYS("netdev=child", "pkey=0x8003", "/infiniband/vhca0/ports/1/pkeys"));
}

PROVOKER(no_broadcast_group)
{
	struct end end;

	fabric("pkey 11 2 8004");
	fabric("drop ipoib all");
	add_child("8004");
	end = unresolved(NULL, "10.0.8.2", ETIMEDOUT);
	fabric("reset");
	fabric("pkey 11 2 0");
	await_far_host();
	return FAILURE(RESOLVE_ADDR, -ETIMEDOUT, end, SAYS("netdev=child", "pkey=0x8004"));
}

/* ib_sa drops its handle for the subnet manager at once, and then cannot make another. */
PROVOKER(sa_unavailable)
{
	struct end end = near_client(RDMA_PS_IB);
	int error;

	fabric("fail-ah all");
	fabric("reregister 11");
	error = kcma_resolve_route(end.fd, end.id, RESOLVE_MS);
	fabric("reset");
	fabric("reregister 11");
	await_far_host();
	EXPECT_ERR(error, EAGAIN);
	return FAILURE(RESOLVE_ROUTE, -EAGAIN, end, SAYS("'sminfo -C vhca0 -P 1'"));
}

PROVOKER(no_port_on_subnet)
{
	union address dst = ib_address("fec0::200:0:0:21", RDMA_PS_IB, 7000);
	struct end end = created(channel(), RDMA_PS_IB);

	EXPECT_ERR(kcma_resolve_addr(end.fd, end.id, NULL, &dst.sa, RESOLVE_MS), ENODEV);
	return FAILURE(RESOLVE_ADDR, -ENODEV, end, SAYS("Compare fec0::200:0:0:21 with"));
}

PROVOKER(gateway_gid_unknown)
{
	ip_for_this_case("route add 10.0.7.0/24 via " FAR4, "route del 10.0.7.0/24");
	return FAILURE(RESOLVE_ADDR, -EADDRNOTAVAIL, unresolved(NULL, "10.0.7.7", EADDRNOTAVAIL),
		       SAYS("netdev=near next_hop=" FAR4, "ibacm"));
}

PROVOKER(no_such_service)
{
	struct end end = bound(channel(), RDMA_PS_TCP, ADDR(NEAR4, 0));
	struct ucma_abi_event_resp event;

	OK(kcma_resolve_ib_service(end.fd, end.id, 0, "nobody's"));
	event = next_event(end.fd);
	EXPECT_EQ(event.event, KCMA_EVENT_ADDRINFO_ERROR);
	return FAILURE(RESOLVE_SERVICE, event.status, end);
}

TEST(the_status_of_a_refused_service_lookup_is_shown)
{
	struct end end = bound(channel(), RDMA_PS_TCP, ADDR(NEAR4, 0));

	fabric("fail service 0x100");
	OK(kcma_resolve_ib_service(end.fd, end.id, 1, NULL));
	expect_event(HERE, end.fd, KCMA_EVENT_ADDRINFO_ERROR, -EINVAL);
	EXPECT_WHY("sa_error", "sa_status=0x0100", "with status 0x0100");
}

TEST(a_refused_join_names_the_group_and_the_likely_causes)
{
	struct end end = bound(channel(), RDMA_PS_UDP, ADDR(NEAR4, 0));
	uint32_t group;

	fabric("fail join 0x100");
	OK(kcma_join_ip_mcast(end.fd, end.id, 1, ADDR("233.252.0.9", 0), &group));
	EXPECT_EVENT(end.fd, MULTICAST_ERROR, -EINVAL);
	EXPECT_WHY("sa_error", "group=233.252.0.9", "pkey=0xffff", "out of multicast LIDs");
}

TEST(an_ipoib_interface_that_was_never_brought_up_is_named)
{
	unresolved(NULL, "10.0.4.2", ENETUNREACH);
	EXPECT_WHY("link_down", "to 10.0.4.2:7000", "IPoIB interface for that address, near2");
}

TEST(a_stale_lid_gets_infinibands_advice)
{
	struct end end = routed_near_client(RDMA_PS_IB);

	fabric("lid 21 99");
	connect_in_vain(end, 100);
	fabric("lid 21 21");
	await_far_host();
	EXPECT_WHY("peer_silent", "peer_lid=33", "the path may be stale", "--dgid " FAR_GID);
	EXPECT_NOT_IN(output_of("exec kcma why --count 1 reason=peer_silent"), "UDP");
}

PROVOKER(reply_not_received)
{
	struct end listener = far_listener(RDMA_PS_IB), client = routed_near_client(RDMA_PS_IB);
	struct ucma_abi_conn_param param = conn_param(&client);
	struct end server;

	fabric("drop rep all");
	OK(kcma_connect(client.fd, client.id, &param, NULL));
	server = requested(&listener, NULL);
	param = conn_param(&server);
	OK(kcma_accept(server.fd, server.id, server.uid, &param, NULL));
	close(client.fd);
	EXPECT_EVENT(server.fd, REJECTED, REJ_TIMEOUT);
	fabric("reset");
	return FAILURE(ACCEPT, REJ_TIMEOUT, server, SAYS("messages to " NEAR_GID " are lost"));
}

PROVOKER(send_failed)
{
	struct end listener = far_listener(RDMA_PS_IB), client = routed_near_client(RDMA_PS_IB);
	struct ucma_abi_conn_param param = conn_param(&client);
	struct end server;

	OK(kcma_connect(client.fd, client.id, &param, NULL));
	server = requested(&listener, NULL);
	establish(&client, &server);
	fabric("fail-ah all");
	OK(kcma_disconnect(client.fd, client.id));
	fabric("reset");
	EXPECT_EVENT(client.fd, DISCONNECTED, -ETIMEDOUT);
	return FAILURE(DISCONNECT, -ETIMEDOUT, client, SAYS("'rdma resource show qp link vhca0/1'"));
}

/* An AF_IB client writes the whole of its private data, so it can claim any IP addresses. */
static struct end refused_by_gid(const char *gid, uint16_t pkey, uint8_t ip_version)
{
	union address src = ib_address(NEAR_GID, RDMA_PS_TCP, 0);
	union address dst = ib_address(gid, RDMA_PS_TCP, 7000);
	struct ucma_abi_conn_param param;
	struct end end;

	src.ib.sib_pkey = htobe16(pkey);
	dst.ib.sib_pkey = htobe16(pkey);
	end = bound(channel(), RDMA_PS_TCP, &src.sa);
	OK(kcma_resolve_addr(end.fd, end.id, NULL, &dst.sa, RESOLVE_MS));
	EXPECT_EVENT(end.fd, ADDR_RESOLVED, 0);
	OK(kcma_resolve_route(end.fd, end.id, RESOLVE_MS));
	EXPECT_EVENT(end.fd, ROUTE_RESOLVED, 0);

	param = conn_param(&end);
	param.private_data_len = 36;
	param.private_data[1] = ip_version << 4;
	memcpy(&param.private_data[16], (uint8_t[]){ 10, 0, 8, 2 }, 4);
	memcpy(&param.private_data[32], (uint8_t[]){ 10, 0, 8, 1 }, 4);
	OK(kcma_connect(end.fd, end.id, &param, NULL));
	EXPECT_EVENT(end.fd, REJECTED, REJ_CONSUMER);
	return end;
}

PROVOKER(no_ipoib_interface)
{
	fabric("pkey 11 2 8005");
	fabric("pkey 21 2 8005");
	far_listener(RDMA_PS_TCP);
	refused_by_gid(FAR_GID, 0x8005, 6);
	fabric("pkey 11 2 0");
	fabric("pkey 21 2 0");
	await_far_host();
	return FAILURE(REQUEST, 0, {}, SAYS("peer_gid=" NEAR_GID, "partition 0x8005 on vhca1/1"));
}

/* The request comes to the standby port of a bond. */
PROVOKER(wrong_port)
{
	struct end listener;

	fabric("plug 2 2");
	ip_for_this_case("link add ibbond type bond mode active-backup\n"
			 "link set ib0 master ibbond\nlink set ib1 master ibbond\n"
			 "address add 10.0.8.1/24 dev ibbond\nlink set ibbond up", NULL);
	listener = listening(channel(), RDMA_PS_TCP, ADDR("0.0.0.0", 7000), 0);
	refused_by_gid(strstr(read_file("/sys/class/net/ibbond/address"), "00:00:31\n") ?
		       "fe80::200:0:0:32" : "fe80::200:0:0:31", 0xffff, 4);
	close(listener.fd);
	ip_for_this_case("link delete ibbond", NULL);
	fabric("unplug 2");
	EXPECT_WHY("peer_rejected", "peer_reason=wrong_port");
	return FAILURE(REQUEST, -ENODEV, {}, SAYS("netdev=ibbond", "a bond's standby"));
}

/* The reject's additional information comes from the peer, so only a refusal's number counts. */
TEST(a_forged_reason_is_not_believed)
{
	static const char *const forgeries[] = { "02ffff", "020005", "010022", "030022", "7f0022" };

	for (size_t i = 0; i < ARRAY_SIZE(forgeries); i++) {
		struct end listener = far_listener(RDMA_PS_IB);
		struct end end = routed_near_client(RDMA_PS_IB);
		struct ucma_abi_conn_param param = conn_param(&end);
		char *mad;

		intercept("rej");
		OK(kcma_connect(end.fd, end.id, &param, NULL));
		OK(kcma_reject(listener.fd, requested(&listener, NULL).id, 0, NULL, 0));
		mad = intercepted("rej");
		/* Its length is in the top seven bits of byte 33, and it begins at byte 36. */
		memcpy(mad + 2 * 33, format("%02lx", strtol(strndup(forgeries[i], 2), NULL, 16) << 1),
		       2);
		memcpy(mad + 2 * 36, forgeries[i] + 2, 4);
		fabric(format("inject 21 11 ffff %s", mad));
		EXPECT_EVENT(end.fd, REJECTED, REJ_CONSUMER);
		fabric("reset");
		EXPECT_NOT_IN(line_with(read_file(PROC "failures"), " reason=peer_rejected "),
			      "peer_reason");
		close(listener.fd);
		close(end.fd);
	}
}
