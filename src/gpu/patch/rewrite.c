/* Chooses the functions of a cubin, and has the tool instrument each: see rtfit/gpu_rewrite.h. */
#include "gpu/patch/rewrite.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "gpu/patch/ceilings.h"

#define FIRST_SM 80
#define LAST_SM 90

void job_refuse(struct job *job, size_t function, const char *format, ...)
{
    struct rtfit_rewrite_outcome *outcome = &job->rewrite->outcomes[function];
    va_list arguments;

    patched_code_free(&job->results[function]);
    if (outcome->state == RTFIT_REWRITE_REFUSED)
        return;
    outcome->state = RTFIT_REWRITE_REFUSED;
    va_start(arguments, format);
    vsnprintf(outcome->reason, sizeof(outcome->reason), format, arguments);
    va_end(arguments);
}

static bool check_input(const struct job *job, struct rtfit_error *error)
{
    const struct rtfit_cubin_info *info = rtfit_cubin_info(job->cubin);
    const struct rtfit_cubin *device_code = job->options.device_code;

    if (!job->options.instrument)
        return FAIL(error, "the tool has no function that instruments code");
    if (info->sm < FIRST_SM || info->sm > LAST_SM)
        return FAIL(error, "code for %s cannot be rewritten, only that for sm_%d to sm_%d",
                    info->arch, FIRST_SM, LAST_SM);
    if (info->relocatable)
        return FAIL(error, "the cubin is not linked: link it with nvcc -dlink, and rewrite that");
    if (device_code && rtfit_cubin_info(device_code)->sm != info->sm)
        return FAIL(error, "the tool's device code is for %s: compile it with -arch=sm_%u",
                    rtfit_cubin_info(device_code)->arch, info->sm);
    return true;
}

/* A device function must suit every kernel that may run it, selected or not. */
static bool plan_kernel(struct job *job, const struct rtfit_cubin_function *kernel,
                        struct rtfit_error *error)
{
    const struct rtfit_rewrite_options *options = &job->options;
    struct plan *plan = &job->plans[kernel->index];

    plan->selected = !options->select || options->select(kernel, options->user);
    plan->ceilings =
        kernel_ceilings(kernel, job->facts[kernel->index].register_limit, options->keep_occupancy);
    if (job->has_device_functions &&
        !rtfit_related_functions(kernel, &plan->related, &plan->related_count, error))
        return false;
    for (size_t i = 0; i < plan->related_count; i++) {
        struct plan *callee = &job->plans[plan->related[i]->index];

        callee->selected |= plan->selected;
        callee->ceilings.launchable =
            at_most(callee->ceilings.launchable, plan->ceilings.launchable);
    }
    return true;
}

static bool plan_all(struct job *job, struct rtfit_error *error)
{
    size_t count = rtfit_cubin_function_count(job->cubin);

    attributes_read(job->cubin, job->facts);
    for (size_t i = 0; i < count; i++) {
        job->plans[i].ceilings = (struct ceilings){RZ, RZ};
        job->has_device_functions |= !rtfit_cubin_function_at(job->cubin, i)->is_kernel;
    }
    for (size_t i = 0; i < count; i++) {
        const struct rtfit_cubin_function *function = rtfit_cubin_function_at(job->cubin, i);

        if (function->is_kernel && !plan_kernel(job, function, error))
            return false;
    }
    return true;
}

static void instrument(struct job *job, struct rtfit_patch *patch)
{
    uint8_t unknown = job->facts[patch->function->index].unknown;

    if (!rtfit_flow_open(patch->function, &patch->flow, &patch->reason)) {
        patch->refused = true;
        return;
    }
    patch_find_regions(patch);
    job->options.instrument(patch, job->options.user);
    for (size_t i = 0; i < patch->flow->info.instruction_count; i++) {
        if (!patch->flow->instructions[i].form)
            patch_refuse(patch, "the instruction at 0x%zx is not known", i * WORD_BYTES);
    }
    if (unknown != 0)
        patch_refuse(patch, "its attribute 0x%02x is not known, and may hold offsets", unknown);
    patch_build(patch);
}

