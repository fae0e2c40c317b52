// SPDX-License-Identifier: GPL-2.0
/* Selects the registered cases and runs each in a process of its own. */
#include <fnmatch.h>
#include <regex.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include "harness.h"

#define DEFAULT_SECONDS 60

static struct test_case *cases, **last_case = &cases;

/* Shared with the case's process, which may not live to undo its own changes. */
static struct {
	unsigned int count;
	struct { char path[128], text[64]; } files[8];
} *undo;

void register_case(struct test_case *test)
{
	*last_case = test;
	last_case = &test->next;
}

void set_for_this_case(const char *path, const char *text)
{
	char *old = read_file(path);

	EXPECT(undo->count < ARRAY_SIZE(undo->files));
	snprintf(undo->files[undo->count].path, sizeof(undo->files->path), "%s", path);
	snprintf(undo->files[undo->count].text, sizeof(undo->files->text), "%s", old);
	undo->count++;
	free(old);
	write_file(path, text);
}

static bool variable_is(const char *name, const char *value)
{
	return !strcmp(getenv(name) ?: "", value);
}

bool on_stock(void)
{
	return variable_is("MODULES", "stock");
}

bool on_rxe(void)
{
	return !on_iwarp() && !on_infiniband();
}

bool on_siw(void)
{
	return variable_is("DEVICE", "siw");
}

bool on_iwarp(void)
{
	return on_siw() || variable_is("DEVICE", "vrnic");
}

bool on_infiniband(void)
{
	return variable_is("DEVICE", "vhca");
}

static const char *why_not_applicable(const struct test_case *test)
{
	if ((test->only & OURS) && on_stock())
		return "to stock";
	if ((test->only & ROCE) && on_iwarp())
		return "to iWARP";
	if ((test->only & IWARP) && !on_iwarp())
		return "without iWARP";
	if ((test->only & INFINIBAND) && !on_infiniband())
		return "without InfiniBand";
	if (!kernel_since(test->since[0], test->since[1]))
		return "to this kernel";
	return NULL;
}

static bool names_a_case(const char *glob)
{
	for (const struct test_case *test = cases; test; test = test->next)
		if (!fnmatch(glob, test->name, 0))
			return true;
	printf("# no case is named %s\n", glob);
	return false;
}

static bool named_by_arguments(const struct test_case *test, int argc, char **argv)
{
	for (int i = 1; i < argc; i++)
		if (!fnmatch(argv[i], test->name, 0))
			return true;
	return argc < 2 && !(test->only & BY_NAME);
}

static bool named_by_environment(const struct test_case *test)
{
	regex_t pattern;
	bool named;

	if (regcomp(&pattern, getenv("CASE") ?: "", REG_EXTENDED | REG_NOSUB))
		FAIL("CASE is not a regular expression");
	named = !regexec(&pattern, test->name, 0, NULL, 0);
	regfree(&pattern);
	return named;
}

static bool selected(const struct test_case *test, int argc, char **argv)
{
	return named_by_arguments(test, argc, argv) && named_by_environment(test);
}

/*
 * exit() closes the newest first, which is usually a client. On iWARP that would wait until its
 * pending connect timed out, where closing the listener answers it.
 */
static void close_oldest_first(void)
{
	for (int fd = STDERR_FILENO + 1; fd < 16; fd++)
		close(fd);
}

static bool passes(const struct test_case *test)
{
	pid_t pid = OK(SYS(fork()));
	int status;

	if (!pid) {
		setpgid(0, 0);
		signal(SIGALRM, fail_at_deadline);
		alarm((test->seconds ?: DEFAULT_SECONDS) * atoi(getenv("SLOWDOWN") ?: "1"));
		test->run();
		close_oldest_first();
		exit(0);
	}
	/* The zombie keeps the group's number taken while the case's leftovers are ended. */
	OK(SYS(waitid(P_PID, pid, &(siginfo_t){}, WEXITED | WNOWAIT)));
	kill(-pid, SIGKILL);
	OK(SYS(waitpid(pid, &status, 0)));
	for (; undo->count; undo->count--)
		write_file(undo->files[undo->count - 1].path, undo->files[undo->count - 1].text);
	if (WIFSIGNALED(status))
		printf("# %s\n", strsignal(WTERMSIG(status)));
	return !status;
}

static bool run_and_report(const struct test_case *test, int number)
{
	const char *reason = why_not_applicable(test);
	long long start = now_ms();
	bool passed;

	if (reason) {
		printf("ok %d %s # SKIP does not apply %s\n", number, test->name, reason);
		return true;
	}
	passed = passes(test);
	if (getenv("TIMES"))
		printf("# %lld ms for %s\n", now_ms() - start, test->name);
	printf("%s %d %s\n", passed ? "ok" : "not ok", number, test->name);
	return passed;
}

int run_cases(int argc, char **argv)
{
	int failures = 0, planned = 0, number = 0;
	const struct test_case *test;

	setvbuf(stdout, NULL, _IOLBF, 0);
	undo = mmap(NULL, sizeof(*undo), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	EXPECT(undo != MAP_FAILED);
	/* Loading the verbs provider is slow in an emulated guest, so the cases inherit it. */
	if (on_siw())
		ibv_get_device_list(NULL);
	for (int i = 1; i < argc; i++)
		failures += !names_a_case(argv[i]);
	for (test = cases; test; test = test->next)
		planned += selected(test, argc, argv);
	printf("KTAP version 1\n# Subtest: %s\n1..%d\n", program_invocation_short_name, planned);
	for (test = cases; test; test = test->next)
		if (selected(test, argc, argv))
			failures += !run_and_report(test, ++number);
	return !!failures;
}

#pragma weak main
int main(int argc, char **argv)
{
	return run_cases(argc, argv);
}
