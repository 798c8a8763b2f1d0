/* The ways in which the self-test patches its kernels. Each measures their global accesses. */
#ifndef TARGET_SELFTEST_PROBES_H
#define TARGET_SELFTEST_PROBES_H

#include "target/selftest/device.h"

#define SELFTEST_PROBE_COUNT 6

struct selftest_probe {
    const char *name;
    /* Both are NULL for the kernels as they are. */
    void (*instrument)(struct rtfit_patch *patch, void *user);
    /* How many words the probes saw accessed in the last launch. */
    uint64_t (*words_seen)(const struct selftest_device *device,
                           const struct selftest_memory *memory);
    bool keep_occupancy;
    /* It calls a device function of the shipped tools. Those that do come last. */
    bool calls;
};

extern const struct selftest_probe selftest_probes[SELFTEST_PROBE_COUNT];

#endif
