// SPDX-License-Identifier: GPL-2.0
/* kcma status. It works whichever modules are loaded. */
#include <glob.h>
#include <limits.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include "command.h"

static json_object *names_in(const char *directory, const char *pattern)
{
	json_object *names = json_object_new_array();
	char path[PATH_MAX];
	glob_t found;

	snprintf(path, sizeof(path), "%s/%s", directory, pattern);
	glob(path, 0, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++)
		json_object_array_add(names,
				      json_object_new_string(escaped(basename(found.gl_pathv[i]))));
	globfree(&found);
	return names;
}

static json_object *describe_module(const char *name)
{
	json_object *module = json_object_new_object();
	char directory[64];

	snprintf(directory, sizeof(directory), "/sys/module/%s", name);
	add_text(module, "origin", module_origin(name));
	if (module_version(name))
		add_text(module, "version", escaped(module_version(name)));
	add_number(module, "references", atoi(read_text(directory, "refcnt")));
	json_object_object_add(module, "modules", names_in(directory, "holders/*"));
	return module;
}

/* Those that have the device open, among the processes that the caller may inspect. */
static json_object *find_processes(void)
{
	json_object *processes = json_object_new_array();
	struct stat device, file;
	int last_pid = 0;
	glob_t fds;

	if (stat(KCMA_DEVICE, &device))
		return processes;
	glob("/proc/[0-9]*/fd/*", 0, NULL, &fds);
	for (size_t i = 0; i < fds.gl_pathc; i++) {
		int pid = atoi(fds.gl_pathv[i] + strlen("/proc/"));
		json_object *process;
		char directory[32];

		if (pid == last_pid || stat(fds.gl_pathv[i], &file) || !S_ISCHR(file.st_mode) ||
		    file.st_rdev != device.st_rdev)
			continue;
		last_pid = pid;
		snprintf(directory, sizeof(directory), "/proc/%d", pid);
		process = json_object_new_object();
		add_number(process, "pid", pid);
		add_text(process, "owner", escaped(read_text(directory, "comm")));
		json_object_array_add(processes, process);
	}
	globfree(&fds);
	return processes;
}

static void print_users(json_object *module, const char *key, const char *label)
{
	json_object *users = json_object_object_get(module, key);

	for (size_t i = 0; users && i < json_object_array_length(users); i++) {
		json_object *user = json_object_array_get_idx(users, i);

		printf("    %s %s\n", label, json_object_is_type(user, json_type_string) ?
		       json_object_get_string(user) : owner_of(user));
	}
}

static void print_module(const char *name, json_object *module)
{
	const char *origin = text_of(module, "origin", "");
	int64_t references = number_of(module, "references");

	if (!strcmp(origin, "absent")) {
		printf("%s: not loaded\n", name);
		return;
	}
	printf("%s: %s, %" PRId64 " reference%s", name, origin, references,
	       references == 1 ? "" : "s");
	if (text_of(module, "version", NULL))
		printf(", version %s", text_of(module, "version", NULL));
	putchar('\n');
	print_users(module, "modules", "module");
	print_users(module, "processes", "process");
	print_users(module, "configfs", "configfs directory");
}

static bool origin_is(json_object *module, const char *origin)
{
	return !strcmp(text_of(module, "origin", ""), origin);
}

static void add_problem(json_object *problems, const char *text)
{
	json_object_array_add(problems, json_object_new_string(text));
}

static const char *cause_of_fall_back(void)
{
	struct utsname system;
	char path[PATH_MAX];

	uname(&system);
	snprintf(path, sizeof(path), "/usr/lib/kcma/modules/%s/rdma_cm.ko", system.release);
	return access(path, F_OK) ? "Fell back to stock: kcma has no modules for this kernel." :
	       "Fell back to stock: kcma's modules did not load (see dmesg), were installed after stock was loaded, or kcma-switch chose stock.";
}

/* Adds what would keep every program from connecting, and returns whether nothing does. */
static bool check_access(json_object *problems, json_object *devices)
{
	size_t count = json_object_array_length(devices), usable = 0;
	/* Opening the device would load the module. */
	bool loaded = strcmp(module_origin("rdma_ucm"), "absent");
	int fd = loaded ? kcma_open(0) : -ENOENT;
	char text[256];

	if (fd < 0) {
		snprintf(text, sizeof(text), "No program can connect: " KCMA_DEVICE ": %s.%s",
			 strerror(-fd), loaded ? "" : " Try 'modprobe rdma_ucm'.");
		add_problem(problems, text);
	} else {
		close(fd);
	}
	for (size_t i = 0; i < count; i++)
		usable += !text_of(json_object_array_get_idx(devices, i), "problem", NULL);
	if (!usable)
		add_problem(problems, count ? "No program can connect: no device can be opened." :
			    "No program can connect: there is no RDMA device here; see 'rdma link'.");
	return fd >= 0 && usable;
}

static void print_report(json_object *report)
{
	json_object *devices = json_object_object_get(report, "devices");
	json_object *problems = json_object_object_get(report, "problems");

	print_module("rdma_cm", json_object_object_get(report, "rdma_cm"));
	print_module("rdma_ucm", json_object_object_get(report, "rdma_ucm"));
	printf("command: version " VERSION "\nboot: %s\n", text_of(report, "boot", ""));
	for (size_t i = 0; i < json_object_array_length(devices); i++) {
		json_object *device = json_object_array_get_idx(devices, i);

		printf("device %s: %s\n", text_of(device, "dev", ""),
		       text_of(device, "problem", text_of(device, "uverbs", "")));
	}
	for (size_t i = 0; i < json_object_array_length(problems); i++)
		puts(json_object_get_string(json_object_array_get_idx(problems, i)));
	if (geteuid())
		puts("Other users' processes are shown only to root.");
}

int run_status(const struct options *options)
{
	json_object *cm = describe_module("rdma_cm"), *ucm = describe_module("rdma_ucm");
	json_object *report = json_object_new_object(), *problems = json_object_new_array();
	json_object *devices = list_devices();
	int status = EXIT_YES;

	json_object_object_add(cm, "configfs", names_in("/sys/kernel/config/rdma_cm", "*"));
	json_object_object_add(ucm, "processes", find_processes());
	if (fell_back())
		add_problem(problems, cause_of_fall_back());
	if (!check_access(problems, devices))
		status = EXIT_UNAVAILABLE;
	if (origin_is(cm, "stock") || origin_is(ucm, "stock"))
		status = EXIT_NO;

	json_object_object_add(report, "rdma_cm", cm);
	json_object_object_add(report, "rdma_ucm", ucm);
	add_text(report, "version", VERSION);
	add_text(report, "boot", boot_choice());
	json_object_object_add(report, "devices", devices);
	json_object_object_add(report, "problems", problems);
	if (options->json)
		puts(json_text(report));
	else
		print_report(report);
	json_object_put(report);
	return status;
}
