// SPDX-License-Identifier: GPL-2.0
/* kcma status. It works whichever modules are loaded. */
#include <glob.h>
#include <limits.h>
#include <sys/stat.h>
#include "command.h"

/* Without its last newline, in a buffer that the next call reuses; "" if it cannot be read. */
static const char *read_text(const char *directory, const char *name)
{
	static char text[64];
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

static const char *origin_of_rdma_cm(void)
{
	return access(PROC_DIR, F_OK) ? "stock" : "kcma";
}

static const char *origin_of_rdma_ucm(void)
{
	return access("/proc/sys/net/rdma_ucm/max_ids_per_user", F_OK) ? "stock" : "kcma";
}

static json_object *describe_module(const char *name, const char *origin)
{
	json_object *module = json_object_new_object();
	char directory[64];

	snprintf(directory, sizeof(directory), "/sys/module/%s", name);
	add_text(module, "origin", access(directory, F_OK) ? "absent" : origin);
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
	printf("%s: %s, %" PRId64 " reference%s\n", name, origin, references,
	       references == 1 ? "" : "s");
	print_users(module, "modules", "module");
	print_users(module, "processes", "process");
	print_users(module, "configfs", "configfs directory");
}

static bool origin_is(json_object *module, const char *origin)
{
	return !strcmp(text_of(module, "origin", ""), origin);
}

int run_status(const struct options *options)
{
	json_object *cm = describe_module("rdma_cm", origin_of_rdma_cm());
	json_object *ucm = describe_module("rdma_ucm", origin_of_rdma_ucm());
	json_object *report = json_object_new_object();
	int status = EXIT_YES;

	json_object_object_add(cm, "configfs", names_in("/sys/kernel/config/rdma_cm", "*"));
	json_object_object_add(ucm, "processes", find_processes());
	json_object_object_add(report, "rdma_cm", cm);
	json_object_object_add(report, "rdma_ucm", ucm);
	if (options->json) {
		puts(json_text(report));
	} else {
		print_module("rdma_cm", cm);
		print_module("rdma_ucm", ucm);
		if (geteuid())
			puts("Other users' processes are shown only to root.");
	}
	if (origin_is(cm, "absent"))
		status = EXIT_UNAVAILABLE;
	else if (origin_is(cm, "stock") || origin_is(ucm, "stock"))
		status = EXIT_NO;
	json_object_put(report);
	return status;
}
