/* Launching a graph: each kernel node gets an instance, so that each has counts of its own. */
#include <stdlib.h>

#include "inject/gpu-runtime/flight.h"
#include "inject/gpu-runtime/gating.h"
#include "inject/gpu-runtime/graphs.h"
#include "inject/gpu-runtime/journal.h"
#include "inject/gpu-runtime/runtime.h"
#include "inject/gpu-runtime/timing.h"

static void begin_node(struct launch *launch, const CUDA_KERNEL_NODE_PARAMS *node, CUstream stream,
                       uint64_t call_number)
{
    *launch = (struct launch){{
        .call_number = call_number,
        .function = node->func ? (void *)node->func : (void *)node->kern,
        .grid = {node->gridDimX, node->gridDimY, node->gridDimZ},
        .block = {node->blockDimX, node->blockDimY, node->blockDimZ},
        .dynamic_shared_bytes = node->sharedMemBytes,
        .stream = stream,
        .parameters = node->kernelParams,
        .in_graph = true,
    }};
    launch_begin(launch);
}

static bool patch_node(struct launch *launch, const struct kernel_node *node, bool has_other_work)
{
    CUDA_KERNEL_NODE_PARAMS parameters = node->parameters;
    struct rtfit_error error;

    if (launch->handle.context && launch->handle.context != launch->seen.context)
        return launch_refuse(launch, "its graph was launched from another context than its own");
    if (!launch_prepare(launch, VARIANT_LEAN))
        return false;
    if (has_other_work && launch->instance->constants.count > 0)
        return launch_refuse(launch, "its graph has nodes that may change its module's constants");
    parameters.func = launch->patched;
    parameters.kern = NULL;
    if (!DRIVER_OK(&error, cuGraphKernelNodeSetParams_v2, node->node, &parameters))
        return launch_refuse(launch, error.message);
    return true;
}

static bool run_patched(const struct call *call, struct batch *batch, CUgraph copy,
                        const struct graph_contents *contents)
{
    struct rtfit_error error;
    CUgraphExec exec = NULL;
    const struct launch *first_sender = NULL;
    bool any = false;

    for (size_t i = 0; i < batch->count; i++) {
        struct launch *launch = &batch->launches[i];

        if (first_sender && launch->seen.value != first_sender->seen.value)
            launch_refuse(launch, "the nodes of a graph that sends records must share one value");
        if (!patch_node(launch, &contents->kernels.items[i], contents->has_other_work))
            continue;
        any = true;
        if (!first_sender && launch->instance->sends_records)
            first_sender = launch;
    }
    if (!any)
        return false;
    bool ran = DRIVER_OK(&error, cuGraphInstantiateWithFlags, &exec, copy, 0);

    ran = ran && flight_start(batch, call, 0, exec, &error);
    /* The driver keeps one that is running until it has ended. */
    if (exec)
        DRIVER(cuGraphExecDestroy, exec);
    if (!ran)
        batch_refuse(batch, error.message);
    return ran;
}

/* `copy` is NULL, with the reason, where the graph has to run as it is. */
static CUresult run_nodes(const struct call *call, struct batch *batch, CUgraph copy,
                          const struct graph_contents *contents, const char *reason)
{
    uint64_t call_number = launch_number_call();
    CUstreamCaptureMode mode = capture_mode_relax();

    for (size_t i = 0; i < batch->count; i++) {
        CUDA_KERNEL_NODE_PARAMS node = contents->kernels.items[i].parameters;

        node.kernelParams = copy ? node.kernelParams : NULL;
        begin_node(&batch->launches[i], &node, batch->stream, call_number);
    }
    if (!copy)
        batch_refuse(batch, reason);
    bool ran = copy && !flight_turns_away(batch) && run_patched(call, batch, copy, contents);

    capture_mode_restore(mode);
    return ran ? CUDA_SUCCESS : batch_run_original(batch, call);
}

/* With no reason, it is known to have no kernel. */
static CUresult run_whole(const struct call *call, const char *reason)
{
    journal_add(&(struct gpu_entry){reason ? GPU_ENTRY_UNPATCHED : GPU_ENTRY_NO_KERNEL,
                                    launch_number_call(), .kernel = GPU_GRAPH_NAME,
                                    .text = reason});
    return call_pass_on(call);
}

static CUresult run(const struct call *call, CUstream stream, CUgraph copy,
                    const struct graph_contents *contents, const char *reason)
{
    if (contents->kernels.count == 0)
        return run_whole(call, copy ? NULL : reason);
    struct batch *batch = batch_make(contents->kernels.count, stream);

    return batch ? run_nodes(call, batch, copy, contents, reason)
                 : run_whole(call, "out of memory");
}

CUresult on_graph_launch(struct call *call)
{
    CUstream stream = call_stream(call, call_pointer(call, 1));
    struct graph_contents contents = {0};
    struct rtfit_error error;
    CUgraph copy = NULL;

    if (stream_is_capturing(stream))
        return call_pass_on(call);
    gating_hold(GPU_GRAPH_NAME, 0, stream);
    if (runtime_is_timing())
        return timing_launch(call, GPU_GRAPH_NAME, 0, stream);
    flight_wait();
    const struct graph *graph = graph_find(call_pointer(call, 0));

    if (!graph)
        return run_whole(call, "it was not instantiated through a call that rtfit sees");
    if (!graph->clone)
        return run(call, stream, NULL, &graph->contents, graph->reason.message);
    bool copied =
        DRIVER_OK(&error, cuGraphClone, &copy, graph->clone) && graph_list(copy, &contents, &error);
    CUresult result = copied ? run(call, stream, copy, &contents, NULL)
                             : run(call, stream, NULL, &graph->contents, error.message);

    if (copy)
        DRIVER(cuGraphDestroy, copy);
    free(contents.kernels.items);
    return result;
}
