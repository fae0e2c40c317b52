/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * What kcma offers a kernel module beyond <rdma/rdma_cm.h>.
 *
 * Each call looks its function up in the rdma_cm.ko that is loaded. So a module
 * builds without kcma's Module.symvers, and the same binary runs on the stock
 * connection manager. symbol_get() needs a GPL-compatible MODULE_LICENSE().
 */
#ifndef _KCMA_CM_H
#define _KCMA_CM_H

#include <linux/module.h>
#include <rdma/rdma_cm.h>
#include <uapi/kcma.h>

/**
 * kcma_set_option - override a net.rdma_cm sysctl for one id
 * @cm_id: the id
 * @option: KCMA_OPTION_CONNECT_TIMEOUT_MS or KCMA_OPTION_CONNECT_RETRIES
 * @value: the time-out bounds each connect, accept and disconnect from its call
 *	on, and a listener's requests inherit it
 *
 * Context: Process context, the id's handler included.
 * Return: 0, -EINVAL for a value out of range, -EALREADY if it comes too late,
 * -EOPNOTSUPP on iWARP, or -ENOSYS on stock and for any other option.
 */
static inline int kcma_set_option(struct rdma_cm_id *cm_id, enum kcma_option option, u32 value)
{
	typeof(&kcma_set_option) exported = symbol_get(kcma_set_option);
	int err;

	if (!exported)
		return -ENOSYS;
	err = exported(cm_id, option, value);
	symbol_put(kcma_set_option);
	return err;
}

/**
 * kcma_why - ask for the cause of an id's latest call or event
 * @cm_id: the id
 * @why: its reason is KCMA_REASON_NONE if that did not fail, and always on stock
 *
 * Context: Any.
 */
static inline void kcma_why(struct rdma_cm_id *cm_id, struct kcma_why *why)
{
	typeof(&kcma_why) exported = symbol_get(kcma_why);

	*why = (struct kcma_why){};
	if (!exported)
		return;
	exported(cm_id, why);
	symbol_put(kcma_why);
}

#define __KCMA_NAME(upper, lower) #lower,

/**
 * kcma_reason_name - name a reason as the kcma command does
 * @reason: from kcma_why()
 *
 * Context: Any.
 * Return: a name such as "no_listener", or "unknown" for one newer than this header.
 */
static inline const char *kcma_reason_name(u32 reason)
{
	static const char *const names[] = { KCMA_REASONS(__KCMA_NAME) };

	return reason < ARRAY_SIZE(names) ? names[reason] : "unknown";
}

/**
 * kcma_step_name - name a step as the kcma command does
 * @step: from kcma_why()
 *
 * Context: Any.
 * Return: a name such as "connect", or "unknown" for one newer than this header.
 */
static inline const char *kcma_step_name(u32 step)
{
	static const char *const names[] = { KCMA_STEPS(__KCMA_NAME) };

	return step < ARRAY_SIZE(names) ? names[step] : "unknown";
}

#undef __KCMA_NAME

#endif /* _KCMA_CM_H */
