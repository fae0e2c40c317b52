// SPDX-License-Identifier: GPL-2.0
/* kcma metrics. Every label comes from a fixed list, so no peer or user can add a series. */
#include "command.h"

static const struct family {
	const char *group, *name, *label, *help;
} families[] = {
	{ "event", "kcma_events_total", "event", "Events delivered to consumers." },
	{ "reason", "kcma_failures_total", "reason",
	  "Failed calls, error events and refused requests." },
	{ "ended_by", "kcma_connections_ended_total", "ended_by", "Connections that have ended." },
	{ "lost", "kcma_records_lost_total", "kind", "Records that the log no longer has." },
};

static void introduce(const char *name, const char *type, const char *help)
{
	printf("# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

static void print_gauge(const char *name, const char *help, int64_t value)
{
	introduce(name, "gauge", help);
	printf("%s %" PRId64 "\n", name, value);
}

static void print_family(const struct family *family, json_object *group)
{
	introduce(family->name, "counter", family->help);
	json_object_object_foreach(group, key, value)
		printf("%s{%s=\"%s\"} %s\n", family->name, family->label, key,
		       json_object_get_string(value));
}

static void print_histogram(json_object *connects)
{
	const char *name = "kcma_connect_duration_seconds";
	const char *count = text_of(connects, "count", "0");

	introduce(name, "histogram", "From this host's call to connect until it is established.");
	json_object_object_foreach(connects, key, value)
		if (!strncmp(key, "le_", 3))
			printf("%s_bucket{le=\"%.10g\"} %s\n", name, atof(key + 3) / 1e6,
			       json_object_get_string(value));
	printf("%s_bucket{le=\"+Inf\"} %s\n", name, count);
	printf("%s_sum %.6f\n%s_count %s\n", name, number_of(connects, "sum") / 1e6, name, count);
}

/* "gate.held" becomes kcma_gate_held_total. */
static void print_plain_counters(const char *prefix, json_object *group)
{
	char name[192], help[192];

	json_object_object_foreach(group, key, value) {
		snprintf(name, sizeof(name), "kcma_%s_%s_total", prefix, key);
		snprintf(help, sizeof(help), "The counter %s.%s of /proc/net/rdma_cm/stats.",
			 prefix, key);
		introduce(name, "counter", help);
		printf("%s %s\n", name, json_object_get_string(value));
	}
}

static void print_counters(const char *name, json_object *group)
{
	for (size_t i = 0; i < ARRAY_SIZE(families); i++) {
		if (!strcmp(name, families[i].group)) {
			print_family(&families[i], group);
			return;
		}
	}
	if (!strcmp(name, "connect_us"))
		print_histogram(group);
	else if (json_object_is_type(group, json_type_object))
		print_plain_counters(name, group);
}

/* A host on the stock modules has no counters, which is itself worth a scrape. */
int run_metrics(const struct options *options)
{
	bool loaded = module_version("rdma_cm");
	json_object *stats;

	if (options->json)
		errx(EXIT_USAGE, "metrics has no JSON; try 'kcma --json stats'");
	stats = loaded ? read_stats(options->all_netns) : NULL;
	print_gauge("kcma_loaded", "Whether the loaded rdma_cm is kcma's.", loaded);
	print_gauge("kcma_fell_back", "Whether stock's rdma_cm is loaded where kcma's should be.",
		    fell_back());
	if (!stats)
		return EXIT_YES;

	introduce("kcma_module_info", "gauge", "The version of the loaded rdma_cm.");
	printf("kcma_module_info{version=\"%s\"} 1\n", module_version("rdma_cm") ?: "");
	print_gauge("kcma_ids", "Ids that are alive.", number_of(stats, "ids"));
	json_object_object_foreach(stats, name, group)
		print_counters(name, group);
	json_object_put(stats);
	return EXIT_YES;
}
