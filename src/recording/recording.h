/*
 * A recording: one SQLite file with a program's runs (docs/recording.md has the schema).
 *
 * A writer begins a run, adds its traffic (traffic.h) and memory (memory.h), and commits it. Until
 * then none of the run is in the file. One thread at a time may use a recording.
 */
#ifndef RECORDING_RECORDING_H
#define RECORDING_RECORDING_H

#include <stdint.h>

#include "base/error.h"
#include "base/number.h"

#define RECORDING_FORMAT_VERSION 1
/* How the file begins, with the NUL. */
#define RECORDING_MAGIC "SQLite format 3"

struct recording;

/* Where a figure comes from, from the strongest to the weakest. */
enum evidence {
    EVIDENCE_MEASURED,
    EVIDENCE_MODELLED,
    EVIDENCE_PROXY,
    EVIDENCE_NONE,
};

const char *evidence_name(enum evidence evidence);

enum run_flag {
    RUN_PREEMPTED = 1 << 0,
    RUN_OUTLIER = 1 << 1,
    RUN_MULTIPLEXED = 1 << 2,
    RUN_READS_NEVER_MOVED = 1 << 3,
    RUN_WRITES_NEVER_MOVED = 1 << 4,
    /* The program crashed or exited non-zero. Its memory is evidence; its time is not. */
    RUN_FAILED = 1 << 5,
    /* Of its jobs (jobs.h). Where markers were lost, they predict nothing. */
    RUN_MARKERS_LOST = 1 << 8,
    RUN_MARKERS_UNBALANCED = 1 << 9,
    RUN_JOBS_NESTED = 1 << 10,
    RUN_JOBS_OVERLAP = 1 << 11,
    RUN_FIRST_JOB_COLD = 1 << 12,
};

/* Any figure may be NOT_RECORDED. */
struct run_info {
    /* From 1, set by the recording. */
    uint64_t id;
    uint64_t wall_ns;
    uint64_t cpu_ns;
    /* How long the program was ready to run while something else had its CPU. */
    uint64_t preempted_ns;
    uint64_t reads;
    uint64_t writes;
    /* Of enum run_flag. */
    uint64_t flags;
};

/* Creates `path`, which must not exist. With NULL it is temporary, and `name` is for messages. */
bool recording_create(const char *path, const char *name, struct recording **recording,
                      struct rtfit_error *error);
/* Whether the file begins as a recording does, sound or not. */
bool recording_recognise(const char *path);
/* Opens for reading, and refuses a foreign, damaged or newer file. */
bool recording_open(const char *path, struct recording **recording, struct rtfit_error *error);
/* Drops a run that was not committed. Takes NULL. */
void recording_close(struct recording *recording);

const char *recording_name(const struct recording *recording);

/* Facts about the whole recording, by the keys of docs/recording.md. */
bool recording_set_text(struct recording *recording, const char *key, const char *value,
                        struct rtfit_error *error);
/* NOT_RECORDED stores nothing. */
bool recording_set_number(struct recording *recording, const char *key, uint64_t value,
                          struct rtfit_error *error);
/* NULL where there is none. The text lives until the key is set again or the recording closes. */
const char *recording_text(const struct recording *recording, const char *key);
/* NOT_RECORDED where there is none. */
uint64_t recording_number(const struct recording *recording, const char *key);

bool recording_begin_run(struct recording *recording, struct rtfit_error *error);
bool recording_commit_run(struct recording *recording, const struct run_info *run,
                          struct rtfit_error *error);
/* Forgets the run that was begun, if there is one. */
void recording_abandon_run(struct recording *recording);
/* Adds flags to a committed run. */
bool recording_flag_run(struct recording *recording, uint64_t run_id, uint64_t flags,
                        struct rtfit_error *error);

/* The committed runs, in order. */
size_t recording_run_count(const struct recording *recording);
const struct run_info *recording_run(const struct recording *recording, size_t index);

#endif
