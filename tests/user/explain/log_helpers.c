// SPDX-License-Identifier: GPL-2.0
#include <stdarg.h>
#include <sys/wait.h>
#include "log.h"

char *said(int status, const char *arguments, ...)
{
	char *words, *text = NULL;
	va_list args;
	size_t room;
	FILE *output;
	int result;

	va_start(args, arguments);
	OK(SYS(vasprintf(&words, arguments, args)));
	va_end(args);
	output = popen(format("exec kcma %s 2>&1", words), "r");
	if (getdelim(&text, &room, '\0', output) < 0)
		text = "";
	result = pclose(output);
	if (result != W_EXITCODE(status, 0))
		FAIL("'kcma %s' ended with %#x, not status %d: %.1000s", words,
		     result, status, text);
	return text;
}

long long member(const char *json, const char *key)
{
	char *label = format("\"%s\":", key);
	const char *last = NULL;

	EXPECT_IN(json, label);
	for (; (json = strstr(json, label)); json++)
		last = json;
	return atoll(last + strlen(label));
}

int occurrences(const char *text, const char *part)
{
	int count = 0;

	for (; (text = strstr(text, part)); text++)
		count++;
	return count;
}

void fail_binds(int first_port, int count, int stride)
{
	struct end end = created(channel(), RDMA_PS_TCP);
	union address addr = parse_address("fe80::1", 0);

	for (int i = 0; i < count; i++) {
		addr.in6.sin6_port = htons(first_port + i * stride);
		EXPECT_ERR(kcma_bind(end.fd, end.id, &addr.sa), EINVAL);
	}
	close(end.fd);
}

void enter_new_namespace(void)
{
	OK(SYS(unshare(CLONE_NEWNET)));
}

void in_child(void (*body)(void))
{
	int child = OK(SYS(fork())), status;

	if (!child) {
		body();
		_exit(0);
	}
	OK(SYS(waitpid(child, &status, 0)));
	EXPECT_EQ(status, 0);
}
