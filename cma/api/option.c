// SPDX-License-Identifier: GPL-2.0
/* Setting an id's options. */
#include <kcma/ucm.h>
#include <kcma/compat.h>

#include "core/op.h"
#include "local/device.h"

#define CMA_MAX_RNR_TIMER 31

static int cma_set_u8(struct cma_id *id, struct cma_u8_option *option, u8 value, bool valid)
{
	cma_op_begin(id);
	if (!valid)
		return cma_op_end(id, KCMA_STEP_OPTION,
				  cma_blame(id, KCMA_REASON_BAD_ARGUMENT, -EINVAL));

	*option = (struct cma_u8_option){ .value = value, .set = true };
	return cma_op_end(id, KCMA_STEP_OPTION, 0);
}

/**
 * rdma_set_service_type - set the type of service
 * @cm_id: the id, before its route is resolved or it listens
 * @tos: overrides the port's default
 *
 * Context: Process context, the id's handler included.
 */
void rdma_set_service_type(struct rdma_cm_id *cm_id, int tos)
{
	struct cma_id *id = to_cma_id(cm_id);

	cma_set_u8(id, &id->tos, tos, true);
}
EXPORT_SYMBOL(rdma_set_service_type);

/**
 * rdma_set_ack_timeout - set how long the QP waits for an acknowledgement
 * @cm_id: an RC or XRC initiator id
 * @timeout: the exponent in 4.096 us << @timeout
 *
 * Context: Process context, the id's handler included.
 * Return: 0, or -EINVAL for another type of QP.
 */
int rdma_set_ack_timeout(struct rdma_cm_id *cm_id, u8 timeout)
{
	struct cma_id *id = to_cma_id(cm_id);

	return cma_set_u8(id, &id->ack_timeout, timeout,
			  cm_id->qp_type == IB_QPT_RC || cm_id->qp_type == IB_QPT_XRC_INI);
}
EXPORT_SYMBOL(rdma_set_ack_timeout);

/**
 * rdma_set_min_rnr_timer - set how long the peer waits after a receiver-not-ready
 * @cm_id: an RC or XRC target id
 * @min_rnr_timer: the code of the delay, up to 31
 *
 * Context: Process context, the id's handler included.
 * Return: 0 or -EINVAL.
 */
int rdma_set_min_rnr_timer(struct rdma_cm_id *cm_id, u8 min_rnr_timer)
{
	struct cma_id *id = to_cma_id(cm_id);

	return cma_set_u8(id, &id->min_rnr_timer, min_rnr_timer,
			  min_rnr_timer <= CMA_MAX_RNR_TIMER &&
			  (cm_id->qp_type == IB_QPT_RC || cm_id->qp_type == IB_QPT_XRC_TGT));
}
EXPORT_SYMBOL(rdma_set_min_rnr_timer);

/* An id without a device is refused only if every device that it could get is iWARP. */
static bool cma_may_set_timing(struct cma_id *id)
{
	bool any = false, usable = false;
	struct cma_dev_port *port;
	struct cma_dev *dev;

	if (id->dev_port)
		return cma_protocol(id)->await_answer;

	rcu_read_lock();
	cma_for_each_dev_rcu(dev) {
		cma_dev_for_each_port(dev, port) {
			any = true;
			usable |= !!port->transport->protocol->await_answer;
		}
		if (usable)
			break;
	}
	rcu_read_unlock();
	return usable || !any;
}

static int cma_set_timing(struct cma_id *id, enum kcma_option option, u32 value)
{
	bool is_timeout = option == KCMA_OPTION_CONNECT_TIMEOUT_MS;

	if (!is_timeout && option != KCMA_OPTION_CONNECT_RETRIES)
		return cma_blame(id, KCMA_REASON_NOT_SUPPORTED, -ENOSYS);
	if (value > (is_timeout ? KCMA_MAX_CONNECT_TIMEOUT_MS : KCMA_MAX_CONNECT_RETRIES))
		return cma_blame(id, KCMA_REASON_BAD_ARGUMENT, -EINVAL);
	if (!cma_may_set_timing(id))
		return cma_blame(id, KCMA_REASON_NOT_SUPPORTED, -EOPNOTSUPP);
	if (!(is_timeout ? cma_state_has_wait_ahead(id->state) :
			   cma_state_may_yet_connect(id->state)))
		return cma_blame(id, KCMA_REASON_WRONG_STATE, -EALREADY);

	if (is_timeout) {
		WRITE_ONCE(id->connect_timeout_ms, value);
		WRITE_ONCE(id->connect_timeout_set, true);
	} else {
		id->connect_retries = (struct cma_u8_option){ .value = value, .set = true };
	}
	return 0;
}

