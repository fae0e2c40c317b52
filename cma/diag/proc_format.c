// SPDX-License-Identifier: GPL-2.0
/* The fields that the files in /proc have in common. */
#include <kcma/sdp.h>
#include <linux/proc_fs.h>
#include <linux/string_helpers.h>

#include "diag/proc_format.h"

/* Users choose process names, so none may break a line or forge a field. */
static void cma_print_text(struct seq_file *seq, const char *key, const char *text)
{
	seq_printf(seq, " %s=", key);
	seq_escape_str(seq, text, ESCAPE_OCTAL | ESCAPE_NAP | ESCAPE_APPEND, " =\\");
}

static void cma_print_addr(struct seq_file *seq, const char *key, const union cma_addr *addr)
{
	u16 port = cma_addr_port(addr);

	if (addr->sa.sa_family == AF_INET)
		seq_printf(seq, " %s=%pI4:%u", key, &addr->in.sin_addr, port);
	else if (cma_addr_is_link_local(addr) && addr->in6.sin6_scope_id)
		seq_printf(seq, " %s=[%pI6c%%%u]:%u", key, &addr->in6.sin6_addr,
			   addr->in6.sin6_scope_id, port);
	else if (addr->sa.sa_family == AF_INET6)
		seq_printf(seq, " %s=[%pI6c]:%u", key, &addr->in6.sin6_addr, port);
	else if (cma_addr_is_ib(addr))
		seq_printf(seq, " %s=ib[%pI6c]:%u", key, &addr->ib.sib_addr, port);
}

void cma_print_ps(struct seq_file *seq, u32 ps)
{
	static const struct { u32 ps; const char *name; } names[] = {
		{ RDMA_PS_TCP, "tcp" }, { RDMA_PS_UDP, "udp" }, { RDMA_PS_IB, "ib" },
		{ RDMA_PS_IPOIB, "ipoib" }, { RDMA_PS_SDP, "sdp" },
	};
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(names); i++) {
		if (names[i].ps == ps) {
			seq_printf(seq, " ps=%s", names[i].name);
			return;
		}
	}
	if (ps)
		seq_printf(seq, " ps=%u", ps);
}

/* Anybody may see the uid, but the process only if it is @theirs. */
void cma_print_owner(struct seq_file *seq, const struct cma_summary *who, bool theirs)
{
	pid_t pid = pid_nr_ns(who->pid, proc_pid_ns(file_inode(seq->file)->i_sb));

	if (who->kernel) {
		seq_puts(seq, " kernel=1");
	} else {
		/* A request that found no listener has no owner. */
		if (!who->number && !who->pid)
			return;
		seq_printf(seq, " uid=%u", from_kuid_munged(seq_user_ns(seq), who->uid));
		if (!theirs || !pid)
			return;
		seq_printf(seq, " pid=%d", pid);
	}
	cma_print_text(seq, "owner", who->owner);
}

void cma_print_ends(struct seq_file *seq, const struct cma_summary *who)
{
	cma_print_addr(seq, "src", &who->src);
	if (!cma_addr_is_zero(&who->dst) || cma_addr_port(&who->dst))
		cma_print_addr(seq, "dst", &who->dst);
	if (who->dev[0])
		cma_print_text(seq, "dev", who->dev);
}
