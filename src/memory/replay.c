/* What one step does to a replay. */
#include "memory/replay.h"

#include <stdlib.h>

/* Far above any machine, and low enough that a few such sums can be added. */
#define MAX_SUM_BYTES (UINT64_C(1) << 58)

struct memory_use {
    uint64_t requested_bytes;
    uint64_t reserved_bytes;
};

bool replay_begin(struct replay *replay, const struct memory_workload *workload,
                  const struct allocator_model *model, size_t variant, struct rtfit_error *error)
{
    size_t spaces = workload->spaces.count;

    *replay = (struct replay){
        .workload = workload,
        .simulators = calloc(spaces + 1, sizeof(struct simulator *)),
        .blocks = calloc(workload->slot_count + spaces + 1, sizeof(struct block *)),
        .groups = calloc(workload->groups.count + 1, sizeof(*replay->groups)),
        .peaks.variant = variant,
    };
    model_variant(model, variant, &replay->model);
    if (!replay->simulators || !replay->blocks || !replay->groups)
        return FAIL_NO_MEMORY(error);
    for (size_t i = 0; i < workload->groups.count; i++)
        replay->groups[i].treatment = treatment_of(workload, &workload->groups.items[i], model);
    return true;
}

void replay_end(struct replay *replay)
{
    for (size_t i = 0; replay->simulators && i < replay->workload->spaces.count; i++)
        simulator_destroy(replay->simulators[i]);
    free(replay->simulators);
    free(replay->blocks);
    free(replay->groups);
}

enum treatment replay_treatment(const struct replay *replay, const struct memory_step *step)
{
    return replay->groups[replay->workload->spaces.items[step->space].group].treatment;
}

/* Only PyTorch's trace shows its allocator's pools, and only its own model can start from them. */
static bool follows_recorded_pools(const struct replay *replay, const struct memory_step *step)
{
    const struct memory_group *group = workload_group(replay->workload, step->space);

    return group->api == API_PYTORCH && model_describes(&replay->model, group);
}

static bool allocate(struct replay *replay, struct simulator *simulator,
                     const struct memory_step *step, struct rtfit_error *error)
{
    struct block **block = &replay->blocks[step->slot];

    if (follows_recorded_pools(replay, step)) {
        if (step->action == STEP_FOUND)
            return simulator_adopt_part(simulator, step->address, step->bytes, block, error);
        simulator_follow(simulator, step->address);
    }
    if (simulator_allocate(simulator, step->bytes, block, error))
        return true;
    if (error->system_error != ENODATA)
        return false;
    if (!replay->peaks.undetermined)
        replay->peaks.why_undetermined = *error;
    replay->peaks.undetermined = true;
    *block = NULL;
    return true;
}

static bool simulate(struct replay *replay, struct simulator *simulator,
                     const struct memory_step *step, struct rtfit_error *error)
{
    if (step_allocates(step))
        return allocate(replay, simulator, step, error);
    if (step_frees(step)) {
        struct block *block = replay->blocks[step->slot];

        replay->blocks[step->slot] = NULL;
        /* A leak goes with its simulator, in the step that ends its process. */
        return !block || step->action == STEP_LEAK || simulator_free(simulator, block, error);
    }
    if (!follows_recorded_pools(replay, step))
        return true;
    if (step->action == STEP_POOL_FOUND)
        return simulator_adopt_pool(simulator, step->address, step->bytes, error);
    return simulator_adopt_part(simulator, step->address, 0, NULL, error);
}

/* Returns the bytes that went back to the system. */
static uint64_t give_back_pools(struct replay *replay, const struct memory_step *step)
{
    const struct memory_space *spaces = replay->workload->spaces.items;
    size_t space = spaces[step->space].home;
    uint64_t bytes = 0;

    do {
        struct simulator *simulator = replay->simulators[space];

        if (simulator) {
            bytes += simulator_reserved_bytes(simulator);
            if (step->action == STEP_TRIM) {
                simulator_trim(simulator);
                bytes -= simulator_reserved_bytes(simulator);
            } else {
                simulator_destroy(simulator);
                replay->simulators[space] = NULL;
                replay->now.allocators--;
            }
        }
        space = spaces[space].next_stream;
    } while (space != 0 && replay->model.per_stream);
    return bytes;
}

/* Changes are unsigned and wrap around: adding one can subtract. */
static bool change_pools(struct replay *replay, const struct memory_step *step, uint64_t *change,
                         struct rtfit_error *error)
{
    size_t home = replay->workload->spaces.items[step->space].home;
    struct simulator **simulator =
        &replay->simulators[replay->model.per_stream ? step->space : home];

