// SPDX-License-Identifier: GPL-2.0
/* kcma check: which ports and addresses it tries, and its report. */
#include <glob.h>
#include <ifaddrs.h>
#include <limits.h>
#include <netdb.h>
#include <sys/utsname.h>
#include "check.h"

#define DEVICES "/sys/class/infiniband/"

struct check {
	const struct options *options;
	struct rdma_event_channel *channel;
	struct ifaddrs *addresses;
	unsigned int passed, failed, unchecked;
	/* What is being checked */
	char device[NAME_MAX + 1], address[NI_MAXHOST];
	unsigned int port;
	json_object *steps;
};

/* Adds the first line of the file, unless it is missing or empty. */
static void add_file(json_object *record, const char *key, const char *directory, const char *name)
{
	char path[PATH_MAX], line[128];
	FILE *file;

	snprintf(path, sizeof(path), "%s/%s", directory, name);
	file = fopen(path, "re");
	if (!file)
		return;
	if (fscanf(file, "%127[ -~]", line) == 1)
		add_text(record, key, line);
	fclose(file);
}

static void print_facts(const struct check *check, json_object *record)
{
	if (check->options->json)
		return;
	json_object_object_foreach(record, key, value)
		printf("%-11s %s\n", key, json_object_get_string(value));
	fflush(stdout);
}

static json_object *describe_host(void)
{
	json_object *host = json_object_new_object();
	struct utsname system;

	uname(&system);
	add_text(host, "kcma", VERSION);
	add_text(host, "kernel", system.release);
	add_text(host, "machine", system.machine);
	add_text(host, "rdma_cm", "stock");
	add_file(host, "rdma_cm", "/sys/module/rdma_cm", "version");
	add_text(host, "rdma_ucm", "stock");
	add_file(host, "rdma_ucm", "/sys/module/rdma_ucm", "version");
	return host;
}

static json_object *describe_port(const struct check *check, const char *directory)
{
	static const char *const files[][2] = {
		{ "state", "state" }, { "link_layer", "link_layer" }, { "rate", "rate" },
		{ "node_type", "../../node_type" }, { "adapter", "../../hca_type" },
		{ "board", "../../board_id" }, { "firmware", "../../fw_ver" },
		{ "modalias", "../../device/modalias" },
	};
	json_object *port = json_object_new_object();

	add_text(port, "dev", escaped(check->device));
	add_number(port, "port", check->port);
	for (size_t i = 0; i < ARRAY_SIZE(files); i++)
		add_file(port, files[i][0], directory, files[i][1]);
	return port;
}

static bool has_verbs(const char *device)
{
	struct ibv_device **list = ibv_get_device_list(NULL);
	struct ibv_context *verbs = NULL;

	if (!list)
		return false;
	for (size_t i = 0; list[i]; i++)
		if (!strcmp(ibv_get_device_name(list[i]), device))
			verbs = ibv_open_device(list[i]);
	ibv_free_device_list(list);
	return verbs && !ibv_close_device(verbs);
}

/* The connection manager knows best, on every transport and through VLANs and bonds. */
static bool belongs_to_port(const struct check *check, struct sockaddr *addr)
{
	struct rdma_cm_id *id;
	bool belongs;

	if (!check->channel || rdma_create_id(check->channel, &id, NULL, RDMA_PS_TCP))
		return false;
	belongs = !rdma_bind_addr(id, addr) && id->verbs && id->port_num == check->port &&
		  !strcmp(ibv_get_device_name(id->verbs->device), check->device);
	rdma_destroy_id(id);
	return belongs;
}

static bool is_link_local(const struct sockaddr *addr)
{
	return addr->sa_family == AF_INET6 &&
	       IN6_IS_ADDR_LINKLOCAL(&((const struct sockaddr_in6 *)addr)->sin6_addr);
}

