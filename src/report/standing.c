#include "report/standing.h"

#include "bandwidth/board.h"
#include "report/traffic.h"

const char *standing_name(enum standing standing)
{
    static const char *const names[] = {[STANDING_NONE] = "no requirement",
                                        [STANDING_HOLDS] = "holds",
                                        [STANDING_NOT_SHOWN] = "not shown",
                                        [STANDING_VIOLATED] = "violated"};

    return names[standing];
}

const char *measure_unit(enum measure measure)
{
    static const char *const units[] = {[MEASURE_NS] = "ns",
                                        [MEASURE_BYTES] = "bytes",
                                        [MEASURE_PPM] = "ppm",
                                        [MEASURE_COUNT] = "count"};

    return units[measure];
}

struct formatted format_measure(enum measure measure, uint64_t value)
{
    if (measure == MEASURE_NS)
        return format_duration(value);
    if (measure == MEASURE_BYTES)
        return format_bytes(value);
    if (measure == MEASURE_PPM && value != NOT_RECORDED)
        return format_share((double)value, (double)WHOLE_PPM, false);
    return format_count(value);
}

struct formatted measure_key(const char *name, enum measure measure)
{
    struct formatted key;

    snprintf(key.text, sizeof(key.text), "%s_%s", name, measure_unit(measure));
    return key;
}
