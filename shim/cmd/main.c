// SPDX-License-Identifier: GPL-2.0
/* The command line. */
#include <ctype.h>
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
	{ "ids", run_ids, "", 0, INT_MAX, "[FILTER...]",
	  "list every id, with its state, owner and last failure" },
	{ "why", run_why, "ac", 0, INT_MAX, "[-a | -c COUNT] [FILTER...]",
	  "explain the last 10 failures, and say what to check" },
	{ "stats", run_stats, "a", 0, 0, "[-a]", "count events, and failures by reason" },
	{ "ping", run_ping, "st", 2, 2, "[-s SOURCE] [-t MS] HOST PORT",
	  "connect once, and show each step" },
	{ "listen", run_listen, "bc", 1, 2, "[-b BACKLOG] [-c COUNT] [HOST] PORT",
	  "accept connections, and show each event" },
	{ "check", run_check, "t", 0, 0, "[-t MS]",
	  "connect each active port to itself, and move data" },
	{ "status", run_status, "", 0, 0, "",
	  "say whose modules are loaded, and what keeps them in use" },
};

static const struct option long_options[] = {
	{ "all", no_argument, NULL, 'a' },
	{ "backlog", required_argument, NULL, 'b' },
	{ "count", required_argument, NULL, 'c' },
	{ "help", no_argument, NULL, 'h' },
	{ "json", no_argument, NULL, 'j' },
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
	      "A FILTER is :PORT for either end's port, or FIELD=VALUE as --json shows them.\n\n"
	      "  -a, --all            every failure kept; counters that are zero too\n"
	      "  -b, --backlog N      unread requests to allow (default: the host's limit)\n"
	      "  -c, --count N        failures to show; connections to serve before exiting\n"
	      "  -j, --json           print JSON\n"
	      "  -s, --source ADDR    connect from this address\n"
	      "  -t, --timeout MS     time allowed for each step (default: 3000)\n"
	      "  -h, --help           print this\n"
	      "  -V, --version        print the version\n\n"
	      "Exit status: 0 done; 1 no connection, no match, or not kcma's modules;\n"
	      "2 bad usage; 3 the modules or files needed are not there.\n", to);
}

unsigned long parse_number(const char *what, const char *text, unsigned long min,
			   unsigned long max)
{
	char *end;
	unsigned long number = strtoul(text, &end, 10);

	if (!isdigit((unsigned char)*text) || *end || number < min || number > max)
		errx(EXIT_USAGE, "%s must be a number from %lu to %lu", what, min, max);
	return number;
}

/* Marks in @given the options that only some commands take. */
static void parse_options(int argc, char **argv, struct options *options, bool *given)
{
	int letter;

	while ((letter = getopt_long(argc, argv, "ab:c:hjs:t:V", long_options, NULL)) != -1) {
		given[letter] = letter != 'j';
		switch (letter) {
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
			options->timeout_ms = parse_number("the time-out", optarg, 1,
							   KCMA_MAX_CONNECT_TIMEOUT_MS);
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
		if (!strcmp(commands[i].name, name))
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
	command = find_command(argv[optind]);
	options.words = argv + optind + 1;
	options.word_count = argc - optind - 1;
	for (const struct option *option = long_options; option->name; option++)
		if (given[option->val] && !strchr(command->letters, option->val))
			errx(EXIT_USAGE, "%s does not take --%s", command->name, option->name);
	if (options.word_count < command->min_words || options.word_count > command->max_words)
		errx(EXIT_USAGE, "usage: kcma %s %s", command->name, command->synopsis);

	status = command->run(&options);
	if (fflush(stdout) || ferror(stdout))
		errx(EXIT_UNAVAILABLE, "cannot write the output");
	return status;
}
