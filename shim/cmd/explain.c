// SPDX-License-Identifier: GPL-2.0
/* Fetches and prints a failure's explanation. A failure is a record with "error" and, usually, "reason". */
#include "command.h"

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
	if (text_of(failure, "peer_text", NULL))
		printf("    The peer says: %s\n", text_of(failure, "peer_text", NULL));
	if (advice && with_advice)
		printf("    Next: %s\n", advice);
}
