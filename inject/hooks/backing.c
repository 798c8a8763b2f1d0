#include "inject/hooks/backing.h"

#include "inject/hooks/loader.h"

/* The largest aligned allocation since backing_begin. */
static THREAD_LOCAL const void *candidate;
static THREAD_LOCAL size_t candidate_bytes;

static _Atomic uintptr_t driver_start;
static _Atomic uintptr_t driver_end;

void backing_begin(void)
{
    candidate_bytes = 0;
}

static void report(enum allocation_api api, uint64_t owner, const void *block, uint64_t bytes)
{
    emit(&(struct trace_record){.type = TRACE_BACKED,
                                .api = (uint8_t)api,
                                .flags = TRACE_IN_HEAP,
                                .owner = owner,
                                .address = (uintptr_t)block,
                                .bytes = bytes});
}

void backing_report(const struct call *call)
{
    const struct trace_record *made = &call->record;

    if (call->traced && made->bytes >= TRACE_SMALLEST_BACKING && candidate_bytes >= made->bytes)
        report(made->api, made->address, candidate, made->bytes);
}

void backing_watch_driver(const void *address)
{
    struct loaded_object driver;

    if (loader_find_object((uintptr_t)address, &driver)) {
        driver_start = driver.start;
        driver_end = driver.end;
    }
}

void backing_note(const void *block, size_t bytes, const void *caller)
{
    if (bytes < TRACE_SMALLEST_BACKING)
        return;
    if (call_in_progress(API_OPENCL) || call_in_progress(API_VULKAN)) {
        if (bytes > candidate_bytes) {
            candidate = block;
            candidate_bytes = bytes;
        }
    } else if ((uintptr_t)caller >= driver_start && (uintptr_t)caller < driver_end) {
        report(API_OPENCL, 0, block, bytes);
    }
}
