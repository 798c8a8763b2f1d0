#include "inject/gpu-runtime/launch.h"

#include <stdlib.h>
#include <string.h>

#include "inject/gpu-runtime/journal.h"
#include "inject/gpu-runtime/output.h"
#include "inject/gpu-runtime/runtime.h"

uint64_t launch_number_call(void)
{
    static uint64_t calls;

    return calls++;
}

static bool find_code(struct launch *launch, struct rtfit_error *error)
{
    if (runtime.off.message[0])
        return FAIL(error, "%s", runtime.off.message);
    if (!launch->handle.source)
        return FAIL(error, "its module was not loaded through a call that rtfit sees");
    if (!context_current(&launch->context, error) ||
        !code_get(launch->handle.source, launch->context->sm, &launch->code, error))
        return false;
    launch->seen.kernel = rtfit_cubin_find_function(launch->code->cubin, launch->seen.name);
    return launch->seen.kernel || FAIL(error, "its code is not in its module's cubin");
}

static enum gpu_entry_kind choose(const struct launch *launch)
{
    if (!launch->handle.name->selected)
        return GPU_ENTRY_FILTERED;
    return launch_is_sampled(launch->seen.kernel_number) ? GPU_ENTRY_INSTRUMENTED
                                                         : GPU_ENTRY_SAMPLED_OUT;
}

void launch_begin(struct launch *launch)
{
    static uint64_t launches;
    struct rtfit_launch *seen = &launch->seen;

    launch->handle = handles_identify(seen->function);
    seen->number = launches++;
    seen->kernel_number = launch->handle.name->launches++;
    seen->name = launch->handle.name->mangled;
    seen->demangled_name = launch->handle.name->demangled;
    seen->context = context_current_handle();
    launch->fate = choose(launch);
    bool found = launch->fate != GPU_ENTRY_FILTERED && find_code(launch, &launch->reason);

    seen->instrumented = launch->fate == GPU_ENTRY_INSTRUMENTED;
    if (runtime.file.tool.launch_begin)
        runtime.file.tool.launch_begin(seen);
    seen->parameters = NULL;
    if (launch->fate != GPU_ENTRY_FILTERED && seen->instrumented)
        launch->fate = found ? GPU_ENTRY_INSTRUMENTED : GPU_ENTRY_UNPATCHED;
    else if (launch->fate == GPU_ENTRY_INSTRUMENTED)
        launch->fate = GPU_ENTRY_DECLINED;
}

static void release(struct launch *launch)
{
    if (launch->instance)
        launch->instance->busy = false;
    free(launch->parts);
    free(launch->part_list);
    launch->instance = NULL;
    launch->parts = NULL;
    launch->part_list = NULL;
    launch->seen.code = NULL;
    launch->seen.code_count = 0;
}

bool launch_refuse(struct launch *launch, const char *reason)
{
    if (launch->fate == GPU_ENTRY_INSTRUMENTED) {
        error_set(&launch->reason, 0, "%s", reason);
        launch->fate = GPU_ENTRY_UNPATCHED;
    }
    release(launch);
    return false;
}

static bool check_outcome(const struct launch *launch, const struct rtfit_rewrite_info *info,
                          const struct rtfit_cubin_function *function, struct rtfit_error *error)
{
    const struct rtfit_rewrite_outcome *outcome = &info->outcomes[function->index];
    const char *no_device_code = launch->code->no_device_code.message;

    if (outcome->state == RTFIT_REWRITE_PATCHED)
        return true;
    error_set(error, 0, "%s", outcome->reason[0] ? outcome->reason : "it was not rewritten");
    if (no_device_code[0] && strstr(outcome->reason, "device"))
        error_append(error, " (%s)", no_device_code);
    return false;
}

static bool add_part(struct launch *launch, const struct rtfit_cubin_function *function,
                     struct rtfit_error *error)
{
    const struct rtfit_rewrite_info *info = launch->instance->info;
    const struct rtfit_rewrite_outcome *outcome = &info->outcomes[function->index];
    struct rtfit_launch_code *part = &launch->parts[launch->seen.code_count];

