/* SPDX-License-Identifier: GPL-2.0 */
#ifndef NETWORK_H
#define NETWORK_H

#include "harness.h"
#include "../../modules/consumer/topology.h"

#define PORT 7001
#define SHELL(...) EXPECT_EQ(shell(__VA_ARGS__), 0)

/* Time for an event that should not come to show itself. */
#define EXPECT_QUIET(fd) ({ event_within(fd, 100); EXPECT_NO_EVENT(fd); })

/* A client bound to @src, so that it leaves by that address's netdev. */
struct end routed_from(int fd, const char *src, const char *dst, uint16_t port);
struct end calling(int fd, const char *src, const char *dst, uint16_t port);
struct pair pending_between(const char *src, const char *dst);
struct pair connected_between(const char *src, const char *dst);
/* Connects to @listener's port at @dst, and returns the established child. */
struct end served(const struct end *listener, const char *src, const char *dst);
void hang_up(const struct pair *pair);
void expect_device(const struct end *end, const char *name);
struct ib_user_path_rec path_of(const struct end *end);

/* IPv4 neighbours, without starting a process. */
void neighbour_set(const char *netdev, const char *ip, const char *mac);
void neighbour_forget(const char *netdev, const char *ip);
bool neighbour_known(const char *netdev, const char *ip);
void link_set(const char *netdev, bool up);

/* A device of the boot's kind on the netdev of that name. Adding replaces a leftover. */
void device_add(const char *netdev);
void device_delete(const char *netdev);

#endif
