#include "inject/hooks/call.h"

#include "base/clock.h"
#include "inject/hooks/stack.h"

/* Generous times for a driver to fill a buffer's pages, and to give them back. */
#define FILLING_NS NS_PER_S
#define RELEASING_NS (50 * NS_PER_MS)

/* A bit for each API. */
static THREAD_LOCAL unsigned in_progress;
static _Atomic unsigned reached;

bool call_in_progress(enum allocation_api api)
{
    return in_progress & (1U << api);
}

static void note_reached(enum allocation_api api)
{
    if (atomic_load_explicit(&reached, memory_order_relaxed) & (1U << api))
        return;
    reached |= 1U << api;
    emit(&(struct trace_record){.type = TRACE_API_REACHED, .api = (uint8_t)api});
}

void call_after_fork(void)
{
    unsigned inherited = atomic_exchange(&reached, 0);

    for (enum allocation_api api = API_CUDA; api <= API_VULKAN; api++) {
        if (inherited & (1U << api))
            note_reached(api);
    }
}

void call_begin(struct call *call, enum allocation_api api)
{
    struct channel *channel = call_in_progress(api) ? NULL : emit_channel();

    call->record = (struct trace_record){.api = (uint8_t)api, .observed_bytes = NOT_RECORDED};
    call->traced = channel != NULL;
    call->takes_pages = false;
    if (!channel)
        return;
    in_progress |= 1U << api;
    note_reached(api);
    call->record.began = channel->head;
}

static void unsettle(uint64_t duration_ns)
{
    struct channel *channel = emit_channel();

    if (channel)
        channel->unsettled_until_ns = clock_now_ns() + duration_ns;
}

void call_expect_pages(struct call *call, uint64_t bytes)
{
    call->takes_pages = call->traced && bytes >= LARGE_BUFFER_BYTES;
    if (call->takes_pages)
        unsettle(FILLING_NS);
}

void call_expect_release(uint64_t bytes)
{
    if (bytes >= LARGE_BUFFER_BYTES)
        unsettle(RELEASING_NS);
}

void call_report(struct call *call, enum trace_type type, uint64_t address)
{
    if (!call->traced)
        return;
    struct trace_record *record = &call->record;

    record->type = (uint8_t)type;
    record->address = address;
    if (!record->stack)
        record->stack = stack_identify();
    emit(record);
}

void call_end(const struct call *call)
{
    if (!call->traced)
        return;
    in_progress &= ~(1U << call->record.api);
    if (call->takes_pages)
        unsettle(0);
}
