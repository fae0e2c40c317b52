// SPDX-License-Identifier: GPL-2.0
/*
 * Filters. A field or value that could never match is refused, since "nothing
 * found" would be a false answer.
 */
#include <arpa/inet.h>
#include <ctype.h>
#include <limits.h>
#include <netdb.h>
#include <pwd.h>
#include <sys/stat.h>
#include "kernel.h"
#include "../../cma/lib/state.h"

#define WORD(upper, lower, ...) #lower,
#define WORDS(...) ((const char *const[]){ __VA_ARGS__, NULL })
#define WORDS_OF(list) ((const char *const[]){ list(WORD) NULL })
#define ABOUT_LOG (ABOUT_FAILURES | ABOUT_ENDS)
#define ABOUT_ANY (ABOUT_IDS | ABOUT_LOG)

/* What a filter looks at. */
struct key {
	const char *name;
	enum kcma_field field, other;	/* either may match */
	enum { WHOLE, PORT_PART, ANY_PORT } part;
	const char *member;		/* its name in JSON, if that differs */
};

struct value {
	struct value *next;
	const char *text;
	int64_t number;
	struct place place;		/* of no family for any host */
	unsigned int prefix;
	bool has_port, alive;
};

struct filter {
	struct filter *next;
	struct key key;
	bool excludes;
	struct value *values;
};

static const struct key other_names[] = {
	{ "host", KCMA_F_SRC, KCMA_F_DST, WHOLE, "dst_addr" },
	{ "local", KCMA_F_SRC, 0, WHOLE, "src_addr" },
	{ "peer", KCMA_F_DST, 0, WHOLE, "dst_addr" },
	{ "src_addr", KCMA_F_SRC, 0, WHOLE, "src_addr" },
	{ "dst_addr", KCMA_F_DST, 0, WHOLE, "dst_addr" },
	{ "src_port", KCMA_F_SRC, 0, PORT_PART, "src_port" },
	{ "dst_port", KCMA_F_DST, 0, PORT_PART, "dst_port" },
	{ "port", KCMA_F_SRC, KCMA_F_DST, ANY_PORT, "port" },
	{ "device", KCMA_F_DEV, 0, WHOLE, "dev" },
	{ "netns_name", KCMA_F_NETNS, 0, WHOLE, "netns_name" },
};

static const char *const *const choices[KCMA_FIELD_COUNT] = {
	[KCMA_F_KIND]		= WORDS("failure", "end"),
	[KCMA_F_STATE]		= WORDS_OF(CMA_STATES),
	[KCMA_F_STEP]		= WORDS_OF(KCMA_STEPS),
	[KCMA_F_REASON]		= WORDS_OF(KCMA_REASONS),
	[KCMA_F_PEER_REASON]	= WORDS_OF(KCMA_REASONS),
	[KCMA_F_ENDED_BY]	= WORDS_OF(KCMA_ENDERS),
	[KCMA_F_HOW]		= WORDS_OF(KCMA_ENDINGS),
	[KCMA_F_ROLE]		= WORDS_OF(KCMA_ROLES),
	[KCMA_F_TRANSPORT]	= WORDS_OF(KCMA_TRANSPORTS),
	[KCMA_F_PS]		= WORDS("tcp", "udp", "ib", "ipoib", "sdp"),
	[KCMA_F_QP_TYPE]	= WORDS("rc", "uc", "ud", "xrc_ini", "xrc_tgt"),
};

