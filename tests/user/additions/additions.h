/* SPDX-License-Identifier: GPL-2.0 */
/* What a program can rely on in kcma's additions. The guest's clock skips idle time. */
#ifndef ADDITIONS_H
#define ADDITIONS_H

#include "harness.h"

#define SILENT4 "192.0.2.99"

static inline const char *cause_of(const struct end *end)
{
	struct kcma_why why;

	OK(kcma_why(end->fd, end->id, &why));
	return kcma_reason_name(why.reason);
}

#define EXPECT_CAUSE(end, name) \
	(strcmp(cause_of(end), name) ? FAIL("%s, expected %s", cause_of(end), name) : (void)0)

static inline int try_connect(struct end *end)
{
	struct ucma_abi_conn_param param = conn_param(end);

	return kcma_connect(end->fd, end->id, &param, NULL);
}

#endif
