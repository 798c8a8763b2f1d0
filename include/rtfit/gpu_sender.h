/* Sending records from a tool's device function: see rtfit_patch_call_sender. */
#ifndef RTFIT_GPU_SENDER_H
#define RTFIT_GPU_SENDER_H

#include <rtfit/gpu_device.h>

/* The runtime fills it in before each launch. */
struct rtfit_sender {
    struct rtfit_device_control *control;
    struct rtfit_ring_header *ring;
    uint32_t ring_capacity;
    uint32_t probe_number;
};

#ifdef __CUDACC__

/* Reserves room for a record, and gives NULL where none came in time. For one thread. */
static __device__ __forceinline__ struct rtfit_record *
rtfit_sender_reserve(const struct rtfit_sender *sender, uint32_t bytes)
{
    struct rtfit_device_control *control = sender->control;
    const volatile uint64_t *limit = &sender->ring->limit;
    const volatile uint64_t *lost = &control->lost_records;
    uint64_t position = atomicAdd((unsigned long long *)&control->reserved_bytes, bytes);

#pragma unroll 1
    for (uint32_t tries = control->patience; position >= *limit; tries--) {
        if (tries == 0 || *lost != 0) {
            atomicAdd((unsigned long long *)&control->lost_records, 1);
            return NULL;
        }
    }
    return (struct rtfit_record *)((char *)(sender->ring + 1) +
                                   (position & (sender->ring_capacity - 1)));
}

/*
 * Sends one record for the warp, with `words` values of each thread that is `selected`. Every
 * thread that entered the device function calls it, with `active` as __activemask() was then.
 */
static __device__ __forceinline__ void rtfit_sender_send(const struct rtfit_sender *sender,
                                                         uint32_t active, bool selected,
                                                         const uint32_t *values, uint32_t words)
{
    uint32_t mask = __ballot_sync(active, selected);
    uint32_t bytes = (sizeof(struct rtfit_record) + 4 * words * __popc(mask) + 7) & ~7U;
    uint32_t lower_lanes;
    struct rtfit_record *record = NULL;

    asm("mov.u32 %0, %%lanemask_lt;" : "=r"(lower_lanes));
    bool leads = (active & lower_lanes) == 0;

    if (leads)
        record = rtfit_sender_reserve(sender, bytes);
    record = (struct rtfit_record *)__shfl_sync(active, (uint64_t)record, __ffs(active) - 1);
    if (!record)
        return;
    for (uint32_t i = 0; selected && i < words; i++)
        ((uint32_t *)(record + 1))[words * __popc(mask & lower_lanes) + i] = values[i];
    if (leads) {
        record->block[0] = blockIdx.x;
        record->block[1] = blockIdx.y;
        record->block[2] = blockIdx.z;
        record->thread = threadIdx.x | threadIdx.y << 16 | threadIdx.z << 26;
    }
    __threadfence_system();
    __syncwarp(active);
    if (leads)
        *(volatile uint64_t *)record = (uint64_t)mask << 32 | sender->probe_number << 8 | words;
}

#endif

#endif
