/* The GPU as the self-test uses it: one context, a few buffers, and one launch at a time. */
#ifndef TARGET_SELFTEST_DEVICE_H
#define TARGET_SELFTEST_DEVICE_H

#include <rtfit/gpu_rewrite.h>

#include "base/error.h"
#include "target/selftest/kernels.h"

#define SELFTEST_COUNTERS 4096
/* Room for all the records of a launch, so that nothing has to read them meanwhile. */
#define SELFTEST_RING_BYTES (1U << 21)

/* All of device memory that a launch uses. It is copied there before, and back after. */
struct selftest_memory {
    uint32_t input[SELFTEST_WORDS];
    uint32_t output[SELFTEST_WORDS];
    uint64_t counters[SELFTEST_COUNTERS];
    struct rtfit_device_control control;
};

/* It stays open for as long as the process lives. */
struct selftest_device {
    char name[256];
    uint64_t memory_address;
    struct rtfit_ring_header *ring;
    uint64_t ring_address;
};

/* `number` is the device's, as text, or NULL for the first. */
bool selftest_device_open(struct selftest_device *device, const char *number,
                          struct rtfit_error *error);

/* Has the driver compile PTX for the device. Free the cubin. */
bool selftest_compile(const char *ptx, void **cubin, size_t *bytes, struct rtfit_error *error);

bool selftest_launch(const struct selftest_device *device, const void *cubin, const char *kernel,
                     struct selftest_memory *memory, struct rtfit_error *error);

#endif
