/* Runs built-in kernels on the GPU, unpatched and under each probe, and compares with the CPU. */
#ifndef TARGET_SELFTEST_SELFTEST_H
#define TARGET_SELFTEST_SELFTEST_H

#include "target/selftest/probes.h"

struct selftest_case {
    bool passed;
    /* Where it did not pass. */
    struct rtfit_error why;
};

struct selftest {
    struct selftest_device device;
    char arch[16];
    struct selftest_case cases[SELFTEST_KERNEL_COUNT][SELFTEST_PROBE_COUNT];
    size_t failed_count;
    /* How many of the probes ran, and if not all, why. */
    size_t probe_count;
    struct rtfit_error why_no_calls;
};

/* A case that does not pass is no failure. `device_number` may be NULL. */
bool selftest_run(struct selftest *selftest, const char *device_number, struct rtfit_error *error);

#endif
