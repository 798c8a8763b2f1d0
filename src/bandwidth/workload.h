/* The timed runs of one program, gathered from one recording or several. */
#ifndef BANDWIDTH_WORKLOAD_H
#define BANDWIDTH_WORKLOAD_H

#include "bandwidth/budget.h"
#include "recording/commands.h"

/* Zero is empty. */
struct workload {
    /* Where the program has jobs, each of them is a run. */
    ARRAY_OF(struct samples) runs;
    /* How many of the runs are jobs, which is all or none, and how often the program was run. */
    size_t job_count;
    size_t program_runs;
    /* Set it first, to take the program's runs whole even where they have jobs. */
    bool whole_runs;
    /* The write event is empty unless every recording has one. */
    struct traffic_source source;
    /* The flags of all the runs together. */
    uint64_t flags;
    /* The longest of the runs' mean sampling intervals. */
    uint64_t interval_ns;
    /* The largest that any recording measured, where one did. */
    struct overhead overhead;
    bool has_overhead;

    /* An accelerator's commands in each of `runs`, or nothing where none was looked for. */
    ARRAY_OF(struct commands) commands;
    /* Those of every run, also between its jobs. */
    struct commands every_command;
    /* GPU_EVENT, OPENCL_EVENT or empty. */
    char accelerator_event[16];
    /* Some of the samples are of a counter that follows a program on its CPU. */
    bool counts_a_cpu;
};

/* Refuses a recording with no traffic, or whose counts or times do not mix with those so far. */
bool workload_add(struct workload *workload, struct recording *recording,
                  struct rtfit_error *error);

/* Lengthens every sample by `latency_ns` for each of its reads. */
bool workload_add_latency(struct workload *workload, uint64_t latency_ns,
                          struct rtfit_error *error);

/* What each of its runs is. */
static inline const char *workload_unit(const struct workload *workload)
{
    return workload->job_count > 0 ? "job" : "run";
}

void workload_release(struct workload *workload);

#endif
