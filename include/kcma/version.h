/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KCMA_VERSION_H
#define _KCMA_VERSION_H

/* In /sys/module/<name>/version, the prefix tells our modules from stock's. */
#define KCMA_VERSION "kcma-0.1.0"

#endif /* _KCMA_VERSION_H */
