#include "memory/footprint.h"

struct call_walk {
    footprint_call_visitor *visit;
    void *context;
};

static bool play(struct replay *replay, const struct memory_step *step, void *context,
                 struct rtfit_error *error)
{
    const struct call_walk *walk = context;
    const struct memory_workload *workload = replay->workload;
    const struct memory_group *group = workload_group(workload, step->space);
    uint64_t before_bytes = replay->now.reserved_bytes;
    bool moves_buffer = step_allocates(step) || step_frees(step);

    if (!replay_step(replay, step, error))
        return false;
    struct footprint_call call = {
        .step = step,
        .process = workload->spaces.items[step->space].process,
        .group = group,
        .requested_bytes = replay->now.requested_bytes,
        .reserved_bytes = replay->peaks.undetermined ? NOT_RECORDED : replay->now.reserved_bytes,
    };
    /* The steps that the loader adds of its own are shown only where they change something. */
    bool is_call = moves_buffer && (kind_is_buffer(group->kind) || step->bytes > 0);

    return (!is_call && replay->now.reserved_bytes == before_bytes) ||
           walk->visit(&call, walk->context, error);
}

bool footprint_each_call(const struct footprint *footprint, footprint_call_visitor *visit,
                         void *context, struct rtfit_error *error)
{
    struct call_walk walk = {visit, context};
    struct replay_filter filter = {play, &walk};
    struct replay_peaks peaks;

    return !footprint->run || replay_variant(&footprint->workload, &footprint->estimates[0].model,
                                             footprint->peaks.variant, &filter, &peaks, error);
}
