// SPDX-License-Identifier: GPL-2.0
/* The virtual HCA's controls. */
#include <fcntl.h>
#include <stdarg.h>
#include "opensm.h"

#define CONTROLS "/sys/kernel/debug/vhca/"

void fabric(const char *format, ...)
{
	int fd = OK(SYS(open(CONTROLS "control", O_WRONLY)));
	char command[1024];
	va_list args;

	va_start(args, format);
	vsnprintf(command, sizeof(command), format, args);
	va_end(args);
	if (write(fd, command, strlen(command)) < 0)
		FAIL("vhca refused '%s': %m", command);
	close(fd);
}

static const char *contents(const char *path)
{
	int fd = OK(SYS(open(path, O_RDONLY)));
	static char text[4096];

	text[OK(SYS(read(fd, text, sizeof(text) - 1)))] = '\0';
	close(fd);
	return text;
}

bool under_opensm(void)
{
	return *contents("/sys/module/vhca/parameters/managed") == 'Y';
}

int sent(const char *kind)
{
	const char *line = contents(CONTROLS "counts");
	size_t length = strlen(kind);

	for (; *line; line = strchr(line, '\n') + 1)
		if (!strncmp(line, kind, length) && line[length] == ' ')
			return atoi(line + length);
	FAIL("no MAD is of kind %s", kind);
}

const char *memberships(void)
{
	return under_opensm() ? opensm_memberships() : contents(CONTROLS "groups");
}

void settle(void)
{
	usleep(50000);
}

void clean_fabric(void)
{
	fabric("capture off");
	fabric("reset");
	restore_opensm();
	if (!access("/sys/class/infiniband/vhca2", F_OK))
		fabric("unplug 2");
	/* Long enough for the last case's connections to leave time-wait. */
	sleep(1);
	fabric("reset");
}
