// SPDX-License-Identifier: GPL-2.0
/* Ends a case with a line that says what went wrong, and where. */
#include <stdarg.h>
#include <time.h>
#include "harness.h"

static char current_context[2048];
static struct {
	const char *file, *what;
	int line;
} last_wait = { __FILE__, "the case to end", __LINE__ };

void context(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(current_context, sizeof(current_context), format, args);
	va_end(args);
}

void fail_at(const char *file, int line, const char *format, ...)
{
	va_list args;

	printf("# %s:%d: ", file, line);
	va_start(args, format);
	vprintf(format, args);
	va_end(args);
	if (*current_context)
		printf(" (%s)", current_context);
	printf("\n");
	fflush(stdout);
	_exit(1);
}

void waiting_for(const char *file, int line, const char *what)
{
	last_wait.file = file;
	last_wait.line = line;
	last_wait.what = what;
}

void fail_at_deadline(int signal)
{
	fail_at(last_wait.file, last_wait.line, "%s; the last wait was for %s", strsignal(signal),
		last_wait.what);
}

void expect_equal(const char *file, int line, const char *what, long long got, long long want)
{
	if (got != want)
		fail_at(file, line, "%s is %lld (%#llx), expected %lld (%#llx)", what, got, got,
			want, want);
}

long expect_result(const char *file, int line, const char *what, long got, int error)
{
	int got_error = got < 0 ? -got : 0;

	if (got_error != error)
		fail_at(file, line, "%s: %s (%d), expected %s (%d)", what, strerror(got_error),
			got_error, strerror(error), error);
	return got;
}

long long now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000LL + now.tv_nsec / 1000000;
}
