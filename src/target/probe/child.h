/*
 * A subject as a closed box. Every trial runs in a new worker process, so it meets a fresh
 * allocator, and one that crashes, hangs or fills memory costs only that process.
 */
#ifndef TARGET_PROBE_CHILD_H
#define TARGET_PROBE_CHILD_H

#include <limits.h>

#include "base/array.h"
#include "target/probe/subject.h"

struct child {
    /* As the user wrote it: "cuda", "plugin:./npu.so". */
    const char *subject_text;
    const struct subject *subject;
    /* For the subject's start, and for each call. */
    uint64_t timeout_ns;
    char worker_path[PATH_MAX];
    ARRAY_OF(char *) environment;
    char *preload;
    uint64_t trial_count;
    uint64_t last_note_ns;
    /* Known after the first trial. */
    struct subject_facts facts;
};

/* Keeps `subject_text`. Close the child whatever the result. */
bool child_open(struct child *child, const char *subject_text, uint64_t timeout_ns,
                struct rtfit_error *error);
void child_close(struct child *child);

struct closed_box child_box(struct child *child);

#endif
