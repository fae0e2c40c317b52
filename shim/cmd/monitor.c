// SPDX-License-Identifier: GPL-2.0
/* kcma monitor. */
#include "kernel.h"

struct monitor {
	const struct options *options;
	const struct filter *filters;
	unsigned long shown;
};

static void show(const struct monitor *monitor, json_object *record)
{
	if (monitor->options->json)
		puts(json_text(record));
	else
		print_record(record, false);
	if (fflush(stdout))
		err(EXIT_UNAVAILABLE, "cannot write the output");
	json_object_put(record);
}

static void announce_start(void *context)
{
	const struct monitor *monitor = context;

	if (!monitor->options->json)
		warnx("waiting for failures and ends");
}

/* A loss passes every filter, since what was lost might have. */
static void take_news(const struct row *row, void *context)
{
	struct monitor *monitor = context;
	json_object *record;

	if (!row_is(row, "lost") && !passes(monitor->filters, row))
		return;
	record = row_to_json(row);
	if (row_is(row, "failure"))
		add_explanation(record);
	show(monitor, record);
	if (!row_is(row, "lost") && ++monitor->shown == monitor->options->count)
		exit(EXIT_YES);
}

static void take_drops(uint32_t count, void *monitor)
{
	json_object *loss = json_object_new_object();

	add_text(loss, "kind", "lost");
	add_time(loss, "time");
	add_number(loss, "dropped", count);
	show(monitor, loss);
}

int run_monitor(const struct options *options)
{
	struct monitor monitor = {
		.options = options, .filters = parse_filters(options, ABOUT_FAILURES | ABOUT_ENDS),
	};

	insist(follow_rows(options->all_netns, announce_start, take_news, take_drops, &monitor),
	       options->all_netns);
	return EXIT_UNAVAILABLE;
}
