// SPDX-License-Identifier: GPL-2.0
/* Commands 23 and 24, which stock has from 6.18. The ib suite has the SA's side of 23. */
#include "abi.h"

static bool known(void)
{
	return !on_stock() || kernel_since(6, 18);
}

TEST(write_cm_event_queues_an_event)
{
	struct end end = created(channel(), RDMA_PS_TCP);

	for (uint32_t type = KCMA_EVENT_USER; type <= KCMA_EVENT_INTERNAL; type++) {
		struct ucma_abi_event_resp event;
		uint64_t arg = 0x1122334455667788;

		EXPECT_ERR(kcma_write_cm_event(end.fd, end.id, type, -7, arg),
			   known() ? 0 : EINVAL);
		if (!known())
			continue;
		event = expect_event(HERE, end.fd, type, -7);
		EXPECT(event.uid == end.uid && event.id == end.id);
		EXPECT(!memcmp(&event.param, &arg, sizeof(arg)));
		EXPECT(all_bytes((char *)&event.param + 8, sizeof(event.param) - 8, 0));
	}
	EXPECT_EQ(destroy(&end), known() ? 2 : 0);
}

TEST(write_cm_event_cannot_forge_other_events, .only = OURS)
{
	struct end end = created(channel(), RDMA_PS_TCP);

	for (uint32_t type = 0; type < 32; type++)
		if (type != KCMA_EVENT_USER && type != KCMA_EVENT_INTERNAL)
			EXPECT_ERR(kcma_write_cm_event(end.fd, end.id, type, 0, 0), EINVAL);
	EXPECT_ERR(kcma_write_cm_event(channel(), end.id, KCMA_EVENT_USER, 0, 0), EINVAL);
	EXPECT_ERR(kcma_write_cm_event(end.fd, NO_SUCH_HANDLE, KCMA_EVENT_USER, 0, 0), ENOENT);
	EXPECT_NO_EVENT(end.fd);
}

TEST(service_lookup_needs_an_infiniband_port)
{
	struct end end = created(channel(), RDMA_PS_TCP);

	EXPECT_ERR(kcma_resolve_ib_service(end.fd, end.id, 1, NULL), EINVAL);
	OK(kcma_bind(end.fd, end.id, ADDR(local4(), 0)));
	EXPECT_ERR(kcma_resolve_ib_service(end.fd, end.id, 1, NULL),
		   known() ? EOPNOTSUPP : EINVAL);
	EXPECT_NO_EVENT(end.fd);
}
