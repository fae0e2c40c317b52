// SPDX-License-Identifier: GPL-2.0
/* Commands that bind and resolve. Each has an old form, for IP alone. */
#include "command.h"

static bool ucma_addr_has_size(struct __kernel_sockaddr_storage *addr, u16 size)
{
	return size && size == rdma_addr_size_kss(addr);
}

static int ucma_do_bind(struct ucma_call *call, u32 handle, void *addr)
{
	return ucma_acquire(call, handle, UCMA_NEEDS_ID) ?: rdma_bind_addr(call->ctx->cm_id, addr);
}

int ucma_bind_ip(struct ucma_call *call, struct rdma_ucm_bind_ip *cmd)
{
	if (!rdma_addr_size_in6(&cmd->addr))
		return ucma_bad_argument(call);
	return ucma_do_bind(call, cmd->id, &cmd->addr);
}

int ucma_bind(struct ucma_call *call, struct rdma_ucm_bind *cmd)
{
	if (cmd->reserved || !ucma_addr_has_size(&cmd->addr, cmd->addr_size))
		return ucma_bad_argument(call);
	return ucma_do_bind(call, cmd->id, &cmd->addr);
}

static int ucma_do_resolve(struct ucma_call *call, u32 handle, void *src, void *dst, u32 timeout_ms)
{
	return ucma_acquire(call, handle, UCMA_RAISES_EVENT) ?:
	       rdma_resolve_addr(call->ctx->cm_id, src, dst, timeout_ms);
}

int ucma_resolve_ip(struct ucma_call *call, struct rdma_ucm_resolve_ip *cmd)
{
	if ((cmd->src_addr.sin6_family && !rdma_addr_size_in6(&cmd->src_addr)) ||
	    !rdma_addr_size_in6(&cmd->dst_addr))
		return ucma_bad_argument(call);
	return ucma_do_resolve(call, cmd->id, &cmd->src_addr, &cmd->dst_addr, cmd->timeout_ms);
}

int ucma_resolve_addr(struct ucma_call *call, struct rdma_ucm_resolve_addr *cmd)
{
	if (cmd->reserved || (cmd->src_size && !ucma_addr_has_size(&cmd->src_addr, cmd->src_size)) ||
	    !ucma_addr_has_size(&cmd->dst_addr, cmd->dst_size))
		return ucma_bad_argument(call);
	return ucma_do_resolve(call, cmd->id, &cmd->src_addr, &cmd->dst_addr, cmd->timeout_ms);
}

int ucma_resolve_route(struct ucma_call *call, const struct rdma_ucm_resolve_route *cmd)
{
	return ucma_acquire(call, cmd->id, UCMA_NEEDS_DEVICE | UCMA_RAISES_EVENT) ?:
	       rdma_resolve_route(call->ctx->cm_id, cmd->timeout_ms);
}

int ucma_resolve_ib_service(struct ucma_call *call, const struct kcma_cmd_resolve_ib_service *cmd)
{
	return ucma_acquire(call, cmd->id, UCMA_RAISES_EVENT) ?:
	       kcma_resolve_service(call->ctx->cm_id, &cmd->service);
}
