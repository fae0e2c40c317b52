// SPDX-License-Identifier: GPL-2.0
/*
 * Writes numbered blocks to a disk or file, and checks later that every
 * acknowledged one is there, byte for byte.
 *
 *   ledger write PATH RECORD [COUNT]   until COUNT, SIGTERM or an error
 *   ledger verify PATH RECORD
 *
 * The file RECORD holds a seed and the number of writes acknowledged so far.
 */
#include <err.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

#define BLOCK_SIZE (64 * 1024)
#define RING_BLOCKS 64

static sig_atomic_t stopped;

static void stop(int signal)
{
	stopped = 1;
}

static off_t offset_of(uint64_t number)
{
	return number % RING_BLOCKS * BLOCK_SIZE;
}

static void *contents_of(uint64_t seed, uint64_t number)
{
	static _Alignas(4096) uint64_t block[BLOCK_SIZE / sizeof(uint64_t)];
	uint64_t word = seed + number;

	for (size_t i = 0; i < sizeof(block) / sizeof(*block); i++) {
		word = word * 6364136223846793005 + 1442695040888963407;
		block[i] = word;
	}
	return block;
}

static void write_blocks(const char *path, FILE *record, uint64_t count)
{
	int fd = open(path, O_WRONLY | O_DIRECT | O_DSYNC);
	uint64_t seed;

	if (fd < 0 || getrandom(&seed, sizeof(seed), GRND_INSECURE) < 0)
		err(1, "%s", path);
	signal(SIGTERM, stop);
	for (uint64_t n = 0; n < count && !stopped; n++) {
		if (pwrite(fd, contents_of(seed, n), BLOCK_SIZE, offset_of(n)) != BLOCK_SIZE)
			err(1, "write %" PRIu64, n);
		rewind(record);
		fprintf(record, "%" PRIu64 " %" PRIu64 "\n", seed, n + 1);
		fflush(record);
	}
}

static void verify_blocks(const char *path, FILE *record)
{
	static char block[BLOCK_SIZE];
	int fd = open(path, O_RDONLY);
	uint64_t seed, count, first;

	if (fd < 0 || posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED))
		err(1, "%s", path);
	if (fscanf(record, "%" SCNu64 " %" SCNu64, &seed, &count) != 2)
		errx(1, "no write was acknowledged");
	/* A write that was never acknowledged may have replaced the oldest block. */
	first = count < RING_BLOCKS ? 0 : count - RING_BLOCKS + 1;
	for (uint64_t n = first; n < count; n++) {
		if (pread(fd, block, BLOCK_SIZE, offset_of(n)) != BLOCK_SIZE)
			err(1, "read %" PRIu64, n);
		if (memcmp(block, contents_of(seed, n), BLOCK_SIZE))
			errx(1, "block %" PRIu64 " of %" PRIu64 " differs", n, count);
	}
}

int main(int argc, char **argv)
{
	int writing = argc >= 4 && !strcmp(argv[1], "write");
	FILE *record;

	if (!writing && (argc != 4 || strcmp(argv[1], "verify")))
		errx(2, "usage: ledger write PATH RECORD [COUNT] | ledger verify PATH RECORD");
	record = fopen(argv[3], writing ? "w" : "r");
	if (!record)
		err(1, "%s", argv[3]);
	if (writing)
		write_blocks(argv[2], record, argc > 4 ? strtoull(argv[4], NULL, 0) : UINT64_MAX);
	else
		verify_blocks(argv[2], record);
	return 0;
}
