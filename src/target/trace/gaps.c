#include "target/trace/gaps.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool has_reason(const struct gaps *gaps, const char *reason)
{
    for (size_t i = 0; i < gaps->reasons.count; i++) {
        if (strcmp(gaps->reasons.items[i], reason) == 0)
            return true;
    }
    return false;
}

bool gaps_add(struct gaps *gaps, struct rtfit_error *error, const char *format, ...)
{
    va_list arguments;
    char *reason;

    va_start(arguments, format);
    int length = vasprintf(&reason, format, arguments);

    va_end(arguments);
    if (length < 0)
        return FAIL_NO_MEMORY(error);
    /* A path, or a name cut short, need not be UTF-8, and reports must be. */
    for (char *at = reason; *at; at++) {
        if (*at < ' ' || *at > '~')
            *at = '?';
    }
    bool known = has_reason(gaps, reason);

    if (!known && ARRAY_PUSH(&gaps->reasons, reason, error))
        return true;
    free(reason);
    return known;
}

void gaps_add_lost(struct gaps *gaps, uint64_t records)
{
    if (!checked_add(gaps->lost_records, records, &gaps->lost_records))
        gaps->lost_records = NOT_RECORDED;
}

bool gaps_write(const struct gaps *gaps, struct recording *recording, struct rtfit_error *error)
{
    const struct memory_gap lost = {
        gaps->lost_records, "events were lost, because a thread was killed while it wrote one, "
                            "rtfit was stopped, or the program overwrote the trace buffer"};

    if (lost.lost_events != 0 && !recording_add_gap(recording, &lost, error))
        return false;
    for (size_t i = 0; i < gaps->reasons.count; i++) {
        const struct memory_gap gap = {NOT_RECORDED, gaps->reasons.items[i]};

        if (!recording_add_gap(recording, &gap, error))
            return false;
    }
    return true;
}

void gaps_free(struct gaps *gaps)
{
    for (size_t i = 0; i < gaps->reasons.count; i++)
        free(gaps->reasons.items[i]);
    free(gaps->reasons.items);
}
