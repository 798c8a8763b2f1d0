/* Whole replays: every step of a workload, under one variant of a model or all. */
#include "memory/replay.h"

#include <stdlib.h>

#include "base/log.h"
#include "base/parallel.h"

#define QUEUE_LENGTH 16
#define MIN_PARALLEL_STEPS 100000
#define STEPS_PER_BAR (1 << 18)

/*
 * With many live buffers, a free is a chain of cache misses: its slot, its block, and what lies
 * around that. So steps wait in a queue while those are fetched, a link at a time.
 */
struct step_queue {
    struct replay *replay;
    const struct replay_filter *filter;
    struct memory_step steps[QUEUE_LENGTH];
    uint64_t added;
    uint64_t played;
};

static bool play_oldest(struct step_queue *queue, struct rtfit_error *error)
{
    const struct memory_step *step = &queue->steps[queue->played++ % QUEUE_LENGTH];

    if (queue->filter)
        return queue->filter->play(queue->replay, step, queue->filter->context, error);
    return replay_step(queue->replay, step, error);
}

static const struct block *block_ahead(const struct step_queue *queue, size_t distance)
{
    return queue->replay->blocks[queue->steps[(queue->played + distance) % QUEUE_LENGTH].slot];
}

static bool enqueue(const void *record, void *context, struct rtfit_error *error)
{
    const struct memory_step *step = record;
    struct step_queue *queue = context;

    queue->steps[queue->added++ % QUEUE_LENGTH] = *step;
    if (queue->added % STEPS_PER_BAR == 0)
        log_steps("replaying call", queue->added, queue->replay->workload->steps.count);
    __builtin_prefetch(&queue->replay->blocks[step->slot]);
    __builtin_prefetch(block_ahead(queue, QUEUE_LENGTH / 2));
    block_prefetch_surroundings(block_ahead(queue, QUEUE_LENGTH / 4));
    return queue->added - queue->played < QUEUE_LENGTH || play_oldest(queue, error);
}

bool replay_all(struct replay *replay, const struct replay_filter *filter,
                struct rtfit_error *error)
{
    struct step_queue queue = {replay, filter};
    bool ok = tape_each(&replay->workload->steps, enqueue, &queue, error);

    while (ok && queue.played < queue.added)
        ok = play_oldest(&queue, error);
    if (queue.added >= STEPS_PER_BAR)
        log_steps_end();
    return ok;
}

bool replay_variant(const struct memory_workload *workload, const struct allocator_model *model,
                    size_t variant, const struct replay_filter *filter, struct replay_peaks *peaks,
                    struct rtfit_error *error)
{
    struct replay replay;
    bool ok = replay_begin(&replay, workload, model, variant, error) &&
              replay_all(&replay, filter, error);

    *peaks = replay.peaks;
    replay_end(&replay);
    return ok;
}

struct variants {
    const struct memory_workload *workload;
    const struct allocator_model *model;
    const struct replay_filter *filter;
    struct replay_peaks *peaks;
};

static bool replay_one(size_t variant, void *context, struct rtfit_error *error)
{
    const struct variants *all = context;

    return replay_variant(all->workload, all->model, variant, all->filter, &all->peaks[variant],
                          error);
}

bool replay_worst(const struct memory_workload *workload, const struct allocator_model *model,
                  const struct replay_filter *filter, struct replay_peaks *peaks,
                  struct rtfit_error *error)
{
    size_t count = model_variant_count(model);
    struct variants all = {workload, model, filter, calloc(count, sizeof(*all.peaks))};
    /* A filter has state of its own, so its replays take turns. */
    bool in_parallel = !filter && workload->steps.count * count >= MIN_PARALLEL_STEPS;
    bool ok = (all.peaks || FAIL_NO_MEMORY(error)) &&
              parallel_each(count, in_parallel, replay_one, &all, error);

    if (ok)
        *peaks = all.peaks[0];
    for (size_t variant = 1; ok && variant < count; variant++)
        replay_peaks_raise(peaks, &all.peaks[variant]);
    free(all.peaks);
    return ok;
}
