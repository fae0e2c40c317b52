// SPDX-License-Identifier: GPL-2.0
/* Reads and filters the key=value lines of /proc/net/rdma_cm. */
#include "command.h"

FILE *open_proc(const char *path)
{
	FILE *file = fopen(path, "re");

	if (!file && errno == ENOENT)
		errx(EXIT_UNAVAILABLE, "this needs kcma's rdma_cm module; see 'kcma status'");
	if (!file)
		err(EXIT_UNAVAILABLE, "%s", path);
	return file;
}

const char *text_of(json_object *record, const char *key, const char *otherwise)
{
	return json_object_get_string(json_object_object_get(record, key)) ?: otherwise;
}

int64_t number_of(json_object *record, const char *key)
{
	return json_object_get_int64(json_object_object_get(record, key));
}

void add_text(json_object *record, const char *key, const char *text)
{
	json_object_object_add(record, key, json_object_new_string(text));
}

void add_number(json_object *record, const char *key, int64_t number)
{
	json_object_object_add(record, key, json_object_new_int64(number));
}

const char *json_text(json_object *object)
{
	return json_object_to_json_string_ext(object, JSON_C_TO_STRING_NOSLASHESCAPE);
}

/* As the kernel escapes names, in a buffer that the next call reuses. Long names are cut. */
const char *escaped(const char *name)
{
	static char buffer[1024];
	char *to = buffer;

	for (; *name && to < buffer + sizeof(buffer) - 5; name++) {
		unsigned char c = *name;
		bool plain = c > ' ' && c <= '~' && c != '=' && c != '\\';

		to += sprintf(to, plain ? "%c" : "\\%03o", c);
	}
	*to = '\0';
	return buffer;
}

/* "rping/311", "[nvme_rdma]", or "uid=1000" for another user's. The next call reuses the buffer. */
const char *owner_of(json_object *record)
{
	static char buffer[256];
	const char *owner = text_of(record, "owner", NULL), *uid = text_of(record, "uid", NULL);

	if (number_of(record, "kernel"))
		snprintf(buffer, sizeof(buffer), "[%s]", owner ?: "kernel");
	else if (owner)
		snprintf(buffer, sizeof(buffer), "%s/%s", owner, text_of(record, "pid", "?"));
	else if (uid)
		snprintf(buffer, sizeof(buffer), "uid=%s", uid);
	else
		return "-";
	return buffer;
}

static json_object *parse_value(const char *key, const char *text)
{
	static const char *const always_text[] = { "owner", "dev", "ps", "qp_type" };
	int64_t number;
	char *end;

	for (size_t i = 0; i < ARRAY_SIZE(always_text); i++)
		if (!strcmp(key, always_text[i]))
			return json_object_new_string(text);
	if (!strcmp(key, "time"))
		return json_object_new_double_s(atof(text), text);
	number = strtoll(text, &end, 10);
	return *text && !*end ? json_object_new_int64(number) : json_object_new_string(text);
}

static json_object *parse_line(char *line)
{
	json_object *record = json_object_new_object();

	while (line) {
		char *value = strsep(&line, "\n "), *key = strsep(&value, "=");

		if (value)
			json_object_object_add(record, key, parse_value(key, value));
	}
	return record;
}

void check_filters(char **filters)
{
	for (; *filters; filters++) {
		if (**filters == ':')
			parse_number("the port", *filters + 1, 0, UINT16_MAX);
		else if (**filters == '=' || !strchr(*filters, '='))
			errx(EXIT_USAGE, "'%s' is not :PORT or FIELD=VALUE", escaped(*filters));
	}
}

static bool has_port(json_object *record, const char *key, const char *port)
{
	const char *colon = strrchr(text_of(record, key, ""), ':');

	return colon && atoi(colon + 1) == atoi(port);
}

static bool matches(json_object *record, const char *filter)
{
	char *value, *key;
	const char *text;

	if (*filter == ':')
		return has_port(record, "src", filter + 1) || has_port(record, "dst", filter + 1);
	value = strdupa(filter);
	key = strsep(&value, "=");
	text = text_of(record, key, NULL);
	return text && !strcmp(text, value);
}

/* The next line that passes all of @filters, or NULL at the end. */
json_object *next_record(FILE *file, char **filters)
{
	static char *line;
	static size_t room;

	while (getline(&line, &room, file) > 0) {
		json_object *record = parse_line(line);
		char **filter = filters;

		while (*filter && matches(record, *filter))
			filter++;
		if (!*filter)
			return record;
		json_object_put(record);
	}
	if (ferror(file))
		err(EXIT_UNAVAILABLE, "reading " PROC_DIR);
	return NULL;
}
