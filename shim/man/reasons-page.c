// SPDX-License-Identifier: GPL-2.0
/* Prints Documentation/reasons.md. "make reasons" writes it, and "make lint" compares it. */
#include <ctype.h>
#include <stdio.h>
#include <string.h>

/* Quoted commands become code, and so do the placeholders outside them. */
static void print_cell(const char *text)
{
	int in_command = 0;

	putchar(' ');
	for (const char *at = text; at && *at; at++) {
		if (*at == '\'' && (in_command || at == text || !isalpha(at[-1]))) {
			in_command = !in_command;
			putchar('`');
		} else if (*at == '<' && !in_command) {
			fputs("`<", stdout);
		} else if (*at == '>' && !in_command) {
			fputs(">`", stdout);
		} else {
			putchar(*at);
		}
	}
	fputs(" |", stdout);
}

static void print_row(const char *name, const char *conditions, const char *text,
		      const char *advice)
{
	if (!strcmp(name, "NONE"))
		return;
	if (conditions) {
		printf("| ... with `%s` |", conditions);
	} else {
		fputs("| `", stdout);
		for (; *name; name++)
			putchar(tolower(*name));
		fputs("` |", stdout);
	}
	print_cell(text);
	print_cell(advice);
	putchar('\n');
}

int main(void)
{
	puts("# Reasons\n\n"
	     "What `kcma why` says for each reason. It fills each `<field>` in from the record, and takes the\n"
	     "first \"with\" row whose conditions the record meets. `gateway` is a next hop that is not the\n"
	     "destination; `dst6`, `link_local` and `group6` tell the kind of the destination or group. This\n"
	     "page is made from `shim/lib/wording.h` by `make reasons`.");
#define SECTION(title)	printf("\n## %s\n\n| Reason | Meaning | Next |\n|---|---|---|\n", title);
#define REASON(name, text, advice)		print_row(#name, NULL, text, advice);
#define VARIANT(name, conditions, text, advice)	print_row(#name, conditions, text, advice);
#include "../lib/wording.h"
	return 0;
}
