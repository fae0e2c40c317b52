// SPDX-License-Identifier: GPL-2.0
/* The provider's side of iw_cm. Any QP number will do: it only picks one of a fixed set of ends. */
#include <kcma/compat.h>
#include <linux/module.h>
#include <net/ipv6.h>
#include <rdma/iw_cm.h>

#include "quirks.h"
#include "vrnic.h"

#define ENDS		512
#define REPLY_TIMEOUT	(2 * HZ)

struct end {
	struct ib_qp qp;		/* what iw_cm holds, and modifies to close the connection */
	struct iw_cm_id *id;		/* NULL while the end is free */
	struct end *peer;		/* NULL while it awaits a reply */
	unsigned long request;		/* its number; the remainder by ENDS is the end's index */
	unsigned long deadline;
	struct delayed_work timeout;
};

struct listener {
	struct list_head link;
	struct iw_cm_id *id;
};

static int last_backlog;
module_param(last_backlog, int, 0444);
MODULE_PARM_DESC(last_backlog, "Result: the backlog of the latest listener");

struct vrnic_quirks vrnic_quirks;
EXPORT_SYMBOL_GPL(vrnic_quirks);

static DEFINE_MUTEX(lock);
static struct end ends[ENDS];
static LIST_HEAD(listeners);

static int send_event(struct iw_cm_id *id, struct iw_cm_event *event)
{
	if (vrnic_quirks.edit_event)
		vrnic_quirks.edit_event(event);
	return id->event_handler(id, event);
}

static int tell(struct iw_cm_id *id, enum iw_cm_event_type type, int status)
{
	struct iw_cm_event event = {
		.event = type, .status = status,
		.local_addr = id->m_local_addr, .remote_addr = id->m_remote_addr,
	};

	return send_event(id, &event);
}

static void occupy(struct end *end, struct iw_cm_id *id)
{
	id->add_ref(id);
	end->id = id;
}

static void finish(struct end *end, enum iw_cm_event_type type, int status)
{
	lockdep_assert_held(&lock);
	tell(end->id, type, status);
	end->id->rem_ref(end->id);
	end->id = NULL;
	end->peer = NULL;
}

static bool is_calling(const struct end *end)
{
	return end->id && !end->peer;
}

static void time_out(struct work_struct *work)
{
	struct end *end = container_of(work, struct end, timeout.work);

	mutex_lock(&lock);
	if (is_calling(end) && time_after_eq(jiffies, end->deadline))
		finish(end, IW_CM_EVENT_CONNECT_REPLY, -ETIMEDOUT);
	mutex_unlock(&lock);
}

static bool serves(const struct iw_cm_id *listener, const struct iw_cm_id *caller)
{
	const struct sockaddr_in6 *own6 = (void *)&listener->m_local_addr;
	const struct sockaddr_in6 *to6 = (void *)&caller->m_remote_addr;
	const struct sockaddr_in *own = (void *)own6, *to = (void *)to6;

	if (listener->device != caller->device || own->sin_family != to->sin_family ||
	    own->sin_port != to->sin_port)
		return false;
	if (own->sin_family == AF_INET)
		return !own->sin_addr.s_addr || own->sin_addr.s_addr == to->sin_addr.s_addr;
	return ipv6_addr_any(&own6->sin6_addr) || ipv6_addr_equal(&own6->sin6_addr, &to6->sin6_addr);
}

static int send_request(struct end *end)
{
	struct iw_cm_event event = {
		.event = IW_CM_EVENT_CONNECT_REQUEST, .provider_data = (void *)end->request,
		.local_addr = end->id->m_remote_addr, .remote_addr = end->id->m_local_addr,
	};
	struct listener *listener;

	list_for_each_entry(listener, &listeners, link)
		if (serves(listener->id, end->id))
			return send_event(listener->id, &event);
	return -ECONNREFUSED;
}

static int connect(struct iw_cm_id *id, struct iw_cm_conn_param *param)
{
	struct end *end = &ends[param->qpn % ENDS];
	int err = vrnic_quirks.before_connect ? vrnic_quirks.before_connect(id) : 0;

	if (err)
		return err;

	guard(mutex)(&lock);
	if (end->id)
		return -EBUSY;

	occupy(end, id);
	end->request += ENDS;
	end->deadline = jiffies + REPLY_TIMEOUT;
	mod_delayed_work(system_percpu_wq, &end->timeout, REPLY_TIMEOUT);
	if (send_request(end))
		finish(end, IW_CM_EVENT_CONNECT_REPLY, -ECONNREFUSED);
	return 0;
}

