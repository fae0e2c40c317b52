// SPDX-License-Identifier: GPL-2.0
/* The kernel's files that the tests read and write. */
#include <fcntl.h>
#include <sched.h>
#include <sys/syscall.h>
#include "torture.h"

#define PROC_DIRECTORY "/proc/thread-self/net/rdma_cm/"

static int open_file(const char *path, int flags)
{
	int fd = open(path, flags | O_CLOEXEC);

	if (fd < 0)
		FAIL("cannot open %s: %s", path, strerror(errno));
	return fd;
}

long read_number(const char *path)
{
	int fd = open_file(path, O_RDONLY);
	char text[32] = {};

	OK(SYS(read(fd, text, sizeof(text) - 1)));
	close(fd);
	return strtoul(text, NULL, 0);
}

void write_number(const char *path, long value)
{
	int fd = open_file(path, O_WRONLY);

	OK(SYS(dprintf(fd, "%ld", value)));
	close(fd);
}

void write_address(const char *path, unsigned long address)
{
	int fd = open_file(path, O_WRONLY);

	OK(SYS(dprintf(fd, "%#lx", address)));
	close(fd);
}

/* Returns the file's length or a negative errno. */
static long read_through(const char *path)
{
	long fd = SYS(open(path, O_RDONLY | O_CLOEXEC)), total = 0, length;
	char buffer[4096];

	if (fd < 0)
		return fd;
	while ((length = SYS(read(fd, buffer, sizeof(buffer)))) > 0)
		total += length;
	close(fd);
	return length ?: total;
}

int read_proc_files(void)
{
	static const char *const paths[] = {
		PROC_DIRECTORY "ids", PROC_DIRECTORY "stats", PROC_DIRECTORY "failures",
	};
	long result = 0;

	for (size_t i = 0; i < ARRAY_SIZE(paths) && result >= 0; i++)
		result = read_through(paths[i]);
	return result < 0 ? result : 0;
}

void expect_no_ids(void)
{
	AWAIT(!OK(read_through(PROC_DIRECTORY "ids")));
}

static int peers_file(void)
{
	static int fd;

	fd = fd ?: open_file("/sys/kernel/debug/peers", O_RDWR);
	return fd;
}

int order_peers(struct peers_order order, const union address *addr)
{
	long result;

	if (addr)
		memcpy(order.address, addr, sizeof(*addr));
	result = SYS(write(peers_file(), &order, sizeof(order)));
	return result < 0 ? result : 0;
}

unsigned int peers_owed_events(void)
{
	uint32_t owed;

	OK(SYS(read(peers_file(), &owed, sizeof(owed))));
	return owed;
}

void settle(void)
{
	static int fd;
	char text[64] = {};

	if (!fd) {
		fd = OK(SYS(open("/proc/loadavg", O_RDONLY | O_CLOEXEC)));
		OK(SYS(sched_setscheduler(0, SCHED_IDLE, &(struct sched_param){})));
	}
	while (OK(SYS(pread(fd, text, sizeof(text) - 1, 0))) && !strstr(text, " 1/"))
		sched_yield();
}

int load_module(const char *name)
{
	char path[256];
	int fd, result;

	snprintf(path, sizeof(path), "%s/%s.ko", getenv("CM_DIR"), name);
	fd = open_file(path, O_RDONLY);
	result = SYS(syscall(SYS_finit_module, fd, "", 0));
	close(fd);
	return result;
}

int unload_module(const char *name)
{
	return SYS(syscall(SYS_delete_module, name, O_NONBLOCK));
}
