// SPDX-License-Identifier: GPL-2.0
/* Provokes the reasons that need no peer. */
#include <sys/mman.h>
#include <sys/wait.h>
#include "explain.h"

static struct failure failed_bind(enum rdma_port_space ps, const struct sockaddr *addr, int error)
{
	struct end end = created(channel(), ps);

	EXPECT_ERR(kcma_bind(end.fd, end.id, addr), error);
	return FAILURE(BIND, -error, end);
}

PROVOKER(bad_command)
{
	EXPECT_ERR(SYS(write(channel(), "short", 5)), EINVAL);
	return FAILURE(COMMAND, -EINVAL, {});
}

PROVOKER(bad_handle)
{
	EXPECT_ERR(kcma_disconnect(channel(), INT32_MAX), ENOENT);
	return FAILURE(COMMAND, -ENOENT, {});
}

PROVOKER(bad_pointer)
{
	void *gone = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	EXPECT_ERR(SYS(write(channel(), gone, 32)), EFAULT);
	return FAILURE(COMMAND, -EFAULT, {});
}

/* A server that binds and then makes itself a daemon. */
PROVOKER(wrong_credentials)
{
	struct end end = bound(channel(), RDMA_PS_TCP, ADDR(local4(), 0));
	int status;

	if (!fork())
		_exit(kcma_listen(end.fd, end.id, 0) != -EACCES);
	OK(SYS(wait(&status)));
	EXPECT_EQ(status, 0);
	return FAILURE(COMMAND, -EACCES, {}, SAYS("after fork()"));
}

PROVOKER(address_mapped)
{
	return failed_bind(RDMA_PS_TCP, ADDR("::ffff:192.0.2.1", 0), EADDRNOTAVAIL);
}

PROVOKER(address_tentative)
{
	set_for_this_case("/proc/sys/net/ipv6/conf/d0/accept_dad", "1");
	set_for_this_case("/proc/sys/net/ipv6/conf/d0/dad_transmits", "1000");
	ip_for_this_case("address add 2001:db8::77/64 dev d0", "address del 2001:db8::77/64 dev d0");
	return failed_bind(RDMA_PS_TCP, ADDR("2001:db8::77", 0), EADDRNOTAVAIL);
}

/* The suite runs this in a namespace that has a macvlan on d0, and no right to rxe0. */
PROVOKER(device_hidden)
{
	return FAILURE(BIND, -ENODEV, failed_bind(RDMA_PS_TCP, ADDR(SECOND4, 0), ENODEV).end,
		       SAYS("netdev=mv0", "'rdma dev set rxe0 netns NAME'"));
}

PROVOKER(bad_argument)
{
	return failed_bind(RDMA_PS_TCP, ADDR("fe80::1", 0), EINVAL);
}

PROVOKER(wrong_state)
{
	struct end end = bound(channel(), RDMA_PS_TCP, ADDR(local4(), 0));

	EXPECT_ERR(kcma_resolve_route(end.fd, end.id, RESOLVE_MS), EINVAL);
	return FAILURE(RESOLVE_ROUTE, -EINVAL, end);
}

PROVOKER(not_supported)
{
	struct end end = bound(channel(), RDMA_PS_UDP, ADDR(IWARP4, 0));
	uint32_t group;

	EXPECT_ERR(kcma_join_ip_mcast(end.fd, end.id, 1, ADDR("233.252.0.1", 0), &group), ENOSYS);
	return FAILURE(JOIN, -ENOSYS, end);
}

/* With no task that it may kill, a full cgroup fails the allocation. */
PROVOKER(no_memory)
{
	int fd = channel(), limit, result;
	uint32_t id;

	write_file("/proc/self/oom_score_adj", "-1000");
	OK(SYS(mlockall(MCL_CURRENT)));
	enter_cgroup("1M");
	limit = OK(SYS(open(CGROUP "memory.max", O_WRONLY)));
	do {
		result = kcma_create_id(fd, 1, RDMA_PS_TCP, 0, &id);
	} while (!result && id < 10000);
	OK(SYS(write(limit, "max", 3)));
	EXPECT_ERR(result, ENOMEM);
	return FAILURE(CREATE, -ENOMEM, {});
}

PROVOKER(id_limit)
{
	int fd = channel();
	uint32_t id;

	set_for_this_case(UCM_SYSCTL "max_ids_per_user", "1");
	created(fd, RDMA_PS_TCP);
	EXPECT_ERR(kcma_create_id(fd, 1, RDMA_PS_TCP, 0, &id), EMFILE);
	return FAILURE(CREATE, -EMFILE, {});
}

PROVOKER(event_limit)
{
	struct end end = created(channel(), RDMA_PS_TCP);

	set_for_this_case(UCM_SYSCTL "max_events_per_file", "1");
	OK(kcma_write_cm_event(end.fd, end.id, KCMA_EVENT_USER, 0, 0));
	EXPECT_ERR(kcma_resolve_addr(end.fd, end.id, NULL, ADDR(local4(), 1), RESOLVE_MS), ENOBUFS);
	return FAILURE(COMMAND, -ENOBUFS, end);
}

PROVOKER(address_not_local)
{
	return failed_bind(RDMA_PS_TCP, ADDR(SILENT4, 0), EADDRNOTAVAIL);
}

PROVOKER(no_rdma_device)
{
	struct failure failure = failed_bind(RDMA_PS_TCP, ADDR(PLAIN4, 0), ENODEV);

	failure.says[0] = "The address is on plain0, which has no RDMA device.";
	return failure;
}