static struct sockaddr *find_address(const struct check *check, int family, bool link_local)
{
	for (struct ifaddrs *entry = check->addresses; entry; entry = entry->ifa_next) {
		struct sockaddr *addr = entry->ifa_addr;

		if (addr && addr->sa_family == family && is_link_local(addr) == link_local &&
		    belongs_to_port(check, addr))
			return addr;
	}
	return NULL;
}

/* Each line goes out at once, so that a hang shows where it is. */
static void report_step(json_object *step, void *context)
{
	const char *problem = text_of(step, "problem", NULL);
	bool ok = !number_of(step, "error");
	struct check *check = context;

	add_text(step, "address", escaped(check->address));
	json_object_array_add(check->steps, step);
	if (check->options->json)
		return;
	printf("%-6s %s/%u %s %-10s %9.3f ms\n", ok ? "ok" : "FAILED", escaped(check->device),
	       check->port, text_of(step, "address", ""), text_of(step, "step", ""),
	       number_of(step, "time_us") / 1000.0);
	if (problem)
		printf("    %s\n", problem);
	if (!ok)
		print_explanation(step, true);
	fflush(stdout);
}

static bool try_address(struct check *check, const struct sockaddr *addr)
{
	if (!addr)
		return false;
	getnameinfo(addr, addr->sa_family == AF_INET ? sizeof(struct sockaddr_in) :
		    sizeof(struct sockaddr_in6), check->address, sizeof(check->address), NULL, 0,
		    NI_NUMERICHOST);
	if (check_address(addr, check->options->timeout_ms, report_step, check))
		check->passed++;
	else
		check->failed++;
	return true;
}

/* Returns why the port was not checked, or NULL. */
static const char *try_port(struct check *check, json_object *port)
{
	bool tried;

	if (!strstr(text_of(port, "state", ""), "ACTIVE"))
		return "The port is not active.";
	if (!has_verbs(check->device))
		return "libibverbs cannot open the device; see 'ibv_devinfo'.";
	tried = try_address(check, find_address(check, AF_INET, false));
	tried |= try_address(check, find_address(check, AF_INET6, false));
	if (!tried && !try_address(check, find_address(check, AF_INET6, true)))
		return "No IP address of this network namespace binds to the port.";
	return NULL;
}

static json_object *check_port(struct check *check, const char *directory)
{
	const char *excuse;
	json_object *port;

	sscanf(directory, DEVICES "%255[^/]/ports/%u", check->device, &check->port);
	port = describe_port(check, directory);
	if (!check->options->json)
		putchar('\n');
	print_facts(check, port);
	check->steps = json_object_new_array();
	json_object_object_add(port, "steps", check->steps);
	excuse = try_port(check, port);
	if (excuse) {
		check->unchecked++;
		add_text(port, "not_checked", excuse);
		if (!check->options->json)
			printf("Not checked: %s\n", excuse);
	}
	return port;
}

int run_check(const struct options *options)
{
	struct check check = { .options = options };
	json_object *report, *ports;
	glob_t found;

	/* librdmacm would load rdma_ucm if it were missing, and a check changes nothing. */
	close(open_channel());
	if (getifaddrs(&check.addresses))
		err(EXIT_UNAVAILABLE, "cannot list this host's addresses");
	check.channel = rdma_create_event_channel();
	report = describe_host();
	print_facts(&check, report);

	ports = json_object_new_array();
	glob(DEVICES "*/ports/*", 0, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++)
		json_object_array_add(ports, check_port(&check, found.gl_pathv[i]));
	json_object_object_add(report, "ports", ports);
	json_object_object_add(report, "ok", json_object_new_boolean(check.passed && !check.failed));
	if (options->json)
		puts(json_text(report));
	else
		printf("\nAddresses: %u passed, %u failed. Ports not checked: %u.\n", check.passed,
		       check.failed, check.unchecked);

	json_object_put(report);
	globfree(&found);
	freeifaddrs(check.addresses);
	if (check.channel)
		rdma_destroy_event_channel(check.channel);
	return check.failed ? EXIT_NO : check.passed ? EXIT_YES : EXIT_UNAVAILABLE;
}
