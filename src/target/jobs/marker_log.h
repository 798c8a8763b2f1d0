/* rtfit's end of the shared memory that <rtfit/job.h> writes markers to. */
#ifndef TARGET_JOBS_MARKER_LOG_H
#define TARGET_JOBS_MARKER_LOG_H

#include <rtfit/job.h>

#include "base/array.h"

/* From whoever marks jobs for a program, such as a plug-in that follows the function `name`. */
struct job_news {
    char name[1024];
    bool is_found;
    /* Set after `error`. */
    _Atomic bool has_failed;
    struct rtfit_error error;
};

struct job_segment {
    struct rtfit_job_log log;
    struct job_news news;
    /* When rtfit stops starting a process for each job. */
    _Atomic uint64_t stop_ns;
};

struct markers {
    struct rtfit_job_marker *items;
    size_t count;
    size_t capacity;
};

/* Zero is a log that was never opened, which may be closed. */
struct marker_log {
    struct job_segment *shared;
    int segment;
    /* NAME=VALUE, for the program's environment. */
    char variable[64];
    /* Those that were read, in the order of writing, and how many were not. */
    struct markers markers;
    uint64_t lost;
    uint64_t next_place;
};

bool marker_log_open(struct marker_log *log, struct rtfit_error *error);
/* Reads what is new. Once the writers have `ended`, a marker that is half written is lost. */
bool marker_log_read(struct marker_log *log, bool ended, struct rtfit_error *error);
void marker_log_close(struct marker_log *log);

#endif
