/* SPDX-License-Identifier: GPL-2.0 */
/* What the cases of the records suite share. Only that suite runs them. */
#ifndef LOG_H
#define LOG_H

#include "explain.h"

#define LOG_TEST(name, ...) TEST(log_##name, .only = BY_NAME, __VA_ARGS__)

/* Both outputs of "kcma ARGUMENTS", which must exit with @status. */
char *said(int status, const char *arguments, ...) __attribute__((format(printf, 2, 3)));
/* The number of a member of JSON text; of the last, if there are several. */
long long member(const char *json, const char *key);
int occurrences(const char *text, const char *part);
/* @count binds that fail with bad_argument, at ports that are @stride apart. */
void fail_binds(int first_port, int count, int stride);
void enter_new_namespace(void);
/* Runs @body in a child, and waits for it to pass. */
void in_child(void (*body)(void));

#endif
