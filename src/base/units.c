#include "base/units.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/clock.h"
#include "base/number.h"
#include "base/numeral.h"
#include "base/text.h"

#define KIB UINT64_C(1024)
#define KB UINT64_C(1000)

struct unit {
    const char *name;
    uint64_t factor;
};

struct quantity {
    const char *name;
    const char *example;
    const struct unit *units;
    /* What follows the unit, such as "/s". */
    const char *suffix;
};

/* The units that are also printed come first, smallest first. */
static const struct unit byte_units[] = {
    {"B", 1},   {"KiB", KIB},    {"MiB", KIB << 10}, {"GiB", KIB << 20},    {"TiB", KIB << 30},
    {"kB", KB}, {"MB", 1000000}, {"GB", 1000000000}, {"TB", 1000000000000}, {0},
};
static const struct unit time_units[] = {
    {"ns", 1},         {"us", NS_PER_US}, {"ms", NS_PER_MS},      {"s", NS_PER_S},
    {"µs", NS_PER_US}, {"μs", NS_PER_US}, {"min", 60 * NS_PER_S}, {0},
};
static const struct unit frequency_units[] = {
    {"Hz", 1}, {"kHz", 1000}, {"MHz", 1000000}, {"GHz", 1000000000}, {0},
};
static const struct unit event_units[] = {{"ev", 1}, {0}};
static const struct unit percent_units[] = {{"%", 10000}, {"", 10000}, {0}};
static const struct unit no_unit[] = {{"", 1}, {0}};

/* Case is free, but for "Mb" and "Gib", which are how bits are written. */
static bool names_unit(const char *text, const struct unit *unit, const char *suffix)
{
    size_t length = strlen(unit->name);

    if (strncasecmp(text, unit->name, length) != 0 ||
        strncasecmp(text + length, suffix, strlen(suffix)) != 0)
        return false;
    if (length > 1 && text[length - 1] == 'b' && isupper((unsigned char)text[0]))
        return false;
    return *text_skip_spaces(text + length + strlen(suffix)) == '\0';
}

static bool parse_quantity(const char *text, const struct quantity *quantity, uint64_t *value,
                           struct rtfit_error *error)
{
    struct numeral number;
    const char *rest = numeral_read(text_skip_spaces(text), &number);

    if (!rest)
        return FAIL(error, "'%s' is not %s; write it like %s", text, quantity->name,
                    quantity->example);
    if (number.doubtful && number.decimal == ',')
        return FAIL(error, "'%s' is ambiguous; use a point for decimals and no thousands separator",
                    text);
    rest = text_skip_spaces(rest);
    for (const struct unit *unit = quantity->units; unit->name; unit++) {
        if (!names_unit(rest, unit, quantity->suffix))
            continue;
        *value = numeral_times(number, unit->factor);
        if (*value > INT64_MAX)
            return FAIL(error, "'%s' is too large", text);
        /* "1.000" is a thousand in much of the world, and "1,0" may be a list. */
        if (unit->factor == 1 &&
            (!numeral_is_whole(number) || number.doubtful || (!*rest && number.decimal == ',')))
            return FAIL(error, "'%s' is not a whole number; write one with no point or comma",
                        text);
        return true;
    }
    if (*rest == '\0')
        return FAIL(error, "'%s' has no unit; write it like %s", text, quantity->example);
    return FAIL(error, "'%s' is not %s: '%s' is not a unit of one; write it like %s", text,
                quantity->name, rest, quantity->example);
}

bool parse_bytes(const char *text, uint64_t *bytes, struct rtfit_error *error)
{
    static const struct quantity size = {"a size", "64B, 512MiB or 1.5GB", byte_units, ""};

    return parse_quantity(text, &size, bytes, error);
}

bool parse_duration(const char *text, uint64_t *ns, struct rtfit_error *error)
{
    static const struct quantity time = {"a time", "250us, 40ms or 2s", time_units, ""};

    return parse_quantity(text, &time, ns, error);
}

bool parse_bandwidth(const char *text, uint64_t *bytes_per_s, struct rtfit_error *error)
{
    static const struct quantity rate = {"a bandwidth", "200MiB/s or 1.5GB/s", byte_units, "/s"};

    return parse_quantity(text, &rate, bytes_per_s, error);
}

bool parse_frequency(const char *text, uint64_t *hz, struct rtfit_error *error)
{
    static const struct quantity clock = {"a frequency", "500MHz or 1GHz", frequency_units, ""};

    return parse_quantity(text, &clock, hz, error);
}

bool parse_events(const char *text, uint64_t *events, struct rtfit_error *error)
{
    static const struct quantity count = {"a number of events", "3000ev", event_units, ""};

    return parse_quantity(text, &count, events, error);
}

bool parse_count(const char *text, uint64_t *count, struct rtfit_error *error)
{
    static const struct quantity whole = {"a whole number", "10", no_unit, ""};

    return parse_quantity(text, &whole, count, error);
}

bool parse_address(const char *text, uint64_t *address, struct rtfit_error *error)
{
    size_t length = strlen(text);

    if (length < 3 || strncasecmp(text, "0x", 2) != 0 ||
        strspn(text + 2, "0123456789abcdefABCDEF") != length - 2)
        return FAIL(error, "'%s' is not an address or bits in hexadecimal; write it like 0x6480",
                    text);
    *address = strtoull(text, NULL, 16);
    return *address <= INT64_MAX || FAIL(error, "'%s' is too large", text);
}

bool parse_percent(const char *text, uint64_t *ppm, struct rtfit_error *error)
{
    static const struct quantity share = {"a percentage", "5%", percent_units, ""};

    return parse_quantity(text, &share, ppm, error);
}

/* Four significant digits in the largest of the first `count` units that the value reaches. */
static struct formatted format_in(uint64_t value, const struct unit *units, size_t count,
                                  const char *suffix)
{
    struct formatted out = {"not recorded"};
    const struct unit *unit = &units[count - 1];

    if (value == NOT_RECORDED)
        return out;
    while (unit > units && value < unit->factor)
        unit--;
    double scaled = (double)value / (double)unit->factor;
    int decimals = (scaled < 10) + (scaled < 100) + (scaled < 1000);

    if (value % unit->factor == 0)
        decimals = 0;
    snprintf(out.text, sizeof(out.text), "%.*f %s%s", decimals, scaled, unit->name, suffix);
    return out;
}

struct formatted format_bytes(uint64_t bytes)
{
    return format_in(bytes, byte_units, 5, "");
}

struct formatted format_duration(uint64_t ns)
{
    return format_in(ns, time_units, 4, "");
}

struct formatted format_bandwidth(uint64_t bytes_per_s)
{
    return format_in(bytes_per_s, byte_units, 5, "/s");
}

struct formatted format_count(uint64_t count)
{
    struct formatted out = {"not recorded"};
    char digits[24];
    char *end = out.text;

    if (count == NOT_RECORDED)
        return out;
    int length = snprintf(digits, sizeof(digits), "%" PRIu64, count);

    for (int i = 0; i < length; i++) {
        if (i > 0 && (length - i) % 3 == 0)
            *end++ = ',';
        *end++ = digits[i];
    }
    *end = '\0';
    return out;
}
