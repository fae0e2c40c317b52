/* SPDX-License-Identifier: GPL-2.0 */
/* Every difference between the supported kernels, 6.1 and 6.12. */
#ifndef _KCMA_COMPAT_H
#define _KCMA_COMPAT_H

#include <linux/version.h>

#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 12, 0)

#include <kunit/visibility.h>

#define KCMA_ROCE_PACKET_LIFETIME	16
#define KCMA_IWARP_GID_HAS_NETDEV	true
#define KCMA_SA_UNKNOWN_RECORD_FAILS	true
#define KCMA_SA_COUNT			unsigned int
#define KCMA_SYSCTL_TERMINATORS		0
#define KCMA_CREATE_CQ_ARGS		struct uverbs_attr_bundle

#else

#define KCMA_ROCE_PACKET_LIFETIME	18
#define KCMA_IWARP_GID_HAS_NETDEV	false
#define KCMA_SA_UNKNOWN_RECORD_FAILS	false
#define KCMA_SA_COUNT			int
#define KCMA_SYSCTL_TERMINATORS		1
#define KCMA_CREATE_CQ_ARGS		struct ib_udata

#define EXPORT_SYMBOL_IF_KUNIT(symbol)
#define fd_file(f)			((f).file)

#endif

#endif /* _KCMA_COMPAT_H */
