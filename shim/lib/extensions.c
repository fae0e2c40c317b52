// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* What only kcma's modules can do. */
#include "command.h"

int kcma_read_events(int fd, struct ucma_abi_event_resp *events, unsigned int count)
{
	ssize_t size;

	if (!count)
		return -EINVAL;
	size = read(fd, events, count * sizeof(*events));
	if (size >= 0)
		return size / sizeof(*events);
	/* With room for an event, EINVAL can only mean a device that has no read(). */
	return errno == EINVAL ? -ENOSYS : -errno;
}

int kcma_set_connect_timeout(int fd, uint32_t id, uint32_t ms)
{
	return kcma_set_option(fd, id, KCMA_OPTION_LEVEL, KCMA_OPTION_CONNECT_TIMEOUT_MS, &ms,
			       sizeof(ms));
}

int kcma_set_connect_retries(int fd, uint32_t id, uint32_t retries)
{
	return kcma_set_option(fd, id, KCMA_OPTION_LEVEL, KCMA_OPTION_CONNECT_RETRIES, &retries,
			       sizeof(retries));
}

int kcma_set_uid(int fd, uint32_t id, uint64_t uid)
{
	return kcma_set_option(fd, id, KCMA_OPTION_LEVEL, KCMA_OPTION_UID, &uid, sizeof(uid));
}

/* librdmacm has no accessor for the handle, but passes any option on to the kernel. */
int kcma_handle_of(struct rdma_cm_id *cm_id, uint32_t *id)
{
	*id = UINT32_MAX;	/* never a handle, so that a failure cannot name another id */
	if (rdma_set_option(cm_id, KCMA_OPTION_LEVEL, KCMA_OPTION_HANDLE, id, sizeof(*id)))
		return -errno;
	return 0;
}

int kcma_why(int fd, uint32_t id, struct kcma_why *why)
{
	return kcma_query(fd, id, KCMA_QUERY_WHY, why, sizeof(*why));
}
