/* How a figure stands against what is asked of it, and the unit that both are in. */
#ifndef REPORT_STANDING_H
#define REPORT_STANDING_H

#include "base/units.h"

/* From the best to the worst. */
enum standing {
    STANDING_NONE,
    STANDING_HOLDS,
    /* Evidence is missing. It fails, as a violation does. */
    STANDING_NOT_SHOWN,
    STANDING_VIOLATED,
};

enum measure {
    MEASURE_NS,
    MEASURE_BYTES,
    MEASURE_PPM,
    MEASURE_COUNT,
};

/* As JSON and CSV have them: "not shown", "ns", and the key "limit_ns". */
const char *standing_name(enum standing standing);
const char *measure_unit(enum measure measure);
struct formatted measure_key(const char *name, enum measure measure);

struct formatted format_measure(enum measure measure, uint64_t value);

#endif
