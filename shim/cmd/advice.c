// SPDX-License-Identifier: GPL-2.0
/* Words a failure for its transport, with its own addresses and names filled in. */
#include "command.h"

#define SAFE_IN_A_COMMAND "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.:-"

static const struct wording {
	enum kcma_reason reason;
	const char *conditions, *text, *advice;
} variants[] = {
#define REASON(name, text, advice)
#define VARIANT(name, conditions, text, advice) { KCMA_REASON_##name, conditions, text, advice },
#include "lib/wording.h"
};

/* Leaves the host of "192.0.2.1", "fe80::1%3" or "ib[fe80::2]", as other commands take it. */
static void add_host(json_object *fields, const char *key, const char *from)
{
	char *text = strdupa(text_of(fields, from, "")), *host = strchr(text, '[');

	host = host ? host + 1 : text;
	host[strcspn(host, "%]")] = '\0';
	if (*host)
		add_text(fields, key, host);
}

static void make_hex(json_object *fields, const char *key)
{
	char text[24];

	if (!text_of(fields, key, NULL))
		return;
	snprintf(text, sizeof(text), "0x%04" PRIx64, number_of(fields, key));
	add_text(fields, key, text);
}

/* The record, as conditions and placeholders see it. */
static json_object *fields_of(json_object *failure)
{
	json_object *fields = NULL;
	const char *next_hop;

	if (json_object_deep_copy(failure, &fields, NULL))
		errx(EXIT_UNAVAILABLE, "out of memory");
	add_host(fields, "src", "src_addr");
	add_host(fields, "dst", "dst_addr");
	add_host(fields, "next_hop", "next_hop");
	add_host(fields, "group", "group");
	make_hex(fields, "pkey");
	make_hex(fields, "sa_status");

	next_hop = text_of(fields, "next_hop", NULL);
	if (next_hop && strcmp(next_hop, text_of(fields, "dst", "")))
		add_text(fields, "gateway", next_hop);
	if (strchr(text_of(fields, "group", ""), ':'))
		add_number(fields, "group6", 1);
	if (strchr(text_of(fields, "dst", ""), ':'))
		add_number(fields, "dst6", 1);
	if (!strncmp(text_of(fields, "dst", ""), "fe80:", 5))
		add_number(fields, "link_local", 1);
	return fields;
}

static bool meets(json_object *fields, const char *conditions)
{
	char *rest = strdupa(conditions), *wanted;

	while ((wanted = strsep(&rest, " "))) {
		char *key = strsep(&wanted, "=");
		bool negated = *key == '!';
		const char *value = text_of(fields, key + negated, NULL);

		if ((value && (!wanted || !strcmp(value, wanted))) == negated)
			return false;
	}
	return true;
}

/* Users name interfaces, so a value that a shell would read as more than a word is left out. */
static void add_filled_in(json_object *failure, const char *key, const char *pattern,
			  json_object *fields)
{
	char *text, *rest = strdupa(pattern);
	size_t size;
	FILE *out = open_memstream(&text, &size);

	if (!out)
		err(EXIT_UNAVAILABLE, "open_memstream");
	for (fputs(strsep(&rest, "<"), out); rest; fputs(strsep(&rest, "<"), out)) {
		const char *name = strsep(&rest, ">"), *value = text_of(fields, name, "");

		if (*value && *value != '-' && !value[strspn(value, SAFE_IN_A_COMMAND)])
			fputs(value, out);
		else
			fprintf(out, "<%s>", name);
	}
	fclose(out);
	add_text(failure, key, text);
	free(text);
}

static enum kcma_reason reason_named(const char *name)
{
	enum kcma_reason reason = 0;

	while (reason < KCMA_REASON_COUNT && strcmp(kcma_reason_name(reason), name))
		reason++;
	return reason;
}

/* Adds "text" and "advice". */
void add_explanation(json_object *failure)
{
	enum kcma_reason reason = reason_named(text_of(failure, "reason", ""));
	const char *text = kcma_reason_text(reason), *advice = kcma_reason_advice(reason);
	const char *peer_reason = text_of(failure, "peer_reason", NULL);
	json_object *fields = fields_of(failure);

	for (const struct wording *variant = variants; variant < variants + ARRAY_SIZE(variants);
	     variant++) {
		if (variant->reason == reason && meets(fields, variant->conditions)) {
			text = variant->text ?: text;
			advice = variant->advice;
			break;
		}
	}
	add_filled_in(failure, "text", text, fields);
	add_filled_in(failure, "advice", advice, fields);
	if (peer_reason)
		add_text(failure, "peer_text", kcma_reason_text(reason_named(peer_reason)));
	json_object_put(fields);
}
