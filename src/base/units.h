/*
 * Quantities as people write them ("512MiB", "1.5 GB", "200MiB/s", "40ms") and read them.
 * A unit is required, and parsing is exact: a fraction of the smallest unit is dropped.
 */
#ifndef BASE_UNITS_H
#define BASE_UNITS_H

#include <stdint.h>

#include "base/error.h"

bool parse_bytes(const char *text, uint64_t *bytes, struct rtfit_error *error);
bool parse_duration(const char *text, uint64_t *ns, struct rtfit_error *error);
bool parse_bandwidth(const char *text, uint64_t *bytes_per_s, struct rtfit_error *error);
bool parse_frequency(const char *text, uint64_t *hz, struct rtfit_error *error);
/* "3000ev". */
bool parse_events(const char *text, uint64_t *events, struct rtfit_error *error);
/* A whole number with no unit. */
bool parse_count(const char *text, uint64_t *count, struct rtfit_error *error);
/* "0x40036000": an address, or a register's bits. */
bool parse_address(const char *text, uint64_t *address, struct rtfit_error *error);
/* "5%" or "5", as parts per million: 50000. */
bool parse_percent(const char *text, uint64_t *ppm, struct rtfit_error *error);

/* Returned by value, so that it can be an argument: printf("%s", format_bytes(n).text). */
struct formatted {
    char text[48];
};

/* Each gives "not recorded" for NOT_RECORDED. */
struct formatted format_bytes(uint64_t bytes);
struct formatted format_duration(uint64_t ns);
struct formatted format_bandwidth(uint64_t bytes_per_s);
/* "1,484,912". */
struct formatted format_count(uint64_t count);

/* The ending of a counted noun: "" for one, else "s". */
static inline const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

#endif
