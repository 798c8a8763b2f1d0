/* The host's end of a context's channel (rtfit/gpu_device.h). It is empty between launches. */
#ifndef GPU_RUNTIME_CHANNEL_H
#define GPU_RUNTIME_CHANNEL_H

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
};

/* Makes it if need be, in the current context, and sets aside a number for each probe. */
bool channel_join(struct channel *channel, size_t probe_count, uint32_t *first_probe_number,
                  struct rtfit_error *error);

void channel_start(struct channel *channel, record_reader *read, void *user);
/* Reads the next record. False where it is not whole yet. */
bool channel_read(struct channel *channel);
/* Once no kernel writes: reads the rest. `control` is NULL where it could not be copied back. */
void channel_stop(struct channel *channel, const struct rtfit_device_control *control);

#endif
