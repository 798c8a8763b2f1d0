/*
 * Where experiments are set up, run and read.
 *
 * The first failure of the subject sticks: later trials do nothing and read as zeros. So an
 * experiment needs no check after each trial, and whoever began it looks at `failed`.
 */
#ifndef MEMORY_INFER_LAB_H
#define MEMORY_INFER_LAB_H

#include "base/array.h"
#include "memory/infer/trial.h"

/* The calls of a trial, with their results once it has run. Free `items`. */
struct call_list {
    struct trial_call *items;
    size_t count;
    size_t capacity;
    /* Reserved before the first call. */
    uint64_t initial_bytes;
};

struct lab {
    const struct closed_box *box;
    uint64_t cap_bytes;
    /* The most blocks that a trial should hold at once. */
    uint64_t max_blocks;
    /* What the first allocation takes once, whatever its size. It reads as reserved before it. */
    uint64_t late_context_bytes;

    struct call_list calls;
    uint64_t trial_count;

    bool failed;
    /* The failure was an allocation that the subject refused. */
    bool refused;
    struct rtfit_error *error;
};

/* Forgets the last trial. */
void lab_begin(struct lab *lab);
/* And frees a large block, which teaches some allocators to take smaller ones from their heap. */
void lab_begin_after_freeing(struct lab *lab, uint64_t bytes);

/* These two add a call, and give its number. */
size_t lab_allocate(struct lab *lab, uint64_t bytes);
size_t lab_free(struct lab *lab, size_t allocation);
void lab_allocate_many(struct lab *lab, uint64_t count, uint64_t bytes);

/* Makes every call. To pass the cap is a failure. */
void lab_run(struct lab *lab);
/* Stops at the cap or, unless it is 0, after that many growths. Keeps only the calls made. */
void lab_run_until(struct lab *lab, uint64_t growth_limit);
/* Hands the last trial to the caller. */
struct call_list lab_keep(struct lab *lab);

/* What a call added to the reserved bytes, and what it took off them. */
uint64_t lab_growth(const struct lab *lab, size_t call);
uint64_t lab_shrinkage(const struct lab *lab, size_t call);
/* The first call from `from` on that has growth, or the number of calls. */
size_t lab_next_growth(const struct lab *lab, size_t from);
/* The signed distance from one call's address to another's. */
int64_t lab_step(const struct lab *lab, size_t from, size_t to);

/* The growth for one block from a fresh allocator. */
uint64_t lab_cost_alone(struct lab *lab, uint64_t bytes);

/* The largest size that experiments start from. Several such blocks fit under the cap. */
uint64_t lab_largest_bytes(const struct lab *lab);

static inline uint64_t step_length(int64_t step)
{
    return step < 0 ? -(uint64_t)step : (uint64_t)step;
}

#endif