static void patch_function(struct job *job, size_t index)
{
    struct ledger *ledger = &job->rewrite->ledger;
    struct rtfit_rewrite_outcome *outcome = &job->rewrite->outcomes[index];
    struct rtfit_patch patch = {
        .function = rtfit_cubin_function_at(job->cubin, index),
        .ledger = ledger,
        .ceilings = job->plans[index].ceilings,
    };

    outcome->state = RTFIT_REWRITE_PATCHED;
    outcome->first_probe = (uint32_t)ledger->probes.count;
    outcome->first_counter = ledger->counter_count;
    instrument(job, &patch);
    outcome->probe_count = (uint32_t)ledger->probes.count - outcome->first_probe;
    outcome->counter_count = ledger->counter_count - outcome->first_counter;
    job->results[index] = patch.result;
    patch.result = (struct patched_code){0};
    if (patch.refused)
        job_refuse(job, index, "%s", patch.reason.message);
    patch_free(&patch);
}

static bool run_job(struct job *job, struct rtfit_error *error)
{
    size_t count = rtfit_cubin_function_count(job->cubin);
    struct rtfit_rewrite *rewrite = job->rewrite;

    rewrite->outcomes = calloc(count + 1, sizeof(*rewrite->outcomes));
    job->plans = calloc(count + 1, sizeof(*job->plans));
    job->facts = calloc(count + 1, sizeof(*job->facts));
    job->results = calloc(count + 1, sizeof(*job->results));
    if (!rewrite->outcomes || !job->plans || !job->facts || !job->results)
        return FAIL_NO_MEMORY(error);
    if (job->options.device_code) {
        if (!device_code_open(&job->device_code, job->options.device_code, error))
            return false;
        rewrite->ledger.device_code = &job->device_code;
    }
    if (!plan_all(job, error))
        return false;
    for (size_t i = 0; i < count; i++) {
        if (job->plans[i].selected)
            patch_function(job, i);
    }
    rewrite->ledger.device_code = NULL;
    return job_finish(job, error);
}

static void job_free(struct job *job)
{
    for (size_t i = 0; i < rtfit_cubin_function_count(job->cubin); i++) {
        if (job->plans)
            free((void *)job->plans[i].related);
        if (job->results)
            patched_code_free(&job->results[i]);
    }
    device_code_close(&job->device_code);
    free(job->plans);
    free(job->facts);
    free(job->results);
}

static void publish(struct rtfit_rewrite *rewrite, size_t function_count)
{
    rewrite->info = (struct rtfit_rewrite_info){
        .image = rewrite->image.bytes,
        .image_bytes = rewrite->image.size,
        .outcomes = rewrite->outcomes,
        .outcome_count = function_count,
        .probes = rewrite->ledger.probes.items,
        .probe_count = rewrite->ledger.probes.count,
        .slots = rewrite->image.slots.items,
        .slot_count = rewrite->image.slots.count,
        .counter_count = rewrite->ledger.counter_count,
    };
}

bool rtfit_rewrite_open(const struct rtfit_cubin *cubin,
                        const struct rtfit_rewrite_options *options, struct rtfit_rewrite **rewrite,
                        struct rtfit_error *error)
{
    struct job job = {.cubin = cubin};

    *rewrite = NULL;
    memcpy(&job.options, options,
           options->size < sizeof(job.options) ? options->size : sizeof(job.options));
    if (!check_input(&job, error))
        return false;
    job.rewrite = calloc(1, sizeof(*job.rewrite));
    bool ok = job.rewrite ? run_job(&job, error) : FAIL_NO_MEMORY(error);

    job_free(&job);
    if (!ok) {
        rtfit_rewrite_close(job.rewrite);
        return false;
    }
    publish(job.rewrite, rtfit_cubin_function_count(cubin));
    *rewrite = job.rewrite;
    return true;
}

void rtfit_rewrite_close(struct rtfit_rewrite *rewrite)
{
    if (!rewrite)
        return;
    image_free(&rewrite->image);
    free(rewrite->ledger.probes.items);
    free(rewrite->outcomes);
    free(rewrite);
}

const struct rtfit_rewrite_info *rtfit_rewrite_info(const struct rtfit_rewrite *rewrite)
{
    return &rewrite->info;
}
