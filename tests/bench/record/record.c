// SPDX-License-Identifier: GPL-2.0
/*
 * record COMMAND...
 *
 * Samples kernel stacks while COMMAND says "enable" and until it says "disable"
 * on $PERF_CONTROL. Writes them to $OUT/stacks, one to a line, and the symbols
 * to $OUT/kallsyms. perf itself takes minutes to start in an emulated guest.
 */
#include <err.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>
#include <linux/perf_event.h>

#define CONTROL		"/run/perf.control"
/* Instructions between samples: a prime, so as not to keep step with a loop. */
#define PERIOD		40009
/* Never drained, so sampling stops when it is full. */
#define BUFFER_BYTES	(128 << 20)

struct sample {
	struct perf_event_header header;
	uint64_t depth;
	uint64_t address[];
};

static int open_sampler(void)
{
	struct perf_event_attr attributes = {
		.size = sizeof(attributes),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_CPU_CLOCK,
		.sample_period = PERIOD,
		.sample_type = PERF_SAMPLE_CALLCHAIN,
		.exclude_callchain_user = 1,
		.exclude_idle = 1,
		.disabled = 1,
	};

	if (system("echo 0 >/proc/sys/kernel/perf_cpu_time_max_percent"))
		errx(1, "cannot turn throttling off");
	return syscall(SYS_perf_event_open, &attributes, -1, 0, -1, PERF_FLAG_FD_CLOEXEC);
}

/* The command inherits a writing end, so the loop ends when it does. */
static int run_and_obey(char **command, int sampler)
{
	int reader, writer, status;
	char line[16];
	FILE *control;
	pid_t child;

	if (mkfifo(CONTROL, 0600) || setenv("PERF_CONTROL", CONTROL, 1))
		err(1, CONTROL);
	writer = open(CONTROL, O_RDWR);
	reader = open(CONTROL, O_RDONLY | O_CLOEXEC);
	child = fork();
	if (!child) {
		execv(command[0], command);
		err(1, "%s", command[0]);
	}
	close(writer);
	control = fdopen(reader, "r");
	while (fgets(line, sizeof(line), control))
		ioctl(sampler, strcmp(line, "enable\n") ? PERF_EVENT_IOC_DISABLE :
							  PERF_EVENT_IOC_ENABLE, 0);
	return waitpid(child, &status, 0) != child || status;
}

static void print_stacks(const struct perf_event_mmap_page *buffer, FILE *file)
{
	const char *data = (const char *)buffer + buffer->data_offset;
	const struct sample *sample;

	for (uint64_t at = 0; at < buffer->data_head; at += sample->header.size) {
		sample = (const struct sample *)(data + at);
		if (sample->header.type != PERF_RECORD_SAMPLE)
			continue;
		for (uint64_t i = 0; i < sample->depth; i++)
			if (sample->address[i] < PERF_CONTEXT_MAX)
				fprintf(file, "%lx ", sample->address[i]);
		fputc('\n', file);
	}
}

int main(int argc, char **argv)
{
	struct perf_event_mmap_page *buffer;
	int sampler;
	FILE *file;

	if (argc < 2)
		errx(2, "usage: record COMMAND...");
	sampler = open_sampler();
	buffer = mmap(NULL, getpagesize() + BUFFER_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED,
		      sampler, 0);
	if (buffer == MAP_FAILED)
		err(1, "perf_event_open");
	if (run_and_obey(argv + 1, sampler))
		return 1;

	file = fopen("/run/stacks", "w");
	if (!file)
		err(1, "/run/stacks");
	print_stacks(buffer, file);
	/* By way of memory, as each small write to the host is slow. */
	return fclose(file) || system("cp /proc/kallsyms /run && cp /run/stacks /run/kallsyms $OUT");
}
