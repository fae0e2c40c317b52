// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The commands of the mainline ABI, numbers 0 to 24. */
#include <fcntl.h>
#include <infiniband/ib.h>
#include "command.h"

/*
 * Returns the size copied. Of a family that does not fit or is unknown only the family is copied,
 * so that it is the kernel that refuses it.
 */
static uint16_t copy_address(void *to, size_t room, const struct sockaddr *addr)
{
	size_t size = sizeof(addr->sa_family);

	if (!addr || addr->sa_family == AF_UNSPEC)
		return 0;
	if (addr->sa_family == AF_INET)
		size = sizeof(struct sockaddr_in);
	else if (addr->sa_family == AF_INET6)
		size = sizeof(struct sockaddr_in6);
	else if (addr->sa_family == AF_IB && room >= sizeof(struct sockaddr_ib))
		size = sizeof(struct sockaddr_ib);
	memcpy(to, addr, size);
	return size;
}

int kcma_open(int flags)
{
	int fd = open(KCMA_DEVICE, O_RDWR | O_CLOEXEC | flags);

	return fd < 0 ? -errno : fd;
}

int kcma_create_id(int fd, uint64_t uid, enum rdma_port_space ps, enum ibv_qp_type qp_type,
		   uint32_t *id)
{
	struct ucma_abi_create_id m = {
		.uid = uid, .response = (uintptr_t)id, .ps = ps, .qp_type = qp_type,
	};

	return submit(fd, UCMA_CMD_CREATE_ID, &m, sizeof(m), sizeof(*id));
}

int kcma_destroy_id(int fd, uint32_t id, uint32_t *events_reported)
{
	uint32_t unwanted;
	struct ucma_abi_destroy_id m = {
		.response = (uintptr_t)(events_reported ?: &unwanted), .id = id,
	};

	return submit(fd, UCMA_CMD_DESTROY_ID, &m, sizeof(m), sizeof(unwanted));
}

int kcma_migrate_id(int fd, uint32_t id, int old_fd, uint32_t *events_reported)
{
	uint32_t unwanted;
	struct ucma_abi_migrate_id m = {
		.response = (uintptr_t)(events_reported ?: &unwanted), .id = id, .fd = old_fd,
	};

	return submit(fd, UCMA_CMD_MIGRATE_ID, &m, sizeof(m), sizeof(unwanted));
}

int kcma_set_option(int fd, uint32_t id, int level, int name, const void *value, size_t size)
{
	struct ucma_abi_set_option m = {
		.optval = (uintptr_t)value, .id = id, .level = level, .optname = name,
		.optlen = size,
	};

	if (size > UINT32_MAX)
		return -EINVAL;
	return submit(fd, UCMA_CMD_SET_OPTION, &m, sizeof(m), 0);
}

int kcma_bind(int fd, uint32_t id, const struct sockaddr *addr)
{
	struct ucma_abi_bind m = { .id = id };

	m.addr_size = copy_address(&m.addr, sizeof(m.addr), addr);
	return submit(fd, UCMA_CMD_BIND, &m, sizeof(m), 0);
}

int kcma_bind_ip(int fd, uint32_t id, const struct sockaddr *addr)
{
	struct ucma_abi_bind_ip m = { .id = id };

	copy_address(&m.addr, sizeof(m.addr), addr);
	return submit(fd, UCMA_CMD_BIND_IP, &m, sizeof(m), 0);
}

int kcma_resolve_addr(int fd, uint32_t id, const struct sockaddr *src, const struct sockaddr *dst,
		      uint32_t timeout_ms)
{
	struct ucma_abi_resolve_addr m = { .id = id, .timeout_ms = timeout_ms };

	m.src_size = copy_address(&m.src_addr, sizeof(m.src_addr), src);
	m.dst_size = copy_address(&m.dst_addr, sizeof(m.dst_addr), dst);
	return submit(fd, UCMA_CMD_RESOLVE_ADDR, &m, sizeof(m), 0);
}

int kcma_resolve_ip(int fd, uint32_t id, const struct sockaddr *src, const struct sockaddr *dst,
		    uint32_t timeout_ms)
{
	struct ucma_abi_resolve_ip m = { .id = id, .timeout_ms = timeout_ms };

	copy_address(&m.src_addr, sizeof(m.src_addr), src);
	copy_address(&m.dst_addr, sizeof(m.dst_addr), dst);
	return submit(fd, UCMA_CMD_RESOLVE_IP, &m, sizeof(m), 0);
}

int kcma_resolve_route(int fd, uint32_t id, uint32_t timeout_ms)
{
	struct ucma_abi_resolve_route m = { .id = id, .timeout_ms = timeout_ms };

	return submit(fd, UCMA_CMD_RESOLVE_ROUTE, &m, sizeof(m), 0);
}

int kcma_resolve_ib_service(int fd, uint32_t id, uint64_t service_id, const char *name)
{
	struct {
		struct ucma_abi_cmd_hdr header;
		struct kcma_cmd_resolve_ib_service body;
	} m = { .body = { .id = id, .service.service_id = service_id } };
	struct kcma_ib_service *service = &m.body.service;

	if (service_id)
		service->flags |= KCMA_IB_SERVICE_BY_ID;
	if (name) {
		if (strlen(name) > sizeof(service->service_name))
			return -ENAMETOOLONG;
		memcpy(service->service_name, name, strlen(name));
		service->flags |= KCMA_IB_SERVICE_BY_NAME;
	}
	return submit(fd, KCMA_CMD_RESOLVE_IB_SERVICE, &m, sizeof(m), 0);
}

