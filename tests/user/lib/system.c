// SPDX-License-Identifier: GPL-2.0
/* Commands, the files of /proc and /sys, and netlink. */
#include <fcntl.h>
#include <stdarg.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <linux/netlink.h>
#include <rdma/rdma_netlink.h>
#include "harness.h"

bool kernel_since(unsigned int major, unsigned int minor)
{
	unsigned int its_major, its_minor;
	struct utsname name;

	OK(SYS(uname(&name)));
	EXPECT_EQ(sscanf(name.release, "%u.%u", &its_major, &its_minor), 2);
	return its_major != major ? its_major > major : its_minor >= minor;
}

int shell(const char *format, ...)
{
	char command[4096];
	va_list args;
	int length, status;

	va_start(args, format);
	length = vsnprintf(command, sizeof(command), format, args);
	va_end(args);
	EXPECT(length < (int)sizeof(command));
	status = OK(SYS(system(command)));
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

static char *read_all(FILE *stream, const char *name)
{
	char *text = NULL;
	size_t room;

	if (!stream)
		FAIL("%s: %s", name, strerror(errno));
	if (getdelim(&text, &room, '\0', stream) < 0) {
		free(text);
		return strdup("");
	}
	return text;
}

char *output_of(const char *command)
{
	FILE *stream = popen(command, "r");
	char *text = read_all(stream, command);

	if (pclose(stream))
		FAIL("'%s' failed", command);
	return text;
}

char *read_file(const char *path)
{
	FILE *stream = fopen(path, "r");
	char *text = read_all(stream, path);

	fclose(stream);
	return text;
}

int try_write_file(const char *path, const char *text)
{
	int fd = SYS(open(path, O_WRONLY)), result;

	if (fd < 0)
		return fd;
	result = SYS(write(fd, text, strlen(text)));
	close(fd);
	return result;
}

void write_file(const char *path, const char *text)
{
	expect_result(HERE, path, try_write_file(path, text), 0);
}

int become_local_service(void)
{
	struct sockaddr_nl group = { AF_NETLINK, .nl_groups = 1 << (RDMA_NL_GROUP_LS - 1) };
	int fd = OK(SYS(socket(AF_NETLINK, SOCK_RAW, NETLINK_RDMA)));

	OK(SYS(bind(fd, (struct sockaddr *)&group, sizeof(group))));
	return fd;
}
