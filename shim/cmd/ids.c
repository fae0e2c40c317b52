// SPDX-License-Identifier: GPL-2.0
/* kcma ids. Prints as it reads, so that its memory does not grow with the number of ids. */
#include "command.h"

#define COLUMNS "%-5s %-16s %5s %-4s %-21s %-21s %-8s %s"

static void format_duration(char *to, size_t room, int64_t ms)
{
	static const struct { int64_t ms; const char *name; } units[] = {
		{ 86400000, "d" }, { 3600000, "h" }, { 60000, "m" }, { 1000, "s" }, { 1, "ms" },
	};
	size_t i = 0;

	while (i < ARRAY_SIZE(units) - 1 && ms < 2 * units[i].ms)
		i++;
	snprintf(to, room, "%" PRId64 "%s", ms / units[i].ms, units[i].name);
}

static void print_row(json_object *id)
{
	const char *dst = text_of(id, "dst", "-"), *backlog = text_of(id, "backlog", NULL);
	const char *reason = text_of(id, "reason", NULL);
	char in_state[24];

	format_duration(in_state, sizeof(in_state), number_of(id, "state_ms"));
	printf(COLUMNS, text_of(id, "id", "-"), text_of(id, "state", "-"), in_state,
	       text_of(id, "ps", "-"), text_of(id, "src", "-"), dst, text_of(id, "dev", "-"),
	       owner_of(id));
	if (backlog)
		printf(" backlog=%s", backlog);
	if (reason)
		printf(" %s:%s", text_of(id, "step", "-"), reason);
	puts(number_of(id, "holds_removal") ? " holds_removal" : "");
}

int run_ids(const struct options *options)
{
	bool found = false;
	json_object *id;
	FILE *file;

	check_filters(options->words);
	file = open_proc(PROC_DIR "ids");
	if (options->json)
		putchar('[');
	else
		printf(COLUMNS "\n", "ID", "STATE", "FOR", "PS", "LOCAL", "PEER", "DEVICE",
		       "OWNER");
	while ((id = next_record(file, options->words))) {
		if (options->json)
			printf("%s%s", found ? ",\n" : "", json_text(id));
		else
			print_row(id);
		json_object_put(id);
		found = true;
	}
	if (options->json)
		puts("]");
	fclose(file);
	return found || !options->word_count ? EXIT_YES : EXIT_NO;
}
