/*
 * Every function of the driver's takes at most 16 words and one real number, so one dispatcher can
 * pass any call on. A thunk tells it which function is meant through an unused register for reals.
 */
#include "inject/gpu-runtime/call.h"

#include <string.h>

#include "inject/gpu-runtime/journal.h"
#include "inject/gpu-runtime/linked.h"
#include "inject/gpu-runtime/runtime.h"

#define THUNK_COUNT 2048
#define THUNK_BYTES 32
#define TEXT(value) #value
#define TEXT_OF(macro) TEXT(macro)

#if defined(__x86_64__)
#define THUNK "endbr64; mov $thunk_index, %eax; movq %rax, %xmm2; jmp dispatch\n"
#else
#define THUNK "hint 34; mov x16, thunk_index; fmov d2, x16; b dispatch\n"
#endif

/* clang-format off */
__asm__(".pushsection .text; .balign " TEXT_OF(THUNK_BYTES) "\n"
        ".globl thunks; .hidden thunks\n"
        "thunks: .set thunk_index, 0\n"
        ".rept " TEXT_OF(THUNK_COUNT) "\n"
        THUNK
        ".balign " TEXT_OF(THUNK_BYTES) "; .set thunk_index, thunk_index + 1\n"
        ".endr; .popsection");

#define SIX_WORDS(x) uint64_t x##0, uint64_t x##1, uint64_t x##2, uint64_t x##3, uint64_t x##4, uint64_t x##5
#define SIX_NAMES(x) x##0, x##1, x##2, x##3, x##4, x##5
#define SIX_FROM(x) (x)[0], (x)[1], (x)[2], (x)[3], (x)[4], (x)[5]
/* clang-format on */

typedef CUresult any_function(SIX_WORDS(a), SIX_WORDS(b), SIX_WORDS(c), double, double);

extern char thunks[] __attribute__((visibility("hidden")));

static struct entry_point entries[THUNK_COUNT];
static size_t entry_count;

CUresult call_invoke(const struct call *call)
{
    const uint64_t *words = call->seen.arguments;

    return ((any_function *)call->entry->real)(
        SIX_FROM(words), SIX_FROM(words + 6), SIX_FROM(words + 12), call->reals[0], call->reals[1]);
}

CUresult call_pass_on_with(const struct call *call, size_t index, void *argument)
{
    struct call changed = *call;

    changed.seen.arguments[index] = (uintptr_t)argument;
    return call_pass_on(&changed);
}

CUresult call_pass_on(const struct call *call)
{
    runtime_unlock();
    CUresult result = call_invoke(call);

    runtime_lock();
    return result;
}

CUstream call_stream(const struct call *call, CUstream stream)
{
    return !stream && call->entry->per_thread ? (CUstream)CU_STREAM_PER_THREAD : stream;
}

static CUresult handle(struct call *call)
{
    const struct rtfit_tool *tool = &runtime.file.tool;
    call_handler *handler = call->entry->handler;

    if (tool->driver_call_entry)
        tool->driver_call_entry(&call->seen);
    call->seen.result = handler ? handler(call) : call_pass_on(call);
    if (tool->driver_call_exit)
        tool->driver_call_exit(&call->seen);
    return call->seen.result;
}

__attribute__((used)) static CUresult dispatch(SIX_WORDS(a), SIX_WORDS(b), SIX_WORDS(c),
                                               double first, double second, double index_bits)
{
    uint64_t index;

    memcpy(&index, &index_bits, sizeof(index));
    struct call call = {&entries[index],
                        {entries[index].name, {SIX_NAMES(a), SIX_NAMES(b), SIX_NAMES(c)}},
                        {first, second}};

    if (!runtime_enter())
        return call_invoke(&call);
    linked_calls_follow();
    CUresult result = handle(&call);

    runtime_leave();
    return result;
}

void *call_wrap(const char *symbol, void *real, bool per_thread)
{
    const struct rtfit_tool *tool = &runtime.file.tool;
    struct entry_point entry = {real, .per_thread = per_thread || strstr(symbol, "_pt")};

    if ((uintptr_t)real - (uintptr_t)thunks < (uintptr_t)THUNK_COUNT * THUNK_BYTES)
        return real;
    snprintf(entry.name, sizeof(entry.name), "%.*s", (int)strcspn(symbol, "_"), symbol);
    entry.handler = handler_find(entry.name);
    /* NVIDIA's runtime checks the driver through the export table, so that is left alone. */
    if ((!entry.handler && !tool->driver_call_entry && !tool->driver_call_exit) ||
        strcmp(entry.name, "cuGetExportTable") == 0)
        return real;
    for (size_t i = 0; i < entry_count; i++) {
        if (entries[i].real == real && entries[i].per_thread == entry.per_thread &&
            strcmp(entries[i].name, entry.name) == 0)
            return thunks + i * THUNK_BYTES;
    }
    if (entry_count == THUNK_COUNT) {
        journal_gap("calls of %s are not seen: too many functions were looked up", entry.name);
        return real;
    }
    entries[entry_count] = entry;
    return thunks + entry_count++ * THUNK_BYTES;
}

RTFIT_API void *rtfit_internal_wrap(const struct layer_host *lent, const char *symbol, void *real)
{
    if (!driver_open(lent) || !driver_find(symbol) || !runtime_load() || !runtime_enter())
        return real;
    linked_calls_follow();
    void *function = call_wrap(symbol, real, false);

    runtime_leave();
    return function;
}
