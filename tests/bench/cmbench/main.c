// SPDX-License-Identifier: GPL-2.0
/*
 * cmbench SCENARIO:N...	prints "SCENARIO N FIGURE" for each argument
 * cmbench --list		prints each scenario's name, unit and operation
 *
 * Only for the benchmark's guest, as it adds and deletes network devices.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench.h"

/* In guest time, which an idle guest skips: a hang fails at once. */
#define DEADLINE_S 3600

int repeats = 500;

static const struct scenario *const groups[] = {
	id_scenarios, resolve_scenarios, connect_scenarios, teardown_scenarios, memory_scenarios,
	weather_scenarios, mass_scenarios, NULL
};

static struct {
	const struct scenario *scenario;
	int n;
} sample;

void report(const char *figure, double value)
{
	printf("%s.%s %d %.0f\n", sample.scenario->name, figure, sample.n, value);
}

static void list_scenarios(void)
{
	for (int i = 0; groups[i]; i++)
		for (const struct scenario *s = groups[i]; s->name; s++)
			if (s->unit)
				printf("%-23s %-13s %s\n", s->name, s->unit, s->operation);
}

static const struct scenario *find_scenario(const char *name)
{
	for (int i = 0; groups[i]; i++)
		for (const struct scenario *s = groups[i]; s->name; s++)
			if (s->run && !strcmp(s->name, name))
				return s;
	errx(2, "no scenario is called '%s'", name);
}

static int positive_number(const char *text)
{
	char *end;
	long n = strtol(text, &end, 10);

	if (*end || n < 1 || n > 1000000)
		errx(2, "'%s' is not a number from 1 to 1000000", text);
	return n;
}

/* A process of its own, so that no sample inherits another's ids. */
static bool take_sample(const struct scenario *scenario, int n)
{
	pid_t child = fork();
	int status;

	CHECK(child >= 0);
	if (!child) {
		double figure;

		sample.scenario = scenario;
		sample.n = n;
		alarm(DEADLINE_S);
		/* The clock races while a page comes from the host. */
		CHECK(!mlockall(MCL_CURRENT));
		channels_open();
		figure = scenario->run(n);
		if (scenario->unit)
			printf("%s %d %.0f\n", scenario->name, n, figure);
		actors_stop();
		exit(0);
	}
	CHECK(waitpid(child, &status, 0) == child);
	if (status)
		warnx("%s:%d failed with wait status %#x", scenario->name, n, status);

	/* Outlasts what the ids left behind: ARP probes, time-wait, RCU. */
	sleep(5);
	if (scenario->spoils_network || n > PORTS_PER_ADDRESS) {
		net_destroy();
		net_create();
	}
	return !status;
}

int main(int argc, char **argv)
{
	bool passed = true;

	if (argc == 2 && !strcmp(argv[1], "--list")) {
		list_scenarios();
		return 0;
	}
	if (argc < 2 || !strchr(argv[1], ':'))
		errx(2, "usage: cmbench SCENARIO:N... | --list");
	if (getenv("REPEATS"))
		repeats = positive_number(getenv("REPEATS"));

	net_create();
	for (int i = 1; i < argc; i++) {
		const struct scenario *scenario = find_scenario(strsep(&argv[i], ":"));

		passed &= take_sample(scenario, positive_number(argv[i] ?: ""));
	}
	return !passed;
}
