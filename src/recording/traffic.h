/* The traffic evidence of a recording: what was counted, and each run's counts over time. */
#ifndef RECORDING_TRAFFIC_H
#define RECORDING_TRAFFIC_H

#include "base/array.h"
#include "recording/recording.h"

#define EVENT_NAME_SIZE 256
#define DEFAULT_EVENT_BYTES 64

/* Totals since the run began. A column that was not recorded is 0 throughout. */
struct sample {
    uint64_t wall_ns;
    uint64_t cpu_ns;
    uint64_t reads;
    uint64_t writes;
};

/* No column ever falls. A sample covers the time since the one before it, or since 0. */
struct samples {
    struct sample *items;
    size_t count;
    size_t capacity;
};

struct traffic_source {
    /* EVIDENCE_NONE where no traffic was recorded. */
    enum evidence evidence;
    /* The times are those of the program under the cache model's emulator. */
    bool emulated;
    char read_event[EVENT_NAME_SIZE];
    /* Empty where writes were not counted. */
    char write_event[EVENT_NAME_SIZE];
    uint64_t event_bytes;
    /* Nothing stated the size, so it is the usual cache line, and a board may say otherwise. */
    bool size_is_assumed;
};

/* What an event of this name, as perf spells it, is evidence of. */
enum evidence evidence_of_event(const char *name);

bool recording_set_traffic_source(struct recording *recording, const struct traffic_source *source,
                                  struct rtfit_error *error);
struct traffic_source recording_traffic_source(const struct recording *recording);

/* The totals of a run with at least one sample, flagged where a counter never moved. */
struct run_info run_of_samples(const struct traffic_source *source, const struct samples *samples,
                               bool has_cpu_time);

/* Adds all the samples of the run that is open. */
bool recording_add_samples(struct recording *recording, const struct samples *samples,
                           struct rtfit_error *error);
/* Fills the empty `samples`, whose items the caller frees, and checks them against the totals. */
bool recording_read_samples(struct recording *recording, const struct run_info *run,
                            struct samples *samples, struct rtfit_error *error);

#endif
