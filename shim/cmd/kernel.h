/* SPDX-License-Identifier: GPL-2.0 */
/* What the kernel tells through netlink. A row is one message, and is gone after its callback. */
#ifndef KCMA_KERNEL_H
#define KCMA_KERNEL_H

#include <infiniband/ib.h>
#include <kcma_netlink.h>
#include <libmnl/libmnl.h>
#include "command.h"

#define FIELD_TEXT_SIZE 320

struct row {
	const struct nlattr *attrs[KCMA_FIELD_COUNT];	/* each of the right size, or NULL */
};

/* An address of any family. IPv4 is in its IPv6-mapped form. */
struct place {
	sa_family_t family;
	struct in6_addr addr;
	uint32_t scope;
	uint16_t port;
};

typedef void row_fn(const struct row *row, void *context);

/* netlink.c. These return 0 or a negative errno. */
int dump_rows(enum kcma_nl_command command, bool all_netns, uint64_t only_id, row_fn *take,
	      void *context);
int follow_rows(bool all_netns, void (*ready)(void *context), row_fn *take,
		void (*dropped)(uint32_t count, void *context), void *context);
void insist(int error, bool all_netns);

/* row.c */
extern const struct field {
	const char *name;
	enum kcma_field_type type;
} fields[KCMA_FIELD_COUNT];

int64_t row_number(const struct row *row, enum kcma_field field);
bool row_is(const struct row *row, const char *kind);
struct place place_of(const struct sockaddr *addr);
struct place row_place(const struct row *row, enum kcma_field field);
const char *place_text(const struct place *place, bool with_port, char text[FIELD_TEXT_SIZE]);
const char *row_text(const struct row *row, enum kcma_field field, char text[FIELD_TEXT_SIZE]);
const char *row_netns_name(const struct row *row);
void row_print_json(const struct row *row);
json_object *row_to_json(const struct row *row);

/* filter.c */
enum subject {
	ABOUT_IDS = 1,
	ABOUT_FAILURES = 2,
	ABOUT_ENDS = 4,
};

struct filter;

struct filter *parse_filters(const struct options *options, unsigned int subjects);
bool passes(const struct filter *filters, const struct row *row);
const char *parse_key(const char *name, const struct options *options, unsigned int subjects);

#endif