    if (step->action == STEP_TRIM || step->action == STEP_END) {
        *change = -give_back_pools(replay, step);
        return true;
    }
    uint64_t before = *simulator ? simulator_reserved_bytes(*simulator) : 0;

    replay->now.allocators += !*simulator;
    if (!*simulator && !simulator_create(&replay->model, simulator, error))
        return false;
    if (!simulate(replay, *simulator, step, error))
        return false;
    *change = simulator_reserved_bytes(*simulator) - before;
    return true;
}

static uint64_t change_by(const struct memory_step *step, uint64_t bytes)
{
    if (step_allocates(step))
        return bytes;
    return step_frees(step) ? -bytes : 0;
}

static void raise_sums(struct replay_sums *peak, const struct replay_sums *now)
{
    peak->requested_bytes = max_u64(peak->requested_bytes, now->requested_bytes);
    peak->reserved_bytes = max_u64(peak->reserved_bytes, now->reserved_bytes);
    peak->heap_bytes = max_u64(peak->heap_bytes, now->heap_bytes);
    peak->device_bytes = max_u64(peak->device_bytes, now->device_bytes);
    peak->context_bytes = max_u64(peak->context_bytes, now->context_bytes);
    peak->allocators = max_u64(peak->allocators, now->allocators);
    peak->measured_bytes = max_u64(peak->measured_bytes, now->measured_bytes);
}

static void add_to_sums(struct replay *replay, const struct memory_step *step,
                        struct memory_use change)
{
    struct replay_sums *now = &replay->now;
    struct replay_peaks *peaks = &replay->peaks;
    enum treatment treatment = replay_treatment(replay, step);

    if (treatment == TREATMENT_MODEL_CONTEXT)
        now->context_bytes += change.reserved_bytes;
    if (treatment == TREATMENT_MEASURED) {
        now->measured_bytes += change.reserved_bytes;
    } else if (treatment != TREATMENT_HOST) {
        bool heap = workload_group(replay->workload, step->space)->api == API_MALLOC;

        now->requested_bytes += change.requested_bytes;
        now->reserved_bytes += change.reserved_bytes;
        *(heap ? &now->heap_bytes : &now->device_bytes) += change.reserved_bytes;
    }
    if (now->reserved_bytes > peaks->sums.reserved_bytes ||
        (now->reserved_bytes == peaks->sums.reserved_bytes &&
         now->requested_bytes > peaks->requested_then_bytes)) {
        peaks->step_count = replay->step_count;
        peaks->requested_then_bytes = now->requested_bytes;
    }
    raise_sums(&peaks->sums, now);
}

bool replay_step(struct replay *replay, const struct memory_step *step, struct rtfit_error *error)
{
    struct group_replay *group = &replay->groups[replay->workload->spaces.items[step->space].group];
    struct memory_use change = {change_by(step, step->bytes), change_by(step, step->bytes)};

    if (group->treatment == TREATMENT_POOLED &&
        !change_pools(replay, step, &change.reserved_bytes, error))
        return false;
    if (group->treatment == TREATMENT_MODEL_CONTEXT)
        change = (struct memory_use){0, change_by(step, replay->model.context_bytes)};
    group->reserved_bytes += change.reserved_bytes;
    group->peak_reserved_bytes = max_u64(group->peak_reserved_bytes, group->reserved_bytes);
    replay->step_count++;
    add_to_sums(replay, step, change);
    if ((replay->now.requested_bytes | replay->now.reserved_bytes | replay->now.measured_bytes |
         group->reserved_bytes) >= MAX_SUM_BYTES)
        return FAIL(error, "the allocations add up to more memory than any machine has");
    return true;
}

uint64_t replay_margin_bytes(const struct allocator_model *model, const struct replay_sums *peak)
{
    uint64_t others_bytes =
        scale_u64(model->self_test.under_bytes, excess_u64(peak->allocators, 1), 1);

    if (peak->reserved_bytes == 0)
        return 0;
    return model_margin_bytes(model, peak->reserved_bytes) + min_u64(others_bytes, MAX_SUM_BYTES);
}

void replay_peaks_raise(struct replay_peaks *peaks, const struct replay_peaks *other)
{
    if (other->sums.reserved_bytes > peaks->sums.reserved_bytes) {
        peaks->step_count = other->step_count;
        peaks->requested_then_bytes = other->requested_then_bytes;
        peaks->variant = other->variant;
    }
    if (other->undetermined && !peaks->undetermined) {
        peaks->undetermined = true;
        peaks->why_undetermined = other->why_undetermined;
    }
    raise_sums(&peaks->sums, &other->sums);
}
