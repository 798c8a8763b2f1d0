/* Counters of memory traffic, behind one table of operations for the sampler and the regulator. */
#ifndef TARGET_COUNTER_COUNTER_H
#define TARGET_COUNTER_COUNTER_H

#include "bandwidth/budget.h"
#include "target/counter/cache_model.h"
#include "target/counter/perf_event.h"
#include "target/ddr/source.h"
#include "target/launch.h"

#define MAX_METER_FDS (CHANNELS * MAX_PMU_INSTANCES)

/* What the user asked for. NULL and 0 take the defaults. */
struct counter_options {
    /* A perf event, "model", "load", "ddr:..." or "none". The default is the PMU's events for this
     * CPU. */
    const char *event;
    const char *write_event;
    uint64_t event_bytes;
    /* The model's cache: "SIZE[,WAYS[,LINE]]". */
    const char *cache;
    /* For a counter that samples by itself. */
    uint64_t interval_ns;
};

struct counter {
    /* NULL for "none". */
    const struct counter_kind *kind;
    struct traffic_source source;
    bool counts_kernel;
    /* It counts all masters, so it can neither follow nor regulate a program. */
    bool system_wide;
    /* It counts all the programs of a run together, and one has begun. */
    bool in_run;
    /* What it is known to leave out, or "". */
    char caveat[256];

    /* Of the perf kind. `home_cpu` tells which kind of core the events are for. */
    struct perf_event events[CHANNELS];
    int home_cpu;

    /* Of the model kind. `model` is mapped while a run lasts. */
    struct cache_geometry cache;
    struct cache_model *model;
    int model_segment;

    /* Of the load kind, while a run lasts. */
    struct published_load *load;
    int load_segment;

    /* Of the DDR kind. */
    struct ddr_source ddr;
    uint64_t interval_ns;
};

/* Totals since the meter was opened. */
struct reading {
    uint64_t events[CHANNELS];
    /* How long the counter was wanted, and how long it counted. */
    uint64_t enabled_ns;
    uint64_t running_ns;
    /* Of the DRAM controllers, where the counter has them. */
    uint64_t cycles;
    uint64_t busy_cycles;
    /* `enabled_ns` is the program's CPU time. */
    bool has_cpu_time;
    /* The kernel could not answer just now, and the rest is unchanged. */
    bool stale;
};

/* A counter, open on one run: on all its CPUs, or on one. */
struct meter {
    const struct counter *counter;
    pid_t pid;
    int cpu;
    struct {
        int fd;
        enum channel channel;
    } fds[MAX_METER_FDS];
    size_t fd_count;
    /* The first descriptor reads both channels at once. */
    bool grouped;
    /* Readable no later than the event that set_alarm asked for, and perhaps sooner. */
    struct alarm alarms[CHANNELS];
    /* Of a load that was running already, and its counts until then. */
    struct published_load *found_load;
    uint64_t events_before[CHANNELS];
    /* Of the DDR kind, and the samples that found its ring full or were not taken in time. */
    struct ddr_reader *ddr;
    uint64_t overruns;
    uint64_t missed;
};

/* `time_ns` is that of clock_now_ns. */
typedef bool reading_visitor(void *context, uint64_t time_ns, const struct reading *reading,
                             struct rtfit_error *error);

struct counter_kind {
    /* Before and after each run. end_run is called whenever begin_run was. Either may be NULL. */
    bool (*begin_run)(struct counter *counter, struct launch *launch, struct rtfit_error *error);
    bool (*end_run)(struct counter *counter, struct rtfit_error *error);
    /* May be NULL. */
    bool (*open)(struct meter *meter, struct rtfit_error *error);
    bool (*read)(struct meter *meter, struct reading *reading, struct rtfit_error *error);
    /*
     * Only of a counter that samples by itself: its readings since the last call. The last call
     * waits for one that is taken after it.
     */
    bool (*collect)(struct meter *meter, bool is_last, reading_visitor *visit, void *context,
                    struct rtfit_error *error);
    /* May be NULL. It may be called twice, and after an `open` that failed. */
    void (*close)(struct meter *meter);
    /* For a meter of one CPU. */
    bool (*open_alarm)(struct meter *meter, enum channel channel, struct rtfit_error *error);
    bool (*set_alarm)(struct meter *meter, enum channel channel, uint64_t count_now,
                      uint64_t events_left, struct rtfit_error *error);
};

extern const struct counter_kind perf_counter_kind;
extern const struct counter_kind model_counter_kind;
extern const struct counter_kind load_counter_kind;
extern const struct counter_kind ddr_counter_kind;

/* Each checks that the counter can be used. */
bool perf_counter_init(struct counter *counter, const char *read_event, const char *write_event,
                       struct rtfit_error *error);
bool model_counter_init(struct counter *counter, const char *cache, struct rtfit_error *error);
bool ddr_counter_init(struct counter *counter, const char *event, const cpu_set_t *measured,
                      uint64_t interval_ns, struct rtfit_error *error);
void load_counter_init(struct counter *counter);

/* For a program on `cpus`. With no event and no PMU it takes the model, if it `may_emulate`. */
bool counter_choose(const struct counter_options *options, const cpu_set_t *cpus, bool may_emulate,
                    struct counter *counter, struct rtfit_error *error);

/* The reads, and the writes if they are counted. */
size_t counter_channels(const struct counter *counter);

/* Several launches may join one run, and are then counted together. */
bool counter_begin_run(struct counter *counter, struct launch *launch, struct rtfit_error *error);
/* Returns `ok`, unless it finds that the run was not counted in full. Keeps an earlier error. */
bool counter_end_run(struct counter *counter, bool ok, struct rtfit_error *error);

/* Counts `pid` and all that it starts from now on. Close the meter whether or not this succeeds. */
bool meter_open(struct meter *meter, const struct counter *counter, pid_t pid, int cpu,
                struct rtfit_error *error);
bool meter_read(struct meter *meter, struct reading *reading, struct rtfit_error *error);
void meter_close(struct meter *meter);

/* The counter missed a part of the time for which it was wanted. */
bool was_multiplexed(uint64_t enabled_ns, uint64_t running_ns);

#endif
