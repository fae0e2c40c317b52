// SPDX-License-Identifier: GPL-2.0
/*
 * Busy time of the whole machine, kernel workers included. On one vCPU under
 * "-icount shift=0" a nanosecond is an instruction.
 */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "bench.h"

struct reading {
	long long idle;
	long long busy;
};

static struct reading started;

static long long clock_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * 1000000000LL + now.tv_nsec;
}

long long meter_now_ns(void)
{
	return clock_ns(CLOCK_MONOTONIC);
}

/* Rounded up, since a wait of less than a millisecond says nothing about the weather. */
double meter_ms(long long ns)
{
	return (ns + 999999) / 1000000;
}

/* The number on the first line that matches @format. */
long long file_number(const char *path, const char *format)
{
	FILE *file = fopen(path, "r");
	long long value = -1;
	char line[256];

	if (!file)
		err(1, "%s", path);
	while (fgets(line, sizeof(line), file) && sscanf(line, format, &value) != 1)
		;
	fclose(file);
	CHECK(value >= 0);
	return value;
}

static struct reading take_reading(void)
{
	static long long own_cost;
	long long before = clock_ns(CLOCK_THREAD_CPUTIME_ID);
	struct reading reading;

	reading.idle = file_number("/sys/module/idle_clock/parameters/idle_ns", "%lld");
	own_cost += clock_ns(CLOCK_THREAD_CPUTIME_ID) - before;
	reading.busy = meter_now_ns() - reading.idle - own_cost;
	return reading;
}

/* Once the CPU has been idle, all deferred work has been paid for. */
static struct reading reading_when_idle(void)
{
	struct reading first = take_reading(), last;

	do {
		usleep(10000);
		last = take_reading();
	} while (last.idle == first.idle);
	return last;
}

void meter_settle(void)
{
	reading_when_idle();
}

/* Confines "perf record --control" to the measured part of a scenario. */
static void tell_profiler(const char *command)
{
	const char *fifo = getenv("PERF_CONTROL");

	if (fifo)
		file_write(fifo, command);
}

void meter_start(void)
{
	meter_settle();
	tell_profiler("enable\n");
	started = reading_when_idle();
}

double meter_stop(int operations)
{
	struct reading stopped = reading_when_idle();

	tell_profiler("disable\n");
	meter_settle();
	return (double)(stopped.busy - started.busy) / operations;
}

long long meter_slab_bytes(void)
{
	/* Lets RCU frees finish and per-CPU counters fold. */
	sleep(2);
	return 1024 * file_number("/proc/meminfo", "Slab: %lld");
}
