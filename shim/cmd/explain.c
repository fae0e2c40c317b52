// SPDX-License-Identifier: GPL-2.0
/* Puts a failure into words. A failure is a record with "error" and, usually, "reason". */
#include "command.h"

static uint32_t reason_named(const char *name)
{
	uint32_t reason = 0;

	while (reason < KCMA_REASON_COUNT && strcmp(kcma_reason_name(reason), name))
		reason++;
	return reason;
}

void add_explanation(json_object *failure)
{
	uint32_t reason = reason_named(text_of(failure, "reason", ""));

	add_text(failure, "text", kcma_reason_text(reason));
	add_text(failure, "advice", kcma_reason_advice(reason));
}

/* Adds @error, and the kernel's reason for it if it has one. */
void add_failure(json_object *record, int fd, uint32_t id, int error)
{
	struct kcma_why why;
	int err = kcma_why(fd, id, &why);

	add_number(record, "error", error);
	if (!err && why.reason != KCMA_REASON_NONE) {
		add_text(record, "reason", kcma_reason_name(why.reason));
		add_kernel_record(record, &why);
		add_explanation(record);
	} else if (err == -ENOSYS && !text_of(record, "advice", NULL)) {
		add_text(record, "advice", "The stock modules give no reason; kcma's do.");
	}
}

void print_explanation(json_object *failure, bool with_advice)
{
	const char *reason = text_of(failure, "reason", NULL);
	const char *advice = text_of(failure, "advice", NULL);
	int error = number_of(failure, "error");

	fputs("    ", stdout);
	if (reason)
		printf("%s: %s%s", reason, text_of(failure, "text", ""), error ? " " : "");
	if (error > 0 && !reason && text_of(failure, "reject", NULL))
		printf("(reject code %d: %s)", error, text_of(failure, "reject", NULL));
	else if (error > 0)
		printf("(reject code %d)", error);
	else if (error && strerrorname_np(-error))
		printf("(%s)", strerrorname_np(-error));
	else if (error)
		printf("(error %d)", -error);
	putchar('\n');
	if (advice && with_advice)
		printf("    Next: %s\n", advice);
}
