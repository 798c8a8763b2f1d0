/* The whole answer to "how much memory does it take?", from one or more recordings of a program. */
#ifndef MEMORY_FOOTPRINT_H
#define MEMORY_FOOTPRINT_H

#include "memory/advice.h"
#include "memory/estimate.h"
#include "memory/explanation.h"

/* One run, as the first model replayed it. */
struct footprint_run {
    struct recording *recording;
    const struct run_info *info;
    const struct memory_workload *workload;
    const struct allocator_model *model;
    const struct replay_peaks *peaks;
};

struct footprint_request {
    /* They stay open while the footprint is in use. */
    struct recording *const *recordings;
    size_t recording_count;
    /* For model_load. With none, a model is chosen to suit what was traced. */
    const char *const *model_names;
    size_t model_count;
    struct memory_limit limit;
    /* NOT_RECORDED leaves each to its default: the models' own, and half of the run. */
    uint64_t context_bytes;
    uint64_t startup_ns;
    /* Of the buffers in an arena. */
    uint64_t alignment_bytes;
    uint64_t max_sites;
    /* Without it, advice is left out where it would take more than a few seconds. */
    bool always_advise;
    /* Leaves out the explanation and the advice. */
    bool estimates_only;
    /* With no model named, this takes the place of the one that suits the trace. May be NULL. */
    const char *default_model;
    /* Called for each traced run, unless it is NULL. */
    bool (*visit_run)(const struct footprint_run *run, void *context, struct rtfit_error *error);
    void *visit_context;
};

struct footprint {
    struct footprint_request request;
    struct survey survey;
    /* One for each model, so at least one. */
    struct estimate *estimates;
    size_t estimate_count;
    /* The worst of their verdicts. */
    enum limit_verdict verdict;

    /* The rest is of the run that reserves most under the first model, or is empty and NULL. */
    struct recording *recording;
    const struct run_info *run;
    struct memory_workload workload;
    struct replay_peaks peaks;
    /* NOT_RECORDED where the trace has no times. */
    uint64_t startup_ns;
    struct explanation explanation;
    struct advice_list advice;
    bool advice_left_out;
};

/*
 * Whether one of a program's recordings belongs in its footprint, where the rest are given for
 * their traffic. Another tool's file of traffic does not, nor an emulated recording of a command
 * that was also recorded natively. Any other that lacks memory does, and so fails a limit.
 */
bool footprint_needs(struct recording *const *recordings, size_t count, size_t index);

/* No recordings, no limit, and the rest as the manual has it. */
struct footprint_request footprint_defaults(void);

/* Release the footprint whether or not this succeeds. */
bool footprint_compute(const struct footprint_request *request, struct footprint *footprint,
                       struct rtfit_error *error);
void footprint_release(struct footprint *footprint);

/* The peak of one of the workload's groups, without margin, or NOT_RECORDED where it has none. */
uint64_t group_reserved_bytes(const struct footprint *footprint, size_t group);

/* One call of the run that is explained, and the state after it. */
struct footprint_call {
    const struct memory_step *step;
    uint64_t process;
    const struct memory_group *group;
    uint64_t requested_bytes;
    /* Without the model's margin. NOT_RECORDED once the model has lacked a size. */
    uint64_t reserved_bytes;
};

typedef bool footprint_call_visitor(const struct footprint_call *call, void *context,
                                    struct rtfit_error *error);

bool footprint_each_call(const struct footprint *footprint, footprint_call_visitor *visit,
                         void *context, struct rtfit_error *error);

#endif
