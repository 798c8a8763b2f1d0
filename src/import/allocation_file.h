/* What the importers of allocation traces share: each file is one run, with no time or traffic. */
#ifndef IMPORT_ALLOCATION_FILE_H
#define IMPORT_ALLOCATION_FILE_H

#include "recording/memory.h"

static inline bool allocation_file_begin(struct recording *recording, enum allocation_api api,
                                         struct rtfit_error *error)
{
    return recording_set_text(recording, PROPERTY_TRACED_APIS, allocation_api_name(api), error) &&
           recording_begin_run(recording, error);
}

static inline bool allocation_file_commit(struct recording *recording, struct rtfit_error *error)
{
    static const struct run_info run = {
        .wall_ns = NOT_RECORDED,
        .cpu_ns = NOT_RECORDED,
        .preempted_ns = NOT_RECORDED,
        .reads = NOT_RECORDED,
        .writes = NOT_RECORDED,
    };

    return recording_commit_run(recording, &run, error);
}

#endif