/* NULL if it has given up. iw_cm drops some requests unanswered, so they own no memory. */
static struct end *caller_of(const struct iw_cm_id *id)
{
	unsigned long request = (unsigned long)id->provider_data;
	struct end *end = &ends[request % ENDS];

	return is_calling(end) && end->request == request ? end : NULL;
}

static int accept(struct iw_cm_id *id, struct iw_cm_conn_param *param)
{
	struct end *end = &ends[param->qpn % ENDS], *caller;

	guard(mutex)(&lock);
	caller = caller_of(id);
	if (!caller)
		return -ECONNRESET;
	if (end->id) {
		finish(caller, IW_CM_EVENT_CONNECT_REPLY, -ECONNRESET);
		return -EBUSY;
	}

	occupy(end, id);
	end->peer = caller;
	caller->peer = end;
	tell(id, IW_CM_EVENT_ESTABLISHED, 0);
	tell(caller->id, IW_CM_EVENT_CONNECT_REPLY, 0);
	return 0;
}

static int reject(struct iw_cm_id *id, const void *data, u8 size)
{
	struct end *caller;

	guard(mutex)(&lock);
	caller = caller_of(id);
	if (!caller)
		return -ECONNRESET;
	finish(caller, IW_CM_EVENT_CONNECT_REPLY, -ECONNREFUSED);
	return 0;
}

/* A consumer's own QPs take no part in connections. */
static int modify_qp(struct ib_qp *qp, struct ib_qp_attr *attr, int mask, struct ib_udata *udata)
{
	struct end *end;

	if (qp->pd)
		return 0;

	guard(mutex)(&lock);
	end = container_of(qp, struct end, qp);
	if (end->peer) {
		tell(end->peer->id, IW_CM_EVENT_DISCONNECT, 0);
		finish(end->peer, IW_CM_EVENT_CLOSE, 0);
		finish(end, IW_CM_EVENT_CLOSE, 0);
	}
	return 0;
}

static struct ib_qp *get_qp(struct ib_device *device, int number)
{
	struct end *end = &ends[(u32)number % ENDS];

	if (READ_ONCE(end->id))
		return NULL;
	end->qp.device = device;
	return &end->qp;
}

static void count_qp_user(struct ib_qp *qp)
{
}

static int create_listen(struct iw_cm_id *id, int backlog)
{
	int err = vrnic_quirks.before_listen ? vrnic_quirks.before_listen(id) : 0;
	struct listener *listener;

	if (err)
		return err;
	last_backlog = backlog;
	listener = kmalloc(sizeof(*listener), GFP_KERNEL);
	if (!listener)
		return -ENOMEM;

	guard(mutex)(&lock);
	id->add_ref(id);
	id->provider_data = listener;
	listener->id = id;
	list_add(&listener->link, &listeners);
	return 0;
}

static int destroy_listen(struct iw_cm_id *id)
{
	struct listener *listener = id->provider_data;

	guard(mutex)(&lock);
	list_del(&listener->link);
	kfree(listener);
	id->rem_ref(id);
	return 0;
}

const struct ib_device_ops vrnic_cm_ops = {
	.iw_connect = connect,
	.iw_accept = accept,
	.iw_reject = reject,
	.iw_create_listen = create_listen,
	.iw_destroy_listen = destroy_listen,
	.iw_get_qp = get_qp,
	.iw_add_ref = count_qp_user,
	.iw_rem_ref = count_qp_user,
	.modify_qp = modify_qp,
};

void vrnic_cm_init(void)
{
	for (int i = 0; i < ENDS; i++) {
		ends[i].qp.real_qp = &ends[i].qp;
		ends[i].qp.qp_type = IB_QPT_RC;
		ends[i].qp.port = 1;
		ends[i].request = i;
		INIT_DELAYED_WORK(&ends[i].timeout, time_out);
	}
}

void vrnic_cm_exit(void)
{
	for (int i = 0; i < ENDS; i++) {
		cancel_delayed_work_sync(&ends[i].timeout);
		WARN_ON(ends[i].id);
	}
}
