// SPDX-License-Identifier: GPL-2.0
/* A record of the log, in words. */
#include "command.h"

#define KEYS(...) ((const char *const[]){ __VA_ARGS__, NULL })

static bool says(json_object *record, const char *key, const char *word)
{
	return !strcmp(text_of(record, key, ""), word);
}

/* " key=value" for each of @keys that the record has. */
void print_facts_of(json_object *record, const char *const *keys)
{
	for (; *keys; keys++) {
		if (!text_of(record, *keys, NULL))
			continue;
		if (!strcmp(*keys, "pkey") || !strcmp(*keys, "sa_status"))
			printf(" %s=0x%04" PRIx64, *keys, number_of(record, *keys));
		else
			printf(" %s=%s", *keys, text_of(record, *keys, NULL));
	}
}

void print_failure_facts(json_object *failure)
{
	print_facts_of(failure, KEYS("port", "transport", "netdev", "next_hop", "group", "peer_gid",
				     "peer_lid", "pkey", "sa_status", "mtu", "port_mtu",
				     "peer_reason", "holder", "holder_kernel", "holder_uid",
				     "holder_owner", "step_ms"));
}

static void print_netns(json_object *record)
{
	const char *netns = text_of(record, "netns_name", text_of(record, "netns", NULL));

	if (netns)
		printf(" netns=%s%s", netns, number_of(record, "netns_gone") ? "(gone)" : "");
}

static void print_headline(json_object *record, const char *what)
{
	const char *src = text_of(record, "src", NULL), *dst = text_of(record, "dst", NULL);
	bool incoming = says(record, "role", "server") || says(record, "step", "request");

	printf("%s %s %s", time_of(record, "time"), owner_of(record), what);
	if (src)
		printf(" %s", src);
	if (dst)
		printf(" %s %s", incoming ? "from" : "to", dst);
	if (text_of(record, "dev", NULL))
		printf(" on %s", text_of(record, "dev", NULL));
}

static const char *end_text(json_object *end)
{
	if (says(end, "how", "exit"))
		return number_of(end, "signal") ? "The process here was killed." :
						  "The process here exited.";
	if (says(end, "how", "destroy"))
		return "This end destroyed its id without disconnecting.";
	if (says(end, "how", "timeout"))
		return "This end disconnected, and the peer did not answer.";
	if (says(end, "how", "device_removal"))
		return "The RDMA device here was removed.";
	if (says(end, "how", "reject"))
		return "The peer gave up a handshake that this end had finished.";
	if (says(end, "how", "close"))
		return "The peer closed it, or the queue pair here stopped; iWARP does not say which.";
	if (says(end, "ended_by", "peer"))
		return "The peer hung up; 'kcma log' there says how.";
	return says(end, "how", "disconnect") ? "This end disconnected." : "";
}

static void print_end(json_object *end)
{
	print_headline(end, "ended");
	printf(" after %s", duration_text(number_of(end, "lived_ms")));
	print_facts_of(end, KEYS("ended_by", "how", "signal"));
	print_netns(end);
	printf("\n    %s\n", end_text(end));
}

static void print_failure(json_object *failure, bool with_advice)
{
	print_headline(failure, text_of(failure, "step", "-"));
	print_failure_facts(failure);
	print_netns(failure);
	if (number_of(failure, "count") > 1)
		printf(" (%s times since %s)", text_of(failure, "count", ""),
		       time_of(failure, "first_time"));
	putchar('\n');
	print_explanation(failure, with_advice);
}

static void print_loss(json_object *loss)
{
	if (number_of(loss, "dropped"))
		printf("Lost: %s records, because this monitor fell behind.",
		       text_of(loss, "dropped", ""));
	else
		printf("Lost: %s failures and %s ends (see net.rdma_cm.log_size).",
		       text_of(loss, "lost_failures", "0"), text_of(loss, "lost_ends", "0"));
	print_netns(loss);
	putchar('\n');
}

void print_record(json_object *record, bool with_advice)
{
	if (says(record, "kind", "failure"))
		print_failure(record, with_advice);
	else if (says(record, "kind", "end"))
		print_end(record);
	else if (says(record, "kind", "lost"))
		print_loss(record);
}
