/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Framing of a command: a header and a body in one write(). */
#ifndef LIBKCMA_COMMAND_H
#define LIBKCMA_COMMAND_H

#include <errno.h>
#include <string.h>
#include <unistd.h>
#include "libkcma.h"

/* @message starts with room for the header, as rdma-core's command structures do. */
static inline int submit(int fd, uint32_t cmd, void *message, size_t size, size_t reply_size)
{
	struct ucma_abi_cmd_hdr header = {
		.cmd = cmd,
		.in = size - sizeof(header),
		.out = reply_size < UINT16_MAX ? reply_size : UINT16_MAX,
	};

	memcpy(message, &header, sizeof(header));
	return write(fd, message, size) < 0 ? -errno : 0;
}

#endif
