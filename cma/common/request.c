// SPDX-License-Identifier: GPL-2.0
/*
 * Turns a request into a child id and a CONNECT_REQUEST event. The handler_mutex
 * of the listener, or of its endpoint, is held throughout, outside the child's.
 */
#include "common/create.h"
#include "common/listener.h"
#include "common/orphan.h"
#include "common/request.h"
#include "common/teardown.h"
#include "core/restrack.h"

/* Records trouble with a request that has no child. @listener, if any, is listening. */
void cma_request_record(const struct cma_request *request, struct cma_id *listener,
			enum kcma_reason reason, int error)
{
	struct cma_failure failure = {
		.why = { .error = error, .reason = reason, .step = KCMA_STEP_REQUEST },
		.facts = request->facts,
	};

	if (listener) {
		spin_lock_irq(&listener->lock);
		listener->why = failure.why;
		cma_failure_summarise(listener, &failure.who);
		spin_unlock_irq(&listener->lock);
	}
	failure.who.ps = request->ps;
	failure.who.src = request->local;
	failure.who.dst = request->remote;
	strscpy(failure.who.dev, request->port->dev->ib->name, sizeof(failure.who.dev));
	failure.facts.port_num = request->port->num;
	failure.facts.transport = request->port->transport->kind;
	cma_failure_record_stray(request->net, &failure);
}

/* A datagram's refusal has no room for a reason, and -ENOMEM asks for silence. */
static void cma_request_tell_peer(const struct cma_request *request, enum kcma_reason reason,
				  int error)
{
	const struct cma_protocol *protocol = request->port->transport->protocol;

	if (protocol->refuse && request->qp_type != IB_QPT_UD && error != -ENOMEM)
		protocol->refuse(request->net, request->lower, reason);
}

/* Returns @error, for the lower layer's callback to return. */
int cma_request_refuse(const struct cma_request *request, struct cma_id *listener,
		       enum kcma_reason reason, int error)
{
	cma_request_record(request, listener, reason, error);
	cma_request_tell_peer(request, reason, error);
	return error;
}

/* For a request that its consumer will never answer. */
void cma_request_give_up(struct cma_id *child)
{
	lockdep_assert_held(&child->op_mutex);
	cma_failure_record(child, KCMA_STEP_REQUEST, KCMA_REASON_REQUEST_UNANSWERED, -ECONNREFUSED);
	if (child->lower && cma_protocol(child)->refuse && !cma_id_is_datagram(child))
		cma_protocol(child)->refuse(cma_id_net(child), child->lower,
					    KCMA_REASON_REQUEST_UNANSWERED);
}

/* Returns the handler's verdict, or why it could not be asked. */
static int cma_request_announce(struct cma_request *request, struct cma_id *child)
{
	struct cma_report report = { .input = CMA_IN_REQUEST };
	enum kcma_reason reason;
	int err;

	mutex_lock(&child->op_mutex);
	cma_id_set_addrs(child, &request->local, &request->remote);
	err = request->adopt(request, child, &report.event);
	if (err) {
		reason = cma_take_blame(child, err);
		cma_failure_record(child, KCMA_STEP_REQUEST, reason, err);
		mutex_unlock(&child->op_mutex);
		cma_request_tell_peer(request, reason, err);
		return err;
	}
	cma_id_set_lower(child, request->lower);
	cma_restrack_add(child);

	err = cma_event_call(child, &report);
	if (err && !child->why.reason)
		cma_failure_record(child, KCMA_STEP_REQUEST, KCMA_REASON_REJECTED_LOCALLY, err);
	return err;
}

/*
 * An unanswered request goes back to the lower layer with the verdict, since
 * -ENOMEM there means "let the peer repeat its REQ". Once the consumer has answered,
 * the lower id may have more callbacks coming, and is ours to destroy.
 */
static int cma_request_condemn(struct cma_id *child, int verdict)
{
	bool unanswered;

	mutex_lock(&child->op_mutex);
	unanswered = child->state == CMA_ST_IDLE || child->state == CMA_ST_REQUEST_RECEIVED;
	cma_id_apply(child, CMA_IN_DESTROY);
	if (unanswered)
		cma_id_set_lower(child, NULL);
	mutex_unlock(&child->op_mutex);
	return unanswered ? verdict : 0;
}

static struct cma_id *cma_request_spawn(struct cma_request *request, struct cma_id *listener)
{
	struct cma_id *child;

	if (!cma_listen_is_open(listener) ||
	    READ_ONCE(request->endpoint->state) == CMA_ST_DESTROYING)
		return ERR_PTR(cma_request_refuse(request, NULL, KCMA_REASON_NO_LISTENER,
						  -ECONNABORTED));
	if (!request->qp_type_fits)
		return ERR_PTR(cma_request_refuse(request, listener, KCMA_REASON_QP_TYPE_MISMATCH,
						  -EINVAL));

	if (request->inspect)
		request->inspect(request, listener);
	child = cma_create_from(listener, request->ps, request->qp_type);
	if (!child)
		return ERR_PTR(cma_request_refuse(request, listener, KCMA_REASON_NO_MEMORY,
						  -ENOMEM));

	cma_id_publish(child, listener);
	return child;
}

/* Call from the lower layer's callback, and return the result to it. */
int cma_request_offer(struct cma_request *request, struct cma_id *listener)
{
	/*
	 * A kernel consumer's handler can wait for iw_cm's one thread, which must then
	 * not be waiting for the listener. So its devices each have their own lock.
	 */
	struct mutex *lock = listener->res.user ? &listener->handler_mutex :
						  &request->endpoint->handler_mutex;
	struct cma_id *child;
	int verdict, result = 0;

	cma_orphan_prevent(listener);
	mutex_lock_nested(lock, CMA_HANDLER_LISTENER);
	child = cma_request_spawn(request, listener);
	if (IS_ERR(child)) {
		mutex_unlock(lock);
		return PTR_ERR(child);
	}

	/* The handler may pass the child to a thread that destroys it at once. */
	cma_id_get(child);
	mutex_lock_nested(&child->handler_mutex, CMA_HANDLER_NEW_CHILD);
	verdict = cma_request_announce(request, child);
	if (verdict) {
		result = cma_request_condemn(child, verdict);
		cma_failure_share(listener, child);
	} else if (READ_ONCE(child->state) == CMA_ST_REQUEST_RECEIVED) {
		/*
		 * The handler_mutex keeps the lower id alive. Taking the op_mutex too
		 * could run the reader that the handler woke, only to block on ours.
		 */
		if (request->hold)
			request->hold(child);
		if (!child->res.user)
			cma_orphan_watch(child, listener);
	}
	mutex_unlock(&child->handler_mutex);
	mutex_unlock(lock);

	if (verdict)
		cma_teardown(child, CMA_FROM_LOWER);
	cma_id_put(child);
	return result;
}
