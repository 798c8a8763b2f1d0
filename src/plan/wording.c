#include "plan/wording.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/array.h"
#include "base/number.h"

void names_add(struct names *names, const char *name)
{
    if (names->count < COUNT_OF(names->first))
        names->first[names->count] = name;
    names->count++;
}

struct phrase names_text(const struct names *names)
{
    size_t room = COUNT_OF(names->first);
    size_t shown = names->count > room ? room - 1 : names->count;
    struct phrase phrase = {""};
    size_t used = 0;

    for (size_t i = 0; i < shown; i++) {
        const char *joint = i + 1 == names->count ? " and " : ", ";

        used += (size_t)snprintf(phrase.text + used, sizeof(phrase.text) - used, "%s%.80s",
                                 i > 0 ? joint : "", names->first[i]);
    }
    if (shown < names->count)
        snprintf(phrase.text + used, sizeof(phrase.text) - used, " and %zu more",
                 names->count - shown);
    return phrase;
}

/* `hundredths` of a unit, with no 0 at the end of its fraction. */
static struct formatted format_hundredths(uint64_t hundredths, const char *unit)
{
    struct formatted out;
    uint64_t fraction = hundredths % 100;

    if (fraction == 0)
        snprintf(out.text, sizeof(out.text), "%" PRIu64 "%s", hundredths / 100, unit);
    else
        snprintf(out.text, sizeof(out.text), "%" PRIu64 ".%0*" PRIu64 "%s", hundredths / 100,
                 fraction % 10 ? 2 : 1, fraction % 10 ? fraction : fraction / 10, unit);
    return out;
}

struct formatted format_ppm(uint64_t ppm)
{
    return format_hundredths(max_u64(ppm / 100 + (ppm % 100 >= 50), ppm > 0), "%");
}

/* `units` rise by `step`, and are ended by NULL. */
static struct formatted to_write(uint64_t value, const char *const *units, uint64_t step, bool up)
{
    uint64_t factor = 1;

    for (; units[1] && value / factor >= step; units++)
        factor *= step;
    uint64_t digits = value / factor >= 100 ? 1 : value / factor >= 10 ? 10 : 100;
    uint64_t scaled = (up ? scale_up_u64 : scale_u64)(value, digits, factor);

    return format_hundredths(scaled * (100 / digits), *units);
}

struct formatted duration_to_write(uint64_t ns)
{
    static const char *const units[] = {"ns", "us", "ms", "s", NULL};

    return to_write(ns, units, 1000, true);
}

struct formatted bytes_to_write(uint64_t bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", NULL};

    return to_write(bytes, units, 1024, true);
}

struct formatted bandwidth_to_write(uint64_t bytes_per_s)
{
    static const char *const units[] = {"B/s", "KiB/s", "MiB/s", "GiB/s", NULL};

    return to_write(bytes_per_s, units, 1024, false);
}
