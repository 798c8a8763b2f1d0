#include "inject/hooks/cuda_gauge.h"

#include <unistd.h>

#include "base/clock.h"
#include "inject/hooks/cuda_call.h"
#include "target/trace/usage.h"

/* Observing may take this long, and then one part in a hundred of the time. */
#define OBSERVING_ALLOWANCE_NS (10 * NS_PER_MS)
#define TIME_PER_OBSERVING 100

static bool is_integrated(CUdevice device)
{
    enum {
        UNKNOWN,
        SEPARATE,
        INTEGRATED
    };
    static _Atomic uint8_t known[CUDA_DEVICE_LIMIT];
    _Atomic uint8_t *answer = &known[(unsigned)device % CUDA_DEVICE_LIMIT];

    if (*answer == UNKNOWN) {
        __typeof__(cuDeviceGetAttribute) *get = IMPORT(cuDeviceGetAttribute);
        int value;

        if (get && get(&value, CU_DEVICE_ATTRIBUTE_INTEGRATED, device) == CUDA_SUCCESS)
            *answer = value ? INTEGRATED : SEPARATE;
    }
    return *answer == INTEGRATED;
}

/* A call that the driver holds unsafe would spoil a graph that the program is capturing. */
static uint64_t ask_driver(void)
{
    __typeof__(cuMemGetInfo_v2) *get_info = IMPORT(cuMemGetInfo_v2);
    __typeof__(cuThreadExchangeStreamCaptureMode) *exchange =
        IMPORT(cuThreadExchangeStreamCaptureMode);
    CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
    bool relaxed = exchange && exchange(&mode) == CUDA_SUCCESS;
    size_t free_bytes;
    size_t total_bytes;
    bool answered = get_info && get_info(&free_bytes, &total_bytes) == CUDA_SUCCESS;

    if (relaxed)
        exchange(&mode);
    return answered ? excess_u64(total_bytes, free_bytes) : NOT_RECORDED;
}

static uint64_t ask_driver_in(CUcontext context)
{
    __typeof__(cuCtxPushCurrent_v2) *push = IMPORT(cuCtxPushCurrent_v2);
    __typeof__(cuCtxPopCurrent_v2) *pop = IMPORT(cuCtxPopCurrent_v2);

    if (!push || !pop || push(context) != CUDA_SUCCESS)
        return NOT_RECORDED;
    uint64_t used_bytes = ask_driver();

    pop(&context);
    return used_bytes;
}

/* What the system cannot reclaim, less what the process's host memory already counts. */
static uint64_t ask_kernel(void)
{
    char text[2048] = "\n";

    read_small_file("/proc/thread-self/status", text + 1, sizeof(text) - 1);
    struct trace_usage own = usage_parse(text);

    read_small_file("/proc/meminfo", text + 1, sizeof(text) - 1);
    uint64_t total_bytes = usage_field(text, "\nMemTotal:");
    uint64_t counted_bytes =
        usage_field(text, "\nMemAvailable:") + own.anonymous_bytes + own.shared_bytes;

    return total_bytes > counted_bytes ? total_bytes - counted_bytes : NOT_RECORDED;
}

uint64_t cuda_gauge(CUdevice device, CUcontext context)
{
    CUdevice current_device;

    if (is_integrated(device))
        return ask_kernel();
    if (context)
        return ask_driver_in(context);
    return cuda_current(&context, &current_device) && current_device == device ? ask_driver() : 0;
}

void cuda_gauge_charge(struct trace_record *record, uint64_t before, uint64_t after)
{
    record->bytes = after == NOT_RECORDED || after < before ? NOT_RECORDED : after - before;
    record->observed_bytes = is_integrated(record->device) ? NOT_RECORDED : after;
}

uint64_t cuda_observe(CUdevice device)
{
    static _Atomic uint64_t paid_until_ns;
    const uint64_t credit_ns = OBSERVING_ALLOWANCE_NS * TIME_PER_OBSERVING;
    struct timespec roughly_now;

    clock_gettime(CLOCK_MONOTONIC_COARSE, &roughly_now);
    if (paid_until_ns > timespec_to_ns(roughly_now) + credit_ns || is_integrated(device))
        return NOT_RECORDED;
    uint64_t began_ns = clock_now_ns();
    uint64_t used_bytes = ask_driver();

    paid_until_ns =
        max_u64(paid_until_ns, began_ns) + (clock_now_ns() - began_ns) * TIME_PER_OBSERVING;
    return used_bytes;
}

uint64_t own_resident_bytes(void)
{
    char text[128];

    read_small_file("/proc/thread-self/statm", text, sizeof(text));
    const char *second = strchr(text, ' ');

    return second ? strtoul(second, NULL, 10) * (unsigned)getpagesize() : 0;
}
