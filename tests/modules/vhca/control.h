/* SPDX-License-Identifier: GPL-2.0 */
/* The files "control" and "counts" as functions, for test modules to take with symbol_get(). */
#ifndef VHCA_CONTROL_H
#define VHCA_CONTROL_H

int vhca_command(const char *line);
int vhca_count(const char *kind);

#endif
