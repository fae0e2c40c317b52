// SPDX-License-Identifier: GPL-2.0
/* kcma why and kcma log: what the kernel has kept. */
#include "kernel.h"

#define WHY_COUNT 10

struct entry {
	int64_t time_ns, netns, first_seq, seq;
	bool is_end;
	json_object *record;
};

struct history {
	const struct options *options;
	unsigned int subjects;
	const struct filter *filters;
	struct entry *entries;
	size_t count;
	int64_t lost_failures, lost_ends;
};

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static void take_record(const struct row *row, void *context)
{
	struct history *history = context;
	bool is_end = row_is(row, "end"), with_ends = history->subjects & ABOUT_ENDS;

	history->lost_failures += row_number(row, KCMA_F_LOST_FAILURES);
	history->lost_ends += with_ends ? row_number(row, KCMA_F_LOST_ENDS) : 0;
	if (!(is_end ? with_ends : row_is(row, "failure")) || !passes(history->filters, row) ||
	    row_number(row, KCMA_F_TIME) < history->options->since_ns)
		return;

	history->entries = reallocarray(history->entries, history->count + 1, sizeof(struct entry));
	if (!history->entries)
		err(EXIT_UNAVAILABLE, "reallocarray");
	history->entries[history->count++] = (struct entry){
		.time_ns = row_number(row, KCMA_F_TIME),
		.netns = row_number(row, KCMA_F_NETNS_COOKIE),
		.first_seq = row_number(row, KCMA_F_FIRST_SEQ) ?: row_number(row, KCMA_F_SEQ),
		.seq = row_number(row, KCMA_F_SEQ),
		.is_end = is_end,
		.record = row_to_json(row),
	};
}

static int by_identity(const struct entry *a, const struct entry *b)
{
	return COMPARE(a->netns, b->netns) ?: COMPARE(a->is_end, b->is_end) ?:
	       COMPARE(a->first_seq, b->first_seq);
}

static int by_identity_and_seq(const void *first, const void *second)
{
	const struct entry *a = first, *b = second;

	return by_identity(a, b) ?: COMPARE(a->seq, b->seq);
}

static int by_time(const void *first, const void *second)
{
	const struct entry *a = first, *b = second;

	return COMPARE(a->time_ns, b->time_ns) ?: COMPARE(a->seq, b->seq);
}

/* A record comes twice if it repeats, or its namespace dies, while we read. The later counts. */
static void put_in_order(struct history *history)
{
	struct entry *entries = history->entries;
	size_t kept = 0;

	if (!history->count)
		return;
	qsort(entries, history->count, sizeof(*entries), by_identity_and_seq);
	for (size_t i = 0; i < history->count; i++) {
		if (i + 1 < history->count && !by_identity(&entries[i], &entries[i + 1]))
			json_object_put(entries[i].record);
		else
			entries[kept++] = entries[i];
	}
	history->count = kept;
	qsort(entries, kept, sizeof(*entries), by_time);
}

static int by_count(const void *first, const void *second)
{
	json_object *a = *(json_object *const *)first, *b = *(json_object *const *)second;

	return COMPARE(number_of(b, "count"), number_of(a, "count"));
}

/* [{ "count": 7, "value": "192.0.2.1" }, ...], the most frequent first. */
static json_object *tally(const struct history *history, const char *key)
{
	json_object *groups = json_object_new_array(), *by_text = json_object_new_object();

	for (size_t i = 0; i < history->count; i++) {
		json_object *record = history->entries[i].record;
		json_object *value = json_object_object_get(record, key);
		json_object *group = json_object_object_get(by_text, text_of(record, key, ""));

		if (!group) {
			group = json_object_new_object();
			json_object_object_add(group, "value", json_object_get(value));
			json_object_object_add(by_text, text_of(record, key, ""), group);
			json_object_array_add(groups, json_object_get(group));
		}
		add_number(group, "count",
			   number_of(group, "count") + (number_of(record, "count") ?: 1));
	}
	json_object_put(by_text);
	json_object_array_sort(groups, by_count);
	return groups;
}

static json_object *latest(const struct history *history, size_t count)
{
	size_t first = history->count > count ? history->count - count : 0;
	json_object *records = json_object_new_array();

	for (size_t i = first; i < history->count; i++) {
		if (!history->entries[i].is_end)
			add_explanation(history->entries[i].record);
		json_object_array_add(records, json_object_get(history->entries[i].record));
	}
	return records;
}

