// SPDX-License-Identifier: GPL-2.0
/* A row's fields as numbers, text and JSON. There can be a million, so few allocate. */
#include <arpa/inet.h>
#include <endian.h>
#include <glob.h>
#include <sys/stat.h>
#include "kernel.h"

#define FIELD(upper, lower, type) [KCMA_F_##upper] = { #lower, KCMA_TYPE_##type },

const struct field fields[KCMA_FIELD_COUNT] = { KCMA_FIELDS(FIELD) };

/* 0 if the row lacks the field. */
int64_t row_number(const struct row *row, enum kcma_field field)
{
	const struct nlattr *attr = row->attrs[field];

	if (!attr)
		return 0;
	switch (fields[field].type) {
	case KCMA_TYPE_FLAG:
		return 1;
	case KCMA_TYPE_S32:
		return (int32_t)mnl_attr_get_u32(attr);
	case KCMA_TYPE_U64:
	case KCMA_TYPE_TIME:
		return mnl_attr_get_u64(attr);
	default:
		return mnl_attr_get_u32(attr);
	}
}

bool row_is(const struct row *row, const char *kind)
{
	return row->attrs[KCMA_F_KIND] && !strcmp(mnl_attr_get_str(row->attrs[KCMA_F_KIND]), kind);
}

struct place place_of(const struct sockaddr *addr)
{
	struct place place = { .family = addr->sa_family };

	if (addr->sa_family == AF_INET) {
		const struct sockaddr_in *in = (const void *)addr;

		place.addr.s6_addr16[5] = 0xffff;
		place.addr.s6_addr32[3] = in->sin_addr.s_addr;
		place.port = ntohs(in->sin_port);
	} else if (addr->sa_family == AF_INET6) {
		const struct sockaddr_in6 *in6 = (const void *)addr;

		place.addr = in6->sin6_addr;
		place.scope = in6->sin6_scope_id;
		place.port = ntohs(in6->sin6_port);
	} else if (addr->sa_family == AF_IB) {
		struct sockaddr_ib ib;

		/* An attribute is aligned to four bytes only. */
		memcpy(&ib, addr, sizeof(ib));
		memcpy(&place.addr, &ib.sib_addr, sizeof(place.addr));
		place.port = be64toh(ib.sib_sid);
	}
	return place;
}

/* Of no family if the row lacks the field. */
struct place row_place(const struct row *row, enum kcma_field field)
{
	struct place place = {};

	if (!row->attrs[field])
		return place;
	if (fields[field].type != KCMA_TYPE_GID)
		return place_of(mnl_attr_get_payload(row->attrs[field]));
	place.family = AF_INET6;
	memcpy(&place.addr, mnl_attr_get_payload(row->attrs[field]), sizeof(place.addr));
	return place;
}

/* Returns its end. sprintf(), in inet_ntop() too, would take most of the time of "kcma ids". */
static char *put_decimal(char *to, uint64_t number)
{
	if (number >= 10)
		to = put_decimal(to, number / 10);
	*to++ = '0' + number % 10;
	*to = '\0';
	return to;
}

const char *place_text(const struct place *place, bool with_port, char text[FIELD_TEXT_SIZE])
{
	bool bracketed = place->family == AF_IB || (place->family == AF_INET6 && with_port);
	char *to = stpcpy(text, place->family == AF_IB ? "ib[" : bracketed ? "[" : "");

	if (place->family == AF_INET) {
		for (int i = 12; i < 16; i++)
			to = put_decimal(i > 12 ? stpcpy(to, ".") : to, place->addr.s6_addr[i]);
	} else {
		to += strlen(inet_ntop(AF_INET6, &place->addr, to, INET6_ADDRSTRLEN));
	}
	if (place->scope)
		to = put_decimal(stpcpy(to, "%"), place->scope);
	to = stpcpy(to, bracketed ? "]" : "");
	if (with_port)
		put_decimal(stpcpy(to, ":"), place->port);
	return text;
}