static unsigned int subjects_with(enum kcma_field field)
{
	switch (field) {
	case KCMA_F_UNSPEC ... KCMA_F_ALL_NETNS:
	case KCMA_F_LOST_FAILURES ... KCMA_F_VALUE:
		return 0;
	case KCMA_F_STATE ... KCMA_F_STATE_MS:
	case KCMA_F_QP_TYPE:
	case KCMA_F_QPN ... KCMA_F_HOLDS_REMOVAL:
	case KCMA_F_GID:
	case KCMA_F_PEER_QPN:
	case KCMA_F_TOS ... KCMA_F_ROCE_VERSION:
		return ABOUT_IDS;
	case KCMA_F_STEP ... KCMA_F_ERROR:
	case KCMA_F_MTU:
		return ABOUT_IDS | ABOUT_FAILURES;
	case KCMA_F_NEXT_HOP ... KCMA_F_GROUP:
	case KCMA_F_SA_STATUS:
	case KCMA_F_PORT_MTU:
	case KCMA_F_PEER_REASON ... KCMA_F_FIRST_TIME:
		return ABOUT_FAILURES;
	case KCMA_F_ENDED_BY ... KCMA_F_LIVED_MS:
		return ABOUT_ENDS;
	case KCMA_F_KIND ... KCMA_F_TIME:
	case KCMA_F_NETNS_GONE:
		return ABOUT_LOG;
	default:
		return ABOUT_ANY;
	}
}

/* Letter case does not count, and a hyphen is an underscore. */
static bool same_name(const char *a, const char *b)
{
	for (; *a && *b; a++, b++)
		if (tolower((unsigned char)*a) != tolower((unsigned char)*b) &&
		    !(strchr("-_", *a) && strchr("-_", *b)))
			return false;
	return *a == *b;
}

static _Noreturn void refuse_key(const char *name, unsigned int subjects)
{
	fprintf(stderr, "kcma: there is no field '%s' here. The choices: host, local, peer",
		escaped(name));
	for (enum kcma_field field = 0; field < KCMA_FIELD_COUNT; field++)
		if (subjects_with(field) & subjects)
			fprintf(stderr, ", %s", fields[field].name);
	fputc('\n', stderr);
	exit(EXIT_USAGE);
}

static struct key find_key(const char *name, const struct options *options, unsigned int subjects)
{
	struct key key = {};

	for (enum kcma_field field = 1; field < KCMA_FIELD_COUNT; field++)
		if (same_name(name, fields[field].name))
			key = (struct key){ .name = fields[field].name, .field = field };
	for (size_t i = 0; i < ARRAY_SIZE(other_names); i++)
		if (same_name(name, other_names[i].name))
			key = other_names[i];
	if (!(subjects_with(key.field) & subjects))
		refuse_key(name, subjects);
	if (key.field >= KCMA_F_NETNS && key.field <= KCMA_F_NETNS_GONE && !options->all_netns)
		errx(EXIT_USAGE, "%s needs --all-netns", key.name);
	return key;
}

/* The JSON member that @name stands for. */
const char *parse_key(const char *name, const struct options *options, unsigned int subjects)
{
	struct key key = find_key(name, options, subjects);

	return key.member ?: key.name;
}

static struct value *add_value(struct filter *filter, struct value value)
{
	struct value *copy = malloc(sizeof(*copy));

	if (!copy)
		err(EXIT_UNAVAILABLE, "malloc");
	*copy = value;
	copy->next = filter->values;
	filter->values = copy;
	return copy;
}

static bool is_number(const char *text)
{
	return *text && !text[strspn(text, "0123456789")];
}

/* /proc gives a number for a port space, QP type or peer's reason that has no name. */
static void add_word(struct filter *filter, const char *text)
{
	enum kcma_field field = filter->key.field;
	bool known = !choices[field] || (is_number(text) && (field == KCMA_F_PS ||
		     field == KCMA_F_QP_TYPE || field == KCMA_F_PEER_REASON));

	for (const char *const *word = choices[field]; !known && *word; word++)
		known = same_name(text, *word);
	if (!known) {
		fprintf(stderr, "kcma: there is no %s '%s'. The choices", filter->key.name,
			escaped(text));
		for (const char *const *word = choices[field]; *word; word++)
			fprintf(stderr, "%s %s", word == choices[field] ? ":" : ",", *word);
		fputc('\n', stderr);
		exit(EXIT_USAGE);
	}
	add_value(filter, (struct value){ .text = text });
}

