/* The counters that watch a calibration, where there are any, read over windows of time. */
#ifndef TARGET_CALIBRATE_GAUGE_H
#define TARGET_CALIBRATE_GAUGE_H

#include "target/counter/counter.h"

struct gauge_options {
    /* With no event it takes the PMU's, and on a machine without one it counts nothing. */
    struct counter_options traffic;
    /* Whole-machine perf events of the DRAM controller. A DDR counter brings its own. */
    const char *busy_event;
    const char *cycles_event;
};

/* Zero is a gauge that was never opened, which may be closed. It must not move once open. */
struct gauge {
    /* Each has no kind where it is absent. The second's "reads" are busy cycles, of "writes". */
    struct counter traffic;
    struct counter cycles;
    struct meter traffic_meter;
    struct meter cycles_meter;
};

/* Totals, or the difference of two. What is not counted stays 0. */
struct gauge_reading {
    uint64_t time_ns;
    uint64_t bytes[CHANNELS];
    uint64_t busy_cycles;
    uint64_t cycles;
};

/* A counter that follows programs counts the threads that this one starts from now on. */
bool gauge_open(struct gauge *gauge, const struct gauge_options *options, const cpu_set_t *cpus,
                struct rtfit_error *error);
void gauge_close(struct gauge *gauge);

bool gauge_read(struct gauge *gauge, struct gauge_reading *reading, struct rtfit_error *error);
/* Turns `reading` into what has been counted since it was taken. */
bool gauge_read_since(struct gauge *gauge, struct gauge_reading *reading,
                      struct rtfit_error *error);

/* NOT_RECORDED where no cycles are counted. */
uint64_t gauge_busy_ppm(const struct gauge_reading *window);

/* Sleeps, and fails at an interrupt. */
bool gauge_wait(uint64_t duration_ns, struct rtfit_error *error);

#endif
