#include "memory/infer/trial.h"

#include "base/number.h"
#include "base/units.h"

/* No allocator holds this much, so it is an error code or a count that went below zero. */
#define ABSURD_BYTES (UINT64_C(1) << 56)

static bool read_reserved(const struct allocator_calls *allocator, uint64_t *bytes,
                          struct rtfit_error *error)
{
    if (!allocator->read_reserved(bytes, error))
        return false;
    if (*bytes >= ABSURD_BYTES)
        return FAIL(error, "the allocator claims to have reserved %#llx bytes",
                    (unsigned long long)*bytes);
    return true;
}

static enum trial_ending make_call(const struct trial *trial, struct trial_call *calls,
                                   uint64_t index, const struct allocator_calls *allocator,
                                   struct rtfit_error *error)
{
    struct trial_call *call = &calls[index];

    if (call->bytes == 0 && !allocator->release(&calls[call->frees], error)) {
        error_prefix(error, "call %s failed to free a block of %s", format_count(index + 1).text,
                     format_bytes(calls[call->frees].bytes).text);
        return TRIAL_BROKEN;
    }
    if (call->bytes != 0 && !allocator->allocate(call, error)) {
        error_prefix(error, "call %s failed to allocate %s", format_count(index + 1).text,
                     format_bytes(call->bytes).text);
        return TRIAL_REFUSED;
    }
    if (!read_reserved(allocator, &call->reserved_bytes, error))
        return TRIAL_BROKEN;

    uint64_t taken_bytes = excess_u64(call->reserved_bytes, trial->initial_bytes);

    if (taken_bytes <= trial->cap_bytes)
        return TRIAL_UNFINISHED;
    error_set(error, 0, "the allocator took %s, over the memory cap; raise --memory-cap",
              format_bytes(taken_bytes).text);
    return TRIAL_OVER_CAP;
}

static enum trial_ending make_calls(struct trial *trial, struct trial_call *calls,
                                    const struct allocator_calls *allocator,
                                    struct rtfit_error *error)
{
    uint64_t before_bytes = trial->initial_bytes;
    uint64_t growths = 0;

    for (uint64_t i = 0; i < trial->call_count; i++) {
        enum trial_ending ending = make_call(trial, calls, i, allocator, error);

        if (ending != TRIAL_UNFINISHED)
            return ending;
        trial->calls_made = i + 1;
        if (calls[i].reserved_bytes > before_bytes && ++growths == trial->growth_limit)
            break;
        before_bytes = calls[i].reserved_bytes;
    }
    return TRIAL_FINISHED;
}

bool trial_make(struct trial *trial, struct trial_call *calls,
                const struct allocator_calls *allocator, struct rtfit_error *error)
{
    if (read_reserved(allocator, &trial->initial_bytes, error))
        trial->ending = make_calls(trial, calls, allocator, error);
    else
        trial->ending = TRIAL_BROKEN;
    return trial->ending == TRIAL_FINISHED;
}
