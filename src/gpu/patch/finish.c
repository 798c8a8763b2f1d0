/* The last step of a rewrite: settles what each kernel needs, writes the image and checks it. */
#include <rtfit/gpu_check.h>

#include "gpu/patch/rewrite.h"

/* A kernel that would run partly unpatched would give figures that are too low. */
static void refuse_callers(struct job *job)
{
    const struct rtfit_rewrite_outcome *outcomes = job->rewrite->outcomes;

    for (size_t i = 0; i < job->cubin->function_count; i++) {
        const struct plan *plan = &job->plans[i];

        for (size_t j = 0; plan->selected && j < plan->related_count; j++) {
            const struct rtfit_cubin_function *callee = plan->related[j];

            if (outcomes[callee->index].state == RTFIT_REWRITE_REFUSED && callee->index != i)
                job_refuse(job, i, "it may call %.80s, which is refused: %s", callee->name,
                           outcomes[callee->index].reason);
        }
    }
}

/* Only one probe runs at a time, so the largest need covers them all. */
static void gather_needs(struct job *job)
{
    for (size_t i = 0; i < job->cubin->function_count; i++) {
        struct needs *needs = &job->results[i].needs;

        for (size_t j = 0; j < job->plans[i].related_count; j++) {
            const struct needs *callee = &job->results[job->plans[i].related[j]->index].needs;

            needs->registers = at_least(needs->registers, callee->registers);
            needs->stack_bytes = at_least(needs->stack_bytes, callee->stack_bytes);
            needs->reads_block_z |= callee->reads_block_z;
        }
    }
}

static bool refuse_changed(struct job *job, size_t index, const struct rtfit_gpu_finding *finding)
{
    if (!job->results[index].moved)
        return false;
    job_refuse(job, index, "the checker rejects it: %s: %s%s%s", rtfit_gpu_rule_name(finding->rule),
               finding->instruction, finding->instruction[0] ? ": " : "", finding->message);
    return true;
}

/* Where the function itself is as it was, the fault came with one that it calls. */
static bool refuse_culprits(struct job *job, const struct rtfit_gpu_finding *finding)
{
    size_t index = finding->function->index;
    bool refused = false;

    if (refuse_changed(job, index, finding))
        return true;
    if (job->rewrite->outcomes[index].state == RTFIT_REWRITE_REFUSED)
        return false;
    for (size_t i = 0; i < job->plans[index].related_count; i++)
        refused |= refuse_changed(job, job->plans[index].related[i]->index, finding);
    return refused;
}

static bool act_on_findings(struct job *job, const struct rtfit_gpu_check *check,
                            struct rtfit_error *error)
{
    bool refused = false;

    for (size_t i = 0; i < rtfit_gpu_check_info(check)->finding_count; i++) {
        const struct rtfit_gpu_finding *finding = rtfit_gpu_check_finding_at(check, i);

        refused |= finding->function && refuse_culprits(job, finding);
    }
    return refused || FAIL(error, "the checker rejects the rewritten cubin: %s",
                           rtfit_gpu_check_finding_at(check, 0)->message);
}

static bool check_image(struct job *job, bool *passed, struct rtfit_error *error)
{
    struct rtfit_gpu_check_options options = {
        .size = sizeof(options),
        .original = job->cubin,
        .only_changed = true,
    };
    const struct image *image = &job->rewrite->image;
    struct rtfit_cubin *patched = NULL;
    struct rtfit_gpu_check *check = NULL;

    for (size_t i = 0; i < job->cubin->function_count; i++)
        options.allow_changes |= job->results[i].changes_program;
    bool ok = rtfit_cubin_open(image->bytes, image->size, &patched, error) &&
              rtfit_gpu_check_open(patched, &options, &check, error);

    *passed = ok && rtfit_gpu_check_info(check)->finding_count == 0;
    ok = ok && (*passed || act_on_findings(job, check, error));
    rtfit_gpu_check_close(check);
    rtfit_cubin_close(patched);
    return ok;
}

/* Each round that fails refuses at least one function. */
bool job_finish(struct job *job, struct rtfit_error *error)
{
    for (bool passed = false; !passed;) {
        refuse_callers(job);
        gather_needs(job);
        if (!image_write(&job->rewrite->image, job->cubin, job->results, job->facts, error) ||
            !check_image(job, &passed, error))
            return false;
    }
    return true;
}
