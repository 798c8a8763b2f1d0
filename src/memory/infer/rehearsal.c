#include "memory/infer/rehearsal.h"

#include <stdlib.h>

#include "memory/simulator.h"

/* Where one of the model's pools turned out to be in the subject's addresses. */
struct pool_place {
    uint64_t model_address;
    uint64_t real_address;
};

struct rehearsal {
    struct simulator *simulator;
    const struct call_list *calls;
    /* What the subject had at the start, beyond the model's pools. */
    uint64_t context_bytes;
    /* By the number of the call that allocated them. */
    struct block **blocks;
    ARRAY_OF(struct pool_place) places;
};

static bool begin(struct rehearsal *rehearsal, const struct allocator_model *model,
                  const struct call_list *calls, struct rtfit_error *error)
{
    *rehearsal = (struct rehearsal){.calls = calls};
    rehearsal->blocks = calloc(calls->count + 1, sizeof(struct block *));
    if (!rehearsal->blocks)
        return FAIL_NO_MEMORY(error);
    if (!simulator_create(model, &rehearsal->simulator, error))
        return false;
    rehearsal->context_bytes =
        calls->initial_bytes - simulator_reserved_bytes(rehearsal->simulator);
    return true;
}

static uint64_t reserved_bytes(const struct rehearsal *rehearsal)
{
    return rehearsal->context_bytes + simulator_reserved_bytes(rehearsal->simulator);
}

static void end(struct rehearsal *rehearsal)
{
    simulator_destroy(rehearsal->simulator);
    free(rehearsal->blocks);
    free(rehearsal->places.items);
}

static bool make_call(struct rehearsal *rehearsal, size_t number, struct rtfit_error *error)
{
    const struct trial_call *call = &rehearsal->calls->items[number];

    if (call->bytes == 0)
        return simulator_free(rehearsal->simulator, rehearsal->blocks[call->frees], error);
    return simulator_allocate(rehearsal->simulator, call->bytes, &rehearsal->blocks[number], error);
}

/* A pool may be anywhere, but all its blocks must put it in the same place. */
static bool check_place(struct rehearsal *rehearsal, size_t number, bool mirrored, bool *agrees,
                        struct rtfit_error *error)
{
    const struct block *block = rehearsal->blocks[number];
    uint64_t address = rehearsal->calls->items[number].address;
    uint64_t offset = block_address(block) - block_pool_address(block);
    struct pool_place place = {block_pool_address(block),
                               mirrored ? address + block_bytes(block) + offset : address - offset};

    for (size_t i = rehearsal->places.count; i-- > 0;) {
        if (rehearsal->places.items[i].model_address == place.model_address) {
            *agrees = rehearsal->places.items[i].real_address == place.real_address;
            return true;
        }
    }
    return ARRAY_PUSH(&rehearsal->places, place, error);
}

bool rehearsal_agrees(struct lab *lab, const struct allocator_model *model,
                      const struct call_list *calls, enum likeness likeness)
{
    struct rehearsal rehearsal;

    if (lab->failed)
        return false;
    bool ok = begin(&rehearsal, model, calls, lab->error);
    bool agrees = true;

    for (size_t i = 0; ok && agrees && i < calls->count; i++) {
        ok = make_call(&rehearsal, i, lab->error);
        agrees = ok && reserved_bytes(&rehearsal) == calls->items[i].reserved_bytes;
        if (agrees && likeness != LIKE_IN_BYTES && calls->items[i].bytes != 0)
            ok = check_place(&rehearsal, i, likeness == LIKE_IN_MIRRORED_PLACES, &agrees,
                             lab->error);
    }
    end(&rehearsal);
    lab->failed = !ok;
    return ok && agrees;
}

void rehearsal_overwrite(struct lab *lab, const struct allocator_model *model,
                         struct call_list *calls)
{
    struct rehearsal rehearsal;

    if (lab->failed)
        return;
    bool ok = begin(&rehearsal, model, calls, lab->error);

    for (size_t i = 0; ok && i < calls->count; i++) {
        ok = make_call(&rehearsal, i, lab->error);
        calls->items[i].reserved_bytes = reserved_bytes(&rehearsal);
    }
    end(&rehearsal);
    lab->failed = !ok;
}

static bool raise_peaks(const struct allocator_model *variant, const struct call_list *calls,
                        uint64_t *peaks, struct rtfit_error *error)
{
    struct rehearsal rehearsal;
    bool ok = begin(&rehearsal, variant, calls, error);
    uint64_t peak_bytes = ok ? simulator_reserved_bytes(rehearsal.simulator) : 0;

    for (size_t i = 0; ok && i < calls->count; i++) {
        ok = make_call(&rehearsal, i, error);
        peak_bytes = max_u64(peak_bytes, simulator_reserved_bytes(rehearsal.simulator));
        peaks[i] = max_u64(peaks[i], variant->context_bytes + peak_bytes);
    }
    end(&rehearsal);
    return ok;
}

bool rehearsal_peaks(const struct allocator_model *model, const struct call_list *calls,
                     uint64_t *peaks, struct rtfit_error *error)
{
    size_t variant_count = model_variant_count(model);
    struct allocator_model variant;

    for (size_t i = 0; i < calls->count; i++)
        peaks[i] = 0;
    for (size_t i = 0; i < variant_count; i++) {
        model_variant(model, i, &variant);
        if (!raise_peaks(&variant, calls, peaks, error))
            return false;
    }
    return true;
}
