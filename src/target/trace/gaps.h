/* What a run's trace lacks, gathered so that a thousand processes with one fault make one gap. */
#ifndef TARGET_TRACE_GAPS_H
#define TARGET_TRACE_GAPS_H

#include "base/array.h"
#include "recording/memory.h"

/* Zero is empty. */
struct gaps {
    ARRAY_OF(char *) reasons;
    /* NOT_RECORDED where it is not even known how many. */
    uint64_t lost_records;
};

/* Adds a gap of unknown size, unless it has one with the same reason. */
bool gaps_add(struct gaps *gaps, struct rtfit_error *error, const char *format, ...) PRINTF_LIKE(3);
void gaps_add_lost(struct gaps *gaps, uint64_t records);

bool gaps_write(const struct gaps *gaps, struct recording *recording, struct rtfit_error *error);
void gaps_free(struct gaps *gaps);

#endif
