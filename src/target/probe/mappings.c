#include "target/probe/mappings.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/number.h"

static struct mapped origin;

/* A line of /proc/self/maps begins "START-END rw-s". */
static void add_line(const char *line, struct mapped *mapped)
{
    char *rest;
    uint64_t start = strtoull(line, &rest, 16);
    uint64_t end = strtoull(rest + 1, &rest, 16);

    if (rest[2] != 'w')
        return;
    mapped->writable_bytes += end - start;
    if (rest[4] == 's')
        mapped->shared_bytes += end - start;
}

static bool sum_lines(int maps, struct mapped *mapped)
{
    char text[16384];
    size_t kept = 0;
    ssize_t got;

    *mapped = (struct mapped){0};
    while ((got = read(maps, text + kept, sizeof(text) - 1 - kept)) > 0) {
        char *line = text;

        text[kept + (size_t)got] = '\0';
        for (char *end; (end = strchr(line, '\n')); line = end + 1)
            add_line(line, mapped);
        kept = strlen(line);
        memmove(text, line, kept);
    }
    return got == 0;
}

static bool sum_mappings(struct mapped *mapped, struct rtfit_error *error)
{
    int maps = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);

    if (maps < 0)
        return FAIL_ERRNO(error, "cannot open /proc/self/maps");
    bool ok = sum_lines(maps, mapped) || FAIL_ERRNO(error, "cannot read /proc/self/maps");

    close(maps);
    return ok;
}

bool mappings_set_origin(struct rtfit_error *error)
{
    return sum_mappings(&origin, error);
}

bool mappings_read(struct mapped *mapped, struct rtfit_error *error)
{
    if (!sum_mappings(mapped, error))
        return false;
    mapped->writable_bytes = excess_u64(mapped->writable_bytes, origin.writable_bytes);
    mapped->shared_bytes = excess_u64(mapped->shared_bytes, origin.shared_bytes);
    return true;
}

/* The kernel's running totals, in pages: all mappings, and the private writable ones. */
struct totals {
    uint64_t all;
    uint64_t data;
};

static bool read_totals(struct totals *totals, struct rtfit_error *error)
{
    static int statm = -1;
    char text[160] = "";
    char *rest;

    if (statm < 0)
        statm = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
    if (statm < 0 || pread(statm, text, sizeof(text) - 1, 0) <= 0)
        return FAIL_ERRNO(error, "cannot read /proc/self/statm");
    totals->all = strtoull(text, &rest, 10);
    for (int field = 2; field <= 6; field++)
        totals->data = strtoull(rest, &rest, 10);
    return true;
}

bool mappings_writable_bytes(uint64_t *bytes, struct rtfit_error *error)
{
    static struct totals known;
    static struct mapped mapped;
    struct totals now;

    if (!read_totals(&now, error))
        return false;
    if (known.all != 0 && now.all - known.all == now.data - known.data)
        mapped.writable_bytes += (now.data - known.data) * (uint64_t)getpagesize();
    else if (!sum_mappings(&mapped, error))
        return false;
    known = now;
    *bytes = excess_u64(mapped.writable_bytes, origin.writable_bytes);
    return true;
}
