#include "inject/gpu-runtime/launch_calls.h"

#include <string.h>

#include "inject/gpu-runtime/flight.h"
#include "inject/gpu-runtime/gating.h"
#include "inject/gpu-runtime/journal.h"
#include "inject/gpu-runtime/runtime.h"
#include "inject/gpu-runtime/timing.h"

/* More registers may not fit a block, or all the blocks of a cooperative launch at once. */
static bool run_patched(const struct call *call, size_t argument, struct batch *batch)
{
    struct launch *launch = &batch->launches[0];
    struct rtfit_error error;

    for (enum variant variant = launch->seen.cooperative ? VARIANT_LEAN : VARIANT_FAST;
         variant < VARIANTS; variant++) {
        if (flight_turns_away(batch) || !launch_prepare(launch, variant))
            return false;
        if (flight_start(batch, call, argument, launch->patched, &error))
            return true;
    }
    return launch_refuse(launch, error.message);
}

/* `refusal` is NULL unless launches of this kind cannot be patched. */
static CUresult run(const struct call *call, size_t argument, const struct rtfit_launch *asked,
                    const char *refusal)
{
    if (stream_is_capturing(asked->stream))
        return call_pass_on(call);
    const struct kernel_name *name = handles_identify(asked->function).name;
    uint64_t threads = 1;

    for (size_t i = 0; i < 3; i++)
        threads *= (uint64_t)asked->grid[i] * asked->block[i];
    gating_hold(name->mangled, threads, asked->stream);
    if (runtime_is_timing())
        return timing_launch(call, name->mangled, threads, asked->stream);
    if (name->selected)
        flight_wait();
    struct batch *batch = batch_make(1, asked->stream);

    if (!batch) {
        journal_add(&(struct gpu_entry){GPU_ENTRY_UNPATCHED, launch_number_call(),
                                        .kernel = name->mangled, .text = "out of memory"});
        return call_pass_on(call);
    }
    CUstreamCaptureMode mode = capture_mode_relax();

    batch->launches[0].seen = *asked;
    batch->launches[0].seen.call_number = launch_number_call();
    launch_begin(&batch->launches[0]);
    if (refusal)
        batch_refuse(batch, refusal);
    bool ran = run_patched(call, argument, batch);

    capture_mode_restore(mode);
    return ran ? CUDA_SUCCESS : batch_run_original(batch, call);
}

CUresult on_launch(struct call *call)
{
    const uint64_t *words = call->seen.arguments;
    struct rtfit_launch launch = {
        .function = call_pointer(call, 0),
        .grid = {(uint32_t)words[1], (uint32_t)words[2], (uint32_t)words[3]},
        .block = {(uint32_t)words[4], (uint32_t)words[5], (uint32_t)words[6]},
        .dynamic_shared_bytes = (uint32_t)words[7],
        .stream = call_stream(call, call_pointer(call, 8)),
        .parameters = call_pointer(call, 9),
        .cooperative = strstr(call->entry->name, "Cooperative"),
    };

    return run(call, 0, &launch, NULL);
}

CUresult on_extended_launch(struct call *call)
{
    const CUlaunchConfig *config = call_pointer(call, 0);

    if (!config)
        return call_pass_on(call);
    struct rtfit_launch launch = {
        .function = call_pointer(call, 1),
        .grid = {config->gridDimX, config->gridDimY, config->gridDimZ},
        .block = {config->blockDimX, config->blockDimY, config->blockDimZ},
        .dynamic_shared_bytes = config->sharedMemBytes,
        .stream = call_stream(call, config->hStream),
        .parameters = call_pointer(call, 2),
    };

    for (unsigned i = 0; config->attrs && i < config->numAttrs; i++) {
        if (config->attrs[i].id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE)
            launch.cooperative = config->attrs[i].value.cooperative != 0;
    }
    return run(call, 1, &launch, NULL);
}

/* The list of a launch on several devices begins with its function, the same on each. */
CUresult on_old_launch(struct call *call)
{
    const char *name = call->entry->name;
    struct rtfit_launch launch = {.function = call_pointer(call, 0)};
    struct rtfit_error refusal;

    if (launch.function && strstr(name, "MultiDevice"))
        launch.function = *(void **)launch.function;
    if (strstr(name, "Async"))
        launch.stream = call_pointer(call, 3);
    error_set(&refusal, 0, "it was launched by %s, which is deprecated", name);
    return run(call, 0, &launch, refusal.message);
}
