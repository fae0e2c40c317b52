/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Every difference between kernels. The rest of the tree is written for the
 * newest, and this gives its interfaces to the others. Each KCMA_HAVE_* is 0
 * or 1, and comes from a probe in scripts/probes/list.sh.
 */
#ifndef _KCMA_COMPAT_H
#define _KCMA_COMPAT_H

#include <kcma/probed.h>

/*
 * Three choices of the stock connection manager show in no header. Either answer
 * is safe on any kernel, so each follows a visible change that came with it.
 */

/* It fell from 18 in the same merge of the RDMA tree that brought the FLUSH verb. */
#define KCMA_ROCE_PACKET_LIFETIME	(KCMA_HAVE_FLUSH_ACCESS ? 16 : 18)

/* One commit reworked how ib_sa passes several paths, and changed both. */
#define KCMA_SA_UNKNOWN_RECORD_FAILS	KCMA_HAVE_SA_UNSIGNED_COUNT

/* Any route through lo counted, until the merge that brought service resolution. */
#define KCMA_LOOPBACK_ROUTES_ARE_LOCAL	(!KCMA_HAVE_RESOLVE_IB_SERVICE)

#if KCMA_HAVE_SA_UNSIGNED_COUNT
#define KCMA_SA_COUNT			unsigned int
#else
#define KCMA_SA_COUNT			int
#endif

#if KCMA_HAVE_CREATE_CQ_BUNDLE
#define KCMA_CREATE_CQ_ARGS		struct uverbs_attr_bundle
#else
#define KCMA_CREATE_CQ_ARGS		struct ib_udata
#endif

#if KCMA_HAVE_REG_MR_DMAH
#define KCMA_REG_MR_ARGS		struct ib_dmah *dmah, struct ib_udata
#else
#define KCMA_REG_MR_ARGS		struct ib_udata
#endif

/* Empty rows at the end of a sysctl table, for a kernel that is not told its size. */
#define KCMA_SYSCTL_TERMINATORS		(KCMA_HAVE_SYSCTL_SIZE ? 0 : 1)

/* define_trace.h redefines __assign_str() as it goes, so this needs a name of its own. */
#if KCMA_HAVE_SHORT_ASSIGN_STR
#define kcma_assign_str(field, source)	__assign_str(field)
#else
#define kcma_assign_str(field, source)	__assign_str(field, source)
#endif

#if !KCMA_HAVE_PREPARE_CM_MRA
#include <rdma/ib_cm.h>

static inline int ib_prepare_cm_mra(struct ib_cm_id *cm_id)
{
	const u8 service_timeout = 24;	/* about 69 s */

	return ib_send_cm_mra(cm_id, service_timeout | IB_CM_MRA_FLAG_DELAY, NULL, 0);
}
#endif

/* The names of events, as stock's tracepoints print them. */
#if KCMA_HAVE_TRACE_MISC
#define KCMA_TRACE_RDMA_H		"trace/misc/rdma.h"
#else
#define KCMA_TRACE_RDMA_H		"trace/events/rdma.h"
#endif

#if KCMA_HAVE_KUNIT_VISIBILITY
#include <kunit/visibility.h>
#else
#define EXPORT_SYMBOL_IF_KUNIT(symbol)
#define VISIBLE_IF_KUNIT static
#endif

#if !KCMA_HAVE_RANDOM_U32_BELOW
#include <linux/prandom.h>
#define get_random_u32_below(ceiling)	prandom_u32_max(ceiling)
#endif

#if !KCMA_HAVE_TIMER_DELETE_SYNC
#define timer_delete_sync(timer)	del_timer_sync(timer)
#endif

#if !KCMA_HAVE_TIMER_CONTAINER_OF
#define timer_container_of(var, timer, member) from_timer(var, timer, member)
#endif

#if !KCMA_HAVE_GENL_MCAST_CAP
#define GENL_MCAST_CAP_NET_ADMIN	GENL_UNS_ADMIN_PERM
#endif

#if !KCMA_HAVE_DST_RT6_INFO
#define dst_rt6_info(entry)		container_of(entry, struct rt6_info, dst)
#endif

#if !KCMA_HAVE_FD_FILE
#define fd_file(f)			((f).file)
#endif

#if !KCMA_HAVE_WQ_PERCPU
#define WQ_PERCPU			0
#endif

#if !KCMA_HAVE_SYSTEM_PERCPU_WQ
#define system_percpu_wq		system_wq
#endif

#if !KCMA_HAVE_SYSTEM_DFL_WQ
#define system_dfl_wq			system_unbound_wq
#endif

#if KCMA_HAVE_HEX_H
#include <linux/hex.h>
#endif

#if !KCMA_HAVE_SOCKADDR_UNSIZED
#include <linux/socket.h>
#define sockaddr_unsized		sockaddr
#endif

#endif /* _KCMA_COMPAT_H */
