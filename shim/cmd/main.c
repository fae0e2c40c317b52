// SPDX-License-Identifier: GPL-2.0
/* The command line. */
#include <getopt.h>
#include <limits.h>
#include "command.h"

static const struct command {
	const char *name;
	int (*run)(const struct options *options);
	const char *letters;	/* of the options that it takes */
	int min_words, max_words;
	const char *synopsis, *summary;
} commands[] = {
	{ "ids", run_ids, "A", 0, INT_MAX, "[-A] [FILTER...]",
	  "list every id, with its state, owner, path and last failure" },
	{ "why", run_why, "aAcBS", 0, INT_MAX,
	  "[-A] [-a | -c COUNT] [--since TIME] [--by FIELD] [FILTER...]",
	  "explain the last 10 failures, and say what to check" },
	{ "log", run_log, "aAcBS", 0, INT_MAX,
	  "[-A] [-c COUNT] [--since TIME] [--by FIELD] [FILTER...]",
	  "list failures and the ends of connections, in order" },
	{ "monitor", run_monitor, "Ac", 0, INT_MAX, "[-A] [-c COUNT] [FILTER...]",
	  "the same, as they happen" },
	{ "stats", run_stats, "aA", 0, 0, "[-A] [-a]",
	  "count events, failures and ends, and show how long connects take" },
	{ "metrics", run_metrics, "A", 0, 0, "[-A]", "the same, for Prometheus" },
	{ "ping", run_ping, "46cst", 1, 2,
	  "[-4 | -6] [-c COUNT] [-s SOURCE] [-t TIME] HOST PORT", "connect, and show each step" },
	{ "listen", run_listen, "46bc", 1, 2, "[-4 | -6] [-b BACKLOG] [-c COUNT] [HOST] PORT",
	  "accept connections, and show each event" },
	{ "check", run_check, "t", 0, 0, "[-t TIME]",
	  "connect each active port to itself, and move data" },
	{ "status", run_status, "", 0, 0, "",
	  "say whose modules are loaded, what uses them, and whether programs can connect" },
};

static const struct option long_options[] = {
	{ "all", no_argument, NULL, 'a' },
	{ "all-netns", no_argument, NULL, 'A' },
	{ "backlog", required_argument, NULL, 'b' },
	{ "by", required_argument, NULL, 'B' },
	{ "count", required_argument, NULL, 'c' },
	{ "help", no_argument, NULL, 'h' },
	{ "ipv4", no_argument, NULL, '4' },
	{ "ipv6", no_argument, NULL, '6' },
	{ "json", no_argument, NULL, 'j' },
	{ "since", required_argument, NULL, 'S' },
	{ "source", required_argument, NULL, 's' },
	{ "timeout", required_argument, NULL, 't' },
	{ "version", no_argument, NULL, 'V' },
	{}
};

static void print_help(FILE *to)
{
	fputs("Usage: kcma [-j] COMMAND ...\n\n", to);
	for (const struct command *c = commands; c < commands + ARRAY_SIZE(commands); c++)
		fprintf(to, "  %s%s%s\n        %s\n", c->name, *c->synopsis ? " " : "", c->synopsis,
			c->summary);
	fputs("\n"
	      "A FILTER is :PORT, host=ADDRESS[/PREFIX] or FIELD=VALUE as --json shows them.\n"
	      "A value may be a list with commas, and != excludes.\n\n"
	      "  -4, -6               use only this IP version\n"
	      "  -a, --all            every failure kept; counters that are zero too\n"
	      "  -A, --all-netns      every network namespace, dead ones included\n"
	      "  -b, --backlog N      unread requests to allow (default: the host's limit)\n"
	      "      --by FIELD       count by a field, such as peer, reason or owner\n"
	      "  -c, --count N        records to show; connections to make or to serve\n"
	      "  -j, --json           print JSON\n"
	      "  -s, --source ADDR    connect from this address or interface\n"
	      "      --since TIME     such as 10m, 14:30 or 2026-01-31T14:30:00Z\n"
	      "  -t, --timeout TIME   for each step, such as 500ms (default: 3s)\n"
	      "  -h, --help           print this\n"
	      "  -V, --version        print the version\n\n"
	      "Exit status: 0 done; 1 no connection, no match, or not kcma's modules;\n"
	      "2 bad usage; 3 the modules or files needed are not there.\n", to);
}

/* Marks in @given the options that only some commands take. */
static void parse_options(int argc, char **argv, struct options *options, bool *given)
{
	int letter;

	while ((letter = getopt_long(argc, argv, "46aAb:c:hjs:t:V", long_options, NULL)) != -1) {
		given[letter] = letter != 'j';
		switch (letter) {
		case '4':
		case '6':
			options->family = letter == '4' ? AF_INET : AF_INET6;
			break;
		case 'A':
			options->all_netns = true;
			break;
		case 'B':
			options->by = optarg;
			break;
		case 'S':
			options->since_ns = parse_moment(optarg);
			break;
		case 'a':
			options->all = true;
			break;
		case 'b':
			options->backlog = parse_number("the backlog", optarg, 1, INT_MAX);
			break;
		case 'c':
			options->count = parse_number("the count", optarg, 1, INT_MAX);
			break;
		case 'j':
			options->json = true;
			break;
		case 's':
			options->source = optarg;
			break;
		case 't':
			options->timeout_ms = parse_timeout_ms(optarg);
			break;
		case 'h':
			print_help(stdout);
			exit(EXIT_YES);
		case 'V':
			puts("kcma " VERSION);
			exit(EXIT_YES);
		default:
			errx(EXIT_USAGE, "see 'kcma --help'");
		}
	}
}

static const struct command *find_command(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		if (!strcasecmp(commands[i].name, name))
			return &commands[i];
	errx(EXIT_USAGE, "no command '%s'; see 'kcma --help'", escaped(name));
}

int main(int argc, char **argv)
{
	struct options options = { .timeout_ms = 3000 };
	bool given[UCHAR_MAX + 1] = {};
	const struct command *command;
	int status;

	parse_options(argc, argv, &options, given);
	if (optind == argc) {
		print_help(stderr);
		return EXIT_USAGE;
	}
	if (!strcasecmp(argv[optind], "help")) {
		print_help(stdout);
		return EXIT_YES;
	}
	command = find_command(argv[optind]);
	options.words = argv + optind + 1;
	options.word_count = argc - optind - 1;
	for (const struct option *option = long_options; option->name; option++)
		if (given[option->val] && !strchr(command->letters, option->val))
			errx(EXIT_USAGE, "%s does not take --%s", command->name, option->name);
	if (given['4'] && given['6'])
		errx(EXIT_USAGE, "give -4 or -6, not both");
	if (options.word_count < command->min_words || options.word_count > command->max_words)
		errx(EXIT_USAGE, "usage: kcma %s %s", command->name, command->synopsis);

	status = command->run(&options);
	if (fflush(stdout) || ferror(stdout))
		errx(EXIT_UNAVAILABLE, "cannot write the output");
	return status;
}