/* Advice goes with its last appearance, which stays on the screen. */
static bool advice_recurs(json_object *records, size_t index)
{
	const char *advice = text_of(json_object_array_get_idx(records, index), "advice", "");

	for (size_t later = index + 1; later < json_object_array_length(records); later++)
		if (!strcmp(text_of(json_object_array_get_idx(records, later), "advice", ""),
			    advice))
			return true;
	return false;
}

static void print_list(const struct history *history, json_object *list)
{
	const struct options *options = history->options;
	bool with_ends = history->subjects & ABOUT_ENDS;

	for (size_t i = 0; i < json_object_array_length(list); i++) {
		json_object *item = json_object_array_get_idx(list, i);

		if (options->by)
			printf("%8s %s\n", text_of(item, "count", ""), text_of(item, "value", "-"));
		else
			print_record(item, !with_ends && !advice_recurs(list, i));
	}
	if (!history->count)
		printf("No %s%s%s%s.\n", options->word_count || options->since_ns ? "such " : "",
		       with_ends ? "records" : "failures",
		       options->all_netns ? "" : " in this network namespace",
		       geteuid() ? " that you may see" : "");
}

/* A JSON array holds records only, so its reader is told on standard error. */
static void tell_of_gaps(const struct history *history, bool shows_oldest)
{
	FILE *to = history->options->json ? stderr : stdout;

	if (history->options->json && geteuid() && !history->count)
		warnx("without CAP_NET_ADMIN, only your own records are shown");
	if (!shows_oldest || (!history->lost_failures && !history->lost_ends))
		return;
	fprintf(to, "Lost: %" PRId64 " older failures", history->lost_failures);
	if (history->subjects & ABOUT_ENDS)
		fprintf(to, " and %" PRId64 " older ends", history->lost_ends);
	fputs(" (see net.rdma_cm.log_size).\n", to);
}

static int show_history(const struct options *options, unsigned int subjects, size_t count)
{
	const char *key = options->by ? parse_key(options->by, options, subjects) : NULL;
	struct history history = {
		.options = options, .subjects = subjects,
		.filters = parse_filters(options, subjects),
	};
	json_object *list;

	if (options->count && !options->all)
		count = options->count;
	else if (options->all || options->since_ns || key)
		count = SIZE_MAX;
	insist(dump_rows(KCMA_NL_LOG_GET, options->all_netns, 0, take_record, &history),
	       options->all_netns);
	put_in_order(&history);
	list = key ? tally(&history, key) : latest(&history, count);
	if (json_object_array_length(list) > count)
		json_object_array_del_idx(list, count, json_object_array_length(list) - count);

	tell_of_gaps(&history, key || history.count < count);
	if (options->json)
		puts(json_text(list));
	else
		print_list(&history, list);

	json_object_put(list);
	for (size_t i = 0; i < history.count; i++)
		json_object_put(history.entries[i].record);
	free(history.entries);
	return history.count || !options->word_count ? EXIT_YES : EXIT_NO;
}

int run_why(const struct options *options)
{
	return show_history(options, ABOUT_FAILURES, WHY_COUNT);
}

int run_log(const struct options *options)
{
	return show_history(options, ABOUT_FAILURES | ABOUT_ENDS, SIZE_MAX);
}

struct search {
	const char *reason;
	json_object *found;
};

static void take_if_wanted(const struct row *row, void *context)
{
	struct search *search = context;
	char text[FIELD_TEXT_SIZE];

	if (strcmp(row_text(row, KCMA_F_REASON, text) ?: "", search->reason))
		return;
	json_object_put(search->found);
	search->found = row_to_json(row);
}

/* Adds to @record what it lacks of the kernel's record of @why, if that is still kept. */
void add_kernel_record(json_object *record, const struct kcma_why *why)
{
	struct search search = { .reason = kcma_reason_name(why->reason) };

	dump_rows(KCMA_NL_LOG_GET, false, why->number, take_if_wanted, &search);
	if (!search.found)
		return;
	json_object_object_foreach(search.found, key, value)
		if (!json_object_object_get(record, key))
			json_object_object_add(record, key, json_object_get(value));
	json_object_put(search.found);
}
