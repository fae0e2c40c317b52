// SPDX-License-Identifier: GPL-2.0
/* kcma stats. */
#include "kernel.h"

/* "event.rejected" with 3 becomes { "event": { "rejected": 3 } }. */
static void take_counter(const struct row *row, void *stats)
{
	char text[FIELD_TEXT_SIZE];
	char *member = strdupa(row_text(row, KCMA_F_COUNTER, text) ?: "");
	const char *group = strsep(&member, ".");

	if (!member) {
		add_number(stats, group, row_number(row, KCMA_F_VALUE));
		return;
	}
	if (!json_object_object_get(stats, group))
		json_object_object_add(stats, group, json_object_new_object());
	add_number(json_object_object_get(stats, group), member, row_number(row, KCMA_F_VALUE));
}

json_object *read_stats(bool all_netns)
{
	json_object *stats = json_object_new_object();

	insist(dump_rows(KCMA_NL_STATS_GET, all_netns, 0, take_counter, stats), all_netns);
	return stats;
}

static void print_counter(const char *name, int64_t value, bool all)
{
	if (value || all)
		printf("    %-24s %10" PRId64 "\n", name, value);
}

/* The kernel's buckets include those before them. */
static void print_connects(json_object *connects, bool all)
{
	int64_t count = number_of(connects, "count"), before = 0;
	char name[64];

	json_object_object_foreach(connects, key, value) {
		if (strncmp(key, "le_", 3))
			continue;
		snprintf(name, sizeof(name), "up to %.10g ms", atof(key + 3) / 1000);
		print_counter(name, json_object_get_int64(value) - before, all);
		before = json_object_get_int64(value);
	}
	print_counter("longer", count - before, all);
	if (count)
		printf("    %-24s %10.3f\n", "mean, in ms",
		       number_of(connects, "sum") / 1e3 / count);
}

static const char *title_of(const char *group)
{
	static const char *const titles[][2] = {
		{ "ids", "Ids" }, { "event", "Events" }, { "reason", "Failures" },
		{ "ended_by", "Connections ended by" }, { "connect_us", "Connects that took" },
		{ "lost", "Records lost" }, { "gate", "The gate" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(titles); i++)
		if (!strcmp(titles[i][0], group))
			return titles[i][1];
	return group;
}

static void print_group(const char *name, json_object *group, bool all)
{
	if (!json_object_is_type(group, json_type_object)) {
		printf("%-28s %10" PRId64 "\n", title_of(name), json_object_get_int64(group));
		return;
	}
	puts(title_of(name));
	if (!strcmp(name, "connect_us")) {
		print_connects(group, all);
		return;
	}
	json_object_object_foreach(group, key, value)
		print_counter(key, json_object_get_int64(value), all);
}

int run_stats(const struct options *options)
{
	json_object *stats = read_stats(options->all_netns);

	if (options->json) {
		puts(json_text(stats));
	} else {
		json_object_object_foreach(stats, name, group)
			print_group(name, group, options->all);
	}
	json_object_put(stats);
	return EXIT_YES;
}
