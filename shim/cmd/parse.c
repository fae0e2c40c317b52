// SPDX-License-Identifier: GPL-2.0
/* Numbers, times and addresses as people type them. */
#include <arpa/inet.h>
#include <ctype.h>
#include <netdb.h>
#include "command.h"

unsigned long parse_number(const char *what, const char *text, unsigned long min,
			   unsigned long max)
{
	char *end;
	unsigned long number = strtoul(text, &end, 10);

	if (!isdigit((unsigned char)*text) || *end || number < min || number > max)
		errx(EXIT_USAGE, "%s must be a number from %lu to %lu", what, min, max);
	return number;
}

static bool is_among(const char *word, size_t size, const char *list)
{
	char *rest = strdupa(list), *name;

	while ((name = strsep(&rest, " ")))
		if (strlen(name) == size && !strncasecmp(name, word, size))
			return true;
	return false;
}

static double unit_ms(const char *word, size_t size)
{
	static const struct { double ms; const char *names; } units[] = {
		{ 1, "ms msec msecs millisecond milliseconds" },
		{ 1e3, "s sec secs second seconds" },
		{ 60e3, "m min mins minute minutes" },
		{ 3600e3, "h hr hrs hour hours" },
		{ 86400e3, "d day days" },
		{ 604800e3, "w week weeks" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(units); i++)
		if (is_among(word, size, units[i].names))
			return units[i].ms;
	return 0;
}

/* Adds up the likes of "1h 30m" and "1.5s". Returns what follows them. */
static const char *scan_duration(const char *text, double *ms)
{
	for (*ms = 0; isdigit((unsigned char)text[*text == '.']); text += strspn(text, " ")) {
		char *unit;
		double count = strtod(text, &unit);
		size_t size = 0;

		unit += strspn(unit, " ");
		while (isalpha((unsigned char)unit[size]))
			size++;
		if (!unit_ms(unit, size))
			break;
		*ms += count * unit_ms(unit, size);
		text = unit + size;
	}
	return text;
}

unsigned long parse_timeout_ms(const char *text)
{
	double ms;

	if (!text[strspn(text, "0123456789")])
		ms = atof(text);
	else if (*scan_duration(text, &ms))
		ms = 0;
	if (ms < 1 || ms > KCMA_MAX_CONNECT_TIMEOUT_MS)
		errx(EXIT_USAGE,
		     "the time-out must be from 1ms to 1h, such as 3s or 500ms; a bare number is in ms");
	return ms + 0.5;
}

/* The rest of a date or time: a fraction of a second, and a zone unless it is local. */
static bool finish_date(struct tm *tm, const char *rest, int64_t *ns)
{
	struct tm zone = {};
	double fraction = 0;

	if (*rest == '.')
		fraction = strtod(rest, (char **)&rest);
	rest += strspn(rest, " ");
	tm->tm_isdst = -1;
	if (!*rest) {
		*ns = mktime(tm);
	} else if (is_among(rest, strlen(rest), "utc gmt")) {
		*ns = timegm(tm);
	} else {
		rest = strptime(rest, "%z", &zone);
		if (!rest || *rest)
			return false;
		*ns = timegm(tm) - zone.tm_gmtoff;
	}
	if (*ns < 0 || *ns >= INT64_MAX / NS_PER_S || fraction >= 1)
		return false;
	*ns = *ns * NS_PER_S + (int64_t)(fraction * 1000 + 0.5) * NS_PER_MS;
	return true;
}

static bool scan_date(const char *text, int64_t *ns)
{
	static const char *const formats[] = {
		"%FT%T", "%F %T", "%FT%R", "%F %R", "%F", "%T", "%R", "TODAY", "YESTERDAY",
	};
	char *upper = strdupa(text);

	for (char *c = upper; *c; c++)
		*c = toupper((unsigned char)*c);
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		struct tm tm = *localtime(&(time_t){ time(NULL) });
		const char *rest;

		tm.tm_hour = 0;
		tm.tm_min = 0;
		tm.tm_sec = 0;
		tm.tm_mday -= !strcmp(upper, "YESTERDAY");
		rest = strptime(upper, formats[i], &tm);
		if (rest && finish_date(&tm, rest, ns))
			return true;
	}
	return false;
}

/* Nanoseconds since the epoch. */
int64_t parse_moment(const char *text)
{
	int64_t now = now_ns(CLOCK_REALTIME), ns;
	const char *start = text + (*text == '-'), *rest;
	double number;

	rest = scan_duration(start, &number);
	if (rest != start && (!*rest || !strcasecmp(rest, "ago")))
		return number * NS_PER_MS < now ? now - (int64_t)(number * NS_PER_MS) : 0;

	/* As our JSON has it. A smaller number is more likely a duration without its unit. */
	start = text + (*text == '@');
	number = strtod(start, (char **)&rest);
	if (rest != start && !*rest && number >= (*text == '@' ? 0 : 1e9) && number < 9e9)
		return (int64_t)(number * 1000 + 0.5) * NS_PER_MS;

	if (!scan_date(text, &ns))
		errx(EXIT_USAGE,
		     "'%s' is not a time such as 90s, 10m, '2 hours ago', 14:30, 2026-01-31T14:30:00Z or @1769869800",
		     escaped(text));
	if (ns > now + 60 * NS_PER_S)
		errx(EXIT_USAGE, "'%s' is in the future", escaped(text));
	return ns;
}

uint16_t parse_port(const char *text)
{
	char *name = strdupa(text);
	struct servent *service;

	if (!isalpha((unsigned char)*text))
		return parse_number("the port", text, 0, UINT16_MAX);
	for (char *c = name; *c; c++)
		*c = tolower((unsigned char)*c);
	service = getservbyname(name, NULL);
	if (!service)
		errx(EXIT_USAGE, "the port must be a number or a name in /etc/services, not '%s'",
		     escaped(text));
	return ntohs(service->s_port);
}

/* Cuts up HOST, HOST:PORT, [HOST], [HOST]:PORT or ib[GID]:PORT. @port is NULL if there is none. */
void split_endpoint(char *text, char **host, char **port)
{
	char *open = strchr(text, '['), *close = strchr(text, ']'), *colon = strchr(text, ':');

	*host = text;
	*port = NULL;
	if (open || close) {
		if (!open || close < open || (close[1] && close[1] != ':') ||
		    (open != text && strncasecmp(text, "ib[", 3)))
			errx(EXIT_USAGE, "'%s' is not [ADDRESS] or [ADDRESS]:PORT", escaped(text));
		*host = open + 1;
		*port = close[1] ? close + 2 : NULL;
		*close = '\0';
	} else if (colon && colon == strrchr(text, ':')) {
		*port = colon + 1;
		*colon = '\0';
	}
}

/* Returns a list for freeaddrinfo(). */
struct addrinfo *look_up(const char *host, uint16_t port, int family)
{
	struct addrinfo hints = { .ai_family = family, .ai_socktype = SOCK_STREAM }, *found;
	struct in_addr ipv4;
	char service[8];
	int error;

	/* getaddrinfo() would take 192.0.2.010 for 192.0.2.8, and 7174 for 0.0.28.6. */
	if (!host[strspn(host, "0123456789.")] && !inet_pton(AF_INET, host, &ipv4))
		errx(EXIT_USAGE,
		     "'%s' is not an address: IPv4 has four numbers up to 255, without leading zeros",
		     host);
	snprintf(service, sizeof(service), "%u", port);
	error = getaddrinfo(host, service, &hints, &found);
	if (error)
		errx(EXIT_USAGE, "%s: %s", escaped(host), gai_strerror(error));
	return found;
}