/**
 * kcma_set_option - override a net.rdma_cm sysctl for one id
 * @cm_id: the id
 * @option: which
 * @value: used from the next connect on. The time-out also bounds an accept and a
 *	disconnect, and a listener's requests inherit it.
 *
 * Context: Process context, the id's handler included.
 * Return: 0, -EINVAL for a value out of range, -ENOSYS for an unknown option,
 * -EALREADY if it comes too late, or -EOPNOTSUPP on iWARP.
 */
int kcma_set_option(struct rdma_cm_id *cm_id, enum kcma_option option, u32 value)
{
	struct cma_id *id = to_cma_id(cm_id);

	cma_op_begin(id);
	return cma_op_end(id, KCMA_STEP_OPTION, cma_set_timing(id, option, value));
}
EXPORT_SYMBOL_GPL(kcma_set_option);

static int cma_refuse_option(struct cma_id *id, int err)
{
	cma_failure_record(id, KCMA_STEP_OPTION, KCMA_REASON_WRONG_STATE, err);
	return err;
}

/**
 * rdma_set_reuseaddr - let other such ids bind the same address and port
 * @cm_id: the id, not listening
 * @reuse: can be 0 only while the id is idle
 *
 * Context: Any.
 * Return: 0 or -EINVAL.
 */
int rdma_set_reuseaddr(struct rdma_cm_id *cm_id, int reuse)
{
	struct cma_id *id = to_cma_id(cm_id);
	unsigned long flags;
	bool allowed;

	spin_lock_irqsave(&id->lock, flags);
	/* Others may have bound on the strength of it, so it cannot be taken back. */
	allowed = reuse ? id->state != CMA_ST_LISTEN : id->state == CMA_ST_IDLE;
	if (allowed)
		WRITE_ONCE(id->reuseaddr, reuse);
	spin_unlock_irqrestore(&id->lock, flags);
	return allowed ? 0 : cma_refuse_option(id, -EINVAL);
}
EXPORT_SYMBOL(rdma_set_reuseaddr);

/**
 * rdma_set_afonly - confine a wildcard listener to its address family
 * @cm_id: an idle or bound id
 * @afonly: whether to
 *
 * Context: Any.
 * Return: 0 or -EINVAL.
 */
int rdma_set_afonly(struct rdma_cm_id *cm_id, int afonly)
{
	struct cma_id *id = to_cma_id(cm_id);
	unsigned long flags;
	bool allowed;

	spin_lock_irqsave(&id->lock, flags);
	allowed = id->state == CMA_ST_IDLE || id->state == CMA_ST_BOUND;
	if (allowed) {
		WRITE_ONCE(id->afonly.value, !!afonly);
		id->afonly.set = true;
	}
	spin_unlock_irqrestore(&id->lock, flags);
	return allowed ? 0 : cma_refuse_option(id, -EINVAL);
}
EXPORT_SYMBOL(rdma_set_afonly);

#if KCMA_HAVE_RESTRICT_NODE_TYPE
/**
 * rdma_restrict_node_type - confine an id to one kind of device
 * @cm_id: an idle id
 * @node_type: RDMA_NODE_IB_CA for InfiniBand and RoCE, RDMA_NODE_RNIC for iWARP,
 *	or 0 for any
 *
 * It narrows the choice of a device for an IP address, and a wildcard's devices.
 *
 * Context: Any.
 * Return: 0, -EINVAL for another type, or -EALREADY if the id is not idle.
 */
int rdma_restrict_node_type(struct rdma_cm_id *cm_id, u8 node_type)
{
	struct cma_id *id = to_cma_id(cm_id);
	unsigned long flags;
	bool allowed;

	if (node_type && node_type != RDMA_NODE_IB_CA && node_type != RDMA_NODE_RNIC) {
		cma_failure_record(id, KCMA_STEP_OPTION, KCMA_REASON_BAD_ARGUMENT, -EINVAL);
		return -EINVAL;
	}

	spin_lock_irqsave(&id->lock, flags);
	allowed = id->state == CMA_ST_IDLE;
	if (allowed)
		WRITE_ONCE(id->only_node_type, node_type);
	spin_unlock_irqrestore(&id->lock, flags);
	return allowed ? 0 : cma_refuse_option(id, -EALREADY);
}
EXPORT_SYMBOL(rdma_restrict_node_type);
#endif
