/* Plays a workload's steps through simulators of one model, and keeps the sums and their peaks. */
#ifndef MEMORY_REPLAY_H
#define MEMORY_REPLAY_H

#include "memory/simulator.h"
#include "memory/workload.h"

/* How a group's allocations are counted. */
enum treatment {
    TREATMENT_POOLED,
    /* Each takes exactly its size. */
    TREATMENT_WHOLE,
    /* A context, at the model's cost. */
    TREATMENT_MODEL_CONTEXT,
    /* A context or a module, at the cost that was recorded. It is no part of the prediction. */
    TREATMENT_MEASURED,
    /* It lies in the program's own pages, so host memory has counted it. */
    TREATMENT_HOST,
};

struct group_replay {
    enum treatment treatment;
    uint64_t reserved_bytes;
    uint64_t peak_reserved_bytes;
};

struct replay_sums {
    /* Of all but what is TREATMENT_MEASURED or TREATMENT_HOST. */
    uint64_t requested_bytes;
    uint64_t reserved_bytes;
    /* The parts of reserved_bytes that are malloc's heap, and that are not. */
    uint64_t heap_bytes;
    uint64_t device_bytes;
    /* The part of it that is the model's contexts. */
    uint64_t context_bytes;
    uint64_t measured_bytes;
    /* How many allocators the model stands for: one for each space that has its own pools. */
    uint64_t allocators;
};

struct replay_peaks {
    /* Each figure has its own peak. */
    struct replay_sums sums;
    /* How many steps had been played at the peak of reserved_bytes, when it was fullest. */
    uint64_t step_count;
    uint64_t requested_then_bytes;
    /* Which of the model's variants gave that peak. */
    size_t variant;
    /* The model lacks a size that a request needs, so what is reserved means nothing. */
    bool undetermined;
    struct rtfit_error why_undetermined;
};

struct replay {
    const struct memory_workload *workload;
    struct allocator_model model;
    /* By space, each made when first needed. */
    struct simulator **simulators;
    /* By slot. After the workload's slots there is one for each space, for the caller's use. */
    struct block **blocks;
    struct group_replay *groups;
    uint64_t step_count;
    struct replay_sums now;
    struct replay_peaks peaks;
};

/* A replay must stay where it was begun. End it whether or not this succeeds. */
bool replay_begin(struct replay *replay, const struct memory_workload *workload,
                  const struct allocator_model *model, size_t variant, struct rtfit_error *error);
bool replay_step(struct replay *replay, const struct memory_step *step, struct rtfit_error *error);
void replay_end(struct replay *replay);

enum treatment replay_treatment(const struct replay *replay, const struct memory_step *step);
/* The same, without a replay. */
enum treatment treatment_of(const struct memory_workload *workload,
                            const struct memory_group *group, const struct allocator_model *model);
/* Whether the model's subject is that memory. If not, replaying it is a what-if. */
bool model_describes(const struct allocator_model *model, const struct memory_group *group);

/* Stands between a workload and its replay: it is given each step, and calls replay_step. */
struct replay_filter {
    bool (*play)(struct replay *replay, const struct memory_step *step, void *context,
                 struct rtfit_error *error);
    void *context;
};

/* Plays every step into a replay that has begun. `filter` may be NULL. */
bool replay_all(struct replay *replay, const struct replay_filter *filter,
                struct rtfit_error *error);
/* The peaks of one whole replay. */
bool replay_variant(const struct memory_workload *workload, const struct allocator_model *model,
                    size_t variant, const struct replay_filter *filter, struct replay_peaks *peaks,
                    struct rtfit_error *error);
/* The highest peaks of all the model's variants. */
bool replay_worst(const struct memory_workload *workload, const struct allocator_model *model,
                  const struct replay_filter *filter, struct replay_peaks *peaks,
                  struct rtfit_error *error);
/* What the model's own error adds to those peaks. Its fixed part is owed by each allocator. */
uint64_t replay_margin_bytes(const struct allocator_model *model, const struct replay_sums *peak);
/* Raises each figure of `peaks` to that of `other`. */
void replay_peaks_raise(struct replay_peaks *peaks, const struct replay_peaks *other);

#endif
