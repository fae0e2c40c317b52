// SPDX-License-Identifier: GPL-2.0
/* kcma ids. Prints as it reads, so that its memory does not grow with the number of ids. */
#include "kernel.h"

struct listing {
	const struct options *options;
	const struct filter *filters;
	bool begun, found;
};

/* A negative width aligns to the left. */
static const struct column {
	const char *title;
	enum kcma_field field;
	int width;
} columns[] = {
	{ "ID", KCMA_F_ID, -5 }, { "STATE", KCMA_F_STATE, -16 }, { "FOR", KCMA_F_STATE_MS, 5 },
	{ "PS", KCMA_F_PS, -4 }, { "LOCAL", KCMA_F_SRC, -21 }, { "PEER", KCMA_F_DST, -21 },
	{ "DEVICE", KCMA_F_DEV, -8 },
};

/* What follows the owner of an id that connects or was connected to. */
static const enum kcma_field path_fields[] = {
	KCMA_F_ROLE, KCMA_F_TRANSPORT, KCMA_F_ROCE_VERSION, KCMA_F_NETDEV, KCMA_F_MTU, KCMA_F_TOS,
	KCMA_F_SL, KCMA_F_PKEY, KCMA_F_GID, KCMA_F_PEER_GID, KCMA_F_PEER_LID, KCMA_F_QPN,
	KCMA_F_PEER_QPN,
};

static void print_cell(const struct column *column, const char *text)
{
	static const char spaces[] = "                      ";
	int size = strlen(text);
	int padding = abs(column->width) > size ? abs(column->width) - size : 0;

	if (column->width > 0)
		fwrite_unlocked(spaces, 1, padding, stdout);
	fwrite_unlocked(text, 1, size, stdout);
	fwrite_unlocked(spaces, 1, (column->width < 0 ? padding : 0) + 1, stdout);
}

static void print_pair(const char *key, const char *text)
{
	if (!text)
		return;
	putchar_unlocked(' ');
	fputs_unlocked(key, stdout);
	putchar_unlocked('=');
	fputs_unlocked(text, stdout);
}

static void print_id(const struct row *id)
{
	char text[FIELD_TEXT_SIZE], pid[FIELD_TEXT_SIZE], uid[FIELD_TEXT_SIZE];

	for (size_t i = 0; i < ARRAY_SIZE(columns); i++)
		print_cell(&columns[i], columns[i].field == KCMA_F_STATE_MS ?
			   duration_text(row_number(id, columns[i].field)) :
			   row_text(id, columns[i].field, text) ?: "-");
	fputs_unlocked(owner_text(id->attrs[KCMA_F_KERNEL], row_text(id, KCMA_F_OWNER, text),
				  row_text(id, KCMA_F_PID, pid), row_text(id, KCMA_F_UID, uid)),
		       stdout);
	print_pair("backlog", row_text(id, KCMA_F_BACKLOG, text));
	if (id->attrs[KCMA_F_REASON])
		printf(" %s:%s", row_text(id, KCMA_F_STEP, text) ?: "-",
		       row_text(id, KCMA_F_REASON, text));
	if (id->attrs[KCMA_F_HOLDS_REMOVAL])
		fputs(" holds_removal", stdout);
	for (size_t i = 0; id->attrs[KCMA_F_ROLE] && i < ARRAY_SIZE(path_fields); i++)
		print_pair(fields[path_fields[i]].name, row_text(id, path_fields[i], text));
	print_pair("netns", row_netns_name(id) ?: row_text(id, KCMA_F_NETNS, text));
	putchar_unlocked('\n');
}

/* Not before the kernel has answered, since it may refuse. */
static void begin(struct listing *listing)
{
	if (listing->begun)
		return;
	listing->begun = true;
	if (listing->options->json) {
		putchar('[');
		return;
	}
	for (size_t i = 0; i < ARRAY_SIZE(columns); i++)
		print_cell(&columns[i], columns[i].title);
	puts("OWNER");
}

static void take_id(const struct row *id, void *context)
{
	struct listing *listing = context;

	if (!passes(listing->filters, id))
		return;
	begin(listing);
	if (!listing->options->json) {
		print_id(id);
	} else {
		fputs_unlocked(listing->found ? ",\n" : "", stdout);
		row_print_json(id);
	}
	listing->found = true;
}

int run_ids(const struct options *options)
{
	struct listing listing = {
		.options = options, .filters = parse_filters(options, ABOUT_IDS),
	};
	static char buffer[65536];

	setvbuf(stdout, buffer, _IOFBF, sizeof(buffer));
	insist(dump_rows(KCMA_NL_ID_GET, options->all_netns, 0, take_id, &listing),
	       options->all_netns);
	begin(&listing);
	if (options->json)
		puts("]");
	return listing.found || !options->word_count ? EXIT_YES : EXIT_NO;
}
