// SPDX-License-Identifier: GPL-2.0
/* Provokes the reasons that need InfiniBand, on the virtual HCA. */
#include "explain.h"

/* Offsets in the MAD. */
#define REQ_PRIVATE_DATA 164
#define REJ_REASON 34

void fabric(const char *command)
{
	write_file(VHCA "control", command);
}

void intercept(const char *kind)
{
	fabric(format("drop %s all", kind));
	fabric("capture on");
}

/* Waits for the first MAD of that kind, and returns it in hex. */
char *intercepted(const char *kind)
{
	char *line;

	AWAIT(*(line = line_with(read_file(VHCA "capture"), format(" %s ", kind))));
	fabric("capture off");
	line[strlen(line) - 1] = '\0';
	return strrchr(line, ' ') + 1;
}

struct end far_listener(enum rdma_port_space ps)
{
	union address addr = ib_address(FAR_GID, ps, 7000);

	return listening(channel(), ps, &addr.sa, 0);
}

/* From the near port, by GID, to far_listener(). */
struct end near_client(enum rdma_port_space ps)
{
	union address src = ib_address(NEAR_GID, ps, 7001), dst = ib_address(FAR_GID, ps, 7000);
	struct end end = bound(channel(), ps, &src.sa);

	OK(kcma_resolve_addr(end.fd, end.id, NULL, &dst.sa, RESOLVE_MS));
	EXPECT_EVENT(end.fd, ADDR_RESOLVED, 0);
	return end;
}

struct end routed_near_client(enum rdma_port_space ps)
{
	struct end end = near_client(ps);

	OK(kcma_resolve_route(end.fd, end.id, RESOLVE_MS));
	EXPECT_EVENT(end.fd, ROUTE_RESOLVED, 0);
	return end;
}

static struct failure failed_route(const char *fault, uint32_t timeout_ms, int error)
{
	struct end end = near_client(RDMA_PS_IB);

	fabric(fault);
	OK(kcma_resolve_route(end.fd, end.id, timeout_ms));
	EXPECT_EVENT(end.fd, ROUTE_ERROR, error);
	fabric("reset");
	return FAILURE(RESOLVE_ROUTE, error, end,
		       SAYS("on vhca0 port=1 transport=infiniband", "peer_gid=" FAR_GID, "pkey=0xffff",
			    "saquery -C vhca0 -P 1 "));
}

PROVOKER(sa_timeout)
{
	return failed_route("drop path all", 100, -ETIMEDOUT);
}

PROVOKER(sa_error)
{
	return failed_route("fail path 0x300", RESOLVE_MS, -EINVAL);
}

/* Forged, since the ib_cm of Debian's 6.18 loses its own reject of an unknown GID. */
PROVOKER(protocol_rejected)
{
	struct end listener = far_listener(RDMA_PS_IB), end = routed_near_client(RDMA_PS_IB);
	struct ucma_abi_conn_param param = conn_param(&end);
	char *mad;

	intercept("rej");
	OK(kcma_connect(end.fd, end.id, &param, NULL));
	OK(kcma_reject(listener.fd, requested(&listener, NULL).id, 0, NULL, 0));
	mad = intercepted("rej");
	memcpy(mad + 2 * REJ_REASON, format("%04x", REJ_INVALID_GID), 4);
	fabric(format("inject 21 11 ffff %s", mad));
	EXPECT_EVENT(end.fd, REJECTED, REJ_INVALID_GID);
	fabric("reset");
	return FAILURE(CONNECT, REJ_INVALID_GID, end, SAYS("does not have the GID"));
}

PROVOKER(qkey_mismatch)
{
	struct end listener = far_listener(RDMA_PS_UDP), server;
	struct end end = routed_near_client(RDMA_PS_UDP);
	struct ucma_abi_conn_param param = { .qp_num = 2 };
	struct ib_uverbs_qp_attr attr;

	/* This gives the client the default Q_Key. */
	OK(kcma_init_qp_attr(end.fd, end.id, IBV_QPS_INIT, &attr));
	OK(kcma_connect(end.fd, end.id, &param, NULL));
	server = requested(&listener, NULL);
	param.reserved = attr.qkey + 1;
	OK(kcma_accept(server.fd, server.id, server.uid, &param, NULL));
	EXPECT_EVENT(end.fd, ADDR_ERROR, -EINVAL);
	return FAILURE(CONNECT, -EINVAL, end);
}

PROVOKER(bad_header)
{
	struct end end = routed_near_client(RDMA_PS_IB);
	struct ucma_abi_conn_param param = conn_param(&end);
	char *mad;

	far_listener(RDMA_PS_IB);
	intercept("req");
	OK(kcma_connect(end.fd, end.id, &param, NULL));
	mad = intercepted("req");
	mad[2 * REQ_PRIVATE_DATA] = '7';	/* the header's version */
	fabric(format("inject 11 21 ffff %s", mad));
	EXPECT_EVENT(end.fd, REJECTED, REJ_CONSUMER);
	fabric("reset");
	return FAILURE(REQUEST, 0, {});
}

/* The far host calls from an address to which the near one has no route. */
PROVOKER(reverse_route)
{
	struct end listener = listening(channel(), RDMA_PS_TCP, ADDR(NEAR4, 0), 0), end;
	int home = open("/proc/self/ns/net", O_RDONLY);
	struct ucma_abi_conn_param param;

	enter_namespace("far");
	end = bound(channel(), RDMA_PS_TCP, ADDR(UNROUTED4, 0));
	OK(SYS(setns(home, CLONE_NEWNET)));
	OK(kcma_resolve_addr(end.fd, end.id, NULL, ADDR(NEAR4, local_port(&listener)), RESOLVE_MS));
	EXPECT_EVENT(end.fd, ADDR_RESOLVED, 0);
	OK(kcma_resolve_route(end.fd, end.id, RESOLVE_MS));
	EXPECT_EVENT(end.fd, ROUTE_RESOLVED, 0);
	param = conn_param(&end);
	OK(kcma_connect(end.fd, end.id, &param, NULL));
	EXPECT_EVENT(end.fd, REJECTED, REJ_CONSUMER);
	return FAILURE(REQUEST, 0, {});
}

PROVOKER(multicast_reset)
{
	struct end end = bound(channel(), RDMA_PS_UDP, ADDR(NEAR4, 0));
	uint32_t group;

	OK(kcma_join_ip_mcast(end.fd, end.id, 1, ADDR("233.252.0.1", 0), &group));
	EXPECT_EVENT(end.fd, MULTICAST_JOIN, 0);
	fabric("reregister 11");
	EXPECT_EVENT(end.fd, MULTICAST_ERROR, -ENETRESET);
	return FAILURE(JOIN, -ENETRESET, end, SAYS("group=233.252.0.1", "Leave 233.252.0.1 and"));
}
