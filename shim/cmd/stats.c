// SPDX-License-Identifier: GPL-2.0
/* kcma stats. */
#include "command.h"

/* "event.rejected 3" becomes { "event": { "rejected": 3 } }. */
static json_object *read_stats(void)
{
	json_object *stats = json_object_new_object();
	FILE *file = open_proc(PROC_DIR "stats");
	char name[64];
	int64_t value;

	while (fscanf(file, "%63s %" SCNd64, name, &value) == 2) {
		char *member = name, *group = strsep(&member, ".");

		if (!member) {
			add_number(stats, name, value);
			continue;
		}
		if (!json_object_object_get(stats, group))
			json_object_object_add(stats, group, json_object_new_object());
		add_number(json_object_object_get(stats, group), member, value);
	}
	fclose(file);
	return stats;
}

static void print_group(const char *title, json_object *group, bool all)
{
	struct json_object_iter counter;

	printf("%s\n", title);
	json_object_object_foreachC(group, counter) {
		int64_t value = json_object_get_int64(counter.val);

		if (value || all)
			printf("    %-24s %10" PRId64 "\n", counter.key, value);
	}
}

int run_stats(const struct options *options)
{
	json_object *stats = read_stats();

	if (options->json) {
		puts(json_text(stats));
	} else {
		printf("%-28s %10" PRId64 "\n", "Ids", number_of(stats, "ids"));
		print_group("Events", json_object_object_get(stats, "event"), options->all);
		print_group("Failures", json_object_object_get(stats, "reason"), options->all);
	}
	json_object_put(stats);
	return EXIT_YES;
}