/* As /proc has it, or NULL if the row lacks the field. The result may be in @text. */
const char *row_text(const struct row *row, enum kcma_field field, char text[FIELD_TEXT_SIZE])
{
	enum kcma_field_type type = fields[field].type;
	struct place place;

	if (!row->attrs[field])
		return NULL;
	switch (type) {
	case KCMA_TYPE_WORD:
		return mnl_attr_get_str(row->attrs[field]);
	case KCMA_TYPE_TEXT:
		return strcpy(text, escaped(mnl_attr_get_str(row->attrs[field])));
	case KCMA_TYPE_ADDR:
	case KCMA_TYPE_HOST:
	case KCMA_TYPE_GID:
		place = row_place(row, field);
		return place_text(&place, type == KCMA_TYPE_ADDR, text);
	case KCMA_TYPE_TIME:
		sprintf(text, "%lld.%03lld", row_number(row, field) / NS_PER_S,
			row_number(row, field) % NS_PER_S / NS_PER_MS);
		return text;
	case KCMA_TYPE_S32:
		sprintf(text, "%" PRId64, row_number(row, field));
		return text;
	case KCMA_TYPE_HEX:
		sprintf(text, "0x%04" PRIx64, row_number(row, field));
		return text;
	default:
		put_decimal(text, row_number(row, field));
		return text;
	}
}

/* What "ip netns" calls the row's namespace, or NULL. A dead one's number may be in use again. */
const char *row_netns_name(const struct row *row)
{
	static char name[FIELD_TEXT_SIZE];
	static int64_t named_cookie;
	struct stat file;
	glob_t found;

	if (!row->attrs[KCMA_F_NETNS] || row->attrs[KCMA_F_NETNS_GONE])
		return NULL;
	if (row_number(row, KCMA_F_NETNS_COOKIE) != named_cookie) {
		named_cookie = row_number(row, KCMA_F_NETNS_COOKIE);
		*name = '\0';
		glob("/run/netns/*", 0, NULL, &found);
		for (size_t i = 0; i < found.gl_pathc; i++)
			if (!stat(found.gl_pathv[i], &file) &&
			    file.st_ino == (ino_t)row_number(row, KCMA_F_NETNS))
				snprintf(name, sizeof(name), "%s",
					 escaped(basename(found.gl_pathv[i])));
		globfree(&found);
	}
	return *name ? name : NULL;
}

#define DERIVED_MEMBERS 5

typedef void member_fn(void *context, const char *key, const char *text, bool is_string);

static void visit_address(const struct row *row, enum kcma_field field, const char *addr_key,
			  const char *port_key, member_fn *visit, void *context)
{
	struct place place = row_place(row, field);
	char text[FIELD_TEXT_SIZE];

	if (!place.family)
		return;
	visit(context, addr_key, place_text(&place, false, text), true);
	put_decimal(text, place.port);
	visit(context, port_key, text, false);
}

/* The members of the row's JSON object: its fields, and a few that save parsing them. */
static void visit_members(const struct row *row, member_fn *visit, void *context)
{
	char text[FIELD_TEXT_SIZE];

	for (enum kcma_field field = 0; field < KCMA_FIELD_COUNT; field++) {
		if (!row->attrs[field])
			continue;
		if (fields[field].type == KCMA_TYPE_HEX) {
			put_decimal(text, row_number(row, field));
			visit(context, fields[field].name, text, false);
		} else {
			visit(context, fields[field].name, row_text(row, field, text),
			      fields[field].type >= KCMA_TYPE_WORD);
		}
	}
	visit_address(row, KCMA_F_SRC, "src_addr", "src_port", visit, context);
	visit_address(row, KCMA_F_DST, "dst_addr", "dst_port", visit, context);
	if (row_netns_name(row))
		visit(context, "netns_name", row_netns_name(row), true);
}

/* Writes a comma and the member at @cursor. Every string is printable ASCII by now. */
static void put_member(void *cursor, const char *key, const char *text, bool is_string)
{
	char *to = stpcpy(stpcpy(stpcpy(*(char **)cursor, ",\""), key), "\":");

	if (is_string)
		*to++ = '"';
	for (; *text; text++) {
		if (*text == '"' || *text == '\\')
			*to++ = '\\';
		*to++ = *text;
	}
	if (is_string)
		*to++ = '"';
	*(char **)cursor = to;
}

void row_print_json(const struct row *row)
{
	static char line[(KCMA_FIELD_COUNT + DERIVED_MEMBERS) * 3 * FIELD_TEXT_SIZE];
	char *end = line;

	visit_members(row, put_member, &end);
	*line = '{';
	*end++ = '}';
	fwrite_unlocked(line, 1, end - line, stdout);
}

static void add_member(void *object, const char *key, const char *text, bool is_string)
{
	if (is_string)
		add_text(object, key, text);
	else if (strchr(text, '.'))
		json_object_object_add(object, key, json_object_new_double_s(atof(text), text));
	else
		add_number(object, key, atoll(text));
}

json_object *row_to_json(const struct row *row)
{
	json_object *object = json_object_new_object();

	visit_members(row, add_member, object);
	return object;
}
