/* How much of a run went to other work on the program's CPUs. */
#ifndef TARGET_PREEMPTION_H
#define TARGET_PREEMPTION_H

#include "target/program.h"

/* Totals of some CPUs since boot, in steps of a clock tick. */
struct cpu_times {
    uint64_t busy_ns;
    /* Taken by the hypervisor. */
    uint64_t stolen_ns;
};

struct cpu_times cpu_times_read(const cpu_set_t *cpus);

/* For a finished program, given its CPUs' times from just before it was released. */
uint64_t preempted_ns(const struct program *program, const cpu_set_t *cpus,
                      struct cpu_times before);

/* It is more than a twentieth of the run, and more than the kernel's own housekeeping. */
bool counts_as_preempted(uint64_t lost_ns, uint64_t wall_ns);

#endif
