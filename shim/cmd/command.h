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
#include <time.h>
#include <unistd.h>
#include <json-c/json.h>
#include <libkcma.h>

#define ARRAY_SIZE(a) (sizeof(a) / sizeof(*(a)))
#define NS_PER_MS 1000000LL
#define NS_PER_S 1000000000LL

enum exit_status {
	EXIT_YES,
	EXIT_NO,		/* no connection, no match, or not kcma's modules */
	EXIT_USAGE,
	EXIT_UNAVAILABLE,	/* the question could not be put */
};

struct options {
	bool json, all, all_netns;
	unsigned long count, timeout_ms, backlog;
	int family;
	int64_t since_ns;	/* since the epoch */
	const char *source, *by;
	char **words;		/* what follows the command's name, ending in NULL */
	int word_count;
};

int run_check(const struct options *options);
int run_ids(const struct options *options);
int run_listen(const struct options *options);
int run_log(const struct options *options);
int run_metrics(const struct options *options);
int run_monitor(const struct options *options);
int run_ping(const struct options *options);
int run_stats(const struct options *options);
int run_status(const struct options *options);
int run_why(const struct options *options);

/* parse.c: what people type. Each exits with a message if it makes no sense. */
struct addrinfo;

unsigned long parse_number(const char *what, const char *text, unsigned long min,
			   unsigned long max);
unsigned long parse_timeout_ms(const char *text);
int64_t parse_moment(const char *text);
uint16_t parse_port(const char *text);
void split_endpoint(char *text, char **host, char **port);
struct addrinfo *look_up(const char *host, uint16_t port, int family);

/* record.c: a record of the kernel's, or of our own, as a JSON object */
const char *text_of(json_object *record, const char *key, const char *otherwise);
int64_t number_of(json_object *record, const char *key);
void add_text(json_object *record, const char *key, const char *text);
void add_number(json_object *record, const char *key, int64_t number);
void add_time(json_object *record, const char *key);
int64_t now_ns(clockid_t clock);
const char *time_of(json_object *record, const char *key);
const char *duration_text(int64_t ms);
const char *owner_text(bool kernel, const char *owner, const char *pid, const char *uid);
const char *owner_of(json_object *record);
const char *escaped(const char *name);
const char *json_text(json_object *object);

/* report.c */
void print_facts_of(json_object *record, const char *const *keys);
void print_failure_facts(json_object *failure);
void print_record(json_object *record, bool with_advice);

/* advice.c */
void add_explanation(json_object *failure);

/* explain.c */
void print_explanation(json_object *failure, bool with_advice);
void add_failure(json_object *record, int fd, uint32_t id, int error);

/* log.c */
void add_kernel_record(json_object *record, const struct kcma_why *why);

/* stats.c */
json_object *read_stats(bool all_netns);

/* host.c */
const char *read_text(const char *directory, const char *name);
const char *module_origin(const char *name);
const char *module_version(const char *name);
const char *boot_choice(void);
bool fell_back(void);
json_object *list_devices(void);

/* endpoint.c */
int open_channel(void);

#endif