/* [ADDRESS[/PREFIX]][:PORT], where a name stands for all of its addresses. */
static void add_places(struct filter *filter, char *text)
{
	char *host, *port, *prefix = strrchr(text, '/');
	struct value value = {};
	struct addrinfo *found;

	if (prefix && is_number(prefix + 1))
		*prefix++ = '\0';
	else
		prefix = NULL;
	split_endpoint(text, &host, &port);
	if (strchr(host, '/')) {
		prefix = host;
		strsep(&prefix, "/");
	}
	value.has_port = port && strcmp(port, "*");
	value.place.port = value.has_port ? parse_port(port) : 0;
	if (!prefix && (!*host || !strcmp(host, "*"))) {
		add_value(filter, value);
		return;
	}

	found = look_up(host, value.place.port, AF_UNSPEC);
	for (struct addrinfo *one = found; one; one = one->ai_next) {
		unsigned int bits = one->ai_family == AF_INET ? 32 : 128;

		value.place = place_of(one->ai_addr);
		value.prefix = 128;
		if (prefix)
			value.prefix -= bits - parse_number("the prefix", prefix, 0, bits);
		add_value(filter, value);
	}
	freeaddrinfo(found);
}

/* Sets the number that @text is a name for, in those fields that have names. */
static bool find_named_number(enum kcma_field field, const char *text, struct value *value)
{
	const struct passwd *user;
	char path[PATH_MAX];
	struct stat file;

	if (fields[field].type == KCMA_TYPE_FLAG) {
		value->number = same_name(text, "true") || same_name(text, "yes");
		return value->number || same_name(text, "false") || same_name(text, "no");
	}
	if (field == KCMA_F_UID || field == KCMA_F_HOLDER_UID) {
		user = getpwnam(text);
		value->number = user ? user->pw_uid : 0;
		return user;
	}
	if (field == KCMA_F_NETNS) {
		snprintf(path, sizeof(path), "%s%s", *text == '/' ? "" : "/run/netns/", text);
		if (stat(path, &file))
			err(EXIT_USAGE, "%s", escaped(path));
		value->number = file.st_ino;
		value->alive = true;
		return true;
	}
	for (value->number = -1; field == KCMA_F_ERROR && value->number > -256; value->number--)
		if (same_name(text + (*text == '-'), strerrorname_np(-value->number) ?: ""))
			return true;
	return false;
}

static void add_quantity(struct filter *filter, const char *text)
{
	enum kcma_field field = filter->key.field;
	struct value value = {};
	char *end;

	errno = 0;
	value.number = strtoll(text, &end, strncasecmp(text, "0x", 2) ? 10 : 16);
	if ((*end || errno || !strcmp(filter->key.name, "netns_name")) &&
	    !find_named_number(field, text, &value))
		errx(EXIT_USAGE, "%s must be a number%s, not '%s'", filter->key.name,
		     field == KCMA_F_UID ? " or a user" :
		     field == KCMA_F_ERROR ? " or an errno such as ETIMEDOUT" : "", escaped(text));
	if (fields[field].type == KCMA_TYPE_FLAG && value.number & ~1)
		errx(EXIT_USAGE, "%s must be 0 or 1", filter->key.name);
	add_value(filter, value);
}

static void add_item(struct filter *filter, char *text)
{
	if (!*text)
		errx(EXIT_USAGE, "%s needs a value", filter->key.name);
	if (filter->key.part != WHOLE) {
		add_value(filter,
			  (struct value){ .has_port = true, .place.port = parse_port(text) });
		return;
	}
	switch (fields[filter->key.field].type) {
	case KCMA_TYPE_WORD:
	case KCMA_TYPE_TEXT:
		add_word(filter, text);
		break;
	case KCMA_TYPE_ADDR:
	case KCMA_TYPE_HOST:
	case KCMA_TYPE_GID:
		add_places(filter, text);
		break;
	case KCMA_TYPE_TIME:
		add_value(filter, (struct value){ .number = parse_moment(text) / NS_PER_MS });
		break;
	default:
		add_quantity(filter, text);
	}
}

static char *trimmed(char *text)
{
	char *end = text + strlen(text);

	while (end > text && end[-1] == ' ')
		*--end = '\0';
	return text + strspn(text, " ");
}

