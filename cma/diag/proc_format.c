// SPDX-License-Identifier: GPL-2.0
/* A record as a line of /proc. */
#include <linux/string_helpers.h>

#include "diag/proc_format.h"

#define CMA_FIELD_KEY(upper, lower, type) #lower "=",

static const char *const cma_field_keys[] = { [KCMA_F_UNSPEC] = "", KCMA_FIELDS(CMA_FIELD_KEY) };

struct cma_line {
	struct cma_sink sink;
	struct seq_file *seq;
	bool begun;
};

static struct seq_file *cma_line_key(struct cma_sink *sink, enum kcma_field field)
{
	struct cma_line *line = container_of(sink, struct cma_line, sink);

	if (line->begun)
		seq_putc(line->seq, ' ');
	line->begun = true;
	seq_puts(line->seq, cma_field_keys[field]);
	return line->seq;
}

static void cma_line_number(struct cma_sink *sink, enum kcma_field field, s64 number)
{
	struct seq_file *seq = cma_line_key(sink, field);

	if (cma_field_types[field] == KCMA_TYPE_TIME) {
		struct timespec64 time = ns_to_timespec64(number);

		seq_printf(seq, "%lld.%03ld", time.tv_sec, time.tv_nsec / NSEC_PER_MSEC);
	} else if (cma_field_types[field] == KCMA_TYPE_HEX) {
		seq_printf(seq, "0x%04llx", number);
	} else {
		seq_printf(seq, "%lld", number);
	}
}

/* Users choose process names, so none may break a line or forge a field. */
static void cma_line_string(struct cma_sink *sink, enum kcma_field field, const char *string)
{
	struct seq_file *seq = cma_line_key(sink, field);

	if (cma_field_types[field] == KCMA_TYPE_TEXT)
		seq_escape_str(seq, string, ESCAPE_OCTAL | ESCAPE_NAP | ESCAPE_APPEND, " =\\");
	else
		seq_puts(seq, string);
}

static void cma_line_addr(struct cma_sink *sink, enum kcma_field field, const union cma_addr *addr)
{
	char text[CMA_ADDR_TEXT_SIZE];

	cma_addr_to_text(text, addr, cma_field_types[field] == KCMA_TYPE_ADDR);
	seq_puts(cma_line_key(sink, field), text);
}

static void cma_line_gid(struct cma_sink *sink, enum kcma_field field, const union ib_gid *gid)
{
	seq_printf(cma_line_key(sink, field), "%pI6c", gid->raw);
}

void cma_print_record(struct seq_file *seq, const struct cma_record *record,
		      const struct cma_viewer *viewer)
{
	struct cma_line line = {
		.sink	= { cma_line_number, cma_line_string, cma_line_addr, cma_line_gid },
		.seq	= seq,
	};

	cma_record_emit(record, viewer, &line.sink);
	seq_putc(seq, '\n');
}
