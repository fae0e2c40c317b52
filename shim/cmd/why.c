// SPDX-License-Identifier: GPL-2.0
/* kcma why. */
#include <time.h>
#include "command.h"

#define DEFAULT_COUNT 10

static void print_headline(json_object *failure)
{
	const char *src = text_of(failure, "src", NULL), *dst = text_of(failure, "dst", NULL);
	const char *step = text_of(failure, "step", "-"), *dev = text_of(failure, "dev", NULL);
	time_t seconds = number_of(failure, "time");
	char when[32];

	strftime(when, sizeof(when), "%b %d %T", localtime(&seconds));
	printf("%s %s %s", when, owner_of(failure), step);
	if (src)
		printf(" %s", src);
	if (dst)
		printf(" %s %s", strcmp(step, "request") ? "to" : "from", dst);
	if (dev)
		printf(" on %s", dev);
	putchar('\n');
}

static const char *reason_at(json_object *failures, size_t index)
{
	return text_of(json_object_array_get_idx(failures, index), "reason", "");
}

static bool reason_recurs(json_object *failures, size_t index)
{
	for (size_t later = index + 1; later < json_object_array_length(failures); later++)
		if (!strcmp(reason_at(failures, later), reason_at(failures, index)))
			return true;
	return false;
}

static void print_failures(json_object *failures)
{
	for (size_t i = 0; i < json_object_array_length(failures); i++) {
		json_object *failure = json_object_array_get_idx(failures, i);

		print_headline(failure);
		/* The advice goes with a reason's last appearance, which stays on the screen. */
		print_explanation(failure, !reason_recurs(failures, i));
	}
}

int run_why(const struct options *options)
{
	size_t count = options->all ? SIZE_MAX : options->count ?: DEFAULT_COUNT;
	json_object *failures = json_object_new_array(), *failure;
	bool found = false;
	FILE *file;

	check_filters(options->words);
	file = open_proc(PROC_DIR "failures");
	while ((failure = next_record(file, options->words))) {
		add_explanation(failure);
		json_object_array_add(failures, failure);
		if (json_object_array_length(failures) > count)
			json_object_array_del_idx(failures, 0, 1);
		found = true;
	}
	fclose(file);

	if (options->json)
		puts(json_text(failures));
	else if (found)
		print_failures(failures);
	else
		printf("No %sfailures in this network namespace%s.\n",
		       options->word_count ? "such " : "", geteuid() ? " that you may see" : "");
	json_object_put(failures);
	return found || !options->word_count ? EXIT_YES : EXIT_NO;
}
