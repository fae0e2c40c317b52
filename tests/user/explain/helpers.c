// SPDX-License-Identifier: GPL-2.0
/* Reading the kernel's reports, and setting scenes. Cases are short-lived: nothing is freed. */
#include <stdarg.h>
#include <sys/stat.h>
#include "explain.h"

char *format(const char *pattern, ...)
{
	va_list args;
	char *text;

	va_start(args, pattern);
	OK(SYS(vasprintf(&text, pattern, args)));
	va_end(args);
	return text;
}

void expect_in(const char *file, int line, const char *text, const char *part, bool wanted)
{
	if (!!strstr(text, part) != wanted)
		fail_at(file, line, "'%s' is %sin '%.1500s'", part, wanted ? "not " : "", text);
}

char *line_with(const char *text, const char *part)
{
	char *rest = strdup(text), *found = "";

	while (rest) {
		char *line = format(" %s ", strsep(&rest, "\n"));

		if (strstr(line, part))
			found = line;
	}
	return found;
}

long long counter(const char *name)
{
	char *line = line_with(read_file(PROC "stats"), format(" %s ", name));

	if (!*line)
		FAIL("stats has no %s", name);
	return atoll(line + 1 + strlen(name));
}

struct kcma_why why_of(const struct end *end)
{
	struct kcma_why why;

	OK(kcma_why(end->fd, end->id, &why));
	return why;
}

char *line_of(const struct end *end)
{
	return line_with(read_file(PROC "ids"), format(" id=%llu ", why_of(end).number));
}

bool in_state(const struct end *end, const char *state)
{
	return strstr(line_of(end), format(" state=%s ", state));
}

struct end call(const struct end *listener, const char *ip)
{
	return connecting(channel(), RDMA_PS_TCP, ADDR(ip, local_port(listener)));
}

struct end connect_within(const char *ip, uint16_t port, uint32_t timeout_ms)
{
	struct end end = routed(channel(), RDMA_PS_TCP, ADDR(ip, port));
	struct ucma_abi_conn_param param = conn_param(&end);

	OK(kcma_set_connect_timeout(end.fd, end.id, timeout_ms));
	OK(kcma_connect(end.fd, end.id, &param, NULL));
	return end;
}

void use_iwarp(void)
{
	setenv("DEVICE", "siw", 1);
}

void enter_namespace(const char *name)
{
	OK(SYS(setns(open(format("/run/netns/%s", name), O_RDONLY), CLONE_NEWNET)));
}

void add_spare_device(void)
{
	struct end probe = created(channel(), RDMA_PS_TCP);

	EXPECT_EQ(shell("rdma link add spare type rxe netdev bond0"), 0);
	/* The GID table is filled in the background. */
	AWAIT(!kcma_bind(probe.fd, probe.id, ADDR(SPARE4, 0)));
	close(probe.fd);
}

void remove_spare_device(void)
{
	EXPECT_EQ(shell("rdma link delete spare"), 0);
}

void enter_cgroup(const char *memory_max)
{
	/* A new one, so that no earlier case's charges are in it. */
	rmdir(CGROUP);
	OK(SYS(mkdir(CGROUP, 0755)));
	write_file(CGROUP "memory.max", memory_max);
	write_file(CGROUP "cgroup.procs", "0");
}

static void run_undo(int status, void *command)
{
	shell("%s", (char *)command);
}

void ip_for_this_case(const char *lines, const char *undo)
{
	if (undo)
		on_exit(run_undo, format("echo '%s' | ip -force -batch -", undo));
	EXPECT_EQ(shell("echo '%s' | ip -batch -", lines), 0);
}

void add_wire(void)
{
	struct end probe = created(channel(), RDMA_PS_TCP);

	/* A case that ran out of time has not tidied up. */
	if (!access("/sys/class/net/w0", F_OK))
		shell("rdma link delete wire; ip link delete w0");
	ip_for_this_case("link add w0 up arp on type dummy\n"
			 "address add " WIRE4 "/24 dev w0\n"
			 "neighbour add " WIRE_PEER4 " lladdr 02:00:00:00:05:99 dev w0",
			 "link delete w0");
	on_exit(run_undo, "rdma link delete wire");
	EXPECT_EQ(shell("rdma link add wire type rxe netdev w0"), 0);
	AWAIT(!kcma_bind(probe.fd, probe.id, ADDR(WIRE4, 0)));
	close(probe.fd);
}

/* @error is the call's, or ETIMEDOUT for an event's. @src may be NULL. */
struct end unresolved(const char *src, const char *dst, int error)
{
	struct end end = src ? bound(channel(), RDMA_PS_TCP, ADDR(src, 0)) :
			       created(channel(), RDMA_PS_TCP);

	EXPECT_ERR(kcma_resolve_addr(end.fd, end.id, NULL, ADDR(dst, 7000), 50),
		   error == ETIMEDOUT ? 0 : error);
	if (error == ETIMEDOUT)
		EXPECT_EVENT(end.fd, ADDR_ERROR, -ETIMEDOUT);
	return end;
}

struct end connect_in_vain(struct end end, uint32_t timeout_ms)
{
	struct ucma_abi_conn_param param = conn_param(&end);

	OK(kcma_set_connect_timeout(end.fd, end.id, timeout_ms));
	OK(kcma_connect(end.fd, end.id, &param, NULL));
	EXPECT_EVENT(end.fd, UNREACHABLE, -ETIMEDOUT);
	return end;
}

void expect_why(const char *reason, const char *const *says)
{
	char *mine = format(" reason=%s ", reason), *text;

	AWAIT(*line_with(read_file(PROC "failures"), mine));
	text = output_of(format("exec kcma why --count 1 reason=%s", reason));
	EXPECT_IN(text, format("\n    %s: ", reason));
	EXPECT_IN(text, "\n    Next: ");
	for (; *says; says++)
		EXPECT_IN(text, *says);
}
