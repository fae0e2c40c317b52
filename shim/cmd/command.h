/* SPDX-License-Identifier: GPL-2.0 */
/* What the parts of the kcma command share. */
#ifndef KCMA_COMMAND_H
#define KCMA_COMMAND_H

#include <err.h>
#include <errno.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <json-c/json.h>
#include <libkcma.h>

#define ARRAY_SIZE(a) (sizeof(a) / sizeof(*(a)))
#define PROC_DIR "/proc/net/rdma_cm/"

enum exit_status {
	EXIT_YES,
	EXIT_NO,		/* no connection, no match, or not kcma's modules */
	EXIT_USAGE,
	EXIT_UNAVAILABLE,	/* the question could not be put */
};

struct options {
	bool json, all;
	unsigned long count, timeout_ms, backlog;
	const char *source;
	char **words;		/* what follows the command's name, ending in NULL */
	int word_count;
};

/* One file each */
int run_check(const struct options *options);
int run_ids(const struct options *options);
int run_stats(const struct options *options);
int run_why(const struct options *options);
int run_listen(const struct options *options);
int run_ping(const struct options *options);
int run_status(const struct options *options);

/* main.c */
unsigned long parse_number(const char *what, const char *text, unsigned long min,
			   unsigned long max);

/* record.c: a line of /proc, or of our own output, as a JSON object */
FILE *open_proc(const char *path);
void check_filters(char **filters);
json_object *next_record(FILE *file, char **filters);
const char *text_of(json_object *record, const char *key, const char *otherwise);
int64_t number_of(json_object *record, const char *key);
void add_text(json_object *record, const char *key, const char *text);
void add_number(json_object *record, const char *key, int64_t number);
const char *owner_of(json_object *record);
const char *escaped(const char *name);
const char *json_text(json_object *object);

/* explain.c */
void add_explanation(json_object *failure);
void print_explanation(json_object *failure, bool with_advice);
void add_failure(json_object *record, int fd, uint32_t id, int error);

/* endpoint.c: what ping and listen share */
struct queue_pair {
	struct ibv_context *verbs;
	struct ibv_pd *pd;
	struct ibv_cq *cq;
	struct ibv_qp *qp;
};

int open_channel(void);
struct sockaddr_storage look_up(const char *host, const char *port, int family);
void add_addresses(json_object *record, int fd, uint32_t id);
int create_queue_pair(struct queue_pair *queue, int fd, uint32_t id);
void destroy_queue_pair(struct queue_pair *queue);

#endif
