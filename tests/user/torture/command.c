// SPDX-License-Identifier: GPL-2.0
/* Writes commands to the device, whole or damaged, and checks what holds for any input. */
#include <pthread.h>
#include <sys/mman.h>
#include "torture.h"

#define PAGE 4096
#define LONGEST_COMMAND 512

enum damage damage;

static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
static unsigned long issued;

void take_turn(void)
{
	pthread_mutex_lock(&turn);
}

void give_turn(void)
{
	pthread_mutex_unlock(&turn);
}

unsigned long commands_issued(void)
{
	return __atomic_load_n(&issued, __ATOMIC_RELAXED);
}

/* Returns the end of a page far from all others, so that a damaged pointer hits nothing. */
static uint8_t *lonely_page_end(void)
{
	static uintptr_t pages;
	uintptr_t n = __atomic_add_fetch(&pages, 1, __ATOMIC_RELAXED);
	uint8_t *page = mmap((void *)(0x123400000000 + n * 0x101010000), PAGE,
			     PROT_READ | PROT_WRITE,
			     MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);

	EXPECT(page != MAP_FAILED);
	return page + PAGE;
}

void *reply_buffer(void)
{
	static __thread uint8_t *end;

	end = end ?: lonely_page_end();
	return end - REPLY_ROOM;
}

uintptr_t lonely_copy(const void *value, size_t size)
{
	static __thread uint8_t *end;

	end = end ?: lonely_page_end();
	return (uintptr_t)memcpy(end - size, value, size);
}

/* Where the command keeps its pointer to the reply, if it has one. */
static size_t pointer_offset(uint32_t number)
{
	if (number == UCMA_CMD_CREATE_ID)
		return offsetof(struct ucma_abi_create_id, response);
	return sizeof(struct ucma_abi_cmd_hdr);
}

static size_t fumble(struct ucma_abi_cmd_hdr *header, size_t size)
{
	switch (below(4)) {
	case 0:
		return below(size);
	case 1:
		header->in = header->in > 8 ? header->in - ONE_OF(8, 9) : 0;
		break;
	case 2:
		header->out = header->out > 8 ? header->out - ONE_OF(1, 8, 9, 13) : 3;
		break;
	default:
		if (header->out)
			memset((char *)header + pointer_offset(header->cmd), 0, sizeof(uint64_t));
	}
	return size;
}

static size_t wreck(struct ucma_abi_cmd_hdr *header, size_t size)
{
	switch (below(10)) {
	case 0:
		/* Another command's body, and numbers past the end of the table. */
		header->cmd = below(32);
		size = chance(50) ? size : LONGEST_COMMAND;
		header->in = size - sizeof(*header);
		header->out = ONE_OF(header->out, REPLY_ROOM);
		return size;
	case 1:
		/* A body that ends, as declared, at the edge of the page. */
		header->in = below(size - sizeof(*header) + 1);
		return sizeof(*header) + header->in;
	case 2:
		header->out = ONE_OF(below(16), below(400), UINT16_MAX);
		return size;
	case 3:
		return fumble(header, size);
	case 4:
		scramble(header + 1, size - sizeof(*header));
		return size;
	case 5:
		/* In the long commands, lengths and flags come last. */
		if (size > 32)
			mutate((char *)header + size - 32, 32);
		return size;
	default:
		mutate(header, chance(50) && size > 48 ? 48 : size);
		return size;
	}
}

/* MIGRATE_ID writes its four bytes whatever "out" says, as on stock. */
static void expect_reply_within_bounds(const struct ucma_abi_cmd_hdr *header)
{
	size_t room = header->cmd == UCMA_CMD_MIGRATE_ID ? sizeof(uint32_t) : header->out;
	const uint8_t *reply = reply_buffer();
	uintptr_t pointer;

	memcpy(&pointer, (char *)header + pointer_offset(header->cmd), sizeof(pointer));
	for (size_t i = 0; i < REPLY_ROOM; i++)
		if (reply[i] != UNWRITTEN && (uintptr_t)&reply[i] - pointer >= room)
			FAIL("command %u with out=%u wrote byte %zu", header->cmd, header->out, i);
}

int issue(int fd, uint32_t number, void *command, size_t size, uint16_t out)
{
	static __thread uint8_t *end;
	union {
		struct ucma_abi_cmd_hdr header;
		uint8_t bytes[LONGEST_COMMAND];
	} copy = { .bytes = {} };
	long result;

	memcpy(&copy, command, size);
	copy.header = (struct ucma_abi_cmd_hdr){ number, size - sizeof(copy.header), out };
	if (damage == CLUMSY && number != UCMA_CMD_GET_EVENT && chance(3)) {
		size = fumble(&copy.header, size);
		note(" (size=%zu in=%u out=%u)", size, copy.header.in, copy.header.out);
	} else if (damage == MUTATED && chance(number == UCMA_CMD_GET_EVENT ? 5 : 30)) {
		size = wreck(&copy.header, size);
	}

	end = end ?: lonely_page_end();
	give_turn();
	memset(reply_buffer(), UNWRITTEN, REPLY_ROOM);
	result = SYS(write(fd, memcpy(end - size, &copy, size), size));
	__atomic_add_fetch(&issued, 1, __ATOMIC_RELAXED);
	if (result >= 0)
		EXPECT_EQ(result, size);
	if (damage == MUTATED)
		expect_reply_within_bounds(&copy.header);
	take_turn();
	return result < 0 ? result : 0;
}
