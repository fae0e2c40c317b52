/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KCMA_VERSION_H
#define _KCMA_VERSION_H

/* The modules, the library, the command and the packages all take it from here. */
#define KCMA_VERSION "1.1.0"

/* In /sys/module/<name>/version, the prefix tells our modules from stock's. */
#define KCMA_MODULE_VERSION "kcma-" KCMA_VERSION

#endif /* _KCMA_VERSION_H */
