/*
 * The time of a job that uses an accelerator, and perhaps a CPU under its own budget between and
 * beside its commands (docs/accelerators.md).
 */
#ifndef BANDWIDTH_PHASED_H
#define BANDWIDTH_PHASED_H

#include "bandwidth/accelerator.h"
#include "bandwidth/charges.h"
#include "bandwidth/predictor.h"

/* What no limit changes. Each figure is the most of any run. */
struct phased_profile {
    /* The CPU's traffic was recorded too. If not, the time between commands is taken as recorded.
     */
    bool has_cpu;
    /* If not, the samples are a counter's, and a command is a stretch of them with traffic. */
    bool has_commands;
    /* Of the accelerator's traffic. */
    enum evidence evidence;
    /* The weights for accelerator_limit_within. Writes are 0 where they were not recorded. */
    uint64_t bytes[CHANNELS];
    bool has_writes;
    uint64_t commands;
    /* How often the job can have to wait for the accelerator and go on. */
    uint64_t phases;
    /* A job ended before its commands did, so under a limit they may hold up the next. */
    bool leaves_commands_running;
    /* The time in which a command ran, with no limit. */
    uint64_t busy_ns;
    uint64_t largest_command_bytes;
    /* The highest bandwidth of any command, which a gate does not lower. */
    uint64_t peak_bytes_per_s;
};

/* What a job asks of each, for a schedule. Each time has the basis's margin. */
struct phased_demand {
    /* The whole job, where nothing else uses its CPU or its accelerator: the basis's figure. */
    uint64_t job_ns;
    /*
     * The job under its CPU's budget, with the recorded waits for the accelerator, in which a
     * program may spin, and with what resuming after each phase can cost. So on a shared
     * accelerator the job takes at most this, accelerator_stall_ns and its waits for other tasks.
     */
    uint64_t cpu_ns;
    /* What the limit adds where other tasks may empty the bucket at any time. */
    uint64_t accelerator_stall_ns;
    /* That and busy_ns: the longest that the job can keep the accelerator or its bucket from
     * others. */
    uint64_t accelerator_ns;
    /* The same for one command, which nothing preempts. */
    uint64_t longest_command_ns;
    /* Under a gate, the largest charge, which passes at the device's full speed. Else 0. */
    uint64_t largest_charge_bytes;
};

struct phased_predictor {
    /* Borrowed. */
    const struct workload *workload;
    struct limiter limiter;
    struct prediction_terms terms;
    struct phased_profile profile;
    struct phased_state *state;
};

/* Fails, with the place, where the board gates one API and the commands are of the other. */
bool phased_check_gate(const struct board *board, const struct board_accelerator *accelerator,
                       const struct workload *workload, struct rtfit_error *error);

/*
 * Where the workload has commands and a CPU's samples, apply the board's contention latency to it
 * first. `charges` are those of the gate, where other tasks add theirs, or NULL for the workload's
 * own. The workload must outlive the predictor. Release it whether or not this succeeds.
 */
bool phased_init(struct phased_predictor *predictor, const struct workload *workload,
                 const struct limiter *limiter, const struct charges *charges,
                 const struct prediction_terms *terms, struct rtfit_error *error);
void phased_release(struct phased_predictor *predictor);

/* In these, `cpu_events` may be UNLIMITED_EVENTS, and is ignored without profile.has_cpu. */
bool phased_predict(struct phased_predictor *predictor, uint64_t cpu_events,
                    const struct accelerator_limit *limit, struct prediction *prediction,
                    struct rtfit_error *error);
bool phased_figure(struct phased_predictor *predictor, uint64_t cpu_events,
                   const struct accelerator_limit *limit, enum basis basis, uint64_t *time_ns,
                   struct rtfit_error *error);
bool phased_demand(struct phased_predictor *predictor, uint64_t cpu_events,
                   const struct accelerator_limit *limit, enum basis basis,
                   struct phased_demand *demand, struct rtfit_error *error);

/* accelerator_limit_within, split as this job's traffic is. */
bool phased_limit_within(const struct phased_predictor *predictor, uint64_t bytes_per_s,
                         struct accelerator_limit *limit, struct rtfit_error *error);

/* The limit that meets the deadline where the next lower does not. If none does, the highest. */
bool phased_smallest_limit(struct phased_predictor *predictor, uint64_t cpu_events,
                           enum basis basis, uint64_t deadline_ns, struct accelerator_limit *limit,
                           bool *meets, struct rtfit_error *error);

#endif
