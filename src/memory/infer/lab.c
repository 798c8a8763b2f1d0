#include "memory/infer/lab.h"

#include "base/number.h"

void lab_begin(struct lab *lab)
{
    lab->calls.count = 0;
}

static size_t add_call(struct lab *lab, struct trial_call call)
{
    size_t number = lab->calls.count;

    if (!lab->failed && !ARRAY_PUSH(&lab->calls, call, lab->error))
        lab->failed = true;
    return number;
}

size_t lab_allocate(struct lab *lab, uint64_t bytes)
{
    return add_call(lab, (struct trial_call){.bytes = bytes});
}

size_t lab_free(struct lab *lab, size_t allocation)
{
    return add_call(lab, (struct trial_call){.frees = allocation});
}

void lab_begin_after_freeing(struct lab *lab, uint64_t bytes)
{
    lab_begin(lab);
    lab_free(lab, lab_allocate(lab, bytes));
}

void lab_allocate_many(struct lab *lab, uint64_t count, uint64_t bytes)
{
    for (uint64_t i = 0; i < count; i++)
        lab_allocate(lab, bytes);
}

static void run(struct lab *lab, uint64_t growth_limit, bool may_reach_cap)
{
    struct trial trial = {.cap_bytes = lab->cap_bytes + lab->late_context_bytes,
                          .growth_limit = growth_limit,
                          .call_count = lab->calls.count};

    if (!lab->failed && !lab->box->run(lab->box->context, &trial, lab->calls.items, lab->error)) {
        lab->failed = !(may_reach_cap && trial.ending == TRIAL_OVER_CAP);
        lab->refused = trial.ending == TRIAL_REFUSED;
    }
    lab->trial_count++;
    lab->calls.count = lab->failed ? 0 : trial.calls_made;
    lab->calls.initial_bytes = trial.initial_bytes + lab->late_context_bytes;
}

void lab_run(struct lab *lab)
{
    run(lab, 0, false);
}

void lab_run_until(struct lab *lab, uint64_t growth_limit)
{
    run(lab, growth_limit, true);
}

struct call_list lab_keep(struct lab *lab)
{
    struct call_list kept = lab->calls;

    lab->calls = (struct call_list){0};
    return kept;
}

static uint64_t reserved_before(const struct lab *lab, size_t call)
{
    return call == 0 ? lab->calls.initial_bytes : lab->calls.items[call - 1].reserved_bytes;
}

uint64_t lab_growth(const struct lab *lab, size_t call)
{
    if (call >= lab->calls.count)
        return 0;
    return excess_u64(lab->calls.items[call].reserved_bytes, reserved_before(lab, call));
}

uint64_t lab_shrinkage(const struct lab *lab, size_t call)
{
    if (call >= lab->calls.count)
        return 0;
    return excess_u64(reserved_before(lab, call), lab->calls.items[call].reserved_bytes);
}

size_t lab_next_growth(const struct lab *lab, size_t from)
{
    while (from < lab->calls.count && lab_growth(lab, from) == 0)
        from++;
    return min_u64(from, lab->calls.count);
}

int64_t lab_step(const struct lab *lab, size_t from, size_t to)
{
    if (from >= lab->calls.count || to >= lab->calls.count)
        return 0;
    return (int64_t)(lab->calls.items[to].address - lab->calls.items[from].address);
}

uint64_t lab_cost_alone(struct lab *lab, uint64_t bytes)
{
    lab_begin(lab);
    lab_allocate(lab, bytes);
    lab_run(lab);
    return lab_growth(lab, 0);
}

uint64_t lab_largest_bytes(const struct lab *lab)
{
    return UINT64_C(1) << (63 - __builtin_clzll(lab->cap_bytes / 8));
}
