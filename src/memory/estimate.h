/* One allocator model's answer for a program: its peaks, their total, and the limit's verdict. */
#ifndef MEMORY_ESTIMATE_H
#define MEMORY_ESTIMATE_H

#include "memory/replay.h"
#include "memory/survey.h"

struct memory_limit {
    /* NOT_RECORDED for none. */
    uint64_t bytes;
    /* Judge what was counted, even where evidence is missing. */
    bool accept_missing;
};

enum limit_verdict {
    LIMIT_NONE,
    LIMIT_HOLDS,
    /* What was counted is within it, but evidence is missing. */
    LIMIT_UNPROVEN,
    LIMIT_EXCEEDED,
};

/* Start it with its model, add each run, and conclude it. */
struct estimate {
    struct allocator_model model;
    /* rtfit chose the model, so the user is not asking about another board. */
    bool is_default;

    /* The highest of all runs. */
    struct replay_peaks peaks;
    /* Of the groups in pools, the largest says whether the whole is a what-if. */
    uint64_t largest_group_bytes;
    bool is_what_if;
    /* A run had memory in pools but no context that was measured. */
    bool lacks_context;
    struct caveats caveats;

    /* The conclusion. The first three may be NOT_RECORDED. Reserved includes the margin. */
    uint64_t requested_bytes;
    uint64_t reserved_bytes;
    uint64_t total_bytes;
    uint64_t margin_bytes;
    /* What the driver reported beyond the prediction, where that counts. */
    uint64_t shortfall_bytes;
    /* What there is of the total, even where a part of it is not recorded. */
    uint64_t counted_bytes;
    bool counts_host;
    bool evidence_missing;
    enum limit_verdict verdict;
};

/* `peaks` are the run's own. */
bool estimate_add_run(struct estimate *estimate, const struct memory_workload *workload,
                      struct replay_peaks *peaks, struct rtfit_error *error);
bool estimate_conclude(struct estimate *estimate, const struct survey *survey,
                       const struct memory_limit *limit, struct rtfit_error *error);

#endif
