/* What the machine is and how it is set, as far as that changes a program's times. */
#ifndef TARGET_MACHINE_H
#define TARGET_MACHINE_H

#include "recording/recording.h"
#include "target/cpus.h"

#define CPUINFO_PATH "/proc/cpuinfo"

/* Either may be empty. */
struct cpu_identity {
    /* As models/cpu-events.yaml has it: "arm-41-d03", "GenuineIntel-6-85". */
    char id[96];
    char model[128];
};

struct cpu_identity cpu_identify(const char *cpuinfo_path, int cpu);

/* False where the CPU's clock is not scaled, or has no such file. */
bool cpufreq_read(int cpu, const char *file, char *line, size_t line_size);

/* `bytes` is 0 where the kernel does not say, and then `cpus` is empty. */
struct last_cache {
    uint64_t bytes;
    /* Those that share it. */
    cpu_set_t cpus;
};

struct last_cache last_cache_of(int cpu);

typedef bool fact_visitor(void *context, const char *key, const char *value,
                          struct rtfit_error *error);

/* The kernel, board, clocks and power mode for a program on `cpu`, as far as they are known. */
bool machine_each_fact(int cpu, fact_visitor *visit, void *context, struct rtfit_error *error);
/* Stores them. */
bool machine_describe(struct recording *recording, int cpu, struct rtfit_error *error);

#endif
