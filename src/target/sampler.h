/* Reads a running program's counts and CPU time at a fixed interval, from the calling thread. */
#ifndef TARGET_SAMPLER_H
#define TARGET_SAMPLER_H

#include "target/counter/counter.h"
#include "target/program.h"

#define MIN_INTERVAL_NS (10 * NS_PER_US)

/* Zero is a sampler that was never opened, which may be closed. */
struct sampler {
    struct meter meter;
    struct samples samples;
    /* For each sample, the time since which it has every event: when the counter was asked. */
    ARRAY_OF(uint64_t) asked_ns;
    struct reading last;
    /* How long a read took before the program ran. */
    uint64_t idle_read_ns;
    /* Where the meter has no CPU time: a perf clock, or else the first process's own clock. */
    bool has_clock_fd;
    int clock_fd;
    clockid_t process_clock;
    uint64_t clock_read_ns;
};

/* On a program that is prepared and not yet released. */
bool sampler_open(struct sampler *sampler, const struct counter *counter,
                  const struct program *program, struct rtfit_error *error);

/* Releases the program, and samples until it has finished or an interrupt comes. */
bool sampler_run(struct sampler *sampler, struct program *program, uint64_t interval_ns,
                 struct rtfit_error *error);

/* One sample, timed from `start_ns`, for a caller that keeps the interval itself. */
bool sampler_take(struct sampler *sampler, uint64_t start_ns, uint64_t longest_read_ns,
                  struct rtfit_error *error);

/* The time of the first sample that has all the events until `time_ns`, or NOT_RECORDED. */
uint64_t sampler_counted_by(const struct sampler *sampler, uint64_t time_ns);

void sampler_close(struct sampler *sampler);

/* Perf events are denied, so that CPU time within a run follows its first process only. */
bool cpu_time_is_approximate(void);

#endif
