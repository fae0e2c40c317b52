// SPDX-License-Identifier: GPL-2.0
/* What the host's files say of its modules and devices, whichever modules are loaded. */
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include "command.h"

#define VERSION_PREFIX "kcma-"

/* Without its last newline, in a buffer that the next call reuses; "" if it cannot be read. */
const char *read_text(const char *directory, const char *name)
{
	static char text[4096];
	char path[PATH_MAX];
	size_t size = 0;
	FILE *file;

	snprintf(path, sizeof(path), "%s/%s", directory, name);
	file = fopen(path, "re");
	if (file) {
		size = fread(text, 1, sizeof(text) - 1, file);
		fclose(file);
	}
	text[size && text[size - 1] == '\n' ? size - 1 : size] = '\0';
	return text;
}

/* NULL unless the module is loaded and kcma's. */
const char *module_version(const char *name)
{
	char directory[64];
	const char *version;

	snprintf(directory, sizeof(directory), "/sys/module/%s", name);
	version = read_text(directory, "version");
	return strncmp(version, VERSION_PREFIX, strlen(VERSION_PREFIX)) ? NULL :
	       version + strlen(VERSION_PREFIX);
}

const char *module_origin(const char *name)
{
	char directory[64];

	snprintf(directory, sizeof(directory), "/sys/module/%s", name);
	return access(directory, F_OK) ? "absent" : module_version(name) ? "kcma" : "stock";
}

static bool kernel_argument_pins_stock(void)
{
	char *rest = strdupa(read_text("/proc", "cmdline")), *word;

	while ((word = strsep(&rest, " ")))
		if (!strcmp(word, "kcma.off") || !strcmp(word, "kcma.off=1"))
			return true;
	return false;
}

/* What the next load of rdma_cm will do, by the tests that host/lib/load makes. */
const char *boot_choice(void)
{
	if (access("/usr/lib/kcma/modules", F_OK))
		return "not_installed";
	if (kernel_argument_pins_stock())
		return "pinned";
	return access("/etc/kcma/off", F_OK) ? "on" : "off";
}

bool fell_back(void)
{
	return !strcmp(boot_choice(), "on") && !strcmp(module_origin("rdma_cm"), "stock");
}

/* Opening the file also tests a container's device cgroup, which access() does not. */
static void add_uverbs(json_object *device, const char *name)
{
	char path[PATH_MAX] = "", problem[PATH_MAX + 128];
	glob_t found;
	int fd;

	glob("/sys/class/infiniband_verbs/uverbs*", 0, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++)
		if (!strcmp(read_text(found.gl_pathv[i], "ibdev"), name))
			snprintf(path, sizeof(path), "/dev/infiniband/%s",
				 basename(found.gl_pathv[i]));
	globfree(&found);
	if (!*path) {
		add_text(device, "problem",
			 "It has no uverbs file: ib_uverbs is not loaded, or its driver has no verbs for programs.");
		return;
	}

	add_text(device, "uverbs", path);
	fd = open(path, O_RDWR | O_CLOEXEC);
	if (fd >= 0) {
		close(fd);
		return;
	}
	snprintf(problem, sizeof(problem), "%s: %s. %s", path, strerror(errno),
		 errno == ENOENT ? "udev makes it; a container must be given it." :
		 "Check its permissions, and a container's list of allowed devices.");
	add_text(device, "problem", problem);
}

/* Each RDMA device of this namespace, with a "problem" if the caller cannot open it. */
json_object *list_devices(void)
{
	json_object *devices = json_object_new_array();
	glob_t found;

	glob("/sys/class/infiniband/*", 0, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++) {
		json_object *device = json_object_new_object();

		add_text(device, "dev", escaped(basename(found.gl_pathv[i])));
		add_text(device, "node_guid", read_text(found.gl_pathv[i], "node_guid"));
		add_uverbs(device, basename(found.gl_pathv[i]));
		json_object_array_add(devices, device);
	}
	globfree(&found);
	return devices;
}