int kcma_query(int fd, uint32_t id, uint32_t what, void *reply, size_t size)
{
	struct ucma_abi_query m = { .response = (uintptr_t)reply, .id = id, .option = what };

	return submit(fd, UCMA_CMD_QUERY, &m, sizeof(m), size);
}

int kcma_query_route(int fd, uint32_t id, struct ucma_abi_query_route_resp *reply)
{
	struct ucma_abi_query m = { .response = (uintptr_t)reply, .id = id };

	return submit(fd, UCMA_CMD_QUERY_ROUTE, &m, sizeof(m), sizeof(*reply));
}

int kcma_listen(int fd, uint32_t id, uint32_t backlog)
{
	struct ucma_abi_listen m = { .id = id, .backlog = backlog };

	return submit(fd, UCMA_CMD_LISTEN, &m, sizeof(m), 0);
}

int kcma_connect(int fd, uint32_t id, const struct ucma_abi_conn_param *param,
		 const struct ucma_abi_ece *ece)
{
	struct ucma_abi_connect m = { .id = id };

	if (param) {
		m.conn_param = *param;
		m.conn_param.valid = 1;
	}
	if (ece)
		m.ece = *ece;
	return submit(fd, UCMA_CMD_CONNECT, &m, sizeof(m), 0);
}

int kcma_accept(int fd, uint32_t id, uint64_t uid, const struct ucma_abi_conn_param *param,
		const struct ucma_abi_ece *ece)
{
	struct ucma_abi_accept m = { .uid = uid, .id = id };

	if (param) {
		m.conn_param = *param;
		m.conn_param.valid = 1;
	}
	if (ece)
		m.ece = *ece;
	return submit(fd, UCMA_CMD_ACCEPT, &m, sizeof(m), 0);
}

int kcma_reject(int fd, uint32_t id, uint8_t reason, const void *data, uint8_t size)
{
	struct ucma_abi_reject m = { .id = id, .private_data_len = size, .reason = reason };

	if (size)
		memcpy(m.private_data, data, size);
	return submit(fd, UCMA_CMD_REJECT, &m, sizeof(m), 0);
}

int kcma_disconnect(int fd, uint32_t id)
{
	struct ucma_abi_disconnect m = { .id = id };

	return submit(fd, UCMA_CMD_DISCONNECT, &m, sizeof(m), 0);
}

int kcma_notify(int fd, uint32_t id, enum ibv_event_type event)
{
	struct ucma_abi_notify m = { .id = id, .event = event };

	return submit(fd, UCMA_CMD_NOTIFY, &m, sizeof(m), 0);
}

int kcma_init_qp_attr(int fd, uint32_t id, enum ibv_qp_state state, struct ib_uverbs_qp_attr *attr)
{
	struct ucma_abi_init_qp_attr m = {
		.response = (uintptr_t)attr, .id = id, .qp_state = state,
	};

	return submit(fd, UCMA_CMD_INIT_QP_ATTR, &m, sizeof(m), sizeof(*attr));
}

int kcma_join_mcast(int fd, uint32_t id, uint64_t uid, const struct sockaddr *addr,
		    enum rdma_cm_mc_join_flags flags, uint32_t *group)
{
	struct ucma_abi_join_mcast m = {
		.response = (uintptr_t)group, .uid = uid, .id = id, .join_flags = flags,
	};

	m.addr_size = copy_address(&m.addr, sizeof(m.addr), addr);
	return submit(fd, UCMA_CMD_JOIN_MCAST, &m, sizeof(m), sizeof(*group));
}

int kcma_join_ip_mcast(int fd, uint32_t id, uint64_t uid, const struct sockaddr *addr,
		       uint32_t *group)
{
	struct ucma_abi_join_ip_mcast m = { .response = (uintptr_t)group, .uid = uid, .id = id };

	copy_address(&m.addr, sizeof(m.addr), addr);
	return submit(fd, UCMA_CMD_JOIN_IP_MCAST, &m, sizeof(m), sizeof(*group));
}

int kcma_leave_mcast(int fd, uint32_t group, uint32_t *events_reported)
{
	uint32_t unwanted;
	struct ucma_abi_destroy_id m = {
		.response = (uintptr_t)(events_reported ?: &unwanted), .id = group,
	};

	return submit(fd, UCMA_CMD_LEAVE_MCAST, &m, sizeof(m), sizeof(unwanted));
}

int kcma_get_event(int fd, struct ucma_abi_event_resp *event)
{
	struct ucma_abi_get_event m = { .response = (uintptr_t)event };

	return submit(fd, UCMA_CMD_GET_EVENT, &m, sizeof(m), sizeof(*event));
}

int kcma_write_cm_event(int fd, uint32_t id, uint32_t event, int status, uint64_t arg)
{
	struct {
		struct ucma_abi_cmd_hdr header;
		struct kcma_cmd_write_cm_event body;
	} m = { .body = { .id = id, .event = event, .status = status, .arg = arg } };

	return submit(fd, KCMA_CMD_WRITE_CM_EVENT, &m, sizeof(m), 0);
}