    if (strstr(function->name, "LaunchDevice"))
        return FAIL(error, "it launches kernels itself, and those cannot be followed");
    if (!check_outcome(launch, info, function, error) ||
        !code_flow(launch->code, function, &part->flow, error))
        return false;
    if (function->address_taken && !function->is_kernel)
        journal_gap("%s calls functions through pointers; one that was stored in memory leads to "
                    "the original code, which is not instrumented",
                    launch->seen.demangled_name);
    part->probes = info->probes + outcome->first_probe;
    part->probe_count = outcome->probe_count;
    part->counter_count = outcome->counter_count;
    part->first_counter = outcome->first_counter;
    part->counters = launch->instance->host_counters + part->first_counter;
    launch->part_list[launch->seen.code_count++] = part;
    return true;
}

static bool gather_parts(struct launch *launch, struct rtfit_error *error)
{
    const struct rtfit_cubin_function **related;
    size_t count;

    if (!rtfit_related_functions(launch->seen.kernel, &related, &count, error))
        return false;
    launch->parts = calloc(count + 1, sizeof(*launch->parts));
    launch->part_list = calloc(count + 1, sizeof(struct rtfit_launch_code *));
    launch->seen.code = launch->part_list;
    bool ok = ((launch->parts && launch->part_list) || FAIL_NO_MEMORY(error)) &&
              add_part(launch, launch->seen.kernel, error);

    for (size_t i = 0; ok && i < count; i++)
        ok = add_part(launch, related[i], error);
    free(related);
    return ok;
}

/* Those that a program can set: shared memory, and clusters. */
static bool copy_attributes(const struct launch *launch, struct rtfit_error *error)
{
    CUfunction original = launch->seen.function;

    if (!launch->handle.context &&
        !DRIVER_OK(error, cuKernelGetFunction, &original, launch->seen.function))
        return false;
    for (CUfunction_attribute attribute = CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
         attribute <= CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE; attribute++) {
        int wanted = 0;
        int has = 0;

        if (DRIVER(cuFuncGetAttribute, &wanted, attribute, original) == CUDA_SUCCESS &&
            DRIVER(cuFuncGetAttribute, &has, attribute, launch->patched) == CUDA_SUCCESS &&
            has != wanted &&
            !DRIVER_OK(error, cuFuncSetAttribute, launch->patched, attribute, wanted))
            return false;
    }
    return true;
}

static bool find_patched(struct launch *launch, struct rtfit_error *error)
{
    return (DRIVER_OK(error, cuModuleGetFunction, &launch->patched, launch->instance->module,
                      launch->seen.name) &&
            copy_attributes(launch, error)) ||
           FAIL_AT(error, "the driver rejected the patched kernel");
}

bool launch_prepare(struct launch *launch, enum variant variant)
{
    const struct rtfit_rewrite_info *info;
    struct rtfit_error error;

    release(launch);
    if (launch->fate != GPU_ENTRY_INSTRUMENTED)
        return false;
    return (code_rewrite(launch->code, variant, &info, &error) &&
            check_outcome(launch, info, launch->seen.kernel, &error) &&
            instance_take(launch->code, info, launch->context, &launch->instance, &error) &&
            gather_parts(launch, &error) && find_patched(launch, &error)) ||
           launch_refuse(launch, error.message);
}

void launch_note_result(struct launch *launch, const struct call *call, CUresult result)
{
    struct rtfit_error failure;

    if (driver_check(result, call->entry->name, &failure))
        return;
    if (launch->fate == GPU_ENTRY_UNPATCHED)
        error_append(&launch->reason, "; the original failed too: %s", failure.message);
    else
        error_set(&launch->reason, 0, "the original failed: %s", failure.message);
    launch->fate = GPU_ENTRY_UNPATCHED;
}

void launch_end(struct launch *launch)
{
    struct rtfit_launch *seen = &launch->seen;

    seen->instrumented = launch->fate == GPU_ENTRY_INSTRUMENTED;
    if (runtime.file.tool.launch_end)
        runtime.file.tool.launch_end(seen);
    output_flush();
    journal_add(&(struct gpu_entry){
        .kind = launch->fate,
        .call_number = seen->call_number,
        .lost_records = seen->lost_records,
        .in_graph = seen->in_graph,
        .kernel = seen->name,
        .text = launch->fate == GPU_ENTRY_UNPATCHED ? launch->reason.message : NULL,
    });
    release(launch);
}