static void parse_filter(struct filter *filter, const char *word, const struct options *options,
			 unsigned int subjects)
{
	char *name = strdup(word), *list = strchr(name, '='), *item;

	if (*name == ':' && name[1] != ':') {
		filter->key = (struct key){ "the port", KCMA_F_SRC, KCMA_F_DST, PORT_PART, NULL };
		list = name + 1;
	} else if (!list || list == name) {
		errx(EXIT_USAGE, "'%s' is not :PORT, host=ADDRESS or FIELD=VALUE", escaped(word));
	} else {
		filter->excludes = list[-1] == '!';
		list[-filter->excludes] = '\0';
		list += list[1] == '=' ? 2 : 1;
		filter->key = find_key(trimmed(name), options, subjects);
	}

	/* A process's name may have a comma or a space of its own. */
	if (fields[filter->key.field].type == KCMA_TYPE_TEXT)
		add_word(filter, strdup(list));
	while ((item = strsep(&list, ",")))
		add_item(filter, trimmed(item + (*word == ':' && *item == ':')));
}

/* They last until the program ends. */
struct filter *parse_filters(const struct options *options, unsigned int subjects)
{
	struct filter *filters = NULL;

	for (char **word = options->words; *word; word++) {
		struct filter *filter = calloc(1, sizeof(*filter));

		if (!filter)
			err(EXIT_UNAVAILABLE, "calloc");
		parse_filter(filter, *word, options, subjects);
		filter->next = filters;
		filters = filter;
	}
	return filters;
}

static bool place_matches(const struct place *place, const struct value *value)
{
	const uint8_t *have = place->addr.s6_addr, *want = value->place.addr.s6_addr;
	unsigned int bytes = value->prefix / 8, bits = value->prefix % 8;

	if (!place->family || (value->has_port && place->port != value->place.port))
		return false;
	/* IPv4 is in no IPv6 prefix but that of the mapped addresses. */
	if (value->place.family && place->family == AF_INET && value->prefix < 96)
		return false;
	return !memcmp(have, want, bytes) &&
	       (!bits || !((have[bytes] ^ want[bytes]) >> (8 - bits))) &&
	       (!value->place.scope || !place->scope || value->place.scope == place->scope);
}

/* An owner may also be given as the command prints it. */
static bool text_matches(const struct row *row, enum kcma_field field, const char *wanted)
{
	char text[FIELD_TEXT_SIZE], pid[FIELD_TEXT_SIZE];
	const char *shown = row_text(row, field, text);

	if (!shown)
		return choices[field] && same_name(wanted, "none");
	return same_name(wanted, shown) || same_name(wanted, mnl_attr_get_str(row->attrs[field])) ||
	       (field == KCMA_F_OWNER &&
		same_name(wanted, owner_text(row->attrs[KCMA_F_KERNEL], shown,
					     row_text(row, KCMA_F_PID, pid), NULL)));
}

static bool field_matches(const struct row *row, enum kcma_field field, const struct value *value)
{
	struct place place;

	switch (fields[field].type) {
	case KCMA_TYPE_WORD:
	case KCMA_TYPE_TEXT:
		return text_matches(row, field, value->text);
	case KCMA_TYPE_ADDR:
	case KCMA_TYPE_HOST:
	case KCMA_TYPE_GID:
		place = row_place(row, field);
		return place_matches(&place, value);
	case KCMA_TYPE_TIME:
		return row_number(row, field) / NS_PER_MS == value->number;
	case KCMA_TYPE_FLAG:
		return row_number(row, field) == value->number;
	default:
		return row->attrs[field] && row_number(row, field) == value->number &&
		       !(value->alive && row->attrs[KCMA_F_NETNS_GONE]);
	}
}

static bool matches(const struct filter *filter, const struct row *row)
{
	const struct key *key = &filter->key;

	for (const struct value *value = filter->values; value; value = value->next)
		if (field_matches(row, key->field, value) ||
		    (key->other && field_matches(row, key->other, value)) ||
		    (key->part == ANY_PORT && row->attrs[KCMA_F_PORT] &&
		     row_number(row, KCMA_F_PORT) == value->place.port))
			return true;
	return false;
}

bool passes(const struct filter *filters, const struct row *row)
{
	for (; filters; filters = filters->next)
		if (matches(filters, row) == filters->excludes)
			return false;
	return true;
}