PROVOKER(no_gid)
{
	union address addr = ib_address("fe80::200:0:0:99", RDMA_PS_IB, 0);

	return failed_bind(RDMA_PS_IB, &addr.sa, ENODEV);
}

PROVOKER(port_held)
{
	struct end holder = bound(channel(), RDMA_PS_TCP, ADDR("0.0.0.0", 7000));
	struct end end = failed_bind(RDMA_PS_TCP, ADDR(local4(), 7000), EADDRNOTAVAIL).end;

	return FAILURE(BIND, -EADDRNOTAVAIL, end,
		       SAYS(format("holder=%llu ", why_of(&holder).number), "holder_owner=explain",
			    "'kcma ids :7000'"));
}

PROVOKER(port_privileged)
{
	OK(SYS(setuid(NOBODY)));
	return failed_bind(RDMA_PS_TCP, ADDR(local4(), 80), EACCES);
}

PROVOKER(ports_exhausted)
{
	set_for_this_case("/proc/sys/net/ipv4/ip_local_port_range", "7000 7000");
	bound(channel(), RDMA_PS_TCP, ADDR("0.0.0.0", 7000));
	return failed_bind(RDMA_PS_TCP, ADDR("0.0.0.0", 0), EADDRNOTAVAIL);
}

PROVOKER(tcp_port_held)
{
	set_for_this_case(CM_SYSCTL "reserve_tcp_ports", "1");
	OK(SYS(bind(socket(AF_INET, SOCK_STREAM, 0), ADDR(IWARP4, 7000), 16)));
	return failed_bind(RDMA_PS_TCP, ADDR(IWARP4, 7000), EADDRINUSE);
}

PROVOKER(no_route)
{
	struct end end = created(channel(), RDMA_PS_TCP);

	EXPECT_ERR(kcma_resolve_addr(end.fd, end.id, NULL, ADDR(UNROUTED4, 1), 100), ENETUNREACH);
	return FAILURE(RESOLVE_ADDR, -ENETUNREACH, end);
}

PROVOKER(neighbour_timeout)
{
	struct end end = created(channel(), RDMA_PS_TCP);

	OK(kcma_resolve_addr(end.fd, end.id, NULL, ADDR(ABSENT4, 1), 50));
	EXPECT_EVENT(end.fd, ADDR_ERROR, -ETIMEDOUT);
	return FAILURE(RESOLVE_ADDR, -ETIMEDOUT, end,
		       SAYS("netdev=d0 next_hop=" ABSENT4, "step_ms=", "'ping -I d0 " ABSENT4 "'"));
}

PROVOKER(no_netdev)
{
	struct end end = resolved(channel(), RDMA_PS_TCP, ADDR("127.0.0.1", 1));

	EXPECT_ERR(kcma_resolve_route(end.fd, end.id, RESOLVE_MS), ENODEV);
	return FAILURE(RESOLVE_ROUTE, -ENODEV, end);
}

PROVOKER(mtu_too_small)
{
	struct end end;

	add_spare_device();
	set_for_this_case("/sys/class/net/bond0/mtu", "300");
	end = resolved(channel(), RDMA_PS_TCP, ADDR(SPARE4, 1));
	EXPECT_ERR(kcma_resolve_route(end.fd, end.id, RESOLVE_MS), EINVAL);
	close(end.fd);
	remove_spare_device();
	return FAILURE(RESOLVE_ROUTE, -EINVAL, {});
}

PROVOKER(private_data_too_long)
{
	struct end end = routed(channel(), RDMA_PS_TCP, ADDR(local4(), 1));
	struct ucma_abi_conn_param param = { .qp_num = 2, .private_data_len = 57 };

	EXPECT_ERR(kcma_connect(end.fd, end.id, &param, NULL), EINVAL);
	return FAILURE(CONNECT, -EINVAL, end);
}

PROVOKER(qp_error)
{
	write_file(PROVOKE "hold", local4());
	EXPECT_ERR(try_write_file(PROVOKE "bad_qp", "1"), EINVAL);
	write_file(PROVOKE "hold", "-");
	return FAILURE(QP, -EINVAL, {});
}

PROVOKER(provider_error)
{
	struct end end = routed(channel(), RDMA_PS_TCP, ADDR(IWARP4, 1));
	struct ucma_abi_conn_param no_such_qp = { .qp_num = 0xfffff0 };

	EXPECT_ERR(kcma_connect(end.fd, end.id, &no_such_qp, NULL), EINVAL);
	return FAILURE(CONNECT, -EINVAL, end);
}

PROVOKER(address_changed)
{
	struct end end;

	add_spare_device();
	end = bound(channel(), RDMA_PS_TCP, ADDR(SPARE4, 0));
	set_for_this_case("/sys/class/net/bond0/bonding/active_slave", "b1");
	EXPECT_EVENT(end.fd, ADDR_CHANGE, 0);
	close(end.fd);
	remove_spare_device();
	return FAILURE(BIND, 0, {});
}

PROVOKER(device_removed)
{
	struct end end;

	add_spare_device();
	end = listening(channel(), RDMA_PS_TCP, ADDR(SPARE4, 0), 0);
	remove_spare_device();
	EXPECT_EVENT(end.fd, DEVICE_REMOVAL, 0);
	return FAILURE(LISTEN, 0, {});
}
