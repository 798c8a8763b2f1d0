/*
 * The host's end of a context's channel (rtfit/gpu_device.h). It is empty between launches. A
 * thread reads it during one, because the launch call itself may not return before the kernel ends.
 */
#ifndef GPU_RUNTIME_CHANNEL_H
#define GPU_RUNTIME_CHANNEL_H

#include <pthread.h>

#include <rtfit/gpu_rewrite.h>

#include "inject/gpu-runtime/driver.h"

typedef void record_reader(const struct rtfit_record *record, void *user);

/* Zero is one that nothing has joined. */
struct channel {
    CUdeviceptr control;
    struct rtfit_ring_header *ring;
    CUdeviceptr ring_address;
    uint32_t capacity;
    uint32_t probes_numbered;

    uint64_t position;
    record_reader *read;
    void *user;
    pthread_t thread;
    _Atomic bool stopping;
};

/* Makes it if need be, in the current context, and sets aside a number for each probe. */
bool channel_join(struct channel *channel, size_t probe_count, uint32_t *first_probe_number,
                  struct rtfit_error *error);

bool channel_start(struct channel *channel, record_reader *read, void *user,
                   struct rtfit_error *error);
/* Once no kernel writes: reads the rest. `control` is NULL where it could not be copied back. */
void channel_stop(struct channel *channel, const struct rtfit_device_control *control);

#endif
