// SPDX-License-Identifier: GPL-2.0
/* Records as JSON objects, and their fields as text. A buffer that is returned is reused. */
#include "command.h"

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

int64_t now_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * NS_PER_S + now.tv_nsec;
}

/* The present, in the form of the kernel's times. */
void add_time(json_object *record, const char *key)
{
	int64_t ms = now_ns(CLOCK_REALTIME) / NS_PER_MS;
	char text[32];

	snprintf(text, sizeof(text), "%" PRId64 ".%03d", ms / 1000, (int)(ms % 1000));
	json_object_object_add(record, key, json_object_new_double_s(ms / 1000.0, text));
}

/* 2026-01-31T14:44:57.120+0100 */
const char *time_of(json_object *record, const char *key)
{
	int64_t ms = json_object_get_double(json_object_object_get(record, key)) * 1000 + 0.5;
	const struct tm *local = localtime(&(time_t){ ms / 1000 });
	static char buffer[64];
	char day[32], zone[8];

	strftime(day, sizeof(day), "%FT%T", local);
	strftime(zone, sizeof(zone), "%z", local);
	snprintf(buffer, sizeof(buffer), "%s.%03d%s", day, (int)(ms % 1000), zone);
	return buffer;
}

const char *duration_text(int64_t ms)
{
	static const struct { int64_t ms; const char *name; } units[] = {
		{ 86400000, "d" }, { 3600000, "h" }, { 60000, "m" }, { 1000, "s" }, { 1, "ms" },
	};
	static char buffer[24];
	size_t i = 0;

	while (i < ARRAY_SIZE(units) - 1 && ms < 2 * units[i].ms)
		i++;
	snprintf(buffer, sizeof(buffer), "%" PRId64 "%s", ms / units[i].ms, units[i].name);
	return buffer;
}

/* As /proc escapes names. Long names are cut. */
const char *escaped(const char *name)
{
	static char buffer[1024];
	char *to = buffer;

	for (; *name && to < buffer + sizeof(buffer) - 5; name++) {
		unsigned char c = *name;

		if (c > ' ' && c <= '~' && c != '=' && c != '\\')
			*to++ = c;
		else
			to += sprintf(to, "\\%03o", c);
	}
	*to = '\0';
	return buffer;
}

/* "rping/311", "[nvme_rdma]", or "uid=1000" for another user's. Any string may be NULL. */
const char *owner_text(bool kernel, const char *owner, const char *pid, const char *uid)
{
	static char buffer[256];

	if (kernel)
		snprintf(buffer, sizeof(buffer), "[%s]", owner ?: "kernel");
	else if (owner)
		snprintf(buffer, sizeof(buffer), "%s/%s", owner, pid ?: "?");
	else if (uid)
		snprintf(buffer, sizeof(buffer), "uid=%s", uid);
	else
		return "-";
	return buffer;
}

const char *owner_of(json_object *record)
{
	return owner_text(number_of(record, "kernel"), text_of(record, "owner", NULL),
			  text_of(record, "pid", NULL), text_of(record, "uid", NULL));
}
