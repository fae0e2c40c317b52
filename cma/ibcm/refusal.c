// SPDX-License-Identifier: GPL-2.0
/*
 * Tells a client why our kernel refused it. The reason's number travels in the
 * additional information of the REJ that ib_cm would have sent anyway, and which
 * stock does not read.
 */
#include "core/failure.h"
#include "core/netns.h"
#include "ibcm/refusal.h"

/* Only these are sent, and only these are believed. */
static bool cma_is_refusal(unsigned int reason)
{
	switch (reason) {
	case KCMA_REASON_ADDRESS_MISMATCH:
	case KCMA_REASON_ADDRESS_NOT_LOCAL:
	case KCMA_REASON_BAD_HEADER:
	case KCMA_REASON_DEVICE_HIDDEN:
	case KCMA_REASON_DEVICE_REMOVED:
	case KCMA_REASON_LINK_DOWN:
	case KCMA_REASON_NO_GID:
	case KCMA_REASON_NO_IPOIB_INTERFACE:
	case KCMA_REASON_NO_LISTENER:
	case KCMA_REASON_QP_TYPE_MISMATCH:
	case KCMA_REASON_REQUEST_UNANSWERED:
	case KCMA_REASON_REVERSE_ROUTE:
	case KCMA_REASON_SOURCE_GONE:
	case KCMA_REASON_WRONG_PORT:
		return true;
	}
	return false;
}

/* If this sends nothing, destroying @lower rejects the request without a reason. */
void cma_refusal_send(struct net *net, void *lower, enum kcma_reason reason)
{
	__be16 number = cpu_to_be16(reason);

	if (READ_ONCE(cma_net(net)->send_reject_reason) && cma_is_refusal(reason))
		ib_send_cm_rej(lower, IB_CM_REJ_CONSUMER_DEFINED, &number, sizeof(number), NULL, 0);
}

/* The peer's word goes into the record as a fact, and decides nothing. */
void cma_refusal_note(struct cma_id *id, const struct ib_cm_rej_event_param *rej)
{
	__be16 number;

	if (rej->reason != IB_CM_REJ_CONSUMER_DEFINED || rej->ari_length != sizeof(number))
		return;
	memcpy(&number, rej->ari, sizeof(number));
	if (cma_is_refusal(be16_to_cpu(number)))
		cma_note_facts(id, KCMA_REASON_PEER_REJECTED,
			       &(struct cma_facts){ .peer_reason = be16_to_cpu(number) });
}
